"""The HTTP server: the API and the moderators' page, behind the limits that they share."""

import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from dejaspam.errors import DejaspamError, NotFoundError, StoreError, UnknownListError
from dejaspam.gateways import api
from dejaspam.gateways.clients import PATIENCE, REQUEST_BYTES
from dejaspam.gateways.service import Service
from dejaspam.web.pages import add_pages, error_page

_FORM_BYTES = 1 << 20
_HEAD_BYTES = 64 << 10


def application(service: Service) -> FastAPI:
    app = FastAPI(
        title="dejaspam",
        version=version("dejaspam"),
        root_path=urlsplit(service.site.settings.web.url).path.rstrip("/"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.service = service
    app.include_router(api.router)
    add_pages(app, service.site)
    for kind in DejaspamError, HTTPException:
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(_BoundedBody)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    status, text = 404 if isinstance(error, NotFoundError) else 400, str(error)
    headers = None
    if isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, UnknownListError):
        text = "there is no such list"
    elif isinstance(error, StoreError):
        logging.error("%s", error)
        status, text = 503, "the store cannot be used just now"
    if "text/html" in request.headers.get("accept", "") and not headers:
        return error_page(request, status, text)
    return JSONResponse({"detail": text}, status, headers)


class _BoundedBody:
    """A request's body must be of a fair size, and arrive in fair time."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            "\0" in scope["path"] or b"%00" in scope["query_string"]
        ):  # No text in the store has one.
            return await JSONResponse({"detail": "the address has a NUL"}, 400)(
                scope, receive, send
            )
        most = REQUEST_BYTES if "/api/v1/" in scope["path"] else _FORM_BYTES
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        deadline, size = asyncio.get_running_loop().time() + PATIENCE, 0

        async def bounded() -> Message:
            nonlocal size
            if max(size, declared) > most:
                raise HTTPException(413, f"a request may have up to {most >> 20} MiB")
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the request came too slowly") from None
            size += len(message.get("body", b""))
            return message

        return await self._app(scope, bounded, send)


class _BoundedHead(HttpToolsProtocol):
    """The same for its headers, for which Uvicorn would wait without end."""

    _unparsed = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(PATIENCE, transport.abort)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._timer.cancel()
        self._timer = self.loop.call_later(PATIENCE, self.transport.abort)

    def on_headers_complete(self) -> None:
        self._timer.cancel()
        self._unparsed = 0
        super().on_headers_complete()

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if not self._timer.cancelled():
            self._unparsed += len(data)
            if self._unparsed > _HEAD_BYTES:
                self.transport.abort()


class HttpServer(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        config = uvicorn.Config(
            application(service),
            http=_BoundedHead,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=PATIENCE,
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the daemon's.

    async def serve_until(self, listener: socket.socket, stop: asyncio.Event) -> None:
        serving = asyncio.create_task(self.serve([listener]))
        await stop.wait()
        self.should_exit = True
        await serving
