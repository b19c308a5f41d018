"""What git's history says of each entry: when its text came, what it replaced, and when it went.

It is built in one pass over git's log, and cached so that only new commits are read. A cache that is missing,
damaged or unwritable costs only time.
"""

import json
import posixpath
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memgit.errors import ServiceError
from memgit.files import write_atomically
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.layout import ARCHIVE, BOOKKEEPING, INBOX, LEDGER_FILE, RECORDS_FILE, Layout, Scope
from memgit.memory.listing import history_signature, warn_if_shallow
from memgit.memory.log_dates import date_in_name, dates_in_names
from memgit.memory.matching import Matcher, pair_edited_entries
from memgit.memory.records import (
    ENTRY_ID,
    Event,
    Record,
    fold_events,
    latest,
    parse_events,
    parse_records,
    parse_records_file,
)
from memgit.memory.text import READ_BYTES, UnreadableError
from memgit.repo import log
from memgit.repo.filters import FileReader, file_reader
from memgit.repo.repository import Repository

_UNCITED = Record()
_YEAR = timedelta(days=365)
_SLACK = timedelta(days=4)
_PLAIN_DAY = regex(r"20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])\.md")


_ARCHIVED_IDS = regex(r"(?m)^ids:(?:\n- m\w+)+")


class Origin(NamedTuple):
    """The commit that brought an entry's text."""

    day: date
    commit: str | None
    """None for text that is not committed."""


class Removal(NamedTuple):
    """When an entry left, and where to read it again. Its text is not kept, since it might hold a secret."""

    day: date
    commit: str | None
    path: str
    blob: str
    line: int
    end_line: int


class FileVersion(NamedTuple):
    blob: str
    ids: list[str]


