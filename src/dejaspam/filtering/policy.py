"""From a score to an action."""

from dejaspam.filtering.fitting import FEWEST_EXAMPLES, Basis
from dejaspam.filtering.results import Action
from dejaspam.mail.post import Post


def readiness(ham: int, spam: int) -> str:
    """What keeps a list with these examples from filtering in full, if anything."""
    if ham + spam < FEWEST_EXAMPLES:
        return f"the list has {ham + spam} of the {FEWEST_EXAMPLES} examples it needs, so all pass"
    if not ham:
        return "the list has no accepted posts to compare with: teach it its archive"
    return "" if spam else "the list has been taught no spam yet, so it holds only what is odd"


def is_calibrated(post: Post, basis: Basis) -> bool:
    enough = basis.ham >= FEWEST_EXAMPLES and basis.spam > 0
    return enough and basis.recipe.learning.method == "stack" and basis.decoration.leaves_text(post)


def decide(score: float, post: Post, basis: Basis) -> tuple[Action, str]:
    """The action, and the reason when the score alone does not give it."""
    if post.problem:
        return "hold", f"not scored, because {post.problem}"
    return "hold" if score > 0 else "pass", readiness(basis.ham, basis.spam)
