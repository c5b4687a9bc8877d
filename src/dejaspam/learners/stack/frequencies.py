"""What follows from how many ham and spam have had each term."""

import math

import numpy as np

from dejaspam.kernels import Array, Sets, kernel

COLUMNS = "bayes", "unfamiliar", "passage", "marks", "support"

_STRENGTH = np.float32(0.5)  # Of the belief that an unseen term is neutral (Robinson, 2003).
_PASSAGE = 60  # Terms, which is about three lines.


def empty(bits: int) -> Array:
    """For each term, the ham and spam that had it. The last row is the totals of terms."""
    return np.zeros(((1 << bits) + 1, 2), np.float32)


@kernel
def leaning(ham: np.float32, spam: np.float32, ratio: np.float32) -> np.float32:
    """2 P(spam | term) − 1 for classes of equal size, where `ratio` is ham's size over spam's."""
    seen, weighed = ham + spam, spam * ratio
    return (weighed - ham) * seen / ((weighed + ham + np.float32(1e-9)) * (seen + _STRENGTH))


@kernel
def size_ratio(table: Array) -> np.float32:
    return np.float32((table[-1, 0] + 200) / (table[-1, 1] + 200))


@kernel
def run(table: Array, terms: Sets, marks: Sets, labels: Array) -> Array:
    """`COLUMNS` for each post. With labels, each is learnt just after it is scored."""
    mask, found = len(table) - 2, np.zeros((len(terms.edges) - 1, 5))
    longest = np.diff(terms.edges).max()
    ham, spam = np.empty(longest, np.float32), np.empty(longest, np.float32)
    each = np.empty((3, longest), np.float32)
    one = np.float32(1)
    for post in range(len(found)):
        hashes = terms.hashes[terms.edges[post] : terms.edges[post + 1]]
        count, ratio = len(hashes), size_ratio(table)
        for i in range(count):
            ham[i], spam[i] = table[hashes[i] & mask, 0], table[hashes[i] & mask, 1]
        for i in range(count):
            each[0, i] = leaning(ham[i], spam[i], ratio)
            each[1, i] = one / (one + ham[i]) - one / (one + spam[i])
            each[2, i] = leaning(ham[i], max(spam[i] - one, np.float32(0)), ratio)
        bayes = unfamiliar = support = window = 0.0
        best = -np.inf
        for i in range(count):
            bayes, unfamiliar, support = (
                bayes + each[0, i],
                unfamiliar + each[1, i],
                support + each[2, i],
            )
            window += each[0, i] - (each[0, i - _PASSAGE] if i >= _PASSAGE else 0)
            if i >= _PASSAGE - 1:
                best = max(best, window)
        marked = 0.0
        for mark in marks.hashes[marks.edges[post] : marks.edges[post + 1]]:
            marked += 1 / (1 + 20_000 * table[mark & mask, 0] / (table[-1, 0] + 8000))
        found[post, 0], found[post, 1] = bayes / (count + 10), unfamiliar / (count + 10)
        found[post, 2] = max(best, window) / _PASSAGE
        found[post, 3] = math.sqrt(10 * marked / math.sqrt(count + 30))
        found[post, 4] = support / (count + 10)
        if len(labels):
            for term in hashes:
                table[term & mask, labels[post]] += 1
            table[-1, labels[post]] += count
    return found
