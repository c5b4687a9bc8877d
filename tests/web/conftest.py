import re

import httpx
import pytest

from dejaspam import read_sources
from dejaspam.store.accounts import Accounts
from tests.kit import LIST, PASSWORD, SAMPLE, screen


@pytest.fixture
def site(taught):
    """The sample list with its queue filled, and two moderators."""
    for name in "first", "second":
        Accounts(taught.database).add_user(name, PASSWORD, [LIST], f"{name}@example.net")
    for message in read_sources(SAMPLE / "held.mbox"):
        screen(taught, message.raw)
    return taught


class Session(httpx.Client):
    def sign_in(self, name, password=PASSWORD):
        self.csrf = re.search(r'name="csrf" value="(.*?)"', self.get("login").text)[1]
        reply = self.submit("login", name=name, password=password)
        self.csrf = re.search(r'name="csrf" value="(.*?)"', reply.text)[1]
        return reply

    def submit(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf} | fields)


@pytest.fixture
def session(site, daemon):
    def start(name=None):
        client = Session(base_url=daemon.url, trust_env=False, follow_redirects=True)
        client.headers["Accept"] = "text/html"
        if name:
            assert "Sign out" in client.sign_in(name).text
        return client

    return start
