"""What a `Filter` answers with."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from dejaspam.mail.post import Label

Action = Literal["pass", "tag", "hold", "return", "discard"]


@dataclass(frozen=True)
class Verdict:
    source: str
    message_id: str
    subject: str
    score: float  # ln(W_spam / W_ham), from −50 to 50.
    verdict: Label  # At the cost that was asked for.
    action: Action  # By the list's policy.
    reason: str = ""  # Why the score did not decide the action, when it did not.
    calibrated: bool = False  # Whether the score is sound enough to go past `hold`.
    intended: Action = "pass"  # The rung that it reached, which shadow mode does not act on.


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A remembered post. Of shared spam, only the distance is told."""

    label: Label
    distance: float
    shared: bool = False
    date: datetime | None = None
    sender: str = ""
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Word:
    word: str
    weight: float  # Above 0 towards spam, and below 0 towards ham.


@dataclass(frozen=True, slots=True)
class Explanation:
    verdict: Verdict
    neighbours: tuple[Neighbour, ...] = ()
    words: tuple[Word, ...] = ()
    steps: tuple[str, ...] = ()  # The method's own account of the score.


@dataclass(frozen=True, slots=True)
class Learnt:
    batch: str
    new: int = 0
    known: int = 0
    moved: int = 0
    unreadable: int = 0


@dataclass(frozen=True, slots=True)
class ListStatus:
    list: str
    ham: int
    spam: int
    note: str = ""  # Why it is not filtering in full, if it is not.
