"""Scoring by a list of rules, which is also what a tree's leaves are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dejaspam.kernels import Array
from dejaspam.learners.scale import log_odds
from dejaspam.learners.splitting import Test


class Rule(NamedTuple):
    conditions: tuple[tuple[Test, bool], ...]  # Each test, and whether the value is above it.
    totals: Array  # The weight of ham and of spam that it covers.

    def covered(self, values: Array, rows: Array) -> Array:
        for test, above in self.conditions:
            if not len(rows := rows[test.above(values, rows) == above]):
                break
        return rows


class Decisions:
    def __init__(self, rules: Sequence[Rule], ham_weight: float) -> None:
        self.rules = rules
        self._weights = ham_weight, 1.0

    def fired(self, queries: Array) -> Array:
        """The number of the first rule that covers each query."""
        fired = np.full(len(queries), -1)
        for number, rule in enumerate(self.rules):
            if not len(left := np.flatnonzero(fired < 0)):
                break
            fired[rule.covered(queries, left)] = number
        return fired

    def scores(self, queries: Array) -> Array:
        """The fired rule's Laplace estimate, so that a small pure leaf is not certainty."""
        return log_odds(np.array([rule.totals for rule in self.rules])[self.fired(queries)] + 1)

    def add(self, values: Array, spam: bool) -> None:
        self.rules[self.fired(values[None])[0]].totals[int(spam)] += self._weights[spam]
