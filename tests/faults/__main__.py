"""Fuzz one target with atheris. The arguments are its name, then libFuzzer's."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["dejaspam"], exclude=["dejaspam.features", "dejaspam.learners"]
):
    from tests.faults import fuzzing

target, folder = getattr(fuzzing, f"fuzz_{sys.argv[1]}"), tempfile.mkdtemp(prefix="dejaspam-fuzz")
for number, seed in enumerate(fuzzing.SEEDS[target]):
    Path(folder, str(number)).write_bytes(seed)
atheris.Setup([sys.argv[0], folder, f"-artifact_prefix={folder}/", *sys.argv[2:]], target)
atheris.Fuzz()
