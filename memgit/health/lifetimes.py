"""What `tune` reads from git's history: how long each entry lasted, why it left, and when it was cited."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from itertools import pairwise

from memgit.diff import Match, match_versions
from memgit.judge.rules.relations import Relations
from memgit.language.genre import is_fact_list
from memgit.language.reading import Reading, is_finished
from memgit.memory.archive import parse_archived
from memgit.memory.entry import Entry
from memgit.memory.history import History, HistoryWalker, commits_to_memory
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.layout import ARCHIVE, INBOX
from memgit.memory.memory import Memory
from memgit.memory.records import Record, parse_events
from memgit.memory.text import READ_BYTES
from memgit.repo import log
from memgit.repo.filters import FileReader, file_reader

Citation = tuple[str, date]
"""An entry's id, and a day on which it was cited."""

# A commit is a rewrite if it drops this many entries, and this share of a file or of the memory.
_BULK_COUNT = 10
_BULK_SHARE = 0.3
_BULK_AT_ANY_SHARE = 50
_UNDONE_WITHIN = timedelta(days=7)


class Ending(StrEnum):
    """Why a lifetime ended. Only CHANGED shows a fact going stale; the others, that it lasted so long."""

    CHANGED = "changed"
    STANDING = "standing"
    RESTATED = "restated"
    BULK = "bulk"
    DREAM = "dream"


@dataclass
class Lifetime:
    """A stretch of time in which an entry had one text, one kind and one date to count its age from."""

    id: str
    kind: Kind
    age_from: date
    start: date
    """Later than `age_from` for text that was moved, promoted or merged in from a branch."""
    end: date = date.max
    ending: Ending = Ending.STANDING


def read_lifetimes(memory: Memory) -> tuple[list[Lifetime], list[date]]:
    """The lifetimes of the curated entries, and the days on which memory was committed.

    Only on those days can a change be seen.
    """
    if memory.snapshot.commit is None:
        return [], []
    with file_reader(memory.repository, READ_BYTES) as read:
        tracker = _LifetimeTracker(memory, read)
        for commit in commits_to_memory(memory.repository, memory.layout, None, memory.snapshot.commit):
            tracker.take(commit)
    return tracker.lifetimes, sorted(tracker.days)


def log_lifetimes(memory: Memory) -> Iterator[Lifetime]:
    """The lifetimes of the logs' entries. A line that a later log repeats starts a new one."""
    days: dict[str, set[date]] = defaultdict(set)
    for entry in memory.entries(Kind.LOG):
        days[entry.id].add(memory.log_day(entry.path))
    for entry_id, logged in days.items():
        for day, following in pairwise([*sorted(logged), date.max]):
            yield Lifetime(entry_id, Kind.LOG, day, day, following - timedelta(days=1))


def read_citations(memory: Memory) -> set[Citation]:
    """Every citation on record. An entry counts once a day, since a conversation cites it again and again."""
    events = {event.key: event for event in (*parse_events(_past_inbox(memory)), *memory.inbox)}
    counts: Counter[Citation] = Counter()
    for event in events.values():
        if event.type == "cite":
            counts[event.entry, event.day] += event.count
    # Where the inbox is not in history, a record still holds the day of its last citation.
    recorded = {(i, last) for i in memory.tally.ids if (last := memory.tally.stored(i).last)}
    return {(i, day) for i, day in recorded.union(+counts) if day <= memory.today}


def cited_lifetimes(
    citations: Iterable[Citation], lifetimes: Iterable[Lifetime]
) -> list[tuple[Lifetime, date]]:
    """The lifetime in which each citation fell, and its day. A curated entry wins over a copy in a log."""
    by_id = defaultdict(list)
    for lifetime in sorted(lifetimes, key=lambda lifetime: lifetime.kind == Kind.LOG):
        by_id[lifetime.id].append(lifetime)
    cited = []
    for entry_id, day in citations:
        if found := next((own for own in by_id[entry_id] if own.start < day <= own.end), None):
            cited.append((found, day))
    return cited


