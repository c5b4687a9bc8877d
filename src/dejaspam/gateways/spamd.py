"""SpamAssassin's spamd protocol, as spamc, Exim and rspamd speak it. `User` names the list."""

import asyncio
import math
import re
import zlib
from typing import NamedTuple

from dejaspam.errors import DejaspamError
from dejaspam.gateways.clients import PATIENCE, REQUEST_BYTES, Client, ProtocolError
from dejaspam.gateways.gate import Outcome, arrival_at
from dejaspam.gateways.service import Service
from dejaspam.mail import marking
from dejaspam.mail.post import Label

_HEAD_BYTES = 8192
_HEAD_END = re.compile(rb"\r?\n\r?\n|\A(?:PING|SKIP) [^\n]*\n")
# FILTER is for `dejaspam filter`, which keeps the body and is told what replaces the headers.
_FIRST_LINE = re.compile(
    r"(CHECK|SYMBOLS|REPORT|REPORT_IFSPAM|PROCESS|HEADERS|PING|SKIP|TELL|FILTER) SPAMC/1\.([0-9])"
)
_LABELS: dict[str, Label] = {"ham": "ham", "spam": "spam"}
_TOO_LARGE = f"a request may have up to {REQUEST_BYTES >> 20} MiB"


class Request(NamedTuple):
    verb: str
    version: int  # What follows "1."
    headers: dict[str, str]
    raw: bytes


async def converse(service: Service, client: Client) -> None:
    try:
        async with asyncio.timeout(PATIENCE):
            request = await read_request(client)
        if request and request.verb != "SKIP":
            await client.write(*await _answer(service, request))
    except ProtocolError as error:
        await client.write(_status(76, f"EX_PROTOCOL {error}"))


async def read_request(client: Client) -> Request | None:
    data = b""
    while not (end := _HEAD_END.search(data, 0, _HEAD_BYTES)):
        if len(data) >= _HEAD_BYTES:
            raise ProtocolError("the request's headers are too long")
        if not (more := await client.read()):
            return None
        data, client.busy = data + more, True
    first, *lines = data[: end.end()].decode(errors="replace").split("\n")
    if not (verb := _FIRST_LINE.fullmatch(first.strip())):
        raise ProtocolError("that is not a spamd request")
    fields = (line.partition(":") for line in lines)
    headers = {name.strip().lower(): value.strip() for name, _, value in fields}
    if verb[1] in ("PING", "SKIP"):
        return Request(verb[1], int(verb[2]), headers, b"")
    raw = await _read_body(client, data[end.end() :], headers.get("content-length"))
    return Request(verb[1], int(verb[2]), headers, raw)


async def _read_body(client: Client, start: bytes, declared: str | None) -> bytes:
    """With no declared length, it ends where the client stops sending."""
    if declared is not None and not re.fullmatch(r"[0-9]{1,15}", declared):
        raise ProtocolError("Content-length is not a number")
    length = REQUEST_BYTES + 1 if declared is None else int(declared)
    pieces, size = [start], len(start)
    while size < length <= REQUEST_BYTES + (declared is None) and (piece := await client.read()):
        pieces.append(piece)
        client.holds(size := size + len(piece))
    if (size if declared is None else length) > REQUEST_BYTES:
        raise ProtocolError(_TOO_LARGE)
    if declared and size < length:
        raise ProtocolError("the message is shorter than its Content-length")
    return b"".join(pieces)[:length]


def inflate(packed: bytes) -> bytes:
    inflater = zlib.decompressobj()
    try:
        raw = inflater.decompress(packed, REQUEST_BYTES)
    except zlib.error:
        raise ProtocolError("the message is not zlib data") from None
    if not inflater.eof:
        raise ProtocolError(f"the compressed message is cut short, or too large: {_TOO_LARGE}")
    return raw


async def _answer(service: Service, request: Request) -> list[bytes]:
    verb, version, headers, raw = request
    if verb == "PING":
        return [_status(0, "PONG")]
    if "compress" in headers:
        raw = await asyncio.to_thread(inflate, raw)
    if verb == "TELL":
        return [await asyncio.to_thread(_tell, service, headers, raw)]
    gateway, user = "pipe" if verb == "FILTER" else "spamd", headers.get("user", "")
    arrival = arrival_at(service.site, gateway, user, raw, headers.get("sender", ""))
    outcome = await service.screen(arrival)
    spam, (score, required) = outcome.action != "pass", _shown(service, outcome)
    reply, body = f"Spam: {spam} ; {score} / {required}\r\n", []
    symbol = f"DEJASPAM_{outcome.action.upper()}"
    if verb == "SYMBOLS":
        body = [symbol.encode()]
    elif verb == "REPORT" or (verb == "REPORT_IFSPAM" and spam):
        body = [
            "".join(f"{name}: {marking.one_line(it)}\n" for name, it in outcome.headers).encode()
        ]
    elif verb in ("PROCESS", "HEADERS", "FILTER"):
        head, added = marking.head_of(raw), outcome.headers
        if verb == "FILTER":
            reply += f"Replaces: {len(head)}\r\n"
        else:
            status = f"score={score} required={required} tests={symbol} autolearn=no"
            added.append(("X-Spam-Status", f"{'Yes' if spam else 'No'}, {status}"))
        # After HEADERS, spamc takes the body from past the original's blank line.
        end = {"PROCESS": None, "HEADERS": raw.find(b"\n", len(head)) + 1, "FILTER": 0}[verb]
        body = [marking.marked(head, added, tag=outcome.tag), raw[len(head) : end]]
    if verb == "PROCESS" or (verb != "CHECK" and version > 2):  # Exim speaks 1.2, and minds.
        reply = f"Content-length: {sum(map(len, body))}\r\n{reply}"
    return [_status(0, "EX_OK") + f"{reply}\r\n".encode(), *body]


def _shown(service: Service, outcome: Outcome) -> tuple[float, float]:
    """The score and the threshold to one decimal.

    Some clients compare the two for themselves, so the threshold moves where that would mislead.
    """
    cost = min(service.site.settings.of(outcome.lines[0].list).ladder.values(), default=1)
    score, required = round(outcome.score * 10), round(math.log(cost) * 10)
    required = max(required, score + 1) if outcome.action == "pass" else min(required, score - 1)
    return score / 10, required / 10


def _tell(service: Service, headers: dict[str, str], raw: bytes) -> bytes:
    site, user = service.site, headers.get("user", "")
    if not site.settings.spamd_tell:
        return _status(77, "EX_NOPERM TELL is off: see the setting spamd_tell")
    if site.settings.address_of(user) not in service.names:
        return _status(67, "EX_NOUSER there is no such list")
    label, done = _LABELS.get(headers.get("message-class", "").lower()), ""
    try:
        if "local" in headers.get("set", "") and label:
            learnt = site.learn(user, label, raw, teacher="spamd", split_digests=False)
            done = "DidSet: local\r\n" if learnt.new or learnt.moved else ""
        elif "local" in headers.get("remove", ""):
            done = "DidRemove: local\r\n" if site.forget(user, raw, split_digests=False) else ""
        else:
            raise ProtocolError("TELL needs `Set: local` and a Message-class, or `Remove: local`")
    except DejaspamError as error:
        return _status(75, f"EX_TEMPFAIL {type(error).__name__}")
    service.changed()
    return _status(0, "EX_OK") + f"{done}\r\n".encode()


def _status(code: int, text: str) -> bytes:
    return f"SPAMD/1.5 {code} {text}\r\n".encode()
