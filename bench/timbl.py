"""A Ling-Spam fold as binary attributes, for our search and for TiMBL's."""

import numpy as np

from bench.corpora import lingspam_parts
from dejaspam.features.counts import count_all
from dejaspam.features.words import words
from dejaspam.learners import weighting


def fold():
    """Training values and labels, IG weights, and the test part's values."""
    parts = lingspam_parts()
    rows = [row for part in parts for row in part]
    table = count_all(words(path.read_text("latin-1"), "en") for _, path in rows).table > 0
    held = len(parts[0])
    train, labels = table[held:], np.array([label == "spam" for label, _ in rows[held:]])
    tables = weighting.tables_of(train, labels)
    best = weighting.best_attributes(tables, 600)
    weights = weighting.information_gain(tables[best])
    return train[:, best].toarray(), labels, weights, table[:held][:, best].toarray()


def command(folder, train, labels, test):
    np.savetxt(folder / "train", np.column_stack([train, labels]), fmt="%d")
    np.savetxt(folder / "test", np.column_stack([test, np.zeros(len(test))]), fmt="%d")
    files = "-f", folder / "train", "-t", folder / "test", "-o", folder / "out"
    return ["timbl", *files, "-F", "Columns", "-mO", "-w2", "-k8", "+vs"]
