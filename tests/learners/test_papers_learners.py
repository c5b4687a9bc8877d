import math

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_distances
from sklearn.naive_bayes import BernoulliNB

from dejaspam.features.heuristics import spambase_heuristics
from dejaspam.learners.bayes import Bayes
from dejaspam.learners.distances import Cosine
from dejaspam.learners.neighbourhood import Neighbourhood
from dejaspam.learners.rules import part
from dejaspam.learners.splitting import estimated_errors
from dejaspam.learners.tree import c45
from dejaspam.mail.post import Post
from tests.kit import HAM, LIST, SPAM

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.integers(0, 6, (400, 4)).astype(np.float32)
LABELS = (VALUES[:, 0] > 2) & (VALUES[:, 1] <= 3)


def test_the_nine_heuristics_are_spambases():
    found = spambase_heuristics(Post(subject="WIN $5!!", text="Go (NOW); #"))
    assert found == [5, 5, 0, 10, 5, 5, 7 / 3, 3, 7]


def test_binary_bayes_equals_scikit_learns():
    present = VALUES > 2
    ours = Bayes(present[:-1], LABELS[:-1], np.ones(4, bool), 1)
    ours.add(present[-1], LABELS[-1])
    prior = (np.bincount(LABELS) + 1) / (len(LABELS) + 2)
    theirs = BernoulliNB(class_prior=prior).fit(present, LABELS).predict_log_proba(present)
    assert ours.scores(present) == pytest.approx(theirs[:, 1] - theirs[:, 0])


def test_cosine_distance_scales_by_idf():
    metric = Cosine(VALUES, idf=True)
    scaled = VALUES * np.log(len(VALUES) / (VALUES > 0).sum(axis=0))
    assert metric.distances(VALUES[:5]) * metric.unit == pytest.approx(
        cosine_distances(scaled[:5], scaled), abs=1e-8
    )


def test_dudanis_votes_fall_from_the_nearest_to_the_farthest():
    bins = Neighbourhood(np.array([[2.0, 3.0, 6.0]]), np.array([[[1, 0], [0, 2], [9, 0]]]), 10)
    assert bins.scores("dudani") == pytest.approx([math.log(2 * 0.75)])


def test_error_estimates_are_quinlans():
    assert estimated_errors(np.array([6, 0])) / 6 == pytest.approx(0.206, abs=1e-3)
    assert estimated_errors(np.array([15, 1])) / 16 == pytest.approx(0.157, abs=3e-3)


@pytest.mark.parametrize("fit", [c45, part])
def test_pruning_leaves_the_concept_and_not_the_noise(fit):
    learner = fit(VALUES, LABELS ^ (np.arange(400) % 40 == 0))
    assert ((learner.scores(VALUES) > 0) == LABELS).all()
    assert len(learner.rules) <= 6


@pytest.mark.parametrize("fit", [c45, part])
def test_a_weight_is_as_good_as_repeating_rows(fit):
    noisy = LABELS ^ (np.arange(400) % 7 == 0)
    rows = np.repeat(np.arange(400), np.where(noisy, 1, 9))
    assert fit(VALUES, noisy, 9).scores(VALUES) == pytest.approx(
        fit(VALUES[rows], noisy[rows]).scores(VALUES)
    )


@pytest.mark.parametrize(("method", "ending"), [("tree", "The leaf covers"), ("rules", "Rule ")])
def test_explain_gives_the_path_or_the_rule(taught, method, ending):
    *tests, last = taught.explain(LIST, HAM, method=method).steps
    assert tests[0].startswith(('has "', 'lacks "'))
    assert last.startswith(ending)


def test_a_biased_model_decides_at_zero(taught):
    plain = taught.check(LIST, SPAM, method="bayes", attributes=3, cost=99)
    biased = taught.check(LIST, SPAM, method="bayes", attributes=3, cost=99, bias="weight")
    assert biased.score == pytest.approx(plain.score - math.log(99))
    assert 0 < biased.score < math.log(99)
    assert biased.verdict == plain.verdict == "spam"
