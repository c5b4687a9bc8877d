"""Gómez Hidalgo et al., "Combining Text and Heuristics for Cost-Sensitive Spam Filtering"."""

from statistics import fmean, stdev

from dejaspam.evaluation.papers import published
from dejaspam.evaluation.papers.curves import listed
from dejaspam.evaluation.report import Claim, Section, Table
from dejaspam.evaluation.study import Run, Study
from dejaspam.evaluation.sweeps import grid

LEARNERS = {"bayes": "Naive Bayes", "memory": "5-NN", "tree": "C4.5", "rules": "PART"}

_FEATURES = {"words": "W", "heuristics": "H", "both": "WH"}
_MEASURES = "recall", "precision", "wacc"
_HEADINGS = ["Recall", "Precision", "WAcc"]
_KS = 1, 2, 5, 8


def section(study: Study) -> Section:
    study.runs(grid(study.corpus.defaults, {"features": list(_FEATURES), "k": _KS}))
    section = Section(
        "Second paper: words and heuristics",
        "Gómez Hidalgo et al., on Spambase (Hopkins, Reeber, Forman and Suermondt). W is its 48 words "
        "and H its 9 heuristics. Each cell is the mean and standard deviation of ten stratified 90/10 "
        "splits with no test row in common; the paper used one split. As there, cost enters by "
        "weighting real mail λ times, or for k-NN by keeping 1/λ of the spam.",
    )
    for number, cost in enumerate(published.COSTS, 1):
        _add_table(section, study, number, cost)
    rows = [
        [k, short, *_spread(study.run(features=features, k=k))]
        for k in _KS
        for features, short in _FEATURES.items()
    ]
    section.items.append(Table("gomez-k", "k-NN at λ = 1", ["k", "Attributes", *_HEADINGS], rows))
    rows = [
        [cost, name, bias, *_spread(study.run(cost, method=method, bias=bias))]
        for cost in published.COSTS[1:]
        for method, name in LEARNERS.items()
        for bias in ("threshold", "weight", "downsample")
    ]
    headings = ["λ", "Learner", "Bias", *_HEADINGS]
    section.items.append(Table("gomez-bias", "Three ways for cost to enter, on WH", headings, rows))
    section.claims += _claims(study)
    return section


def _as_published(study: Study, cost: float, method: str, features: str) -> Run:
    bias = "threshold" if cost == 1 else "downsample" if method == "memory" else "weight"
    return study.run(cost, method=method, features=features, bias=bias)


def _add_table(section: Section, study: Study, number: int, cost: int) -> None:
    rows, close = [], []
    for method, name in LEARNERS.items():
        for column, (features, short) in enumerate(_FEATURES.items()):
            run, theirs = _as_published(study, cost, method, features), "left empty"
            if cells := published.SPAMBASE.get((cost, method)):
                accuracies = [fold.wacc for fold in run.by_fold()]
                gap = abs(fmean(accuracies) - cells[column][2])
                close.append(gap <= 2 * stdev(accuracies) + 0.01)
                theirs = listed(cells[column])
            rows.append([name, short, *_spread(run), theirs])
    headings = ["Learner", "Attributes", *_HEADINGS, "Paper"]
    section.items.append(
        Table(f"gomez-table{number}", f"Table {number}: λ = {cost}", headings, rows)
    )
    test = "Every published WAcc is within two deviations of ours, plus 0.01 for rounding"
    section.claims.append(
        Claim(f"Second paper's Table {number}", test, f"{sum(close)} of {len(close)}", all(close))
    )


def _claims(study: Study) -> list[Claim]:
    wacc = {
        (method, features): study.run(method=method, features=features).measures.wacc
        for method in LEARNERS
        for features in _FEATURES
    }
    method, features = max(wacc, key=wacc.__getitem__)
    gains = [wacc[it, "both"] - wacc[it, "words"] for it in ("tree", "rules")]
    k = max(_KS, key=lambda k: fmean(study.run(features=it, k=k).measures.wacc for it in _FEATURES))
    recall = max(
        _as_published(study, 999, it, features).measures.recall
        for it in ("tree", "rules")
        for features in _FEATURES
    )
    return [
        Claim(
            "PART on WH is best at λ = 1",
            "It has the highest WAcc",
            f"{LEARNERS[method]} on {_FEATURES[features]}",
            (method, features) == ("rules", "both"),
        ),
        Claim(
            "Heuristics help C4.5 and PART",
            "WAcc on WH less WAcc on W is above 0",
            ", ".join(f"{it:.3f}" for it in gains),
            min(gains) > 0,
        ),
        Claim(
            "Five neighbours are best",
            "Mean WAcc over W, H and WH, at k = 1, 2, 5 and 8",
            f"k = {k}",
            k == 5,
        ),
        Claim(
            "C4.5 and PART stop nothing at λ = 999",
            "Their best recall is below 0.05",
            f"{recall:.2f}",
            recall < 0.05,
        ),
    ]


def _spread(run: Run) -> list[str]:
    folds = run.by_fold()
    columns = ([getattr(fold, name) for fold in folds] for name in _MEASURES)
    return [f"{fmean(values):.3f} ± {stdev(values):.3f}" for values in columns]
