"""Connections to the daemon, and the limits that keep one from harming the others."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

PATIENCE = 30  # Seconds for a request to arrive, or for a reply to be taken.
REQUEST_BYTES = 128 << 20

_ALL_BYTES = 512 << 20
_RESERVED = 1 << 20  # Each client may hold this much, whatever the others do.


class ProtocolError(Exception):
    """The client broke the protocol or a limit, which this error's text names."""


class Client:
    def __init__(
        self, clients: "Clients", reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._clients, self._reader, self._writer = clients, reader, writer
        self._held = 0
        self.busy = False  # Whether it has a post in hand, which a shutdown waits for.

    @property
    def closing(self) -> bool:
        return self._clients.closing

    async def read(self) -> bytes:
        return await self._reader.read(1 << 20)

    async def write(self, *pieces: bytes) -> None:
        self._writer.writelines(pieces)
        if self._writer.transport.get_write_buffer_size():
            self._writer.transport.set_write_buffer_limits(0)
            await asyncio.wait_for(self._writer.drain(), PATIENCE)

    def holds(self, size: int) -> None:
        """Account for the bytes that are kept for this client now."""
        self._clients.held += size - self._held
        self._held = size
        if size > _RESERVED and self._clients.held > _ALL_BYTES:
            raise ProtocolError("too much mail is in hand")


class Clients:
    def __init__(self) -> None:
        self.held = 0
        self.closing = False
        self._tasks: dict[Client, asyncio.Task[None]] = {}

    def handler(
        self, converse: Callable[[Client], Awaitable[None]]
    ) -> Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]:
        async def attend(client: Client, writer: asyncio.StreamWriter) -> None:
            try:
                with suppress(OSError):  # Which a timeout is too.
                    await converse(client)
            except ProtocolError as error:
                logging.warning("a client was dropped: %s", error)
            except Exception:
                logging.exception("a client was dropped")
            finally:
                client.holds(0)
                del self._tasks[client]
                writer.transport.abort()

        def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            client = Client(self, reader, writer)
            self._tasks[client] = asyncio.create_task(attend(client, writer))

        return connected

    async def finish(self) -> None:
        """Drop idle clients, and wait a while for those with a post in hand."""
        self.closing = True
        await asyncio.sleep(0.05)  # A client that has only just connected gets its word in.
        for client, task in self._tasks.items():
            if not client.busy:
                task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=PATIENCE)
