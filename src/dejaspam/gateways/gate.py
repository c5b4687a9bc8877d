"""What every gateway does with a post: judge it for each list, and keep the record."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

from dejaspam.errors import AddressError, DejaspamError, UnknownListError
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.policy import Judge
from dejaspam.filtering.results import Action, Verdict
from dejaspam.mail import marking
from dejaspam.mail.post import Post, read_post
from dejaspam.moderation.lines import await_moderator, new_line
from dejaspam.store.lessons import SITE
from dejaspam.store.log import RELEASED, Line

_SEVERITY = get_args(Action).index


class Arrival(NamedTuple):
    gateway: str
    raw: bytes
    recipients: Mapping[str, str]  # Where it was sent, by the address of each list.
    sender: str = ""  # The envelope's.
    others: bool = False  # Whether it is also bound for someone who is not a list.

    @property
    def secret(self) -> str:
        """The pass that it claims to have."""
        return marking.claimed_pass(self.raw) if marking.PASS.encode() in self.raw else ""


@dataclass
class Outcome:
    arrival: Arrival
    post: Post
    lines: Sequence[Line]  # One for each list.
    released: bool = False

    @property
    def action(self) -> str:
        """What all its recipients agree on, or else at most `hold`."""
        actions = {line.action for line in self.lines}
        if len(actions) == 1 and not self.arrival.others:
            return actions.pop()
        return min(max(actions, key=_SEVERITY), "hold", key=_SEVERITY)

    @property
    def score(self) -> float:
        return max(line.score for line in self.lines)

    @property
    def reason(self) -> str:
        return next((line.reason for line in self.lines if line.reason), "")

    @property
    def tag(self) -> bool:
        agreed = not self.arrival.others and all(line.action == "tag" for line in self.lines)
        return agreed and marking.TAG not in self.post.subject.lower()

    @property
    def headers(self) -> marking.Headers:
        actions = {line.list: line.action for line in self.lines}
        headers = marking.verdict_headers(self.action, self.score, actions, self.reason)
        if self.released and self.arrival.gateway in ("milter", "spamd"):
            headers.append((marking.PASS, self.arrival.secret))  # The list server may ask again.
        return headers

    @property
    def logged(self) -> list[tuple[Line, Post]]:
        return [(line, self.post) for line in self.lines]

    def hold(self, reason: str) -> None:
        for line in self.lines:
            line.action, line.reason, line.place = "hold", reason, "server"


def arrival_at(site: Filter, gateway: str, name: str, raw: bytes, sender: str = "") -> Arrival:
    """A post for the one list that `name` stands for."""
    address = site.settings.address_of(name := printable(name))
    recipients = {address: name if "@" in name else address}
    return Arrival(gateway, raw, recipients, printable(sender) or marking.envelope_sender(raw))


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text[:320])).strip()


def find_judge(site: Filter, address: str) -> Judge | str:
    """A list's judge, or why there is none."""
    try:
        if address and address != SITE:
            return site.gatekeeper(address)
    except (UnknownListError, AddressError):
        pass
    except Exception as error:
        return failure(error)
    return f"dejaspam knows no list called {address or '(no name)'}"


def failure(error: Exception) -> str:
    """The reason to give for holding a post. The details go to the administrator alone."""
    logging.error("a post is held: %s", error, exc_info=not isinstance(error, DejaspamError))
    return marking.failed(error)


def weigh(site: Filter, arrival: Arrival, judges: Mapping[str, Judge | str]) -> Outcome:
    """It never raises: what cannot be scored is held."""
    try:
        post = read_post(arrival.raw)
    except Exception as error:
        post, judges = Post(), dict.fromkeys(judges, failure(error))
    outcome, secret = Outcome(arrival, post, lines := []), arrival.secret
    for address, judge in judges.items():
        try:
            verdict = _held(judge) if isinstance(judge, str) else judge.verdicts([post])[0]
            if secret and site.quarantine.use_pass(secret, address, post, arrival.gateway):
                verdict = replace(verdict, action="pass", intended="pass", reason=RELEASED)
                outcome.released = True
        except Exception as error:
            verdict = _held(failure(error))
        lines.append(new_line(address, post, verdict, arrival.gateway, arrival.sender))
    refused = all(line.intended == "return" and line.action != "pass" for line in lines)
    for line, judge in zip(lines, judges.values(), strict=True):
        if refused and arrival.gateway == "milter" and not arrival.others:
            line.action = "return"
        await_moderator(line, post, None if isinstance(judge, str) else judge)
    return outcome


def record(site: Filter, outcome: Outcome) -> bool:
    """Log a post and quarantine it, durably. If that fails, say so, and make its outcome `hold`."""
    recipients = outcome.arrival.recipients
    discards = {recipients[it.list]: it for it in outcome.lines if it.action == "discard"}
    try:
        site.quarantine.keep(outcome.arrival.raw, discards, outcome.logged)
    except Exception as error:
        outcome.hold(failure(error))
        return False
    return True


def screen(site: Filter, arrival: Arrival) -> Outcome:
    """All of it in turn, for a process that can wait."""
    outcome = weigh(site, arrival, {it: find_judge(site, it) for it in arrival.recipients})
    record(site, outcome)
    return outcome


def _held(reason: str) -> Verdict:
    return Verdict("", "", "", 0.0, "ham", "hold", reason, intended="hold")
