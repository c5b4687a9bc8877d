"""A site as JSON Lines, for backups and for moving between databases."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Annotated, Any

import msgspec
import sqlalchemy as sa

from dejaspam.batching import batched
from dejaspam.errors import SourceError
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Post
from dejaspam.store.database import Database
from dejaspam.store.lessons import STORED_FIELDS, Change, Lesson, history_of
from dejaspam.store.schema import examples, lists, log, log_posts, passes, quarantine, tokens, users

FORMAT = 1

_TABLES = {it.name: it for it in (log, log_posts, quarantine, passes, tokens, users)}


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


class _Row(_Record, tag="row"):
    """A row of one of `_TABLES`, with its bytes in base64."""

    table: str
    values: dict[str, Any]


class _End(_Record, tag="end"):
    pass


_decode = msgspec.json.Decoder(_Start | _List | _Example | _Row | _End).decode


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
        for table, query in _queries(address).items():
            ordered = query.order_by(*table.primary_key).execution_options(yield_per=20)
            for row in connection.execute(ordered):
                yield _Row(str(table.name), {str(name): it for name, it in row._mapping.items()})
    yield _End()


def _queries(address: str | None) -> dict[sa.Table, sa.Select[Any]]:
    if address is None:
        return {table: table.select() for table in _TABLES.values()}
    return {
        log: log.select().where(log.c.list == address),
        log_posts: log_posts.select().join(log).where(log.c.list == address),
        quarantine: quarantine.select().where(quarantine.c.list == address),
    }


def import_lines(database: Database, lines: Iterable[bytes], name: str) -> Counter[str]:
    """Add an export to the store: all of it, or none if it is damaged."""
    tally: Counter[str] = Counter()
    with database.transaction() as connection:
        change = Change(connection)
        for place, records in groupby(_read(lines, name), _place):
            if isinstance(place, sa.Table):
                for rows in batched((it.values for it in records if isinstance(it, _Row)), 20):
                    _add_rows(connection, place, rows)
                continue
            list_id = change.list_id(place)
            for batch in batched((item for item in records if isinstance(item, _Example)), 500):
                posts = ((identity(item.post), item.post, item.lessons) for item in batch)
                tally += change.teach(list_id, posts, bulk=True)
    return tally


def _place(record: _List | _Example | _Row) -> sa.Table | str:
    return _TABLES[record.table] if isinstance(record, _Row) else record.list.lower()


def _add_rows(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    """Those whose keys are new."""
    (key,) = table.primary_key
    fresh = {row[key.name]: row for row in rows}
    for known in connection.scalars(sa.select(key).where(key.in_(list(fresh)))).all():
        del fresh[known]
    if fresh:
        connection.execute(table.insert(), list(fresh.values()))


@cache
def _row_type(name: str) -> type[msgspec.Struct]:
    if name not in _TABLES:
        raise msgspec.ValidationError(f"there is no table {name[:40]}")
    fields = []
    for column in _TABLES[name].c:
        kind: Any = list[str] if isinstance(column.type, sa.JSON) else column.type.python_type
        fields.append((str(column.name), kind | None if column.nullable else kind))
    return msgspec.defstruct(name, fields, forbid_unknown_fields=True)


def _read(lines: Iterable[bytes], name: str) -> Iterator[_List | _Example | _Row]:
    started = ended = False
    for number, line in enumerate(lines, 1):
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            record = _decode(line)
            if isinstance(record, _Row):
                typed = msgspec.convert(record.values, _row_type(record.table))
                record.values = msgspec.structs.asdict(typed)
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
