"""Connections, transactions and migrations. All that differs between databases is here."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from dejaspam.errors import StoreError
from dejaspam.store.schema import VERSION, clock

_WAIT_SECONDS = 30
_MIGRATION_LOCK = 0xDE7A59A3
_PRAGMAS = "page_size=16384", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"


class Database:
    def __init__(self, place: Path | str) -> None:
        """Open a SQLite file, a PostgreSQL URL or `:memory:`, and bring its schema up to date."""
        self._sqlite = "://" not in str(place)
        if self._sqlite:
            self._name = str(place)
            self._engine = sa.create_engine(
                sa.URL.create("sqlite", database=str(place)),
                connect_args={"timeout": _WAIT_SECONDS, "check_same_thread": False},
                poolclass=sa.StaticPool if place == ":memory:" else sa.QueuePool,
                hide_parameters=True,
            )
            sa.event.listen(self._engine, "connect", _configure_sqlite)
        else:
            url = sa.make_url(str(place)).set(drivername="postgresql+psycopg")
            self._name = url.set(drivername="postgresql", query={}).render_as_string()
            try:
                self._engine = sa.create_engine(
                    url,
                    pool_pre_ping=True,
                    hide_parameters=True,
                    connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
                )
            except ImportError:
                raise StoreError("PostgreSQL needs dejaspam's `postgresql` extra") from None
        with self.transaction() as connection:
            if not self._sqlite and connection.scalar(sa.text("SHOW server_encoding")) != "UTF8":
                raise StoreError(f"{self._name} must be made with the encoding UTF8")
            current = _version(connection) == VERSION
        if not current:
            self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"cannot use the database {self._name}: {cause}") from error

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """A transaction whose reads all see the store at one moment."""
        with self.transaction() as connection:
            isolate = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql("BEGIN" if self._sqlite else isolate)
            yield connection

    def verify(self) -> None:
        """Raise if it cannot be written, or if SQLite finds damage."""
        with self.transaction() as connection:
            connection.execute(clock.update().values(revision=clock.c.revision))
        if self._sqlite:
            with self.transaction() as connection:
                if (found := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
                    raise StoreError(f"{self._name} is damaged: {found}")

    def scrub(self) -> None:
        """Leave nothing of deleted rows in SQLite's journal, unless a reader still needs it."""
        if self._sqlite:
            with self.transaction() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout=200")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                connection.exec_driver_sql(f"PRAGMA busy_timeout={_WAIT_SECONDS * 1000}")

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        from alembic import command, config, util

        settings = config.Config()
        folder = Path(__file__).with_name("migrations")
        settings.set_main_option("script_location", str(folder).replace("%", "%%"))
        with self.transaction() as connection:
            lock = f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._sqlite else lock)
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError:
                raise StoreError(
                    f"{self._name} has format {_version(connection)}, from a newer dejaspam"
                ) from None


def _version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return version


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    try:
        connection.execute("PRAGMA journal_mode=WAL")
    except sqlite3.OperationalError as error:
        # This one pragma doesn't wait for a lock. Whoever holds it is making the same change.
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
