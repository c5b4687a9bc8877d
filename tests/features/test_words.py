import pytest

from dejaspam import SettingsError
from dejaspam.features.counts import count_all, count_known
from dejaspam.features.words import words


def test_words_are_base_forms_and_punctuation():
    assert words("It WAS $5, papers!", "en") == ["it", "be", "$", "5", ",", "paper", "!"]
    assert words("Bienen waren", "de") == ["biene", "sein"]
    assert words("It was", "none") == ["it", "was"]


def test_scripts_without_spaces_give_pairs():
    assert words("蜜蜂です。ok नमस्ते", "none") == ["蜜蜂", "蜂で", "です", "。", "ok", "नमस्ते"]


def test_an_unknown_language_is_named():
    with pytest.raises(SettingsError, match="'xx'"):
        words("a", "xx")


def test_terms_are_counted_in_sorted_columns():
    posts = [["c", "a", "c"], [], ["b"]]
    counts = count_all(posts)
    assert counts.terms == ["a", "b", "c"]
    assert counts.table.toarray().tolist() == [[1, 0, 2], [0, 0, 0], [0, 1, 0]]
    assert count_known(posts, {"c": 0, "b": 1}).tolist() == [[2, 0], [0, 0], [0, 1]]
