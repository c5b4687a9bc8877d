"""The default method on live mail."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

import numpy as np

from dejaspam.features.hashing import Hashed, hash_posts, last_terms
from dejaspam.filtering.methods import Reasons
from dejaspam.filtering.results import Word
from dejaspam.filtering.settings import Recipe
from dejaspam.kernels import Array
from dejaspam.learners.stack import RECENT, Stack
from dejaspam.mail.post import Post
from dejaspam.parallel import in_pool
from dejaspam.store.examples import Example

_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W_\u3040-\u9fff]{2,30}")
_EVIDENCE = {
    "grams": "runs of characters",
    "terms": "words and phrases",
    "heading": "the sender's name and the subject",
    "bayes": "how often its words are in spam",
    "unfamiliar": "how far off topic it is",
    "neighbours": "the nearest remembered posts",
    "marks": "general marks of spam",
    "sender": "the sender's earlier posts",
    "domain": "earlier posts from the sender's domain",
    "exclamations": "exclamation marks",
    "quotes": "it quotes another post",
    "replies": "it is a reply",
    "reader": "it addresses the reader",
    "brevity": "its length",
    "shouting": "its subject is in capitals",
    "numbered": "the sender's address has digits",
    "stranger": "its Message-ID is from another site",
    "passage": "its most spam-like passage",
    "baseline": "the list's baseline",
}


class _Lessons(NamedTuple):
    ids: list[int]
    labels: Array
    features: Hashed

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        labels = np.array([it.label == "spam" for it in examples])
        return cls([it.id for it in examples], labels, hash_posts([it.post for it in examples]))


class StackModel:
    def __init__(self, recipe: Recipe, arrays: Mapping[str, Array]) -> None:
        self._ids = array("q", arrays["ids"].tobytes())
        self._stack = Stack(arrays)

    @classmethod
    def fit(cls, recipe: Recipe, batches: Iterable[Sequence[Example]], size: int) -> Self:
        model = cls(recipe, Stack.empty(size).arrays() | {"ids": np.zeros(0, np.int64)})

        def learn(lessons: _Lessons) -> None:
            model._learn(lessons, recent=len(model._ids) + len(lessons.ids) > size - 4 * RECENT)

        # Kernels run without the GIL, so one batch is learnt while the next is read and hashed.
        list(in_pool(ThreadPoolExecutor(1), learn, map(_Lessons.of, filter(None, batches)), 2))
        model._stack.calibrate()
        return model

    def arrays(self) -> dict[str, Array]:
        return self._stack.arrays() | {"ids": np.array(self._ids)}

    def add(self, example: Example) -> None:
        self._learn(_Lessons.of([example]), recent=True)
        if example.label == "spam" and self._stack.spam <= 30:
            self._stack.calibrate()  # The first few spam each move the threshold.

    def scores(self, posts: Sequence[Post]) -> Array:
        return self._stack.scores(hash_posts(posts))

    def reasons(self, post: Post) -> Reasons:
        features = hash_posts([post])
        near = [(self._ids[row], distance) for row, distance in self._stack.neighbours(features)]
        words = list(dict.fromkeys(_WORD.findall(f"{post.subject} {post.text[:8000]}".lower())))
        leanings = self._stack.leanings(last_terms(words)).tolist() if words else []
        shares = sorted(self._stack.contributions(features).items(), key=lambda it: -abs(it[1]))
        steps = [
            f"{share:+6.2f}  {_EVIDENCE[name]}" for name, share in shares if abs(share) >= 0.05
        ]
        return Reasons(near, [Word(*pair) for pair in zip(words, leanings, strict=True)], steps)

    def _learn(self, lessons: _Lessons, *, recent: bool) -> None:
        self._stack.learn(lessons.features, lessons.labels, recent=recent)
        self._ids.extend(lessons.ids)
