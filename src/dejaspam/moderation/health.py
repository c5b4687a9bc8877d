"""How a list's filter has been doing, from the verdict log."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import sqlalchemy as sa

from dejaspam.filtering.filter import Filter
from dejaspam.store.log import RELEASED
from dejaspam.store.schema import log

COSTS = 1, 3, 9, 99, 999

_DAY = 86400


@dataclass
class Health:
    days: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    decided: int = 0
    wrongly_stopped: int = 0
    missed: int = 0
    # For each cost: the posts above it, those of them known to be real, and the known spam below.
    costs: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def posts(self) -> int:
        return sum(day.total() for day in self.days.values())

    @property
    def busiest(self) -> int:
        return max(day.total() for day in self.days.values())


def health_of(site: Filter, address: str) -> Health:
    """Actions count as intended, so that shadow mode shows what it would have done."""
    above = sum((sa.case((log.c.score > math.log(it), 1), else_=0) for it in COSTS), sa.literal(0))
    columns = (
        (log.c.time // _DAY).label("day"),
        above.label("above"),
        *log.c["intended", "decision"],
    )
    lines = sa.select(*columns).where(log.c.list == address, log.c.reason != RELEASED).subquery()
    with site.database.transaction() as connection:
        rows = connection.execute(sa.select(lines, sa.func.count()).group_by(*lines.c)).all()
    health = Health()
    for day, passed, intended, decision, count in rows:
        real, spam = decision == "accept", decision == "spam"
        health.days[day * _DAY][intended] += count
        health.decided += count * (real or spam)
        health.wrongly_stopped += count * (real and intended != "pass")
        health.missed += count * (spam and intended == "pass")
        for number, cost in enumerate(COSTS):
            found = {"stopped": True, "real": real} if number < passed else {"missed": spam}
            health.costs[cost].update({name: count * it for name, it in found.items()})
    return health
