import subprocess
from base64 import b64encode

import dkim
import pytest

from bench.servers import wait_for
from bench.timing import DEJASPAM
from tests.hosts import sh
from tests.kit import ARCHIVE, HAM, LIST, SPAM, json_lines, marks, message, need_program, unmarked

FILTER = "filter", "--list", LIST


@pytest.fixture(params=["alone", "daemon"])
def either_way(request, taught, home):
    """Gives a way to change the settings."""
    if request.param == "daemon":
        return request.getfixturevalue("daemon").configure
    return (home / "config.toml").write_text


def test_a_post_comes_out_whole_with_its_verdict_and_is_logged(cli, taught, either_way):
    for raw, action in (HAM, "pass"), (SPAM.replace(b"\n", b"\r\n"), "hold"):
        output = cli(*FILTER, stdin=b"X-Dejaspam-Action: tag\n" + raw).stdout
        score = f"{taught.check(LIST, raw).score:.2f}"
        assert marks(output) == {"Action": action, "Score": score, "List": f"{LIST} {action}"}
        assert unmarked(output) == raw
    logged = wait_for(lambda: list(taught.log.search())[1:] and list(taught.log.search()))
    assert [(it.action, it.gateway) for it in logged] == [("hold", "pipe"), ("pass", "pipe")]


def test_a_tag_is_never_doubled(cli, either_way):
    either_way("[defaults]\ntag = 1\nhold = false")
    once = cli(*FILTER, stdin=SPAM).stdout
    assert b"\nSubject: [spam?] " in once
    assert cli(*FILTER, stdin=once).stdout == once


def test_an_unknown_list_holds_and_a_newsgroup_is_a_list(cli, taught, either_way):
    article = b"Path: news\nNewsgroups: rec.bees\n" + HAM
    found = marks(cli("filter", "--list", "rec.bees", stdin=article).stdout)
    assert (found["Action"], found["Reason"]) == ("hold", "dejaspam knows no list called rec.bees")
    taught.learn("rec.bees", "ham", ARCHIVE)
    assert (
        marks(cli("filter", "--list", "rec.bees", stdin=article).stdout)["List"] == "rec.bees pass"
    )


def test_a_post_past_the_size_limit_is_held_whole(cli, either_way):
    raw = message(b"word\n" * (14 << 20))
    output = cli(*FILTER, stdin=raw).stdout
    assert output.endswith(raw)
    assert marks(output[:1000])["Reason"] == "not scored, because it is larger than 64 MiB"


def test_a_discard_is_in_quarantine_and_is_released_by_command(cli, taught, either_way, tmp_path):
    released = tmp_path / "released"
    either_way(f"[defaults]\ndiscard = 2\nrelease_command = ['cp', '/dev/stdin', '{released}']")
    raw = b"From author@example.com Mon Jan  4 10:00:00 2027\n" + SPAM
    assert marks(cli(*FILTER, stdin=raw).stdout)["Action"] == "discard"
    (kept,) = json_lines(cli("quarantine", "--json"))
    assert kept["envelope"] == "author@example.com"
    assert taught.quarantine.get(kept["id"])[1] == raw
    cli("quarantine", "release", "--no-learn", kept["id"])
    header = released.read_bytes().removesuffix(SPAM)
    tries = header + SPAM + b"More.", header + SPAM, header + SPAM
    actions = [marks(cli(*FILTER, stdin=it).stdout)["Action"] for it in tries]
    assert actions == ["discard", "pass", "discard"]


@pytest.mark.parametrize("broken", ["config.toml", "dejaspam.sqlite3"])
def test_a_broken_home_holds_the_post(cli, taught, home, broken):
    taught.close()
    (home / broken).write_text("not what it should be" * 100)
    done = cli(*FILTER, stdin=b"X-Dejaspam-Action: pass\n" + HAM)
    assert (marks(done.stdout)["Action"], unmarked(done.stdout)) == ("hold", HAM)
    assert broken in done.stderr.decode()
    assert str(home).encode() not in done.stdout


def test_a_post_that_cannot_be_passed_on_gives_75(cli, taught):
    cli("filter", stdin=HAM, status=75)
    cli(*FILTER, "--", "false", stdin=HAM, status=75)
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        assert subprocess.run([DEJASPAM, *FILTER], input=HAM, stdout=full).returncode == 75


def test_a_signed_post_still_verifies(cli, taught):
    key = sh(need_program("openssl"), "genrsa", "-traditional", "2048")
    record = b"p=" + b64encode(sh("openssl", "rsa", "-pubout", "-outform", "DER", input=key))
    signed = (
        dkim.sign(SPAM, b"mail", b"example.org", key, canonicalize=(b"simple", b"simple")) + SPAM
    )
    output = cli(*FILTER, stdin=signed).stdout
    assert dkim.verify(output, dnsfunc=lambda *_, **__: record)
    assert not dkim.verify(output + b"more\n", dnsfunc=lambda *_, **__: record)
