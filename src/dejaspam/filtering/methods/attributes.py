"""The papers' attributes: which a post has, and which are kept."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dejaspam.features import heuristics
from dejaspam.features.counts import Counts, count_all
from dejaspam.features.words import words
from dejaspam.filtering.settings import Learning
from dejaspam.kernels import Array
from dejaspam.learners import weighting
from dejaspam.mail.post import Post


class Table(NamedTuple):
    """Every candidate attribute of some posts. Nothing in it depends on their labels."""

    counts: Counts
    numbers: Array

    def best_terms(self, rows: Array, labels: Array, count: int) -> Array:
        """The columns of most information gain in these rows, whose labels are `labels`."""
        return weighting.best_attributes(
            weighting.tables_of(self.counts.table[rows] > 0, labels), count
        )

    def values(self, rows: Array, columns: Array, learning: Learning) -> Array:
        return joined(self.counts.table[rows][:, columns].toarray(), self.numbers[rows], learning)


def tabulate(posts: Iterable[Post], learning: Learning) -> Table:
    numbers = []

    def all_terms() -> Iterator[list[str]]:
        for post in posts:
            numbers.append(numbers_of(post, learning))
            yield terms_of(post, learning)

    return Table(count_all(all_terms()), np.array(numbers, np.float32))


def terms_of(post: Post, learning: Learning) -> list[str]:
    if learning.features == "heuristics":
        return []
    terms = words(f"{post.subject}\n{post.text}", learning.language)
    if learning.phrases:
        triples = zip(terms, terms[1:], terms[2:], strict=False)
        terms = [*terms, *map(" ".join, pairwise(terms)), *map(" ".join, triples)]
    return terms + heuristics.traits(post) if learning.traits else terms


def numbers_of(post: Post, learning: Learning) -> list[float]:
    if learning.features == "words":
        return []
    further = heuristics.further_heuristics(post) if learning.heuristics == "extended" else []
    return heuristics.spambase_heuristics(post) + further


def joined(counts: Array, numbers: Array, learning: Learning) -> Array:
    """What a learner is given: the terms' columns, then the numbers'."""
    terms = counts > 0 if learning.values == "binary" else counts
    return np.hstack([terms, numbers], dtype=np.float32) if numbers.shape[1] else terms
