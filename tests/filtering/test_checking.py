import math

import pytest

from bench.corpora import lingspam_parts
from dejaspam import Filter, NotFoundError, SettingsError, read_sources
from dejaspam.filtering.settings import METHODS
from tests.kit import ARCHIVE, HAM, JUNK, LIST, SPAM, need_corpus, need_stream, scores, teach


@pytest.mark.parametrize("method", METHODS)
def test_spam_is_held_and_real_posts_pass(taught, method):
    ham, spam = taught.check_many(LIST, [HAM, SPAM], method=method)
    assert (ham.verdict, ham.action, spam.verdict, spam.action) == ("ham", "pass", "spam", "hold")


def test_the_verdict_turns_at_the_log_of_the_cost(taught):
    odds = math.exp(taught.check(LIST, SPAM).score)
    verdicts = [taught.check(LIST, SPAM, cost=odds * by).verdict for by in (0.99, 1.01)]
    assert verdicts == ["spam", "ham"]
    with pytest.raises(SettingsError, match="cost"):
        taught.check(LIST, SPAM, cost=0)


def test_a_list_with_under_twenty_examples_passes_everything(empty):
    teach(empty, [("ham", raw) for raw in ARCHIVE[:10]] + [("spam", raw) for raw in JUNK[:9]])
    verdict = empty.check(LIST, SPAM)
    assert (verdict.score, verdict.action) == (0, "pass")
    assert "19 of the 20" in verdict.reason == empty.status()[0].note
    empty.learn(LIST, "spam", JUNK[9])
    assert empty.check(LIST, SPAM).action == "hold"


def test_an_unknown_list_names_the_known(taught):
    with pytest.raises(NotFoundError, match=f"no list wasps@example.org .*known lists: {LIST}"):
        taught.check("wasps@example.org", HAM)


@pytest.mark.parametrize("method", ["stack", "memory"])
def test_an_explanation_has_neighbours_and_words(taught, method):
    explanation = taught.explain(LIST, SPAM, method=method)
    assert explanation.verdict == taught.check(LIST, SPAM, method=method)
    distances = [near.distance for near in explanation.neighbours]
    assert distances == sorted(distances)
    assert explanation.neighbours[0].label == "spam"
    assert {word.word: word.weight for word in explanation.words}["click"] > 0


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[defaults]\nkay = 3", "no setting `kay`"),
        ('[lists."a@b"]\nk = 0', r'a@b"\]: `k`: expected `int` >= 1'),
        ('[defaults]\nweighting = "best"', "weighting`: it cannot be 'best'"),
        ("[defaults", "line 1|end of document"),
    ],
)
def test_a_bad_setting_is_named(home, text, complaint):
    home.mkdir()
    (home / "config.toml").write_text(text)
    with pytest.raises(SettingsError, match=complaint):
        Filter(home)


def test_settings_change_the_model(taught, home):
    assert len(taught.explain(LIST, HAM, method="memory").neighbours) >= 8
    (home / "config.toml").write_text(
        f'\ufeff[defaults]\nk = 1\r\n[lists."{LIST}"]\nlanguage = "none"'
    )
    with Filter(home) as changed:
        near = changed.explain(LIST, HAM, method="memory").neighbours
    assert len({it.distance for it in near}) == 1


@pytest.mark.parametrize("name", ["nvdimm", "spamassassin"])
def test_whole_corpora_import_and_score(empty, name):
    rows = need_stream(name)
    teach(empty, rows)
    found = scores(empty, (raw for _, raw in rows))
    right = sum(
        (score > 0) == (label == "spam") for score, (label, _) in zip(found, rows, strict=True)
    )
    assert right > 0.98 * len(rows)


def ten_folds(method):
    """Ling-Spam's labels and scores, through `learn` and `check`."""
    need_corpus("lingspam_public")
    parts = [[(label, next(read_sources(path))) for label, path in it] for it in lingspam_parts()]
    for held in parts:
        with Filter(":memory:") as spam_filter:
            teach(spam_filter, [row for part in parts if part is not held for row in part])
            found = scores(spam_filter, [mail for _, mail in held], method=method)
        yield from zip((label for label, _ in held), found, strict=True)


def tcr(results, cost):
    stopped = [label for label, score in results if score > math.log(cost)]
    spam = sum(label == "spam" for label, _ in results)
    return spam / (cost * stopped.count("ham") + spam - stopped.count("spam"))


def test_memory_reaches_a_tcr_of_six_on_lingspam():
    assert tcr(list(ten_folds("memory")), 1) >= 6


def test_the_stack_reaches_its_tcr_on_lingspam():
    results = list(ten_folds("stack"))
    assert tcr(results, 1) >= 50
    assert tcr(results, 9) >= 15
    assert tcr(results, 999) >= 5
