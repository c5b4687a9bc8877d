"""The memory: neighbours by the cosine of TF-IDF vectors, through an inverted index.

A post is filed under its `KEPT` weightiest words, and a search reads each word's latest postings,
so its time does not grow with the memory.
"""

import math
from typing import NamedTuple

import numpy as np

from dejaspam.kernels import Array, Sets, kernel

KEPT = 32
NEAREST = 5  # Of each label.

_POSTINGS = 16
_SLOTS = 1 << 13


class Index(NamedTuple):
    words: Array  # For each word, how many posts have it, and its latest posting or 0.
    postings: Array  # The word's posting before this one, and its weight in thousandths.
    labels: Array
    sums: Array  # Scratch space, which is all zeros between searches.


def empty(bits: int) -> Index:
    words = np.zeros((1 << bits, 2), np.int32)
    return Index(words, np.zeros((0, 2), np.int32), np.zeros(0, np.uint8), np.zeros(0, np.float32))


def with_room(index: Index, posts: int) -> Index:
    """Row 0 stays empty, so that posting 0 can mean none."""
    if posts < len(index.labels):
        return index
    more = posts + posts // 8 + 16 - len(index.labels)
    return Index(
        index.words,
        np.pad(index.postings, ((0, more * KEPT), (0, 0))),
        np.pad(index.labels, (0, more)),
        np.zeros(len(index.labels) + more, np.float32),
    )


@kernel
def run(index: Index, size: int, words: Sets, labels: Array, search: bool) -> tuple[Array, Array]:
    """The rows and cosines of each post's nearest ham and spam, where row 0 means none.

    With labels, each post is filed just after its search, in the row after the `size` there are.
    """
    posts, longest = len(words.edges) - 1, np.diff(words.edges).max()
    rows, cosines = (
        np.zeros((posts, 2, NEAREST), np.int32),
        np.zeros((posts, 2, NEAREST), np.float32),
    )
    cells, weights = np.empty(longest, np.int64), np.empty(longest, np.float32)
    slots, touched = np.zeros(_SLOTS, np.int32), np.empty(longest * _POSTINGS + 1, np.int32)
    for post in range(posts):
        hashes = words.hashes[words.edges[post] : words.edges[post + 1]]
        count = _vector(index.words, size, hashes, slots, cells, weights)
        if search:
            _search(index, cells[:count], weights[:count], touched, rows[post], cosines[post])
        if len(labels):
            size += 1
            index.labels[size] = labels[post]
            _file(index, size, cells[:count], weights[:count])
    return rows, cosines


@kernel
def leanings(cosines: Array) -> Array:
    """For each post, the root of its mean cosine to the three nearest spam, less that for ham."""
    found = np.empty(len(cosines))
    for post in range(len(found)):
        ham, spam = cosines[post, 0, :3].sum(), cosines[post, 1, :3].sum()
        found[post] = math.sqrt(spam / 3) - math.sqrt(ham / 3)
    return found


@kernel
def _vector(
    words: Array, size: int, hashes: Array, slots: Array, cells: Array, weights: Array
) -> int:
    """Fill `cells` and `weights` with the unit vector of √tf × idf, and give its length."""
    count = 0
    for word in hashes:
        cell, place = word & (len(words) - 1), slots[word % _SLOTS]
        if place < count and cells[place] == cell:
            weights[place] += 1
        else:
            slots[word % _SLOTS], cells[count], weights[count] = count, cell, 1
            count += 1
    square = 1e-9
    for i in range(count):
        weights[i] = math.sqrt(weights[i]) * math.log(
            np.float32((size + 2) / (words[cells[i], 0] + 1))
        )
        square += weights[i] ** 2
    for i in range(count):
        weights[i] /= math.sqrt(square)
    return count


@kernel
def _search(
    index: Index, cells: Array, weights: Array, touched: Array, rows: Array, cosines: Array
) -> None:
    sums, postings, count = index.sums, index.postings, 0
    # The words' chains are walked abreast, so that their reads from memory overlap.
    cursors, shares, alive = np.empty(len(cells), np.int32), np.empty(len(cells), np.float32), 0
    for i in range(len(cells)):
        cursors[alive], shares[alive] = index.words[cells[i], 1], weights[i] / 1000
        alive += cursors[alive] != 0
    for _ in range(_POSTINGS):
        walking, alive = alive, 0
        for i in range(walking):
            posting, share = cursors[i], shares[i]
            touched[count] = row = posting // KEPT
            sums[row] += share * postings[posting, 1]
            cursors[alive], shares[alive] = postings[posting, 0], share
            count, alive = count + 1, alive + (postings[posting, 0] != 0)
    for row in touched[:count]:
        cosine, label, place = min(sums[row], 1), index.labels[row], NEAREST - 1
        sums[row] = 0
        if cosine > cosines[label, place]:
            while place and cosine > cosines[label, place - 1]:
                cosines[label, place], rows[label, place] = (
                    cosines[label, place - 1],
                    rows[label, place - 1],
                )
                place -= 1
            cosines[label, place], rows[label, place] = cosine, row


@kernel
def _file(index: Index, row: int, cells: Array, weights: Array) -> None:
    kept, count = np.empty(KEPT, np.int64), 0
    for i in range(len(cells)):
        index.words[cells[i], 0] += 1
        if count < KEPT or weights[i] > weights[kept[KEPT - 1]]:
            count = min(count + 1, KEPT)
            place = count - 1
            while place and weights[i] > weights[kept[place - 1]]:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = i
    square = 1e-9
    for i in kept[:count]:
        square += weights[i] ** 2
    for place in range(count):  # Scaled up for the words left out, so that a copy's cosine is 1.
        cell, posting = cells[kept[place]], row * KEPT + place
        index.postings[posting, 0] = index.words[cell, 1]
        index.postings[posting, 1] = 1000 * weights[kept[place]] / square
        index.words[cell, 1] = posting
