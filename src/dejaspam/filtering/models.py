"""Each list's current model: from memory, from the cache or fitted anew."""

from threading import RLock

from dejaspam.filtering.cache import Cache
from dejaspam.filtering.fitting import Fitted, Progress, fit
from dejaspam.filtering.settings import Recipe
from dejaspam.store.examples import Examples, View


class Models:
    def __init__(self, store: Examples, cache: Cache | None, progress: Progress | None) -> None:
        self._store = store
        self._cache = cache
        self._progress = progress
        self._loaded: dict[tuple[str, Recipe], Fitted] = {}
        self._lock = RLock()

    def current(self, address: str, view: View, recipe: Recipe) -> Fitted:
        with self._lock:
            fitted = self._loaded.get((address, recipe)) or self._load(address, view, recipe)
            if fitted is None or not self._catch_up(fitted, view):
                fitted = fit(self._store, view, recipe, self._progress)
                if self._cache:
                    self._cache.save(address, fitted)
            self._loaded[address, recipe] = fitted
            return fitted

    def _load(self, address: str, view: View, recipe: Recipe) -> Fitted | None:
        fitted = self._cache.load(address, recipe) if self._cache else None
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
        lessons = self._store.entries(view, after=basis.view.revision)
        if basis.is_due(len(lessons)):
            return False
        fitted.add(self._store, view, lessons)
        return True
