"""Changing the examples: teaching, moving and forgetting."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from dejaspam.mail.post import Label, Post
from dejaspam.store.schema import clock, examples, lists

SITE = "*"  # The list that holds site-wide spam.
POST_FIELDS = "sender", "name", "date", "subject", "message_id", "parent", "text", "attachments"

STORED_FIELDS = (*POST_FIELDS, "headers")
_stored_values = attrgetter(*STORED_FIELDS)


class Lesson(NamedTuple):
    label: Label
    teacher: str
    taught: int  # Seconds since 1970.
    batch: str


class Change:
    """One transaction's edits to the examples. Making it takes the writers' lock."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        # Revisions follow the time, so that a store restored from a backup never repeats one.
        now, last = time.time_ns() // 1000, clock.c.revision
        tick = clock.update().values(revision=sa.case((last < now, now), else_=last + 1))
        self._revision: int = connection.execute(tick.returning(last)).scalar_one()

    def list_id(self, address: str) -> int:
        """The list's id, after making the list if it is new."""
        found = self._connection.scalar(sa.select(lists.c.id).where(lists.c.address == address))
        if found is None:
            make = lists.insert().values(address=address, revision=0, epoch=0)
            found = self._connection.execute(make.returning(lists.c.id)).scalar_one()
        return int(found)

    def teach(
        self, list_id: int, posts: Iterable[tuple[bytes, Post, Sequence[Lesson]]], *, bulk: bool
    ) -> Counter[str]:
        """Store posts by key, each with its lessons, latest last. Counts new, known and moved."""
        posts = list(posts)
        among = (examples.c.list_id == list_id) & examples.c.key.in_([key for key, _, _ in posts])
        stored = {row.key: row for row in self._lessons(among)}
        tally: Counter[str] = Counter()
        fresh, seen = [], set()
        for key, post, lessons in posts:
            if key in seen or (key in stored and stored[key].label == lessons[-1].label):
                tally["known"] += 1
            elif key in stored:
                tally["moved"] += 1
                self._relabel(stored[key].id, [*history_of(stored[key]), lessons[-1]])
            else:
                tally["new"] += 1
                row = dict(
                    zip(STORED_FIELDS, _stored_values(post), strict=True), key=key, list_id=list_id
                )
                fresh.append(row | self._lesson_values(lessons))
            seen.add(key)
        if fresh:
            self._connection.execute(examples.insert(), fresh)
        self._touch(
            {list_id}, changed=bool(fresh or tally["moved"]), refit=bulk or "moved" in tally
        )
        return tally

    def forget(self, list_id: int | None, which: sa.ColumnElement[bool]) -> int:
        """Delete examples from one list, or from all."""
        if list_id is not None:
            which &= examples.c.list_id == list_id
        deletion = examples.delete().where(which).returning(examples.c.list_id)
        owners = self._connection.scalars(deletion).all()
        self._touch(set(owners) or {list_id or 0}, changed=bool(owners), refit=True)
        return len(owners)

    def undo(self, list_id: int, batch: str) -> int:
        """Take back a batch's lessons. An example that it moved goes back to its earlier label."""
        restored = 0
        for row in self._lessons((examples.c.list_id == list_id) & examples.c.earlier.is_not(None)):
            history = history_of(row)
            if (kept := [lesson for lesson in history if lesson.batch != batch]) != history:
                restored += 1
                self._relabel(row.id, kept or history[-1:])
        self._touch({list_id}, changed=restored > 0, refit=True)
        return restored + self.forget(list_id, examples.c.batch == batch)

    def _lessons(self, which: sa.ColumnElement[bool]) -> Sequence[sa.Row[Any]]:
        columns = examples.c["id", "key", "earlier", *Lesson._fields]
        return self._connection.execute(sa.select(*columns).where(which)).all()

    def _relabel(self, example: int, lessons: Sequence[Lesson]) -> None:
        values = self._lesson_values(lessons)
        self._connection.execute(examples.update().where(examples.c.id == example), values)

    def _lesson_values(self, lessons: Sequence[Lesson]) -> dict[str, object]:
        return lessons[-1]._asdict() | {"earlier": lessons[:-1] or None, "revision": self._revision}

    def _touch(self, list_ids: set[int], *, changed: bool, refit: bool) -> None:
        revision = self._revision if changed else lists.c.revision
        values = {"revision": revision, "epoch": revision if refit else lists.c.epoch}
        self._connection.execute(lists.update().where(lists.c.id.in_(list_ids)).values(values))


def history_of(row: sa.Row[Any]) -> list[Lesson]:
    last = Lesson(row.label, row.teacher, row.taught, row.batch)
    return [*(Lesson(*lesson) for lesson in row.earlier or ()), last]
