"""Dividing a corpus into rows to train on and rows to test."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from dejaspam.errors import DejaspamError
from dejaspam.evaluation.corpora import Corpus
from dejaspam.kernels import Array


class Fold(NamedTuple):
    train: Array
    test: Array


def folds_of(
    corpus: Corpus, count: int | None = None, seed: int = 0, *, group_duplicates: bool = False
) -> list[Fold]:
    """The corpus's own parts, unless it has none or other folds are asked for."""
    parts = corpus.parts
    if parts is None or count or group_duplicates:
        groups = _duplicates(corpus) if group_duplicates else np.arange(len(corpus.labels))
        parts = stratified(corpus.labels, groups, count or 10, seed)
    return [
        Fold(np.flatnonzero(parts != it), np.flatnonzero(parts == it)) for it in np.unique(parts)
    ]


def stratified(labels: Array, groups: Array, count: int, seed: int) -> Array:
    """Each row's fold. Groups go whole, largest first, to the fold with least of their class."""
    members = np.zeros((groups.max(initial=-1) + 1, 2), int)
    np.add.at(members, (groups, labels.astype(int)), 1)
    if (fewest := np.count_nonzero(members, axis=0)).min() < count:
        raise DejaspamError(
            f"{count} folds need {count} of each label, and there are {fewest[0]} ham and {fewest[1]} spam"
        )
    order = np.random.default_rng(seed).permutation(len(members))
    order = order[np.argsort(-members[order].sum(axis=1), kind="stable")]
    sizes, places = np.zeros((count, 2), int), np.zeros(len(members), int)
    for group in order:
        places[group] = sizes[:, members[group].argmax()].argmin()
        sizes[places[group]] += members[group]
    return places[groups]


def _duplicates(corpus: Corpus) -> Array:
    keys: list[Hashable] = [" ".join((it.text or it.subject).split()) for it in corpus.posts]
    if corpus.numbers is not None:
        keys = [row.tobytes() for row in corpus.numbers]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
