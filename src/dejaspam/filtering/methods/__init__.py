"""A method joins features to learners. Each one gives a `Model`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from dejaspam.filtering.results import Word
from dejaspam.filtering.settings import Recipe
from dejaspam.mail.post import Post
from dejaspam.store.examples import Example

if TYPE_CHECKING:
    from dejaspam.kernels import Array


class Reasons(NamedTuple):
    neighbours: Sequence[tuple[int, float]]  # Example ids and distances, nearest first.
    words: Sequence[Word]
    steps: Sequence[str] = ()


class Model(Protocol):
    """Posts reach a model with the list's decoration already removed."""

    def __init__(self, recipe: Recipe, arrays: Mapping[str, Array]) -> None: ...

    @classmethod
    def fit(cls, recipe: Recipe, batches: Iterable[Sequence[Example]], size: int) -> Self: ...

    def arrays(self) -> dict[str, Array]:
        """All that it takes to make this model again."""

    def add(self, example: Example) -> None: ...

    def scores(self, posts: Sequence[Post]) -> Array: ...

    def reasons(self, post: Post) -> Reasons: ...


def model_class(recipe: Recipe) -> type[Model]:
    """Imported on demand, since kernels and lemmatizers are slow to load."""
    if recipe.learning.method == "stack":
        from dejaspam.filtering.methods.stack import StackModel

        return StackModel
    from dejaspam.filtering.methods.papers import PaperModel

    return PaperModel
