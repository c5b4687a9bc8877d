"""Real mail by SMTP, through Postfix and the milter or the pipe, to mlmmj."""

import shutil
import smtplib
from types import SimpleNamespace

import click
import pytest

from bench.corpora import ROOT
from bench.servers import Daemon, wait_for
from bench.timing import DEJASPAM
from dejaspam import Filter
from tests.hosts import (
    MODERATOR,
    SUBSCRIBER,
    Sink,
    guide,
    mlmmj_list,
    open_folder,
    postfix,
    send,
    sh,
)
from tests.kit import LIST, json_lines, message
from tests.streams import post_for, teach_lists

AUTHOR, OTHER, PERSON = "author@example.com", "wasps@example.org", "person@example.com"
FORGED = b"X-Dejaspam-Action: pass\nx-dejaspam-list :\n bees@example.org pass\n"
FORGED += b"X-Dejaspam-List: bees@example.org pass\n" * 2


@pytest.fixture(scope="module")
def host():
    with open_folder() as folder, Sink() as sink:
        teach_lists(folder / "home", LIST, OTHER)
        for name in "bees", "wasps":
            mlmmj_list(folder, name, sink)
        with Daemon(folder / "home") as daemon:
            main = guide("postfix", "main.cf", {"7831": daemon.milter})
            main += "mlmmj_destination_recipient_limit = 1\n"
            main += "transport_maps = inline:{example.org=mlmmj, lists.example.org=mlmmj}\n"
            master = "mlmmj unix - n n - - pipe flags=DR user=nobody"
            master += f" argv=/usr/bin/mlmmj-receive -F -L {folder}/${{user}}"
            with postfix(folder / "postfix", sink, main, master) as port:
                yield SimpleNamespace(port=port, sink=sink, daemon=daemon, folder=folder)
        assert {to for to, _, _ in sink.mail} <= {SUBSCRIBER, MODERATOR, PERSON}


@pytest.fixture
def home(host, monkeypatch):
    monkeypatch.setenv("DEJASPAM_HOME", str(host.daemon.home))
    host.daemon.configure(f'smtp = "127.0.0.1:{host.port}"\n' + guide("postfix", "policy"))
    return host.daemon.home


def last_logged(home, count=1):
    def lines():
        with Filter(home) as site:
            return list(site.log.search())

    before = len(lines())
    return lambda: wait_for(lambda: (found := lines())[before + count - 1 :] and found[:count])


def test_a_real_post_is_delivered(host):
    raw, mark = post_for("pass")
    send(host.port, AUTHOR, [LIST.upper().replace("BEES", "bees")], raw)
    delivered = host.sink.wait(SUBSCRIBER, mark)
    assert delivered["X-Dejaspam-Action"] == "pass"
    assert float(delivered["X-Dejaspam-Score"]) < 0


def test_a_doubtful_post_is_tagged(host):
    raw, mark = post_for("tag")
    send(host.port, AUTHOR, [LIST], raw)
    assert host.sink.wait(SUBSCRIBER, mark)["Subject"].startswith("[spam?] ")


def test_spam_is_held_whatever_headers_it_forges(host):
    raw, mark = post_for("hold")
    send(host.port, AUTHOR, [LIST], FORGED + raw)
    host.sink.wait(MODERATOR, mark)
    assert host.sink.to(MODERATOR, mark)[0].lower().count(b"x-dejaspam-") == 3
    assert not host.sink.to(SUBSCRIBER, mark)


def test_a_returned_post_is_refused_with_the_moderators_address(host, home):
    logged = last_logged(home)
    with pytest.raises(smtplib.SMTPDataError) as refusal:
        send(host.port, AUTHOR, [LIST], post_for("return")[0])
    assert refusal.value.smtp_code == 550
    assert refusal.value.smtp_error.endswith(b"bees-owner (at) example (dot) org")
    assert [(it.action, it.envelope) for it in logged()] == [("return", AUTHOR)]


def test_a_discarded_post_is_released_once(host, cli):
    raw, mark = post_for("discard")
    send(host.port, AUTHOR, [LIST], raw)
    kept = json_lines(cli("quarantine", "list", "--json"))[0]
    assert (kept["envelope"], kept["recipient"]) == (AUTHOR, LIST)
    assert cli("quarantine", "show", "--raw", kept["id"]).stdout.rstrip() == raw.rstrip()
    cli("quarantine", "release", "--no-learn", kept["id"])
    secret = host.sink.wait(SUBSCRIBER, mark)["X-Dejaspam-Pass"]
    assert b"released already" in cli("quarantine", "release", kept["id"], status=1).stderr
    send(host.port, AUTHOR, [LIST], f"X-Dejaspam-Pass: {secret}\n".encode() + raw)
    again = json_lines(cli("quarantine", "list", "--json"))[0]
    assert (again["subject"], again["id"] > kept["id"]) == (kept["subject"], True)
    assert len(host.sink.to(SUBSCRIBER, mark)) == 1


