"""Naive Bayes, for binary attributes (Androutsopoulos et al., 2000) and numeric ones."""

import numpy as np
from scipy.special import ndtr

from dejaspam.kernels import Array
from dejaspam.learners.scale import CLAMP

# The least mass of an interval, which one over eight deviations above the mean rounds to. The second
# paper's Weka has the same floor, and accuracy on Spambase moves by points with it.
_RAREST = 1e-75


class Bayes:
    """Binary attributes have Laplace estimates. A number is read to its attribute's precision,
    the mean gap between its values, and has the mass of that interval under a normal curve.
    """

    def __init__(self, values: Array, labels: Array, binary: Array, ham_weight: float) -> None:
        self._binary = binary
        self._bias = np.log(ham_weight)
        distinct = (np.unique(column) for column in values[:, ~binary].T)
        self._precision = np.ones(len(binary))
        self._precision[~binary] = [np.diff(it).mean() if len(it) > 1 else 0.01 for it in distinct]
        classes = [self._read(values[labels == label]) for label in (False, True)]
        self._sizes = np.array([[len(rows)] for rows in classes], float)
        self._sums = np.array([rows.sum(axis=0) for rows in classes])
        self._squares = np.array([(rows**2).sum(axis=0) for rows in classes])

    def scores(self, queries: Array) -> Array:
        prior = np.log((self._sizes[1] + 1) / (self._sizes[0] + 1)) - self._bias
        scores: Array = prior + self.evidence(queries).sum(axis=1)
        return scores.clip(-CLAMP, CLAMP)

    def evidence(self, queries: Array) -> Array:
        """ln(P(value | spam) / P(value | ham)) for each query and attribute."""
        read, binary, numeric = self._read(queries), self._binary, ~self._binary
        evidence = np.zeros(read.shape)
        if not self._sizes.all():  # One class alone says nothing of the other's attributes.
            return evidence
        ham, spam = ((self._sums + 1) / (self._sizes + 2))[:, binary]
        evidence[:, binary] = np.where(
            read[:, binary] > 0, np.log(spam / ham), np.log((1 - spam) / (1 - ham))
        )
        means = self._sums / self._sizes
        spreads = np.sqrt((self._squares / self._sizes - means**2).clip(min=0))
        spreads = np.maximum(spreads, self._precision / 6)[:, None, numeric]
        gaps = read[:, numeric] - means[:, None, numeric]
        half = self._precision[numeric] / 2
        masses = (ndtr((gaps + half) / spreads) - ndtr((gaps - half) / spreads)).clip(min=_RAREST)
        evidence[:, numeric] = np.log(masses[1] / masses[0])
        return evidence

    def add(self, values: Array, spam: bool) -> None:
        read = self._read(values)
        self._sizes[int(spam)] += 1
        self._sums[int(spam)] += read
        self._squares[int(spam)] += read**2

    def _read(self, values: Array) -> Array:
        read: Array = np.rint(values / self._precision) * self._precision
        return read
