"""The corpora that tests and benchmarks share. They are unpacked outside the repository."""

import os
import re
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
ARCHIVES = Path(os.environ.get("DEJASPAM_CORPORA", ROOT.parent / "shared" / "corpora"))


def corpus(name):
    """The folder of an unpacked corpus. Raises FileNotFoundError if its archive is missing."""
    archive = ARCHIVES / f"{name}.tar.xz"
    if not archive.exists():
        raise FileNotFoundError(f"{archive} is missing: set DEJASPAM_CORPORA to its folder")
    cache = Path(tempfile.gettempdir(), f"dejaspam-corpora-{os.getuid()}")
    cache.mkdir(mode=0o700, exist_ok=True)
    if not (cache / name).exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch, tarfile.open(archive) as packed:
            packed.extractall(scratch, filter="data")
            if not (cache / name).exists():
                Path(scratch, name).rename(cache / name)
    return cache / name


def stream(name):
    """A corpus's labels and paths, in arrival order."""
    folder = corpus(name)
    lines = (folder / "index").read_text().splitlines()
    return [(label, folder / path) for label, path in map(str.split, lines)]


def lingspam_parts(variant="bare"):
    folder = corpus("lingspam_public") / variant
    parts = (sorted((folder / f"part{number}").iterdir()) for number in range(1, 11))
    return [[("spam" if "spmsg" in path.name else "ham", path) for path in part] for part in parts]


def of_label(rows, wanted):
    return [item for label, item in rows if label == wanted]


def as_mbox(messages):
    pieces = []
    for raw in messages:
        raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
        pieces += (
            b"From - Thu Jan  1 00:00:00 1970\n",
            re.sub(rb"(?m)^From ", b">From ", raw),
            b"\n\n",
        )
    return b"".join(pieces)
