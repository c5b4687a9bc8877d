"""Distances from new posts to remembered ones.

They are whole multiples of a small `unit`, so that equal distances are exactly equal.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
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

    def distances_by_count(self, queries: Array, counts: Iterable[int]) -> Iterator[Array]:
        """The distances over the first `count` attributes, for rising counts, each built on the last."""
        distances: Array = np.zeros((len(queries), len(self._totals)), np.int64)
        for start, end in pairwise([0, *counts]):
            columns, steps = self._columns[start:end], self.steps[start:end]
            present = np.ascontiguousarray(queries[:, start:end] != 0)
            distances += _overlap(present, columns, steps, _weigh(columns, steps))
            yield distances

    def add(self, values: Array) -> None:
        column = (values != 0).view(np.uint8)[:, None]
        self._columns = np.hstack([self._columns, column])
        self._totals = np.append(self._totals, _weigh(column, self.steps))


class Cosine:
    """1 − cosine between term frequencies, which `idf` scales by ln(posts / posts with the term)."""

    unit = 2.0**-36
    farthest = 1.0

    def __init__(self, values: Array, *, idf: bool) -> None:
        having = np.count_nonzero(values, axis=0).clip(min=1)
        self._scale = np.log(len(values) / having) if idf else np.ones(len(having))
        self._rows = self._normalised(values)

    def distances(self, queries: Array) -> Array:
        return _in_units(1 - self._normalised(queries) @ self._rows.T, self.unit)

    def add(self, values: Array) -> None:
        self._rows = np.vstack([self._rows, self._normalised(values[None])])

    def _normalised(self, values: Array) -> Array:
        scaled = values * self._scale
        rows: Array = scaled / np.linalg.norm(scaled, axis=1, keepdims=True).clip(min=1e-12)
        return rows


class Euclidean:
    """Weighted distance between numbers that are each divided by their range in training."""

    unit = 2.0**-36

    def __init__(self, values: Array, weights: Array) -> None:
        ranges = np.ptp(values.astype(float), axis=0)
        self._scale = np.sqrt(weights) / np.where(ranges > 0, ranges, np.inf)
        self._rows = values * self._scale
        self.farthest = float(np.sqrt(weights.sum()))

    def distances(self, queries: Array) -> Array:
        from scipy.spatial.distance import cdist

        return _in_units(cdist(queries * self._scale, self._rows), self.unit)

    def add(self, values: Array) -> None:
        self._rows = np.vstack([self._rows, values * self._scale])


def _in_units(distances: Array, unit: float) -> Array:
    steps: Array = np.rint(distances.clip(0, 1e6) / unit).astype(np.int64)
    return steps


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
