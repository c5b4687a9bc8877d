import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from dejaspam import Filter
from dejaspam.evaluation.corpora import Corpus
from dejaspam.evaluation.folds import folds_of, stratified
from dejaspam.evaluation.measures import least_cost, measure, misordered
from dejaspam.evaluation.study import Run, Study
from dejaspam.evaluation.sweeps import grid, stable
from dejaspam.filtering.settings import Learning
from dejaspam.mail.post import read_post
from tests.kit import ARCHIVE, JUNK, scores, teach

ROWS = [("ham", raw) for raw in ARCHIVE] + [("spam", raw) for raw in JUNK]
SAMPLE = Corpus.of((label, read_post(raw)) for label, raw in ROWS)


def test_measures_follow_the_first_paper():
    labels = [np.array([0, 0, 1, 1], bool), np.array([0, 0, 0, 1], bool)]
    stopped = [np.array([1, 0, 1, 0], bool), np.array([0, 0, 0, 1], bool)]
    found = measure(labels, stopped, 9)
    assert (found.recall, found.precision) == (2 / 3, 2 / 3)
    assert (found.false_positives, found.false_negatives) == (1, 1)
    assert found.werr == (10 / 20 + 0 / 28) / 2
    assert found.tcr == pytest.approx((2 / 20 + 1 / 28) / 2 / found.werr)
    assert measure(labels, labels, 9).tcr == math.inf


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5))))
def test_auc_and_least_cost_equal_the_obvious_ways(rows):
    labels, found = map(np.array, zip(*[*rows, (False, 1), (True, 1)], strict=True))
    assert misordered(labels, found) == pytest.approx(1 - roc_auc_score(labels, found))
    costs = [9 * sum((found > t) & ~labels) + sum((found <= t) & labels) for t in range(-1, 6)]
    assert least_cost(labels, found, 9) == min(costs)


def test_folds_are_stratified_and_seeded():
    labels, alone = np.arange(103) < 31, np.arange(103)
    parts = stratified(labels, alone, 10, 1)
    assert np.ptp(np.bincount(parts[labels])) == np.ptp(np.bincount(parts[~labels])) == 1
    assert (parts == stratified(labels, alone, 10, 1)).all()
    assert (parts != stratified(labels, alone, 10, 2)).any()


def test_duplicates_stay_in_one_fold_on_request():
    doubled = Corpus(np.tile(SAMPLE.labels, 2), [*SAMPLE.posts] * 2)
    for train, test in folds_of(doubled, 5, group_duplicates=True):
        assert not set(train % len(ROWS)) & set(test % len(ROWS))


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "memory", "votes": "linear"},
        {"method": "memory", "values": "tfidf", "votes": "dudani", "phrases": True},
        {"method": "memory", "features": "both", "traits": True, "bias": "weight"},
        {"method": "bayes", "features": "both", "heuristics": "extended"},
        {"method": "tree", "bias": "weight"},
        {"method": "rules", "features": "heuristics"},
    ],
)
def test_a_sweep_scores_as_the_live_filter_does(settings):
    folds = folds_of(SAMPLE, 3)
    learnings = grid(Learning().changed(settings), {"attributes": [10, 30], "k": [2, 9]})
    with Filter(":memory:") as live:
        teach(live, [ROWS[row] for row in folds[0].train])
        for run in Study(SAMPLE, folds).runs(learnings, [9]):
            sizes = {"k": run.learning.k, "attributes": run.learning.attributes}
            expected = scores(
                live, [ROWS[row][1] for row in folds[0].test], cost=9, **settings, **sizes
            )
            assert run.scores[0] == pytest.approx(expected, abs=1e-5)


def test_test_labels_never_reach_the_fit():
    fold = folds_of(SAMPLE, 3)[0]
    flipped = SAMPLE.labels ^ np.isin(np.arange(len(ROWS)), fold.test)
    first, second = (
        Study(it, [fold]).run(method="memory", attributes=10).scores[0]
        for it in (SAMPLE, replace(SAMPLE, labels=flipped))
    )
    assert (first == second).all()


def test_a_plateau_is_recommended_over_a_peak():
    labels = np.arange(40) < 20
    runs = [
        Run(Learning(attributes=count), 1, [labels], [np.where(np.arange(40) < caught, 1.0, -1.0)])
        for count, caught in enumerate([5, 19, 5, 14, 15, 14, 5], 1)
    ]
    assert stable(runs)[0].learning.attributes == 5
