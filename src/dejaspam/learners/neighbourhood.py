"""The posts at the k nearest distinct distances, and their vote (Sakkis et al., 4 and 6.2)."""

from typing import NamedTuple

import numpy as np

from dejaspam.kernels import Array, kernel
from dejaspam.learners.scale import log_odds

_FAR = np.iinfo(np.int64).max


class Neighbourhood(NamedTuple):
    """For each query, a bin for each distance, nearest first. Bins left over are empty."""

    distances: Array  # (queries, k)
    counts: Array  # (queries, k, ham or spam)
    farthest: float

    def nearest(self, k: int) -> "Neighbourhood":
        return Neighbourhood(self.distances[:, :k], self.counts[:, :k], self.farthest)

    def nearest_posts(self, k: int) -> "Neighbourhood":
        """Just the k nearest posts and any that tie with them, which is the second paper's k."""
        sizes = self.counts.sum(axis=2, keepdims=True)
        return self._replace(counts=self.counts * (sizes.cumsum(axis=1) - sizes < k))

    def reach(self) -> Array:
        """The distance of each query's farthest neighbour."""
        reach: Array = (self.distances * self.counts.any(axis=2)).max(axis=1, keepdims=True)
        return reach

    def scores(self, votes: str, ham_weight: float = 1) -> Array:
        """Log-odds from `majority`, `linear` (d_max − d), `1/d^N` or `dudani` votes."""
        totals = (self._weights(votes)[:, :, None] * self.counts).sum(axis=1)
        return log_odds(totals * [ham_weight, 1])

    def _weights(self, votes: str) -> Array:
        if votes == "majority":
            return np.ones_like(self.distances)
        distances, first = self.distances, self.distances[:, :1]
        with np.errstate(divide="ignore", invalid="ignore"):
            if votes == "linear":
                weights = (self.farthest - distances).clip(min=0)
            elif votes == "dudani":  # From 1 at the nearest to 0 at the farthest (Dudani, 1976).
                span = self.reach() - first
                weights = np.where(span > 0, 1 - (distances - first) / span, 1).clip(min=0)
            else:  # Relative to the nearest, which keeps the ratio and cannot overflow.
                weights = (first / distances) ** int(votes.partition("^")[2] or 1)
        # Where there are identical neighbours, they alone vote.
        return np.where(first == 0, distances == 0, weights)


def neighbourhood(
    distances: Array, labels: Array, k: int, unit: float, farthest: float
) -> Neighbourhood:
    edges, counts = _bins(distances, labels.view(np.uint8), k)
    return Neighbourhood(edges * unit, counts, farthest)


@kernel
def _bins(distances: Array, labels: Array, k: int) -> tuple[Array, Array]:
    edges = np.full((len(distances), k), _FAR, np.int64)
    counts = np.zeros((len(distances), k, 2), np.int32)
    for query in range(len(distances)):
        row, edge, count = distances[query], edges[query], counts[query]
        reach = edge[k - 1]
        for post in range(len(row)):
            if row[post] > reach:
                continue
            place = 0
            while edge[place] < row[post]:
                place += 1
            if edge[place] > row[post]:
                for later in range(k - 1, place, -1):
                    edge[later] = edge[later - 1]
                    count[later, 0], count[later, 1] = count[later - 1, 0], count[later - 1, 1]
                edge[place], count[place, 0], count[place, 1] = row[post], 0, 0
                reach = edge[k - 1]
            count[place, labels[post]] += 1
    return edges, counts
