"""The first paper's words: base forms, with each punctuation mark a word of its own."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, pairwise

import simplemma

from dejaspam.errors import SettingsError

# Kana, Han, Thai, Lao, Myanmar and Khmer are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # Not `\w`, in words.
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)|(\S)")
_LONGEST_WORD = 40


def words(text: str, language: str) -> list[str]:
    """The words of `text` in order. Scripts without spaces give overlapping pairs of characters."""
    split = _splitter(language)
    chunks = text.lower().split()
    if max(map(len, chunks), default=0) > 200:  # Too big to be worth a place in the cache.
        return list(chain.from_iterable(_split(chunk, language) for chunk in chunks))
    return list(chain.from_iterable(map(split, chunks)))


@cache
def _splitter(language: str) -> Callable[[str], tuple[str, ...]]:
    try:
        _lemma("a", language)
    except ValueError:
        raise SettingsError(
            f"there is no lemmatizer for the language {language!r}: use a code such as en, or none"
        ) from None
    return lru_cache(maxsize=1 << 18)(lambda chunk: _split(chunk, language))


def _split(chunk: str, language: str) -> tuple[str, ...]:
    found: list[str] = []
    for unspaced, word, mark in _TOKEN.findall(chunk):
        if len(unspaced) > 1:
            found += map("".join, pairwise(unspaced))
        else:
            found.append(_lemma(word[:_LONGEST_WORD], language) if word else unspaced or mark)
    return tuple(found)


@lru_cache(maxsize=1 << 17)
def _lemma(word: str, language: str) -> str:
    if language == "none" or not word.isalpha():
        return word
    return simplemma.lemmatize(word, lang=language).lower()
