"""The search index: SQLite under .git/, brought up to date before each use."""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from memgit.index.schema import FILE_NAME, FORMAT, IN_LIST, POSITION_BITS, POSITION_MASK
from memgit.language.terms import OldValue
from memgit.memory.entry import Entry, Heading, Shape
from memgit.memory.kinds import Kind
from memgit.memory.layout import BOOKKEEPING, QUESTIONS
from memgit.memory.listing import Listing, history_signature, warn_if_shallow
from memgit.version import __version__

if TYPE_CHECKING:
    from memgit.memory.document import Document
    from memgit.memory.memory import Memory

Progress = Callable[[Sequence["Document"], str], Iterable["Document"]]
"""Given the files to read and a label, it yields each file while it shows how far the work is."""

T = TypeVar("T")

_BUILD = f"{__version__} {FORMAT}"
_WAIT_SECONDS = 120
_IN_MEMORY = ":memory:"
_SHORTEST_ROOT = 5
_LONGEST_ENDING = 4


class IndexedFile(NamedTuple):
    """What the index holds on one file. Its `bytes` have one byte for each entry."""

    path: str
    kind: str
    day: int
    """A log's date as an ordinal; 0 for other files."""
    lengths: bytes
    """Each entry's number of terms, up to 255."""
    places: bytes
    """How many entries stand before each in its section."""
    turns: bytes
    """Each entry's weight in percent if the file is a conversation, else empty."""
    is_taught_by_entry: bool
    """Whether each entry has questions of its own, rather than each section."""
    prior: float
    """How likely the file is to hold an answer, whatever the question. 1 is neutral."""


class Postings(NamedTuple):
    """The row of each occurrence of a term, by the part of the entry in which it occurs."""

    text: list[int]
    label: list[int]
    context: list[int]


class EntryStats(NamedTuple):
    """What history and the entry's record say of it, as far as its score depends on that."""

    day: date
    """The day on which it was last written, logged or confirmed."""
    citations: int
    pinned: bool
    imported: bool
    confirmed: date | None


