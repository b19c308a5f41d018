"""The files that result from any chosen set of changes: edited memory, its records, and the archive."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from memgit.dream.archive import archive_of
from memgit.dream.change import Change
from memgit.dream.count import ledger_after
from memgit.memory.archive import archive_files
from memgit.memory.document import Document
from memgit.memory.edits import Splice, apply_splices, can_hold_records, with_records
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.layout import RECORDS_FILE
from memgit.memory.log_dates import is_dated_by_folder
from memgit.memory.memory import Memory
from memgit.memory.records import Record, fold_events, format_records, latest

_MOST_FORMER_IDS = 8
_MOST_LOADED_RECORDS = 20


def render(
    memory: Memory, changes: Sequence[Change], unwritable: Collection[str] = ()
) -> dict[str, bytes | None]:
    """Each file that the changes write, or None for one that they delete."""
    edited, starts = _edit(memory, changes)
    book = RecordBook(memory, edited, unwritable)
    files: dict[str, bytes | None] = {path: document.file.data for path, document in edited.items()}
    taken = set(archive_files(memory.snapshot))
    for change in changes:
        spans = [(s.path, starts[s], starts[s] + len(s.lines) - 1) for s in change.splices if s.lines]
        spans = spans[:1] if change.op == "promote" else spans  # The rest is a link to it.
        book.carry(change, [entry for path, line, end in spans for entry in edited[path].between(line, end)])
        files |= {item.file: item.as_bytes() for item in archive_of(memory, change, taken)}
        files |= dict.fromkeys(change.deletes) | {path: text.encode() for path, text in change.writes}
    if any(change.op == "count" for change in changes):
        book.fold_inbox()
    deleted = {path for change in changes for path in change.deletes}
    return {**files, **book.files(), **ledger_after(memory, deleted)}


def edited_documents(memory: Memory, changes: Sequence[Change]) -> dict[str, Document]:
    """The memory files that the changes edit, before any records go into them."""
    return _edit(memory, changes)[0]


def _edit(memory: Memory, changes: Sequence[Change]) -> tuple[dict[str, Document], dict[Splice, int]]:
    """The edited documents, and the line at which each splice's text now starts."""
    splices = defaultdict(list)
    for splice in (splice for change in changes for splice in change.splices):
        splices[splice.path].append(splice)
    edited, starts = dict[str, Document](), dict[Splice, int]()
    for path, own in splices.items():
        original = memory.document_or_new(path)
        result = apply_splices(original.file.data, own)
        edited[path] = Document(path, result.data, original.kind)
        starts |= result.lines
    return edited, starts


