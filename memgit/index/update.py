"""Bringing the index up to date, touching only the files that changed."""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from datetime import date
from functools import lru_cache, partial
from itertools import pairwise, repeat
from typing import NamedTuple

from memgit import lexicon
from memgit.index.schema import FULL_WEIGHT, IN_LIST, LABEL, POSITION_BITS, POSITION_MASK, TABLES
from memgit.language.genre import (
    is_draft_or_report,
    is_loaded,
    is_taken_as_true,
    is_taught_by_entry,
    marked_superseded,
)
from memgit.language.secrets import redact, redacted_entries
from memgit.language.terms import OldValue, all_terms, extra_terms, terms
from memgit.lazy import regex
from memgit.memory.archive import archive_files, read_archive
from memgit.memory.document import Document
from memgit.memory.entry import Heading
from memgit.memory.kinds import Kind
from memgit.memory.layout import QUESTIONS
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.questions import read_questions, sections_of, split_key
from memgit.memory.records import latest
from memgit.memory.snapshot import Snapshot
from memgit.templates import own_lines
from memgit.workers import is_worth_forking, parallel_map

_NOT_A_TOPIC = regex(r"(?i)[\W\d]*|\W*memory(?:\.md.*)?")

# The factors of a file's prior. docs/benchmarks.md has the method.
_LOADED = 1.3
_NOT_A_FACT_LIST = 0.75
_DRAFT_OR_REPORT = 0.8
_LONG_FILE, _LONG_FILE_POWER = 100, -0.06

# The factors of a turn's weight in a conversation, most of which is small talk.
_TURN_SIGNS = (
    (r"[a-z] [A-Z][a-z]|\d|\"", 1.25),  # A name, a number or a title.
    (
        r"(?i)\b(?:yesterday|today|tomorrow|ago|recently"
        r"|(?:last|next|this) (?:week|month|year|night|\w+day))",
        1.2,
    ),
    (r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b", 1.1),
    (r"[?？]", 0.85),
)
_BARE_TURN = 0.85
_AFTER_A_QUESTION = 1.1
_NO_SPEAKERS = (
    lexicon.MARKERS | lexicon.DONE | lexicon.PENDING | lexicon.STATUS_LABELS | lexicon.PROBLEM_HEADINGS
)


class _Rows(NamedTuple):
    """What one file adds to each table, without the numbers of the rows."""

    file: tuple[bytes, bytes, bytes, bool, float]
    entries: list[tuple[object, ...]]
    terms: list[tuple[str, str, str]]
    superseded: list[int]


def create_tables(database: sqlite3.Connection) -> None:
    """Create the tables anew, dropping any that are there."""
    for name, definition in reversed(TABLES.items()):
        database.execute(f"DROP {'INDEX' if definition.startswith('INDEX') else 'TABLE'} IF EXISTS {name}")
    for definition in TABLES.values():
        database.execute(f"CREATE {definition}")


def update_index(
    database: sqlite3.Connection,
    listing: Listing,
    progress: Callable[[Sequence[Document], str], Iterable[Document]] | None,
) -> None:
    """Bring every table up to date with the files of `listing`."""
    # Logs are most of a memory and seldom change, so the unchanged ones are not even read.
    unchanged_logs = {
        path
        for path, version in database.execute("SELECT path, version FROM files WHERE version IS NOT NULL")
        if listing.versions.get(path) == version and listing.layout.kind_of(path) == Kind.LOG
    }
    memory = Memory(listing, unchanged_logs)
    digests = {
        path: f"{document.kind} {is_loaded(memory, path)} {hashlib.sha256(document.file.data).hexdigest()}"
        for path, document in memory.documents.items()
    }
    current = _drop_outdated(database, digests, unchanged_logs)
    new = [d for path, d in memory.documents.items() if path not in current and path in listing.recalled]
    read = partial(_read_file, memory)
    is_large = is_worth_forking(sum(len(document.text) for document in new))
    with parallel_map(read, new) if is_large else nullcontext(repeat(None)) as results:
        for document in progress(new, "Indexing") if progress else new:
            if rows := next(results) or read(document):
                _add_file(database, document, digests[document.path], rows)
    _update_logs(database, memory, unchanged_logs)
    _update_stats(database, memory)
    _update_questions(database, memory)
    _update_old_values(database, memory)


def _drop_outdated(database: sqlite3.Connection, digests: Mapping[str, str], unchanged: set[str]) -> set[str]:
    """Delete the rows of the files that changed or are gone, and return the paths that stay."""
    current = set()
    for number, path, digest in database.execute("SELECT number, path, digest FROM files").fetchall():
        if path in unchanged or digests.get(path) == digest:
            current.add(path)
            continue
        span = (number << POSITION_BITS, number << POSITION_BITS | POSITION_MASK)
        database.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", span)
        database.execute("DELETE FROM entries WHERE row BETWEEN ? AND ?", span)
        database.execute("DELETE FROM superseded WHERE row BETWEEN ? AND ?", span)
        database.execute("DELETE FROM files WHERE number = ?", (number,))
    return current


def _read_file(memory: Memory, document: Document) -> _Rows | None:
    """The rows for a file, or None if it is past a limit. Forked workers may run this."""
    if document.problem:
        return None
    entries = redacted_entries(document)
    texts = [entry.text for entry in entries]
    labels = [found[1] if (found := LABEL.match(text)) else "" for text in texts]
    file_context = "" if document.kind == Kind.LOG else _file_context(document)
    stored: list[tuple[object, ...]] = []
    indexed, lengths = [], []
    # memgit's own instructions are no memory, and their everyday words would match many questions.
    unsearched = own_lines(document.lines) if document.kind == Kind.INSTRUCTION else ()
    for entry, label in zip(entries, labels, strict=True):
        parents, words = entry.parents, terms(entry.text)
        context = _context_json(
            entry.headings, parents, entry.header, entry.cells, entry.is_quoted, entry.project
        )
        lines = (entry.line, entry.end_line, entry.last_child_line)
        stored.append((entry.id, *lines, entry.text, entry.shape.value, context))
        context_terms = _context_terms(file_context, entry.headings, parents + entry.header)
        text_terms = " ".join(words + extra_terms(entry.text))
        searched = (text_terms, label and " ".join(terms(label)), context_terms)
        indexed.append(("", "", "") if entry.line in unsearched else searched)
        lengths.append(min(len(words), 255))
    places = bytes(place for section in sections_of(document.entries) for place in range(len(section)))
    turns = _turn_weights(texts) if document.kind == Kind.LOG and _is_dialogue(labels, texts) else b""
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
    first = number << POSITION_BITS
    entries, indexed = (
        [(row, *cells) for row, cells in enumerate(table, first)] for table in (rows.entries, rows.terms)
    )
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entries)
    database.executemany("INSERT INTO terms (rowid, text, label, context) VALUES (?, ?, ?, ?)", indexed)
    superseded = [(first + position,) for position in rows.superseded]
    database.executemany("INSERT INTO superseded VALUES (?)", superseded)


