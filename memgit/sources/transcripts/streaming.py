"""Streaming JSON records out of a file that may be huge, compressed or still being written."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import zstandard

from memgit.messages import warn
from memgit.sources.transcripts.records import Record, json_object

Advance = Callable[[int], object]
"""Told how many more bytes of the file have been read."""

LONGEST_RECORD = 8_000_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class _Metered(io.FileIO):
    def __init__(self, path: Path, advance: Advance | None) -> None:
        super().__init__(path)
        self._advance = advance

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        if self._advance:
            self._advance(size)
        return size


@contextmanager
def opened(path: Path, advance: Advance | None = None) -> Iterator["io.BufferedReader[Any]"]:
    """The file's bytes, decompressed if need be."""
    with io.BufferedReader(_Metered(path, advance), 1 << 16) as stream:
        yield _decompressed(stream) if stream.peek().startswith(_ZSTD_MAGIC) else stream


def json_lines(path: Path, advance: Advance | None = None, *, quiet: bool = False) -> Iterator[Record]:
    """Each line that holds a JSON object. A torn last line is normal; other damage gets one warning."""
    damaged = 0
    try:
        for line in _lines(path, advance):
            if record := json_object(line):
                yield record
            elif line.endswith("\n") and line.strip() not in ("", "{}"):
                damaged += 1
    except zstandard.ZstdError:
        damaged += 1
    if damaged and not quiet:
        warn("%s has damaged lines (%d). The rest was read.", path, damaged)


def _lines(path: Path, advance: Advance | None) -> Iterator[str]:
    with opened(path, advance) as stream:
        text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()), errors="replace")
        is_overlong = False
        while line := text.readline(LONGEST_RECORD):
            # Only images and tool output grow so long, and parsing them would exhaust memory.
            was_overlong, is_overlong = is_overlong, len(line) == LONGEST_RECORD and not line.endswith("\n")
            if not (was_overlong or is_overlong):
                yield line


def compressed_object(data: bytes) -> Record:
    """The JSON object in compressed `data`, or an empty one."""
    try:
        return json_object(zstandard.ZstdDecompressor().stream_reader(data).read(LONGEST_RECORD))
    except zstandard.ZstdError:
        return {}


def _decompressed(stream: IO[bytes]) -> "io.BufferedReader[Any]":
    frames: Any = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    return io.BufferedReader(frames)
