"""Our own headers in a raw message. All its other bytes stay as they are."""

import re

PREFIX = "X-Dejaspam-"
PASS = f"{PREFIX}Pass"
TAG = "[spam?]"

Headers = list[tuple[str, str]]

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*From (?![ \t]*:)[^\n]*\n)?")  # An mbox's line.
_END = re.compile(rb"\n\r?\n")
_FIRST_LINE = re.compile(rb"\S|\Z")
_SUBJECT = re.compile(rb"(?im)^subject[ \t]*:[ \t]*")
_REST = r"[ \t]*:[^\n]*+(?:\n[ \t][^\n]*+)*+\n?"
_OURS = rf"{PREFIX}[!-9;-~]*+"
_PASS = re.compile(rf"(?im)^{PASS}:\s*([\w-]{{1,80}})".encode())
_ENVELOPE = re.compile(rb"(?i)(?:From |Return-Path: *<)([!-;=?-~]{1,160}@[\w.-]{1,160})")


def head_of(raw: bytes) -> bytes:
    """A message up to the blank line after its headers."""
    first = _FIRST_LINE.search(raw)
    end = _END.search(raw, first.start() if first else 0)
    return raw[: end.start() + 1] if end else raw


def marked(head: bytes, headers: Headers, *, tag: bool = False) -> bytes:
    """`head` with `headers` first, in place of any that came under their names or ours."""
    names = [_OURS, *(re.escape(name) for name, _ in headers if not name.startswith(PREFIX))]
    start = envelope_end(head)
    rest = without(head[start:], "|".join(names))
    if tag and (subject := _SUBJECT.search(rest)):
        rest = b"%b%b %b" % (rest[: subject.end()], TAG.encode(), rest[subject.end() :])
    elif tag:
        headers = [*headers, ("Subject", TAG)]
    newline = "\r\n" if head[start:].partition(b"\n")[0].endswith(b"\r") else "\n"
    lines = "".join(f"{name}: {one_line(value)}{newline}" for name, value in headers)
    return head[:start] + lines.encode() + rest


def without(head: bytes, names: str) -> bytes:
    """Less the headers whose names match a pattern."""
    return re.sub(rf"(?im)(?:^|(?<=\A\xef\xbb\xbf))(?:{names}){_REST}".encode(), b"", head)


def envelope_end(raw: bytes) -> int:
    found = _START.match(raw)
    return found.end() if found and found[0].endswith(b"\n") else 0


def one_line(text: str) -> str:
    """Printable ASCII, short enough for any header or reply."""
    return re.sub(r"[^ -~]", "?", " ".join(text.split()))[:400]


def claimed_pass(raw: bytes) -> str:
    found = _PASS.search(head_of(raw))
    return found[1].decode() if found else ""


def envelope_sender(raw: bytes) -> str:
    """As the last delivery recorded it, on the first lines."""
    found = _ENVELOPE.match(raw)
    return found[1].decode() if found else ""


def failed(error: Exception) -> str:
    """A reason that tells the list's readers nothing about the site."""
    return f"the filter failed ({type(error).__name__})"


def verdict_headers(action: str, score: float, lists: dict[str, str], reason: str) -> Headers:
    headers = [(f"{PREFIX}Action", action), (f"{PREFIX}Score", f"{score:.2f}")]
    headers += [(f"{PREFIX}List", f"{address} {own}") for address, own in lists.items()]
    return [*headers, (f"{PREFIX}Reason", reason)] if reason else headers
