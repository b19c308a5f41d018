"""An agent's memory in one snapshot: its documents, and each entry's age and record."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import TypeVar

from memgit.memory.budget import Budgets, Usage
from memgit.memory.document import Document, read_documents
from memgit.memory.entry import Entry, Shape
from memgit.memory.history import History, HistoryWalker, Origin, history_at, log_key
from memgit.memory.kinds import Kind
from memgit.memory.layout import BOOKKEEPING, LEDGER_FILE, RECORDS_FILE
from memgit.memory.listing import Listing
from memgit.memory.records import Event, Record, fold_events, latest, parse_events, parse_records_file
from memgit.memory.snapshot import Snapshot
from memgit.memory.text import READ_BYTES
from memgit.messages import warn
from memgit.repo.filters import file_reader
from memgit.repo.objects import blob_id

T = TypeVar("T")

_NO_RECORD = Record()


class Tally:
    """Each entry's record as it stands: stored, recovered from history or inherited, plus the inbox."""

    def __init__(
        self, stored: Iterable[Mapping[str, Record]], history: History, events: Iterable[Event]
    ) -> None:
        self._history = history
        current: dict[str, Record] = {}
        for records in stored:
            current |= {i: record.joined(current.get(i, record)) for i, record in records.items()}
        self._stored = history.records | current
        self._recover()
        self._inherit()
        self.outdated = {i for i, record in self._stored.items() if record != current.get(i)}
        """The ids whose record is not in any file as it stands here."""
        self.pending: dict[str, list[Event]] = defaultdict(list)
        """The events not yet folded, by the entry that they now count for."""
        for event in events:
            if event.entry and event.key not in history.folded:
                self.pending[self.current_id(event.entry)].append(event)

    @property
    def ids(self) -> set[str]:
        """Every id that has a record or an event."""
        return {*self._stored, *self.pending}

    @property
    def citations(self) -> int:
        """The number of citations of all entries."""
        current = (entry_id for entry_id in self.ids if self.current_id(entry_id) == entry_id)
        return sum(self.total(entry_id).citations for entry_id in current)

    @property
    def first_cited(self) -> date | None:
        """When citation tracking was first seen to work."""
        pending = (event.day for events in self.pending.values() for event in events if event.type == "cite")
        stored = (record.last for record in self._stored.values())
        return min(filter(None, (self._history.first_cited, *stored, *pending)), default=None)

    def current_id(self, entry_id: str) -> str:
        """Return the id that the entry has in memory now, after edits and merges, or else the given one."""
        latest_id = self._history.successor_chain(entry_id)[-1]
        return latest_id if latest_id in self._history.origins else entry_id

    def stored(self, entry_id: str) -> Record:
        """Return the entry's record without the inbox."""
        return self._stored.get(entry_id, _NO_RECORD)

    def total(self, entry_id: str) -> Record:
        """Return the entry's record with the inbox counted in."""
        events = self.pending.get(entry_id)
        return fold_events(self.stored(entry_id), events) if events else self.stored(entry_id)

    def _recover(self) -> None:
        """Restore counts and pins from history, which a merge or an agent's old copy of a file can lose."""
        counts: dict[str, Record] = {}
        for entry_id, cited in self._history.cited.items():
            so_far = counts.get(current := self.current_id(entry_id), _NO_RECORD)
            counts[current] = Record(so_far.citations + cited.citations, latest(so_far.last, cited.last))
        for entry_id, counted in counts.items():
            own = self.stored(entry_id)
            if counted.citations > own.citations:
                self._stored[entry_id] = replace(
                    own, citations=counted.citations, last=latest(own.last, counted.last)
                )
        for entry_id, record in self._history.records.items():
            if self._stored[entry_id].pinned is None and record.pinned is not None:
                self._stored[entry_id] = replace(self._stored[entry_id], pinned=record.pinned)

    def _inherit(self) -> None:
        """Give an edited entry its predecessor's counts. A dream stores totals, so they are never added."""
        for entry_id, record in list(self._stored.items()):
            current = self.current_id(entry_id)
            own = self.stored(current)
            if current != entry_id and record.citations > own.citations:
                own = self._stored[current] = replace(own, citations=record.citations, last=record.last)
            if current != entry_id and record.pinned and own.pinned is None:
                self._stored[current] = replace(own, pinned=True)


