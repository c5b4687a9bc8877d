"""A site as JSON Lines, for backups and for moving between databases."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Annotated

import msgspec
import sqlalchemy as sa

from dejaspam.batching import batched
from dejaspam.errors import SourceError
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Post
from dejaspam.store.database import Database
from dejaspam.store.lessons import STORED_FIELDS, Change, Lesson, history_of
from dejaspam.store.schema import examples, lists

FORMAT = 1


class _Record(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True):
    pass


class _Start(_Record, tag="dejaspam"):
    format: int


class _List(_Record, tag="list"):
    list: str


class _Example(_Record, tag="example"):
    lessons: Annotated[list[Lesson], msgspec.Meta(min_length=1)]
    post: Post
    list: str


class _End(_Record, tag="end"):
    pass


_decode = msgspec.json.Decoder(_Start | _List | _Example | _End).decode


def export_lines(database: Database, address: str | None = None) -> Iterator[bytes]:
    """The whole site, or one list, as it stood at one moment."""
    return (msgspec.json.encode(record) + b"\n" for record in _records(database, address))


def _records(database: Database, address: str | None) -> Iterator[_Record]:
    yield _Start(FORMAT)
    with database.snapshot() as connection:
        for list_id, name in connection.execute(sa.select(*lists.c["id", "address"])).all():
            if address in (None, name):
                yield _List(name)
                query = sa.select(examples).filter_by(list_id=list_id).order_by(examples.c.id)
                for row in connection.execute(query.execution_options(yield_per=200)):
                    post = Post(**{field: getattr(row, field) for field in STORED_FIELDS})
                    yield _Example(history_of(row), post, name)
    yield _End()


def import_lines(database: Database, lines: Iterable[bytes], name: str) -> Counter[str]:
    """Add an export to the store: all of it, or none if it is damaged."""
    tally: Counter[str] = Counter()
    with database.transaction() as connection:
        change = Change(connection)
        for address, records in groupby(_read(lines, name), lambda record: record.list):
            list_id = change.list_id(address.lower())
            for batch in batched((item for item in records if isinstance(item, _Example)), 500):
                posts = ((identity(item.post), item.post, item.lessons) for item in batch)
                tally += change.teach(list_id, posts, bulk=True)
    return tally


def _read(lines: Iterable[bytes], name: str) -> Iterator[_List | _Example]:
    started = ended = False
    for number, line in enumerate(lines, 1):
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            record = _decode(line)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise SourceError(f"{name}, line {number}, is not a dejaspam export: {error}") from None
        if isinstance(record, _Start):
            if record.format > FORMAT:
                raise SourceError(f"{name} has format {record.format}, from a newer dejaspam")
            started = True
        elif not isinstance(record, _End):
            yield record
        ended = isinstance(record, _End)
    if not (started and ended):
        raise SourceError(f"{name} is not a whole export, so nothing was imported")
