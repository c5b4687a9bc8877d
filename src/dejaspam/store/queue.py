"""The logged posts that wait for a moderator, and the decisions on them."""

import time
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from dejaspam.batching import batched
from dejaspam.store.database import Database
from dejaspam.store.log import LINES, Decision, Line, Lists, among
from dejaspam.store.schema import log

WAITING = log.c.place.is_not(None) & (log.c.decision == "")

_LEASE_SECONDS = 150  # After this, a decision whose process died is taken up again.


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sketches(self, lists: Lists) -> Sequence[sa.Row[str, float, bytes]]:
        """Each waiting post's id, score and sketch, likeliest real posts first."""
        query = sa.select(log.c.id, log.c.score, log.c.sketch)
        query = query.where(WAITING, among(log.c.list, lists)).order_by(log.c.score)
        with self._database.transaction() as connection:
            return connection.execute(query).all()

    def tickets(self, address: str) -> dict[str, str]:
        """The id of each line that stands for a post in Mailman's queue."""
        query = sa.select(log.c.ticket, log.c.id).filter_by(list=address, place="mailman")
        with self._database.transaction() as connection:
            return {row.ticket: row.id for row in connection.execute(query)}

    def decide(
        self, ids: Sequence[str], lists: Lists, decision: Decision, moderator: str, delay: float
    ) -> list[str]:
        """Record a decision on those that still wait, so that only the first counts."""
        values = {"decision": decision, "moderator": moderator, "due": time.time() + delay}
        return self.change(ids, values, WAITING, among(log.c.list, lists))

    def undoable(self, moderator: str, delay: float) -> float | None:
        """When their last decision is due, of those that no process has begun to carry out."""
        unsent = log.c.due < time.time() + delay, log.c.moderator == moderator
        with self._database.transaction() as connection:
            due: float | None = connection.scalar(sa.select(sa.func.max(log.c.due)).where(*unsent))
        return due

    def undo(self, moderator: str, delay: float) -> int:
        """Take back that decision, and say how many posts it was for."""
        if (due := self.undoable(moderator, delay)) is None:
            return 0
        update = log.update().filter_by(due=due, moderator=moderator)
        with self._database.transaction() as connection:
            return connection.execute(update.values(decision="", moderator="", due=None)).rowcount

    def take_due(self) -> Line | None:
        """The next decision whose time has come. No other process gets it for a while."""
        due = log.c.due <= time.time()
        while True:
            with self._database.transaction() as connection:
                row = connection.execute(LINES.where(due).order_by(log.c.due).limit(1)).first()
            if row is None:
                return None
            lease = {"due": time.time() + _LEASE_SECONDS}
            if self.change([row.id], lease, due, log.c.decision == row.decision):
                return Line(*row)

    def close(self, ids: Sequence[str], decision: Decision, moderator: str) -> None:
        self.change(ids, {"decision": decision, "moderator": moderator, "place": None, "due": None})

    def change(
        self, ids: Sequence[str], values: Mapping[str, object], *tests: sa.ColumnElement[bool]
    ) -> list[str]:
        """Update the lines that meet `tests`, and give their ids."""
        if not ids:
            return []
        update = log.update().where(*tests).values(dict(values)).returning(log.c.id)
        with self._database.transaction() as connection:
            return [
                id
                for some in batched(ids, 500)
                for id in connection.scalars(update.where(log.c.id.in_(some)))
            ]
