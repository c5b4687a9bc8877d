import random

import numpy as np
import pytest

from bench.accuracy import dejaspam, labels_of, own_cost
from bench.corpora import stream
from dejaspam import Filter, Message
from dejaspam.evaluation.measures import least_cost, misordered
from dejaspam.evaluation.replay import Arrival, merged, replay
from dejaspam.filtering.settings import ListSettings
from tests.kit import ARCHIVE, JUNK, LIST, SAMPLE, json_lines, message, need_corpus

ARRIVALS = merged(*([Message(str(raw), raw) for raw in mail] for mail in (ARCHIVE, JUNK)))


def replayed(arrivals, **options):
    return [it.verdict.score for it in replay(arrivals, ListSettings(), **options)]


@pytest.mark.parametrize(
    ("name", "misorder", "peer"), [("spamassassin", 0.100, (80, 282)), ("nvdimm", 0.0004, (9, 29))]
)
def test_whole_streams_beat_the_best_peer(name, misorder, peer):
    need_corpus(name)
    rows = stream(name)
    labels, scores = labels_of(rows), dejaspam(rows)
    assert 100 * misordered(labels, scores) <= misorder
    assert least_cost(labels, scores, 9) < peer[1]
    assert own_cost(labels, scores, 1) <= peer[0]
    assert own_cost(labels, scores, 9) <= peer[1]
    assert labels.sum() / own_cost(labels, scores, 999) >= 1.5


def test_shuffled_labels_score_at_chance():
    need_corpus("spamassassin")
    labels, paths = zip(*stream("spamassassin")[::3], strict=True)
    rows = list(zip(random.Random(0).sample(labels, len(labels)), paths, strict=True))
    scores = dejaspam(rows)
    assert misordered(labels_of(rows), scores) == pytest.approx(0.5, abs=0.05)
    assert np.mean(np.abs(scores) > np.log(99)) < 0.01


def test_replay_scores_as_a_live_list_does():
    mail = {str(raw): raw for raw in ARCHIVE + JUNK}
    with Filter(":memory:") as live:
        live.make_list(LIST)
        expected = []
        for label, source, _ in ARRIVALS:
            expected.append(live.check(LIST, mail[source]).score)
            live.learn(LIST, label, mail[source])
    assert replayed(ARRIVALS) == expected


def test_feedback_can_be_late_or_partial():
    assert np.flatnonzero(replayed(ARRIVALS))[0] == 20
    assert np.flatnonzero(replayed(ARRIVALS, delay=5))[0] == 25
    assert not any(replayed(ARRIVALS, held_after=19))


def test_spam_is_merged_by_when_it_was_received():
    late = message(Date="1 Jan 2001 00:00 +0000", Received="by mx;\n 5 Jan 2027 00:00 +0000")
    assert [it.label for it in merged([Message("", message())], [Message("", late)])] == [
        "ham",
        "spam",
    ]
    assert Arrival.of("spam", Message("", late)).post.date < 10**9


def test_the_report_shows_stopped_posts_as_text(cli, home, tmp_path):
    (odd := tmp_path / "odd").write_bytes(
        message(JUNK[0], "=1+1 <script> click here!", "win9@x.example")
    )
    sources = "--ham", SAMPLE / "archive.mbox", "--ham", odd, "--spam", SAMPLE / "spam.mbox"
    assert b"<script>" in cli("replay", *sources, "--report", tmp_path).stdout
    page = (tmp_path / "index.html").read_text()
    assert (page.count("<svg"), "&lt;script&gt;" in page) == (3, True)
    assert ",'=1+1" in (tmp_path / "stopped.csv").read_text()
    (index := tmp_path / "index").write_text(f"\ufeffham odd\r\n\r\nspam {odd}")
    assert [it["label"] for it in json_lines(cli("replay", index, "--json"))] == ["ham", "spam"]
    assert not home.exists()


def test_a_report_has_no_empty_figure(cli, tmp_path):
    sources = "--ham", SAMPLE / "archive.mbox", "--spam", SAMPLE / "spam.mbox"
    assert cli("replay", *sources, "--report", tmp_path).stderr == b""
    assert {it.stem for it in tmp_path.glob("*.svg")} == {"learning", "calibration"}
