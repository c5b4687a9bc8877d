"""The stricter of a list's own policy and the filter's."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from mailman.interfaces.chain import IChain
from zope.interface import implementer

from dejaspam_mailman.daemon import Daemon

HELD_AS_SPAM = "dejaspam_held_as_spam"

_PREFIX = "x-dejaspam-"
_TAG = "[spam?]"
_log = logging.getLogger("mailman.error")


@implementer(IChain)
class Screened:
    """It stands in for the terminal chain `name`, and goes on to that or to a stricter one."""

    def __init__(self, name: str, stock: Mapping[str, Any], daemon: Daemon) -> None:
        self.name = name
        self.description = stock[name].description
        self._stock = stock
        self._daemon = daemon

    def get_links(self, mlist: Any, msg: Any, msgdata: dict[str, Any]) -> Any:
        verdict, name = self._ask(mlist, msg), self.name
        _mark(msg, verdict)
        if verdict["action"] == "discard":
            name = "discard"
        elif verdict["action"] not in ("pass", "tag") and name != "reject":
            name, spam = "hold", verdict["score"] > 0
            why = (
                f"it looks like spam (score {verdict['score']:.2f})" if spam else verdict["reason"]
            )
            why = why.encode("ascii", "replace").decode()  # Mailman shunts a post for any other.
            msgdata.setdefault("moderation_reasons", []).append(f"dejaspam: {why}")
            msgdata[HELD_AS_SPAM] = spam
            del msg["X-Ack"]
            msg["X-Ack"] = "no"  # Its sender may be forged, so they get no notice.
        return self._stock[name].get_links(mlist, msg, msgdata)

    def _ask(self, mlist: Any, msg: Any) -> dict[str, Any]:
        try:
            sender = str(msg.get_all("X-MailFrom", [""])[-1])[:320].replace("\0", "")
            raw = msg.as_bytes()
            return dict(self._daemon.post(mlist.posting_address, "filter", raw, sender=sender))
        except Exception as error:
            _log.error("dejaspam could not be asked, so a post is held: %s", error)
            return {"action": "hold", "score": 0, "reason": "the filter could not be asked"}


def _mark(msg: Any, verdict: Mapping[str, Any]) -> None:
    for name in msg.keys():  # noqa: SIM118
        if name.lower().startswith(_PREFIX):
            del msg[name]
    for name, value in verdict.get("headers", ()):
        msg[name] = value
    if verdict.get("tag"):
        subjects = [value for name, value in msg.raw_items() if name.lower() == "subject"]
        if subjects:
            msg.replace_header("Subject", f"{_TAG} {subjects[0]}")
        else:
            msg["Subject"] = _TAG
