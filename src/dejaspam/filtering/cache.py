"""Fitted models on disk. Any file here can be deleted, and a damaged one is passed over."""

import hashlib
import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

import dejaspam
from dejaspam.filtering.fitting import Basis, Fitted
from dejaspam.filtering.methods import model_class
from dejaspam.filtering.settings import Recipe


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, address: str, recipe: Recipe) -> Fitted | None:
        from dejaspam.filtering import archive  # Here, so that teaching starts without NumPy.

        try:
            with self._path(address, recipe).open("rb") as file:
                note, arrays = archive.read(file)
            code, basis = msgspec.json.decode(note, type=tuple[str, Basis])
        except Exception:  # Damage shows as a dozen kinds of error, and the cure is always a refit.
            return None
        if code != _code() or basis.recipe != recipe:
            return None
        return Fitted(basis, model_class(recipe)(recipe, arrays))

    def save(self, address: str, fitted: Fitted) -> None:
        """Best effort: scoring goes on without a cache, on a full or read-only disk."""
        from dejaspam.filtering import archive

        if fitted.model is None:
            return
        note = msgspec.json.encode((_code(), fitted.basis))
        path = self._path(address, fitted.basis.recipe)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            for stale in self._folder.glob(f"{path.stem}*"):  # With any draft that a crash left.
                stale.unlink(missing_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, prefix=path.stem) as file:
                archive.write(file, note, fitted.model.arrays())
                file.flush()
                os.link(file.name, path)

    def clear(self, address: str | None) -> None:
        """Delete one list's models, or all, since they hold words from what was forgotten."""
        for path in self._folder.glob(f"{_digest(address)}*" if address else "*"):
            with suppress(OSError):
                path.unlink()

    def _path(self, address: str, recipe: Recipe) -> Path:
        return self._folder / f"{_digest(address)}-{recipe.learning.method}.npz"


def _digest(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()[:24]


@cache
def _code() -> str:
    """A mark of the code that makes models, so that no other release's model is ever used."""
    root = Path(dejaspam.__file__).parent
    packages = "mail", "features", "learners", "filtering"
    files = sorted(file for package in packages for file in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
