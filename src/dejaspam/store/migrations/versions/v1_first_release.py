"""The first release's tables."""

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
        sa.Index("examples_by_revision", "list_id", "revision"),
        sqlite_autoincrement=True,
    )
