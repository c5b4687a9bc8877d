"""The papers' methods on live mail."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Self

import numpy as np

from dejaspam.features.counts import count_all, count_known
from dejaspam.features.words import words
from dejaspam.filtering.methods import Reasons
from dejaspam.filtering.results import Word
from dejaspam.filtering.settings import Learning
from dejaspam.kernels import Array
from dejaspam.learners import weighting
from dejaspam.learners.distances import Overlap
from dejaspam.learners.memory import Memory
from dejaspam.mail.post import Post
from dejaspam.store.examples import Example


class PaperModel:
    def __init__(self, learning: Learning, arrays: Mapping[str, Array]) -> None:
        self._learning = learning
        self._arrays = dict(arrays)
        self._columns = {term: column for column, term in enumerate(arrays["terms"].tolist())}
        self._ids = arrays["ids"].tolist()
        self._tables = weighting.tables_of(arrays["values"], arrays["labels"])
        metric = Overlap(arrays["values"], weighting.WEIGHTINGS[learning.weighting](self._tables))
        self._learner = Memory(metric, arrays["labels"], learning.k, learning.votes)

    @classmethod
    def fit(cls, learning: Learning, batches: Iterable[Sequence[Example]], size: int) -> Self:
        ids, spam = [], []

        def terms() -> Iterator[list[str]]:
            for example in chain.from_iterable(batches):
                ids.append(example.id)
                spam.append(example.label == "spam")
                yield _terms(example.post, learning)

        counts = count_all(terms())
        labels, present = np.array(spam, bool), counts.table > 0
        tables = weighting.contingency(present[~labels].sum(0), present[labels].sum(0), labels)
        best = weighting.best_attributes(tables, learning.attributes)
        names = np.array([counts.terms[column] for column in best], str)
        values = present[:, best].toarray()
        arrays = {"terms": names, "values": values, "labels": labels, "ids": np.array(ids)}
        return cls(learning, arrays)

    @classmethod
    def restore(cls, learning: Learning, arrays: Mapping[str, Array]) -> Self:
        return cls(learning, arrays)

    def arrays(self) -> dict[str, Array]:
        return self._arrays

    def add(self, example: Example) -> None:
        self._ids.append(example.id)
        self._learner.add(self._values([example.post])[0], example.label == "spam")

    def scores(self, posts: Sequence[Post]) -> Array:
        return self._learner.scores(self._values(posts))

    def reasons(self, post: Post) -> Reasons:
        values = self._values([post])[0]
        rows, distances = self._learner.neighbours(values)
        rates = self._tables[:, 1] / self._tables.sum(axis=1).clip(min=1)
        gains = weighting.information_gain(self._tables) * np.sign(rates[:, 1] - rates[:, 0])
        found = [Word(term, gains[it]) for term, it in self._columns.items() if values[it]]
        return Reasons([(self._ids[row], d) for row, d in zip(rows, distances, strict=True)], found)

    def _values(self, posts: Sequence[Post]) -> Array:
        return count_known((_terms(post, self._learning) for post in posts), self._columns)


def _terms(post: Post, learning: Learning) -> list[str]:
    return words(f"{post.subject}\n{post.text}", learning.language)
