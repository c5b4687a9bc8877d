"""Sakkis et al., "A Memory-Based Approach to Anti-Spam Filtering for Mailing Lists"."""

import numpy as np

from dejaspam.evaluation.folds import Fold
from dejaspam.evaluation.papers import published
from dejaspam.evaluation.papers.curves import KS, VOTES, WEIGHTINGS, Curves, listed, trend
from dejaspam.evaluation.report import Claim, Figure, Section, Table
from dejaspam.evaluation.study import Study
from dejaspam.learners import weighting

_MEAN = "Mean TCR over 50 to 700 attributes"


def sections(study: Study) -> list[Section]:
    curves = Curves(study)
    return [
        _best_results(curves),
        _attributes(study),
        _weighting(curves),
        _votes(curves),
        _neighbourhood_size(curves),
        _corpus_size(study),
    ]


def _best_results(curves: Curves) -> Section:
    section = Section(
        "First paper: best results",
        "Sakkis et al., on the ten given parts of Ling-Spam's lemm variant (Androutsopoulos et al.). "
        "Attributes are chosen and weighted on each fold's training parts alone.",
    )
    headings = ["λ", "Settings", "Recall %", "Paper", "Precision %", "Paper", "TCR", "Paper"]
    for number, method, values in (3, "memory", published.MEMORY), (4, "bayes", published.BAYES):
        rows = []
        for cost, (settings, recall, precision, tcr) in values.items():
            ours = curves.study.run(cost, method=method, **settings).measures
            found = 100 * ours.recall, 100 * ours.precision, ours.tcr
            pairs = zip(found, (recall, precision, tcr), strict=True)
            named = ", ".join(f"{name} = {value}" for name, value in settings.items())
            rows.append([cost, named, *(f"{it:.2f}" for pair in pairs for it in pair)])
            close = abs(found[0] - recall) <= 3 and abs(found[1] - precision) <= 1 and ours.tcr > 1
            test = "Within 3 points of recall and 1 of precision, with TCR above 1"
            section.claims.append(
                Claim(f"Table {number} at λ = {cost}", test, listed(found), close)
            )
        section.items.append(
            Table(f"sakkis-table{number}", f"Table {number}: {method}", headings, rows)
        )
    best = [max(curves.tcr(1, k=8)), max(curves.tcr(1, method="bayes"))]
    peaks = sum(tcr > 1 for tcr in curves.tcr(999, method="bayes"))
    section.claims += [
        Claim(
            "k-NN beats Naive Bayes at λ = 1",
            "Best TCR of 8-NN, then Bayes",
            listed(best),
            best[0] > best[1],
        ),
        Claim(
            "Naive Bayes is unreliable at λ = 999",
            "TCR is above 1 for at most one attribute count",
            f"{peaks} of 14",
            peaks <= 1,
        ),
    ]
    lines = {
        f"λ = {cost}": (range(50, 701, 50), curves.tcr(cost, method="bayes"))
        for cost in published.COSTS
    }
    section.items.append(
        Figure("sakkis-bayes", "Naive Bayes", "attributes", "TCR", lines, baseline=1)
    )
    return section


def _attributes(study: Study) -> Section:
    labels = study.corpus.labels
    table = study.table(study.corpus.defaults, everything := np.arange(len(labels)))
    best = table.best_terms(everything, labels, 700)
    gains = weighting.estimated_gain(weighting.tables_of(table.counts.table[:, best] > 0, labels))
    ours = [table.counts.terms[column] for column in best[:50]]
    shared = len(set(ours) & set(published.BEST_WORDS))
    columns = zip(range(1, 51), ours, gains, published.BEST_WORDS, strict=False)
    rows = [(rank, word, f"{gain:.3f}", theirs) for rank, word, gain, theirs in columns]
    curve = {"IG": (range(1, len(gains) + 1), gains.tolist())}
    return Section(
        "First paper: attributes",
        "Information gain over the whole corpus, as the paper gives it. No classifier uses this ranking.",
        [
            Table(
                "sakkis-table1", "Table 1: the best words", ["Rank", "Ours", "IG", "Paper"], rows
            ),
            Figure("sakkis-figure3", "Figure 3: information gain", "rank", "IG in bits", curve),
        ],
        [
            Claim(
                "Table 1", "At least 40 of its 50 words are in our 50", f"{shared}", shared >= 40
            ),
            Claim(
                "Gain falls steeply with rank",
                "The 700th is under a tenth of the first",
                f"{gains[0]:.3f}, {gains[-1]:.3f}",
                bool(gains[-1] < gains[0] / 10),
            ),
        ],
    )


