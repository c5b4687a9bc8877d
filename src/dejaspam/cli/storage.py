"""`status`, `export` and `import`."""

import os
import sys

import click

from dejaspam.cli import options
from dejaspam.cli.output import open_filter, print_json, print_table, say


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show each list, what it has been taught and whether it is ready.

    \b
      dejaspam status --json
    """
    with open_filter() as spam_filter:
        lists = spam_filter.status()
    if as_json:
        print_json(lists)
    elif lists:
        rows = ((it.list, f"{it.ham:,}", f"{it.spam:,}", it.note or "ready") for it in lists)
        print_table("List|>Ham|>Spam|State", rows)
    else:
        say(f"No lists yet in {spam_filter.home}. Start with `dejaspam learn --help`.")


@click.command()
@options.any_address
@click.argument("file", default="-")
def export(address: str | None, file: str) -> None:
    """Write the site, or one list, as JSON Lines.

    It is a consistent backup even while the filter is in use. With no FILE, it goes to standard
    output. A FILE whose name ends in .gz is compressed.

    \b
      dejaspam export backup.jsonl.gz
    """
    import gzip
    import tempfile
    from contextlib import nullcontext
    from pathlib import Path

    with open_filter() as spam_filter:
        lines = spam_filter.export(address)
        path = Path(file)
        if file == "-" or (path.exists() and not path.is_file()):
            with click.open_file(file, "wb") as stream:
                stream.writelines(lines)
            return
        if not path.parent.is_dir():
            raise click.ClickException(f"the folder {path.parent} does not exist")
        # An earlier backup is replaced only by a whole one, and only its owner can read it.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as stored:
                compress = path.suffix.lower() == ".gz"
                with gzip.open(stored, "wb", 3) if compress else nullcontext(stored) as output:
                    output.writelines(lines)
                stored.flush()
                os.fsync(stored.fileno())
            draft.replace(path)


@click.command("import")
@click.argument("file", default="-")
def import_(file: str) -> None:
    """Add what `export` wrote.

    Importing twice changes nothing, and a damaged file imports nothing.

    \b
      dejaspam import backup.jsonl.gz
    """
    from io import BufferedReader
    from pathlib import Path
    from typing import cast

    from dejaspam.mail.streams import read_lines

    name = "standard input" if file == "-" else file
    stream = cast(BufferedReader, sys.stdin.buffer) if file == "-" else Path(file).open("rb")  # noqa: SIM115
    with stream, open_filter() as spam_filter:
        tally = spam_filter.import_(read_lines(stream, name), name)
    say(f"{tally['new']:,} new, {tally['known']:,} known, {tally['moved']:,} moved")


COMMANDS = status, export, import_