class Index:
    """An open index, which `Index.use` provides. Its methods name each entry by its row."""

    def __init__(self, listing: Listing, database: sqlite3.Connection) -> None:
        self.listing = listing
        self._database = database
        self.stats = cache(self._read_stats)
        """The `EntryStats` of an id."""
        rows = database.execute(
            "SELECT number, path, kind, day, lengths, places, turns, is_taught_by_entry, prior FROM files"
        )
        self.files = {number: IndexedFile._make(columns) for number, *columns in rows}
        self.has_dialogue = any(file.turns for file in self.files.values())
        lengths = b"".join(file.lengths for file in self.files.values())
        self.size = len(lengths)
        self.mean_length = sum(lengths) / (self.size or 1) or 1

    @classmethod
    def use(cls, listing: Listing, work: Callable[[Self], T], progress: Progress | None = None) -> T:
        """Bring the index up to date, and return what `work` makes of it.

        A damaged index is rebuilt, and one that cannot be saved is kept in memory.
        """
        file = listing.repository.cache_dir / FILE_NAME
        for _ in range(2):
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                return cls._use(str(file), listing, work, progress)
            except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
                if isinstance(error, BrokenPipeError):
                    raise
                if not _is_damage(error):
                    break
                _discard(file)
        return cls._use(_IN_MEMORY, listing, work, progress)

    @classmethod
    def _use(cls, place: str, listing: Listing, work: Callable[[Self], T], progress: Progress | None) -> T:
        database = sqlite3.connect(place, timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            if place == _IN_MEMORY:
                _copy_saved(listing, database)
            _refresh(database, listing, progress)
            database.execute("BEGIN")  # One view throughout, whatever other processes write.
            return work(cls(listing, database))
        finally:
            database.close()

    @cached_property
    def memory(self) -> "Memory":
        """The parsed memory of the index's listing."""
        from memgit.memory.memory import Memory  # A warm recall parses nothing.

        return Memory(self.listing)

    def file_of(self, row: int) -> IndexedFile:
        return self.files[row >> POSITION_BITS]

    def postings(self, term: str) -> Postings:
        columns = ", ".join(
            f"json_group_array(doc) FILTER (WHERE col = '{name}')" for name in Postings._fields
        )
        found = self._database.execute(f"SELECT {columns} FROM occurrences WHERE term = ?", (term,))
        return Postings(*map(json.loads, found.fetchone()))

    def question_rows(self, term: str) -> tuple[list[int], list[int]]:
        """The rows whose taught questions have the term, and a row of each section whose questions do."""
        found = self._database.execute(
            """SELECT json_group_array(row) FILTER (WHERE NOT is_section),
            json_group_array(row) FILTER (WHERE is_section)
            FROM question_occurrences JOIN questions ON number = doc JOIN entries USING (id)
            WHERE term = ?""",
            (term,),
        ).fetchone()
        return json.loads(found[0]), json.loads(found[1])

    def section_of(self, row: int) -> range:
        """The rows of the section that holds this row."""
        places, position = self.file_of(row).places, row & POSITION_MASK
        following = places.find(0, position + 1)
        return range(row - places[position], row - position + (following if following > 0 else len(places)))

    def rows_sharing_questions(self, row: int) -> range:
        """The rows that the questions of this row's section count for.

        In a file that is taught by entry, that is the row alone: it is a copy of the section's entry.
        """
        return range(row, row + 1) if self.file_of(row).is_taught_by_entry else self.section_of(row)

    def superseded_rows(self) -> set[int]:
        """The rows that their authors marked as superseded."""
        return {row for (row,) in self._database.execute("SELECT row FROM superseded")}

    def old_values(self, terms: Collection[str]) -> Iterator[tuple[str, date, OldValue]]:
        """The values that merged dreams replaced, and that a text with these terms may still give.

        Each comes after the id and the day of the entry that replaced it.
        """
        query = f"SELECT id, day, old, new, subject FROM old_values WHERE term {IN_LIST}"
        for entry_id, day, *parts in self._database.execute(query, (json.dumps(sorted(terms)),)).fetchall():
            yield entry_id, date.fromordinal(day), OldValue._make(parts)

    def frequency(self, term: str) -> int:
        """How often the term occurs in all entries."""
        found = self._database.execute("SELECT cnt FROM vocabulary WHERE term = ?", (term,)).fetchone()
        return int(found[0]) if found else 0

    def related_terms(self, term: str) -> list[str]:
        """The indexed terms that `term` starts with or that start with it: `citizen`, `citizenship`."""
        if len(term) < _SHORTEST_ROOT or not (term.isascii() and term.isalpha()):
            return []
        shorter = [term[:end] for end in range(max(_SHORTEST_ROOT, len(term) - _LONGEST_ENDING), len(term))]
        rows = self._database.execute(
            f"""SELECT term FROM vocabulary WHERE term {IN_LIST}
            UNION SELECT term FROM vocabulary WHERE term > ?2 AND term < ?2 || '{{'
            AND length(term) <= ?3""",
            (json.dumps(shorter), term, len(term) + _LONGEST_ENDING),
        )
        return [found for (found,) in rows if found.isalpha()]

    def rows_with(self, terms: Iterable[str], limit: int) -> list[int]:
        """The newest rows whose text or context has all of `terms`."""
        match = " ".join('"{}"'.format(term.replace('"', '""')) for term in sorted(terms))
        rows = self._database.execute(
            f"""SELECT terms.rowid FROM terms JOIN files ON number = terms.rowid >> {POSITION_BITS}
            WHERE terms MATCH ? ORDER BY day > 0, day DESC, path, terms.rowid DESC LIMIT ?""",
            (match, limit),
        )
        return [row for (row,) in rows]

    def rows_of(self, entry_id: str) -> list[int]:
        return [row for (row,) in self._database.execute("SELECT row FROM entries WHERE id = ?", (entry_id,))]

    def entries(self, rows: Sequence[int]) -> Iterator[tuple[int, Entry]]:
        """Each of the rows with its entry, in which secrets are redacted."""
        found = self._database.execute(f"SELECT * FROM entries WHERE row {IN_LIST}", (json.dumps(rows),))
        for row, entry_id, line, end_line, child_line, text, shape, context in found.fetchall():
            file = self.file_of(row)
            headings, parents, header, cells, is_quoted, project = json.loads(context)
            parent = None
            for parent_text in parents:
                parent = Entry(file.path, line, line, parent_text, parent=parent)
            trail = tuple(Heading(*heading) for heading in headings)
            entry = Entry(file.path, line, end_line, text, Shape(shape), Kind(file.kind), trail, parent)
            entry.header, entry.cells, entry.last_child_line = tuple(header), tuple(cells), child_line
            entry.id, entry.is_quoted, entry.project = entry_id, is_quoted, project
            yield row, entry

    def _read_stats(self, entry_id: str) -> EntryStats:
        curated_day, citations, pinned, imported, confirmed = self._database.execute(
            "SELECT curated_day, citations, pinned, imported, confirmed FROM stats WHERE id = ?", (entry_id,)
        ).fetchone() or (0, 0, False, False, "")
        logged = [self.file_of(row).day for row in self.rows_of(entry_id)]
        day = max([curated_day, *logged]) or self.listing.today.toordinal()
        confirmed_on = date.fromisoformat(confirmed) if confirmed else None
        return EntryStats(date.fromordinal(day), citations, bool(pinned), bool(imported), confirmed_on)


def _refresh(database: sqlite3.Connection, listing: Listing, progress: Progress | None) -> None:
    """Update the index, unless its fingerprint shows that nothing has changed."""
    warn_if_shallow(listing.repository)
    fingerprint = _fingerprint(listing)
    if _state(database).get("fingerprint") == fingerprint:
        _repeat_warnings(database, listing)
        return
    _prefer_wal(database)
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("PRAGMA cache_size = -32000")  # In KB. Ids arrive in no order, and touch every page.
    database.execute("BEGIN IMMEDIATE")
    state = _state(database)  # Another process may have done the work while we waited.
    if state.get("fingerprint") != fingerprint:
        from memgit.index import update  # It loads the markdown parser, which a warm recall must not.

        if state.get("build") != _BUILD:
            update.create_tables(database)
        update.update_index(database, listing, progress)
        database.executemany(
            "REPLACE INTO state VALUES (?, ?)", [("fingerprint", fingerprint), ("build", _BUILD)]
        )
    database.execute("COMMIT")


def _fingerprint(listing: Listing) -> str:
    """A text that changes whenever anything does that the index depends on."""
    snapshot = listing.snapshot
    inputs = (_BUILD, history_signature(listing.repository, listing.layout), snapshot.commit, listing.today)
    return json.dumps(
        [inputs, listing.versions, snapshot.list(BOOKKEEPING), snapshot.list(QUESTIONS)], default=str
    )


def _state(database: sqlite3.Connection) -> dict[str, str]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchall():
        return {}
    return dict(database.execute("SELECT key, value FROM state"))


def _prefer_wal(database: sqlite3.Connection) -> None:
    """Switch to write-ahead logging, so that recalls can read during an update.

    SQLite's timeout does not cover the switch, so this retries while the database is locked.
    """
    for _ in range(50):
        try:
            database.execute("PRAGMA journal_mode = WAL").fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            time.sleep(0.02)
        else:
            return


def _repeat_warnings(database: sqlite3.Connection, listing: Listing) -> None:
    """Warn again of the files that could not be indexed, by reading them again."""
    indexed = {path for (path,) in database.execute("SELECT path FROM files")}
    if skipped := listing.recalled.keys() - indexed:
        from memgit.memory.document import read_documents

        for document in read_documents(listing.snapshot, listing.layout, skipped).values():
            document.parse()


def _copy_saved(listing: Listing, database: sqlite3.Connection) -> None:
    """Start from the saved index if it is sound, so that a read-only .git/ costs no rebuild each time."""
    file = listing.repository.cache_dir / FILE_NAME
    # SQLite cannot make its log there, and reads without one only what is said to be immutable.
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as saved,
        closing(sqlite3.connect(_IN_MEMORY)) as copy,
    ):
        saved.backup(copy)
        if copy.execute("PRAGMA quick_check").fetchall() == [("ok",)]:
            copy.backup(database)


def _is_damage(error: Exception) -> bool:
    """Whether the error shows a damaged index, rather than a full, locked or read-only disk."""
    name = getattr(error, "sqlite_errorname", "")
    outside = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")
    return not isinstance(error, OSError) and not name.startswith(outside)


def _discard(file: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(OSError):
            Path(f"{file}{suffix}").unlink()
