"""From a score to an action: each list's ladder."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from dejaspam.filtering.fitting import FEWEST_EXAMPLES, Fitted
from dejaspam.filtering.results import Action, Verdict
from dejaspam.filtering.settings import ListSettings, rounded
from dejaspam.mail.post import Label, Post

_LETTER = re.compile(r"[^\W_]")


def readiness(ham: int, spam: int) -> str:
    """What keeps a list with these examples from filtering in full, if anything."""
    if ham + spam < FEWEST_EXAMPLES:
        return f"the list has {ham + spam} of the {FEWEST_EXAMPLES} examples it needs, so all pass"
    if not ham:
        return "the list has no accepted posts to compare with: teach it its archive"
    return "" if spam else "the list has been taught no spam yet, so it holds only what is odd"


class Judge(NamedTuple):
    """A list's model and its policy."""

    fitted: Fitted
    settings: ListSettings
    cost: float = 1  # What `Verdict.verdict` is given at. Actions have costs of their own.

    def verdicts(self, posts: Sequence[Post], sources: Iterable[str] = ()) -> list[Verdict]:
        basis, found = self.fitted.basis, []
        plain = [basis.decoration.strip(post) for post in posts]
        scored = zip(posts, plain, self.fitted.scores(plain), strict=True)
        threshold, note = basis.recipe.threshold(self.cost), readiness(basis.ham, basis.spam)
        stack = basis.recipe.learning.method == "stack"
        sound = stack and basis.ham >= FEWEST_EXAMPLES and basis.spam > 0
        for (post, own, score), source in zip(scored, chain(sources, repeat("")), strict=False):
            calibrated = sound and bool(_LETTER.search(own.text))
            rung, reason = self._rung(score), note
            if post.problem:
                score, rung, reason = 0.0, "hold", f"not scored, because {post.problem}"
            elif rung in ("return", "discard") and not calibrated:
                rung, reason = "hold", note or "a score that is not calibrated stops at hold"
            label: Label = "spam" if score > threshold else "ham"
            action = "pass" if self.settings.shadow else "hold" if rung == "return" else rung
            found.append(
                Verdict(
                    source, post.message_id, post.subject, score, label, action, reason,
                    calibrated, rung,
                )
            )  # fmt: skip
        return found

    def _rung(self, score: float) -> Action:
        """The highest one reached. A model's scores already allow for the cost that biased it."""
        reached: Action = "pass"
        for action, cost in self.settings.ladder.items():
            if self.fitted.model and score > rounded(
                math.log(cost / self.fitted.basis.recipe.cost)
            ):
                reached = action
        return reached
