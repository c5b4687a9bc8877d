"""Taking a stream a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batched(
    items: Iterable[_Item], size: int, weigh: Callable[[_Item], int] = lambda _: 1
) -> Iterator[list[_Item]]:
    """Lists of items that weigh about `size`. If the stream fails, what it gave comes out first."""
    batch, weight = [], 0
    try:
        for item in items:
            batch.append(item)
            weight += weigh(item)
            if weight >= size:
                yield batch
                batch, weight = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
