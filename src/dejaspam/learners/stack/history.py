"""How a sender, or their domain, has behaved on the list."""

import math

import numpy as np

from dejaspam.kernels import Array, kernel

_MOST = 5  # Posts that count. Spam forges members, so no record earns a pass.


def empty(bits: int) -> Array:
    """Ham, spam, and whose they are. A newcomer takes over the row that they collide with."""
    return np.zeros((1 << bits, 3), np.uint32)


@kernel
def run(table: Array, keys: Array, labels: Array) -> Array:
    """ln((1 + spam) / (1 + ham)) for each key. With labels, each post is then learnt."""
    found = np.zeros(keys.shape)
    for post in range(len(keys)):
        for column in range(keys.shape[1]):
            key = keys[post, column]
            row = table[np.int64(key) & (len(table) - 1)]
            if key and row[2] == key:
                found[post, column] = math.log((1 + row[1]) / (1 + row[0]))
            if key and len(labels):
                if row[2] != key:
                    row[0], row[1], row[2] = 0, 0, key
                row[labels[post]] = min(row[labels[post]] + 1, _MOST)
    return found
