"""From a message's leaves to the one text that is stored and scored."""

import codecs
import re
from collections.abc import Sequence
from functools import lru_cache

from turbohtml.detect import detect

from dejaspam.mail import limits
from dejaspam.mail.html import visible_text
from dejaspam.mail.mime import Leaf

PART_BREAK = "\f"

_ESCAPED_FROM = re.compile(r"\n>+From ")
_WORD = re.compile(r"\w{3,}")
_SAME_WORDS = 0.5


def read_text(leaves: Sequence[Leaf]) -> str:
    """The head of each text part, with `PART_BREAK` between them.

    An alternative that says what its sibling says is dropped, as an archiver would drop it.
    One that says something else is kept, because spam puts a decoy in the part that nobody sees.
    """
    parts: list[str] = []
    said: dict[int, str] = {}
    bytes_left, markup_left = limits.TEXT_BYTES, limits.HTML_CHARACTERS
    for leaf in leaves:
        if not (content := leaf.content[: min(bytes_left, limits.TEXT_BYTES // 2)]):
            continue
        bytes_left -= len(content)
        text = content.decode(_codec(leaf.charset) or detect(content).codec or "ascii", "replace")
        if leaf.content_type == "text/html":
            markup = text[:markup_left]
            markup_left -= len(markup)
            text = visible_text(markup)
        text = _tidy(text)
        if text and not (leaf.alternative in said and _repeats(text, said[leaf.alternative])):
            parts.append(text)
            if leaf.alternative:
                said.setdefault(leaf.alternative, text)
    return PART_BREAK.join(parts)


@lru_cache(maxsize=256)
def _codec(charset: str) -> str | None:
    """The decoder that a mail reader would use. ASCII is the default, so it declares nothing."""
    try:
        return None if "ascii" in charset.lower() else codecs.lookup(f"whatwg-{charset}").name
    except LookupError:
        return None


def _tidy(text: str) -> str:
    """Undo what differs between ways of saving the same message."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    text = text.replace("\0", "").replace(PART_BREAK, "\n")
    if ">From " in text:
        text = _ESCAPED_FROM.sub("\nFrom ", "\n" + text)
    return text.lstrip("\ufeff").strip()[: limits.PART_CHARACTERS]


def _repeats(text: str, earlier: str) -> bool:
    words = set(_WORD.findall(text[:2000].lower()))
    earlier = earlier[:8000].lower()
    return sum(word in earlier for word in words) >= _SAME_WORDS * len(words)
