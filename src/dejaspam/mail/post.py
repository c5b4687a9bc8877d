"""A message as the filter sees it: what an archive keeps of it too."""

import re
from calendar import timegm
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_tz
from typing import Literal

import msgspec

from dejaspam.errors import DejaspamError
from dejaspam.mail import limits, mime
from dejaspam.mail.budget import SAFE_BYTES, PastLimitError
from dejaspam.mail.mbox import skip_preamble
from dejaspam.mail.text import read_text

Label = Literal["ham", "spam"]

_ADDRESS = re.compile(r"""(?<![^\s<>()",;:])([^\s<>()",;:@]+)(?:@| at )([\w.-]+)""")
_BRACKETED = re.compile(r"<[^<>]+>")
_HEADERS_END = re.compile(rb"\n\r?\n")
_RECEIVED = re.compile(rb"(?im)^received:.*(?:\n[ \t].*)*")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Post(msgspec.Struct, frozen=True, gc=False):
    sender: str = ""  # The author's address, in lower case.
    name: str = ""  # The author's display name.
    date: int | None = None  # Seconds since 1970.
    subject: str = ""
    message_id: str = ""
    parent: str = ""  # The Message-ID that it replies to.
    text: str = ""
    attachments: str = ""  # One line each: the type, then any file name.
    headers: bytes = b""  # As they came. They are kept, and never scored.
    problem: str = ""  # The limit that kept it from being read, if any.

    @property
    def when(self) -> datetime | None:
        return None if self.date is None else _EPOCH + timedelta(seconds=self.date)

    @property
    def arrived(self) -> int | None:
        """When the last relay took it, since spam forges its date. Failing that, its date."""
        received = _RECEIVED.search(self.headers)
        stamp = received[0].rpartition(b";")[2].decode("latin-1") if received else ""
        return _seconds(" ".join(stamp.split())) or self.date

    @property
    def readable(self) -> bool:
        return not self.problem and bool(self.text or self.subject or self.sender)


def read_post(raw: bytes) -> Post:
    """Read whatever can be read. Past a limit, that is the headers, and `problem` says why."""
    return _read(raw)[0]


def read_posts(raw: bytes) -> list[Post]:
    """The posts inside a MIME digest, or else the one post."""
    post, digest = _read(raw)
    return [read_post(inner) for inner in digest] or [post]


def sender_address(text: str) -> str:
    """An address that someone typed, in the form that posts have it."""
    if not (address := _mailbox(text)[0]):
        raise DejaspamError(f"{text!r} is not a sender's address")
    return address


def _read(raw: bytes) -> tuple[Post, list[bytes]]:
    size, problem = len(raw), ""
    raw = raw[skip_preamble(raw)[1] :]
    end = _HEADERS_END.search(raw, 0, limits.HEADER_BYTES)
    block = raw[: end.start() + 1 if end else limits.HEADER_BYTES]
    try:
        if size > limits.MESSAGE_BYTES:
            raise PastLimitError(f"it is larger than {limits.MESSAGE_BYTES >> 20} MiB")
        parsed = mime.parse(raw)
    except PastLimitError as error:
        parsed, problem = mime.Parsed(mime.parse(block[:SAFE_BYTES]).headers, [], []), str(error)

    def field(name: str) -> str:
        value = parsed.headers.get(name, "")[: limits.FIELD_CHARACTERS]
        return " ".join(value.replace("\0", "").split())

    sender, name = _mailbox(field("from"))
    if " via " in name and (author := field("x-original-from") or field("reply-to")):
        sender, name = _mailbox(author)[0], name.rpartition(" via ")[0].strip("'")  # DMARC munging.
    parents = _BRACKETED.findall(field("in-reply-to")) or _BRACKETED.findall(field("references"))
    attachments = (
        " ".join(f"{leaf.content_type[:100]} {leaf.filename[-100:]}".replace("\0", "").split())
        for leaf in parsed.leaves
        if leaf.filename or not leaf.content_type.startswith(("text/", "multipart/"))
    )
    post = Post(
        sender=sender,
        name=name,
        date=_seconds(field("date")),
        subject=field("subject"),
        message_id=field("message-id"),
        parent=parents[-1] if parents else "",
        text=read_text(parsed.leaves),
        attachments="\n".join(attachments),
        headers=block,
        problem=problem,
    )
    return post, parsed.digest


def _mailbox(field: str) -> tuple[str, str]:
    """The address and name in `Name <user@host>`, or pipermail's `user at host (Name)`."""
    found = _ADDRESS.search(field, field.rfind("<") + 1) or _ADDRESS.search(field)
    if not found:
        return "", field
    name = field.replace(found[0], "")  # Pipermail gives the address again where there is no name.
    return f"{found[1]}@{found[2]}".lower(), name.strip(" <>()\"'")


def _seconds(date: str) -> int | None:
    try:
        fields = parsedate_tz(date)
        seconds = timegm(fields[:6]) - (fields[9] or 0) if fields else None
    except (ValueError, OverflowError):
        return None
    return seconds if seconds is not None and 0 <= seconds < 1 << 36 else None