def _weighting(curves: Curves) -> Section:
    plain = {it: {"weighting": it, "k": 10, "votes": "majority"} for it in WEIGHTINGS}
    pair = {it: plain[it] for it in WEIGHTINGS[:2]}
    margins = [
        curves.mean(cost, k=k, votes="majority") - curves.mean(cost, **plain["equal"] | {"k": k})
        for cost in (1, 9)
        for k in (1, 2, 10)
    ]
    rising, equal = trend(curves.tcr(1, **plain["ig"])), curves.tcr(1, **plain["equal"])
    strict = [run.measures for run in curves.runs(999, **plain["equal"])]
    least, recall = min(it.tcr for it in strict), max(it.recall for it in strict)
    few = max(max(curves.tcr(999, **it | {"k": k})) for it in pair.values() for k in (1, 2))
    ratios = [curves.mean(1, **plain[it]) / curves.mean(1, **plain["ig"]) for it in WEIGHTINGS[2:]]
    bins = curves.study.neighbourhoods(curves.study.folds[0], attributes=700, **plain["equal"])
    crowd = float(np.median(bins.counts.sum(axis=(1, 2))))
    return Section(
        "First paper: attribute weighting",
        "Majority votes, with attributes weighted equally or by a measure of their worth.",
        [
            curves.figure("sakkis-figure1", "Figure 1: 10-NN", 1, pair),
            curves.figure("sakkis-figure1-cost9", "Figure 1's curves", 9, pair),
            curves.figure("sakkis-figure2", "Figure 2: 10-NN", 999, pair),
            curves.figure("sakkis-weightings", "Every weighting, 10-NN", 1, plain),
        ],
        [
            Claim(
                "IG beats equal weights",
                f"{_MEAN} gains at λ = 1 and 9, for k = 1, 2 and 10",
                listed(margins),
                min(margins) > 0,
            ),
            Claim(
                "With IG, more attributes help",
                "Rank correlation above 0.7",
                f"{rising:.2f}",
                rising > 0.7,
            ),
            Claim(
                "With equal weights they don't",
                "The best TCR is within 25% of the worst",
                listed([min(equal), max(equal)]),
                max(equal) <= 1.25 * min(equal),
            ),
            Claim(
                "Equal weights crowd the neighbourhood",
                "Its median size on the first fold, at 700 attributes, is at least 100",
                f"{crowd:.0f}",
                crowd >= 100,
            ),
            Claim(
                "Equal weights are safe but weak at λ = 999",
                "TCR is never below 1, and recall at most 0.20",
                listed([least, recall]),
                least >= 1 and recall <= 0.2,
            ),
            Claim(
                "1-NN and 2-NN fail at λ = 999", "Their best TCR is below 1", f"{few:.2f}", few < 1
            ),
            Claim(
                "Gain ratio, chi-squared and shared variance do as IG does",
                f"{_MEAN} is within 10% of IG's",
                listed(ratios),
                all(abs(it - 1) <= 0.1 for it in ratios),
            ),
        ],
    )


def _votes(curves: Curves) -> Section:
    lines = {votes: {"k": 10, "votes": votes} for votes in VOTES}
    majority, _, *mild, steep, steeper = (curves.mean(1, **it) for it in lines.values())
    strict = [curves.mean(999, **lines[votes]) for votes in ("majority", "1/d^3")]
    return Section(
        "First paper: distance weighting",
        "10-NN with IG weights. Linear votes are the greatest possible distance less the neighbour's.",
        [
            curves.figure("sakkis-figure4", "Figure 4: votes", 1, lines),
            *(
                curves.figure(f"sakkis-figure4-cost{it}", "Figure 4's curves", it, lines)
                for it in (9, 999)
            ),
        ],
        [
            Claim(
                "Weighted votes beat a majority",
                f"{_MEAN}: majority, then 1/d³",
                listed([majority, mild[2]]),
                mild[2] > majority,
            ),
            Claim(
                "1/d, 1/d² and 1/d³ each do better",
                f"{_MEAN} rises",
                listed(mild),
                mild == sorted(mild),
            ),
            Claim(
                "1/d¹⁶ and 1/d³² do worse",
                f"{_MEAN} is below that of 1/d³",
                listed([steep, steeper]),
                max(steep, steeper) < mild[2],
            ),
            Claim(
                "Votes hardly matter at λ = 999",
                f"{_MEAN}: 1/d³ is within 25% of majority",
                listed(strict),
                abs(strict[1] / strict[0] - 1) <= 0.25,
            ),
        ],
    )


