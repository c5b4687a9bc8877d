"""Moderators' decisions, kept on disk until the daemon has them."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

from mailman.interfaces.messages import IMessageStore
from mailman.interfaces.requests import IListRequests
from zope.component import getUtility

from dejaspam_mailman.daemon import Daemon
from dejaspam_mailman.screening import HELD_AS_SPAM

_DECISIONS = {"accept": "accept", "reject": "refuse", "discard": "discard"}
_FROM_THE_PAGE = "dejaspam"  # The comment on a decision that the daemon made, and knows of.
_RETRY_SECONDS = 5
_log = logging.getLogger("mailman.error")


class Lessons:
    def __init__(self, daemon: Daemon, folder: Path) -> None:
        self._daemon = daemon
        self._folder = folder

    def watching(self, handle_message: Callable[..., None]) -> Callable[..., None]:
        def handle(mlist: Any, id: int, action: Any, comment: Any = None, **more: Any) -> None:
            if action.name in _DECISIONS and comment != _FROM_THE_PAGE:
                self._keep(mlist, id, _DECISIONS[action.name])  # Mailman is about to delete it.
            handle_message(mlist, id, action, comment, **more)
            threading.Timer(0.1, self._send, [_log.error]).start()  # Once Mailman has committed.

        return handle

    def keep_trying(self) -> None:
        def retry() -> None:
            while True:
                time.sleep(_RETRY_SECONDS)
                self._send(_log.debug)

        threading.Thread(target=retry, daemon=True).start()

    def _keep(self, mlist: Any, id: int, decision: str) -> None:
        message_id, msgdata = IListRequests(mlist).get_request(id)
        if (msg := getUtility(IMessageStore).get_message_by_id(message_id)) is None:
            return
        if decision == "discard" and msgdata.get(HELD_AS_SPAM):
            decision = "spam"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{time.time_ns()}-{os.getpid()}"
        with draft.open("wb") as file:
            file.write(f"{mlist.posting_address} {decision}\n".encode() + msg.as_bytes())
            file.flush()
            os.fsync(file.fileno())
        draft.rename(draft.with_suffix(".lesson"))

    def _send(self, complain: Callable[..., None]) -> None:
        """Several processes may send the same lesson, which changes nothing."""
        for path in sorted(self._folder.glob("*.lesson")):
            try:
                with suppress(FileNotFoundError):
                    line, _, raw = path.read_bytes().partition(b"\n")
                    address, decision = line.decode().split()
                    self._daemon.post(address, "decision", raw, decision=decision)
                    path.unlink()
            except Exception as error:
                complain("dejaspam did not take %s, which is kept for later: %s", path, error)
                if not isinstance(error, HTTPError):
                    return
