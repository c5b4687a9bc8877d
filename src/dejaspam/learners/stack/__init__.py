"""Stacking (Wolpert, 1992): several learners' evidence, weighed by one more.

Every base learner scores a post before it learns it, so one pass both trains them and gives the
combiner evidence that is out of sample.
"""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from dejaspam.kernels import Array, Sets
from dejaspam.learners.stack import combiner, frequencies, history, linear, nearest

RECENT = 1500  # The examples of each label that the combiner is fitted on.

_UNLABELLED = np.zeros(0, np.uint8)
_LINEAR = "grams", "terms", "heading"


class Features(Protocol):
    @property
    def grams(self) -> Sets: ...
    @property
    def heading(self) -> Sets: ...
    @property
    def terms(self) -> Sets: ...
    @property
    def words(self) -> Sets: ...
    @property
    def marks(self) -> Sets: ...
    @property
    def senders(self) -> Array: ...
    @property
    def traits(self) -> Mapping[str, Array]: ...


class Stack:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._state = dict(arrays)
        labels = self._state.pop("labels")
        parts = self._state.pop("words"), self._state.pop("postings"), labels
        self._index = nearest.Index(*parts, np.zeros(len(labels), np.float32))

    @classmethod
    def empty(cls, size: int) -> "Stack":
        """A stack with tables big enough for about `size` examples."""
        bits = max(min(size.bit_length() + 10, 21), min(size.bit_length() + 5, 24))
        index = nearest.with_room(nearest.empty(bits - 1), size)
        no_rows = np.zeros((0, len(combiner.EVIDENCE)))
        return cls(
            {name: linear.empty(min(bits, 20) - (name == "heading")) for name in _LINEAR}
            | {"frequencies": frequencies.empty(bits), "history": history.empty(bits - 4)}
            | {"words": index.words, "postings": index.postings, "labels": index.labels}
            | {"counts": np.zeros(2, int), "ham": no_rows, "spam": no_rows}
        )

    def arrays(self) -> dict[str, Array]:
        index = self._index
        return self._state | {
            "words": index.words,
            "postings": index.postings,
            "labels": index.labels,
        }

    def learn(self, features: Features, labels: Array, *, recent: bool = True) -> None:
        """Learn posts in order. Only `recent` ones are searched for, and shown to the combiner."""
        state = self._state
        self._index = nearest.with_room(self._index, int(state["counts"].sum()) + len(labels))
        evidence = self._evidence(features, labels.astype(np.uint8), search=recent)
        state["counts"] = state["counts"] + np.bincount(labels, minlength=2)
        if recent:
            for name, rows in ("ham", ~labels), ("spam", labels):
                state[name] = np.vstack([state[name], evidence[rows]])[-RECENT:]

    def calibrate(self) -> None:
        state = self._state
        state["weights"] = combiner.fit(state["ham"], state["spam"], state["counts"])

    @property
    def spam(self) -> int:
        return int(self._state["counts"][1])

    def scores(self, features: Features) -> Array:
        evidence = self._evidence(features, _UNLABELLED, search=True)
        return combiner.combine(evidence, self._state["weights"], self._state["counts"])

    def contributions(self, features: Features) -> dict[str, float]:
        """What each kind of evidence adds to one post's log-odds, in the view that is most suspicious."""
        evidence = np.append(self._evidence(features, _UNLABELLED, search=True)[0], 1)
        *learnt, odd = evidence * self._state["weights"]
        trust = combiner.trust(self._state["counts"])
        shares = trust * max(learnt, key=np.sum) + (1 - trust) * odd
        return dict(zip((*combiner.EVIDENCE, "baseline"), shares.tolist(), strict=True))

    def neighbours(self, features: Features) -> list[tuple[int, float]]:
        """One post's nearest ham and spam: their places in the order of learning, and 1 − cosine."""
        rows, cosines = (it.ravel().tolist() for it in self._search(features, _UNLABELLED, True))
        found = [(row - 1, 1 - cosine) for row, cosine in zip(rows, cosines, strict=True) if row]
        return sorted(found, key=lambda pair: pair[1])

    def leanings(self, terms: Array) -> Array:
        """How much each term speaks for spam, by its frequencies and its learnt weight."""
        table, weights = self._state["frequencies"], self._state["terms"]
        ham, spam = table[terms % (len(table) - 1)].T
        ratio = frequencies.size_ratio(table)
        by_count = [frequencies.leaning(*counts, ratio) for counts in zip(ham, spam, strict=True)]
        leanings: Array = np.array(by_count) + weights[terms % len(weights), 0]
        return leanings

    def _search(self, features: Features, labels: Array, search: bool) -> tuple[Array, Array]:
        size = sum(self._state["counts"].tolist())
        return nearest.run(self._index, size, features.words, labels, search)

    def _evidence(self, features: Features, labels: Array, *, search: bool) -> Array:
        state = self._state
        priors = _priors(state["counts"], labels) if len(labels) else np.zeros(0)
        found = {
            name: linear.run(state[name], getattr(features, name), labels, priors)
            for name in _LINEAR
        }
        columns = frequencies.run(state["frequencies"], features.terms, features.marks, labels)
        found |= zip(frequencies.COLUMNS, columns.T, strict=True)
        found["sender"], found["domain"] = history.run(state["history"], features.senders, labels).T
        found["neighbours"] = nearest.leanings(self._search(features, labels, search)[1])
        found |= features.traits
        return np.array([found[name] for name in combiner.EVIDENCE]).T.copy()


def _priors(counts: Array, labels: Array) -> Array:
    """The log-odds of spam just before each post, which the linear models then need not learn."""
    spam = counts[1] + np.cumsum(labels, dtype=int) - labels
    ham = counts.sum() + np.arange(len(labels)) - spam
    priors: Array = np.log((spam + 1) / (ham + 1))
    return priors
