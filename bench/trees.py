"""Fitting C4.5 and PART beside Weka's."""

import math

from bench import weka
from bench.corpora import corpus
from bench.timing import Cost, call, heading, median, row
from dejaspam.evaluation.corpora import read_spambase
from dejaspam.learners.rules import part
from dejaspam.learners.tree import c45


def main(scratch):
    data = read_spambase(corpus("spambase") / "spambase.data")
    train = weka.write_arff(scratch / "train.arff", data.numbers, data.labels)
    heading("Fitting all 4,601 rows of Spambase")
    for method, fit in ("tree", c45), ("rules", part):
        peer = Cost(median(lambda: weka.fitting_seconds(method, train)), math.nan, math.nan)
        row(f"Weka: {method}", peer)
        row(
            f"dejaspam: {method}",
            median(lambda: call(lambda: fit(data.numbers, data.labels))),
            1,
            peer,
        )
