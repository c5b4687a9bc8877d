"""Posts as sets of hashed features, a batch at a time."""

import string
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

import numpy as np

from dejaspam.features.folding import DROPPED, KIND, LETTER, MARK, SPACE, UNSPACED, fold
from dejaspam.features.lexicon import SPAM_TERMS
from dejaspam.features.traits import TRAITS, traits
from dejaspam.kernels import Array, Sets, kernel
from dejaspam.mail.post import Post

_GRAM_CHARACTERS = 2500
_HEAD, _TAIL = 6000, 2000  # The characters of text that give terms. Padding can come first or last.
_SEEN = 1 << 13
_LEXICON = 1 << 16
_SHAPE = str.maketrans(string.digits + string.ascii_letters, "0" * 10 + "a" * 26 + "b" * 26)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Hashed(NamedTuple):
    grams: Sets  # Character 4-grams of the subject and the start of the text.
    heading: Sets  # Character 4-grams of the sender and the subject.
    terms: Sets  # Words, pairs of words and punctuation, in order of first use.
    words: Sets  # A word is here as often as it is used.
    marks: Sets  # The terms that are general marks of spam.
    senders: Array  # The hash of each post's sender and of their domain, or 0.
    traits: dict[str, Array]


def hash_posts(posts: Sequence[Post]) -> Hashed:
    pieces: list[str] = []
    senders = []
    for post in posts:
        text = post.text
        if len(text) > _HEAD + _TAIL:
            text = f"{text[:_HEAD]} {text[-_TAIL:]}"
        # The shape of a Message-ID tells which program wrote it.
        serial, _, host = post.message_id.partition("@")
        author = (
            f"{serial[:50].translate(_SHAPE)} {host[-25:]} {post.name[:80]} <{post.sender[:80]}> "
        )
        pieces += author, f"{post.subject[:200]} ", f"{text} "
        domain = post.sender.partition("@")[2]
        senders.append((crc32(post.sender.encode()), crc32(domain.encode())))
    folded = fold("".join(pieces))
    at = [0, *accumulate(map(len, pieces))]
    authors, starts, bodies, ends = np.array([at[:-1:3], at[1::3], at[2::3], at[3::3]])
    terms, words, marks = _terms(folded, starts, ends, _lexicon())
    return Hashed(
        grams=_grams(folded, starts, ends),
        heading=_grams(folded, authors, bodies),
        terms=terms,
        words=words,
        marks=marks,
        senders=np.array(senders, np.uint32),
        traits=dict(zip(TRAITS, np.array(list(map(traits, posts)), float).T, strict=True)),
    )


def last_terms(phrases: Sequence[str]) -> Array:
    """The hash of each word, or of each pair of words, or 0 for what is neither."""
    edges = np.cumsum([0, *(len(phrase) + 1 for phrase in phrases)])
    empty = np.zeros(_LEXICON, np.uint32)
    (hashes, starts), _, _ = _terms(fold(" ".join([*phrases, ""])), edges[:-1], edges[1:], empty)
    found: Array = np.where(np.diff(starts) > 0, np.append(hashes, np.uint32(0))[starts[1:] - 1], 0)
    return found


@cache
def _lexicon() -> Array:
    table = np.zeros(_LEXICON, np.uint32)
    hashes = last_terms([term.strip() for term in SPAM_TERMS])
    table[hashes % _LEXICON] = hashes
    return table


@kernel
def _mixed(first: np.uint64, second: np.uint64) -> np.uint64:
    return (first ^ first >> np.uint64(29)) * _MIX + second


@kernel
def _hash(state: np.uint64) -> np.uint32:
    return np.uint32(_mixed(state, np.uint64(0)) >> np.uint64(32))


@kernel
def _grams(folded: Array, starts: Array, ends: Array) -> Sets:
    """Runs of four characters, or of two in a script without spaces. Spaces count as one."""
    hashes = np.empty(np.minimum(ends - starts, _GRAM_CHARACTERS).sum() + 1, np.uint32)
    edges, seen = np.zeros(len(starts) + 1, np.int64), np.empty(_SEEN, np.uint32)
    mask, count = np.uint64((1 << 48) - 1), 0
    for post in range(len(starts)):
        seen[:] = 0
        window, previous, room = np.uint64(0), np.uint32(0), _GRAM_CHARACTERS
        for place in range(starts[post], ends[post]):
            code = folded[place]
            if code >> KIND == DROPPED or (code >> KIND == SPACE and code == previous):
                continue
            window = (window << np.uint64(12) | np.uint64((code ^ code >> 12) & 0xFFF)) & mask
            pair = np.uint64(previous) << np.uint64(32) | np.uint64(code)
            gram = _hash(pair if code >> KIND == UNSPACED else window * _MIX)
            hashes[count] = gram
            count += seen[gram % _SEEN] != gram
            seen[gram % _SEEN], previous, room = gram, code, room - 1
            if not room:
                break
        edges[post + 1] = count
    return Sets(hashes[:count], edges)


@kernel
def _terms(folded: Array, starts: Array, ends: Array, lexicon: Array) -> tuple[Sets, Sets, Sets]:
    size, posts = len(folded) + 2, len(starts)
    used, words = np.empty(2 * size, np.uint32), np.empty(size, np.uint32)
    terms, marks = np.empty(2 * size, np.uint32), np.empty(posts * 64 + 1, np.uint32)
    edges, seen = np.zeros((3, posts + 1), np.int64), np.empty(_SEEN, np.uint32)
    term_count = word_count = mark_count = 0
    for post in range(posts):
        word = last = previous = np.uint64(0)
        count = 0
        for place in range(starts[post], ends[post]):
            code, kind = np.uint64(folded[place]), folded[place] >> KIND
            if kind == LETTER:
                word = _mixed(word, code)
            elif kind != DROPPED:
                if word:
                    used[count] = words[word_count] = _hash(word)
                    used[count + 1] = _hash(_mixed(last, np.uint64(1)) ^ word)
                    count, word_count = count + 1 + (last != 0), word_count + 1
                    last, word = word, np.uint64(0)
                if kind == UNSPACED:
                    used[count] = words[word_count] = _hash(_mixed(previous, code))
                    count, word_count = count + 1, word_count + 1
                elif kind == MARK:
                    used[count] = _hash(code * _MIX)
                    count += 1
                previous = code if kind == UNSPACED else np.uint64(0)
        seen[:] = 0
        for term in used[:count]:
            fresh = seen[term % _SEEN] != term
            seen[term % _SEEN] = terms[term_count] = term
            term_count += fresh
            if lexicon[term % _LEXICON] == term and fresh and mark_count < edges[2, post] + 64:
                marks[mark_count] = term
                mark_count += 1
        edges[0, post + 1], edges[1, post + 1], edges[2, post + 1] = (
            term_count,
            word_count,
            mark_count,
        )
    return (
        Sets(terms[:term_count], edges[0]),
        Sets(words[:word_count], edges[1]),
        Sets(marks[:mark_count], edges[2]),
    )
