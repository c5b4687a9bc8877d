"""Printing for people and for programs. Mail's text never reaches a terminal as control codes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from dejaspam.filtering.filter import Filter
    from dejaspam.mail.sources import Message

_PAGE = 500
_MOST_CORES = 6  # One process reads for all, and cannot feed more.


def plain(text: object) -> str:
    line = " ".join(str(text).split())
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding
    click.echo(text.encode(encoding, "replace").decode(encoding))


def warn(text: str) -> None:
    click.echo(f"dejaspam: {plain(text)}", err=True)


def print_json(values: Iterable[object]) -> None:
    """One line for each value, in ASCII, so that mail has no way to add a line or a control."""
    import json

    import msgspec

    for value in values:
        line = msgspec.json.encode(value)
        safe = line.isascii() and b"\x7f" not in line
        sys.stdout.write(f"{line.decode() if safe else json.dumps(json.loads(line))}\n")
    sys.stdout.flush()


def print_table(headings: str, rows: Iterable[Sequence[object]]) -> None:
    """Columns under `headings`, which are split at `|`. One that starts with `>` is set right.

    Long output is laid out a page at a time, so that it streams. A terminal's lines are cut to fit.
    """
    from shutil import get_terminal_size

    from rich.cells import cell_len, set_cell_size

    from dejaspam.batching import batched

    names = headings.split("|")
    widths = [0] * len(names)
    heading = [[name.lstrip(">") for name in names]]
    for page in batched(rows, _PAGE):
        table = heading + [[plain(cell) for cell in row] for row in page]
        heading = []
        widths = [max(old, *(cell_len(row[i]) for row in table)) for i, old in enumerate(widths)]
        lines = []
        for row in table:
            gaps = (" " * (width - cell_len(cell)) for width, cell in zip(widths, row, strict=True))
            cells = zip(names, row, gaps, strict=True)
            line = "  ".join(g + c if n.startswith(">") else c + g for n, c, g in cells).rstrip()
            if sys.stdout.isatty() and cell_len(line) > (columns := get_terminal_size().columns):
                line = set_cell_size(line, columns - 1) + "…"
            lines.append(line)
        say("\n".join(lines))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar on standard error, if that is a terminal. It shows from first step to last."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn(description),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task(description, total=None)

    def advance(done: int, total: int | None) -> None:
        bar.update(task, completed=done, total=total)
        (bar.stop if done == total else bar.start)()

    try:
        yield advance
    finally:
        bar.stop()


@contextmanager
def open_filter() -> Iterator[Filter]:
    from dejaspam.filtering.filter import Filter

    cores = min(os.cpu_count() or 1, _MOST_CORES)
    with (
        progress_bar("Fitting") as advance,
        Filter(progress=advance, processes=cores) as spam_filter,
    ):
        yield spam_filter


def read_with_progress(sources: Sequence[str], skipped: list[str]) -> Iterator[Message]:
    """The messages in `sources`. A folder's stray files are named, and added to `skipped`."""
    from dejaspam.mail.sources import read_sources

    def skip(complaint: str) -> None:
        warn(complaint)
        skipped.append(complaint)

    def counted(messages: Iterator[Message]) -> Iterator[Message]:
        with progress_bar("Reading") as advance:
            for number, message in enumerate(messages, 1):
                if number % 200 == 0:
                    advance(number, None)
                yield message

    return counted(read_sources(*sources, skipped=skip))
