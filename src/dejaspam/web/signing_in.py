"""Signing in and out, and what can be had without it."""

import asyncio
import re
import time
from collections import Counter
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from dejaspam.gateways.api import Daemon
from dejaspam.gateways.gate import printable
from dejaspam.store.accounts import Accounts
from dejaspam.web.visits import HEADERS, Visitor, link, render, trusted_form

_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
_WINDOW_SECONDS = 300

router = APIRouter()


class Attempts:
    """Failures in the present five minutes. One address alone cannot lock a user out."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._since = 0.0
        self.hashing = asyncio.Semaphore(2)  # Each hash takes 64 MiB.

    def allow(self, name: str, host: str) -> bool:
        """An attempt counts as failed from its start, so that many at once gain nothing."""
        if time.monotonic() - self._since > _WINDOW_SECONDS:
            self._counts, self._since = Counter(), time.monotonic()
        limits = {(name, host): 5, ("", host): 30, (name, ""): 50}
        if allowed := all(self._counts[key] < most for key, most in limits.items()):
            self._counts.update(limits.keys())
        return allowed

    def succeeded(self, name: str, host: str) -> None:
        self._counts.subtract([(name, host), ("", host), (name, "")])


@router.get("/login")
def login_page(request: Request, next: str = "") -> Response:
    return render(request, "login", next=next)


@router.post("/login")
async def login(request: Request, service: Daemon) -> Response:
    form, attempts = await trusted_form(request), request.app.state.attempts
    name, wanted = printable(str(form.get("name", ""))).lower(), str(form.get("next", ""))
    who = name or "?", request.client.host if request.client else "local"
    if not attempts.allow(*who):
        notice = "Too many attempts. Try again in five minutes."
        return render(request, "login", 429, next=wanted, notice=notice)
    async with attempts.hashing:
        accounts = Accounts(service.site.database)
        user = await asyncio.to_thread(accounts.sign_in, name, str(form.get("password", "")))
    if not user:
        return render(request, "login", 401, next=wanted, notice="Wrong name or password.")
    attempts.succeeded(*who)
    request.session.clear()
    request.session["user"] = user.name, user.stamp
    return RedirectResponse(
        link(request, wanted if re.fullmatch(r"/posts/\w+", wanted) else "/"), 303
    )


@router.post("/logout")
def logout(visit: Visitor) -> Response:
    Accounts(visit.site.database).end_sessions(visit.user.name)
    visit.request.session.clear()
    return RedirectResponse(link(visit.request, "/login"), 303)


@router.get("/static/{name:path}")
def static(name: str) -> Response:
    if name not in _STATIC:
        raise HTTPException(404, "there is no such file")
    return FileResponse(_STATIC[name], headers=HEADERS | {"Cache-Control": "max-age=600"})
