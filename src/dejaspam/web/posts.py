"""One post and why it scored as it did, and the log and the quarantine that lead to it."""

import math
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from dejaspam.errors import DejaspamError
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.results import Explanation
from dejaspam.mail.post import Label, Post, read_post
from dejaspam.moderation.decisions import accept_kept, teach_logged
from dejaspam.moderation.health import COSTS, health_of
from dejaspam.store.lessons import SITE
from dejaspam.web.visits import PAGE, Visit, Visitor, render

router = APIRouter()


def explained(site: Filter, address: str, post: Post) -> dict[str, object]:
    why: Explanation | None = None
    if address != SITE and (address in site.settings.lists or site.examples.view(address, ())):
        why = site.explain_post(site.gatekeeper(address), post)
    weights = {it.word: it.weight for it in why.words if abs(it.weight) > 0.3} if why else {}
    return {"post": post, "address": address, "why": why, "weights": weights}


def label_of(visit: Visit) -> Label:
    if (label := visit.field("label")) not in ("ham", "spam"):
        raise DejaspamError("a label is ham or spam")
    return "ham" if label == "ham" else "spam"


@router.get("/posts/{id}")
def post(visit: Visitor, id: str) -> Response:
    site = visit.site
    line = site.log.line(id, visit.user.lists)
    values = explained(site, line.list, site.log.post(id))
    return visit.page("post", line=line, kept=site.quarantine.find(id), **values)


@router.get("/posts/{id}/pane")
def pane(visit: Visitor, id: str) -> Response:
    line = visit.site.log.line(id, visit.user.lists)
    values = explained(visit.site, line.list, visit.site.log.post(id))
    return render(visit.request, "pane", **values)


@router.post("/posts/{id}/teach")
def teach(visit: Visitor, id: str) -> Response:
    label = label_of(visit)
    learnt = teach_logged(visit.site, id, label, visit.user.name, visit.user.lists)
    notice = f"Taught as {'spam' if label == 'spam' else 'a real post'}."
    return visit.done(
        "It has nothing to learn from." if learnt.unreadable else notice, f"/posts/{id}"
    )


@router.get("/log")
def log(
    visit: Visitor,
    list: str = "",
    q: str = "",
    day: date | Literal[""] = "",
    show: str = "",
    cost: Annotated[float | None, Query(gt=0)] = None,
    before: str = "",
) -> Response:
    visit.service.write_log()
    since = datetime(day.year, day.month, day.day) if day else None
    found = visit.site.log.search(
        visit.scope(list),
        text=q,
        since=since,
        until=since and since + timedelta(hours=24, microseconds=-1),
        action="" if show == "suggested" else show,
        suggested=show == "suggested",
        above=cost and math.log(cost),
        before=before,
    )
    query = {"list": list, "q": q, "day": day, "show": show, "cost": cost}
    return visit.page("log", lines=[*islice(found, PAGE)], more=next(found, None), query=query)


@router.get("/quarantine")
def quarantine(visit: Visitor, list: str = "", before: str = "") -> Response:
    kept = visit.site.quarantine.search(
        visit.scope(list), unreleased=True, before=before, most=PAGE + 1
    )
    return visit.page("quarantine", kept=kept[:PAGE], more=kept[PAGE:], address=list)


@router.get("/quarantine/{id}")
def kept_post(visit: Visitor, id: str) -> Response:
    kept, raw = visit.site.quarantine.get(id, visit.user.lists)
    return visit.page(
        "post", line=None, kept=kept, **explained(visit.site, kept.list, read_post(raw))
    )


@router.post("/quarantine/{id}/release")
def release(visit: Visitor, id: str) -> Response:
    visit.site.quarantine.get(id, visit.user.lists)
    accept_kept(visit.site, id, visit.user.name)
    return visit.done("Released, and taught as a real post.", "/quarantine")


@router.get("/health")
def health(visit: Visitor, list: str = "") -> Response:
    visit.service.write_log()
    site, address = visit.site, visit.one_list(list)
    status = next(iter(site.status(address)), None) if address else None
    values = {"status": status, "settings": site.settings.of(address), "costs": COSTS}
    return visit.page("health", address=address, health=health_of(site, address), **values)
