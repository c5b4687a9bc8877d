"""One queue across lists: likely real posts first, and copies of a spam in one row."""

from typing import NamedTuple

from dejaspam.features.sketch import fold
from dejaspam.filtering.filter import Filter
from dejaspam.moderation.wording import LIKELY_SPAM
from dejaspam.store.log import Line, Lists
from dejaspam.store.schema import log

_FOLDED = 500  # Copies in one row.
_SHOWN = 5


class Row(NamedTuple):
    ids: list[str]  # The least spam-like first.
    lines: list[Line]  # The first few of those.


class Waiting(NamedTuple):
    posts: int
    maybe_real: int
    row_count: int
    rows: list[Row]


def waiting(site: Filter, lists: Lists, start: int, most: int) -> Waiting:
    sketches = site.queue.sketches(lists)
    groups = [
        group[first : first + _FOLDED]
        for group in fold((id, sketch) for id, _, sketch in sketches)
        for first in range(0, len(group), _FOLDED)
    ]
    page = groups[start : start + most]
    wanted = [id for group in page for id in group[:_SHOWN]]
    lines = {line.id: line for line in site.log.where(log.c.id.in_(wanted))}
    rows = [Row(ids, [lines[id] for id in ids[:_SHOWN] if id in lines]) for ids in page]
    maybe_real = sum(score <= LIKELY_SPAM for _, score, _ in sketches)
    return Waiting(len(sketches), maybe_real, len(groups), [row for row in rows if row.lines])
