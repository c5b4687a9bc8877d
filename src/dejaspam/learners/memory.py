"""The memory-based classifier: an exact search of every remembered post."""

import numpy as np

from dejaspam.kernels import Array
from dejaspam.learners.distances import Euclidean, Metric
from dejaspam.learners.neighbourhood import Neighbourhood, neighbourhood

_CELLS = 1 << 17  # Distances held at once.


class Memory:
    def __init__(
        self, metric: Metric, labels: Array, k: int, votes: str, ham_weight: float = 1
    ) -> None:
        self.metric = metric
        self.labels = labels
        self.k = k
        self.votes = votes
        self.ham_weight = ham_weight

    def scores(self, queries: Array) -> Array:
        size = max(1, _CELLS // len(self.labels))
        batches = (queries[start : start + size] for start in range(0, len(queries), size))
        found = (self.neighbourhood(self.metric.distances(batch)) for batch in batches)
        return np.concatenate(
            [self.within(bins, self.k).scores(self.votes, self.ham_weight) for bins in found]
        )

    def neighbourhood(self, distances: Array) -> Neighbourhood:
        return neighbourhood(distances, self.labels, self.k, self.metric.unit, self.metric.farthest)

    def within(self, bins: Neighbourhood, k: int) -> Neighbourhood:
        """The first paper's k counts distances. The second's, which is on numbers, counts posts."""
        return bins.nearest_posts(k) if isinstance(self.metric, Euclidean) else bins.nearest(k)

    def neighbours(self, query: Array) -> tuple[Array, Array]:
        """The rows in one query's neighbourhood and their distances, nearest first."""
        steps = self.metric.distances(query[None])
        distances = steps[0] * self.metric.unit
        rows = np.flatnonzero(
            distances <= self.within(self.neighbourhood(steps), self.k).reach()[0]
        )
        rows = rows[np.argsort(distances[rows], kind="stable")]
        return rows, distances[rows]

    def add(self, values: Array, spam: bool) -> None:
        self.metric.add(values)
        self.labels = np.append(self.labels, spam)
