"""`dejaspam filter`. It starts once for every post, so it imports next to nothing until it must."""

import _socket  # `socket` takes as long to import as all the rest.
import os
import sys

from dejaspam.home import SOCKET, default_home
from dejaspam.mail.limits import MESSAGE_BYTES

TEMPFAIL = 75

_SECONDS = 90


def run(name: str, sender: str = "", command: tuple[str, ...] = ()) -> int:
    """Mark standard input, and give it to `command` or else to standard output."""
    try:
        raw = sys.stdin.buffer.read(MESSAGE_BYTES + 1)
        head, replaced = _from_daemon(name, sender, raw) or _alone(name, sender, raw)
        if command:
            import subprocess

            message = head + raw[replaced:] + sys.stdin.buffer.read()
            subprocess.run(command, input=message, check=True)
            return 0
        with open(1, "wb", closefd=False) as output:
            output.write(head + raw[replaced:])
            while more := sys.stdin.buffer.read(1 << 20):
                output.write(more)
    except BaseException as error:
        print(f"dejaspam: the post was not passed on: {error}", file=sys.stderr)
        return TEMPFAIL
    return 0


def ask_daemon(request: bytes, raw: bytes = b"", seconds: float = _SECONDS) -> bytes:
    """The reply of the daemon that serves this home, or nothing if there is none."""
    connection, pieces = _socket.socket(_socket.AF_UNIX), []
    try:
        connection.settimeout(seconds)
        connection.connect(os.path.join(default_home(), SOCKET))  # noqa: PTH118
        connection.sendall(request + raw)
        while piece := connection.recv(1 << 20):
            pieces.append(piece)
    except OSError:
        return b""
    finally:
        connection.close()
    return b"".join(pieces)


def _from_daemon(name: str, sender: str, raw: bytes) -> tuple[bytes, int] | None:
    """The new headers, and how many bytes they stand in for."""
    name, sender = (" ".join(text[:320].split()) for text in (name, sender))
    request = f"FILTER SPAMC/1.5\nUser: {name}\nSender: {sender}\nContent-length: {len(raw)}\n\n"
    reply, _, head = ask_daemon(request.encode(errors="replace"), raw).partition(b"\r\n\r\n")
    fields = dict(line.partition(b": ")[::2] for line in reply.split(b"\r\n"))
    whole = fields.get(b"Content-length") == b"%d" % len(head)
    return (head, int(fields[b"Replaces"])) if whole else None


def _alone(name: str, sender: str, raw: bytes) -> tuple[bytes, int]:
    from dejaspam.mail import marking

    head = marking.head_of(raw)
    try:
        import logging

        from dejaspam.filtering.filter import Filter
        from dejaspam.gateways import gate

        logging.basicConfig(format="dejaspam: %(message)s")
        with Filter() as site:
            site.expire()
            outcome = gate.screen(site, gate.arrival_at(site, "pipe", name, raw, sender))
        return marking.marked(head, outcome.headers, tag=outcome.tag), len(head)
    except Exception as error:
        print(f"dejaspam: the post is held: {error}", file=sys.stderr)
        headers = marking.verdict_headers("hold", 0, {name.lower(): "hold"}, marking.failed(error))
        return marking.marked(head, headers), len(head)
