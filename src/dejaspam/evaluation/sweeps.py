"""Grids of settings, and choosing from one."""

from collections.abc import Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from dejaspam.errors import SettingsError
from dejaspam.evaluation.study import Run
from dejaspam.filtering.settings import Learning

_MOST = 20_000


def grid(defaults: Learning, values: Mapping[str, Sequence[object]]) -> list[Learning]:
    """Every combination of the values, in order."""
    learnings = []
    for combination in product(*values.values()):
        learnings.append(defaults.changed(dict(zip(values, combination, strict=True))))
        if len(learnings) > _MOST:
            raise SettingsError(f"that is more than {_MOST:,} combinations of settings")
    return list(dict.fromkeys(learnings))


def stable(runs: Sequence[Run]) -> tuple[Run, float]:
    """The run whose worst TCR, with k or the attributes one step either way, is best; and that TCR.

    The first paper's best figures at λ = 999 were peaks that one more step would lose.
    """
    tcr = {run.learning: run.measures.tcr for run in runs}
    axes = {name: sorted({getattr(it, name) for it in tcr}) for name in ("k", "attributes")}

    def worst(run: Run) -> float:
        around = []
        for name, values in axes.items():
            place = values.index(getattr(run.learning, name))
            steps = values[max(place - 1, 0) : place + 2]
            around += [replace(run.learning, **{name: value}) for value in steps]
        return min(tcr[learning] for learning in around if learning in tcr)

    best = max(runs, key=lambda run: (worst(run), run.measures.tcr))
    return best, worst(best)
