"""A file's bytes in blocks, with compression and UTF-16 undone whatever the file is called."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader
from typing import Any

from dejaspam.errors import SourceError

_BLOCK = 64 << 10
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_LAYERS = 2  # Pipermail's .txt.gz often arrives compressed twice.
_TRUSTED_BYTES = 256 << 20
_EXPANSION = 200


class _Counted:
    """A reader that knows how much it has given, even from a pipe."""

    def __init__(self, file: BufferedReader) -> None:
        self.peek = file.peek
        self._file = file
        self.count = 0

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.count += len(data)
        return data


def read_blocks(file: BufferedReader, name: str) -> Iterator[bytes]:
    stream: Any = (stored := _Counted(file))
    try:
        for _ in range(_LAYERS):
            head = stream.peek(8)
            for magic, decompress in _DECOMPRESSORS.items():
                if head.startswith(magic):
                    stream = decompress(stream)
        blocks: Iterator[bytes] = iter(partial(stream.read, _BLOCK), b"")
        if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            blocks = map(str.encode, codecs.iterdecode(blocks, "utf-16", "replace"))
        expanded = 0
        for block in blocks:
            expanded += len(block)
            if expanded > max(_TRUSTED_BYTES, _EXPANSION * stored.count):
                raise SourceError(f"{name} expands more than {_EXPANSION} times, so it is refused")
            yield block
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise SourceError(f"{name} is damaged or cut short: {error}") from error


def read_lines(file: BufferedReader, name: str) -> Iterator[bytes]:
    pieces: list[bytes] = []
    for block in read_blocks(file, name):
        *ended, rest = block.split(b"\n")
        for line in ended:
            yield b"".join([*pieces, line])
            pieces.clear()
        pieces.append(rest)
    yield b"".join(pieces)
