"""Whole streams, with each kind of evidence left out in turn."""

import os
from concurrent.futures import ProcessPoolExecutor

from bench.accuracy import STREAMS, dejaspam, labels_of
from bench.corpora import stream
from bench.timing import line, table
from dejaspam.evaluation.measures import least_cost, misordered
from dejaspam.learners.stack import combiner, nearest

WITHOUT = {
    "Nothing": "",
    "The linear models on text": "grams terms",
    "The linear model on sender and subject": "heading",
    "Naive Bayes, and its worst passage": "bayes passage",
    "The memory": "neighbours",
    "Being off topic": "unfamiliar",
    "General marks and heuristics": "marks exclamations reader brevity shouting numbered stranger",
    "History and replying": "sender domain replies quotes",
}


def measure(job):
    name, evidence = job
    for view in combiner.PLAIN, combiner.PADDED, combiner.FORGED, combiner.ODD:
        view.update(dict.fromkeys(evidence.split(), 0))
    rows = stream(name)
    labels, scores = labels_of(rows), dejaspam(rows)
    return f"{100 * misordered(labels, scores):.4f}", f"{least_cost(labels, scores, 9):.0f}"


def exhaustive(name):
    """The memory with no word of a post left out, and every posting read."""
    nearest.KEPT, nearest._POSTINGS = 2048, 12_000
    return measure((name, ""))


def main(scratch):
    table(
        "Left out", *(it for name in STREAMS for it in (f"{name}: (1 − AUC)%", "Least cost, λ = 9"))
    )
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        results = pool.map(measure, [(name, it) for it in WITHOUT.values() for name in STREAMS])
        for title in WITHOUT:
            line(title, *(cell for _ in STREAMS for cell in next(results)))
    os.environ["NUMBA_CACHE_DIR"] = str(scratch)  # The limits are compiled into the kernels.
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        line(
            "The search's short cuts", *(it for two in pool.map(exhaustive, STREAMS) for it in two)
        )
    del os.environ["NUMBA_CACHE_DIR"]
