"""Sendmail's milter protocol, version 6, as Postfix speaks it."""

import asyncio
import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from dejaspam.gateways.clients import PATIENCE, Client, ProtocolError
from dejaspam.gateways.gate import Arrival, Outcome, printable
from dejaspam.gateways.service import Service
from dejaspam.mail import limits, marking

_IDLE_SECONDS = 3600  # The mail server is silent for as long as its own client is sending.
_PACKET_BYTES = 2 << 20
_EDITS = 0x01 | 0x10  # Adding and changing headers.
_UNWANTED = 0x01 | 0x02 | 0x40 | 0x100  # Connect, HELO, end of headers and unknown commands.
_UNANSWERED = {b"M": 0x4000, b"R": 0x8000, b"L": 0x80, b"B": 0x80000}
_LEADING_SPACE = 0x100000
_CONTINUE, _ACCEPT, _DISCARD = b"c", b"a", b"d"
_ROUTE = re.compile(r"^@[^:]*:|[\"\\]|\.$")  # What a mail server drops from a recipient.
_EXTENSION = re.compile(r"\+[^@]*")


@dataclass
class _Message:
    sender: str = ""
    lists: dict[str, str] = field(default_factory=dict)
    others: bool = False
    near: bool = False  # It is for an address such as list+word@, which may reach a list.
    pieces: list[bytes] = field(default_factory=list)
    size: int = 0
    body: bool = False
    subject: bytes | None = None
    forged: Counter[bytes] = field(default_factory=Counter)

    def add(self, piece: bytes) -> None:
        if self.lists and self.size <= limits.MESSAGE_BYTES:
            self.pieces.append(piece)
            self.size += len(piece) + 40 * (len(piece) < 40)  # A tiny piece costs more than it has.


async def converse(service: Service, client: Client) -> None:
    session, pending = Session(service), bytearray()
    while client.busy or not client.closing:
        async with asyncio.timeout(_IDLE_SECONDS if session.agreed and not pending else PATIENCE):
            if not (data := await client.read()):
                return
        pending += data
        client.busy, replies = True, []
        for command, body in packets(pending):
            if command == b"Q":
                return
            replies += (
                await session.finish(body) if command == b"E" else session.take(command, body)
            )
        client.holds(session.message.size + len(pending))
        await client.write(*(struct.pack(">I", len(reply)) + reply for reply in replies))
        client.busy = bool(session.message.lists or pending)


def packets(pending: bytearray) -> Iterator[tuple[bytes, bytes]]:
    """Take the whole packets from the front of `pending`."""
    while len(pending) >= 4:
        if not 0 < (length := int.from_bytes(pending[:4])) <= _PACKET_BYTES:
            raise ProtocolError("that is not a milter packet")
        if len(pending) < 4 + length:
            return
        packet = bytes(pending[4 : 4 + length])
        del pending[: 4 + length]
        yield packet[:1], packet[1:]


class Session:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._steps = 0
        self.agreed = False
        self.message = _Message()

    def take(self, command: bytes, body: bytes) -> list[bytes]:
        """The replies to anything but the end of a message."""
        message = self.message
        if command == b"O":
            return [self._negotiate(body)]
        if command == b"L":
            name, _, value = body.removesuffix(b"\0").partition(b"\0")
            message.add(b"%b:%b%b\n" % (name, b"" if self._space else b" ", value))
            if name.lower().startswith(marking.PREFIX.lower().encode()):
                message.forged[name.lower()] += 1
            elif name.lower() == b"subject" and message.subject is None:
                message.subject = value
        elif command == b"B":
            message.add(body if message.body else b"\n" + body)
            message.body = True
        elif command == b"M":
            self.message = _Message(_address(body))
        elif command == b"R":
            self._add_recipient(_address(body))
        elif command == b"T" and not (message.lists or message.near):
            return [_ACCEPT]
        elif command in b"AK":
            self.message = _Message()
        unanswered = command in b"ADK" or self._steps & _UNANSWERED.get(command, 0)
        return [] if unanswered else [_CONTINUE]

    async def finish(self, body: bytes) -> list[bytes]:
        self.take(b"B", body)
        message, self.message = self.message, _Message()
        removals = [
            _edit(b"m", index, name, b"")
            for name, count in message.forged.items()
            for index in range(count, 0, -1)
        ]
        if not message.lists:
            return [*(removals if message.near else []), _ACCEPT]
        raw = b"".join(message.pieces)
        if message.size > limits.MESSAGE_BYTES:
            raw = raw.ljust(limits.MESSAGE_BYTES + 1)
        else:
            raw = raw.replace(b"\r\n", b"\n")
        arrival = Arrival("milter", raw, message.lists, message.sender, message.others)
        outcome = await self._service.screen(arrival)
        if outcome.action == "return":
            return [self._refusal(outcome)]
        if outcome.action == "discard":
            return [_DISCARD]
        return [*removals, *self._marks(outcome, message.subject), _ACCEPT]

    @property
    def _space(self) -> bytes:
        """What goes between a header's colon and its value, unless the mail server adds it."""
        return b" " if self._steps & _LEADING_SPACE else b""

    def _negotiate(self, body: bytes) -> bytes:
        version, edits, steps = struct.unpack(">III", body[:12].ljust(12, b"\0"))
        if edits & _EDITS != _EDITS:
            raise ProtocolError("the mail server does not let a milter edit headers")
        self._steps = steps & (_UNWANTED | sum(_UNANSWERED.values()) | _LEADING_SPACE)
        self.agreed = True
        return b"O" + struct.pack(">III", min(version, 6), _EDITS, self._steps)

    def _add_recipient(self, recipient: str) -> None:
        name, names = _ROUTE.sub("", recipient).lower(), self._service.names
        if name in names:
            self.message.lists[self._service.site.settings.address_of(name)] = name
        else:
            self.message.others = True
            self.message.near |= _EXTENSION.sub("", name) in names

    def _marks(self, outcome: Outcome, subject: bytes | None) -> Iterator[bytes]:
        tag = self._space + marking.TAG.encode()
        if outcome.tag and subject is None:
            yield _edit(b"i", 0, b"Subject", tag)
        elif outcome.tag and subject is not None:
            yield _edit(b"m", 1, b"Subject", tag + b" " + subject.lstrip(b" \t"))
        for name, value in reversed(outcome.headers):
            yield _edit(b"i", 0, name.encode(), self._space + marking.one_line(value).encode())

    def _refusal(self, outcome: Outcome) -> bytes:
        moderator = self._service.site.settings.of(outcome.lines[0].list).moderator or ""
        spelt = moderator.replace("@", " (at) ").replace(".", " (dot) ")
        text = f"Your post looked like spam and was not delivered. If it is not, write to {spelt}"
        return f"y550 5.7.1 {text}\0".encode()


def _address(body: bytes) -> str:
    return printable(body.partition(b"\0")[0].decode(errors="replace")).strip("<>")


def _edit(command: bytes, index: int, name: bytes, value: bytes) -> bytes:
    return b"%b%b%b\0%b\0" % (command, struct.pack(">I", index), name, value)
