"""Arrays, and the decorator that compiles loops over them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Sets(NamedTuple):
    """A run of hashes for each post: post `i` has `hashes[edges[i] : edges[i + 1]]`."""

    hashes: Array
    edges: Array


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use. It runs without the GIL, and its code is cached on disk."""
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # Where no folder is writable, each process compiles for itself.
        compiled.enable_caching()
    return cast(_Function, compiled)