class Memory:
    """The memory in one snapshot. Everything is read on first use, so a caller pays only for what it asks."""

    def __init__(self, source: Snapshot | Listing, unread: Set[str] = frozenset()) -> None:
        """`unread` names logs that are to be dated, but left out of `documents`."""
        listing = self.listing = source if isinstance(source, Listing) else Listing(source)
        self.snapshot, self.repository, self.today = listing.snapshot, listing.repository, listing.today
        self.layout, self.config, self.versions = listing.layout, listing.config, listing.versions
        self._unread = unread
        self._fresh_since: dict[str, date] = {}

    @cached_property
    def documents(self) -> dict[str, Document]:
        return read_documents(self.snapshot, self.layout, self.versions.keys() - self._unread)

    @cached_property
    def without_skills(self) -> list[Document]:
        """The documents that say what holds or what happened: all but the skills."""
        return [document for path, document in self.documents.items() if not self.layout.is_skill(path)]

    def entries(self, *kinds: Kind) -> Iterator[Entry]:
        """Yield the entries in files of these kinds, or in all files."""
        for document in self.documents.values():
            if not kinds or document.kind in kinds:
                yield from document.entries

    def curated(self) -> Iterator[Entry]:
        return self.entries(Kind.STABLE, Kind.OPERATIONAL)

    @cached_property
    def by_id(self) -> dict[str, list[Entry]]:
        """The entries that have each id. It parses every file, logs included."""
        places = defaultdict(list)
        for entry in self.entries():
            places[entry.id].append(entry)
        return dict(places)

    def cached_for(self, entry: Entry, read: Callable[[Entry], T]) -> T:
        """Return `read(entry)`, from its file's cache if there is one."""
        document = self.documents.get(entry.path)
        return document.cached_for(entry, read) if document else read(entry)

    def document_or_new(self, path: str) -> Document:
        return self.documents.get(path) or Document(path, b"", self.layout.kind_of(path) or Kind.STABLE)

    def markdown(self, entry: Entry) -> str:
        """Return the entry as written, without what is nested in it."""
        return self.documents[entry.path].markdown(entry.line, entry.end_line)

    def is_numbered(self, entry: Entry) -> bool:
        """Return whether the entry is a step in an ordered list."""
        return entry.shape == Shape.ITEM and self.markdown(entry).lstrip(" \t>")[:1].isdigit()

    def usage(self, document: Document) -> Usage | None:
        """Measure `document`, which may be an edited copy, against its budget. Return None if it has none."""
        return self._budgets.usage(document)

    @cached_property
    def history(self) -> History:
        """Git's history, with this snapshot's uncommitted changes as one more step, made today."""
        history = history_at(self.repository, self.layout, self.snapshot.commit)
        history.note_logs((p for p in self.versions if self.layout.kind_of(p) == Kind.LOG), self.today)
        deleted = history.files.keys() - self.documents.keys() - self.listing.withheld.keys()
        changed: dict[str, tuple[str, Document] | None] = dict.fromkeys(sorted(deleted))
        for path, document in self.documents.items():
            if document.kind != Kind.LOG:
                blob = blob_id(document.file.data, self.snapshot.commit or "")
                if path not in history.files or history.files[path].blob != blob:
                    changed[path] = (blob, document)
        if changed:
            with file_reader(self.repository, READ_BYTES) as read:
                walker = HistoryWalker(self.layout, read)
                history.advance(Origin(self.today, None), changed, walker.document)
        return history

    @cached_property
    def bookkeeping(self) -> dict[str, bytes]:
        """The content of the inbox, the ledger and the records file, by path."""
        return self.snapshot.read_scope(BOOKKEEPING)

    @cached_property
    def folded(self) -> set[str]:
        """The keys of repeatable events that a dream has already counted."""
        return set(self.bookkeeping.get(LEDGER_FILE, b"").decode(errors="replace").split())

    @cached_property
    def inbox(self) -> list[Event]:
        """Every event in the inbox, also those that came back after they were folded."""
        return parse_events(self.bookkeeping)

    @cached_property
    def outside_records(self) -> dict[str, Record]:
        """The records that are kept outside frontmatter."""
        records, problem = parse_records_file(self.bookkeeping.get(RECORDS_FILE, b""))
        if problem:
            warn("Skipped %s: %s. Restore it from git's history.", RECORDS_FILE, problem)
        return records

    @cached_property
    def tally(self) -> Tally:
        stored = [self.outside_records, *(document.records for document in self.documents.values())]
        return Tally(stored, self.history, (event for event in self.inbox if event.key not in self.folded))

    def record(self, entry_id: str) -> Record:
        """Return the entry's record with the inbox counted in."""
        return self.tally.total(entry_id)

    def log_day(self, path: str) -> date:
        return min(self.today, self.history.log_days.get(log_key(path), self.today))

    def written(self, entry: Entry) -> date:
        """Return the day on which the entry's text came to be in this place."""
        return self.log_day(entry.path) if entry.file_kind == Kind.LOG else self.curated_since(entry.id)

    def curated_since(self, entry_id: str) -> date:
        """Return the day the text came into a file other than a log.

        If memgit put it there, return the day of its source.
        """
        origin, record = self.history.origins.get(entry_id), self.record(entry_id)
        removal = self.history.removals.get(entry_id)
        came_back = removal and removal.day > (record.added or date.min)
        if record.since and not came_back:
            return min(record.since, self.today)
        return min(origin.day, self.today) if origin else self.today

    def is_imported(self, entry_id: str) -> bool:
        """Return whether the entry's date is only the day on which existing memory was put under git."""
        origin, imported_in = self.history.origins.get(entry_id), self.history.import_commit
        return bool(
            origin and imported_in and origin.commit == imported_in and not self.record(entry_id).confirmed
        )

    def last_confirmed(self, entry: Entry) -> date:
        """Return the day on which the entry was last written or confirmed in this place. It reads no log."""
        return min(self.today, max(self.written(entry), self.record(entry.id).confirmed or date.min))

    def fresh_since(self, entry: Entry) -> date:
        """Return the day on which the entry was last written, confirmed or restated anywhere."""
        if entry.id not in self._fresh_since:
            days = [
                self.log_day(document.path) if document.kind == Kind.LOG else self.curated_since(entry.id)
                for document in self._documents_by_id.get(entry.id, ())
            ]
            confirmed = self.record(entry.id).confirmed or date.min
            self._fresh_since[entry.id] = min(self.today, max(*days or [self.written(entry)], confirmed))
        return self._fresh_since[entry.id]

    def age(self, entry: Entry) -> int:
        """Return the number of days since `fresh_since`."""
        return (self.today - self.fresh_since(entry)).days

    @cached_property
    def _budgets(self) -> Budgets:
        return Budgets(self.listing, self.documents)

    @cached_property
    def _documents_by_id(self) -> dict[str, list[Document]]:
        holders = defaultdict(list)
        for document in self.documents.values():
            for entry_id in document.ids:
                holders[entry_id].append(document)
        return holders
