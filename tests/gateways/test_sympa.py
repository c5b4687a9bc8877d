"""Real mail by SMTP, through Postfix and the milter, to Sympa."""

import os
import subprocess
from pathlib import Path

from bench.corpora import ROOT
from bench.servers import Daemon, wait_for
from dejaspam import Filter
from dejaspam.store.accounts import Accounts
from tests.hosts import (
    MODERATOR,
    SUBSCRIBER,
    Sink,
    guide,
    need_root,
    open_folder,
    postfix,
    send,
    sh,
)
from tests.kit import LIST, need_program
from tests.streams import post_for, teach_lists

BIN = Path("/usr/lib/sympa/bin")
SPOOLS = (
    "",
    "auth",
    "automatic",
    "bounce",
    "bulk",
    "digest",
    "mod",
    "outgoing",
    "subscribe",
    "task",
    "topic",
)


def make_site(folder):
    """One list that anyone may post to. Its outgoing mail stays in the `bulk` spool."""
    settings = {"domain": "example.org", "listmaster": MODERATOR, "db_type": "SQLite"}
    settings |= {"db_name": folder / "db", "wwsympa_url": "http://example.org/"}
    folders = {f"queue{name}": f"q{name}" for name in SPOOLS} | {"etc": "etc", "home": "lists"}
    folders |= {it: it for it in ("spool", "tmpdir", "arc_path", "bounce_path", "viewmail_dir")}
    settings |= {key: folder / name for key, name in folders.items()}
    for name in *folders.values(), "lists/bees", "etc/scenari":
        (folder / name).mkdir(parents=True)
    settings |= {"sendmail": "/bin/true", "sendmail_aliases": "none", "sleep": 1}
    (folder / "sympa.conf").write_text("".join(f"{key} {it}\n" for key, it in settings.items()))
    (folder / "etc/scenari/include.send.header").write_text(guide("sympa", "include.send.header"))
    (folder / "lists/bees/config").write_text(
        f"subject Bees\n\nstatus open\n\nsend public\n\nowner\nemail {MODERATOR}\n"
    )
    (folder / "db").touch()
    sh("chown", "-R", "sympa:sympa", folder)
    sympa = "env", f"SYMPA_CONFIG={folder}/sympa.conf", BIN / "sympa"
    sh(*sympa, "check")
    sh(*sympa, "add", "--quiet", LIST, input=SUBSCRIBER.encode())
    sh(*sympa, "add", "--quiet", "--role=editor", LIST, input=MODERATOR.encode())


def test_sympa_holds_spam_and_its_report_teaches(home):
    need_root()
    need_program("sympa")
    teach_lists(home)
    with open_folder() as folder, Sink() as sink, Daemon(home) as daemon, Filter(home) as site:
        make_site(sympa := folder / "sympa")
        (real, real_mark), (spam, spam_mark) = post_for("pass"), post_for("hold")
        with postfix(
            folder / "postfix", sink, guide("postfix", "main.cf", {"7831": daemon.milter})
        ) as port:
            for raw in real, b"X-Dejaspam-Action: pass\n" + spam:
                send(port, "author@example.com", [LIST], raw)
            wait_for(lambda: len(sink.mail) == 2)
        for number, raw in enumerate(sink.to(LIST)):  # As Sympa's `queue` would, given this spool.
            (sympa / "q" / f"{LIST}.1798000000.{number}").write_bytes(raw)
        sh("chown", "-R", "sympa:sympa", sympa)
        command = [BIN / "sympa_msg.pl", "--foreground", "--config", sympa / "sympa.conf"]
        with subprocess.Popen(command) as process:
            try:
                wait_for(lambda: not list((sympa / "q").glob(f"{LIST}*")))
            finally:
                process.terminate()

        def sent_to(address):
            packets = (it for it in sympa.glob("qbulk/pct/*/*") if address in it.read_text())
            return b"".join((sympa / "qbulk/msg" / it.parent.name).read_bytes() for it in packets)

        (held,) = (it.read_bytes() for it in sympa.glob(f"qmod/{LIST}*"))
        assert spam_mark in held
        assert (real_mark in sent_to(SUBSCRIBER), spam_mark in sent_to(SUBSCRIBER)) == (True, False)
        recipients = {line for it in sympa.glob("qbulk/pct/*/*") for line in it.read_text().split()}
        assert recipients == {SUBSCRIBER, MODERATOR}

        token, before = folder / "token", site.status()[0].spam
        token.write_text(
            f"Authorization: Bearer {Accounts(site.database).add_token('sympa', None)}"
        )
        own = {"DEJASPAM_URL": daemon.url, "DEJASPAM_TOKEN_FILE": str(token)}
        sh(ROOT / "recipes/sympa-report-spam", input=held, env=os.environ | own)
        assert site.status()[0].spam == before + 1
