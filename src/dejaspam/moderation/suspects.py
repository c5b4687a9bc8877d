"""The examples that the rest of the memory disagrees with."""

from typing import NamedTuple

from dejaspam.batching import batched
from dejaspam.filtering.filter import Filter
from dejaspam.filtering.fitting import fit
from dejaspam.filtering.settings import Learning, Recipe

_FOLDS = 3
_ROUNDS = 2


class Suspect(NamedTuple):
    id: int
    score: float


def find_suspects(site: Filter, address: str) -> list[Suspect]:
    """Each example is scored by a model that lacks it. The worst disagreements come first.

    Wrong labels vouch for each other, so the second round leaves out what the first one doubted.
    """
    if (view := site.examples.view(address, site.settings.sharers)) is None:
        return []
    own = [entry for entry in site.examples.entries(view) if entry.list_id == view.own]
    ids = [entry.id for entry in sorted(own, key=lambda entry: entry.key)]
    suspects: list[Suspect] = []
    for _ in range(_ROUNDS):
        doubted, suspects = {it.id for it in suspects}, []
        for fold in (ids[start::_FOLDS] for start in range(_FOLDS)):
            fitted = fit(site.examples, view, Recipe(Learning()), without=doubted.union(fold))
            for some in batched(fold, 500):
                examples = site.examples.fetch(some, view.own)
                plain = [fitted.basis.decoration.strip(example.post) for example in examples]
                suspects += [
                    Suspect(example.id, score)
                    for example, score in zip(examples, fitted.scores(plain), strict=True)
                    if (score < 0 if example.label == "spam" else score > 0)
                ]
        if not suspects:
            break
    return sorted(suspects, key=lambda it: -abs(it.score))