class _LifetimeTracker:
    """Takes commits, oldest first, and starts and ends the lifetimes of the entries that they touch."""

    def __init__(self, memory: Memory, read: FileReader) -> None:
        self._memory, self._read = memory, read
        self._history, self._walker = History(), HistoryWalker(memory.layout, read)
        self._day = date.min
        self._present: dict[str, tuple[Lifetime, Entry]] = {}
        self._ended: dict[str, Lifetime] = {}
        self.lifetimes: list[Lifetime] = []
        self.days: set[date] = set()

    def take(self, commit: log.Commit) -> None:
        changes = [change for change in commit.changes if self._memory.layout.kind_of(change.path)]
        before = {c.path: self._history.files[c.path].ids for c in changes if c.path in self._history.files}
        self._walker.take(self._history, commit)
        # A rebase leaves author dates out of order, and a wrong clock puts them in the future.
        if commit.day <= self._memory.today:
            self._day = max(self._day, commit.day)
        if self._day == date.min:
            self._day = self._memory.today
        if changes:
            self.days.add(self._day)
        written = self._entries_in(changes)
        self._note_departures(commit, before, written)
        for entry in written.values():
            self._note_presence(entry)

    def _entries_in(self, changes: Iterable[log.FileChange]) -> dict[str, Entry]:
        """The curated entries of the changed files, by id.

        Drafts and reports are left out: nobody keeps them true, so they would seem to last for ever.
        """
        files = ((c.path, c.new) for c in changes if c.new and c.path in self._history.files)
        documents = (self._walker.document(path, blob) for path, blob in files)
        return {
            entry.id: entry
            for document in documents
            if document and document.kind.is_curated
            for entry in document.entries
            if entry.kind == Kind.OPERATIONAL or is_fact_list(document)
        }

    def _note_departures(
        self, commit: log.Commit, before: Mapping[str, list[str]], written: Mapping[str, Entry]
    ) -> None:
        """End the lifetimes of the entries that `commit` removed. `before` has the changed files' old ids."""
        held = {i for ids in before.values() for i in ids if i in self._present}
        gone = held - self._history.origins.keys()
        archived = self._archived_by(commit) if gone else {}
        restated = self._restated(gone, written)
        endings = {i: self._ending(i, archived.get(i), is_restated=i in restated) for i in gone}
        changed = {i for i in gone if endings[i] == Ending.CHANGED and i not in archived}
        endings |= dict.fromkeys(_dropped_in_bulk(changed, before.values(), len(self._present)), Ending.BULK)
        for entry_id, ending in endings.items():
            self._end(entry_id, ending)

    def _ending(self, entry_id: str, op: str | None, *, is_restated: bool) -> Ending:
        if op:
            # A dream supersedes on newer evidence. Its other removals go by age or use, or only tidy.
            return Ending.CHANGED if op == "supersede" else Ending.DREAM
        successor = self._history.successors.get(entry_id, "")
        if entry_id in self._record(successor).was:
            return Ending.DREAM
        return Ending.RESTATED if is_restated else Ending.CHANGED

    def _restated(self, gone: set[str], written: Mapping[str, Entry]) -> set[str]:
        """The ids among `gone` whose entries were only reworded, or were removed as duplicates."""
        if not gone:
            return set()
        departed = [self._present[entry_id][1] for entry_id in sorted(gone)]
        arrived = [entry for entry in written.values() if entry.id not in self._present]
        changed = [m.old for m in match_versions(departed, arrived) if m.old and not _keeps_its_meaning(m)]
        relations = Relations(written.values(), lambda _: self._day)
        return gone - {entry.id for entry in changed if not any(relations.duplicates(entry))}

    def _archived_by(self, commit: log.Commit) -> dict[str, str]:
        """The op that removed each id in `commit`. The archive shows it even after a squash merge."""
        ops: dict[str, str] = {}
        for path, _, blob in commit.changes:
            if blob and path.startswith(f"{ARCHIVE}/"):
                with suppress(ValueError, LookupError, TypeError):
                    item = parse_archived(path, self._read(path, blob) or b"")
                    ops |= dict.fromkeys(item.ids, item.op)
        return ops

    def _note_presence(self, entry: Entry) -> None:
        """Start a lifetime for `entry`, unless it has one of the same kind and age already."""
        record = self._record(entry.id)
        source = record.since if entry.id not in self._ended else None
        written = source or self._history.origins[entry.id].day
        age_from = min(self._day, max(written, record.confirmed or date.min))
        if entry.id in self._present:
            lifetime, _ = self._present[entry.id]
            if lifetime.kind == entry.kind and age_from <= lifetime.age_from:
                return
            self._end(entry.id, Ending.RESTATED)
        elif (last := self._ended.get(entry.id)) and self._day - last.end <= _UNDONE_WITHIN:
            # A change that was soon undone did not show the fact going stale.
            last.ending = Ending.RESTATED if last.ending == Ending.CHANGED else last.ending
        # A finished task is no longer a claim that can go stale.
        if not (entry.kind == Kind.OPERATIONAL and is_finished(entry)):
            self.lifetimes.append(Lifetime(entry.id, entry.kind, age_from, self._day))
            self._present[entry.id] = self.lifetimes[-1], entry

    def _end(self, entry_id: str, ending: Ending) -> None:
        lifetime, _ = self._present.pop(entry_id)
        lifetime.end, lifetime.ending = self._day, ending
        self._ended[entry_id] = lifetime

    def _record(self, entry_id: str) -> Record:
        return self._history.records.get(entry_id, Record())


def _keeps_its_meaning(match: Match) -> bool:
    """Whether the entry was only moved or reworded, or gained detail at its end."""
    if not (match.old and match.new) or is_finished(match.new):
        return False
    is_extended = normalise(match.new.text).startswith(f"{normalise(match.old.text)} ")
    now = Reading(match.new)
    return match.op != "replaced" or (is_extended and now.is_asserted and not now.is_news)


def _dropped_in_bulk(changed: set[str], files: Iterable[list[str]], total: int) -> set[str]:
    """The ids among `changed` that went in a rewrite of their file, or of all `total` entries."""

    def is_many(count: int, of: int) -> bool:
        return count >= _BULK_AT_ANY_SHARE or count >= max(_BULK_COUNT, _BULK_SHARE * of)

    if is_many(len(changed), total):
        return changed
    return {i for ids in files if is_many(len(lost := changed.intersection(ids)), len(ids)) for i in lost}


def _past_inbox(memory: Memory) -> dict[str, bytes]:
    """Every file that was ever committed to the inbox. A dream deletes those that it folds."""
    if memory.snapshot.commit is None:
        return {}
    commits = log.mainline_commits(memory.repository, None, memory.snapshot.commit, [INBOX])
    blobs = {change.path: change.new for commit in commits for change in commit.changes if change.new}
    with file_reader(memory.repository, READ_BYTES) as read:
        return {path: data for path, blob in blobs.items() if (data := read(path, blob))}