@dataclass
class History:
    """The state of memory after some commit, and how each entry got there.

    Logs are only dated: their entries take the date in the file's name.
    """

    files: dict[str, FileVersion] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    """The origin of each id that is in memory now."""
    removals: dict[str, Removal] = field(default_factory=dict)
    """The last time that each id left."""
    successors: dict[str, str] = field(default_factory=dict)
    """The id that a moved, lightly edited or merged entry went on under."""
    records: dict[str, Record] = field(default_factory=dict)
    """The last record seen for each id, in case an agent drops it."""
    cited: dict[str, Record] = field(default_factory=dict)
    """Each id's folded citations, without its predecessors'. No merge or rewrite lowers them."""
    folded: set[str] = field(default_factory=set)
    """The keys of the events that are counted in `cited`."""
    log_days: dict[str, date] = field(default_factory=dict)
    """Each log's date, by `log_key`."""
    first_cited: date | None = None
    """The earliest citation date that any record has had."""
    import_commit: str | None = None
    """The first commit of memory, if it brought older logs too. Its other text is of unknown age."""
    _id_counts: Counter[str] | None = field(default=None, repr=False, compare=False)

    def advance(
        self,
        origin: Origin,
        changed: Mapping[str, tuple[str, Document] | None],
        read_old: Callable[[str, str], Document | None],
    ) -> list[str]:
        """Take in one commit's files, each as its blob id and content, and return the ids that are new."""
        before = {path: self.files[path] for path in changed if path in self.files}
        self._replace_files(changed)
        assert self._id_counts is not None
        left = {i for version in before.values() for i in version.ids if not self._id_counts[i]}
        documents = [file[1] for file in changed.values() if file]
        arrived = dict.fromkeys((i for d in documents for i in d.ids if i not in self.origins), origin)
        self.origins |= arrived
        departed = self._note_removals(origin, before, left, read_old)
        candidates = {e.id: e for d in documents if departed for e in d.entries_with(arrived.keys())}
        for old, new in pair_edited_entries(Matcher(departed, candidates.values())):
            self.successors[old.id] = new.id
            if normalise(old.text) == normalise(new.text) and _same_subject_renamed(old, new):
                self.origins[new.id] = self.origins[old.id]
                if old.id in self.records:  # Its record may hold the date of its source.
                    self.records[new.id] = replace(self.records[old.id], was=())
        for entry_id in left:
            del self.origins[entry_id]
        for document in documents:
            self.note_records(document.records)
        return [entry_id for entry_id in arrived if self.origins[entry_id] is origin]

    def note_records(self, records: Mapping[str, Record]) -> None:
        """Take in the records that a commit wrote."""
        for entry_id, record in records.items():
            # An always-loaded file holds only the counts of a record that is whole in the records file.
            known = self.records.get(entry_id, record) if record == record.counts else record
            pinned = self.records.get(entry_id, record).pinned if record.pinned is None else record.pinned
            self.records[entry_id] = replace(
                known, citations=record.citations, last=record.last, pinned=pinned
            )
        cited = filter(None, (self.first_cited, *(record.last for record in records.values())))
        self.first_cited = min(cited, default=None)
        self.successors |= {old: entry_id for entry_id, record in records.items() for old in record.was}

    def note_folded(self, events: Iterable[Event], records: Mapping[str, Record]) -> None:
        """Take in the events that one commit folded, and the records that it wrote.

        Two clones may each fold their own events, and a merge of their records cannot add them up. So each
        event is counted here, once. What a record has beyond that was counted where history cannot see.
        """
        for event in events:
            if event.type == "cite" and event.key not in self.folded:
                self.folded.add(event.key)
                self.cited[event.entry] = fold_events(self.cited.get(event.entry, _UNCITED), [event])
        totals: Counter[str] | None = None
        for entry_id, record in records.items():
            own = self.cited.get(entry_id, _UNCITED)
            if record.citations > own.citations:
                totals = self._totals() if totals is None else totals
                if (unseen := record.citations - totals[latest_id := self.successor_chain(entry_id)[-1]]) > 0:
                    self.cited[entry_id] = Record(own.citations + unseen, latest(own.last, record.last))
                    totals[latest_id] += unseen

    def successor_chain(self, entry_id: str) -> list[str]:
        """Return the ids that an entry has had, from this one to the one in memory or that left it last."""
        chain = [entry_id]
        while chain[-1] not in self.origins and self.successors.get(chain[-1], entry_id) not in chain:
            chain.append(self.successors[chain[-1]])
        return chain

    def note_logs(self, paths: Iterable[str], day: date) -> None:
        """Date logs that first appear on `day`. A model that writes last year's year is corrected."""
        named = dates_in_names((p for p in paths if log_key(p) not in self.log_days), self.log_days, day)
        # Logs from the months between show an import of old notes, in which a year-old one is no mistake.
        is_import = any(
            when and day - _YEAR + _SLACK * 8 < when < day - _SLACK * 8 for when in named.values()
        )
        for path, when in named.items():
            wrong_year = when and not is_import and abs(day - when - _YEAR) <= _SLACK
            self.log_days[log_key(path)] = min(day, when + _YEAR) if when and wrong_year else when or day

    def _totals(self) -> Counter[str]:
        """Return the citations of each entry and its predecessors together, by its latest id."""
        totals: Counter[str] = Counter()
        for entry_id, record in self.cited.items():
            totals[self.successor_chain(entry_id)[-1]] += record.citations
        return totals

    def _replace_files(self, changed: Mapping[str, tuple[str, Document] | None]) -> None:
        if self._id_counts is None:
            self._id_counts = Counter(i for version in self.files.values() for i in version.ids)
        for path, file in changed.items():
            if old := self.files.pop(path, None):
                self._id_counts.subtract(old.ids)
            if file:
                self.files[path] = FileVersion(file[0], file[1].ids)
                self._id_counts.update(self.files[path].ids)

    def _note_removals(
        self,
        origin: Origin,
        before: Mapping[str, FileVersion],
        left: set[str],
        read_old: Callable[[str, str], Document | None],
    ) -> list[Entry]:
        """Record the removal of the ids that `left`, and return their entries."""
        departed = {}
        for path, version in before.items():
            if (gone := left.intersection(version.ids)) and (document := read_old(path, version.blob)):
                for entry in document.entries_with(gone):
                    departed[entry.id] = entry
                    self.successors.pop(entry.id, None)
                    self.removals[entry.id] = Removal(*origin, path, version.blob, entry.line, entry.end_line)
        return list(departed.values())


