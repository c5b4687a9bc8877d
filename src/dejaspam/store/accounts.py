"""Who may do what: the API's tokens and the moderators' accounts. Neither secret is stored."""

import re
import time
from contextlib import suppress
from functools import cache
from hashlib import sha256
from secrets import token_hex, token_urlsafe
from typing import NamedTuple

import argon2
import sqlalchemy as sa

from dejaspam.errors import DejaspamError, NotFoundError
from dejaspam.store.database import Database
from dejaspam.store.schema import secrets, tokens, users

SHORTEST_PASSWORD = 10
LEASE_SECONDS = 0.2  # How long a daemon may trust a token after it began to look it up.

_hasher = argon2.PasswordHasher()
_TOKENS = sa.select(tokens.c.name, tokens.c.lists).order_by(tokens.c.name)
_TOKEN = _TOKENS.where(tokens.c.digest == sa.bindparam("digest"))


class Token(NamedTuple):
    name: str
    lists: list[str] | None  # None is every list.


class User(NamedTuple):
    name: str
    lists: list[str] | None  # None is a site administrator.
    email: str
    stamp: str
    digested: int


_USERS = sa.select(*users.c[User._fields]).order_by(users.c.name)


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_token(self, name: str, lists: list[str] | None) -> str:
        secret = token_urlsafe(32)
        self._add(tokens, name, digest=_digest(secret), lists=lists)
        return secret

    def token(self, secret: str) -> Token | None:
        with self._database.transaction() as connection:
            row = connection.execute(_TOKEN, {"digest": _digest(secret)}).first()
        return Token(*row) if row else None

    def tokens(self) -> list[Token]:
        with self._database.transaction() as connection:
            return [Token(*row) for row in connection.execute(_TOKENS)]

    def remove_token(self, name: str) -> None:
        """Once this returns, no daemon takes the token."""
        self._alter(tokens.delete(), tokens, name)
        time.sleep(LEASE_SECONDS)

    def add_user(self, name: str, password: str, lists: list[str] | None, email: str = "") -> None:
        self._add(users, name, lists=lists, email=email, digested=0, **_credentials(password))

    def user(self, name: str) -> User | None:
        with self._database.transaction() as connection:
            row = connection.execute(_USERS.filter_by(name=name.lower())).first()
        return User(*row) if row else None

    def users(self) -> list[User]:
        with self._database.transaction() as connection:
            return [User(*row) for row in connection.execute(_USERS)]

    def change_user(self, name: str, **values: object) -> None:
        self._alter(users.update().values(values), users, name)

    def set_password(self, name: str, password: str) -> None:
        self.change_user(name, **_credentials(password))

    def end_sessions(self, name: str) -> None:
        self.change_user(name, stamp=token_hex(16))

    def remove_user(self, name: str) -> None:
        self._alter(users.delete(), users, name)

    def sign_in(self, name: str, password: str) -> User | None:
        """It takes as long for a name that is unknown."""
        with self._database.transaction() as connection:
            hashed = connection.scalar(sa.select(users.c.password).filter_by(name=name.lower()))
        with suppress(argon2.exceptions.VerificationError):
            _hasher.verify(hashed or _decoy(), password)
            return self.user(name)
        return None

    def session_key(self) -> str:
        query = sa.select(secrets.c.value).filter_by(name="sessions")
        with self._database.transaction() as connection:
            return str(connection.execute(query).scalar_one())

    def _add(self, table: sa.Table, name: str, **values: object) -> None:
        if not re.fullmatch(r"[\w.@+-]{1,100}", name := name.lower()):
            raise DejaspamError("a name has up to 100 letters, digits and the signs . @ + - _")
        with self._database.transaction() as connection:
            if connection.scalar(sa.select(table.c.name).filter_by(name=name)):
                raise DejaspamError(f"there is a {table.name[:-1]} called {name} already")
            connection.execute(table.insert().values(name=name, **values))

    def _alter(self, statement: sa.Update | sa.Delete, table: sa.Table, name: str) -> None:
        with self._database.transaction() as connection:
            if not connection.execute(statement.where(table.c.name == name.lower())).rowcount:
                raise NotFoundError(f"there is no {table.name[:-1]} called {name}")


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def _credentials(password: str) -> dict[str, str]:
    if len(password) < SHORTEST_PASSWORD:
        raise DejaspamError(f"a password needs at least {SHORTEST_PASSWORD} characters")
    return {"password": _hasher.hash(password), "stamp": token_hex(16)}


@cache
def _decoy() -> str:
    return _hasher.hash(token_hex(16))
