"""Discarded and refused posts, whole, and the passes that let released ones through."""

import secrets
import time
from collections.abc import Sequence
from hashlib import sha256

import msgspec
import sqlalchemy as sa
from msgspec.structs import replace

from dejaspam.errors import DejaspamError, NotFoundError
from dejaspam.mail.identity import identity
from dejaspam.mail.post import Post
from dejaspam.store.database import Database
from dejaspam.store.log import Line, Lists, among, id_at, write
from dejaspam.store.schema import log, passes, quarantine

_RELEASE_SECONDS = 120


class Kept(msgspec.Struct):
    id: str
    list: str
    time: int
    envelope: str
    recipient: str
    sender: str
    subject: str
    score: float
    released: int | None


_KEPT = sa.select(*quarantine.c[Kept.__struct_fields__])


class Quarantine:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(
        self, raw: bytes, lines: dict[str, Line], logged: Sequence[tuple[Line, Post]] = ()
    ) -> None:
        """Keep a post for each recipient's line, and add to the log, in one durable step."""
        with self._database.transaction() as connection:
            for recipient, line in lines.items():
                row = {
                    name: getattr(line, name)
                    for name in "id list envelope sender subject score".split()
                }
                row |= {"time": int(time.time()), "recipient": recipient, "raw": raw}
                connection.execute(quarantine.delete().where(quarantine.c.id == line.id))
                connection.execute(quarantine.insert(), row)
            write(connection, logged)

    def search(
        self,
        lists: Lists = None,
        *,
        sender: str = "",
        unreleased: bool = False,
        before: str = "",
        most: int | None = None,
    ) -> list[Kept]:
        """Newest first. `sender` is a whole address, and `before` an id."""
        query = _KEPT.where(among(quarantine.c.list, lists)).order_by(quarantine.c.id.desc())
        if sender:
            envelope = sa.func.lower(quarantine.c.envelope)
            query = query.where((quarantine.c.sender == sender) | (envelope == sender))
        if unreleased:
            query = query.where(quarantine.c.released.is_(None))
        if before:
            query = query.where(quarantine.c.id < before)
        with self._database.transaction() as connection:
            return [Kept(*row) for row in connection.execute(query.limit(most))]

    def find(self, id: str) -> Kept | None:
        with self._database.transaction() as connection:
            row = connection.execute(_KEPT.filter_by(id=id)).first()
        return Kept(*row) if row else None

    def get(self, id: str, lists: Lists = None) -> tuple[Kept, bytes]:
        query = _KEPT.add_columns(quarantine.c.raw).where(among(quarantine.c.list, lists))
        with self._database.transaction() as connection:
            row = connection.execute(query.where(quarantine.c.id == id)).first()
        if row is None:
            raise NotFoundError(f"no quarantined post has the id {id[:40]}")
        return Kept(*row[:-1]), row.raw

    def begin_release(self, kept: Kept, post: Post, *, again: bool) -> str:
        """Claim the post, so that only one process releases it, and give its pass."""
        now, secret = int(time.time()), secrets.token_hex(16)
        claim = quarantine.update().filter_by(id=kept.id).values(releasing=now)
        if not again:
            idle = sa.func.coalesce(quarantine.c.releasing, 0) < now - _RELEASE_SECONDS
            claim = claim.where(idle, quarantine.c.released.is_(None))
        with self._database.transaction() as connection:
            if not connection.execute(claim).rowcount:
                state = "was released already" if kept.released else "is being released"
                raise DejaspamError(f"{kept.id} {state} (`--again` sends it all the same)")
            row = {"digest": _digest(secret, kept.list, post), "time": now, "used": ""}
            connection.execute(passes.insert(), row)
        return secret

    def end_release(self, id: str, *, sent: bool) -> None:
        values = {"releasing": None} | ({"released": int(time.time())} if sent else {})
        with self._database.transaction() as connection:
            connection.execute(quarantine.update().filter_by(id=id).values(values))

    def use_pass(self, secret: str, address: str, post: Post, gateway: str) -> bool:
        """A pass is for one post to one list, once at each gateway on its way."""
        spend = passes.update().values(used=passes.c.used + f" {gateway}")
        unused = ~passes.c.used.contains(gateway)
        spend = spend.where(passes.c.digest == _digest(secret, address, post), unused)
        with self._database.transaction() as connection:
            return connection.execute(spend).rowcount > 0

    def delete(self, ids: Sequence[str]) -> None:
        for id in ids:
            self._delete(quarantine.c.id == id)
        self._database.scrub()

    def expire(self, days: int) -> None:
        end = time.time() - days * 86400
        self._delete((quarantine.c.id < id_at(end)) & (quarantine.c.time < end))
        with self._database.transaction() as connection:
            connection.execute(passes.delete().where(passes.c.time < end))

    def _delete(self, which: sa.ColumnElement[bool]) -> None:
        waiting = log.c.id.in_(sa.select(quarantine.c.id).where(which)), log.c.place == "quarantine"
        with self._database.transaction() as connection:
            connection.execute(log.update().where(*waiting).values(place=None, due=None))
            connection.execute(quarantine.delete().where(which))


def _digest(secret: str, address: str, post: Post) -> str:
    words = identity(replace(post, sender="", date=None))  # A relay may complete those two.
    return sha256(f"{secret} {address} ".encode() + words).hexdigest()
