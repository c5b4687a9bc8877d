"""Real mail software on loopback, set up from the guides' own settings."""

import contextlib
import email
import os
import pwd
import re
import shutil
import smtplib
import subprocess
import tempfile
import textwrap
from pathlib import Path

import httpx
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP

from bench.corpora import ROOT
from bench.servers import free_port, is_open, wait_for
from tests.kit import need_program

MAILMAN = ROOT / ".venv-mailman" / "bin" / "mailman"
SUBSCRIBER, MODERATOR = "subscriber@example.net", "moderator@example.net"
SMTP.line_length_limit = 1 << 20


def guide(page, title, changes=()):
    """A titled code block from the docs, with this machine's ports and paths."""
    text = (ROOT / "docs" / f"{page}.md").read_text()
    block = textwrap.dedent(re.search(rf"```\w+ {re.escape(title)}\n(.*?) *```", text, re.S)[1])
    for old, new in dict(changes).items():
        assert old in block
        block = block.replace(old, str(new))
    return block


def use_database(home, url):
    home.mkdir(mode=0o700, exist_ok=True)
    shown = "postgresql://dejaspam:PASSWORD@db.example.org/dejaspam"
    (home / "config.toml").write_text(guide("daemon", "config.toml", {shown: url}))


def sh(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, **options)
    assert done.returncode == 0, done
    return done.stdout


