"""Splitting a stream into messages: an mbox as archivers really write it, or one bare message."""

import re
from collections.abc import Iterable, Iterator

from dejaspam.mail.limits import MESSAGE_BYTES

_HEADER = rb"[A-Za-z0-9][\w.-]{0,100}[ \t]*:"
_USUAL_HEADER = (
    rb"(?i:from|to|date|subject|received|return-path|delivered-to|message-id|mime-version"
    rb"|content-type|x-[\w-]{1,100}):"
)
# Bodies have unescaped `From ` lines too. A separator has a date, or is one word before a header
# that prose would not have.
_DATED = rb"(?=[^\n]{0,300}\d:\d\d)(?=[^\n]{0,300}\d{4})[^\n]{0,400}\n(?=>?From |%b)" % _HEADER
_BARE = rb"[^\s]{0,300}[ \t\r]{0,9}\n(?=%b)" % _USUAL_HEADER
_COMMIT = rb"[0-9a-f]{40} Mon Sep 17 "  # How git starts a patch, which a post may quote whole.
_SEPARATOR = re.compile(rb"\nFrom (?!%b)(?:%b|%b)" % (_COMMIT, _DATED, _BARE))
_PATCH_SEPARATOR = re.compile(rb"\nFrom (?:%b|%b)" % (_DATED, _BARE))
_LONGEST_SEPARATOR = 1024

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*((?:>?From (?![ \t]*:)[^\n]*\n){0,3})")
_STARTS_WITH_HEADER = re.compile(_HEADER)


def skip_preamble(raw: bytes) -> tuple[bytes, int]:
    """The mbox `From ` line, if any, and where the headers start: past any BOM and blank lines."""
    preamble = _PREAMBLE.match(raw)
    assert preamble  # Every part of the pattern is optional.
    return preamble[1], preamble.end()


def is_mail(head: bytes) -> bool:
    return bool(_STARTS_WITH_HEADER.match(head, skip_preamble(head)[1]))


def split(blocks: Iterable[bytes], *, single: bool = False) -> Iterator[bytes]:
    """The messages in a stream, whose first block holds the first line whole.

    With `single`, or with no `From ` line at its start, the stream is one message.
    A message past the size limit is cut just past it, so that memory stays bounded.
    """
    blocks = iter(blocks)
    pending = next(blocks, b"")
    envelope, start = skip_preamble(pending)
    separator = None
    if envelope and not single:
        separator = _PATCH_SEPARATOR if re.match(b"From " + _COMMIT, envelope) else _SEPARATOR
    message = bytearray()

    def keep(piece: bytes) -> None:
        message.extend(piece[: MESSAGE_BYTES + 1 - len(message)])

    while True:
        while separator and (found := separator.search(pending, start)):
            keep(pending[start : found.start() + 1])
            yield bytes(message)
            message.clear()
            start = found.end()
        if (block := next(blocks, None)) is None:
            break
        settled = max(start, len(pending) - _LONGEST_SEPARATOR)
        keep(pending[start:settled])
        pending, start = pending[settled:] + block, 0
    keep(pending[start:])
    yield bytes(message)
