import pytest

from bench.servers import Daemon, configure, wait_for
from dejaspam import Filter, StoreError
from dejaspam.store.accounts import Accounts
from tests.hosts import use_database
from tests.kit import HAM, JUNK, LIST, PASSWORD, SPAM, scores, screen


def test_a_site_moves_from_sqlite_with_nothing_lost(cli, taught, home, postgres, tmp_path):
    configure(home, "[defaults]\ndiscard = 2")
    with Filter(home) as site:
        site.learn(LIST, "ham", JUNK[0], teacher="moderator")
        site.learn(LIST, "ham", b"Subject: caf\xe9\0\n\n\xff\x00")
        assert [screen(site, raw).action for raw in (HAM, SPAM)] == ["pass", "discard"]
        Accounts(site.database).add_user("moderator", PASSWORD, [LIST])
        token = Accounts(site.database).add_token("bot", None)
    cli("export", backup := tmp_path / "site.jsonl.gz")
    use_database(home, postgres.new_database())
    cli("import", backup)
    with Filter(home) as moved:
        assert moved.settings.database
        assert list(moved.export()) == list(taught.export())
        assert scores(moved, [HAM, SPAM]) == scores(taught, [HAM, SPAM])
        assert moved.quarantine.get(moved.quarantine.search()[0].id)[1] == SPAM
        assert Accounts(moved.database).token(token).name == "bot"
        assert moved.learn(LIST, "spam", SPAM).new == 1


def test_a_lesson_on_one_daemon_counts_on_another(taught, postgres, tmp_path):
    url, homes = postgres.new_database(), [tmp_path / "first", tmp_path / "second"]
    for home in homes:
        use_database(home, url)
        configure(home, "spamd_tell = true")
    with Filter(homes[0]) as site:
        site.import_(taught.export())
        with Daemon(homes[0]) as first, Daemon(homes[1]) as second:
            before = second.score(SPAM, LIST)
            assert first.score(SPAM, LIST) == before
            assert b"DidSet" in first.tell("spam", SPAM, LIST)
            after = first.score(SPAM, LIST)
            wait_for(lambda: second.score(SPAM, LIST) == after != before, 5)
        assert len(list(site.log.search())) >= 4


def test_a_database_that_cannot_hold_every_script_is_refused(postgres, home):
    use_database(home, postgres.new_database("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0"))
    with pytest.raises(StoreError, match="UTF8"):
        Filter(home)


def test_an_error_does_not_show_the_password(postgres, home):
    use_database(home, postgres.new_database().replace("@", ":secret@") + "x")
    with pytest.raises(StoreError, match="does not exist") as error:
        Filter(home)
    assert "secret" not in str(error.value)
