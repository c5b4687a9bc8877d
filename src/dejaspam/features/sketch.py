"""Near-duplicates, by the smallest hashes of their word pairs (Broder, 1997)."""

from array import array
from collections.abc import Iterable
from typing import TypeVar
from zlib import crc32

from dejaspam.mail.post import Post

_Item = TypeVar("_Item")
_SIZE = 16
_SHARED = 0.75
_PROBES = 3


def sketch(post: Post) -> bytes:
    """Empty for a post too short to be told from another."""
    words = f"{post.subject} {post.text[:2000]}".lower().encode().split()
    hashes = sorted(set(map(crc32, map(bytes.__add__, words, words[1:]))))[:_SIZE]
    return array("I", hashes).tobytes() if len(hashes) >= _PROBES else b""


def fold(sketched: Iterable[tuple[_Item, bytes]]) -> list[list[_Item]]:
    """Groups, in order. Each item joins an earlier one that shares most of its sketch."""
    groups: list[list[_Item]] = []
    leaders: dict[int, tuple[set[int], list[_Item]]] = {}
    for item, packed in sketched:
        hashes = array("I", packed)
        own = set(hashes)
        for probe in hashes[:_PROBES]:
            theirs, group = leaders.get(probe) or (own, [])
            if group and len(own & theirs) >= _SHARED * max(len(own), len(theirs)):
                group.append(item)
                break
        else:
            groups.append(group := [item])
            leaders |= dict.fromkeys(hashes[:_PROBES], (own, group))
    return groups
