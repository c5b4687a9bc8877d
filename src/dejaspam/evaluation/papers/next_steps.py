"""What each paper names as future work."""

from collections.abc import Mapping

from dejaspam.evaluation.papers import published
from dejaspam.evaluation.papers.gomez import LEARNERS
from dejaspam.evaluation.report import Section, Table
from dejaspam.evaluation.study import Study

_STEPS: dict[str, dict[str, object]] = {
    "The paper's best": {},
    "Term frequency, cosine": {"values": "tf"},
    "TF-IDF, cosine": {"values": "tfidf"},
    "Dudani's votes": {"votes": "dudani"},
    "Phrases": {"phrases": True},
    "Non-textual attributes": {"traits": True},
}
_FEATURES: dict[str, dict[str, object]] = {
    "Words": {},
    "Nine heuristics": {"features": "heuristics"},
    "Nineteen heuristics": {"features": "heuristics", "heuristics": "extended"},
    "Words and nine": {"features": "both"},
    "Words and nineteen": {"features": "both", "heuristics": "extended"},
}


def of_first_paper(studies: Mapping[str, Study]) -> Section:
    rows = []
    for corpus, study in studies.items():
        for name, step in _STEPS.items():
            base = study.corpus.defaults.changed({"method": "memory"} | step)
            learnings = [base.changed(it[0]) for it in published.MEMORY.values()]
            study.runs(learnings)
            runs = [
                study.runs([it], [cost])[0]
                for it, cost in zip(learnings, published.COSTS, strict=True)
            ]
            tcr = (f"{run.measures.tcr:.2f}" for run in runs)
            rows.append([corpus, name, *tcr, f"{100 * runs[0].misordered():.2f}"])
    headings = ["Corpus", "Setting", *(f"TCR, λ = {it}" for it in published.COSTS), "(1 − AUC)%"]
    return Section(
        "First paper: its next steps",
        "One change at a time to Table 3's settings. Ling-Spam has no dates, senders or attachments, "
        "so its only non-textual attributes are length and being a reply.",
        [Table("sakkis-next-steps", "Each step against the paper's best", headings, rows)],
    )


def of_second_paper(studies: Mapping[str, Study]) -> Section:
    rows = []
    for corpus, study in studies.items():
        for name, features in _FEATURES.items():
            runs = (study.run(1, method=it, k=5, attributes=100, **features) for it in LEARNERS)
            rows.append([corpus, name, *(f"{run.measures.wacc:.3f}" for run in runs)])
    headings = ["Corpus", "Attributes", *LEARNERS.values()]
    return Section(
        "Second paper: on raw mail",
        "The best 100 words, Spambase's nine heuristics computed from the mail, and ten further ones. "
        "Ling-Spam is in lower case, so the heuristics on capitals see nothing there.",
        [Table("gomez-raw-mail", "Accuracy over ten folds", headings, rows)],
    )
