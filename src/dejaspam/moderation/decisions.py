"""A moderator's decision: what it does to the post, and what it teaches."""

from dejaspam.errors import DejaspamError
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.results import Learnt
from dejaspam.mail.post import Label, Post
from dejaspam.moderation.lines import lines_of
from dejaspam.moderation.mailman import Rest, mirror
from dejaspam.moderation.sending import release
from dejaspam.store.log import Decision, Line, Lists

UNDO_SECONDS = 6

_LESSONS: dict[Decision, Label] = {"accept": "ham", "spam": "spam"}


def teach_logged(site: Filter, id: str, label: Label, teacher: str, lists: Lists = None) -> Learnt:
    """Teach a post from the log. One that Mailman or the quarantine holds goes on waiting."""
    line = site.log.line(id, lists)
    site.list_id(line.list)
    learnt = site.learn_posts(line.list, label, [site.log.post(id)], teacher=teacher)
    if line.place in (None, "server"):
        site.queue.close([id], "accept" if label == "ham" else "spam", teacher)
    return learnt


def accept_kept(
    site: Filter, id: str, moderator: str, *, learn: bool = True, again: bool = False
) -> None:
    """Release a quarantined post, which says that it is a real one."""
    kept, post = release(site, id, again=again)
    if learn:
        _teach(site, kept.list, post, "accept", moderator)
    site.queue.close([id], "accept", moderator)


def note_decision(site: Filter, address: str, post: Post, decision: Decision, who: str) -> None:
    """A decision that was made, and has taken effect, in the list server."""
    _teach(site, address, post, decision, who)
    lines = lines_of(site, address, post)
    open_lines = [line for line in lines if line.decision in ("", "elsewhere") or line.due]
    site.queue.close([line.id for line in open_lines[:1]], decision, who)


def carry_out_due(site: Filter) -> int:
    """Act on the decisions whose time for undoing is over. One that fails is open again."""
    count = 0
    while line := site.queue.take_due():
        count += 1
        try:
            _carry_out(site, line)
        except DejaspamError as error:
            reason = f"{line.moderator}'s decision was not carried out: {error}"
            site.queue.change([line.id], {"decision": "", "due": None, "reason": reason})
    return count


def _carry_out(site: Filter, line: Line) -> None:
    rest = site.settings.mailman and Rest(site.settings.mailman)
    if rest and line.place == "server" and line.list in rest.lists():
        mirror(site, rest, line.list)
        line = site.log.line(line.id)
    if line.place == "mailman":
        if not rest:
            raise DejaspamError("the settings have no [mailman] table")
        if not (held := rest.held(line.list, line.ticket)):
            site.queue.close([line.id], "elsewhere", "")
            return
        if line.decision != "accept":
            site.quarantine.keep(held.raw, {line.list: line})
        rest.moderate(line.list, line.ticket, "accept" if line.decision == "accept" else "discard")
    elif line.place == "quarantine" and line.decision == "accept":
        kept = site.quarantine.find(line.id)
        if not (kept and kept.released):
            release(site, line.id)
    _teach(site, line.list, site.log.post(line.id), line.decision, line.moderator)
    site.queue.close([line.id], line.decision, line.moderator)


def _teach(site: Filter, address: str, post: Post, decision: Decision, teacher: str) -> None:
    """A lesson would make an unknown list, whose posts would then all pass."""
    if decision in _LESSONS and address in site.addresses():
        site.learn_posts(address, _LESSONS[decision], [post], teacher=teacher)
