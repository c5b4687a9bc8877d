"""A spam filter for mailing lists that remembers what moderators accepted and refused."""

TYPE_CHECKING = False  # Importing `typing` for this would slow every start of the pipe.
if TYPE_CHECKING:
    from dejaspam.filtering.api import *  # noqa: F403
else:

    def __getattr__(name):
        """Load the API when it is first used, so that light commands start quickly."""
        if name != "__all__" and not (name[0].isupper() or name == "read_sources"):
            raise AttributeError(f"module 'dejaspam' has no attribute {name!r}")
        from dejaspam.filtering import api

        return getattr(api, name)