def _file_prior(memory: Memory, document: Document) -> float:
    prior: float = max(1, len(document.entries) / _LONG_FILE) ** _LONG_FILE_POWER
    if is_loaded(memory, document.path):
        return prior * (_LOADED if document.kind.is_curated else 1)
    is_a_document = document.kind != Kind.LOG and not is_taken_as_true(memory, document)
    prior *= _NOT_A_FACT_LIST if is_a_document else 1
    return prior * (_DRAFT_OR_REPORT if is_draft_or_report(document.path) else 1)


def _is_dialogue(labels: Sequence[str], turns: Sequence[str]) -> bool:
    """Whether a few speakers take turns and address each other. `Done:` and `Decision:` are no speakers."""
    counts = Counter(filter(None, labels)).most_common(3)
    speakers = {label: count for label, count in counts if count >= 3 and label.lower() not in _NO_SPEAKERS}
    if len(speakers) < 2 or sum(speakers.values()) < 0.8 * len(labels):
        return False
    changes = sum(first != second for first, second in pairwise(labels))
    addressing = sum("?" in turn or "？" in turn or lexicon.ADDRESSING.occurs_in(turn) for turn in turns)
    return changes >= 0.5 * len(labels) and addressing >= 0.1 * len(labels)


def _turn_weights(turns: Sequence[str]) -> bytes:
    """How likely each turn is to tell a fact, in percent."""
    weights = []
    for previous, text in zip(["", *turns], turns, strict=False):
        weight = _BARE_TURN * FULL_WEIGHT * (_AFTER_A_QUESTION if "?" in previous else 1)
        for sign, factor in _TURN_SIGNS:
            weight *= factor if re.search(sign, text) else 1
        weights.append(round(weight))
    return bytes(weights)


def _file_context(document: Document) -> str:
    """The file's name and description, which are part of the context of each of its entries."""
    name = document.path.rpartition("/")[2][:-3]
    description = document.frontmatter.field("description")
    return f"{'' if name.lower() == 'memory' else name} {redact(description)}"


@lru_cache(maxsize=64)
def _context_json(*parts: object) -> str:
    return json.dumps(parts)


@lru_cache(maxsize=64)
def _context_terms(file_context: str, headings: tuple[Heading, ...], parents: tuple[str, ...]) -> str:
    """The terms of an entry's context.

    The nearest heading and the parents say most of what it is about, so their terms come twice.
    """
    titles = [heading.title for heading in headings if not _NOT_A_TOPIC.fullmatch(heading.title)]
    near = " ".join([*titles[-1:], *(parent[:200] for parent in parents)])
    whole = " ".join([file_context[:200], *titles, near])
    return " ".join([*sorted(all_terms(whole)), *sorted(all_terms(near))])


def _update_logs(database: sqlite3.Connection, memory: Memory, unchanged: set[str]) -> None:
    """Store each log's day, and the version by which the next update can tell that it is unchanged."""
    logs = [document for document in memory.documents.values() if document.kind == Kind.LOG]
    # A log with frontmatter must be read each time, for its citations.
    versions = [(None if log.frontmatter.lines else memory.versions[log.path], log.path) for log in logs]
    database.executemany("UPDATE files SET version = ? WHERE path = ?", versions)
    days = [(memory.log_day(path).toordinal(), path) for path in (*unchanged, *(log.path for log in logs))]
    database.executemany("UPDATE files SET day = ?1 WHERE path = ?2 AND day != ?1", days)


