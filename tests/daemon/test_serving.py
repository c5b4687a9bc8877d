import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest

from bench.corpora import ROOT
from bench.servers import Daemon, exchange, is_open, wait_for
from bench.timing import DEJASPAM
from dejaspam.store.accounts import Accounts
from tests.hosts import sh
from tests.kit import HAM, LIST, SAMPLE, SPAM, json_lines, need_program, need_stream, teach


def test_a_lesson_from_another_process_counts(daemon, taught):
    before = daemon.score(SPAM, LIST)
    taught.learn(LIST, "spam", SPAM)
    wait_for(
        lambda: daemon.score(SPAM, LIST) == round(taught.check(LIST, SPAM).score, 2) != before, 5
    )


def test_scoring_goes_on_during_a_refit_and_ends_exact(empty, home):
    rows = need_stream("spamassassin")
    teach(empty, rows)
    raw = next(raw for label, raw in rows if label == "spam")
    with Daemon(home) as daemon:
        seen = [daemon.score(raw, LIST)]
        empty.learn(LIST, "ham", raw)
        wait_for(lambda: seen.append(daemon.score(raw, LIST)) or len(set(seen)) == 3)
    old, meanwhile, refitted = dict.fromkeys(seen)
    assert meanwhile < old
    assert seen.count(meanwhile) > 5
    assert refitted == round(empty.check(LIST, raw).score, 2)


def test_a_bad_reload_keeps_the_running_settings(daemon, home):
    daemon.configure("[defaults]\nshadow = true")
    daemon.configure("[defaults]\nshadow = 'no'")
    assert "running settings are kept" in daemon.said
    assert b"Spam: False" in daemon.ask("CHECK", SPAM, LIST)
    (home / "config.toml").unlink()
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: b"Spam: True" in daemon.ask("CHECK", SPAM, LIST))


def test_sigterm_finishes_the_post_in_hand(daemon, taught):
    request = b"CHECK SPAMC/1.5\r\nUser: %b\r\nContent-length: %d\r\n\r\n" % (
        LIST.encode(),
        len(SPAM),
    )
    with (
        socket.create_connection(("127.0.0.1", daemon.spamd)) as client,
        socket.create_connection(("127.0.0.1", daemon.milter)),
    ):
        client.sendall(request + SPAM[:50])
        daemon.ask("PING", b"", "")
        daemon.process.terminate()
        wait_for(lambda: not is_open(daemon.spamd))
        time.sleep(0.3)
        client.sendall(SPAM[50:])
        assert b"Spam: True" in client.recv(1000)
        assert daemon.process.wait(10) == 0
    assert len(list(taught.log.search())) == 1


def test_silent_and_slow_clients_time_out_and_delay_nobody(daemon, taught):
    token = Accounts(taught.database).add_token("bot", None)
    check = (
        f"POST /api/v1/lists/{LIST}/check HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n"
    )
    starts = [
        *((port, "") for port in (daemon.spamd, daemon.milter, daemon.http) * 100),
        (daemon.spamd, "CHECK SPAMC/1.5\r\nContent-length: 99\r\n\r\nslow"),
        (daemon.milter, "\0\0\0\x20O"),
        (daemon.http, check),
        (daemon.http, f"{check}Content-Length: 99\r\n\r\nslow"),
    ]
    with ExitStack() as stack:
        clients = [
            stack.enter_context(socket.create_connection(("127.0.0.1", port), 60))
            for port, _ in starts
        ]
        for client, (_, start) in zip(clients, starts, strict=True):
            client.sendall(start.encode())
        assert b"Spam: False" in daemon.ask("CHECK", HAM, LIST)
        reply = exchange(
            daemon.http, f"{check}Connection: close\r\nContent-Length: 999999999\r\n\r\n".encode()
        )
        assert reply.startswith(b"HTTP/1.1 413")
        for client in clients:
            with suppress(ConnectionResetError):
                assert client.recv(12) in (b"", b"HTTP/1.1 408")


def test_unix_sockets_are_served_and_removed(taught, tmp_path):
    path = tmp_path / "spamd"
    with subprocess.Popen([DEJASPAM, "serve", "--spamd", path], stderr=subprocess.PIPE) as process:
        assert b"ready" in process.stderr.readline()
        done = subprocess.run([need_program("spamc"), "-U", path, "-u", LIST, "-c"], input=SPAM)
        process.terminate()
    assert (done.returncode, process.returncode, path.exists()) == (1, 0, False)


@pytest.mark.parametrize(
    ("address", "complaint"), [("{}", "already in use"), ("host", "not HOST:PORT")]
)
def test_a_bad_address_is_one_clear_line(cli, daemon, address, complaint):
    (line,) = cli("serve", "--milter", address.format(daemon.milter), status=1).stderr.splitlines()
    assert complaint in line.decode()


def test_doctor_says_what_to_fix(cli, daemon, home):
    assert {it["level"] for it in json_lines(cli("doctor", "--json"))} == {"ok"}
    cli("learn", "--list", "new@example.org", "--ham", SAMPLE / "archive.mbox")
    daemon.stop()
    home.chmod(0o755)
    said = cli("doctor", status=1).stdout.decode()
    for words in "chmod 700", "daemon is not running", "new@example.org has never learnt any spam":
        assert words in said
    (home / "config.toml").write_text("hodl = 1")
    assert b"no setting `hodl`" in cli("doctor", status=1).stdout


def test_the_unit_is_valid_and_hardened(tmp_path):
    unit = tmp_path / "dejaspam.service"
    text = (ROOT / "recipes" / unit.name).read_text()
    unit.write_text(text.replace("/opt/dejaspam/bin/dejaspam", DEJASPAM))
    sh(need_program("systemd-analyze"), "verify", unit)
    sh("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
