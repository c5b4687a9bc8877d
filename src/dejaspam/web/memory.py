"""A list's examples: searching, relabelling, forgetting, and finding wrong labels."""

from concurrent.futures import Future, wait
from threading import Lock, Thread
from typing import Annotated

from fastapi import APIRouter, Query, Response

from dejaspam.errors import NotFoundError
from dejaspam.filtering.filter import Filter
from dejaspam.moderation.suspects import Suspect, find_suspects
from dejaspam.store.browsing import Shelf
from dejaspam.store.examples import Example
from dejaspam.web.posts import explained, label_of
from dejaspam.web.visits import PAGE, Visit, Visitor

_Id = Annotated[int, Query(ge=0, lt=1 << 62)]

router = APIRouter(prefix="/memory")


class Searches:
    """Each list's last search for wrong labels. They run one at a time, and may take minutes."""

    def __init__(self) -> None:
        self._found: dict[str, Future[list[Suspect]]] = {}
        self._turn = Lock()

    def of(self, site: Filter, address: str, *, again: bool = False) -> Future[list[Suspect]]:
        if address not in self._found or (again and self._found[address].done()):
            future = self._found[address] = Future()
            Thread(target=self._search, args=(site, address, future), daemon=True).start()
        return self._found[address]

    def _search(self, site: Filter, address: str, future: Future[list[Suspect]]) -> None:
        with self._turn:
            try:
                future.set_result(find_suspects(site, address))
            except Exception as error:
                del self._found[address]
                future.set_exception(error)


def _shelf(visit: Visit, name: str) -> tuple[str, Shelf]:
    """A list that has never been taught has an empty one."""
    address = visit.one_list(name)
    view = visit.site.examples.view(address, ())
    return address, Shelf(visit.site.database, view.own if view else 0)


def _own(visit: Visit, address: str, ids: list[int]) -> list[Example]:
    fetched = visit.site.examples.fetch(ids, visit.site.list_id(address))
    return [example for example in fetched if not example.shared]


@router.get("")
def memory(
    visit: Visitor, list: str = "", q: str = "", label: str = "", before: _Id = 0
) -> Response:
    address, shelf = _shelf(visit, list)
    found = shelf.search(q[:200], label, before, PAGE + 1)
    values = {"examples": found[:PAGE], "more": found[PAGE:], "q": q, "label": label}
    return visit.page("memory", address=address, **values)


@router.get("/example")
def example(visit: Visitor, id: _Id, list: str = "") -> Response:
    address = visit.one_list(list)
    if not (found := _own(visit, address, [id])):
        raise NotFoundError("this list has no such example")
    return visit.page("example", example=found[0], **explained(visit.site, address, found[0].post))


@router.post("/change")
def change(visit: Visitor) -> Response:
    address, site = visit.one_list(visit.field("list")), visit.site
    ids = [int(it) for it in map(str, visit.form.getlist("ids")) if it.isdecimal() and len(it) < 18]
    if not (posts := [example.post for example in _own(visit, address, ids)]):
        notice = "Select some examples first."
    elif visit.field("label") == "forget":
        notice = f"Forgotten: {site.forget_posts(address, posts):,}."
    else:
        learnt = site.learn_posts(address, label_of(visit), posts, teacher=visit.user.name)
        notice = f"Relabelled: {learnt.moved:,}."
    path = "/memory/suspects" if visit.field("back") == "suspects" else "/memory"
    return visit.done(notice, path, list=address, q=visit.field("q"))


@router.get("/batches")
def batches(visit: Visitor, list: str = "") -> Response:
    address, shelf = _shelf(visit, list)
    return visit.page("batches", address=address, batches=shelf.batches(4 * PAGE))


@router.post("/batches")
def undo_batch(visit: Visitor) -> Response:
    address = visit.one_list(visit.field("list"))
    count = visit.site.forget_batch(address, visit.field("batch"))
    return visit.done(f"Lessons undone: {count:,}.", "/memory/batches", list=address)


@router.get("/suspects")
def suspects(visit: Visitor, list: str = "") -> Response:
    address, shelf = _shelf(visit, list)
    search = visit.request.app.state.searches.of(visit.site, address)
    if not wait([search], 2).done:
        return visit.page("suspects", address=address, suspects=None)
    scores = {it.id: it.score for it in search.result()[:2000]}
    found = [it for it in shelf.these([*scores]) if (it.label == "ham") == (scores[it.id] > 0)]
    found.sort(key=lambda it: -abs(scores[it.id]))
    return visit.page("suspects", address=address, suspects=found, scores=scores, most=2 * PAGE)


@router.post("/suspects")
def search_again(visit: Visitor) -> Response:
    address = visit.one_list(visit.field("list"))
    visit.request.app.state.searches.of(visit.site, address, again=True)
    return visit.done("", "/memory/suspects", list=address)
