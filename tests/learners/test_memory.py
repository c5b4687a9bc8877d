import math
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, entropy
from sklearn.metrics import mutual_info_score

from bench import timbl
from dejaspam.learners import weighting
from dejaspam.learners.distances import Overlap
from dejaspam.learners.memory import Memory
from tests.kit import need_corpus, need_program


def naive(train, labels, weights, query, k, votes):
    distances = [
        sum(w for w, a, b in zip(weights, row, query, strict=True) if a != b) for row in train
    ]
    reach = sorted(set(distances))[:k][-1]
    near = {row: distance for row, distance in enumerate(distances) if distance <= reach}
    totals = [0, 0]
    for row, d in near.items():
        if votes == "majority":
            vote = 1
        elif 0 in near.values():
            vote = d == 0
        else:
            vote = sum(weights) - d if votes == "linear" else d ** -int(votes[-1])
        totals[int(labels[row])] += vote
    if 0 in totals:
        return near, 50 * np.sign(totals[1] - totals[0])
    return near, math.log(totals[1] / totals[0])


@given(
    st.integers(0, 10**6),
    st.integers(1, 40),
    st.integers(1, 9),
    st.integers(1, 10),
    st.sampled_from(["majority", "linear", "1/d^1", "1/d^3"]),
)
def test_neighbours_and_votes_equal_a_naive_search(seed, posts, attributes, k, votes):
    random = np.random.default_rng(seed)
    train, labels = random.random((posts + 1, attributes)) < 0.4, random.random(posts + 1) < 0.4
    weights = np.append(random.integers(0, 9, attributes - 1), 8) / 8
    memory = Memory(Overlap(train[:-1], weights), labels[:-1], k, votes)
    memory.add(train[-1], labels[-1])
    queries = random.random((3, attributes)) < 0.4
    for query, score in zip(queries, memory.scores(queries), strict=True):
        near, expected = naive(train, labels, weights, query, k, votes)
        assert dict(zip(*memory.neighbours(query), strict=True)) == near
        assert score == pytest.approx(expected, abs=1e-9)


def test_neighbours_and_distances_equal_timbls_on_a_real_fold(tmp_path):
    need_corpus("lingspam_public")
    need_program("timbl")
    train, labels, weights, test = timbl.fold()
    command = [*timbl.command(tmp_path, train, labels, test), "+vn+di+db"]
    subprocess.run(command, check=True, capture_output=True)
    answers = re.split(r"\n(?=[01] )", (tmp_path / "out").read_text())
    memory = Memory(Overlap(train, weights), labels, 8, "majority")
    for query, answer in zip(test, answers, strict=True):
        theirs = {}
        for block in answer.split("# k=")[1:9]:  # After a tied vote, TiMBL adds a ninth distance.
            distance = float(re.search(r"distance:\s*(\S+)", block)[1])
            for values in re.findall(r"#\t([01 ]+)\{", block):
                theirs["".join(values.split())] = distance
        found = zip(*memory.neighbours(query), strict=True)
        ours = {"".join(map(str, train[row].astype(int))): distance for row, distance in found}
        assert ours == pytest.approx(theirs, abs=1e-8)


@given(st.lists(st.integers(1, 500), min_size=4, max_size=4))
def test_weights_equal_the_textbooks(cells):
    table = np.reshape(cells, (2, 2))
    gain = mutual_info_score(None, None, contingency=table) / math.log(2)
    chi = chi2_contingency(table, correction=False).statistic
    expected = [1, gain, gain / entropy(table.sum(axis=1), base=2), chi, chi / table.sum()]
    found = [weigh(table[None].astype(float))[0] for weigh in weighting.WEIGHTINGS.values()]
    assert found == pytest.approx(expected, abs=1e-9)


def test_attributes_in_fewer_than_four_messages_are_never_chosen():
    labels = np.arange(20) < 5
    tables = weighting.contingency(np.array([0, 9, 0]), np.array([3, 3, 4]), labels)
    assert weighting.best_attributes(tables, 5).tolist() == [2, 1]
