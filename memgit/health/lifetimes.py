"""What `tune` reads from git's history: how long each entry lasted, why it left, and when it was cited."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from itertools import pairwise

from memgit.diff.matching import Match, match_versions
from memgit.judge.rules.relations import Relations
from memgit.language.genre import is_fact_list
from memgit.language.reading import Reading
from memgit.language.tasks import is_finished
from memgit.memory.archive import parse_archived
from memgit.memory.entry import Entry
from memgit.memory.history import History
from memgit.memory.history_walk import HistoryWalker, commits_to_memory
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.layout import ARCHIVE, INBOX
from memgit.memory.memory import Memory
from memgit.memory.records import Record, parse_events
from memgit.memory.text import READ_BYTES
from memgit.repo import log
from memgit.repo.filters import FileReader, file_reader

# A commit is a rewrite if it drops this many entries, and this share of a file or of the memory.
_BULK_COUNT = 10
_BULK_SHARE = 0.3
_BULK_AT_ANY_SHARE = 50
_UNDONE_WITHIN = timedelta(days=7)


class Ending(StrEnum):
    """Only CHANGED shows a fact going stale. The others show that it lasted at least this long."""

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
    born: date
    entered: date
    """Later than `born` for text that was moved, promoted or merged in from a branch."""
    left: date = date.max
    ending: Ending = Ending.STANDING


@dataclass(frozen=True)
class Past:
    lives: list[Lifetime]
    days: list[date]
    """The days on which memory was committed. Only then can a change be seen."""


def read_past(memory: Memory) -> Past:
    if memory.snapshot.commit is None:
        return Past([], [])
    with file_reader(memory.repository, READ_BYTES) as read:
        follower = _LifetimeTracker(memory, read)
        for commit in commits_to_memory(memory.repository, memory.layout, None, memory.snapshot.commit):
            follower.take(commit)
    return Past(follower.lives, sorted(follower.days))


class _LifetimeTracker:
    def __init__(self, memory: Memory, read: FileReader) -> None:
        self._memory, self._read = memory, read
        self._history, self._walker = History(), HistoryWalker(memory.layout, read)
        self._day = date.min
        self._standing: dict[str, tuple[Lifetime, Entry]] = {}
        self._ended: dict[str, Lifetime] = {}
        self.lives: list[Lifetime] = []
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
        """Drafts and reports are left out: nobody keeps them true, so they would seem to last for ever."""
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
        gone = {
            i for ids in before.values() for i in ids if i in self._standing
        } - self._history.origins.keys()
        archived = self._archived_by(commit) if gone else {}
        restated = self._restated(gone, written)
        endings = {i: self._ending(i, archived.get(i), is_restated=i in restated) for i in gone}
        changed = {i for i in gone if endings[i] == Ending.CHANGED and i not in archived}
        endings |= dict.fromkeys(_in_bulk(changed, before.values(), len(self._standing)), Ending.BULK)
        for entry_id, ending in endings.items():
            self._end(entry_id, ending)

    def _ending(self, entry_id: str, op: str | None, *, is_restated: bool) -> Ending:
        if op:
            # A dream supersedes on newer evidence. Its other removals go by age or use, or only tidy.
            return Ending.CHANGED if op == "supersede" else Ending.DREAM
        heir = self._history.successors.get(entry_id, "")
        if entry_id in self._record(heir).was:
            return Ending.DREAM
        return Ending.RESTATED if is_restated else Ending.CHANGED

    def _restated(self, gone: set[str], written: Mapping[str, Entry]) -> set[str]:
        """The entries that live on in other words, or that left as duplicates."""
        if not gone:
            return set()
        left = [self._standing[entry_id][1] for entry_id in sorted(gone)]
        arrived = [entry for entry in written.values() if entry.id not in self._standing]
        changed = [m.old for m in match_versions(left, arrived) if m.old and not _still_says(m)]
        relations = Relations(written.values(), lambda _: self._day)
        return gone - {entry.id for entry in changed if not any(relations.duplicates(entry))}

    def _archived_by(self, commit: log.Commit) -> dict[str, str]:
        """The op that removed each id. The archive shows it also after a squash merge, unlike the author."""
        ops: dict[str, str] = {}
        for path, _, blob in commit.changes:
            if blob and path.startswith(f"{ARCHIVE}/"):
                with suppress(ValueError, LookupError, TypeError):
                    item = parse_archived(path, self._read(path, blob) or b"")
                    ops |= dict.fromkeys(item.ids, item.op)
        return ops

    def _note_presence(self, entry: Entry) -> None:
        record = self._record(entry.id)
        source = record.since if entry.id not in self._ended else None
        written = source or self._history.origins[entry.id].day
        born = min(self._day, max(written, record.confirmed or date.min))
        if entry.id in self._standing:
            life, _ = self._standing[entry.id]
            if life.kind == entry.kind and born <= life.born:
                return
            self._end(entry.id, Ending.RESTATED)
        elif (last := self._ended.get(entry.id)) and self._day - last.left <= _UNDONE_WITHIN:
            last.ending = Ending.RESTATED if last.ending == Ending.CHANGED else last.ending
        # A finished task is no longer a claim that can go stale.
        if not (entry.kind == Kind.OPERATIONAL and is_finished(entry)):
            self.lives.append(Lifetime(entry.id, entry.kind, born, self._day))
            self._standing[entry.id] = self.lives[-1], entry

    def _end(self, entry_id: str, ending: Ending) -> None:
        life, _ = self._standing.pop(entry_id)
        life.left, life.ending = self._day, ending
        self._ended[entry_id] = life

    def _record(self, entry_id: str) -> Record:
        return self._history.records.get(entry_id, Record())


def _still_says(match: Match) -> bool:
    """Whether the entry was only moved or reworded, or gained detail at its end."""
    if not (match.old and match.new) or is_finished(match.new):
        return False
    is_extended = normalise(match.new.text).startswith(f"{normalise(match.old.text)} ")
    now = Reading(match.new)
    return match.op != "replaced" or (is_extended and now.is_asserted and not now.is_news)


def _in_bulk(changed: set[str], files: Iterable[list[str]], total: int) -> set[str]:
    def is_many(count: int, of: int) -> bool:
        return count >= _BULK_AT_ANY_SHARE or count >= max(_BULK_COUNT, _BULK_SHARE * of)

    if is_many(len(changed), total):
        return changed
    return {i for ids in files if is_many(len(lost := changed.intersection(ids)), len(ids)) for i in lost}


Citation = tuple[str, date]


def read_citations(memory: Memory) -> set[Citation]:
    """An entry counts once a day, since one conversation cites it again and again."""
    events = {event.key: event for event in (*parse_events(_past_inbox(memory)), *memory.inbox)}
    counts: Counter[Citation] = Counter()
    for event in events.values():
        if event.type == "cite":
            counts[event.entry, event.day] += event.count
    # Where the inbox is not in history, a record still holds the day of its last citation.
    recorded = {(i, last) for i in memory.tally.ids if (last := memory.tally.stored(i).last)}
    return {(i, day) for i, day in recorded.union(+counts) if day <= memory.today}


def log_lifetimes(memory: Memory) -> Iterator[Lifetime]:
    """A line that a later log repeats starts a new life."""
    days: dict[str, set[date]] = defaultdict(set)
    for entry in memory.entries(Kind.LOG):
        days[entry.id].add(memory.log_day(entry.path))
    for entry_id, logged in days.items():
        for day, following in pairwise([*sorted(logged), date.max]):
            yield Lifetime(entry_id, Kind.LOG, day, day, following - timedelta(days=1))


def cited_lifetimes(citations: Iterable[Citation], lives: Iterable[Lifetime]) -> list[tuple[Lifetime, date]]:
    """An entry that is both curated and in a log is cited as the curated one."""
    by_id = defaultdict(list)
    for life in sorted(lives, key=lambda life: life.kind == Kind.LOG):
        by_id[life.id].append(life)
    return [
        (life, day)
        for entry_id, day in citations
        for life in [life for life in by_id[entry_id] if life.entered < day <= life.left][:1]
    ]


def _past_inbox(memory: Memory) -> dict[str, bytes]:
    """A dream deletes the events that it folds, but git keeps them."""
    if memory.snapshot.commit is None:
        return {}
    commits = log.mainline_commits(memory.repository, None, memory.snapshot.commit, [INBOX])
    blobs = {change.path: change.new for commit in commits for change in commit.changes if change.new}
    with file_reader(memory.repository, READ_BYTES) as read:
        return {path: data for path, blob in blobs.items() if (data := read(path, blob))}
