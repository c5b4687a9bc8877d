"""What a list server adds to posts, worked out from its archive so that it counts for nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from os.path import commonprefix
from typing import TypeVar

from dejaspam.mail.marking import TAG
from dejaspam.mail.post import Post

_Item = TypeVar("_Item")
_SAMPLE = 600  # Posts enough to find a footer that one in twenty-five has.

_REPLY = r"(?i:re|aw|sv|fwd?):\s*"
_PREFIX = re.compile(rf"(?:{_REPLY})*+([\[({{][^\])}}]{{1,60}}[\])}}]|\S{{2,30}} ?[:|])")
_REPLIES = re.compile(rf"^(?:{_REPLY})+")
_AT = re.compile(r"@(?<=[-+,.\w]@)(?=[-+.\w])")  # The signs that pipermail spells out.
_SCRUBBED = re.compile(
    r"-{14} next part -{14}(?:\n.{0,200}was scrubbed.*(?:\n(?:Name|Type|Size|Desc|U[Rr][Ll]"
    r"|From|Subject|Date) ?:.*)*)?"
)
_FOOTER_LINES = 14
_SHORTEST_LINE = 8
_STEM = 16


@dataclass(frozen=True)
class Decoration:
    prefixes: tuple[str, ...] = ()  # Subject tags, with 0 standing for any number.
    footer: tuple[str, ...] = ()  # Lines, or the starts of lines that end differently each time.

    @classmethod
    def of(cls, archive: Sequence[Post]) -> "Decoration":
        """The subject tags and closing lines that many of these accepted posts share."""
        tags = (_PREFIX.match(post.subject) for post in archive)
        found = [[re.sub(r"\d+", "0", tag[1])] if tag else [] for tag in tags]
        prefixes = _common(archive, found, share=0.2)
        return cls(tuple(sorted(prefixes)), _footer(archive))

    def strip(self, post: Post) -> Post:
        """The post as the learners see it, alike whether or not the list server has touched it."""
        subject = post.subject.replace(TAG, "")
        subject = self._prefixes.sub("", subject) if self.prefixes else subject
        subject = _REPLIES.sub("Re: ", " ".join(_AT.sub(" at ", subject).split()))
        text = _unarchived(post.text)
        for line, pattern in self._footer:
            if (start := text.find(line)) >= 0:
                text = text[:start] + pattern.sub("", text[start:])
        text = text.rstrip(" \t\n\f-_=*~>")
        return Post(
            post.sender, post.name, post.date, subject, post.message_id, post.parent, text,
            post.attachments, problem=post.problem,
        )  # fmt: skip

    @cached_property
    def _prefixes(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(tag).replace("0", r"\d+") for tag in self.prefixes))

    @cached_property
    def _footer(self) -> list[tuple[str, re.Pattern[str]]]:
        return [(line, re.compile(re.escape(line) + r"\S{0,200}")) for line in self.footer]


def sample(archive: Sequence[_Item]) -> Sequence[_Item]:
    """Enough of an archive to show its decoration, from all its years."""
    return archive[:: len(archive) // _SAMPLE + 1]


def _unarchived(text: str) -> str:
    if " next part --" in text:
        text = _SCRUBBED.sub("", text)
    return _AT.sub(" at ", text) if "@" in text else text


def _footer(archive: Sequence[Post]) -> tuple[str, ...]:
    """The lines in unbroken runs of common lines at the ends of posts, longest first."""
    endings = [_ending(post) for post in archive]
    lines = _common(archive, endings)
    varied = [[line[:_STEM] for line in ending if line not in lines] for ending in endings]
    stems = _common(archive, varied, share=0.3)
    runs = [
        list(takewhile(lambda line: line in lines or line[:_STEM] in stems, ending))
        for ending in endings
    ]
    footer = _common(archive, runs)
    for stem in stems:
        variants = [line for run in runs for line in run if line.startswith(stem)]
        if len(variants := [line for line in variants if line not in lines]) >= 0.3 * len(archive):
            footer.add(commonprefix(variants))  # noqa: RUF071
    return tuple(sorted(footer, key=lambda line: (-len(line), line)))


def _ending(post: Post) -> list[str]:
    """A post's last lines, last first. Its opening line is its author's, however short the post."""
    lines = [line.strip() for line in _unarchived(post.text).splitlines()[1:][-3 * _FOOTER_LINES :]]
    return [line for line in reversed(lines) if len(line) >= _SHORTEST_LINE][:_FOOTER_LINES]


def _common(archive: Sequence[Post], marks: Iterable[list[str]], share: float = 0.04) -> set[str]:
    """The marks that a share of posts bear. One author's habit has to be on most to count."""
    senders = defaultdict(list)
    for post, found in zip(archive, marks, strict=True):
        for mark in set(found):
            senders[mark].append(post.sender)
    return {
        mark
        for mark, who in senders.items()
        if len(who) >= max(3, len(archive) * (share if len(set(who)) >= 3 else 0.6))
    }
