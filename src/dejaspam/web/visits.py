"""Who is asking, what they may see, and how a page is given to them."""

import asyncio
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from secrets import compare_digest, token_urlsafe
from typing import Annotated
from urllib.parse import urlencode

import jinja2
from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from dejaspam.errors import NotFoundError
from dejaspam.filtering.filter import Filter
from dejaspam.gateways.api import Daemon
from dejaspam.gateways.service import Service
from dejaspam.moderation import wording
from dejaspam.store.accounts import Accounts, User

PAGE = 50

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_OVERRIDES = re.compile(
    "[\x00-\x08\x0e-\x1f\u202a-\u202e\u2066-\u2069]"
)  # They can turn text round.


def _pieces(text: str, weights: Mapping[str, float]) -> Iterator[tuple[str, str]]:
    """A text in pieces, with the side that each speaks for if it is a telling word."""
    choices = (re.escape(word) for word in sorted(weights, key=len, reverse=True))
    edge = r"[^\W_\u3040-\u9fff]"
    pattern = rf"(?i)(?<!{edge})({'|'.join(choices) or '(?!)'})(?!{edge})"
    for number, piece in enumerate(re.split(pattern, text)):
        weight = weights.get(piece.lower(), 0) if number % 2 else 0
        yield piece, "spam" if weight > 0 else "real" if weight else ""


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("dejaspam.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: _OVERRIDES.sub("", value) if type(value) is str else value,
)
_templates.filters |= {
    "leaning": wording.leaning,
    "side": wording.side,
    "chance": wording.chance,
    "fate": wording.fate,
    "pieces": _pieces,
    "number": "{:,}".format,
    "day": lambda seconds: time.strftime("%Y-%m-%d", time.gmtime(seconds)) if seconds else "",
    "moment": lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.gmtime(seconds)),
}


def link(request: Request, path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{request.scope.get('root_path', '')}{path}{'?' if given else ''}{given}"


def render(request: Request, name: str, status: int = 200, /, **values: object) -> Response:
    values = {"user": None, "notice": "", "page": name} | values
    values["csrf"] = request.session.setdefault("csrf", token_urlsafe(24))
    values["link"] = lambda path, **query: link(request, path, **query)
    return HTMLResponse(_templates.get_template(f"{name}.html").render(values), status, HEADERS)


async def trusted_form(request: Request) -> FormData:
    """The form, if it came from one of our own pages."""
    form = await request.form(max_files=0)
    given, expected = str(form.get("csrf", "")), request.session.get("csrf")
    if not (expected and compare_digest(given.encode(errors="replace"), expected.encode())):
        raise HTTPException(403, "that page was out of date, so nothing was changed")
    return form


@dataclass
class Visit:
    request: Request
    service: Service
    user: User
    form: FormData

    @property
    def site(self) -> Filter:
        return self.service.site

    @property
    def addresses(self) -> list[str]:
        return sorted(self.site.addresses()) if self.user.lists is None else self.user.lists

    def scope(self, address: str) -> list[str] | None:
        """The one list that was asked for, or else all of the user's."""
        if address and self.user.lists is not None and address not in self.user.lists:
            raise NotFoundError("you moderate no such list")
        return [address] if address else self.user.lists

    def one_list(self, address: str) -> str:
        """The list that was asked for, or else the user's first. Empty if they have none."""
        return next(iter(self.scope(address) or self.addresses), "")

    def field(self, name: str) -> str:
        return "".join(filter(str.isprintable, str(self.form.get(name, ""))))

    def page(self, name: str, **values: object) -> Response:
        notice = self.request.session.pop("notice", "")
        return render(self.request, name, user=self.user, visit=self, notice=notice, **values)

    def done(self, notice: str, path: str, **query: object) -> Response:
        """After a change: what happened, and the page to say it on."""
        self.service.changed()
        self.request.session["notice"] = notice
        return RedirectResponse(link(self.request, path, **query), 303)


async def _visit(request: Request, service: Daemon) -> Visit:
    """Every page depends on this, so none is without a user and no change is without a token."""
    name, stamp = request.session.get("user", ("", ""))
    user = name and await asyncio.to_thread(Accounts(service.site.database).user, name)
    if not user or user.stamp != stamp:
        wanted = re.search(r"/posts/\w+$", request.url.path)  # As a digest links to.
        place = link(request, "/login", next=wanted and wanted[0])
        raise HTTPException(303, "sign in first", {"Location": place})
    form = FormData() if request.method == "GET" else await trusted_form(request)
    return Visit(request, service, user, form)


Visitor = Annotated[Visit, Depends(_visit)]