class _Cached(NamedTuple):
    tip: str
    linked: tuple[str, ...]
    history: History


class HistoryWalker:
    """Reads commits into a `History`."""

    def __init__(self, layout: Layout, read: FileReader) -> None:
        self._read, self._kind_of = read, layout.kind_of
        self.document = lru_cache(maxsize=64)(self._document)

    def take(self, history: History, commit: log.Commit) -> None:
        """Advance `history` by the next mainline commit."""
        is_first = not (history.files or history.log_days or history.removals)
        for step in (*commit.merged, commit):
            history.note_logs([c.path for c in step.changes if c.new and self._is_log(c.path)], step.day)
        if is_first and any(day < commit.day for day in history.log_days.values()):
            history.import_commit = commit.id
        changed: dict[str, tuple[str, Document] | None] = {}
        for path, _, new in filter(self._is_dated_by_commits, commit.changes):
            document = self.document(path, new) if new else None
            changed[path] = (new, document) if new and document else None
        arrived = history.advance(Origin(commit.day, commit.id), changed, self.document)
        if commit.merged or any(map(_is_restoration, commit.changes)):
            self._follow_text(history, commit.merged or [commit], arrived)
        self._take_records(history, commit)

    def _take_records(self, history: History, commit: log.Commit) -> None:
        """Take in the records that a commit wrote, and the events that it folded."""
        tables = [self._rewritten_records(change) for step in commit.merged for change in step.changes]
        tables += [self._records(change.path, change.new) for change in commit.changes]
        for records in tables:
            history.note_records(records)
        written = {entry_id: record for records in tables for entry_id, record in records.items()}
        folded = [event for step in (*commit.merged, commit) for event in self._folded_by(step)]
        history.note_folded(folded, written)
        # A shallow clone knows of earlier folds only by the ledger.
        for path, old, new in commit.changes:
            if path == LEDGER_FILE and new and not old:
                history.folded.update((self._read(path, new) or b"").decode(errors="replace").split())

    def _follow_text(self, history: History, commits: Sequence[log.Commit], arrived: list[str]) -> None:
        """Date the ids that a merge or a restore brought by the commits that wrote them, and link edits."""
        origins: dict[str, Origin] = {}
        successors: dict[str, str] = {}
        for commit in commits:
            files = [*filter(self._is_dated_by_commits, commit.changes)]
            before = [document for c in files if c.old and (document := self.document(c.path, c.old))]
            after = [document for c in files if c.new and (document := self.document(c.path, c.new))]
            kept = _ids_in(before) & _ids_in(after)
            old, new = _entries_except(kept, before), _entries_except(kept, after)
            origins |= dict.fromkeys(new, Origin(commit.day, commit.id))
            back = {e.id: e for c in filter(_is_restoration, commit.changes) for e in self._archived(c)}
            old |= {i: entry for i, entry in back.items() if i not in kept}
            left, came = [old[i] for i in old if i not in new], [new[i] for i in new if i not in old]
            successors |= {before.id: after.id for before, after in pair_edited_entries(Matcher(left, came))}
        history.origins |= {entry_id: origins[entry_id] for entry_id in arrived if entry_id in origins}
        for entry_id, successor in successors.items():
            history.successors.setdefault(entry_id, successor)

    def _archived(self, change: log.FileChange) -> list[Entry]:
        """Return the entries of a deleted archive file, under the ids that they had in their place."""
        document = self.document(change.path, change.old) if change.old else None
        if not (document and (listed := _ARCHIVED_IDS.search("\n".join(document.frontmatter.lines)))):
            return []
        entries = [replace(entry) for entry in document.entries]
        for entry, entry_id in zip(entries, ENTRY_ID.findall(listed[0]), strict=False):
            entry.id = entry_id
        return entries

    def _folded_by(self, commit: log.Commit) -> list[Event]:
        """Return the events that a commit deleted from the inbox."""
        deleted = ((path, old) for path, old, new in commit.changes if old and not new and _is_event(path))
        return parse_events({path: self._read(path, blob) or b"" for path, blob in deleted}, quiet=True)

    def _rewritten_records(self, change: log.FileChange) -> dict[str, Record]:
        """Return the records that a commit on a branch changed. The rest may be older than the mainline's."""
        new = self._records(change.path, change.new)
        old = self._records(change.path, change.old) if new else {}
        return {
            entry_id: replace(record, pinned=None) if record.pinned == before.pinned else record
            for entry_id, record in new.items()
            if record != (before := old.get(entry_id, Record()))
        }

    def _records(self, path: str, blob: str | None) -> dict[str, Record]:
        if blob and path == RECORDS_FILE:
            return parse_records_file(self._read(path, blob) or b"")[0]
        document = self.document(path, blob) if blob and self._kind_of(path) else None
        return document.records if document else {}

    def _is_dated_by_commits(self, change: log.FileChange) -> bool:
        return self._kind_of(change.path) not in (None, Kind.LOG)

    def _is_log(self, path: str) -> bool:
        return self._kind_of(path) == Kind.LOG

    def _document(self, path: str, blob: str) -> Document | None:
        data = self._read(path, blob)
        if data is None:
            return None
        try:
            return Document(path, data, self._kind_of(path) or Kind.STABLE, quiet=True)
        except UnreadableError:
            return None


