"""Which entries were cited on which days, and how old the logs' entries were meanwhile."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import pairwise

from memgit.health.tuning.lives import Life
from memgit.memory import limits
from memgit.memory.events import parse_events
from memgit.memory.kinds import Kind
from memgit.memory.layout import INBOX
from memgit.memory.memory import Memory
from memgit.repo import log
from memgit.repo.filters import file_reader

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


def log_lives(memory: Memory) -> Iterator[Life]:
    """A line that a later log repeats starts a new life."""
    days: dict[str, set[date]] = defaultdict(set)
    for entry in memory.entries(Kind.LOG):
        days[entry.id].add(memory.log_day(entry.path))
    for entry_id, logged in days.items():
        for day, following in pairwise([*sorted(logged), date.max]):
            yield Life(entry_id, Kind.LOG, day, day, following - timedelta(days=1))


def cited_lives(citations: Iterable[Citation], lives: Iterable[Life]) -> list[tuple[Life, date]]:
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
    commits = log.mainline(memory.repository, None, memory.snapshot.commit, [INBOX])
    blobs = {change.path: change.new for commit in commits for change in commit.changes if change.new}
    with file_reader(memory.repository, limits.FILE_BYTES + 1) as read:
        return {path: data for path, blob in blobs.items() if (data := read(path, blob))}
