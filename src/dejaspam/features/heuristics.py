"""What a post looks like, apart from its words."""

import math
import re

from dejaspam.mail.post import Post

_CHARACTERS = ";([!$#"
_CAPITALS = re.compile("[A-Z]+")

SPAMBASE = (
    *(f"% of {character}" for character in _CHARACTERS),
    "mean run of capitals",
    "longest run of capitals",
    "number of capitals",
)
FURTHER = (
    "log of length",
    "% of digits",
    "% beyond ASCII",
    "% of lines quoted",
    "number of links",
    "number of attachments",
    "is a reply",
    "% of capitals in subject",
    "! or $ in subject",
    "digits in sender",
)


def spambase_heuristics(post: Post) -> list[float]:
    """Spambase's nine: six characters' percentages, and the runs of capital letters."""
    text = f"{post.subject}\n{post.text}".strip()
    runs = [len(run) for run in _CAPITALS.findall(text)] or [0]
    shares = [_percent(text.count(character), len(text)) for character in _CHARACTERS]
    return [*shares, sum(runs) / len(runs), max(runs), sum(runs)]


def further_heuristics(post: Post) -> list[float]:
    text, subject = post.text, post.subject
    return [
        math.log1p(len(text)),
        _percent(sum(map(text.count, "0123456789")), len(text)),
        _percent(len(text) - len(text.encode("ascii", "ignore")), len(text)),
        _percent(text.count("\n>"), text.count("\n")),
        text.count("://"),
        len(post.attachments.splitlines()),
        _is_reply(post),
        _percent(sum(map(str.isupper, subject)), len(subject)),
        subject.count("!") + subject.count("$"),
        sum(map(str.isdigit, post.sender)),
    ]


def traits(post: Post) -> list[str]:
    """The first paper's non-textual attributes, as terms that no word can equal."""
    found = (
        [f"sent on a {post.when:%A}", f"sent at {post.when.hour // 4 * 4}h"] if post.when else []
    )
    found += [f"attaches {line.split()[0]}" for line in post.attachments.splitlines()]
    found += ["is a reply"] if _is_reply(post) else []
    found += [f"from .{post.sender.rpartition('.')[2][:20]}"] if post.sender else []
    return [f"<{trait}>" for trait in [*found, f"about 2^{len(post.text).bit_length()} long"]]


def _is_reply(post: Post) -> bool:
    return bool(post.parent) or post.subject.lower().startswith(("re:", "re :"))


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
