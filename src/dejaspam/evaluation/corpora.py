"""Labelled mail to measure on: Ling-Spam, an index, Spambase, or an owner's own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dejaspam.errors import SourceError
from dejaspam.filtering.settings import Learning
from dejaspam.kernels import Array
from dejaspam.mail.post import Label, Post, read_post
from dejaspam.mail.sources import read_message

SPAMBASE_WORDS = 48
_SPAMBASE_COLUMNS = 58
_EXPECTED = (
    "expected a Ling-Spam variant's folder (with part1 to part10), an index of `ham PATH` and "
    "`spam PATH` lines, or spambase.data"
)


@dataclass(frozen=True)
class Corpus:
    labels: Array
    posts: Sequence[Post] = ()
    numbers: Array | None = None  # Spambase has these in place of posts.
    parts: Array | None = None  # The fold of each row, if the corpus fixes them.
    defaults: Learning = field(default_factory=Learning)

    @classmethod
    def of(cls, rows: Iterable[tuple[Label, Post]]) -> "Corpus":
        rows = list(rows)
        return cls(np.array([label == "spam" for label, _ in rows], bool), [it for _, it in rows])


def read_corpus(path: Path) -> Corpus:
    if not path.exists():
        raise SourceError(f"{path} does not exist: {_EXPECTED}")
    if path.is_dir():
        return read_lingspam(path)
    first = next(_lines(path), (0, ""))[1]
    if first.lower().startswith(("ham", "spam")):
        return Corpus.of((label, read_post(read_message(it).raw)) for label, it in read_index(path))
    if first.count(",") > 1:
        return read_spambase(path)
    raise SourceError(f"{path} is not a corpus: {_EXPECTED}")


def read_index(path: Path) -> list[tuple[Label, Path]]:
    rows: list[tuple[Label, Path]] = []
    for number, line in _lines(path):
        label, *name = line.split(maxsplit=1)
        if label.lower() not in ("ham", "spam") or not name:
            raise SourceError(f"{path}, line {number}: expected `ham PATH` or `spam PATH`")
        if not (message := path.parent / name[0]).is_file():
            raise SourceError(f"{path}, line {number}: there is no file {message}")
        rows.append(("spam" if label.lower() == "spam" else "ham", message))
    if not rows:
        raise SourceError(f"{path} is empty: expected `ham PATH` and `spam PATH` lines")
    return rows


def read_lingspam(folder: Path) -> Corpus:
    files = [
        (part, path) for part in range(10) for path in sorted(folder.glob(f"part{part + 1}/*.txt"))
    ]
    if len({part for part, _ in files}) < 10:
        raise SourceError(f"{folder} is not a corpus: {_EXPECTED}")
    return Corpus(
        labels=np.array([path.name.startswith("spmsg") for _, path in files]),
        posts=[read_post(read_message(path).raw) for _, path in files],
        parts=np.array([part for part, _ in files]),
        defaults=Learning(language="none" if folder.resolve().name.startswith("lemm") else "en"),
    )


def read_spambase(path: Path) -> Corpus:
    """Its defaults are the second paper's: all 57 attributes, and a plain vote of five."""
    expected = "expected spambase.data, whose lines are 57 numbers and a label of 0 or 1"
    if not path.is_file():
        raise SourceError(f"{path} is not a file: {expected}")
    rows = []
    for number, line in _lines(path):
        try:
            row = np.array(line.split(","), np.float32)
        except ValueError:
            row = np.zeros(0, np.float32)
        if len(row) != _SPAMBASE_COLUMNS or row[-1] not in (0, 1) or not np.isfinite(row).all():
            raise SourceError(f"{path}, line {number}: {expected}")
        rows.append(row)
    if not rows:
        raise SourceError(f"{path} is empty: {expected}")
    table = np.array(rows)
    defaults = Learning(method="memory", k=5, weighting="equal", votes="majority", features="both")
    return Corpus(table[:, -1] == 1, numbers=table[:, :-1], defaults=defaults)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        yield from ((number, line.strip()) for number, line in enumerate(file, 1) if line.strip())
