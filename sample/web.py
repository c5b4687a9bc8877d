"""`make web`: the moderators' page on the made-up list, in a home that is deleted afterwards."""

import os
import secrets
import tempfile
import threading
import webbrowser
from pathlib import Path

from dejaspam import Filter, read_sources
from dejaspam.daemon.server import serve
from dejaspam.gateways import gate
from dejaspam.store.accounts import Accounts

HERE = Path(__file__).parent
LIST = "bees@example.org"


def fill(home, password):
    settings = Path(home, "config.toml")
    settings.write_text("[defaults]\nhold = 1e-9\n")  # As on a list that moderates every post.
    with Filter(home) as site:
        site.learn(LIST, "ham", read_sources(HERE / "archive.mbox"), teacher="owner")
        site.learn(LIST, "spam", read_sources(HERE / "spam.mbox"), teacher="owner")
        Accounts(site.database).add_user("moderator", password, [LIST])
        for message in read_sources(HERE / "held.mbox", HERE / "new"):
            gate.screen(site, gate.arrival_at(site, "pipe", LIST, message.raw))
    settings.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["DEJASPAM_HOME"] = home
        port, password = os.environ.get("PORT", "8025"), secrets.token_urlsafe(9)
        print(
            "Teaching the sample list. The first run compiles kernels, which takes a few seconds."
        )
        fill(home, password)
        url = f"http://127.0.0.1:{port}/"
        print(f"Open {url} and sign in as moderator, with the password {password}", flush=True)
        print("Ctrl-C stops it.", flush=True)
        if os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "__CFBundleIdentifier"}:
            threading.Timer(1, webbrowser.open, [url]).start()
        serve({"http": port})
