"""Where dejaspam keeps its state."""

import os

SOCKET = "daemon.sock"  # In the home, for `dejaspam filter`.


def default_home() -> str:
    """`DEJASPAM_HOME`, or the platform's data folder."""
    if home := os.environ.get("DEJASPAM_HOME"):
        return home
    import platformdirs

    return platformdirs.user_data_dir("dejaspam", appauthor=False)
