"""Bringing the index up to date, touching only the files that changed."""

import hashlib
import json
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise

from memgit import __version__
from memgit.facts.terms import extra_terms, terms
from memgit.memory.discovery import read_documents
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Heading
from memgit.memory.history_cache import signature
from memgit.memory.history_walk import warn_if_shallow
from memgit.memory.kinds import Kind
from memgit.memory.memory import BOOKKEEPING, Memory
from memgit.memory.records import latest
from memgit.recall import schema
from memgit.recall.dialogue import is_dialogue, turn_weights

Progress = Callable[[Sequence[Document], str], Iterable[Document]]

_LABEL = re.compile(r"[*_]*([^:：*.]{1,40})[*_]*[:：](?:\W|$)")
_NOT_A_TOPIC = r"(?i)[\W\d]*|\W*memory(?:\.md.*)?"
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
        if state.get("build") != _BUILD:
            _create_tables(database)
        _update_files(database, memory, progress)
        _update_standings(database, memory)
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
        document.problem  # noqa: B018 (parsing is what warns)


def _create_tables(database: sqlite3.Connection) -> None:
    for name, definition in reversed(schema.TABLES.items()):
        database.execute(f"DROP {'INDEX' if definition.startswith('INDEX') else 'TABLE'} IF EXISTS {name}")
    for definition in schema.TABLES.values():
        database.execute(f"CREATE {definition}")


def _update_files(database: sqlite3.Connection, memory: Memory, progress: Progress | None) -> None:
    digests = {
        path: f"{d.kind} {hashlib.sha256(d.file.data).hexdigest()}" for path, d in memory.documents.items()
    }
    current = set()
    for number, path, digest in database.execute("SELECT number, path, digest FROM files").fetchall():
        if digests.get(path) == digest:
            current.add(path)
            continue
        span = (number << schema.POSITION_BITS, number << schema.POSITION_BITS | schema.POSITION_MASK)
        database.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", span)
        database.execute("DELETE FROM entries WHERE row BETWEEN ? AND ?", span)
        database.execute("DELETE FROM files WHERE number = ?", (number,))
    changed = [document for path, document in memory.documents.items() if path not in current]
    for document in progress(changed, "Indexing") if progress else changed:
        if not document.problem:
            _add_file(database, document, digests[document.path])
    days = [(memory.log_day(p).toordinal(), p) for p, d in memory.documents.items() if d.kind == Kind.LOG]
    database.executemany("UPDATE files SET day = ?1 WHERE path = ?2 AND day != ?1", days)


def _add_file(database: sqlite3.Connection, document: Document, digest: str) -> None:
    from memgit.facts.redaction import redacted_entries  # Only indexing needs the patterns for secrets.

    entries = redacted_entries(document)
    words = [terms(entry.text) for entry in entries]
    labels = [found[1] if (found := _LABEL.match(entry.text)) else "" for entry in entries]
    is_talk = document.kind == Kind.LOG and is_dialogue(labels)
    turns = turn_weights([entry.text for entry in entries]) if is_talk else b""
    lengths = bytes(min(len(found), 255) for found in words)
    number = database.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, 0, ?, ?, ?)",
        (document.path, digest, document.kind, lengths, _section_numbers(entries), turns),
    ).lastrowid
    assert number
    about = "" if document.kind == Kind.LOG else _about(document)
    stored, indexed = [], []
    for position, entry in enumerate(entries):
        row = number << schema.POSITION_BITS | position
        lines = (entry.line, entry.end_line, entry.last_child_line)
        context = _context_json(entry.headings, entry.parents, entry.header, entry.cells)
        stored.append((row, entry.id, *lines, entry.text, entry.shape.value, context))
        own = " ".join(words[position] + extra_terms(entry.text))
        around = _context_terms(entry.headings, (about, *entry.parents, *entry.header))
        indexed.append((row, own, " ".join(terms(labels[position])), around))
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", stored)
    database.executemany("INSERT INTO terms (rowid, text, label, context) VALUES (?, ?, ?, ?)", indexed)


def _about(document: Document) -> str:
    """A topic file's name is part of its entries' context."""
    name = document.path.rpartition("/")[2][:-3]
    return "" if name.lower() == "memory" else name


@lru_cache(maxsize=64)
def _context_json(*parts: tuple[object, ...]) -> str:
    return json.dumps(parts)


@lru_cache(maxsize=64)
def _context_terms(headings: tuple[Heading, ...], others: tuple[str, ...]) -> str:
    titles = [heading.title for heading in headings if not re.fullmatch(_NOT_A_TOPIC, heading.title)]
    text = " ".join([*titles, *(other[:200] for other in others)])
    return " ".join(dict.fromkeys(terms(text) + extra_terms(text)))


def _section_numbers(entries: Sequence[Entry]) -> bytes:
    numbers = [0] if entries else []
    for previous, entry in pairwise(entries):
        numbers.append((numbers[-1] + (previous.headings != entry.headings)) % 256)
    return bytes(numbers)


def _update_standings(database: sqlite3.Connection, memory: Memory) -> None:
    wanted = set()
    curated = memory.history.origins
    for entry_id in {*curated, *memory.tally.ids}:
        record = memory.record(entry_id)
        days = [memory.curated_since(entry_id) if entry_id in curated else None, record.confirmed]
        vouched = min(memory.today, latest(*days) or date.min)
        wanted.add((entry_id, vouched.toordinal(), record.citations, int(bool(record.pinned))))
    stored = set(database.execute("SELECT * FROM standings"))
    database.executemany("DELETE FROM standings WHERE id = ?", [row[:1] for row in stored - wanted])
    database.executemany("INSERT INTO standings VALUES (?, ?, ?, ?)", sorted(wanted - stored))