def log_key(path: str) -> str:
    """Return what identifies a log: its name if that holds its date, so that a move keeps the date."""
    name = posixpath.basename(path)
    if _PLAIN_DAY.fullmatch(name):  # Most are, and reading a name is slow.
        return name
    return name if date_in_name(name) and date_in_name(name) == date_in_name(path) else path


def history_at(repository: Repository, layout: Layout, tip: str | None) -> History:
    """Return the history up to the commit `tip`."""
    if tip is None:
        return History()
    warn_if_shallow(repository)
    cached = _load_cache(repository, layout)
    if cached and not _can_extend(repository, cached, layout, tip):
        cached = None
    if cached and cached.tip == tip:
        return cached.history
    history = cached.history if cached else History()
    commits = commits_to_memory(repository, layout, cached.tip if cached else None, tip)
    commits = [commit for commit in commits if not _only_adds_events(commit)]
    if cached and not commits:
        return history  # Saving it again would take longer than asking git again.
    with file_reader(repository, READ_BYTES) as read:
        walker = HistoryWalker(layout, read)
        for commit in commits:
            walker.take(history, commit)
    # A history that missed locked files is not saved: once they are unlocked, the same commits tell more.
    if tip == repository.find("HEAD") and not read.met_locked_files:
        _save_cache(repository, layout, _Cached(tip, layout.followed, history))
    return history


def commits_to_memory(
    repository: Repository, layout: Layout, since: str | None, tip: str
) -> list[log.Commit]:
    """Return the commits of `log.mainline_with_merged` that change memory, its bookkeeping or archive."""
    scope = layout.scope
    scope = scope._replace(
        deep=(*scope.deep, *BOOKKEEPING.deep, ARCHIVE), files=(*scope.files, *BOOKKEEPING.files)
    )
    holds = cache(scope.holds)

    def narrowed(commits: Sequence[log.Commit]) -> list[log.Commit]:
        narrow = (
            commit._replace(
                changes=[c for c in commit.changes if holds(c.path)], merged=narrowed(commit.merged)
            )
            for commit in commits
        )
        return [commit for commit in narrow if commit.changes or commit.merged]

    return narrowed(log.mainline_with_merged(repository, since, tip, scope.wide_pathspecs))


