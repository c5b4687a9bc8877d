"""The JSON API. A message is sent as the request's body, just as it is."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from dejaspam.errors import DejaspamError
from dejaspam.filtering.results import Explanation, Learnt, ListStatus, Verdict
from dejaspam.gateways.gate import arrival_at
from dejaspam.gateways.service import Service
from dejaspam.mail import marking
from dejaspam.mail.post import Label, read_post
from dejaspam.moderation.decisions import note_decision, teach_logged
from dejaspam.moderation.lines import LoggedPost
from dejaspam.store.accounts import Token

_Result = TypeVar("_Result")
_BODY = {"message/rfc822": {"schema": {"type": "string", "format": "binary"}}}
_TAKES_MAIL: dict[str, Any] = {"requestBody": {"content": _BODY}}
_ERRORS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The request cannot be met, and `detail` says why."},
    401: {"description": "The token is missing or unknown."},
    403: {"description": "The token is not for this list."},
    404: {"description": "There is no such list, batch or post."},
    413: {"description": "The request is too large."},
    503: {"description": "The store cannot be used just now."},
}

router = APIRouter(responses=_ERRORS)


@dataclass
class Screened:
    id: str
    action: str
    score: float
    reason: str
    tag: bool  # Whether to put `[spam?]` before the subject.
    headers: list[list[str]]  # Names with their values, to put in place of any X-Dejaspam headers.


@dataclass
class Forgotten:
    forgotten: int


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Daemon = Annotated[Service, Depends(_service)]
_Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]


async def _token(service: Daemon, bearer: _Bearer) -> Token:
    if token := await service.token(bearer.credentials):
        return token
    raise HTTPException(401, "the token is unknown", {"WWW-Authenticate": "Bearer"})


Caller = Annotated[Token, Depends(_token)]


async def _address(name: str, service: Daemon, token: Caller) -> str:
    address = service.site.address(name)
    if token.lists is not None and address not in token.lists:
        raise HTTPException(403, "the token is not for this list")
    return address


Address = Annotated[str, Depends(_address)]


async def _mail(request: Request, _: Address) -> bytes:
    return await request.body()


Mail = Annotated[bytes, Depends(_mail)]
Cost = Annotated[float, Query(gt=0, allow_inf_nan=False)]
Text = Annotated[str, Query(max_length=1000)]


async def _teach(service: Service, job: Callable[[], _Result]) -> _Result:
    def run() -> _Result:
        service.write_log()
        try:
            return job()
        finally:
            service.changed()

    return await asyncio.to_thread(run)


@router.get("/api/v1/lists")
def status(service: Daemon, token: Caller) -> list[ListStatus]:
    """The token's lists, and what each has been taught."""
    return service.site.status(*token.lists or ())


@router.post("/api/v1/lists/{name}/check", openapi_extra=_TAKES_MAIL)
async def check(service: Daemon, address: Address, raw: Mail, cost: Cost = 1) -> Verdict:
    """Score a message. Nothing is logged or learnt."""
    return await asyncio.to_thread(service.site.check, address, raw, cost=cost)


@router.post("/api/v1/lists/{name}/explain", openapi_extra=_TAKES_MAIL)
async def explain(service: Daemon, address: Address, raw: Mail, cost: Cost = 1) -> Explanation:
    """The verdict, with the nearest remembered posts and the telling words."""
    return await asyncio.to_thread(service.site.explain, address, raw, cost=cost)


@router.post("/api/v1/lists/{name}/filter", openapi_extra=_TAKES_MAIL)
async def screen(service: Daemon, address: Address, raw: Mail, sender: Text = "") -> Screened:
    """Act as a gateway: score and log a post, and quarantine it if it is to be discarded."""
    it = await service.screen(arrival_at(service.site, "http", address, raw, sender))
    headers = [[name, marking.one_line(value)] for name, value in it.headers]
    return Screened(it.lines[0].id, it.action, it.score, it.reason, it.tag, headers)


@router.post("/api/v1/lists/{name}/learn", openapi_extra=_TAKES_MAIL)
async def learn(
    service: Daemon, token: Caller, address: Address, raw: Mail, label: Label, logged: Text = ""
) -> Learnt:
    """Teach the message, or the logged post with this id."""
    site = service.site
    if bool(raw) == bool(logged):
        raise DejaspamError("give either a message or `logged`")
    if logged:
        return await _teach(
            service, lambda: teach_logged(site, logged, label, token.name, [address])
        )
    return await _teach(service, lambda: site.learn(address, label, raw, teacher=token.name))


@router.post("/api/v1/lists/{name}/forget", openapi_extra=_TAKES_MAIL)
async def forget(
    service: Daemon, address: Address, raw: Mail, batch: Text = "", sender: Text = ""
) -> Forgotten:
    """Forget the message, undo a batch, or erase a sender from the examples and the log."""
    if bool(raw) + bool(batch) + bool(sender) != 1:
        raise DejaspamError("give one of a message, `batch` and `sender`")

    def job() -> int:
        if sender:
            return service.site.forget_sender(sender, address)
        return (
            service.site.forget_batch(address, batch)
            if batch
            else service.site.forget(address, raw)
        )

    return Forgotten(await _teach(service, job))


@router.post("/api/v1/lists/{name}/decision", openapi_extra=_TAKES_MAIL, status_code=204)
async def decision(
    service: Daemon,
    token: Caller,
    address: Address,
    raw: Mail,
    decision: Literal["accept", "spam", "refuse", "discard"],
) -> None:
    """Report what a moderator did with a held post. `discard` only suggests that it is spam."""
    site, who = service.site, token.name
    await _teach(service, lambda: note_decision(site, address, read_post(raw), decision, who))


@router.get("/api/v1/lists/{name}/log")
def log(
    service: Daemon,
    address: Address,
    sender: Text = "",
    message_id: Text = "",
    since: datetime | None = None,
    until: datetime | None = None,
    before: Text = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[LoggedPost]:
    """What became of posts, newest first. For the next page, give the last id as `before`."""
    service.write_log()
    lines = service.site.log.search(
        [address], sender=sender, message_id=message_id, since=since, until=until, before=before
    )
    return [LoggedPost.of(line) for line in islice(lines, limit)]


@router.api_route("/api/{path:path}", methods=["GET", "POST"], include_in_schema=False)
def anything_else(_: Caller) -> None:
    raise HTTPException(404, "there is no such route: see /openapi.json")


@router.get("/metrics", response_class=Response)
def metrics(service: Daemon, _: Caller) -> Response:
    """Prometheus metrics, which name no list."""
    return Response(generate_latest(service.metrics), media_type=CONTENT_TYPE_LATEST)


@router.get("/healthz")
def health(service: Daemon) -> dict[str, str]:
    """It answers 200 while the store can be read."""
    service.site.examples.revision()
    return {"status": "ok"}
