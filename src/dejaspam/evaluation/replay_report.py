"""What a replay means for a list's owner."""

from collections.abc import Sequence

import numpy as np

from dejaspam.evaluation.measures import errors_by_threshold, measure, misordered
from dejaspam.evaluation.replay import Outcome
from dejaspam.evaluation.report import Figure, Section, Table
from dejaspam.filtering.settings import Learning, Recipe
from dejaspam.kernels import Array

_RUNGS = ("tag or hold", 1), ("hold", 9), ("return", 9), ("hold", 999), ("discard", 999)


def summary(outcomes: Sequence[Outcome]) -> str:
    labels, scores = _arrays(outcomes)
    counted = f"{np.sum(~labels):,} real posts and {np.sum(labels):,} spam, each scored before it was learnt."
    both = labels.any() and not labels.all()
    return f"{counted} 1 − AUC is {misordered(labels, scores):.4%}." if both else counted


def actions(outcomes: Sequence[Outcome]) -> Table:
    labels, scores = _arrays(outcomes)
    calibrated, rows = np.array([it.verdict.calibrated for it in outcomes]), []
    for action, cost in _RUNGS:
        stopped = scores > Recipe(Learning()).threshold(cost)
        found = measure([labels], [stopped if "hold" in action else stopped & calibrated], cost)
        counts = found.false_positives, found.false_negatives
        rows.append([action, cost, *counts, f"{found.recall:.1%}", f"{found.tcr:.2f}"])
    headings = ["Action", "λ", "Real posts stopped", "Spam let through", "Spam stopped", "TCR"]
    return Table("actions", "What each action would have done", headings, rows)


def stopped_posts(outcomes: Sequence[Outcome]) -> Table:
    wronged = [it for it in outcomes if it.label == "ham" and it.verdict.action != "pass"]
    wronged.sort(key=lambda it: -it.verdict.score)
    rows = [[f"{v.score:.2f}", v.source, sender, v.subject] for _, sender, v in wronged]
    headings = ["Score", "Source", "Sender", "Subject"]
    return Table("stopped", "Real posts that would have been stopped", headings, rows)


def sections(outcomes: Sequence[Outcome]) -> list[Section]:
    labels, scores = _arrays(outcomes)
    figures = _roc(labels, scores), _learning(labels, scores), _calibration(labels, scores)
    drawn = [it for it in figures if it.curves]
    return [
        Section("Results", summary(outcomes), [actions(outcomes), *drawn, stopped_posts(outcomes)])
    ]


def _roc(labels: Array, scores: Array) -> Figure:
    blocked, missed = errors_by_threshold(labels, scores)
    shown = (blocked > 0) & (missed > 0)
    x, y = (100 * it[shown] / max(it.max(), 1) for it in (blocked, missed))
    curves = {"every threshold": (x.tolist(), y.tolist())} if shown.any() else {}
    return Figure(
        "roc", "ROC", "% of real posts stopped", "% of spam let through", curves, "loglog"
    )


def _learning(labels: Array, scores: Array) -> Figure:
    ends = np.unique(np.linspace(1, len(labels), 200).astype(int))
    errors = {"real posts held": (scores > 0) & ~labels, "spam missed": (scores <= 0) & labels}
    curves = {name: (ends.tolist(), it.cumsum()[ends - 1].tolist()) for name, it in errors.items()}
    return Figure("learning", "Learning, at λ = 1", "posts", "errors so far", curves)


def _calibration(labels: Array, scores: Array) -> Figure:
    chances = 1 / (1 + np.exp(-scores))
    bins = np.digitize(chances, [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
    said, found = ([it[bins == n].mean() for n in np.unique(bins)] for it in (chances, labels))
    curves = {"this replay": (said, found), "perfect": ([0, 1], [0, 1])}
    return Figure(
        "calibration", "Calibration", "chance of spam by the score", "share that was spam", curves
    )


def _arrays(outcomes: Sequence[Outcome]) -> tuple[Array, Array]:
    labels = np.array([it.label == "spam" for it in outcomes])
    return labels, np.array([it.verdict.score for it in outcomes])
