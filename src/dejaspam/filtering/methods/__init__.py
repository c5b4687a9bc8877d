"""A method joins features to learners. Each one gives a `Model`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, Self

from dejaspam.filtering.results import Word
from dejaspam.filtering.settings import Learning
from dejaspam.kernels import Array
from dejaspam.mail.post import Post
from dejaspam.store.examples import Example


class Reasons(NamedTuple):
    neighbours: Sequence[tuple[int, float]]  # Example ids and distances, nearest first.
    words: Sequence[Word]
    steps: Sequence[str] = ()


class Model(Protocol):
    """Posts reach a model with the list's decoration already removed."""

    @classmethod
    def fit(cls, learning: Learning, batches: Iterable[Sequence[Example]], size: int) -> Self: ...

    @classmethod
    def restore(cls, learning: Learning, arrays: Mapping[str, Array]) -> Self: ...

    def arrays(self) -> dict[str, Array]:
        """All that `restore` needs."""

    def add(self, example: Example) -> None: ...

    def scores(self, posts: Sequence[Post]) -> Array: ...

    def reasons(self, post: Post) -> Reasons: ...


def model_class(learning: Learning) -> type[Model]:
    from dejaspam.filtering.methods.papers import PaperModel

    return PaperModel