@contextlib.contextmanager
def open_folder():
    """One that other users can enter, unlike pytest's."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def need_root():
    if os.geteuid():
        pytest.skip("this server must be started by root")


def send(port, sender, recipients, raw, client=smtplib.SMTP):
    raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
    with client("127.0.0.1", port, "localhost", timeout=60) as smtp:
        smtp.sendmail(sender, recipients, re.sub(rb"\r?\n", b"\r\n", raw))


class Sink:
    """Where all outgoing mail ends."""

    def __init__(self):
        self.port, self.mail = free_port(), []
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="sink")

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):
        raw = envelope.original_content.replace(b"\r\n", b"\n")
        self.mail += [(recipient, envelope.mail_from, raw) for recipient in envelope.rcpt_tos]
        return "250 OK"

    def to(self, recipient, mark=b""):
        return [raw for to, _, raw in self.mail if to == recipient and mark in raw]

    def wait(self, recipient, mark=b""):
        return email.message_from_bytes(wait_for(lambda: self.to(recipient, mark))[0])


@contextlib.contextmanager
def postfix(folder, sink, main="", master=""):
    """A private instance that relays everything to `sink`. It gives its SMTP port."""
    need_root()
    program, port, etc = need_program("postfix"), free_port(), folder / "etc"
    for name in "etc", "queue", "data":
        (folder / name).mkdir(parents=True)
    shutil.chown(folder / "data", "postfix")
    (etc / "main.cf").write_text(
        f"compatibility_level = 3.6\nqueue_directory = {folder}/queue\n"
        f"data_directory = {folder}/data\nmaillog_file = {folder}/log\n"
        f"maillog_file_prefixes = {folder}\nmyhostname = mx.example.org\nmydestination =\n"
        "inet_interfaces = 127.0.0.1\ninet_protocols = ipv4\nmynetworks = 127.0.0.0/8\n"
        f"relayhost = [127.0.0.1]:{sink.port}\nsmtp_dns_support_level = disabled\n"
        "smtpd_peername_lookup = no\nalias_maps =\nalias_database =\nrecipient_delimiter = +\n"
        f"local_header_rewrite_clients =\nin_flow_delay = 0\n{main}"
    )
    services = {"cleanup": "n 0 cleanup", "qmgr": "n 1 qmgr", "rewrite": "- - trivial-rewrite"}
    services |= dict.fromkeys(["bounce", "defer", "trace"], "- 0 bounce")
    services |= {name: f"- - {name}" for name in ("smtp", "proxymap", "error", "anvil", "scache")}
    services |= {"retry": "- - error", "flush": "n 0 flush", "showq": "n - showq"}
    lines = [f"127.0.0.1:{port} inet n - n - - smtpd", "postlog unix-dgram n - n - 1 postlogd"]
    lines += ["{} unix {} - n - {} {}".format(name, *it.split()) for name, it in services.items()]
    (etc / "master.cf").write_text("\n".join([*lines, master, ""]))
    for file in etc.iterdir():
        os.utime(file, (0, 0))  # Postfix waits for a file that has only just changed.
    sh(program, "-c", etc, "start")
    try:
        yield port
    finally:
        sh(program, "-c", etc, "stop")


def mlmmj_list(folder, name, sink):
    """A list that belongs to `nobody`, with one subscriber and one moderator."""
    need_program("mlmmj-receive")
    home = folder / name
    for part in (
        "incoming queue/discarded archive subconf unsubconf bounce control moderation "
        "subscribers.d digesters.d nomailsubs.d requeue"
    ).split():
        (home / part).mkdir(parents=True)
    shutil.copytree("/usr/share/mlmmj/text.skel/en", home / "text")
    control = {"listaddress": f"{name}@example.org", "relayhost": "127.0.0.1", "tocc": ""}
    control |= {"smtpport": sink.port, "moderators": MODERATOR, "owner": MODERATOR}
    for key, value in control.items():
        (home / "control" / key).write_text(f"{value}\n")
    (home / "control" / "access").write_text(guide("mlmmj", "control/access", {"bees": name}))
    (home / "subscribers.d" / "s").write_text(f"{SUBSCRIBER}\n")
    (home / "index").touch()
    sh("chown", "-R", pwd.getpwnam("nobody").pw_uid, home)


class Mailman:
    """Mailman with the plugin, taking posts by LMTP."""

    def __init__(self, folder, sink, daemon, token):
        if not MAILMAN.exists():
            pytest.skip("Mailman is not installed: run `make .venv-mailman`")
        self.lmtp, self.port, self.folder = free_port(), free_port(), folder
        own = {"http://127.0.0.1:8025": daemon.url, "TOKEN": token}
        (folder / "dejaspam.cfg").write_text(guide("mailman", "/etc/mailman3/dejaspam.cfg", own))
        idle = "archive bounces command digest nntp retry task".split()
        (folder / "mailman.cfg").write_text(
            f"[mailman]\nlayout: here\n[paths.here]\nvar_dir: {folder}/var\n"
            f"[webservice]\nhostname: 127.0.0.1\nport: {self.port}\n"
            "[mta]\nincoming: mailman.mta.null.NullMTA\nlmtp_host: 127.0.0.1\n"
            f"lmtp_port: {self.lmtp}\nsmtp_host: 127.0.0.1\nsmtp_port: {sink.port}\n"
            + "".join(f"[runner.{name}]\nstart: no\n" for name in idle)
            + "".join(
                f"[runner.{it}]\nsleep_time: 0.1s\n" for it in ("in", "out", "pipeline", "virgin")
            )
            + guide("mailman", "mailman.cfg", {"/etc/mailman3": folder})
        )
        own = {"localhost:8001": f"127.0.0.1:{self.port}", "PASSWORD": "restpass"}
        self.settings = guide("mailman", "config.toml", own)
        self.rest = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}/3.1/",
            auth=("restadmin", "restpass"),
            timeout=60,
            trust_env=False,
        )

    def __enter__(self):
        self._run("start")
        wait_for(lambda: is_open(self.port) and is_open(self.lmtp), 120)
        self.rest.post("domains", data={"mail_host": "example.org"}).raise_for_status()
        return self

    def __exit__(self, *_):
        self.rest.close()
        self._run("stop")

    def make_list(self, address, nonmembers="accept"):
        self.rest.post("lists", data={"fqdn_listname": address}).raise_for_status()
        settings = {"default_nonmember_action": nonmembers, "require_explicit_destination": False}
        settings |= {"max_message_size": 0, "max_num_recipients": 0, "admin_immed_notify": False}
        self.rest.patch(f"lists/{address}/config", data=settings).raise_for_status()
        member = {"list_id": address.replace("@", "."), "subscriber": SUBSCRIBER}
        member |= dict.fromkeys(["pre_verified", "pre_confirmed", "pre_approved"], True)
        self.rest.post("members", data=member | {"send_welcome_message": False}).raise_for_status()

    def post(self, address, raw, sender="author@example.com"):
        send(self.lmtp, sender, [address], raw, smtplib.LMTP)

    def held(self, address, mark=b""):
        entries = self.rest.get(f"lists/{address}/held").json().get("entries", [])
        return [entry for entry in entries if mark.decode() in entry["msg"]]

    def wait_held(self, address, mark):
        return wait_for(lambda: self.held(address, mark))[0]

    def moderate(self, address, entry, action):
        path = f"lists/{address}/held/{entry['request_id']}"
        self.rest.post(path, data={"action": action}).raise_for_status()

    def _run(self, verb):
        root = ["--run-as-root"] if os.geteuid() == 0 else []
        command = [MAILMAN, "-C", self.folder / "mailman.cfg", *root, verb]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder)
