"""What C4.5 and PART share: the choice of a test, and the estimate of errors (Quinlan, 1993)."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dejaspam.kernels import Array, kernel

SLACK = 0.1  # C4.5 takes the simpler tree unless it is worse by this many errors.
DEEPEST = 200

_FEWEST = 2.0  # On each side of a test.
_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)


class Test(NamedTuple):
    attribute: int
    threshold: float

    def above(self, values: Array, rows: Array) -> Array:
        above: Array = values[rows, self.attribute] > self.threshold
        return above


class Training:
    """Weighted rows, with each value replaced by its rank so that a node needs no sorting."""

    def __init__(self, values: Array, labels: Array, ham_weight: float) -> None:
        self.values = values
        self._labels = labels.view(np.uint8)
        self._weights = np.array([ham_weight, 1.0])
        self._levels = [np.unique(column) for column in values.T]
        self._starts = np.cumsum([0, *map(len, self._levels)])
        self._ranks = np.empty(values.shape, np.int32)
        for attribute, levels in enumerate(self._levels):
            ranks = np.searchsorted(levels, values[:, attribute])
            self._ranks[:, attribute] = self._starts[attribute] + ranks

    def totals(self, rows: Array) -> Array:
        """The weight of ham and of spam among `rows`."""
        totals: Array = np.bincount(self._labels[rows], minlength=2) * self._weights
        return totals

    def sides(self, test: Test, rows: Array) -> tuple[Array, Array]:
        above = test.above(self.values, rows)
        return rows[~above], rows[above]

    def best_test(self, rows: Array) -> Test | None:
        """The best gain ratio among tests of at least average gain, if any test gains."""
        totals = self.totals(rows)
        if not totals.all() or totals.sum() < 2 * _FEWEST:
            return None
        gains, ratios, cuts = _thresholds(
            self._ranks, self._labels, rows, self._starts, self._weights
        )
        if not (useful := gains > 1e-6).any():
            return None
        attribute = int(np.argmax(ratios * (useful & (gains >= gains[useful].mean() - 1e-3))))
        levels = self._levels[attribute]
        # The threshold is the greatest value ever seen that is not past the middle of the gap.
        middle = levels[cuts[attribute]].astype(float).mean()
        return Test(attribute, float(levels[np.searchsorted(levels, middle, "right") - 1]))


def estimated_errors(totals: Array) -> float:
    """A leaf's errors at the upper limit of the 25% confidence interval on its error rate."""
    size, errors = float(totals.sum()), float(totals.min())
    if size == 0:
        return 0.0
    if errors >= 1:
        return _upper_limit(size, errors)
    faultless: float = size * (1 - _CONFIDENCE ** (1 / size))  # The exact binomial limit.
    return faultless + errors * (_upper_limit(size, 1) - faultless)


def _upper_limit(size: float, errors: float) -> float:
    if errors + 0.5 >= size:
        return size
    rate = (errors + 0.5) / size
    spread = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    return size * (rate + _Z**2 / (2 * size) + spread) / (1 + _Z**2 / size)


@kernel
def bits(first: float, second: float) -> float:
    """The entropy of a two-way division, times its size."""
    if first <= 1e-9 or second <= 1e-9:
        return 0.0
    size = first + second
    return first * math.log2(size / first) + second * math.log2(size / second)


@kernel
def _thresholds(
    ranks: Array, labels: Array, rows: Array, starts: Array, weights: Array
) -> tuple[Array, Array, Array]:
    """For each attribute's best threshold: its gain, its gain ratio and the ranks on either side."""
    count = len(starts) - 1
    tally = np.zeros((starts[count], 2))
    ham = spam = 0.0
    for row in rows:
        label = labels[row]
        ham, spam = ham + (1 - label) * weights[0], spam + label * weights[1]
        for attribute in range(count):
            tally[ranks[row, attribute], label] += weights[label]
    size, before = ham + spam, bits(ham, spam)
    gains, ratios, cuts = np.zeros(count), np.zeros(count), np.zeros((count, 2), np.int64)
    for attribute in range(count):
        first, levels = starts[attribute], starts[attribute + 1] - starts[attribute]
        fewest = _FEWEST if levels == 2 else min(max(0.05 * size, _FEWEST), 25.0)
        low_ham = low_spam = best = best_low = 0.0
        tried = previous = 0
        for rank in range(levels):
            if tally[first + rank, 0] + tally[first + rank, 1] == 0:
                continue
            low = low_ham + low_spam
            if low >= fewest - 1e-6 and size - low >= fewest - 1e-6:
                tried += 1
                gain = before - bits(low_ham, low_spam) - bits(ham - low_ham, spam - low_spam)
                if gain > best + 1e-9:
                    best, best_low = gain, low
                    cuts[attribute, 0], cuts[attribute, 1] = previous, rank
            low_ham, low_spam = low_ham + tally[first + rank, 0], low_spam + tally[first + rank, 1]
            previous = rank
        if best > 0:
            best -= math.log2(tried)  # The cost of naming a threshold (Quinlan, 1996).
            gains[attribute], ratios[attribute] = (
                best / size,
                best / bits(best_low, size - best_low),
            )
    return gains, ratios, cuts
