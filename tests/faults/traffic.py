"""Clients that keep a daemon busy, and remember what it promised them."""

import contextlib
import itertools
import re
import time
from concurrent.futures import ThreadPoolExecutor

from bench.servers import wait_for
from dejaspam import Filter
from dejaspam.mail.identity import identity
from dejaspam.mail.post import read_post
from tests.kit import HAM, LIST, SPAM

SETTINGS = "spamd_tell = true\n[defaults]\ndiscard = 2"

_numbers = itertools.count()


def unique(raw):
    return raw.replace(b"Subject: ", b"Subject: %d " % next(_numbers), 1)


class Traffic:
    def __init__(self, daemon):
        self._daemon = daemon
        self.taught, self.discarded, self.held = [], [], []

    def post(self):
        reply = self._daemon.ask("SYMBOLS", raw := unique(SPAM), LIST)
        if action := re.search(rb"DEJASPAM_(\w+)", reply):
            {b"DISCARD": self.discarded, b"HOLD": self.held}[action[1]].append(raw)

    def teach(self):
        if b"DidSet" in self._daemon.tell("ham", raw := unique(HAM), LIST):
            self.taught.append(raw)

    def flows(self):
        """Wait for more of both kinds of promise."""
        taught, discarded = len(self.taught), len(self.discarded)
        wait_for(lambda: len(self.taught) > taught + 2 and len(self.discarded) > discarded + 2)

    @contextlib.contextmanager
    def running(self):
        def repeat(step):
            while going:
                with contextlib.suppress(OSError):
                    step()
                time.sleep(0.005)

        going = True
        with ThreadPoolExecutor(3) as pool:
            clients = pool.map(repeat, [self.post, self.post, self.teach])
            try:
                yield self
            finally:
                going = False
            list(clients)

    def assert_kept(self, home):
        with Filter(home) as site:
            site.database.verify()
            stored = {identity(it.post) for it in site.examples.own(site.list_id(LIST))}
            assert {identity(read_post(raw)) for raw in self.taught} <= stored
            kept = {site.quarantine.get(it.id)[1] for it in site.quarantine.search()}
            assert set(self.discarded) <= kept