class RecordBook:
    """Works out each entry's record after the edits, and stores it in frontmatter or the records file."""

    def __init__(self, memory: Memory, edited: Mapping[str, Document], unwritable: Collection[str]) -> None:
        self._memory, self._edited, self._unwritable = memory, edited, unwritable
        self._documents = {**memory.documents, **edited}
        self._changed: dict[str, Record] = {}
        self._heirs: dict[str, str] = {}
        self._new_places: dict[str, list[str]] = defaultdict(list)
        for document in edited.values():
            for entry in document.entries:
                self._new_places[entry.id].append(document.path)

    def carry(self, change: Change, written: Iterable[Entry]) -> None:
        """Give the entries that `change` wrote their source's date, and hand on the old entries' counts."""
        memory = self._memory
        new = [entry.id for entry in written if entry.id not in memory.history.origins]
        for entry_id in new if change.evidence_day else ():
            self._changed[entry_id] = replace(
                self._get(entry_id), since=change.evidence_day, added=memory.today
            )
        if heir := change.keeper or next(iter(new), None):
            for old in dict.fromkeys(change.inherits):
                if old != heir and old not in self._heirs:
                    self._inherit(heir, old, restates=bool(change.keeper))

    def fold_inbox(self) -> None:
        tally = self._memory.tally
        for entry_id, events in tally.pending.items():
            heir = self._heirs.get(entry_id, entry_id)
            self._changed[heir] = fold_events(self._get(heir), events)
        # Records that an agent dropped, or that a merge left behind, are mended while we are at it.
        for entry_id in tally.outdated:
            if self._files_with(entry_id) and entry_id not in self._heirs:
                self._changed[entry_id] = self._get(entry_id)

    def files(self) -> dict[str, bytes | None]:
        """The files whose records differ from what they hold."""
        tables = {path: dict(d.records) for path, d in self._documents.items() if d.records}
        tables[RECORDS_FILE] = dict(self._memory.outside_records)
        self._changed |= {i: self._get(i) for path in tables for i in self._misplaced(path)}
        for path, table in tables.items():
            for entry_id in [i for i in table if self._has_left(i, path)]:
                del table[entry_id]
                if self._files_with(entry_id):
                    self._changed.setdefault(entry_id, self._get(entry_id))
        arrivals: dict[str, dict[str, Record]] = defaultdict(dict)
        for entry_id, record in self._changed.items():
            arrivals[self._file_for(entry_id)][entry_id] = record
        for path, records in arrivals.items():
            taken = self._taken_by(path, tables.get(path, {}), records)
            tables.setdefault(path, {}).update(taken)
            # Whole, so that nothing is lost if an agent drops the part in frontmatter.
            tables[RECORDS_FILE] |= {i: record for i, record in records.items() if taken.get(i) != record}
        return {
            path: self._content(path, table)
            for path, table in tables.items()
            if table != self._stored_in(path)
        }

    def _get(self, entry_id: str) -> Record:
        return self._changed.get(entry_id, self._memory.tally.stored(entry_id))

    def _inherit(self, heir: str, old: str, *, restates: bool) -> None:
        """Add the record of `old` to its heir's. If it `restates` the heir, its newer date confirms that."""
        own, other = self._get(heir), self._get(old)
        was = (*own.was, old)[-_MOST_FORMER_IDS:]
        pinned = own.pinned or other.pinned or own.pinned
        joined = replace(own, citations=own.citations + other.citations, last=latest(own.last, other.last))
        days = [
            max(map(self._memory.fresh_since, self._memory.by_id.get(i, ())), default=None)
            for i in (heir, old)
        ]
        if restates and days[0] and days[1] and days[1] > days[0]:
            joined = replace(joined, confirmed=days[1])
        self._changed[heir] = replace(joined, was=was, pinned=pinned)
        self._heirs[old] = heir
        if other.citations and self._files_with(old):  # It lives on in a log, and must not count twice.
            self._changed[old] = replace(other, citations=0, last=None)

    def _files_with(self, entry_id: str) -> list[str]:
        """The files that hold the entry after the edits."""
        unedited = [
            entry.path for entry in self._memory.by_id.get(entry_id, ()) if entry.path not in self._edited
        ]
        return self._new_places.get(entry_id, []) + unedited

    def _has_left(self, entry_id: str, path: str) -> bool:
        """Whether the record is about to be written anew, or its entry is no longer in this file."""
        if self._takes_no_frontmatter(path):
            return True
        if path != RECORDS_FILE and not self._is_writable(self._documents[path]):
            return False
        is_outdated = entry_id in self._changed or self._memory.tally.current_id(entry_id) in self._changed
        return is_outdated or (path in self._edited and path not in self._files_with(entry_id))

    def _file_for(self, entry_id: str) -> str:
        """The file that is to hold the entry's record."""
        places = [self._documents[path] for path in self._files_with(entry_id)]
        best = min(places, key=lambda d: (not d.kind.is_curated, d.kind == Kind.LOG, d.path), default=None)
        return best.path if best and self._is_writable(best) else RECORDS_FILE

    def _is_writable(self, document: Document) -> bool:
        if document.kind == Kind.LOG and is_dated_by_folder(document.path):
            return False
        is_allowed = self._memory.config.frontmatter and document.kind != Kind.INSTRUCTION
        return is_allowed and document.path not in self._unwritable and can_hold_records(document)

    def _takes_no_frontmatter(self, path: str) -> bool:
        """Whether its agent would read frontmatter as an entry, as Hermes does. Records there move out."""
        document = self._documents.get(path)
        is_free = document and path not in self._unwritable and document.frontmatter.accepts_records
        return bool(document and is_free and document.kind.is_curated and document.delimiter)

    def _is_always_loaded(self, path: str) -> bool:
        return path != RECORDS_FILE and self._memory.usage(self._documents[path]) is not None

    def _misplaced(self, path: str) -> list[str]:
        """The ids with more than counts in an always-loaded file, as earlier versions wrote them."""
        if not (self._is_always_loaded(path) and self._is_writable(self._documents[path])):
            return []
        return [i for i, record in self._stored_in(path).items() if record != record.counts]

    def _taken_by(
        self, path: str, held: Mapping[str, Record], records: Mapping[str, Record]
    ) -> Mapping[str, Record]:
        """The part of `records` that the file takes.

        An always-loaded file takes only a few counts, since its agent pays for them in every conversation.
        """
        if not self._is_always_loaded(path):
            return records
        counts = {entry_id: record.counts for entry_id, record in records.items() if record.counts}
        document, table = self._documents[path], {**held, **counts}
        usage = self._memory.usage(Document(path, with_records(document, table), document.kind))
        if usage and usage.unit == "characters" and (usage.is_over or len(table) > _MOST_LOADED_RECORDS):
            return {}
        return counts

    def _stored_in(self, path: str) -> Mapping[str, Record]:
        return self._memory.outside_records if path == RECORDS_FILE else self._documents[path].records

    def _content(self, path: str, records: Mapping[str, Record]) -> bytes | None:
        if path == RECORDS_FILE:
            return "".join(f"{line}\n" for line in format_records(records)).encode() or None
        return with_records(self._documents[path], records)
