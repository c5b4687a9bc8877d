"""What the daemon does between posts, each in a thread so that one that waits holds up no other."""

import logging
import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from dejaspam.errors import DejaspamError, SettingsError
from dejaspam.filtering.settings import read_settings
from dejaspam.gateways.service import Service
from dejaspam.moderation.decisions import carry_out_due
from dejaspam.moderation.mailman import mirror_all


class Chores:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._path = service.site.home / "config.toml"
        self._read = self._noticed = self._stamp()
        self._stopping = Event()
        site = service.site
        chores = {
            self._watch_settings: 0.2,
            service.watch: 0.1,
            service.write_log: 0.1,
            self._carry_out: 0.3,
            partial(mirror_all, site): 2,
            site.expire: 3600,
        }
        self._threads = [Thread(target=self._repeat, args=it, daemon=True) for it in chores.items()]

    def __enter__(self) -> "Chores":
        self._service.watch()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        deadline = time.monotonic() + 10
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._service.write_log()

    def reload(self) -> None:
        site = self._service.site
        try:
            settings = read_settings(self._path)
            if settings.database != site.settings.database:
                raise SettingsError("a new `database` needs a restart")
        except SettingsError as error:
            logging.error("the running settings are kept: %s", error)
        else:
            site.settings = settings
            self._service.changed()
            logging.info("the settings were read again")

    def _watch_settings(self) -> None:
        """A file is read once it has stopped changing, since half of one may be valid too."""
        before, self._noticed = self._noticed, self._stamp()
        if self._noticed and before == self._noticed != self._read:
            self._read = self._noticed
            self.reload()

    def _stamp(self) -> int:
        return self._path.stat().st_ctime_ns if self._path.exists() else 0

    def _carry_out(self) -> None:
        if carry_out_due(self._service.site):
            self._service.changed()

    def _repeat(self, chore: Callable[[], object], seconds: float) -> None:
        """A fault is reported when it starts, and the chore is tried again."""
        fault = ""
        while True:
            try:
                chore()
                fault = ""
            except Exception as error:
                if str(error) != fault:
                    logging.error("%s", error, exc_info=not isinstance(error, DejaspamError))
                fault = str(error)
            if self._stopping.wait(seconds):
                return