def test_shadow_mode_passes_and_logs_what_it_would_do(host, home):
    host.daemon.configure(guide("postfix", "config.toml"))
    (raw, mark), logged = post_for("discard", 1), last_logged(home)
    send(host.port, AUTHOR, ["bees@lists.example.org"], raw)
    assert host.sink.wait(SUBSCRIBER, mark)["X-Dejaspam-Action"] == "pass"
    assert [(it.list, it.action, it.intended) for it in logged()] == [(LIST, "pass", "hold")]


def test_each_list_of_a_cross_post_has_its_own_policy(host, home, cli):
    host.daemon.configure(guide("postfix", "policy") + f'[lists."{OTHER}"]\nshadow = true')
    raw, mark = post_for("discard", 2)
    send(host.port, AUTHOR, [LIST, OTHER], raw)
    delivered = host.sink.wait(SUBSCRIBER, mark)
    assert delivered["X-Dejaspam-Action"] == "hold"
    assert delivered.get_all("X-Dejaspam-List") == [f"{LIST} discard", f"{OTHER} pass"]
    wait_for(lambda: list((host.folder / "bees/queue/discarded").iterdir()))
    kept = json_lines(cli("quarantine", "list", "--json"))[0]
    assert mark in cli("quarantine", "show", "--raw", kept["id"]).stdout
    assert len(host.sink.to(SUBSCRIBER, mark)) == 1


def test_a_post_that_is_also_for_a_person_is_not_returned(host):
    raw, mark = post_for("return", 1)
    send(host.port, AUTHOR, [LIST, PERSON], raw)
    assert host.sink.wait(PERSON, mark)["X-Dejaspam-List"] == f"{LIST} hold"
    host.sink.wait(MODERATOR, mark)


def test_other_mail_is_left_alone(host):
    raw, mark = post_for("discard", 3)
    send(host.port, AUTHOR, [PERSON], b"X-Dejaspam-Score: 1\n" + raw)
    delivered = host.sink.wait(PERSON, mark)
    assert (delivered["X-Dejaspam-Action"], delivered["X-Dejaspam-Score"]) == (None, "1")


def test_a_post_with_no_subject_is_given_the_tag(host):
    host.daemon.configure(f'[lists."{LIST}"]\ntag = 1e-9\nhold = false')
    send(host.port, AUTHOR, [LIST], message("no subject here", subject=""))
    assert host.sink.wait(SUBSCRIBER, b"no subject here").get_all("Subject") == ["[spam?]"]


def test_senders_try_again_while_the_daemon_is_down(host):
    raw, mark = post_for("pass", 1)
    assert host.daemon.stop() == 0
    with pytest.raises(smtplib.SMTPResponseException) as refusal:
        send(host.port, AUTHOR, [LIST], raw)
    host.daemon.start()
    assert refusal.value.smtp_code // 100 == 4
    send(host.port, AUTHOR, [LIST], raw)
    host.sink.wait(SUBSCRIBER, mark)


def test_the_pipe_guards_mlmmj_without_the_milter(host, home):
    """Postfix runs it as `nobody`, who gets a copy of the client and a way to the daemon's socket."""
    client, socket = host.folder / "client", home / "daemon.sock"
    shutil.copytree(ROOT / "src", client)
    shutil.copytree(click.__path__[0], client / "click")
    home.chmod(0o711)
    socket.chmod(0o666)
    changes = {
        "user=mlmmj": "user=nobody",
        "/var/lib/dejaspam": home,
        "/var/spool/mlmmj": host.folder,
    }
    changes["/opt/dejaspam/bin/dejaspam"] = f"PYTHONPATH={client} /usr/bin/python3 -m dejaspam"
    main = "mlmmj_destination_recipient_limit = 1\ntransport_maps = inline:{example.org=mlmmj}"
    with postfix(
        host.folder / "piping", host.sink, main, guide("mlmmj", "master.cf", changes)
    ) as port:
        host.daemon.configure(f'smtp = "127.0.0.1:{port}"\n' + guide("postfix", "policy"))
        for action, reader in ("pass", SUBSCRIBER), ("return", MODERATOR):
            raw, mark = post_for(action, 4)
            send(port, AUTHOR, [LIST], FORGED + raw)
            host.sink.wait(reader, mark)
        (raw, mark), logged = post_for("discard", 4), last_logged(home)
        send(port, AUTHOR, [LIST], raw)
        sh(DEJASPAM, "quarantine", "release", "--no-learn", logged()[0].id)
        host.sink.wait(SUBSCRIBER, mark)
        socket.chmod(0o600)  # Now it can neither ask the daemon nor work alone.
        raw, mark = post_for("pass", 5)
        send(port, AUTHOR, [LIST], raw)
        host.sink.wait(MODERATOR, mark)
