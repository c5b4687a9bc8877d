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
    sa.Index("examples_by_id", "list_id", "id"),
    sa.Index("examples_by_revision", "list_id", "revision"),
    sqlite_autoincrement=True,  # Models refer to examples by id, so an id is never used again.
)

# What became of each post. Ids rise with time. The posts are apart, so that searches are quick.
log = sa.Table(
    "log",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _required("list"),
    _required("time", sa.BigInteger),
    _required("gateway"),
    _required("envelope"),  # The envelope's sender.
    _required("sender"),
    _required("subject"),
    _required("message_id"),
    _required("score", sa.Double),
    _required("action"),
    _required("intended"),
    _required("reason"),
    sa.Column("place", sa.Text),  # Where it waits for a moderator, while it does.
    _required("ticket"),  # Its name in Mailman's queue.
    _required("sketch", sa.LargeBinary),
    _required("decision"),
    _required("moderator"),
    sa.Column("due", sa.Double),  # When the decision is to be carried out, until it has been.
    sa.Index("log_by_list", "list", "id"),
    sa.Index("log_waiting", "list"),  # The migration limits it to rows that have a `place`.
    sa.Index("log_due", "due"),  # And this one to rows that have a `due`.
)

log_posts = sa.Table(
    "log_posts",
    metadata,
    sa.Column("id", sa.ForeignKey("log.id", ondelete="CASCADE"), primary_key=True),
    _required("post", sa.LargeBinary),  # A `Post` as a MessagePack map.
)

quarantine = sa.Table(
    "quarantine",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # As in the log, which may forget it sooner.
    _required("list"),
    _required("time", sa.BigInteger),
    _required("envelope"),
    _required("recipient"),
    _required("sender"),
    _required("subject"),
    _required("score", sa.Double),
    sa.Column("releasing", sa.BigInteger),  # When a release last began.
    sa.Column("released", sa.BigInteger),
    _required("raw", sa.LargeBinary),
)

passes = sa.Table(
    "passes",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    _required("time", sa.BigInteger),
    _required("used"),  # The gateways that it has been through.
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    _required("digest"),
    sa.Column("lists", sa.JSON(none_as_null=True)),  # Null is every list.
)

users = sa.Table(
    "users",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    _required("password"),  # Its Argon2 hash.
    _required("stamp"),  # Sessions bear it, so a new one ends them.
    sa.Column("lists", sa.JSON(none_as_null=True)),  # Null is a site administrator.
    _required("email"),
    _required("digested", sa.BigInteger),
)

secrets = sa.Table(
    "secrets", metadata, sa.Column("name", sa.Text, primary_key=True), _required("value")
)
