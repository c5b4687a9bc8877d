"""Tables of how often each term occurs in each post."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dejaspam.kernels import Array


class Counts(NamedTuple):
    terms: list[str]  # Sorted, so that ties between terms never depend on the order of posts.
    table: csr_array  # A row for each post, and a column for each term.


def count_all(posts: Iterable[list[str]]) -> Counts:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    starts, columns, values = array("q", [0]), array("i"), array("f")
    for terms in map(Counter, posts):
        columns.extend(map(numbers.__getitem__, terms))
        values.extend(terms.values())
        starts.append(len(columns))
    names = sorted(numbers)
    rank = np.argsort([numbers[name] for name in names]).astype(np.int32)
    parts = np.asarray(values), rank[np.asarray(columns)], np.asarray(starts)
    return Counts(names, csr_array(parts, shape=(len(starts) - 1, len(names))))


def count_known(posts: Iterable[list[str]], columns: Mapping[str, int]) -> Array:
    """A dense table of just these terms."""
    unknown = len(columns)
    rows = [
        np.bincount([columns.get(term, unknown) for term in terms], minlength=unknown + 1)[:unknown]
        for terms in posts
    ]
    return np.array(rows, np.float32).reshape(len(rows), unknown)
