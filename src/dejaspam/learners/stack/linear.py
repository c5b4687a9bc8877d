"""Logistic regression on hashed features, learnt in one pass with AdaGrad (Duchi et al., 2011)."""

import math

import numpy as np

from dejaspam.kernels import Array, Sets, kernel

_RATE = 1.0
_DAMPING = 1e-4


def empty(bits: int) -> Array:
    """Each feature's weight and summed squared gradient."""
    return np.zeros((1 << bits, 2), np.float32)


@kernel
def run(table: Array, features: Sets, labels: Array, priors: Array) -> Array:
    """Each post's log-likelihood ratio. With labels, each is learnt just after it is scored."""
    mask, scores = len(table) - 1, np.zeros(len(features.edges) - 1)
    for post in range(len(scores)):
        hashes = features.hashes[features.edges[post] : features.edges[post + 1]]
        value, total = 1 / math.sqrt(len(hashes) + 10), np.float32(0)
        for feature in hashes:
            total += table[feature & mask, 0]
        scores[post] = total * value
        if len(labels):
            error = labels[post] - 1 / (1 + math.exp(-scores[post] - priors[post]))
            if abs(error) > 1e-3:  # Most posts are plain, and not worth a step.
                step = np.float32(error * value)
                for feature in hashes:
                    cell = feature & mask
                    table[cell, 1] += step * step
                    table[cell, 0] += _RATE * step / math.sqrt(table[cell, 1] + _DAMPING)
    return scores
