"""Scores and outcomes in plain words."""

import math

from dejaspam.store.log import RELEASED, Line

LIKELY_SPAM = math.log(9)

_LEANINGS = (
    (-math.log(99), "Almost surely real", "real"),
    (-math.log(3), "Probably real", "real"),
    (math.log(3), "Could be either", "unsure"),
    (LIKELY_SPAM, "Leans to spam", "unsure"),
    (math.log(99), "Probably spam", "spam"),
    (math.inf, "Almost surely spam", "spam"),
)
_ACTIONS = {
    "pass": "passed",
    "tag": "tagged",
    "hold": "held",
    "return": "returned",
    "discard": "quarantined",
}
_DECISIONS = {
    "accept": "accepted",
    "spam": "marked as spam",
    "refuse": "refused",
    "discard": "discarded but not taught",
    "elsewhere": "settled in Mailman",
}


def leaning(score: float) -> str:
    return next(words for most, words, _ in _LEANINGS if score <= most) if score else "Not scored"


def side(score: float) -> str:
    return next(side for most, _, side in _LEANINGS if score <= most)


def chance(score: float) -> str:
    """Such as "about 1 in 20 posts like this is real"."""
    rarer, odds = "real" if score > 0 else "spam", math.exp(abs(score)) + 1
    if odds > 1000:
        return f"fewer than 1 in 1,000 posts like this are {rarer}"
    return f"about 1 in {float(f'{odds:.1g}'):,.0f} posts like this is {rarer}"


def fate(line: Line) -> str:
    notes = [_ACTIONS[line.action]]
    if line.action == "pass" != line.intended:
        notes.append(f"would have been {_ACTIONS[line.intended]}")
    if line.reason == RELEASED:
        notes.append("on its release")
    if line.decision:
        notes.append(f"then {_DECISIONS[line.decision]}")
    return ", ".join(notes)
