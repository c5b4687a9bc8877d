"""How much of a message the parsers can be given, since some shapes cost them dearly."""

import re
from itertools import islice

from dejaspam.mail import limits

SAFE_BYTES = 16 << 10  # Nothing this short is slow.
HEAD_BYTES = 512 << 10

_LINES = 1_200_000  # Mail at the size limit has fewer, in base64.
_FIELDS = 100_000
_COPIED_BYTES = 128 << 20
_SCANNED_BYTES = 200_000_000
_ENCODED_WORDS = re.compile(rb"=\?[^\n]*+(?:\n[ \t][^\n]*+)*+")  # To the end of their field.
_ATTACHED = re.compile(rb"/(?i:rfc822|digest)")
_ENCODING = re.compile(rb"(?i)transfer-encoding\s*:\s*(?:base64|quoted)")
_BLANK_LINE = re.compile(rb"\n\r?\n")


class PastLimitError(Exception):
    """The message is past a stated limit, which this error's text names."""


def affordable(raw: bytes) -> bytes:
    """All of any ordinary message, and the head of a costly one."""
    if len(raw) <= SAFE_BYTES:
        return raw
    if len(raw) > HEAD_BYTES and (raw.count(b"\n") > _LINES or raw.count(b":") > _FIELDS):
        raw = raw[:HEAD_BYTES]
    places = [found.start() for found in islice(_ATTACHED.finditer(raw), limits.MIME_PARTS)]
    # An attached message is copied at each level. An encoded one hides its headers from this.
    end = _COPIED_BYTES // min(len(places) or 1, limits.MIME_DEPTH)
    for place in places:
        if _ENCODING.search(_block_around(raw, place)):
            end = min(end, place + limits.HEADER_BYTES)
            break
    _check_encoded_words(raw := raw[:end])
    return raw


def _block_around(raw: bytes, place: int) -> bytes:
    before, after = raw[max(0, place - 2000) : place], raw[place : place + 2000]
    return _BLANK_LINE.split(before)[-1] + _BLANK_LINE.split(after)[0]


def _check_encoded_words(raw: bytes) -> None:
    """The decoder may read the rest of a field again for each encoded word in it."""
    scanned = 0
    for words in _ENCODED_WORDS.finditer(raw):
        scanned += 1000 + words[0].count(b"=?") * len(words[0])
        if scanned > _SCANNED_BYTES:
            raise PastLimitError("its headers have too many encoded words")
