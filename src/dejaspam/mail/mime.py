"""A message's headers and leaves, from the fast parser or, if it refuses, the tolerant one."""

import email
import re
from collections.abc import Sequence
from email.message import Message
from functools import lru_cache
from typing import NamedTuple, Protocol

import fast_mail_parser

from dejaspam.mail import limits
from dejaspam.mail.budget import HEAD_BYTES, PastLimitError, affordable

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,30})""", re.IGNORECASE)
# `Name :` is obsolete but legal, and the tolerant parser would end the headers there.
_SPACED_NAME = re.compile(rb"\A((?:[^\r\n]+\r?\n)*?[\w-]+)[ \t]+:")
# It also takes the square of a field's length to find a parameter.
_LONG_FIELD = re.compile(rb"(?im)^(content-[\w-]++:(?:.|\n[ \t]){1000})(?:.++|\n[ \t])*+")
_HEADERS = (
    "from x-original-from reply-to date subject message-id in-reply-to references content-type"
).split()
_MESSAGE = "message/rfc822"
_TOO_DEEP = f"its MIME parts are nested more than {limits.MIME_DEPTH} deep"


class Leaf(NamedTuple):
    content_type: str
    filename: str
    charset: str
    content: bytes  # Empty unless it is text, so that attachments are never decoded.
    alternative: int  # Which multipart/alternative it is in, or 0.


class Parsed(NamedTuple):
    headers: dict[str, str]  # The first value of each of `_HEADERS`, by lower-case name.
    leaves: list[Leaf]
    digest: list[bytes]  # The posts inside, if this is a MIME digest.


class _Node(Protocol):
    @property
    def content_type(self) -> str: ...
    @property
    def filename(self) -> str: ...
    @property
    def headers(self) -> dict[str, list[str]]: ...
    @property
    def content(self) -> bytes | None: ...
    @property
    def children(self) -> Sequence["_Node"]: ...


def parse(raw: bytes) -> Parsed:
    parsed = _parse(head := affordable(raw))
    if parsed.digest and len(head) < len(raw):
        raise PastLimitError("it is a digest too large to be read whole")
    return parsed


def _parse(raw: bytes) -> Parsed:
    try:
        return _flatten(fast_mail_parser.parse_email_tree(raw, mode="lazy"))
    except fast_mail_parser.MimeStructureError:
        raise PastLimitError(_TOO_DEEP) from None
    except fast_mail_parser.ParseError:
        head = _LONG_FIELD.sub(rb"\1", _SPACED_NAME.sub(rb"\1:", raw[:HEAD_BYTES], count=1))
        try:
            return _flatten(_Tolerant(email.message_from_bytes(head)))
        except RecursionError:
            raise PastLimitError(_TOO_DEEP) from None


def _flatten(root: _Node) -> Parsed:
    parsed = Parsed(_first_values(root), [], [])
    pending = [(root, 0, 0)]
    number = 0
    while pending:
        node, depth, alternative = pending.pop()
        number, kind = number + 1, node.content_type
        if depth > limits.MIME_DEPTH:
            raise PastLimitError(_TOO_DEEP)
        if number > limits.MIME_PARTS + 1:
            raise PastLimitError(f"it has more than {limits.MIME_PARTS:,} MIME parts")
        if children := node.children:
            if kind == "multipart/alternative":
                alternative = alternative or number
            if kind == "multipart/digest" and depth <= 1:
                posts = (child.content for child in children if child.content_type == _MESSAGE)
                parsed.digest.extend(filter(None, posts))
            pending.extend((child, depth + 1, alternative) for child in reversed(children))
        elif kind.startswith(("text/", "multipart/")) or "/" not in kind:
            if (content := node.content) is None:
                raise fast_mail_parser.ParseError("a multipart with no parts")
            headers = parsed.headers if node is root else _first_values(node)
            charset = _CHARSET.search(headers.get("content-type", ""))
            label = charset[1] if charset else ""
            parsed.leaves.append(Leaf(kind, node.filename, label, content, alternative))
        else:
            parsed.leaves.append(Leaf(kind, node.filename, "", b"", alternative))
    return parsed


def _first_values(node: _Node) -> dict[str, str]:
    fields = reversed(node.headers.items())
    return {wanted: values[0] for name, values in fields if (wanted := _wanted(name))}


@lru_cache(maxsize=4096)
def _wanted(name: str) -> str:
    return name if (name := name.lower().rstrip()) in _HEADERS else ""


class _Tolerant:
    """The standard library's parse, in the shape of the fast parser's."""

    def __init__(self, message: Message) -> None:
        self._message = message
        self.content_type = message.get_content_type()
        self.filename = str(message.get_param("filename", "", "content-disposition"))
        self.filename = self.filename.encode(errors="replace").decode()
        parts = message.get_payload() if message.is_multipart() else []
        self.children = [_Tolerant(part) for part in parts if isinstance(part, Message)]

    @property
    def headers(self) -> dict[str, list[str]]:
        """Decoded by the fast parser, so that a header reads the same whatever its body is."""
        lines = "".join(f"{name}: {value}\n" for name, value in self._message.raw_items())
        try:
            block = lines.encode(errors="surrogateescape") + b"\n"
            return fast_mail_parser.parse_email(block, mode="metadata").headers
        except fast_mail_parser.ParseError:
            return {}

    @property
    def content(self) -> bytes:
        if self.children:
            inner = self.children[0]._message
            return inner.as_bytes(policy=inner.policy.clone(max_line_length=0))
        content = self._message.get_payload(decode=True)
        return content if isinstance(content, bytes) else b""
