"""From the base learners' evidence to log-odds, fitted on out-of-sample evidence alone."""

from collections.abc import Mapping
from math import log1p

import numpy as np

from dejaspam.kernels import Array, kernel

# A view is one way of being spam. Its numbers are the weights that hold before there is any data.
PLAIN = {
    "grams": 0.35, "terms": 0.3, "heading": 0.4, "bayes": 2, "unfamiliar": 2, "neighbours": 4,
    "passage": 1.5, "marks": 0.7, "sender": 0.9, "domain": 0.7, "exclamations": 0.6,
    "brevity": 0.3, "shouting": 1.5, "quotes": 1, "replies": 2, "numbered": 0.8, "stranger": 0.5,
}  # fmt: skip
# Real posts' text is pasted around it.
PADDED = {
    "passage": 8, "heading": 0.55, "marks": 0.5, "sender": 1, "domain": 1, "replies": 2,
    "shouting": 1.5, "numbered": 0.5, "stranger": 0.5,
}  # fmt: skip
# It bears a member's name and replies into a thread.
FORGED = {
    "grams": 0.35, "terms": 0.35, "bayes": 3, "unfamiliar": 3, "neighbours": 2, "passage": 3,
    "marks": 0.7, "exclamations": 0.6, "brevity": 0.5, "quotes": 2,
}  # fmt: skip
# The list has seen no spam, so there is only being off topic and the general marks.
ODD = {
    "bayes": 4, "unfamiliar": 4, "neighbours": 4, "marks": 2.5, "sender": 0.4, "domain": 0.9,
    "exclamations": 0.8, "reader": 1, "brevity": 0.5, "shouting": 1.2, "quotes": 1.4,
    "replies": 1.7, "numbered": 1.5, "stranger": 0.6,
}  # fmt: skip
EVIDENCE = (*dict.fromkeys([*PLAIN, *ODD]), "support")

_LATITUDE = 0.25  # The prior's deviation, as a share of each weight.
_INTERCEPT = 2.0
_DISGUISE = -3.0  # About one spam in twenty is taken to wear each disguise.
_SPAM_SHARE = 0.02, 0.98  # An archive and a folder of junk say little of the mix that arrives.
_FALSE_HOLDS = 0.007
_LEAST_ODD = -3.0  # On a uniform list, the line is not so tight that any new topic crosses it.
_HALFWAY = 6  # With this much spam, what was learnt from it counts as much as oddness does.


def fit(ham: Array, spam: Array, counts: Array) -> Array:
    """The four views' weights, from recent rows of evidence. `counts` is all the ham and spam."""
    rows, labels = np.vstack([ham, spam]), np.arange(len(ham) + len(spam)) >= len(ham)
    importance = np.ones(len(rows))
    if len(ham) and len(spam):
        share = np.clip(counts[1] / counts.sum(), *_SPAM_SHARE)
        importance[~labels] = len(spam) * (1 - share) / (share * len(ham))
        importance /= importance.max()
    learnt = [_regress(rows, labels, importance, _weights(it)) for it in (PLAIN, PADDED, FORGED)]
    weights = np.array([*learnt, _weights(ODD)])
    weights[1:3, -1] += _DISGUISE
    if len(ham):  # The line goes where the archive's oddest posts are. Its first posts all were.
        oddness = ham[len(ham) // 4 :] @ weights[3, :-1]
        weights[3, -1] = -max(np.quantile(oddness, 1 - _FALSE_HOLDS) + 30 / len(ham), _LEAST_ODD)
    return weights


@kernel
def combine(evidence: Array, weights: Array, counts: Array) -> Array:
    """The log-odds of being spam in any way, as far as the examples can vouch for them."""
    ham, spam, say = counts[0], counts[1], trust(counts)
    most = min(min(log1p(spam / 4), 5) + 2 * log1p(ham / 15), 2 + 1.5 * log1p(spam))
    scores, views = np.empty(len(evidence)), np.empty(len(weights))
    for post, row in enumerate(evidence):
        for view in range(len(weights)):
            views[view] = weights[view, -1]
            for column in range(len(row)):
                views[view] += row[column] * weights[view, column]
        plain, padded, forged, odd = views
        score = say * np.logaddexp(np.logaddexp(plain, padded), forged) + (1 - say) * odd
        limit = most if score > 0 else 1 + 2 * log1p(ham / 5)
        score /= (1 + (score / limit) ** 6) ** (1 / 6)  # A soft limit, which keeps their order.
        # Near-certainty must come from the text alone, whoever sent it, and from words that more
        # than one spam has had, so that no one lesson gives it.
        scores[post] = min(score, max(min(6 + 25 * row[-1], forged - _DISGUISE), 5))
    return scores


@kernel
def trust(counts: Array) -> float:
    """The say that the learnt views have beside oddness, which needs an archive to be odd in."""
    return float(counts[1] ** 2 / (counts[1] ** 2 + min(_HALFWAY, counts[0]) ** 2))


def _weights(view: Mapping[str, float]) -> Array:
    """A weight for each kind of evidence, then the intercept."""
    return np.array([*(view.get(name, 0) for name in EVIDENCE), 0], float)


def _regress(rows: Array, labels: Array, importance: Array, prior: Array) -> Array:
    """Logistic regression under a normal prior, by Newton's method. A weight of 0 stays 0."""
    used = [*np.flatnonzero(prior), -1]
    inputs, means = np.column_stack([rows, np.ones(len(rows))])[:, used], prior[used]
    precision, fitted = np.append(_LATITUDE * means[:-1], _INTERCEPT) ** -2, means.copy()

    def loss(weights: Array) -> float:
        margins = np.where(labels, -1, 1) * (inputs @ weights)
        return float(importance @ np.logaddexp(0, margins) + precision @ (weights - means) ** 2 / 2)

    for _ in range(50):
        chance = (1 + np.tanh(inputs @ fitted / 2)) / 2
        slope = inputs.T @ (importance * (chance - labels)) + precision * (fitted - means)
        curve = (inputs.T * (importance * chance * (1 - chance))) @ inputs + np.diag(precision)
        step, before = np.linalg.solve(curve, slope), loss(fitted)
        if np.abs(step).max() < 1e-4:
            break
        while loss(fitted - step) > before + 1e-9:
            step /= 2
        fitted -= step
    weights = np.zeros(len(prior))
    weights[used] = fitted
    return weights
