"""From settings to one of the papers' learners, fitted."""

import numpy as np

from dejaspam.filtering.settings import Learning, Recipe
from dejaspam.kernels import Array
from dejaspam.learners import weighting
from dejaspam.learners.bayes import Bayes
from dejaspam.learners.decisions import Decisions
from dejaspam.learners.distances import Cosine, Euclidean, Metric, Overlap
from dejaspam.learners.memory import Memory
from dejaspam.learners.rules import part
from dejaspam.learners.tree import c45

Learner = Memory | Bayes | Decisions


def training_rows(labels: Array, recipe: Recipe) -> Array:
    """Every row, or with `downsample` an evenly spread 1/λ of the class that is cheaper to miss."""
    if recipe.learning.bias != "downsample":
        return np.arange(len(labels))
    thinned = labels if recipe.cost >= 1 else ~labels
    rows, ratio = np.flatnonzero(thinned), max(recipe.cost, 1 / recipe.cost)
    kept = rows[np.arange(0, len(rows), ratio).astype(int)]
    return np.union1d(np.flatnonzero(~thinned), kept)


def fit_learner(recipe: Recipe, values: Array, labels: Array, terms: int) -> Learner:
    """`terms` is how many of the first columns are terms. The rest are numbers."""
    learning = recipe.learning
    ham_weight = float(recipe.cost) if learning.bias == "weight" else 1.0
    if learning.method == "memory":
        metric = _metric(learning, values, labels, terms)
        return Memory(metric, labels, learning.k, learning.votes, ham_weight)
    if learning.method == "bayes":
        binary = (np.arange(values.shape[1]) < terms) & (learning.values == "binary")
        return Bayes(values, labels, binary, ham_weight)
    grow = c45 if learning.method == "tree" else part
    return grow(values.astype(np.float32, copy=False), labels, ham_weight)


def _metric(learning: Learning, values: Array, labels: Array, terms: int) -> Metric:
    weigh = weighting.WEIGHTINGS[learning.weighting]
    if terms < values.shape[1]:  # A number is weighed by whether it is above its mean.
        return Euclidean(values, weigh(weighting.tables_of(values > values.mean(axis=0), labels)))
    if learning.values == "binary":
        return Overlap(values, weigh(weighting.tables_of(values, labels)))
    return Cosine(values, idf=learning.values == "tfidf")
