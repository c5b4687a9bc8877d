"""Posts as lines of the verdict log."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from dejaspam.features.sketch import sketch
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.policy import Judge
from dejaspam.filtering.results import Verdict
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Post
from dejaspam.store.log import Line, Place, new_id
from dejaspam.store.schema import log

_PLACES: dict[str, Place] = {"hold": "server", "discard": "quarantine"}


@dataclass(frozen=True)
class LoggedPost:
    """A line as programs are given it."""

    id: str
    time: datetime
    list: str
    gateway: str
    envelope: str
    sender: str
    subject: str
    message_id: str
    score: float
    action: str
    intended: str
    reason: str
    decision: str
    moderator: str

    @classmethod
    def of(cls, line: Line) -> "LoggedPost":
        values = {name: getattr(line, name) for name in cls.__dataclass_fields__}
        values["time"] = datetime.fromtimestamp(line.time, UTC)
        return cls(**values)


def new_line(address: str, post: Post, verdict: Verdict, gateway: str, envelope: str) -> Line:
    return Line(
        new_id(), address, int(time.time()), gateway, envelope, post.sender, post.subject,
        post.message_id, verdict.score, verdict.action, verdict.intended, verdict.reason,
    )  # fmt: skip


def await_moderator(line: Line, post: Post, judge: Judge | None) -> None:
    """Say where a stopped post waits. Spam is sketched, so that its copies can be folded."""
    line.place = line.place or _PLACES.get(line.action)
    if line.place and judge and line.score > 0:
        line.sketch = sketch(judge.fitted.basis.decoration.strip(post))


def lines_of(site: Filter, address: str, post: Post) -> list[Line]:
    """A post's lines, newest first. It may have been re-encoded since they were logged."""
    lines = site.log.where(log.c.list == address, log.c.message_id == post.message_id)
    held = (line for line in islice(lines, 20) if line.place != "quarantine")
    return [line for line in held if identity(site.log.post(line.id)) == identity(post)]
