"""Every place that mail can be read from, as one stream of messages."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from dejaspam.errors import SourceError
from dejaspam.mail import mbox
from dejaspam.mail.public_inbox import git_folder, read_inbox
from dejaspam.mail.streams import read_blocks

Source = str | os.PathLike[str]
Skipped = Callable[[str], object]


class Message(NamedTuple):
    """A message's bytes, and where they came from: a path, with `:N` for an mbox's Nth."""

    source: str
    raw: bytes


class _NotMailError(SourceError):
    pass


def read_sources(*sources: Source, skipped: Skipped | None = None) -> Iterator[Message]:
    """Stream the messages in files, mboxes, Maildirs, folders, public inboxes or `-`.

    A source that is missing or isn't mail raises `SourceError` before any message is given.
    A stray file inside a folder does so when it is reached, unless `skipped` takes the complaint.
    """
    for source in sources:
        path = Path(source)
        if source != "-" and not path.exists():
            raise SourceError(f"{source} does not exist")
        if source != "-" and path.is_file():
            next(_read_file(path, peek=True))
    return chain.from_iterable(_read_source(source, skipped) for source in sources)


def read_message(path: Path) -> Message:
    """A file that is known to hold one message. If that is not mail at all, it reads as empty."""
    try:
        return next(_read_file(path, single=True))
    except _NotMailError:
        return Message(os.fsencode(path).decode(errors="replace"), b"")


def _read_source(source: Source, skipped: Skipped | None) -> Iterator[Message]:
    if source == "-":
        yield from _read_stream(cast(BufferedReader, sys.stdin.buffer), "-")
    elif Path(source).is_dir():
        messages = _read_folder(Path(source), skipped, set())
        if (first := next(messages, None)) is None:
            raise SourceError(f"{source} holds no mail")
        yield from chain([first], messages)
    else:
        yield from _read_file(Path(source))


def _read_folder(folder: Path, skipped: Skipped | None, seen: set[Path]) -> Iterator[Message]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    if repository := git_folder(folder):
        yield from (Message(f"{folder}:{blob}", raw) for blob, raw in read_inbox(repository))
        return
    maildir = (folder / "cur").is_dir() or ((folder / "new").is_dir() and (folder / "tmp").is_dir())
    paths: Iterable[Path]
    if maildir:
        paths = chain(folder.glob("cur/*"), folder.glob("new/*"))
    elif (folder / "git" / "0.git").is_dir():
        paths = folder.glob("git/*.git")
    else:
        paths = folder.iterdir()
    for path in sorted(paths, key=lambda path: path.name):
        if path.name.startswith("."):
            continue
        try:
            if path.is_dir():
                yield from _read_folder(path, skipped, seen)
            elif path.is_file():
                yield from _read_file(path, single=maildir)
            else:
                raise _NotMailError(f"{path} is not a regular file")
        except _NotMailError as error:
            if skipped is None:
                raise
            skipped(str(error))


def _read_file(path: Path, *, single: bool = False, peek: bool = False) -> Iterator[Message]:
    try:
        with path.open("rb") as file:
            yield from _read_stream(file, str(path), single=single, peek=peek)
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from error


def _read_stream(
    file: BufferedReader, name: str, *, single: bool = False, peek: bool = False
) -> Iterator[Message]:
    name = os.fsencode(name).decode(errors="replace")
    blocks = read_blocks(file, name)
    head = next(blocks, b"")
    if b"\n" not in head:  # Old Macs end lines with CR alone.
        head, blocks = head.replace(b"\r", b"\n"), (it.replace(b"\r", b"\n") for it in blocks)
    if not mbox.is_mail(head):
        fault = "it does not start with a header line" if head.strip() else "it is empty"
        raise _NotMailError(f"{'standard input' if name == '-' else name} is not mail: {fault}")
    messages = mbox.split([head] if peek else chain([head], blocks), single=single)
    first, second = next(messages), next(messages, None)
    if second is None:
        yield Message(name, first)
    else:
        for number, raw in enumerate(chain([first, second], messages), 1):
            yield Message(f"{name}:{number}", raw)
