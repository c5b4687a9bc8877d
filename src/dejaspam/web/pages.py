"""The pages, gathered into an application."""

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from starlette.middleware.sessions import SessionMiddleware

from dejaspam.filtering.filter import Filter
from dejaspam.store.accounts import Accounts
from dejaspam.web import memory, posts, queue, signing_in
from dejaspam.web.visits import Visitor, render

_SESSION_SECONDS = 14 * 86400

_last = APIRouter()


@_last.api_route(
    "/{path:path}", methods=["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
)
def anything_else(_: Visitor) -> None:
    """Only someone who has signed in is told what does not exist."""
    raise HTTPException(404, "there is no such page")


def add_pages(app: FastAPI, site: Filter) -> None:
    app.state.attempts, app.state.searches = signing_in.Attempts(), memory.Searches()
    for router in signing_in.router, queue.router, posts.router, memory.router, _last:
        app.include_router(router, include_in_schema=False)
    app.add_middleware(
        SessionMiddleware,
        secret_key=Accounts(site.database).session_key(),
        session_cookie="dejaspam",
        max_age=_SESSION_SECONDS,
        path=app.root_path or "/",
        https_only=site.settings.web.url.startswith("https:"),
    )


def error_page(request: Request, status: int, text: str) -> Response:
    return render(request, "error", status, text=text[:1].upper() + text[1:])
