"""What makes two messages the same example.

Stores keep these keys, so any change here needs a migration that computes them again.
"""

import re
import string
from hashlib import sha256

from dejaspam.mail.post import Post
from dejaspam.mail.text import PART_BREAK

_SUBJECT_TAGS = re.compile(r"\[[^\[\]]*\]|^\([^()]*\)|\b(?:re|aw|sv|fwd?):", re.IGNORECASE)
# A list's footer starts with a rule or a stock phrase. An author's signature may look the same,
# and then both forms of the post are cut there.
_FOOTER = re.compile(
    r"\n(?:[-_=*~+#.]{2}[-_=*~+#. ]*(?:\n|$|next part)"
    r"|(?:To u|U)nsubscribe|You (?:received|are receiving) this|\S+ mailing list\b)"
)
_LEADING_RULES = re.compile(r"[\W_]*")
_NON_WORDS = re.compile(r"[\W_\x80-\u024f]+")  # Old archives turn accented letters into `?`.
_ASCII_LOWER = bytes(range(256)).lower()
_ASCII_NON_WORDS = bytes(set(range(128)) - set((string.ascii_letters + string.digits).encode()))


def identity(post: Post) -> bytes:
    """A key that the live, archived and re-encoded forms of a post share.

    It covers the sender, the date, and the letters and digits of the subject, less its tags, and of
    the text, up to the first line that could start a footer. A post with no date counts in full.
    """
    text = post.text
    if post.date is not None:
        text = "\n" + text.partition(PART_BREAK)[0][_leading_rules(text) :]
        if footer := _FOOTER.search(text):
            text = text[: footer.start()]
    subject = _SUBJECT_TAGS.sub("", post.subject)
    fields = post.sender.encode(), str(post.date).encode(), _letters(subject), _letters(text)
    return sha256(b"\n".join(fields)).digest()[:16]


def _leading_rules(text: str) -> int:
    rules = _LEADING_RULES.match(text)
    return rules.end() if rules else 0


def _letters(text: str) -> bytes:
    letters = text.encode().replace(b"@", b"at").translate(_ASCII_LOWER, _ASCII_NON_WORDS)
    return letters if letters.isascii() else _NON_WORDS.sub("", letters.decode()).lower().encode()
