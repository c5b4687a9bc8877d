"""Reading the examples."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from dejaspam.batching import batched
from dejaspam.mail.post import Label, Post
from dejaspam.store.database import Database
from dejaspam.store.lessons import POST_FIELDS, SITE
from dejaspam.store.schema import clock, examples, lists


class Example(NamedTuple):
    id: int
    label: Label
    post: Post
    shared: bool = False  # It is site-wide spam or another list's, and must not be shown.


class View(NamedTuple):
    """What one list learns from, at one moment: its own examples and the spam shared with it."""

    own: int
    epochs: tuple[tuple[int, int], ...]  # The id and epoch of each list that it draws on.
    revision: int

    def holds(self) -> sa.ColumnElement[bool]:
        sources = examples.c.list_id.in_([source for source, _ in self.epochs])
        own_or_spam = (examples.c.list_id == self.own) | (examples.c.label == "spam")
        return sources & own_or_spam & (examples.c.revision <= self.revision)


class Entry(NamedTuple):
    """An example without its text."""

    id: int
    list_id: int
    label: Label
    date: int | None
    key: bytes


_SOURCES = sa.select(lists).where(lists.c.address.in_(sa.bindparam("names"))).order_by(lists.c.id)
_ENTRIES = sa.select(*examples.c[Entry._fields])
_REVISION = sa.select(clock.c.revision)
_EXAMPLES = sa.select(*examples.c["id", "label", "list_id", *POST_FIELDS]).where(
    examples.c.id.in_(sa.bindparam("ids"))
)


class Examples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def lists(self) -> dict[str, int]:
        """Each list's id by its address, in order of address."""
        with self._database.transaction() as connection:
            return dict(
                sorted(map(tuple, connection.execute(sa.select(*lists.c["address", "id"]))))
            )

    def counts(self, list_ids: Iterable[int]) -> dict[tuple[int, Label], int]:
        groups = examples.c["list_id", "label"]
        query = sa.select(*groups, sa.func.count()).group_by(*groups)
        with self._database.transaction() as connection:
            return {
                (row.list_id, row.label): row[-1]
                for some in batched(list_ids, 500)
                for row in connection.execute(query.where(examples.c.list_id.in_(some)))
            }

    def view(self, address: str, sharers: Collection[str]) -> View | None:
        with self._database.transaction() as connection:
            rows = connection.execute(_SOURCES, {"names": [address, SITE, *sharers]}).all()
        if (own := next((row.id for row in rows if row.address == address), None)) is None:
            return None
        epochs = tuple((row.id, row.epoch) for row in rows)
        return View(own, epochs, max(row.revision for row in rows))

    def size(self, view: View) -> int:
        with self._database.transaction() as connection:
            return connection.execute(sa.select(sa.func.count()).where(view.holds())).scalar_one()

    def entries(self, view: View) -> list[Entry]:
        with self._database.transaction() as connection:
            return [Entry(*row) for row in connection.execute(_ENTRIES.where(view.holds()))]

    def lessons(self, view: View, after: int, most: int | None = None) -> list[Entry]:
        """The examples taught `after` a revision, or the latest of them, in order of teaching."""
        query = _ENTRIES.where(view.holds(), examples.c.revision > after).limit(most)
        with self._database.transaction() as connection:
            rows = connection.execute(query.order_by(examples.c.revision.desc())).all()
        return [Entry(*row) for row in reversed(rows)]

    def revision(self) -> int:
        """It changes whenever any list does."""
        with self._database.transaction() as connection:
            return int(connection.execute(_REVISION).scalar_one())

    def fetch(self, ids: Sequence[int], own: int) -> list[Example]:
        """These examples in this order, less any that have been forgotten."""
        with self._database.transaction() as connection:
            found = {
                id: Example(id, label, Post(*post), list_id != own)
                for id, label, list_id, *post in connection.execute(_EXAMPLES, {"ids": ids}).all()
            }
        return [found[id] for id in ids if id in found]

    def own(self, list_id: int) -> Iterator[Example]:
        """All of one list's examples, by date."""
        query = sa.select(examples.c.id).filter_by(list_id=list_id)
        with self._database.transaction() as connection:
            ids = connection.scalars(query.order_by(examples.c.date, examples.c.key)).all()
        for batch in batched(ids, 500):
            yield from self.fetch(batch, list_id)

    def has_key(self, list_id: int, key: bytes) -> bool:
        query = sa.select(examples.c.id).filter_by(list_id=list_id, key=key)
        with self._database.transaction() as connection:
            return connection.scalar(query) is not None
