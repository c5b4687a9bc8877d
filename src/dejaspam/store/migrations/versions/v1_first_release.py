"""The first release's tables."""

from secrets import token_urlsafe

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _columns(kind: type, names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def upgrade() -> None:
    op.bulk_insert(
        op.create_table("clock", *_columns(sa.BigInteger, "revision")), [{"revision": 0}]
    )
    op.create_table(
        "lists",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("address", sa.Text, nullable=False, unique=True),
        *_columns(sa.BigInteger, "revision epoch"),
    )
    op.create_table(
        "examples",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("list_id", _ID, sa.ForeignKey("lists.id"), nullable=False),
        *_columns(sa.LargeBinary, "key"),
        *_columns(sa.BigInteger, "revision taught"),
        sa.Column("date", sa.BigInteger),
        sa.Column("earlier", sa.JSON),
        *_columns(sa.Text, "label teacher batch sender name subject message_id parent"),
        *_columns(sa.Text, "attachments text"),
        *_columns(sa.LargeBinary, "headers"),
        sa.Index("examples_by_key", "list_id", "key", unique=True),
        sa.Index("examples_by_date", "list_id", "label", "date", "key", "revision"),
        sa.Index("examples_by_id", "list_id", "id"),
        sa.Index("examples_by_revision", "list_id", "revision"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "log",
        sa.Column("id", sa.Text, primary_key=True),
        *_columns(sa.BigInteger, "time"),
        *_columns(sa.Double, "score"),
        sa.Column("place", sa.Text),
        sa.Column("due", sa.Double),
        *_columns(sa.Text, "list action intended decision moderator ticket gateway reason"),
        *_columns(sa.LargeBinary, "sketch"),
        *_columns(sa.Text, "envelope sender subject message_id"),
        sa.Index("log_by_list", "list", "id"),
    )
    for name, column, given in ("log_waiting", "list", "place"), ("log_due", "due", "due"):
        where = sa.text(f"{given} IS NOT NULL")
        op.create_index(name, "log", [column], sqlite_where=where, postgresql_where=where)
    op.create_table(
        "log_posts",
        sa.Column("id", sa.Text, sa.ForeignKey("log.id", ondelete="CASCADE"), primary_key=True),
        *_columns(sa.LargeBinary, "post"),
    )
    op.create_table(
        "quarantine",
        sa.Column("id", sa.Text, primary_key=True),
        *_columns(sa.BigInteger, "time"),
        *_columns(sa.Double, "score"),
        sa.Column("releasing", sa.BigInteger),
        sa.Column("released", sa.BigInteger),
        *_columns(sa.Text, "list envelope recipient sender subject"),
        *_columns(sa.LargeBinary, "raw"),
    )
    op.create_table(
        "passes",
        sa.Column("digest", sa.Text, primary_key=True),
        *_columns(sa.BigInteger, "time"),
        *_columns(sa.Text, "used"),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text, primary_key=True),
        *_columns(sa.Text, "digest"),
        sa.Column("lists", sa.JSON),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text, primary_key=True),
        *_columns(sa.Text, "password stamp email"),
        *_columns(sa.BigInteger, "digested"),
        sa.Column("lists", sa.JSON),
    )
    secrets = op.create_table(
        "secrets", sa.Column("name", sa.Text, primary_key=True), *_columns(sa.Text, "value")
    )
    op.bulk_insert(secrets, [{"name": "sessions", "value": token_urlsafe(32)}])
