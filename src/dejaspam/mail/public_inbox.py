"""Messages from public-inbox's git repositories, in both of its layouts."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from dejaspam.errors import SourceError

_MESSAGE_PATH = re.compile(rb"m|[0-9a-f]{2}/[0-9a-f]{38}")


def git_folder(folder: Path) -> Path | None:
    """Where `folder` keeps its history, if it is a bare repository or an inbox's checkout."""
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        return folder
    if (folder / ".git").is_dir():
        names = (path.name for path in folder.iterdir() if not path.name.startswith("."))
        if all(re.fullmatch("m|d|[0-9a-f]{2}", name) for name in names):
            return folder / ".git"
    return None


def read_inbox(repository: Path) -> Iterator[tuple[str, bytes]]:
    """Each message's blob id and bytes, oldest first, less those that the inbox has removed."""
    removed = {blob for blob, present in _changes(repository) if not present}
    with _git(repository, "cat-file", "--batch") as reader:
        assert reader.stdin and reader.stdout
        for blob, present in _changes(repository):
            if present and blob not in removed:
                reader.stdin.write(blob + b"\n")
                reader.stdin.flush()
                size = reader.stdout.readline().rpartition(b" ")[2].strip()
                if not size.isdigit():
                    raise SourceError(f"{repository} lacks its message {blob.decode()}")
                yield blob.decode(), reader.stdout.read(int(size) + 1)[:-1]


def _changes(repository: Path) -> Iterator[tuple[bytes, bool]]:
    options = "--reverse", "--all", "--root", "--raw", "--no-abbrev", "--no-renames", "--format="
    with _git(repository, "log", *options) as log:
        for line in log.stdout or ():
            if line.startswith(b":"):
                _, _, before, after, status, path = line.rstrip().split(maxsplit=5)
                if path == b"d" and status != b"D":
                    yield after, False
                elif _MESSAGE_PATH.fullmatch(path) and status != b"D":
                    yield after, True
                elif _MESSAGE_PATH.fullmatch(path) and path != b"m":
                    yield before, False
    if log.returncode:
        raise SourceError(f"git cannot read {repository}")


def _git(repository: Path, *arguments: str) -> subprocess.Popen[bytes]:
    command = ["git", f"--git-dir={repository}", *arguments]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    except FileNotFoundError:
        raise SourceError(f"{repository} is a git repository, but git is not installed") from None
