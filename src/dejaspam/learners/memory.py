"""The memory-based classifier: an exact search of every remembered post."""

import numpy as np

from dejaspam.kernels import Array
from dejaspam.learners.distances import Metric
from dejaspam.learners.neighbourhood import Neighbourhood, neighbourhood

_CELLS = 1 << 17  # Distances held at once.


class Memory:
    def __init__(self, metric: Metric, labels: Array, k: int, votes: str) -> None:
        self.metric = metric
        self.labels = labels
        self.k = k
        self.votes = votes

    def scores(self, queries: Array) -> Array:
        size = max(1, _CELLS // len(self.labels))
        batches = (queries[start : start + size] for start in range(0, len(queries), size))
        found = (self.neighbourhood(self.metric.distances(batch)) for batch in batches)
        return np.concatenate([bins.scores(self.votes) for bins in found])

    def neighbourhood(self, distances: Array) -> Neighbourhood:
        return neighbourhood(distances, self.labels, self.k, self.metric.unit, self.metric.farthest)

    def neighbours(self, query: Array) -> tuple[Array, Array]:
        """The rows in one query's neighbourhood and their distances, nearest first."""
        steps = self.metric.distances(query[None])
        distances = steps[0] * self.metric.unit
        rows = np.flatnonzero(distances <= self.neighbourhood(steps).distances[0, -1])
        rows = rows[np.argsort(distances[rows], kind="stable")]
        return rows, distances[rows]

    def add(self, values: Array, spam: bool) -> None:
        self.metric.add(values)
        self.labels = np.append(self.labels, spam)
