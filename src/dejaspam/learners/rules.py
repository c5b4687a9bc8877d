"""PART: each rule is the largest leaf of a partial C4.5 tree (Frank and Witten, 1998)."""

import numpy as np

from dejaspam.kernels import Array
from dejaspam.learners.decisions import Decisions, Rule
from dejaspam.learners.splitting import DEEPEST, SLACK, Training, bits, estimated_errors


def part(values: Array, labels: Array, ham_weight: float = 1) -> Decisions:
    training, rows = Training(values, labels, ham_weight), np.arange(len(values))
    rules = []
    while len(rows):  # The last rule has no conditions, since every test leaves rows on both sides.
        rules.append(rule := _largest_leaf(training, rows, DEEPEST))
        rows = np.setdiff1d(rows, rule.covered(values, rows), assume_unique=True)
    return Decisions(rules, ham_weight)


def _largest_leaf(training: Training, rows: Array, room: int) -> Rule:
    """Expand the purer side first, and the other only if the first ends as a leaf."""
    leaf = Rule((), training.totals(rows))
    if not (test := room and training.best_test(rows)):
        return leaf
    sides = training.sides(test, rows)
    entropies = [bits(*totals) / totals.sum() for totals in map(training.totals, sides)]
    found: list[Rule] = []
    for above in (True, False) if entropies[1] < entropies[0] else (False, True):
        rule = _largest_leaf(training, sides[above], room - 1)
        found.append(Rule(((test, above), *rule.conditions), rule.totals))
        if rule.conditions:
            break
    else:
        as_tree = sum(estimated_errors(rule.totals) for rule in found)
        if estimated_errors(leaf.totals) <= as_tree + SLACK:
            return leaf
    return max(found, key=lambda rule: rule.totals.sum())
