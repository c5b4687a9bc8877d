import email
import email.policy
import re

import pytest

from bench.servers import wait_for
from dejaspam.moderation.health import health_of
from dejaspam.moderation.suspects import find_suspects
from dejaspam.moderation.waiting import waiting
from tests.hosts import Sink
from tests.kit import ARCHIVE, HAM, JUNK, LIST, SPAM, need_stream, screen, teach

pytestmark = pytest.mark.usefixtures("database")


def test_likely_real_posts_come_first_and_copies_are_folded(site):
    rows = waiting(site, [LIST], 0, 50).rows
    scores = [row.lines[0].score for row in rows]
    assert scores == sorted(scores)
    folded = [(row.lines[0].subject, len(row.ids)) for row in rows if len(row.ids) > 1]
    assert folded == [("You have won our winter lottery!!!", 5)]


def test_only_the_first_decision_counts_and_each_teaches_its_own(site, session):
    first, second = session("first"), session("second")
    ids = [row.ids[0] for row in waiting(site, None, 0, 3).rows]
    assert (
        "release the post in your list server"
        in first.submit("decide", decision="accept", ids=ids[0]).text
    )
    assert "decided already" in second.submit("decide", decision="spam", ids=ids[:2]).text
    first.submit("decide", decision="refuse", ids=ids[2])
    assert (site.status()[0].ham, site.status()[0].spam) == (30, 12)
    wait_for(lambda: not any(site.log.line(id).place for id in ids))
    assert (site.status()[0].ham, site.status()[0].spam) == (31, 13)
    assert "too late" in first.submit("undo").text
    assert [site.log.line(id).moderator for id in ids] == ["first", "second", "first"]


def test_a_release_that_fails_goes_back_to_the_queue(site, session, daemon):
    daemon.configure("[defaults]\ndiscard = 2\nrelease_command = ['false']")
    daemon.ask("CHECK", SPAM, LIST)
    (kept,), client = site.quarantine.search(), session("first")
    client.submit("decide", decision="accept", ids=kept.id)
    wait_for(lambda: "was not carried out" in client.get("/").text)
    with Sink() as sink:
        daemon.configure(f'smtp = "127.0.0.1:{sink.port}"')
        assert "Released" in client.submit(f"quarantine/{kept.id}/release").text
    assert (len(sink.mail), site.log.line(kept.id).place) == (1, None)


def test_spam_that_got_through_is_marked_from_the_log(site, session):
    screen(site, HAM)
    client = session("first")
    (path,) = re.findall(r'href="(/posts/\w+)"', client.get("log?q=swarm&show=pass&day=").text)
    assert "Taught as spam" in client.submit(f"{path}/teach", label="spam").text
    health = health_of(site, LIST)
    assert (site.status()[0].spam, health.posts, health.decided, health.missed) == (13, 13, 1, 1)
    assert health.costs[1]["stopped"] == waiting(site, None, 0, 1).posts
    assert health.costs[1]["missed"] == 1


def test_the_memory_is_searched_relabelled_and_undone(site, session):
    client, batch = session("first"), site.learn(LIST, "ham", JUNK[0]).batch
    (wrong,) = re.findall(
        r'name="ids" value="(\d+)"', client.get("memory?q=PRIZE+draw&label=ham").text
    )
    assert (
        f'value="{wrong}"'
        in wait_for(lambda: re.search(r'name="ids".*', client.get("memory/suspects").text))[0]
    )
    assert batch in client.get("memory/batches").text
    client.submit("memory/batches", list=LIST, batch=batch)
    assert f'value="{wrong}"' not in client.get("memory/suspects").text
    client.submit("memory/change", list=LIST, ids=[1, 2], label="spam")
    client.submit("memory/change", list=LIST, ids=[3], label="forget")
    assert (site.status()[0].ham, site.status()[0].spam) == (len(ARCHIVE) - 3, len(JUNK) + 2)


def test_spam_in_an_archive_is_found_with_no_spam_taught(empty):
    rows = need_stream("nvdimm")[:3000]
    teach(empty, [(label, raw) for label, raw in rows if label == "ham"] + [("spam", SPAM)])
    hidden = empty.learn(
        LIST, "ham", [raw for label, raw in rows if label == "spam"][::15], teacher="x"
    )
    suspects = [it.id for it in find_suspects(empty, LIST)][: hidden.new]
    first_hidden = max(it.id for it in empty.examples.own(empty.list_id(LIST))) - hidden.new
    assert sum(id > first_hidden for id in suspects) >= 0.7 * hidden.new


def test_each_moderator_gets_one_digest_whose_links_change_nothing(site, session, daemon, cli):
    screen(site, SPAM.replace(b"Subject: ", b"Subject: see http://spam.example/ "))
    with Sink() as sink:
        daemon.configure(f'smtp = "127.0.0.1:{sink.port}"\n[web]\nurl = "{daemon.url}"')
        cli("digest")
        cli("digest")
    assert [to for to, _, _ in sink.mail] == ["first@example.net", "second@example.net"]
    text = email.message_from_bytes(sink.mail[0][2], policy=email.policy.default).get_content()
    links, client, before = re.findall(r"\w+://\S+", text), session("first"), list(site.export())
    assert len(links) == len(waiting(site, None, 0, 50).rows) + 1
    for link in links:
        assert link.startswith(daemon.url)
        assert client.get(link).status_code == 200
    assert list(site.export()) == before
