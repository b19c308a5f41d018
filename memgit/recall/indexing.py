"""Bringing the index up to date, touching only the files that changed."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from datetime import date
from functools import lru_cache, partial
from itertools import repeat
from typing import NamedTuple

from memgit.language.genre import (
    is_draft_or_report,
    is_loaded,
    is_taken_as_true,
    is_taught_by_entry,
    marked_superseded,
)
from memgit.language.old_values import OldValue, all_terms
from memgit.language.redaction import redacted_entries
from memgit.language.secrets import redact
from memgit.language.terms import extra_terms, terms
from memgit.lazy import regex
from memgit.memory.archive import archive_files, read_archive
from memgit.memory.document import Document
from memgit.memory.entry import Heading
from memgit.memory.kinds import Kind
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.questions import read_questions, sections_of, split_key
from memgit.memory.records import latest
from memgit.recall import priors, schema
from memgit.recall.dialogue import is_dialogue, turn_weights
from memgit.workers import is_worth_forking, parallel_map

_NOT_A_TOPIC = regex(r"(?i)[\W\d]*|\W*memory(?:\.md.*)?")


def create_tables(database: sqlite3.Connection) -> None:
    for name, definition in reversed(schema.TABLES.items()):
        database.execute(f"DROP {'INDEX' if definition.startswith('INDEX') else 'TABLE'} IF EXISTS {name}")
    for definition in schema.TABLES.values():
        database.execute(f"CREATE {definition}")


def update(
    database: sqlite3.Connection,
    listing: Listing,
    watched: Callable[[Sequence[Document]], Iterable[Document]],
) -> None:
    """Logs are most of a memory and seldom change, so those that are as they were are not even read."""
    noted = database.execute("SELECT path, version FROM files WHERE version IS NOT NULL")
    unread = {
        p for p, old in noted if listing.versions.get(p) == old and listing.layout.kind_of(p) == Kind.LOG
    }
    memory = Memory(listing, unread)
    digests = {
        path: f"{d.kind} {is_loaded(memory, path)} {hashlib.sha256(d.file.data).hexdigest()}"
        for path, d in memory.documents.items()
    }
    current = _drop_outdated(database, digests, unread)
    new = [d for path, d in memory.documents.items() if path not in current and path in listing.recalled]
    read = partial(_read_file, memory)
    is_large = is_worth_forking(sum(len(document.text) for document in new))
    with parallel_map(read, new) if is_large else nullcontext(repeat(None)) as results:
        for document in watched(new):
            if rows := next(results) or read(document):
                _add_file(database, document, digests[document.path], rows)
    logs = [document for document in memory.documents.values() if document.kind == Kind.LOG]
    # A log with frontmatter must be read each time, for its citations.
    versions = [(None if log.frontmatter.lines else listing.versions[log.path], log.path) for log in logs]
    database.executemany("UPDATE files SET version = ? WHERE path = ?", versions)
    days = [(memory.log_day(path).toordinal(), path) for path in (*unread, *(log.path for log in logs))]
    database.executemany("UPDATE files SET day = ?1 WHERE path = ?2 AND day != ?1", days)
    _update_standings(database, memory)
    _update_questions(database, memory)
    _update_old_values(database, memory)


def _drop_outdated(database: sqlite3.Connection, digests: Mapping[str, str], unread: set[str]) -> set[str]:
    """Returns the paths that stay."""
    current = set()
    for number, path, digest in database.execute("SELECT number, path, digest FROM files").fetchall():
        if path in unread or digests.get(path) == digest:
            current.add(path)
            continue
        span = (number << schema.POSITION_BITS, number << schema.POSITION_BITS | schema.POSITION_MASK)
        database.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", span)
        database.execute("DELETE FROM entries WHERE row BETWEEN ? AND ?", span)
        database.execute("DELETE FROM retired WHERE row BETWEEN ? AND ?", span)
        database.execute("DELETE FROM files WHERE number = ?", (number,))
    return current


class _Rows(NamedTuple):
    """What one file adds to each table, without the numbers of the rows."""

    file: tuple[bytes, bytes, bytes, bool, float]
    entries: list[tuple[object, ...]]
    terms: list[tuple[str, str, str]]
    retired: list[int]


def _read_file(memory: Memory, document: Document) -> _Rows | None:
    """None for one that is past a limit."""
    if document.problem:
        return None
    entries = redacted_entries(document)
    texts = [entry.text for entry in entries]
    labels = [found[1] if (found := priors.LABEL.match(text)) else "" for text in texts]
    about = "" if document.kind == Kind.LOG else _about(document)
    stored: list[tuple[object, ...]] = []
    indexed, lengths = [], []
    for entry, label in zip(entries, labels, strict=True):
        parents, words = entry.parents, terms(entry.text)
        context = _context_json(
            entry.headings, parents, entry.header, entry.cells, entry.is_quoted, entry.project
        )
        lines = (entry.line, entry.end_line, entry.last_child_line)
        stored.append((entry.id, *lines, entry.text, entry.shape.value, context))
        around = _context_terms(about, entry.headings, parents + entry.header)
        indexed.append((" ".join(words + extra_terms(entry.text)), label and " ".join(terms(label)), around))
        lengths.append(min(len(words), 255))
    places = bytes(place for section in sections_of(document.entries) for place in range(len(section)))
    turns = turn_weights(texts) if document.kind == Kind.LOG and is_dialogue(labels, texts) else b""
    file = (
        bytes(lengths),
        places,
        turns,
        is_taught_by_entry(memory, document),
        _file_prior(memory, document),
    )
    return _Rows(file, stored, indexed, marked_superseded(document))


def _add_file(database: sqlite3.Connection, document: Document, digest: str, rows: _Rows) -> None:
    file = (document.path, digest, document.kind, *rows.file)
    number = database.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, 0, ?, ?, ?, ?, ?, NULL)", file
    ).lastrowid
    assert number
    first = number << schema.POSITION_BITS
    entries, indexed = (
        [(row, *cells) for row, cells in enumerate(table, first)] for table in (rows.entries, rows.terms)
    )
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entries)
    database.executemany("INSERT INTO terms (rowid, text, label, context) VALUES (?, ?, ?, ?)", indexed)
    database.executemany("INSERT INTO retired VALUES (?)", [(first + position,) for position in rows.retired])


def _file_prior(memory: Memory, document: Document) -> float:
    prior: float = max(1, len(document.entries) / priors.LONG_FILE) ** priors.LONG_FILE_POWER
    if is_loaded(memory, document.path):
        return prior * (priors.LOADED if document.kind.is_curated else 1)
    is_a_document = document.kind != Kind.LOG and not is_taken_as_true(memory, document)
    prior *= priors.DOCUMENT if is_a_document else 1
    return prior * (priors.WRITING if is_draft_or_report(document.path) else 1)


def _about(document: Document) -> str:
    """A topic file's name and description are part of its entries' context."""
    name = document.path.rpartition("/")[2][:-3]
    description = document.frontmatter.field("description")
    return f"{'' if name.lower() == 'memory' else name} {redact(description)}"


@lru_cache(maxsize=64)
def _context_json(*parts: object) -> str:
    return json.dumps(parts)


@lru_cache(maxsize=64)
def _context_terms(about: str, headings: tuple[Heading, ...], parents: tuple[str, ...]) -> str:
    """The nearest heading and the parents say most of what an entry is about, so their terms come twice."""
    titles = [heading.title for heading in headings if not _NOT_A_TOPIC.fullmatch(heading.title)]
    near = " ".join([*titles[-1:], *(parent[:200] for parent in parents)])
    return " ".join([*sorted(all_terms(" ".join([about[:200], *titles, near]))), *sorted(all_terms(near))])


def _update_standings(database: sqlite3.Connection, memory: Memory) -> None:
    wanted = set()
    curated = memory.history.origins
    for entry_id in {*curated, *memory.tally.ids}:
        record = memory.record(entry_id)
        days = [memory.curated_since(entry_id) if entry_id in curated else None, record.confirmed]
        vouched = min(memory.today, latest(*days) or date.min)
        wanted.add(
            (
                entry_id,
                vouched.toordinal(),
                record.citations,
                bool(record.pinned),
                memory.is_imported(entry_id),
                str(record.confirmed or ""),
            )
        )
    stored = set(database.execute("SELECT * FROM standings"))
    database.executemany("DELETE FROM standings WHERE id = ?", [row[:1] for row in stored - wanted])
    database.executemany("INSERT INTO standings VALUES (?, ?, ?, ?, ?, ?)", sorted(wanted - stored))


def _update_questions(database: sqlite3.Connection, memory: Memory) -> None:
    """An edited entry keeps its forerunner's questions."""
    wanted = set()
    for key, text in (pair for file in read_questions(memory.snapshot).values() for pair in file.items()):
        entry_id, mark = split_key(key)
        wanted |= {(i, bool(mark), text) for i in (entry_id, memory.tally.heir(entry_id)) if text}
    stored = {tuple(row): number for number, *row in database.execute("SELECT * FROM questions")}
    gone = [(number,) for row, number in stored.items() if row not in wanted]
    database.executemany("DELETE FROM questions WHERE number = ?", gone)
    database.executemany("DELETE FROM asked WHERE rowid = ?", gone)
    for row in sorted(wanted.difference(stored)):
        number = database.execute("INSERT INTO questions VALUES (NULL, ?, ?, ?)", row).lastrowid
        asked = " ".join(terms(row[2]) + extra_terms(row[2]))
        database.execute("INSERT INTO asked (rowid, terms) VALUES (?, ?)", (number, asked))


def _update_old_values(database: sqlite3.Connection, memory: Memory) -> None:
    """From what merged dreams have superseded. Each of the archive's files is read once."""
    files = {file for file in archive_files(memory.snapshot) if "-supersede-" in file}
    known = {file for (file,) in database.execute("SELECT file FROM old_values")}
    database.executemany("DELETE FROM old_values WHERE file = ?", [(file,) for file in known - files])
    for item in read_archive(memory.snapshot, files - known):
        heading = "".join(item.headings[-1:])
        value = OldValue.between(item.markdown, item.replaced_by or "", heading) or OldValue("", "", "")
        heir = next((heir for old in item.ids if (heir := memory.tally.heir(old)) != old), "")
        day = memory.curated_since(heir) if heir else item.day
        term = max(value.old.split(), key=len, default="")
        row = (item.file, heir, day.toordinal(), term, *value)
        database.execute("INSERT INTO old_values VALUES (?, ?, ?, ?, ?, ?, ?)", row)
