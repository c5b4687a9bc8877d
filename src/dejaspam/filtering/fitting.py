"""A list's model: fitted in an order that the examples fix, then kept up with single lessons."""

from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Lock

import msgspec

from dejaspam.batching import batched
from dejaspam.filtering.methods import Model, Reasons, model_class
from dejaspam.filtering.settings import Recipe, rounded
from dejaspam.mail.decoration import Decoration, sample
from dejaspam.mail.post import Post
from dejaspam.store.examples import Entry, Example, Examples, View

FEWEST_EXAMPLES = 20
_GROWTH = 0.1  # A refit is due once single lessons have added this share.
_BATCH = 500

Progress = Callable[[int, int], object]  # Called with the examples done, and their total.


class Basis(msgspec.Struct):
    """What a model was made from."""

    recipe: Recipe
    view: View
    decoration: Decoration
    size: int  # The view's examples, shared ones included.
    fitted: int  # How many of them the last fit saw.
    ham: int  # The list's own.
    spam: int

    def follows(self, view: View) -> bool:
        """Whether single lessons are all that separate this from `view`."""
        return self.view.epochs == view.epochs and self.view.revision <= view.revision

    def is_due(self, lessons: int) -> bool:
        grown = self.size + lessons - self.fitted > _GROWTH * self.fitted
        return lessons > 0 and (grown or self.ham + self.spam < FEWEST_EXAMPLES)


@dataclass
class Fitted:
    basis: Basis
    model: Model | None  # None while the list has too few examples.
    _lock: Lock = field(default_factory=Lock)

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self.model.arrays().values()) if self.model else 0

    def scores(self, plain: Sequence[Post]) -> list[float]:
        """The scores of posts whose decoration has been removed."""
        if self.model is None:
            return [0.0] * len(plain)
        with self._lock:
            return list(map(rounded, self.model.scores(plain).tolist()))

    def reasons(self, post: Post) -> Reasons:
        if self.model is None or post.problem:
            return Reasons([], [])
        with self._lock:
            return self.model.reasons(self.basis.decoration.strip(post))

    def add(self, store: Examples, view: View, lessons: Sequence[Entry]) -> None:
        """Apply single lessons, which bring the model to `view`'s revision."""
        basis = self.basis
        counted = [
            entry.id
            for entry in lessons
            if entry.list_id == view.own or not store.has_key(view.own, entry.key)
        ]
        for ids in batched(counted, _BATCH):
            for example in _stripped(store.fetch(ids, view.own), basis.decoration):
                if self.model:
                    with self._lock:
                        self.model.add(example)
                basis.ham += example.label == "ham"
                basis.spam += example.label == "spam" and not example.shared
        basis.size += len(lessons)
        basis.view = basis.view._replace(revision=view.revision)


def fit(
    store: Examples,
    view: View,
    recipe: Recipe,
    progress: Progress | None = None,
    without: Container[int] = (),
) -> Fitted:
    """A model of the view's examples, less those whose ids are in `without`."""
    basis, order = _plan(store, view, recipe, without)
    if basis.ham + basis.spam < FEWEST_EXAMPLES:
        return Fitted(basis, None)

    def batches() -> Iterator[list[Example]]:
        for number, ids in enumerate(batched(order, _BATCH)):
            yield _stripped(store.fetch(ids, view.own), basis.decoration)
            if progress:
                progress(number * _BATCH + len(ids), len(order))

    return Fitted(basis, model_class(recipe).fit(recipe, batches(), len(order)))


def _plan(
    store: Examples, view: View, recipe: Recipe, without: Container[int]
) -> tuple[Basis, Sequence[int]]:
    """The basis, and the ids in order of learning. The entries are freed before the model grows."""
    everything = [entry for entry in store.entries(view) if entry.id not in without]
    # Where a post is both the list's own and shared, the list's own label wins.
    entries = {it.key: it for it in sorted(everything, key=lambda it: it.list_id == view.own)}
    ordered = sorted(entries.values(), key=lambda entry: (entry.date or 0, entry.key))
    ham = [entry.id for entry in ordered if entry.label == "ham"]
    spam = [entry.id for entry in ordered if entry.label == "spam"]
    archive = store.fetch(sample(ham), view.own)
    decoration = Decoration.of([example.post for example in archive])
    own_spam = sum(entry.list_id == view.own for entry in ordered) - len(ham)
    basis = Basis(recipe, view, decoration, len(everything), len(everything), len(ham), own_spam)
    return basis, array("q", interleave(ham, spam))


def interleave(ham: Sequence[int], spam: Sequence[int]) -> list[int]:
    """Both classes in their own order and evenly mixed, whatever years each was collected in."""
    places = [((rank + 0.5) / len(ids), id) for ids in (ham, spam) for rank, id in enumerate(ids)]
    return [id for _, id in sorted(places, key=lambda place: place[0])]


def _stripped(examples: Iterable[Example], decoration: Decoration) -> list[Example]:
    return [Example(id, label, decoration.strip(post), it) for id, label, post, it in examples]
