"""How much a binary attribute says about the label (Sakkis et al., sections 3 and 6.1).

Each measure takes contingency tables of shape (attributes, absent or present, ham or spam).
"""

from collections.abc import Callable

import numpy as np

from dejaspam.kernels import Array

FEWEST_MESSAGES = 4
_M = 1.0  # The paper leaves m open. One virtual message is the least that smooths.


def contingency(in_ham: Array, in_spam: Array, labels: Array) -> Array:
    """Tables from the number of ham and spam messages that have each attribute."""
    present = np.stack([in_ham, in_spam], axis=-1).astype(float)
    return np.stack([np.bincount(labels, minlength=2) - present, present], axis=1)


def tables_of(present: Array, labels: Array) -> Array:
    return contingency(present[~labels].sum(axis=0), present[labels].sum(axis=0), labels)


def best_attributes(tables: Array, count: int) -> Array:
    """The `count` attributes of most information gain, best first, of those in enough messages."""
    candidates = np.flatnonzero(tables[:, 1].sum(axis=1) >= FEWEST_MESSAGES)
    gain = estimated_gain(tables[candidates])
    return candidates[np.argsort(-gain, kind="stable")[:count]]


def estimated_gain(tables: Array) -> Array:
    """Information gain from m-estimates of the four joint probabilities, with a uniform prior."""
    return information_gain(tables + _M / 4)


def information_gain(tables: Array) -> Array:
    """H(C) + H(X) − H(X, C), in bits: the paper's equation 1."""
    joint = _entropy(tables.reshape(-1, 4))
    gain: Array = _entropy(tables.sum(axis=1)) + _entropy(tables.sum(axis=2)) - joint
    return gain.clip(min=0)


def gain_ratio(tables: Array) -> Array:
    """Information gain over the attribute's own entropy (Quinlan, 1986)."""
    return _divide(information_gain(tables), _entropy(tables.sum(axis=2)))


def chi_squared(tables: Array) -> Array:
    """Σ (observed − expected)² / expected."""
    margins = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True)
    expected = margins / tables.sum(axis=(1, 2), keepdims=True)
    statistic: Array = _divide((tables - expected) ** 2, expected).sum(axis=(1, 2))
    return statistic


def shared_variance(tables: Array) -> Array:
    """χ² / (N × (min(classes, values) − 1)), which for two of each is χ² / N."""
    return _divide(chi_squared(tables), tables.sum(axis=(1, 2)))


WEIGHTINGS: dict[str, Callable[[Array], Array]] = {
    "equal": lambda tables: np.ones(len(tables)),
    "ig": information_gain,
    "gain-ratio": gain_ratio,
    "chi-squared": chi_squared,
    "shared-variance": shared_variance,
}


def _entropy(counts: Array) -> Array:
    shares = _divide(counts, counts.sum(axis=1, keepdims=True))
    bits: Array = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
    return bits


def _divide(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.inf)
