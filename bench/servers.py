"""Servers on loopback, for benchmarks and tests."""

import contextlib
import itertools
import os
import re
import socket
import subprocess
import time
from pathlib import Path

from bench.timing import DEJASPAM

# Each process has its own block, below the ports that the kernel gives out.
_FIRST_PORT = 12_000 + os.getpid() % 100 * 200
_PORTS = itertools.cycle(range(_FIRST_PORT, _FIRST_PORT + 200))


def free_port():
    while True:
        with (
            contextlib.suppress(OSError),
            socket.create_server(("127.0.0.1", port := next(_PORTS))),
        ):
            return port


def wait_for(condition, seconds=60):
    """What `condition` gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {condition.__code__}"
        time.sleep(0.02)
    return found


def is_open(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextlib.contextmanager
def running(*command, port, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            wait_for(lambda: is_open(port) or process.poll() is not None, 180)
            assert process.poll() is None, f"{command[0]} stopped"
            yield process
        finally:
            process.terminate()


def configure(home, text):
    """Replace a home's settings, apart from its database."""
    home.mkdir(mode=0o700, exist_ok=True)
    path = home / "config.toml"
    kept = re.findall(r"(?m)^database = .*\n", path.read_text()) if path.exists() else []
    path.write_text("".join([*kept, text]))


class Daemon:
    """`dejaspam serve`, which can be stopped and started again on the same ports."""

    def __init__(self, home, **options):
        self.home, self._options = Path(home), options
        self.spamd, self.milter, self.http = free_port(), free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.http}"
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def said(self):
        return self.home.with_suffix(".err").read_text()

    def start(self):
        ports = [f"--spamd={self.spamd}", f"--milter={self.milter}", f"--http={self.http}"]
        environment = os.environ | {"DEJASPAM_HOME": str(self.home)}
        with self.home.with_suffix(".err").open("w") as errors:
            self.process = subprocess.Popen(
                [DEJASPAM, "serve", *ports], env=environment, stderr=errors, **self._options
            )
        wait_for(lambda: "ready" in self.said or self.process.poll() is not None, 180)
        assert self.process.poll() is None, self.said
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def configure(self, text):
        before = self.said.count("settings")
        configure(self.home, text)
        wait_for(lambda: self.said.count("settings") > before)
        time.sleep(0.15)  # For it to see any new lists.

    def ask(self, verb, raw, user, more=""):
        head = f"{verb} SPAMC/1.5\r\nUser: {user}\r\n{more}Content-length: {len(raw)}\r\n\r\n"
        return exchange(self.spamd, head.encode() + raw)

    def tell(self, label, raw, user):
        return self.ask("TELL", raw, user, f"Set: local\r\nMessage-class: {label}\r\n")

    def score(self, raw, user):
        report = self.ask("REPORT", raw, user)
        return float(report.partition(b"X-Dejaspam-Score:")[2].split()[0])


def exchange(port, request):
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))
        connection.sendall(request)
        return b"".join(iter(lambda: connection.recv(1 << 20), b""))
