"""What git's history says of each entry: when its text came, what it replaced, and when it went."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple

from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.log_dates import date_in_name, dates_in_names
from memgit.memory.matching import Matcher, pair_edited_entries
from memgit.memory.records import Event, Record, fold_events, latest

_UNCITED = Record()
_YEAR = timedelta(days=365)
_SLACK = timedelta(days=4)
_PLAIN_DAY = regex(r"20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])\.md")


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


def log_key(path: str) -> str:
    """Return what identifies a log: its name if that holds its date, so that a move keeps the date."""
    name = posixpath.basename(path)
    if _PLAIN_DAY.fullmatch(name):  # Most are, and reading a name is slow.
        return name
    return name if date_in_name(name) and date_in_name(name) == date_in_name(path) else path


def _same_subject_renamed(old: Entry, new: Entry) -> bool:
    """Return whether one text under two headings is one fact: in one file, or with part of its subject."""
    old_words, new_words = (set(normalise(" ".join(entry.context)).split()) for entry in (old, new))
    return old.path == new.path or bool(old_words & new_words) or not old.subject or not new.subject
