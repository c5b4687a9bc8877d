"""Arrays, and the decorator that compiles loops over them."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
from numpy.typing import NDArray

from dejaspam.home import default_home

# numba would load all of scipy.linalg, a seventh of our start-up, to look for a BLAS that we don't use.
if (_BLAS := "scipy.linalg.cython_blas") not in sys.modules:
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    with suppress(ImportError):
        import numba.np.arraymath
    del sys.modules[_BLAS]

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Sets(NamedTuple):
    """A run of hashes for each post: post `i` has `hashes[edges[i] : edges[i + 1]]`."""

    hashes: Array
    edges: Array


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use. It runs without the GIL, and its code is cached on disk."""
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    try:
        compiled.enable_caching()
    except RuntimeError:  # Neither the install nor the user's cache folder is writable.
        with suppress(RuntimeError, OSError):  # Nor the home: each process compiles for itself.
            (folder := Path(default_home(), "kernels")).mkdir(mode=0o700, exist_ok=True)
            numba.config.CACHE_DIR = str(folder)
            compiled.enable_caching()
    return cast(_Function, compiled)
