"""Run benchmarks by name, and print their tables as Markdown."""

import argparse
import importlib
import tempfile
from pathlib import Path

USUAL = ["search", "trees", "bulk", "gateways", "pages"]
LONG = ["scale", "accuracy", "ablation"]

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument(
    "names", nargs="*", default=USUAL, help=f"{', '.join(USUAL)} (the default); {', '.join(LONG)}"
)
for name in parser.parse_args().names:
    with tempfile.TemporaryDirectory() as scratch:
        importlib.import_module(f"bench.{name}").main(Path(scratch))
