"""Listening sockets, from the addresses that `serve` is given."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dejaspam.errors import DejaspamError

_BACKLOG = 1024


@contextmanager
def listening(address: str, mode: int = 0o660) -> Iterator[socket.socket]:
    """A path is a Unix socket. `PORT` and `:PORT` are on loopback."""
    path = Path(address.removeprefix("unix:")) if "/" in address or address[:5] == "unix:" else None
    try:
        listener = _unix(path, mode) if path else _tcp(address)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise DejaspamError(f"cannot listen on {address}: {cause}") from None
    try:
        yield listener
    finally:
        listener.close()
        if path:
            path.unlink(missing_ok=True)


def _tcp(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    if not (port.isascii() and port.isdigit() and int(port) < 1 << 16):
        raise DejaspamError(f"{address!r} is not HOST:PORT, PORT or the path of a socket")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    place = host.strip("[]") or "127.0.0.1", int(port)
    return socket.create_server(place, family=family, backlog=_BACKLOG)


def _unix(path: Path, mode: int) -> socket.socket:
    if path.is_socket():  # One that nothing answers on was left by a crash.
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)):
                path.unlink()
    listener = socket.socket(socket.AF_UNIX)
    try:
        listener.bind(str(path))
        path.chmod(mode)
        listener.listen(_BACKLOG)
    except OSError:
        listener.close()
        raise
    return listener


def name_of(listener: socket.socket) -> str:
    name = listener.getsockname()
    return name if isinstance(name, str) else f"{name[0]}:{name[1]}"
