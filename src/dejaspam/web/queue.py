"""The queue, and deciding on what is in it."""

import re
from typing import Annotated

from fastapi import APIRouter, Query, Response

from dejaspam.errors import DejaspamError
from dejaspam.moderation.decisions import UNDO_SECONDS
from dejaspam.moderation.waiting import waiting
from dejaspam.store.log import Decision
from dejaspam.store.schema import log
from dejaspam.web.visits import PAGE, Visitor

_DONE: dict[Decision, str] = {"accept": "Accepted", "spam": "Marked as spam", "refuse": "Refused"}

router = APIRouter()


@router.get("/")
def queue(visit: Visitor, list: str = "", start: Annotated[int, Query(ge=0)] = 0) -> Response:
    visit.service.write_log()
    found = waiting(visit.site, visit.scope(list), start, PAGE)
    if start and not found.rows:
        start, found = 0, waiting(visit.site, visit.scope(list), 0, PAGE)
    undoable = visit.site.queue.undoable(visit.user.name, UNDO_SECONDS)
    following = start + PAGE if start + PAGE < found.row_count else 0
    values = {"address": list, "start": start, "following": following, "undoable": undoable}
    return visit.page("queue", queue=found, **values)


@router.post("/decide")
def decide(visit: Visitor) -> Response:
    """A row's copies are refused with it. They are never accepted unread."""
    if not (decision := next((it for it in _DONE if it == visit.field("decision")), None)):
        raise DejaspamError("a decision is accept, spam or refuse")
    rows = [re.findall("[0-9a-f]+", str(row)) for row in visit.form.getlist("ids")]
    ids = {id for row in rows for id in (row[:1] if decision == "accept" else row)}
    user, site = visit.user, visit.site
    decided = site.queue.decide(sorted(ids), user.lists, decision, user.name, UNDO_SECONDS)
    notes = [f"{_DONE[decision]}: {len(decided):,}."] if decided else []
    if late := len(ids) - len(decided):
        notes.append(f"{late:,} had been decided already, and that decision stands.")
    there = log.c.id.in_(decided[:500]), log.c.place == "server"
    if decision == "accept" and next(site.log.where(*there), None):
        notes.append("This only teaches the filter: release the post in your list server too.")
    return visit.done(" ".join(notes) or "Select some posts first.", "/", **_place(visit))


@router.post("/undo")
def undo(visit: Visitor) -> Response:
    count = visit.site.queue.undo(visit.user.name, UNDO_SECONDS)
    late = "It is too late to undo. The log has the post, and a refused one can still be released."
    return visit.done(f"Back in the queue: {count:,}." if count else late, "/", **_place(visit))


def _place(visit: Visitor) -> dict[str, str]:
    return {"list": visit.field("list"), "start": visit.field("start")}