def _neighbourhood_size(curves: Curves) -> Section:
    lines = {f"k = {k}": {"k": k} for k in KS}
    means = {cost: [curves.mean(cost, k=k) for k in KS] for cost in published.COSTS}
    best = {cost: KS[int(np.argmax(values))] for cost, values in means.items()}
    worst = KS[int(np.argmin(means[9]))]
    rising = trend(np.mean([curves.tcr(1, k=k) for k in KS], axis=0).tolist())
    floor = min(min(curves.tcr(1, k=k)) for k in KS)
    few = max(max(curves.tcr(999, k=k)) for k in (1, 2, 3))
    wide = min(min(curves.tcr(999, k=k)[-3:]) for k in KS[6:])
    figures = zip((5, 6, 7), published.COSTS, strict=True)
    rows = [[k, *(f"{means[cost][k - 1]:.2f}" for cost in means)] for k in KS]
    return Section(
        "First paper: neighbourhood size",
        "IG weights and votes of 1/d³.",
        [
            *(
                curves.figure(f"sakkis-figure{n}", f"Figure {n}: k", cost, lines)
                for n, cost in figures
            ),
            Table("sakkis-k", _MEAN, ["k", *(f"λ = {cost}" for cost in means)], rows),
        ],
        [
            Claim(
                "More attributes help at λ = 1",
                "Rank correlation above 0.7, over all k",
                f"{rising:.2f}",
                rising > 0.7,
            ),
            Claim(
                "k near 8 is best at λ = 1",
                f"{_MEAN} is best at k = 7 to 9",
                f"k = {best[1]}",
                7 <= best[1] <= 9,
            ),
            Claim(
                "No setting is poor at λ = 1",
                "The least TCR is at least 5",
                f"{floor:.2f}",
                floor >= 5,
            ),
            Claim(
                "k = 2 or 3 is best at λ = 9",
                f"{_MEAN} is best there",
                f"k = {best[9]}",
                best[9] in (2, 3),
            ),
            Claim("1-NN is worst at λ = 9", f"{_MEAN} is least there", f"k = {worst}", worst == 1),
            Claim("k below 4 fails at λ = 999", "The best TCR is below 1", f"{few:.2f}", few < 1),
            Claim(
                "Large k and many attributes are reliable at λ = 999",
                "TCR is above 1 for k ≥ 7 and 600 to 700 attributes",
                f"{wide:.2f}",
                wide > 1,
            ),
        ],
    )


def _corpus_size(study: Study) -> Section:
    shares, labels = range(10, 101, 10), study.corpus.labels
    assert study.corpus.parts is not None
    # A seeded place from 0 to 1 for each message, among those of its part and label.
    places, random = np.zeros(len(labels)), np.random.default_rng(0)
    for stratum in np.unique(strata := 2 * study.corpus.parts + labels):
        size = int(np.sum(strata == stratum))
        places[strata == stratum] = (random.permutation(size) + 0.5) / size
    tcr: dict[int, list[float]] = {cost: [] for cost in published.COSTS}
    for share in shares:
        smaller = study.on([Fold(it[places[it] < share / 100], test) for it, test in study.folds])
        best = [
            study.corpus.defaults.changed({"method": "memory"} | it[0])
            for it in published.MEMORY.values()
        ]
        smaller.runs(best)
        for cost, learning in zip(tcr, best, strict=True):
            tcr[cost].append(smaller.runs([learning], [cost])[0].measures.tcr)
    lines = {f"λ = {cost}": (shares, values) for cost, values in tcr.items()}
    trends = [trend(values) for values in tcr.values()]
    return Section(
        "First paper: corpus size",
        "Table 3's settings, trained on a share of each training part.",
        [
            Figure(
                "sakkis-figure8",
                "Figure 8: training size",
                "% of the training parts",
                "TCR",
                lines,
                baseline=1,
            )
        ],
        [
            Claim(
                "More training helps",
                "Rank correlation above 0.5 at each λ",
                listed(trends),
                min(trends) > 0.5,
            ),
            Claim(
                "λ = 999 beats no filter at every size",
                "The least TCR is above 1",
                f"{min(tcr[999]):.2f}",
                min(tcr[999]) > 1,
            ),
        ],
    )
