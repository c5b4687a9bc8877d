"""Named arrays in a zip file, whose checksums show any damage."""

from collections.abc import Mapping
from typing import IO

import numpy as np

from dejaspam.kernels import Array

_SPARSE = 0.25  # A small list's hash tables are mostly zeros, which are then left out.


def write(file: IO[bytes], note: bytes, arrays: Mapping[str, Array]) -> None:
    members: dict[str, Array] = {"note": np.frombuffer(note, np.uint8)}
    for name, array in arrays.items():
        flat = array.reshape(-1)
        if np.count_nonzero(sample := flat[::101]) < _SPARSE * len(sample):
            places = np.flatnonzero(flat != 0).astype(np.min_scalar_type(len(flat)))
            members |= {f"{name}.places": places, f"{name}.shape": np.array(array.shape)}
            array = flat[places]
        members[name] = array
    np.savez(file, allow_pickle=False, **members)


def read(file: IO[bytes]) -> tuple[bytes, dict[str, Array]]:
    members = dict(np.load(file, allow_pickle=False))
    for name in [it.removesuffix(".shape") for it in members if it.endswith(".shape")]:
        whole = np.zeros(members.pop(f"{name}.shape"), members[name].dtype)
        whole.put(members.pop(f"{name}.places"), members[name])
        members[name] = whole
    return members.pop("note").tobytes(), members