def _update_stats(database: sqlite3.Connection, memory: Memory) -> None:
    rows = set()
    curated = memory.history.origins
    for entry_id in {*curated, *memory.tally.ids}:
        record = memory.record(entry_id)
        days = [memory.curated_since(entry_id) if entry_id in curated else None, record.confirmed]
        curated_day = min(memory.today, latest(*days) or date.min).toordinal()
        is_imported, confirmed = memory.is_imported(entry_id), str(record.confirmed or "")
        rows.add((entry_id, curated_day, record.citations, bool(record.pinned), is_imported, confirmed))
    stored = set(database.execute("SELECT * FROM stats"))
    database.executemany("DELETE FROM stats WHERE id = ?", [row[:1] for row in stored - rows])
    database.executemany("INSERT INTO stats VALUES (?, ?, ?, ?, ?, ?)", sorted(rows - stored))


def _update_questions(database: sqlite3.Connection, memory: Memory) -> None:
    """Index anew the taught questions of the entries that a changed file or an edit concerns.

    An edited entry keeps the questions of its earlier text.
    """
    current_id = memory.tally.current_id
    successors = {old: new for old in memory.history.successors if (new := current_id(old)) != old}
    edits = successors.items() ^ set(database.execute("SELECT * FROM successors"))
    if edits:
        database.execute("DELETE FROM successors")
        database.executemany("INSERT INTO successors VALUES (?, ?)", successors.items())
    ids = _update_question_lines(database, memory.snapshot)
    ids |= {successors[old] for old in ids & successors.keys()} | {new for _, new in edits}
    if not ids:
        return
    listed = (json.dumps(sorted(ids)),)
    numbers = f"SELECT number FROM questions WHERE id {IN_LIST}"
    database.execute(f"DELETE FROM question_terms WHERE rowid IN ({numbers})", listed)
    database.execute(f"DELETE FROM questions WHERE id {IN_LIST}", listed)
    lines = f"""SELECT id, is_section, text FROM question_lines WHERE id {IN_LIST} UNION
        SELECT successor, is_section, text FROM question_lines JOIN successors USING (id)
        WHERE successor {IN_LIST}"""
    for *key, text in database.execute(lines, listed).fetchall():
        number = database.execute("INSERT INTO questions VALUES (NULL, ?, ?)", key).lastrowid
        indexed = " ".join(terms(text) + extra_terms(text))
        database.execute("INSERT INTO question_terms (rowid, terms) VALUES (?, ?)", (number, indexed))


def _update_question_lines(database: sqlite3.Connection, snapshot: Snapshot) -> set[str]:
    """Read the files of questions that are new or changed, and return the ids whose lines came or went."""
    versions = snapshot.list(QUESTIONS)
    stored = dict(database.execute("SELECT path, version FROM question_files"))
    ids: set[str] = set()
    if outdated := [path for path, version in stored.items() if versions.get(path) != version]:
        listed = (json.dumps(outdated),)
        gone = database.execute(f"SELECT id FROM question_lines WHERE file {IN_LIST}", listed)
        ids.update(entry_id for (entry_id,) in gone)
        database.execute(f"DELETE FROM question_lines WHERE file {IN_LIST}", listed)
        database.execute(f"DELETE FROM question_files WHERE path {IN_LIST}", listed)
    unread = [path for path, version in versions.items() if stored.get(path) != version]
    for path, questions in read_questions(snapshot, unread).items():
        keys = ((*split_key(key), text) for key, text in questions.items() if text)
        lines = [(path, entry_id, bool(mark), text) for entry_id, mark, text in keys]
        database.executemany("INSERT INTO question_lines VALUES (?, ?, ?, ?)", lines)
        database.execute("INSERT INTO question_files VALUES (?, ?)", (path, versions[path]))
        ids.update(entry_id for _, entry_id, _, _ in lines)
    return ids


def _update_old_values(database: sqlite3.Connection, memory: Memory) -> None:
    """Store the values that merged dreams replaced. Each of the archive's files is read once."""
    files = {file for file in archive_files(memory.snapshot) if "-supersede-" in file}
    known = {file for (file,) in database.execute("SELECT file FROM old_values")}
    database.executemany("DELETE FROM old_values WHERE file = ?", [(file,) for file in known - files])
    for item in read_archive(memory.snapshot, files - known):
        heading = "".join(item.headings[-1:])
        value = OldValue.between(item.markdown, item.replaced_by or "", heading) or OldValue("", "", "")
        successor = next((new for old in item.ids if (new := memory.tally.current_id(old)) != old), "")
        day = memory.curated_since(successor) if successor else item.day
        term = max(value.old.split(), key=len, default="")
        row = (item.file, successor, day.toordinal(), term, *value)
        database.execute("INSERT INTO old_values VALUES (?, ?, ?, ?, ?, ?, ?)", row)
