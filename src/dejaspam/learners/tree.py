"""C4.5: a tree grown by gain ratio, then pruned by estimated errors with subtree raising."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dejaspam.kernels import Array
from dejaspam.learners.decisions import Decisions, Rule
from dejaspam.learners.splitting import DEEPEST, SLACK, Test, Training, estimated_errors


class _Fork(NamedTuple):
    """A node with a test. A leaf is `None`: the rows that reach it say all there is to say."""

    test: Test
    branches: tuple["_Fork | None", ...]


def c45(values: Array, labels: Array, ham_weight: float = 1) -> Decisions:
    training, rows = Training(values, labels, ham_weight), np.arange(len(values))
    root = _prune(_grow(training, rows, DEEPEST)[0], training, rows)[0]
    return Decisions(list(_leaves(root, training, rows)), ham_weight)


def _grow(training: Training, rows: Array, room: int) -> tuple[_Fork | None, float]:
    """A subtree and its training errors. One that does no better than a leaf is a leaf."""
    as_leaf = training.totals(rows).min()
    if test := room and training.best_test(rows):
        grown = [_grow(training, side, room - 1) for side in training.sides(test, rows)]
        if (errors := sum(errors for _, errors in grown)) < as_leaf - 1e-3:
            return _Fork(test, tuple(branch for branch, _ in grown)), errors
    return None, as_leaf


def _prune(node: _Fork | None, training: Training, rows: Array) -> tuple[_Fork | None, float]:
    """The best of a node, a leaf and its larger branch raised, with its estimated errors."""
    as_leaf = estimated_errors(training.totals(rows))
    if node is None:
        return None, as_leaf
    sides = training.sides(node.test, rows)
    pruned = [_prune(it, training, side) for it, side in zip(node.branches, sides, strict=True)]
    as_tree = sum(errors for _, errors in pruned)
    larger = pruned[int(training.totals(sides[1]).sum() > training.totals(sides[0]).sum())][0]
    as_raised = sum(estimated_errors(leaf.totals) for leaf in _leaves(larger, training, rows))
    if as_leaf <= min(as_tree, as_raised) + SLACK:
        return None, as_leaf
    if as_raised <= as_tree + SLACK:
        return _prune(larger, training, rows)
    return _Fork(node.test, tuple(branch for branch, _ in pruned)), as_tree


def _leaves(
    node: _Fork | None, training: Training, rows: Array, path: tuple[tuple[Test, bool], ...] = ()
) -> Iterator[Rule]:
    if node is None:
        yield Rule(path, training.totals(rows))
        return
    for above, side in enumerate(training.sides(node.test, rows)):
        yield from _leaves(node.branches[above], training, side, (*path, (node.test, bool(above))))
