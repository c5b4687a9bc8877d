import time
from datetime import UTC, datetime

import pytest

from bench.servers import configure, free_port
from dejaspam import Filter
from dejaspam.gateways import gate
from dejaspam.mail.post import read_post
from tests.hosts import Sink
from tests.kit import HAM, LIST, SPAM, json_lines, screen, unmarked

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture
def site(taught, home):
    configure(home, f'smtp = "127.0.0.1:{free_port()}"\n[defaults]\ndiscard = 2')
    with Filter(home) as site:
        for raw in HAM, SPAM:
            screen(site, raw, sender="Bounces@example.com")
        yield site


def test_the_log_is_searched_by_sender_id_and_date(cli, site):
    def found(*options):
        return [it["action"] for it in json_lines(cli("log", "--json", *options))]

    post = read_post(SPAM)
    assert found("--date", datetime.now(UTC).date()) == ["discard", "pass"]
    assert found("--sender", "bounces@") == ["discard", "pass"]
    assert found("--sender", post.sender.upper()) == ["discard"]
    assert found("--message-id", post.message_id.strip("<>")) == ["discard"]
    assert found("--date", "2001-01-01") == found("--sender", "%") == []


def test_a_failed_release_keeps_the_post_and_a_good_one_teaches(cli, site, home):
    (kept,) = site.quarantine.search()
    assert b"did not take it" in cli("quarantine", "release", kept.id, status=1).stderr
    assert b"Envelope: from <Bounces@example.com>" in cli("quarantine", "show", kept.id).stdout
    with Sink() as sink:
        configure(home, f'smtp = "127.0.0.1:{sink.port}"')
        cli("quarantine", "release", kept.id)
    assert [(to, by, unmarked(raw)) for to, by, raw in sink.mail] == [(LIST, kept.envelope, SPAM)]
    assert (site.status()[0].ham, site.log.line(kept.id).decision) == (31, "accept")


def test_erasing_a_sender_spares_the_quarantine_unless_told(cli, site, home):
    sender = read_post(SPAM).sender
    assert b"1 of their posts stay" in cli("forget", "--sender", sender).stderr
    assert ([it.action for it in site.log.search()], len(site.quarantine.search())) == (["pass"], 1)
    cli("forget", "--sender", sender, "--quarantine")
    assert site.quarantine.search() == []
    assert not any(sender.encode() in it.read_bytes() for it in home.glob("dejaspam.sqlite3*"))


def test_retention_is_by_the_settings(site, monkeypatch):
    now = time.time()
    for days, lines, kept in (29, 2, 1), (31, 0, 0):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        site.expire()
        assert (len(list(site.log.search())), len(site.quarantine.search())) == (lines, kept)


def test_a_post_that_cannot_be_scored_is_held(site, monkeypatch):
    monkeypatch.setattr(gate.Judge, "verdicts", lambda *_: 1 / 0)
    outcome = screen(site, HAM)
    assert (outcome.action, outcome.reason) == ("hold", "the filter failed (ZeroDivisionError)")
