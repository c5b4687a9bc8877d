"""Mailman's own held queue, through its REST API, mirrored in the verdict log."""

import json
import time
import urllib.request
from base64 import b64encode
from collections.abc import Iterator
from http.client import HTTPException
from threading import Lock
from typing import Any, Literal, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urlencode

from dejaspam.errors import DeliveryError
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.settings import Mailman
from dejaspam.mail.post import read_post
from dejaspam.moderation.lines import await_moderator, lines_of, new_line
from dejaspam.store.queue import WAITING
from dejaspam.store.schema import log

_PAGE = 50
_ARRIVAL_SECONDS = 30  # How long a post that we held may take to show in Mailman's queue.
_OURS = "dejaspam"  # The comment by which the plugin knows that a lesson is taken care of.
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_mirroring = Lock()


class Held(NamedTuple):
    ticket: str  # With the time of holding, because Mailman uses its request ids again.
    sender: str
    reason: str
    raw: bytes

    @classmethod
    def of(cls, entry: dict[str, Any]) -> "Held":
        sender, reason, raw = (
            str(entry.get(key) or "").encode(errors="replace")
            for key in ("sender", "reason", "msg")
        )
        sender, reason = (it.replace(b"\0", b"")[:1000] for it in (sender, reason))
        ticket = f"{entry['request_id']} {entry['hold_date']}"
        return cls(ticket, sender.decode(errors="ignore"), reason.decode(errors="ignore"), raw)


class Rest:
    def __init__(self, settings: Mailman) -> None:
        self._settings = settings

    def lists(self) -> set[str]:
        return {it["fqdn_listname"].lower() for it in self._call("lists").get("entries", ())}

    def count(self, address: str) -> int:
        return int(self._call(f"{_queue(address)}/count")["count"])

    def pages(self, address: str, count: int, size: int) -> Iterator[list[Held]]:
        """The queue, from its last page to its first."""
        for page in range(-(-count // size), 0, -1):
            found = self._call(f"{_queue(address)}?count={size}&page={page}")
            yield [Held.of(entry) for entry in found.get("entries", ())]

    def held(self, address: str, ticket: str) -> Held | None:
        entry = self._call(f"{_queue(address)}/{ticket.split()[0]}", gone_ok=True)
        return Held.of(entry) if entry and Held.of(entry).ticket == ticket else None

    def moderate(self, address: str, ticket: str, action: Literal["accept", "discard"]) -> None:
        self._call(f"{_queue(address)}/{ticket.split()[0]}", {"action": action, "comment": _OURS})

    def _call(self, path: str, form: dict[str, str] | None = None, *, gone_ok: bool = False) -> Any:
        settings = self._settings
        credentials = b64encode(f"{settings.user}:{settings.password}".encode()).decode()
        request = urllib.request.Request(
            f"{settings.url.rstrip('/')}/3.1/{path}", urlencode(form).encode() if form else None
        )
        request.add_unredirected_header("Authorization", f"Basic {credentials}")
        try:
            with _direct.open(request, timeout=20) as response:
                return json.loads(response.read() or "{}")
        except (OSError, HTTPException, ValueError) as error:
            if gone_ok and isinstance(error, HTTPError) and error.code == 404:
                return None
            raise DeliveryError(f"Mailman's REST API at {settings.url}: {error}") from None


def _queue(address: str) -> str:
    return f"lists/{quote(address, safe='@')}/held"


def mirror_all(site: Filter) -> None:
    if site.settings.mailman:
        rest, failure = Rest(site.settings.mailman), None
        for address in sorted(rest.lists() & site.addresses()):
            try:
                mirror(site, rest, address)
            except DeliveryError as error:
                failure = error
        if failure:
            raise failure


def mirror(site: Filter, rest: Rest, address: str) -> None:
    """Bring one list's waiting lines into step with Mailman, reading as few posts as will do."""
    with _mirroring:
        known, count = site.queue.tickets(address), rest.count(address)
        newest = next(rest.pages(address, count, 1), [])
        if count != len(known) or any(held.ticket not in known for held in newest):
            seen: set[str] = set()
            for page in rest.pages(address, count, _PAGE):
                _adopt(site, address, [held for held in page if held.ticket not in known])
                seen |= {held.ticket for held in page}
                if seen & known.keys() and len(seen | known.keys()) == count:
                    break
            else:
                _leave(site, [id for ticket, id in known.items() if ticket not in seen])
        late = log.c.place == "server", log.c.time < time.time() - _ARRIVAL_SECONDS
        _leave(site, [line.id for line in site.log.where(log.c.list == address, WAITING, *late)])


def _leave(site: Filter, ids: list[str]) -> None:
    site.queue.change(ids, {"place": None, "decision": "elsewhere"}, WAITING)


def _adopt(site: Filter, address: str, fresh: list[Held]) -> None:
    """Give each held post a waiting line: the one that a gateway logged, or else a new one."""
    for held in fresh:
        post = read_post(held.raw)
        lines = [it for it in lines_of(site, address, post) if it.ticket in ("", held.ticket)]
        values = {"place": "mailman", "ticket": held.ticket, "reason": held.reason}
        if lines:
            first = max(lines, key=lambda line: (line.due is not None, line.ticket))
            site.queue.change([first.id], values if first.due else values | {"decision": ""})
            _leave(site, [line.id for line in lines if line is not first])
        else:
            judge = site.gatekeeper(address)
            line = new_line(address, post, judge.verdicts([post])[0], "mailman", held.sender)
            line.action, line.place, line.ticket = "hold", "mailman", held.ticket
            line.reason = held.reason
            await_moderator(line, post, judge)
            site.log.add([(line, post)])
