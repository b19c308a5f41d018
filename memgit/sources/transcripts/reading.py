"""Opening a transcript file, and telling its format from its content.

A file holds JSON lines, one JSON object of Gemini CLI's, or OpenClaw's database. It may be huge, compressed
or still being written, so it is streamed.
"""

import codecs
import io
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import ijson
import zstandard

from memgit.errors import InputError
from memgit.messages import warn
from memgit.sources.transcripts import claude_code, codex, gemini, openclaw
from memgit.sources.transcripts.records import Record, TranscriptEvent, json_object, object_at, text_at

Advance = Callable[[int], object]
"""A callback that is told how many more bytes of the file have been read."""

_FORMATS = (
    (claude_code.recognises, claude_code.events),
    (codex.recognises, codex.events),
    (gemini.recognises, gemini.events),
)
_RECORDS_TO_TRY = 500
_LONGEST_RECORD = 8_000_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SQLITE_MAGIC = b"SQLite format 3\x00"


class UnknownFormatError(InputError):
    """A file that no supported agent wrote."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is in no known transcript format. "
            "Give a session file of Claude Code, OpenClaw, Codex or Gemini CLI, or OpenClaw's database."
        )


class _MeteredFile(io.FileIO):
    """A file that reports to `advance` how much of it is read."""

    def __init__(self, path: Path, advance: Advance | None) -> None:
        super().__init__(path)
        self._advance = advance

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        if self._advance:
            self._advance(size)
        return size


def sessions(path: Path, advance: Advance | None = None) -> Iterator[Iterator[TranscriptEvent]]:
    """Yield a stream of events for each session in the file. Read each before asking for the next."""
    head = _first_bytes(path)
    name = path.name.partition(".json")[0]
    if head.startswith(_SQLITE_MAGIC):
        yield from _database_sessions(path, advance)
    elif _is_gemini_document(path):
        yield gemini.events(_gemini_document_records(path, advance), name)
    elif head.strip():
        yield _journal_events(path, name, advance)


def _first_bytes(path: Path) -> bytes:
    try:
        with _open(path) as stream:
            return stream.read(4096)
    except zstandard.ZstdError:
        raise UnknownFormatError(path) from None
    except OSError as error:
        raise InputError(
            f"Could not read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


@contextmanager
def _open(path: Path, advance: Advance | None = None) -> Iterator["io.BufferedReader[Any]"]:
    """Open the file's bytes, decompressed if need be."""
    with io.BufferedReader(_MeteredFile(path, advance), 1 << 16) as stream:
        if stream.peek().startswith(_ZSTD_MAGIC):
            frames: Any = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
            yield io.BufferedReader(frames)
        else:
            yield stream


# JSON lines.


def _journal_events(path: Path, name: str, advance: Advance | None) -> Iterator[TranscriptEvent]:
    """Read JSON lines in the format of the first record that an agent is known by."""
    for record in islice(_json_lines(path, quiet=True), _RECORDS_TO_TRY):
        if openclaw.recognises(record):
            return openclaw.events(_json_lines(path, advance), name, _session_key(path, name))
        for recognises, events in _FORMATS:
            if recognises(record):
                return events(_json_lines(path, advance), name)
    raise UnknownFormatError(path)


def _json_lines(path: Path, advance: Advance | None = None, *, quiet: bool = False) -> Iterator[Record]:
    """Yield each line that holds a JSON object. A torn last line is normal; other damage gets a warning."""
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
    with _open(path, advance) as stream:
        text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()), errors="replace")
        is_overlong = False
        while line := text.readline(_LONGEST_RECORD):
            # Only images and tool output grow so long, and parsing them would exhaust memory.
            was_overlong, is_overlong = is_overlong, len(line) == _LONGEST_RECORD and not line.endswith("\n")
            if not (was_overlong or is_overlong):
                yield line


def _session_key(transcript: Path, session_id: str) -> str:
    """Return the key that OpenClaw's index beside a transcript gives its session, or ""."""
    index = transcript.with_name("sessions.json")
    if not index.is_file():
        return ""
    keys = _session_keys(index, index.stat().st_mtime_ns)
    return keys.get(session_id.partition("-topic-")[0]) or keys.get(transcript.name, "")


