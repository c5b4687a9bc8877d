"""The one scale that every method scores on."""

import numpy as np

from dejaspam.kernels import Array

CLAMP = 50.0


def log_odds(weights: Array) -> Array:
    """ln(W_spam / W_ham) for rows of (W_ham, W_spam), clamped. No weight on either side gives 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.log(weights[..., 1] / weights[..., 0])
    scores: Array = np.nan_to_num(odds).clip(-CLAMP, CLAMP)
    return scores
