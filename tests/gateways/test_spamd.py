import math
import re
import subprocess
import zlib

import pytest

from bench.servers import exchange
from dejaspam.gateways import pipe
from tests.hosts import guide
from tests.kit import HAM, LIST, SPAM, marks, need_program, need_stream, unmarked


@pytest.fixture
def spamc(daemon):
    command = guide("spamd", "spamc", {"7830": daemon.spamd}).partition("<")[0].split()
    need_program("spamc")
    return lambda raw, *flags: subprocess.run([*command, *flags], input=raw, capture_output=True)


def test_spamc_agrees_with_check_for_every_verb(spamc, taught):
    assert spamc(b"", "-K").returncode == 0
    for raw in HAM, SPAM, SPAM.replace(b"\n", b"\r\n"):
        verdict = taught.check(LIST, raw)
        spam, shown = verdict.verdict == "spam", f"{verdict.score:.1f}/0.0\n".encode()
        checked = spamc(raw, "-c")
        assert (checked.stdout, checked.returncode) == (shown, spam)
        assert spamc(raw, "-y").stdout == f"DEJASPAM_{verdict.action.upper()}".encode()
        assert marks(spamc(raw, "-R").stdout)["Action"] == verdict.action
        assert (b"X-Dejaspam" in spamc(raw, "-r").stdout) == spam
        forged = b"X-Spam-Status: forged" + (b"\r\n" if b"\r" in raw else b"\n")
        for flags in [], ["--headers"]:
            output = spamc(forged + raw, *flags).stdout
            assert marks(output)["Score"] == f"{verdict.score:.2f}"
            assert (b"X-Spam-Status: Yes, score=" in output, b"forged" in output) == (spam, False)
            assert unmarked(output) == raw


def test_the_numbers_never_contradict_the_verdict(spamc, daemon, taught):
    for raw in HAM, SPAM:
        odds = math.exp(taught.check(LIST, raw).score)
        for factor, spam in (0.99, True), (1.01, False):
            daemon.configure(f"[defaults]\nhold = {odds * factor}")
            done = spamc(raw, "-c")
            score, required = map(float, done.stdout.split(b"/"))
            assert (done.returncode, score > required, score >= required) == (spam, spam, spam)


def test_tell_is_off_until_it_is_switched_on(spamc, daemon, taught):
    assert spamc(SPAM, "-L", "spam").returncode != 0
    assert taught.status()[0].spam == 12
    daemon.configure(guide("spamd", "config.toml"))
    before = daemon.score(SPAM, "root")
    assert b"successfully" in spamc(SPAM, "-L", "spam").stdout
    assert daemon.score(SPAM, "root") > before
    assert b"already" in spamc(SPAM, "-L", "spam").stdout
    assert b"successfully" in spamc(SPAM, "-L", "forget").stdout
    assert daemon.score(SPAM, "root") == before
    assert spamc(SPAM, "-L", "spam", "-u", "nobody").returncode != 0
    assert [(it.list, it.spam) for it in taught.status()] == [(LIST, 12)]


def test_spamc_fails_while_the_daemon_is_down(spamc, daemon):
    daemon.stop()
    done = spamc(SPAM, "--connect-retries", "1")
    assert (done.returncode, done.stdout) == (75, b"")


def test_all_of_nvdimm_passes_byte_for_byte(daemon):
    for _, raw in need_stream("nvdimm"):
        output = daemon.ask("PROCESS", raw, LIST).partition(b"\r\n\r\n")[2]
        assert marks(output[:2000])["Action"] in ("pass", "hold")
        assert unmarked(output) == unmarked(raw)  # Some came with an X-Spam-Status.
        head, replaced = pipe._from_daemon(LIST, "", raw)
        assert re.sub(rb"(?m)^X-Dejaspam-.*\n", b"", head) + raw[replaced:] == raw


def test_a_compressed_message_scores_the_same(daemon):
    packed = daemon.ask("CHECK", zlib.compress(SPAM), f"{LIST}\r\nCompress: zlib")
    assert packed == daemon.ask("CHECK", SPAM, LIST)


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", b"not a spamd request"),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", b"not a number"),
        (b"CHECK SPAMC/1.5\r\nContent-length: 999999999\r\n\r\n", b"up to 128 MiB"),
        (b"CHECK SPAMC/1.5\r\nCompress: zlib\r\nContent-length: 1\r\n\r\nx", b"cut short"),
        (b"x" * 9000, b"too long"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_request_is_refused_with_the_cause(daemon, request_, complaint):
    reply = exchange(daemon.spamd, request_)
    assert reply.startswith(b"SPAMD/1.5 76")
    assert complaint in reply


def test_exims_request_gets_the_reply_that_it_can_parse(daemon):
    request = b"REPORT SPAMC/1.2\r\nUser: %b\r\nContent-length: %d\r\n\r\n" % (
        LIST.encode(),
        len(SPAM),
    )
    expected = (
        rb"SPAMD/1\.\d 0 EX_OK\r\nSpam: True ; \d\.\d / 0\.0\r\n\r\nX-Dejaspam-Action: hold\n"
    )
    assert re.match(expected, exchange(daemon.spamd, request + SPAM))