def _same_subject_renamed(old: Entry, new: Entry) -> bool:
    """Return whether one text under two headings is one fact: in one file, or with part of its subject."""
    old_words, new_words = (set(normalise(" ".join(entry.context)).split()) for entry in (old, new))
    return old.path == new.path or bool(old_words & new_words) or not old.subject or not new.subject


def _ids_in(documents: Sequence[Document]) -> set[str]:
    return set().union(*(document.ids for document in documents))


def _entries_except(kept: set[str], documents: Sequence[Document]) -> dict[str, Entry]:
    wanted = _ids_in(documents) - kept
    return {entry.id: entry for document in documents for entry in document.entries_with(wanted)}


def _is_restoration(change: log.FileChange) -> bool:
    return change.path.startswith(f"{ARCHIVE}/") and not change.new


def _is_event(path: str) -> bool:
    return path.startswith(f"{INBOX}/")


def _only_adds_events(commit: log.Commit) -> bool:
    return all(_is_event(c.path) and c.new for step in (commit, *commit.merged) for c in step.changes)


def _can_extend(repository: Repository, cached: _Cached, layout: Layout, tip: str) -> bool:
    """Return whether the cached history is a beginning of the history up to `tip`."""
    if cached.tip != tip and not log.is_on_mainline(repository, cached.tip, tip):
        return False
    # A file that is linked or unlinked since changes the past only if it has one.
    relinked = Scope(files=tuple({*cached.linked} ^ {*layout.followed})).pathspecs
    return not (relinked and log.has_history(repository, cached.tip, relinked))


def _load_cache(repository: Repository, layout: Layout) -> _Cached | None:
    try:
        stored = json.loads(zlib.decompress(_cache_file(repository, layout).read_bytes()))
        if stored["for"] != history_signature(repository, layout):
            return None
        return _Cached(stored["tip"], tuple(stored["linked"]), _history_from_json(stored))
    except (OSError, zlib.error, ValueError, LookupError, TypeError):
        return None


def _save_cache(repository: Repository, layout: Layout, cached: _Cached) -> None:
    history = cached.history
    stored = {
        "for": history_signature(repository, layout),
        "tip": cached.tip,
        "linked": cached.linked,
        "files": history.files,
        "origins": history.origins,
        "removals": history.removals,
        "successors": history.successors,
        "records": {entry_id: record.as_data() for entry_id, record in history.records.items()},
        "cited": {entry_id: record.as_data() for entry_id, record in history.cited.items()},
        "folded": sorted(history.folded),
        "log_days": history.log_days,
        "import_commit": history.import_commit,
        "first_cited": history.first_cited,
    }
    # Compressed for zlib's checksum as much as for the size.
    data = zlib.compress(json.dumps(stored, default=str).encode(), 1)
    with suppress(ServiceError):
        write_atomically(_cache_file(repository, layout), data)


def _cache_file(repository: Repository, layout: Layout) -> Path:
    """Return the cache's path. Recall reads more files than a dream does, so each has a cache of its own."""
    return repository.cache_dir / ("recall-history.json.z" if layout.named else "history.json.z")


def _history_from_json(stored: dict[str, Any]) -> History:
    day = date.fromisoformat
    return History(
        files={path: FileVersion(*version) for path, version in stored["files"].items()},
        origins={i: Origin(day(when), commit) for i, (when, commit) in stored["origins"].items()},
        removals={i: Removal(day(when), *rest) for i, (when, *rest) in stored["removals"].items()},
        successors=stored["successors"],
        records=parse_records(stored["records"]),
        cited=parse_records(stored["cited"]),
        folded=set(stored["folded"]),
        log_days={name: day(when) for name, when in stored["log_days"].items()},
        import_commit=stored["import_commit"],
        first_cited=stored["first_cited"] and day(stored["first_cited"]),
    )
