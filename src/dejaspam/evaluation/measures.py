"""Cost-sensitive measures (Sakkis et al., section 5)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dejaspam.kernels import Array


@dataclass(frozen=True)
class Measures:
    recall: float
    precision: float  # 0 when nothing is stopped.
    wacc: float
    werr: float
    baseline_wacc: float  # With no filter at all.
    tcr: float  # Infinite when there are no errors.
    false_positives: int
    false_negatives: int


def measure(labels: Sequence[Array], stopped: Sequence[Array], cost: float) -> Measures:
    """From each fold's labels and decisions. TCR is the baseline's WErr over the folds' mean."""
    ham, spam, blocked, missed = np.array(
        [
            [np.sum(~it), np.sum(it), np.sum(stop & ~it), np.sum(it & ~stop)]
            for it, stop in zip(labels, stopped, strict=True)
        ]
    ).T
    werr = float(np.mean((cost * blocked + missed) / (cost * ham + spam)))
    baseline = float(np.mean(spam / (cost * ham + spam)))
    caught = int(spam.sum() - missed.sum())
    return Measures(
        recall=caught / max(int(spam.sum()), 1),
        precision=caught / max(caught + int(blocked.sum()), 1),
        wacc=1 - werr,
        werr=werr,
        baseline_wacc=1 - baseline,
        tcr=baseline / werr if werr else math.inf,
        false_positives=int(blocked.sum()),
        false_negatives=int(missed.sum()),
    )


def errors_by_threshold(labels: Array, scores: Array) -> tuple[Array, Array]:
    """False positives and false negatives at every threshold, from the lowest up."""
    levels, ranks = np.unique(scores, return_inverse=True)
    ham, spam = (np.bincount(ranks[it] + 1, minlength=len(levels) + 1) for it in (~labels, labels))
    return ham.sum() - ham.cumsum(), spam.cumsum()


def misordered(labels: Array, scores: Array) -> float:
    """1 − AUC: the chance that a ham outscores a spam, with ties counting half."""
    blocked, missed = errors_by_threshold(labels, scores)
    pairs = int(blocked[0] * missed[-1])
    return float(np.trapezoid(blocked, missed)) / pairs if pairs else math.nan


def least_cost(labels: Array, scores: Array, cost: float) -> float:
    """The least λ × false positives + false negatives that any threshold gives."""
    blocked, missed = errors_by_threshold(labels, scores)
    return float((cost * blocked + missed).min())
