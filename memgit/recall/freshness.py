"""Whether the index is up to date. This is all that a warm recall runs, so it imports little."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence

from memgit import __version__
from memgit.memory.discovery import read_documents
from memgit.memory.document import Document
from memgit.memory.history_cache import signature
from memgit.memory.history_walk import warn_if_shallow
from memgit.memory.memory import BOOKKEEPING, Memory
from memgit.recall import schema

Progress = Callable[[Sequence[Document], str], Iterable[Document]]

_BUILD = f"{__version__} {schema.FORMAT}"


def refresh(database: sqlite3.Connection, memory: Memory, progress: Progress | None) -> None:
    warn_if_shallow(memory.repository)
    fingerprint = _fingerprint(memory)
    if _state(database).get("fingerprint") == fingerprint:
        _repeat_warnings(database, memory)
        return
    _prefer_wal(database)
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("BEGIN IMMEDIATE")
    state = _state(database)  # Another process may have done the work while we waited.
    if state.get("fingerprint") != fingerprint:
        from memgit.recall import indexing

        if state.get("build") != _BUILD:
            indexing.create_tables(database)
        indexing.update_files(
            database, memory, lambda files: progress(files, "Indexing") if progress else files
        )
        indexing.update_standings(database, memory)
        database.executemany(
            "REPLACE INTO state VALUES (?, ?)", [("fingerprint", fingerprint), ("build", _BUILD)]
        )
    database.execute("COMMIT")


def _fingerprint(memory: Memory) -> str:
    snapshot = memory.snapshot
    inputs = (_BUILD, signature(memory.repository, memory.layout), snapshot.commit, memory.today)
    return hashlib.sha256(
        ascii((inputs, memory.versions, sorted(snapshot.list(BOOKKEEPING).items()))).encode()
    ).hexdigest()


def _state(database: sqlite3.Connection) -> dict[str, str]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchall():
        return {}
    return dict(database.execute("SELECT key, value FROM state"))


def _prefer_wal(database: sqlite3.Connection) -> None:
    """Lets recalls read during an update. The switch does not wait for a lock, so we do."""
    for _ in range(50):
        try:
            database.execute("PRAGMA journal_mode = WAL").fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            time.sleep(0.02)
        else:
            return


def _repeat_warnings(database: sqlite3.Connection, memory: Memory) -> None:
    indexed = {path for (path,) in database.execute("SELECT path FROM files")}
    for document in read_documents(memory.snapshot, memory.layout, memory.versions.keys() - indexed).values():
        document.parse()
