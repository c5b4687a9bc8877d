"""The first paper's curves: a measure against the number of attributes."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from dejaspam.evaluation.report import Figure
from dejaspam.evaluation.study import Run, Study
from dejaspam.evaluation.sweeps import grid

COUNTS = range(50, 701, 50)
KS = range(1, 11)
VOTES = "majority", "linear", "1/d^1", "1/d^2", "1/d^3", "1/d^16", "1/d^32"
WEIGHTINGS = "ig", "equal", "gain-ratio", "chi-squared", "shared-variance"


class Curves:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._memory = study.corpus.defaults.changed({"method": "memory"})
        # Asked for together, all of these come from one pass over the distances for each weighting.
        axes: list[dict[str, Sequence[object]]] = [
            {"weighting": WEIGHTINGS, "k": (1, 2, 10), "votes": ["majority"]},
            {"k": [10], "votes": VOTES},
            {"k": KS},
        ]
        study.runs(
            [it for axis in axes for it in grid(self._memory, axis | {"attributes": COUNTS})]
        )

    def runs(self, cost: float, **settings: object) -> list[Run]:
        return self.study.runs(grid(self._memory.changed(settings), {"attributes": COUNTS}), [cost])

    def tcr(self, cost: float, **settings: object) -> list[float]:
        return [run.measures.tcr for run in self.runs(cost, **settings)]

    def mean(self, cost: float, **settings: object) -> float:
        return fmean(self.tcr(cost, **settings))

    def figure(
        self, name: str, title: str, cost: float, lines: Mapping[str, Mapping[str, object]]
    ) -> Figure:
        curves = {label: (COUNTS, self.tcr(cost, **settings)) for label, settings in lines.items()}
        return Figure(name, f"{title}, λ = {cost}", "attributes", "TCR", curves, baseline=1)


def trend(values: Sequence[float]) -> float:
    """Spearman's correlation of the values with their order."""
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return float(np.corrcoef(ranks, np.arange(len(values)))[0, 1]) if np.ptp(ranks) else 0.0


def listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.2f}" for value in values)
