"""Distances from new posts to remembered ones.

They are whole multiples of a small `unit`, so that equal distances are exactly equal.
"""

from typing import Protocol

import numpy as np

from dejaspam.kernels import Array, kernel

_STEPS = 1 << 38  # In the heaviest weight. Sums over 8,000 attributes are then exact as floats.


class Metric(Protocol):
    unit: float
    farthest: float  # The greatest distance there can be.

    def distances(self, queries: Array) -> Array:
        """Integers, with a row for each query and a column for each remembered post."""

    def add(self, values: Array) -> None: ...


class Overlap:
    """The summed weights of the binary attributes that differ (Sakkis et al., equation 5)."""

    def __init__(self, values: Array, weights: Array) -> None:
        self.unit = float(weights.max(initial=0)) / _STEPS or 1.0
        self.steps = np.rint(weights / self.unit).astype(np.int64)
        self.farthest = float(self.steps.sum()) * self.unit
        self._columns = np.ascontiguousarray(values.T != 0).view(np.uint8)
        self._totals = _weigh(self._columns, self.steps)

    def distances(self, queries: Array) -> Array:
        return _overlap(np.ascontiguousarray(queries != 0), self._columns, self.steps, self._totals)

    def add(self, values: Array) -> None:
        column = (values != 0).view(np.uint8)[:, None]
        self._columns = np.hstack([self._columns, column])
        self._totals = np.append(self._totals, _weigh(column, self.steps))


@kernel
def _weigh(columns: Array, steps: Array) -> Array:
    totals = np.zeros(columns.shape[1], np.int64)
    for attribute in range(len(steps)):
        for post in range(len(totals)):
            totals[post] += steps[attribute] * columns[attribute, post]
    return totals


@kernel
def _overlap(queries: Array, columns: Array, steps: Array, totals: Array) -> Array:
    """Start from the distance to an empty post, and correct it for each word that the query has."""
    distances = np.empty((len(queries), len(totals)), np.int64)
    for query in range(len(queries)):
        row = distances[query]
        for post in range(len(row)):
            row[post] = totals[post]
        for attribute in range(len(steps)):
            if queries[query, attribute]:
                column, step = columns[attribute], steps[attribute]
                for post in range(len(row)):
                    row[post] += -step if column[post] else step
    return distances
