"""One list's own examples and batches, as its owner looks through them."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from dejaspam.mail.post import Label
from dejaspam.store.database import Database
from dejaspam.store.log import mention
from dejaspam.store.schema import examples


class Summary(NamedTuple):
    id: int
    label: Label
    date: int | None
    sender: str
    subject: str
    teacher: str


class Batch(NamedTuple):
    id: str
    label: Label
    teacher: str
    taught: int
    size: int


class Shelf:
    def __init__(self, database: Database, list_id: int) -> None:
        self._database = database
        self._own = examples.c.list_id == list_id

    def search(self, text: str, label: str, before: int | None, most: int) -> list[Summary]:
        """The latest to be added come first. Every word of `text` must be somewhere in each."""
        tests = [mention(word, examples, "sender", "subject", "text") for word in text.split()]
        tests += [examples.c.label == label] if label else []
        tests += [examples.c.id < before] if before else []
        return self._summaries(tests, most)

    def these(self, ids: Sequence[int]) -> list[Summary]:
        return self._summaries([examples.c.id.in_(ids)], len(ids))

    def batches(self, most: int) -> list[Batch]:
        """The latest, with the examples whose labels they gave."""
        columns = examples.c["batch", "label", "teacher", "taught"]
        query = sa.select(*columns, sa.func.count()).where(self._own).group_by(*columns)
        query = query.order_by(sa.func.max(examples.c.revision).desc()).limit(most)
        with self._database.transaction() as connection:
            return [Batch._make(row) for row in connection.execute(query)]

    def _summaries(self, tests: list[sa.ColumnElement[bool]], most: int) -> list[Summary]:
        query = sa.select(*examples.c[Summary._fields]).where(self._own, *tests)
        with self._database.transaction() as connection:
            rows = connection.execute(query.order_by(examples.c.id.desc()).limit(most))
            return [Summary(*row) for row in rows]
