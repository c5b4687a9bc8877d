"""The verdict log: what became of each post."""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec
import sqlalchemy as sa

from dejaspam.errors import NotFoundError
from dejaspam.mail.post import Post
from dejaspam.store.database import Database
from dejaspam.store.schema import log, log_posts

Place = Literal["server", "mailman", "quarantine"]
# Mailman's `discard` may mean spam, a duplicate or off topic, so it only suggests a lesson.
Decision = Literal["", "accept", "spam", "refuse", "discard", "elsewhere"]
Lists = Collection[str] | None  # None is every list.


class Line(msgspec.Struct):
    id: str
    list: str
    time: int
    gateway: str
    envelope: str
    sender: str
    subject: str
    message_id: str
    score: float
    action: str
    intended: str
    reason: str
    place: Place | None = None
    ticket: str = ""
    sketch: bytes = b""
    decision: Decision = ""
    moderator: str = ""
    due: float | None = None


RELEASED = "it was released"  # The reason on the line of a post that came with a pass.
LINES = sa.select(*log.c[Line.__struct_fields__])
_PAGE = 500


def new_id() -> str:
    return f"{id_at(time.time())}{os.urandom(4).hex()}"


def id_at(seconds: float) -> str:
    """It sorts before every id that is made from then on."""
    return f"{max(0, int(seconds * 1e6)) >> 4:012x}"


def among(column: sa.ColumnElement[str], lists: Lists) -> sa.ColumnElement[bool]:
    return sa.true() if lists is None else column.in_(lists)


def write(connection: sa.Connection, logged: Sequence[tuple[Line, Post]]) -> None:
    if not logged:
        return
    connection.execute(log.insert(), [msgspec.structs.asdict(line) for line, _ in logged])
    posts = [{"id": line.id, "post": msgspec.msgpack.encode(post)} for line, post in logged]
    connection.execute(log_posts.insert(), posts)


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, logged: Sequence[tuple[Line, Post]]) -> None:
        """Lines that are there already are passed over: a commit can fail and yet take effect."""
        ids = [line.id for line, _ in logged]
        with self._database.transaction() as connection:
            known = set(connection.scalars(sa.select(log.c.id).where(log.c.id.in_(ids))))
            write(connection, [it for it in logged if it[0].id not in known])

    def line(self, id: str, lists: Lists = None) -> Line:
        for line in self.where(log.c.id == id, among(log.c.list, lists)):
            return line
        raise NotFoundError(f"no logged post has the id {id[:40]}")

    def post(self, id: str) -> Post:
        with self._database.transaction() as connection:
            packed = connection.scalar(sa.select(log_posts.c.post).filter_by(id=id))
        if packed is None:
            raise NotFoundError(f"no logged post has the id {id[:40]}")
        return msgspec.msgpack.decode(packed, type=Post)

    def search(
        self,
        lists: Lists = None,
        *,
        sender: str = "",
        message_id: str = "",
        text: str = "",
        since: datetime | None = None,
        until: datetime | None = None,
        action: str = "",
        suggested: bool = False,
        above: float | None = None,
        before: str = "",
    ) -> Iterator[Line]:
        """The lines that meet all these conditions, newest first. `before` is an id."""
        tests = [among(log.c.list, lists)]
        if sender:
            tests.append(mention(sender, log, "sender", "envelope"))
        if message_id:
            bare = message_id.strip().strip("<>")
            tests.append(log.c.message_id.in_([bare, f"<{bare}>"]))
        if text:
            tests.append(mention(text, log, "sender", "envelope", "subject", "message_id"))
        if since is not None:
            tests.append(log.c.id >= id_at(_seconds(since)))
        if until is not None:
            tests.append(log.c.id < id_at(_seconds(until)))
        if action:
            tests.append((log.c.action == action) | (log.c.intended == action))
        if above is not None:
            tests += log.c.score > above, log.c.reason != RELEASED
        if suggested:
            tests.append(log.c.decision == "discard")
        return self.where(*tests, before=before)

    def where(self, *tests: sa.ColumnElement[bool], before: str = "") -> Iterator[Line]:
        query = LINES.where(*tests).order_by(log.c.id.desc()).limit(_PAGE)
        while True:
            with self._database.transaction() as connection:
                rows = connection.execute(query.where(log.c.id < before) if before else query).all()
            yield from (Line(*row) for row in rows)
            if len(rows) < _PAGE:
                return
            before = rows[-1].id

    def erase(self, sender: str, lists: Lists) -> None:
        theirs = (log.c.sender == sender) | (sa.func.lower(log.c.envelope) == sender)
        with self._database.transaction() as connection:
            connection.execute(log.delete().where(theirs, among(log.c.list, lists)))

    def expire(self, days: int) -> None:
        """Drop old lines, but none for a post that Mailman or the quarantine still holds."""
        settled = log.c.place.is_(None) | (log.c.place == "server")
        old = sa.select(log.c.id).where(log.c.id < id_at(time.time() - days * 86400), settled)
        deleted = _PAGE
        while deleted == _PAGE:  # A page at a time, so that other writers get their turn.
            with self._database.transaction() as connection:
                deletion = log.delete().where(log.c.id.in_(old.limit(_PAGE)))
                deleted = connection.execute(deletion).rowcount


def _seconds(moment: datetime) -> float:
    """A time with no zone is in UTC, as the log shows it."""
    return min(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 4e9)


def mention(text: str, table: sa.Table, *columns: str) -> sa.ColumnElement[bool]:
    return sa.or_(*(table.c[name].icontains(text.strip(), autoescape=True) for name in columns))
