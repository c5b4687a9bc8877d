"""The tables as they are today. `migrations/` takes every earlier store here."""

import sqlalchemy as sa

VERSION = "1"

metadata = sa.MetaData()
_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _required(name: str, kind: sa.types.TypeEngine[object] | type = sa.Text) -> sa.Column[object]:
    return sa.Column(name, kind, nullable=False)


# One row, which every change to the examples updates first. That puts writers in one order.
clock = sa.Table("clock", metadata, _required("revision", sa.BigInteger))

lists = sa.Table(
    "lists",
    metadata,
    sa.Column("id", _ID, primary_key=True),
    sa.Column("address", sa.Text, nullable=False, unique=True),
    _required("revision", sa.BigInteger),  # Its last change.
    _required("epoch", sa.BigInteger),  # Its last change that only a refit can follow.
)

examples = sa.Table(
    "examples",
    metadata,
    sa.Column("id", _ID, primary_key=True),
    sa.Column("list_id", sa.ForeignKey("lists.id"), nullable=False),
    _required("key", sa.LargeBinary),
    _required("revision", sa.BigInteger),
    _required("label"),
    _required("teacher"),
    _required("taught", sa.BigInteger),
    _required("batch"),
    sa.Column("earlier", sa.JSON(none_as_null=True)),  # The lessons that this one overruled.
    _required("sender"),
    _required("name"),
    sa.Column("date", sa.BigInteger),
    _required("subject"),
    _required("message_id"),
    _required("parent"),
    _required("text"),
    _required("attachments"),
    _required("headers", sa.LargeBinary),
    sa.Index("examples_by_key", "list_id", "key", unique=True),
    sa.Index("examples_by_date", "list_id", "label", "date", "key", "revision"),
    sa.Index("examples_by_revision", "list_id", "revision"),
    sqlite_autoincrement=True,  # Models refer to examples by id, so an id is never used again.
)
