"""Both papers' experiments, beside their published values."""

from pathlib import Path

from dejaspam.errors import SourceError
from dejaspam.evaluation.corpora import read_corpus, read_lingspam, read_spambase
from dejaspam.evaluation.folds import folds_of
from dejaspam.evaluation.papers import gomez, next_steps, sakkis
from dejaspam.evaluation.report import Section
from dejaspam.evaluation.study import Study
from dejaspam.filtering.fitting import Progress


def reproduce(
    lingspam: Path, spambase: Path, mail: Path | None, progress: Progress | None
) -> list[Section]:
    """`mail` is a corpus with whole headers, for the experiments that Ling-Spam is too bare for."""
    root = lingspam if (lingspam / "lemm").is_dir() else lingspam.resolve().parent
    if not (root / "lemm").is_dir() or not (lingspam == root or (lingspam / "part1").is_dir()):
        raise SourceError(
            f"{lingspam} is not Ling-Spam: expected lingspam_public, with its folders lemm and bare"
        )
    numbers, lemmatized = read_spambase(spambase), read_lingspam(root / "lemm")
    raw = {"Ling-Spam bare": read_lingspam(root / "bare")} if (root / "bare").is_dir() else {}
    if mail:
        raw["the given mail"] = read_corpus(mail)
        if not raw["the given mail"].posts:
            raise SourceError(f"{mail} holds no mail: expected an index")
    first = Study(lemmatized, folds_of(lemmatized), progress)
    on_mail = {name: Study(it, folds_of(it), progress) for name, it in raw.items()}
    return [
        *sakkis.sections(first),
        next_steps.of_first_paper({"Ling-Spam lemm": first} | (on_mail if mail else {})),
        gomez.section(Study(numbers, folds_of(numbers), progress)),
        next_steps.of_second_paper(on_mail),
    ]
