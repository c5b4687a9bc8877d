import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from dejaspam import Filter, SourceError, StoreError
from dejaspam.store import schema
from tests.kit import HAM, JUNK, LIST, SPAM, scores

pytestmark = pytest.mark.usefixtures("database")


def test_migrations_give_the_schema(empty):
    with empty.database.transaction() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.VERSION
        assert compare_metadata(context, schema.metadata) == []


def test_a_newer_store_is_refused(empty, home):
    with empty.database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '99'"))
    with pytest.raises(StoreError, match="format 99, from a newer dejaspam"):
        Filter(home)


def test_the_home_is_private(taught, home):
    taught.check(LIST, HAM)
    made = {home, *home.rglob("*")} - {home / "config.toml"}
    assert {path.stat().st_mode & 0o077 for path in made} == {0}


def test_export_and_import_lose_nothing(taught, tmp_path):
    taught.learn(LIST, "ham", JUNK[0], teacher="moderator")
    taught.learn(LIST, "ham", b"Subject: caf\xe9\n\n\xff\x00")
    taught.learn("other@example.org", "spam", JUNK)
    lines = list(taught.export())
    with Filter(tmp_path / "copy") as copy:
        assert copy.import_(lines) == {"new": 55}
        assert copy.import_(lines) == {"known": 55}
        assert list(copy.export()) == lines
        assert scores(copy, [HAM, SPAM]) == scores(taught, [HAM, SPAM])


@pytest.mark.parametrize("ending", [[], [b"{broken"]])
def test_a_damaged_export_imports_nothing(taught, tmp_path, ending):
    with Filter(tmp_path / "copy") as copy:
        with pytest.raises(SourceError, match="export"):
            copy.import_(list(taught.export())[:-1] + ending)
        assert copy.status() == []
