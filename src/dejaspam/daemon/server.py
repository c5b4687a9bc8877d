"""Starting, running and stopping the daemon."""

import asyncio
import gc
import logging
import resource
import signal
import socket
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import uvloop

from dejaspam.daemon.chores import Chores
from dejaspam.daemon.endpoints import listening, name_of
from dejaspam.daemon.http import HttpServer
from dejaspam.errors import DejaspamError
from dejaspam.filtering.filter import Filter
from dejaspam.gateways import milter, spamd
from dejaspam.gateways.clients import Clients
from dejaspam.gateways.service import Service
from dejaspam.home import SOCKET

_PROTOCOLS = {"pipe": spamd.converse, "spamd": spamd.converse, "milter": milter.converse}


def serve(addresses: Mapping[str, str]) -> None:
    """Serve `spamd`, `milter` and `http` where given, and the pipe, until SIGTERM or SIGINT."""
    logging.basicConfig(format="dejaspam: %(message)s")
    logging.getLogger().setLevel(logging.INFO)
    logging.getLogger("alembic").setLevel(logging.WARNING)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with suppress(ValueError):
        most = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 65536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        service = Service(stack.enter_context(Filter()))
        _warm_up()
        http = HttpServer(service) if "http" in addresses else None
        chores = stack.enter_context(Chores(service))
        sockets = {name: stack.enter_context(listening(it)) for name, it in addresses.items()}
        try:
            sockets["pipe"] = stack.enter_context(
                listening(f"unix:{service.site.home / SOCKET}", 0o600)
            )
        except DejaspamError as error:
            if not sockets:
                raise
            logging.warning("`dejaspam filter` will not use this daemon: %s", error)
        gc.freeze()
        uvloop.run(_run(service, chores, sockets, http))


def _warm_up() -> None:
    """Compile or load the kernels before any port is open, so that no post waits for that."""
    with Filter(":memory:") as site:
        site.learn("list", "ham", (b"Subject: %d\n\nwords" % number for number in range(20)))
        site.explain("list", b"Subject: more\n\nwords")


async def _run(
    service: Service, chores: Chores, sockets: dict[str, socket.socket], http: HttpServer | None
) -> None:
    loop, stop, clients = asyncio.get_running_loop(), asyncio.Event(), Clients()
    loop.set_default_executor(ThreadPoolExecutor(32))
    loop.add_signal_handler(signal.SIGHUP, chores.reload)
    for number in signal.SIGTERM, signal.SIGINT:
        loop.add_signal_handler(number, stop.set)
    servers = [
        await asyncio.start_server(
            clients.handler(partial(converse, service)), sock=sockets[name], backlog=1024
        )
        for name, converse in _PROTOCOLS.items()
        if name in sockets
    ]
    pages = [asyncio.create_task(http.serve_until(sockets["http"], stop))] if http else []
    logging.info("ready: %s", ", ".join(f"{it} on {name_of(sockets[it])}" for it in sockets))
    await stop.wait()
    for server in servers:
        server.close()
    await asyncio.gather(clients.finish(), *pages)
