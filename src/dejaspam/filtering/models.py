"""Each list's current model: from memory, from the cache or fitted anew."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Collection
from threading import Lock, Thread

from dejaspam.filtering.cache import Cache
from dejaspam.filtering.fitting import Fitted, Progress, fit
from dejaspam.filtering.settings import Recipe
from dejaspam.store.examples import Examples, View

QUICK_FIT = 2000  # Examples that are fitted while a post waits.

_MEANWHILE = 200  # The latest lessons that an outdated model is given while its refit runs.
_Key = tuple[str, Recipe]


class Models:
    def __init__(
        self, store: Examples, cache: Cache | None, progress: Progress | None, mib: int
    ) -> None:
        """Keep about `mib` of models loaded, and drop the one that was used longest ago."""
        self._store = store
        self._cache = cache
        self._progress = progress
        self._room = mib << 20
        self._loaded: OrderedDict[_Key, tuple[Fitted, int]] = OrderedDict()
        self._loading = Lock()
        self._locks: dict[str, Lock] = {}
        self._replaced: Callable[[], object] | None = None
        self._refitting: set[_Key] = set()
        self._one_refit = Lock()

    def refit_in_background(self, replaced: Callable[[], object]) -> None:
        """From now on a large model serves during its refit. `replaced` hears when one goes."""
        self._replaced = replaced

    def large(self) -> list[str]:
        """The loaded lists whose refits are too slow to wait for."""
        with self._loading:
            return [key[0] for key, (it, _) in self._loaded.items() if it.basis.size > QUICK_FIT]

    def current(self, address: str, sharers: Collection[str], recipe: Recipe) -> Fitted | None:
        """The model with every lesson so far, or None if there is no such list."""
        with self._locks.setdefault(address, Lock()):
            if (view := self._store.view(address, sharers)) is None:
                self._locks.pop(address, None)
                return None
            key = address, recipe
            fitted = self._loaded.get(key, [None])[0] or self._load(key, view)
            if fitted is None or not (
                self._catch_up(fitted, view) or self._defer(key, fitted, view)
            ):
                fitted = self._fit(key, view)
            self._keep(key, fitted)
            return fitted

    def _load(self, key: _Key, view: View) -> Fitted | None:
        fitted = self._cache.load(*key) if self._cache else None
        if fitted is None or not fitted.basis.follows(view):
            return None
        # A store that was restored from a backup lacks lessons that the cache has.
        return fitted if self._store.size(fitted.basis.view) == fitted.basis.size else None

    def _catch_up(self, fitted: Fitted, view: View) -> bool:
        """Apply the lessons that the model lacks, unless it needs a refit."""
        basis = fitted.basis
        if basis.view == view:
            return True
        if not basis.follows(view):
            return False
        lessons = self._store.lessons(view, basis.view.revision)
        if basis.is_due(len(lessons)):
            return False
        fitted.add(self._store, view, lessons)
        return True

    def _defer(self, key: _Key, outdated: Fitted, view: View) -> bool:
        """Leave a refit to the background, if it is slow and the old model can serve till then."""
        if not (self._replaced and outdated.model):
            return False
        if key not in self._refitting:
            if self._store.size(view) <= QUICK_FIT:
                return False
            self._refitting.add(key)
            Thread(target=self._refit, args=(key, view, self._replaced), daemon=True).start()
        lessons = self._store.lessons(view, outdated.basis.view.revision, _MEANWHILE)
        outdated.add(self._store, view, lessons)
        return True

    def _refit(self, key: _Key, view: View, replaced: Callable[[], object]) -> None:
        try:
            with self._one_refit:
                fitted = self._fit(key, view)
            with self._locks[key[0]]:
                self._keep(key, fitted)
        except Exception:
            logging.exception("the refit of %s failed, so its old model goes on", key[0])
        finally:
            self._refitting.discard(key)
            replaced()

    def _fit(self, key: _Key, view: View) -> Fitted:
        fitted = fit(self._store, view, key[1], self._progress)
        if self._cache:
            self._cache.save(key[0], fitted)
        return fitted

    def _keep(self, key: _Key, fitted: Fitted) -> None:
        with self._loading:
            if self._loaded.get(key, [None])[0] is not fitted:
                self._room += self._loaded.pop(key, (None, 0))[1] - (size := fitted.bytes)
                self._loaded[key] = fitted, size
            self._loaded.move_to_end(key)
            while self._room < 0 and len(self._loaded) > 1:
                self._room += self._loaded.popitem(last=False)[1][1]
                if self._replaced:
                    self._replaced()
