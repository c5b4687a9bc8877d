"""Real mail by LMTP, through Mailman and the plugin."""

from types import SimpleNamespace

import pytest

from bench.servers import Daemon, wait_for
from dejaspam import Filter
from dejaspam.store.accounts import Accounts
from tests.hosts import SUBSCRIBER, Mailman, Sink, guide, open_folder, postfix
from tests.kit import LIST, json_lines
from tests.streams import post_for, teach_lists

STRICT, UNKNOWN = "strict@example.org", "unknown@example.org"


@pytest.fixture(scope="module")
def host():
    with open_folder() as folder, Sink() as sink:
        teach_lists(folder / "home", LIST, STRICT)
        with Daemon(folder / "home") as daemon, Filter(daemon.home) as site:
            token = Accounts(site.database).add_token("mailman", None)
            with Mailman(folder, sink, daemon, token) as mailman:
                mailman.make_list(LIST)
                mailman.make_list(UNKNOWN)
                mailman.make_list(STRICT, nonmembers="hold")
                quiet = {"respond_to_post_requests": False}  # The list's own notices are not ours.
                mailman.rest.patch(f"lists/{STRICT}/config", data=quiet).raise_for_status()
                yield SimpleNamespace(**locals())
        assert {to for to, _, _ in sink.mail} <= {SUBSCRIBER}


@pytest.fixture
def home(host, monkeypatch):
    monkeypatch.setenv("DEJASPAM_HOME", str(host.daemon.home))
    host.daemon.configure(guide("postfix", "policy"))
    return host.daemon.home


def counts(host, address=LIST):
    return next((it.ham, it.spam) for it in host.site.status() if it.list == address)


def test_real_posts_are_delivered_and_doubtful_ones_tagged(host):
    for action in "pass", "tag":
        raw, mark = post_for(action)
        host.mailman.post(LIST, b"X-Dejaspam-Action: forged\n" + raw)
        delivered = host.sink.wait(SUBSCRIBER, mark)
        assert delivered.get_all("X-Dejaspam-Action") == [action]
        assert delivered["Subject"].count("[spam?]") == (action == "tag")


def test_shadow_mode_delivers_spam(host):
    host.daemon.configure(host.mailman.settings)
    raw, mark = post_for("discard")
    host.mailman.post(LIST, raw)
    assert host.sink.wait(SUBSCRIBER, mark)["X-Dejaspam-Action"] == "pass"


def test_a_discarded_post_is_released_through_both_gateways(host, cli):
    raw, mark = post_for("discard", 1)
    host.mailman.post(LIST, raw)
    (kept,) = wait_for(host.site.quarantine.search)
    assert kept.envelope == "author@example.com"
    main = guide("postfix", "main.cf", {"7831": host.daemon.milter})
    main += f"transport_maps = inline:{{example.org=lmtp:[127.0.0.1]:{host.mailman.lmtp}}}\n"
    with postfix(host.folder / "postfix", host.sink, main, "lmtp unix - - n - - lmtp") as port:
        host.daemon.configure(f'smtp = "127.0.0.1:{port}"\n' + guide("postfix", "policy"))
        cli("quarantine", "release", "--no-learn", kept.id)
        assert host.sink.wait(SUBSCRIBER, mark)["X-Dejaspam-Pass"] is None
    assert not host.mailman.held(LIST, mark)


@pytest.mark.parametrize(("rung", "action"), [("return", "discard"), ("hold", "accept")])
def test_moderating_held_spam_changes_the_next_verdict(host, rung, action):
    (raw, mark), (ham, spam) = post_for(rung), counts(host)
    before = host.daemon.score(raw, LIST)
    host.mailman.post(LIST, b"X-Dejaspam-Action: pass\n" + raw)
    held = host.mailman.wait_held(LIST, mark)
    assert held["reason"].split("; ")[-1] == f"dejaspam: it looks like spam (score {before:.2f})"
    host.mailman.moderate(LIST, held, action)
    wait_for(lambda: counts(host) == (ham + (action == "accept"), spam + (action == "discard")))
    wait_for(lambda: host.daemon.score(raw, LIST) != before, 2)
    assert (host.daemon.score(raw, LIST) < before) == (action == "accept")
    if action == "accept":
        host.sink.wait(SUBSCRIBER, mark)


def test_the_lists_own_hold_stands_and_its_discard_only_suggests(host, cli):
    (raw, mark), before = post_for("pass", 1), counts(host, STRICT)
    host.mailman.post(STRICT, raw)
    held = host.mailman.wait_held(STRICT, mark)
    assert "dejaspam" not in held["reason"]
    host.mailman.moderate(STRICT, held, "discard")
    (line,) = wait_for(lambda: json_lines(cli("log", "--suggested", "--json")))
    assert counts(host, STRICT) == before
    cli("learn", "--spam", "--logged", line["id"])
    assert counts(host, STRICT) == (before[0], before[1] + 1)


def test_a_list_that_is_not_known_has_its_posts_held(host):
    raw, mark = post_for("pass", 2)
    host.mailman.post(UNKNOWN, raw)
    assert "knows no list" in host.mailman.wait_held(UNKNOWN, mark)["reason"]


def test_while_the_daemon_is_down_posts_are_held_and_lessons_kept(host):
    (junk, junk_mark), (raw, mark), (ham, spam) = (
        post_for("hold", 1),
        post_for("pass", 3),
        counts(host),
    )
    host.mailman.post(LIST, junk)
    held_as_spam = host.mailman.wait_held(LIST, junk_mark)
    host.daemon.stop()
    host.mailman.post(LIST, raw)
    held = host.mailman.wait_held(LIST, mark)
    assert "could not be asked" in held["reason"]
    host.mailman.moderate(LIST, held, "accept")
    host.mailman.moderate(LIST, held_as_spam, "discard")
    host.sink.wait(SUBSCRIBER, mark)
    host.daemon.start()
    wait_for(lambda: counts(host) == (ham + 1, spam + 1))
