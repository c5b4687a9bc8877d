"""The neighbour search beside TiMBL and scikit-learn, on one fold of Ling-Spam."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from bench import timbl
from bench.timing import call, heading, median, row, run
from dejaspam.learners.distances import Overlap
from dejaspam.learners.memory import Memory


def main(scratch):
    train, labels, weights, test = timbl.fold()
    test = np.tile(test, (4, 1))
    heading(f"Search: {len(test):,} queries in {len(train):,} posts of 600 attributes, k = 8")
    loading = run(*timbl.command(scratch, train, labels, test[:1]))
    whole = run(*timbl.command(scratch, train, labels, test))
    searching = whole._replace(wall=whole.wall - loading.wall, cpu=whole.cpu - loading.cpu)
    row("TiMBL, less its loading", searching, len(test))
    # Squared Euclidean distance on these is the weighted overlap, and its quickest form there.
    scaled, queries = ((values * np.sqrt(weights)).astype(np.float32) for values in (train, test))
    theirs = KNeighborsClassifier(8, algorithm="brute", n_jobs=-1).fit(scaled, labels)
    peer = row("scikit-learn", median(lambda: call(lambda: theirs.predict(queries)), 7), len(test))
    memory = Memory(Overlap(train, weights), labels, 8, "1/d^3")
    ours = median(lambda: call(lambda: memory.scores(test)), 7)
    row("dejaspam, against TiMBL", ours, len(test), searching)
    row("dejaspam, against scikit-learn", ours, len(test), peer)
