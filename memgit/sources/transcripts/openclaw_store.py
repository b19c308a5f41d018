"""Where OpenClaw keeps sessions: a SQLite database, or files beside an index of their keys.

The database also holds credentials. It is opened read-only, and only two tables are queried.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from memgit.errors import InputError
from memgit.sources.transcripts import openclaw
from memgit.sources.transcripts.events import TranscriptEvent
from memgit.sources.transcripts.records import Record, json_object, object_at, text_at
from memgit.sources.transcripts.streaming import LONGEST_RECORD, Advance, compressed_object

SQLITE_MAGIC = b"SQLite format 3\x00"


def holds_transcripts(path: Path) -> bool:
    try:
        with closing(_connect(path)) as database:
            return "event_json" in _columns(database, "transcript_events")
    except sqlite3.Error as error:
        raise _unreadable(path, error) from error


def database_sessions(path: Path, advance: Advance | None) -> Iterator[Iterator[TranscriptEvent]]:
    """The events of each session. Each must be read before the next is asked for."""
    with closing(_connect(path)) as database:
        keys = {}
        if {"session_id", "session_key"} <= _columns(database, "session_windows"):
            keys = dict(_rows(database, path, "SELECT session_id, session_key FROM session_windows"))
        ids = [row[0] for row in _rows(database, path, "SELECT DISTINCT session_id FROM transcript_events")]
        for session_id in ids:
            records = _records(database, path, session_id)
            yield openclaw.events(records, str(session_id), str(keys.get(session_id, "")))
            if advance:
                advance(path.stat().st_size // len(ids))


def session_key(transcript: Path, session_id: str) -> str:
    """The key that the index beside a transcript gives its session, or ""."""
    index = transcript.with_name("sessions.json")
    if not index.is_file():
        return ""
    keys = _keys(index, index.stat().st_mtime_ns)
    return keys.get(session_id.partition("-topic-")[0]) or keys.get(transcript.name, "")


@lru_cache(maxsize=4)
def _keys(index: Path, _version: int) -> dict[str, str]:
    sessions = json_object(index.read_bytes())
    keys = {}
    for key in sessions:
        session = object_at(sessions, key)
        label = f"{key}:{text_at(session, 'chatType')}:"
        keys[text_at(session, "sessionId")] = keys[Path(text_at(session, "sessionFile")).name] = label
    return keys


def _connect(path: Path) -> sqlite3.Connection:
    # Even a read-only connection leaves -wal and -shm files behind, unless the database is immutable.
    real = path.resolve()
    idle = not real.with_name(f"{real.name}-wal").exists()
    database = sqlite3.connect(f"{real.as_uri()}?mode=ro&immutable={int(idle)}", uri=True)
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def _records(database: sqlite3.Connection, path: Path, session_id: object) -> Iterator[Record]:
    zstd = "event_zstd" if "event_zstd" in _columns(database, "transcript_events") else "NULL"
    query = (
        f"SELECT substr(event_json, 1, {LONGEST_RECORD}), {zstd}, created_at"
        " FROM transcript_events WHERE session_id = ? ORDER BY seq"
    )
    for plain, compressed, created in _rows(database, path, query, session_id):
        record = (
            compressed_object(compressed)
            if not plain and isinstance(compressed, bytes)
            else json_object(plain or "")
        )
        yield {"timestamp": created} | record


def _rows(database: sqlite3.Connection, path: Path, query: str, *values: object) -> Iterator[tuple[Any, ...]]:
    try:
        for row in database.execute(query, values):  # noqa: UP028 (`yield from` would close a closed cursor)
            yield row
    except sqlite3.Error as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: sqlite3.Error) -> InputError:
    return InputError(f"Could not read the database {path}: {error}. Try again when OpenClaw is idle.")