@lru_cache(maxsize=4)
def _session_keys(index: Path, _version: int) -> dict[str, str]:
    """Map session ids and file names to keys. `_version` only tells the cache that the file changed."""
    sessions = json_object(index.read_bytes())
    keys = {}
    for key in sessions:
        session = object_at(sessions, key)
        label = f"{key}:{text_at(session, 'chatType')}:"
        keys[text_at(session, "sessionId")] = keys[Path(text_at(session, "sessionFile")).name] = label
    return keys


# Gemini CLI's single object.


def _is_gemini_document(path: Path) -> bool:
    """Whether the file is one session object of an older Gemini CLI that cannot be read as a line."""
    with _open(path) as stream:
        if b'"messages"' not in stream.peek() or json_object(stream.readline(_LONGEST_RECORD)):
            return False
    return isinstance(next(_json_items(path, "sessionId"), None), str)


def _gemini_document_records(path: Path, advance: Advance | None) -> Iterator[Record]:
    """Yield the parts of such an object, as the records that a journal would hold."""
    yield {key: next(_json_items(path, key), None) for key in ("sessionId", "kind")}
    messages = _json_items(path, "messages.item", advance)
    yield from (message for message in messages if isinstance(message, dict))


def _json_items(path: Path, prefix: str, advance: Advance | None = None) -> Iterator[object]:
    """Yield the values at `prefix`, a path in the notation of ijson."""
    with _open(path, advance) as stream:
        if stream.peek().startswith(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))
        try:
            yield from ijson.items(stream, prefix, use_float=True)
        except (ijson.JSONError, UnicodeError):
            if prefix.startswith("messages"):
                warn("%s is cut short or damaged. The messages before that were read.", path)


# OpenClaw's database.


def _database_sessions(path: Path, advance: Advance | None) -> Iterator[Iterator[TranscriptEvent]]:
    """Yield the events of each session in OpenClaw's database.

    The database also holds credentials. It is opened read-only, and only two tables are queried.
    """
    with _database_errors(path), closing(_connect(path)) as database:
        if "event_json" not in _columns(database, "transcript_events"):
            raise UnknownFormatError(path)
        keys = {}
        if {"session_id", "session_key"} <= _columns(database, "session_windows"):
            keys = dict(database.execute("SELECT session_id, session_key FROM session_windows"))
        ids = [row[0] for row in database.execute("SELECT DISTINCT session_id FROM transcript_events")]
        for session_id in ids:
            records = _database_records(database, path, session_id)
            yield openclaw.events(records, str(session_id), str(keys.get(session_id, "")))
            if advance:
                advance(path.stat().st_size // len(ids))


def _database_records(database: sqlite3.Connection, path: Path, session_id: object) -> Iterator[Record]:
    with _database_errors(path):
        zstd = "event_zstd" if "event_zstd" in _columns(database, "transcript_events") else "NULL"
        query = (
            f"SELECT substr(event_json, 1, {_LONGEST_RECORD}), {zstd}, created_at"
            " FROM transcript_events WHERE session_id = ? ORDER BY seq"
        )
        for plain, compressed, created in database.execute(query, (session_id,)):
            is_compressed = not plain and isinstance(compressed, bytes)
            record = _decompress_record(compressed) if is_compressed else json_object(plain or "")
            yield {"timestamp": created} | record


def _decompress_record(data: bytes) -> Record:
    """Return the JSON object in compressed `data`, or an empty one."""
    try:
        return json_object(zstandard.ZstdDecompressor().stream_reader(data).read(_LONGEST_RECORD))
    except zstandard.ZstdError:
        return {}


def _connect(path: Path) -> sqlite3.Connection:
    # Even a read-only connection leaves -wal and -shm files behind, unless the database is immutable.
    real = path.resolve()
    idle = not real.with_name(f"{real.name}-wal").exists()
    database = sqlite3.connect(f"{real.as_uri()}?mode=ro&immutable={int(idle)}", uri=True)
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))}


@contextmanager
def _database_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(
            f"Could not read the database {path}: {error}. Try again when OpenClaw is idle."
        ) from error
