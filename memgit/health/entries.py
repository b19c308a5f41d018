"""The age and use of every entry, and the shortlists of those that deserve a look."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Self

from memgit.language.reading import is_finished
from memgit.language.secrets import redacted_entries
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

FADING_DAYS = 7
SHOWN = 5

_WEEK, _MONTH, _QUARTER = 7, 30, 90


@dataclass(frozen=True)
class EntryStatus:
    """An entry with its age and use. Secrets in its text and context are redacted."""

    id: str
    path: str
    line: int
    text: str
    context: tuple[str, ...]
    kind: Kind
    age_days: int
    decay: float
    citations: int
    last_cited: date | None
    pinned: bool
    fades_in_days: int | None
    """Days until recall withholds this unfinished work as stale, if that is within a week. 0 if it does."""

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Freshness:
    """How many entries are up to 7 days old, up to 30, up to 90, and older."""

    week: int = 0
    month: int = 0
    quarter: int = 0
    older: int = 0

    @property
    def total(self) -> int:
        return self.week + self.month + self.quarter + self.older

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Shortlist:
    count: int
    entries: tuple[EntryStatus, ...]
    """The first few of the `count` entries."""

    @classmethod
    def of(cls, ranked: Iterable[EntryStatus]) -> Self:
        """Count `ranked` and keep its first few. Entries that share an id count once."""
        distinct: dict[str, EntryStatus] = {}
        for entry in ranked:
            distinct.setdefault(entry.id, entry)
        return cls(len(distinct), tuple(distinct.values())[:SHOWN])

    def as_json(self) -> dict[str, object]:
        return {"count": self.count, "entries": [entry.as_json() for entry in self.entries]}


def entry_statuses(memory: Memory) -> Iterator[EntryStatus]:
    """The status of each entry outside skills."""
    ages = {entry_id: memory.age(places[0]) for entry_id, places in memory.by_id.items()}
    for document in memory.without_skills:
        for entry, shown in zip(document.entries, redacted_entries(document), strict=True):
            record, age = memory.record(entry.id), ages[entry.id]
            yield EntryStatus(
                id=entry.id,
                path=entry.path,
                line=entry.line,
                text=shown.text,
                context=shown.subject,
                kind=entry.kind,
                age_days=age,
                decay=1.0 if record.pinned else memory.config.decay.of(entry.kind).at(age),
                citations=record.citations,
                last_cited=record.last,
                pinned=bool(record.pinned),
                fades_in_days=None if record.pinned else _fades_in(memory, entry, age),
            )


def freshness(entries: Iterable[EntryStatus]) -> dict[Kind, Freshness]:
    bands = {kind: Counter[str]() for kind in Kind}
    for entry in entries:
        bands[entry.kind][_age_band(entry.age_days)] += 1
    return {kind: Freshness(**counts) for kind, counts in bands.items()}


def most_cited(entries: Sequence[EntryStatus]) -> Shortlist:
    cited = (entry for entry in entries if entry.citations)
    return Shortlist.of(sorted(cited, key=lambda entry: (-entry.citations, entry.kind == Kind.LOG)))


def never_cited(entries: Sequence[EntryStatus]) -> Shortlist:
    """The curated entries without a citation, oldest first. Most of a log is rightly never cited."""
    unused = (entry for entry in entries if entry.kind.is_curated and not entry.citations)
    return Shortlist.of(sorted(unused, key=lambda entry: -entry.age_days))


def about_to_fade(entries: Sequence[EntryStatus]) -> Shortlist:
    """The unfinished work that recall will start to withhold within a week, oldest first."""
    fading = (entry for entry in entries if entry.fades_in_days)
    return Shortlist.of(sorted(fading, key=lambda entry: (-entry.age_days, -entry.citations)))


def _age_band(age: int) -> str:
    return "week" if age <= _WEEK else "month" if age <= _MONTH else "quarter" if age <= _QUARTER else "older"


def _fades_in(memory: Memory, entry: Entry, age: int) -> int | None:
    if entry.kind != Kind.OPERATIONAL or is_finished(entry):
        return None
    curve, least = memory.config.decay.operational, memory.config.withhold.stale
    return next((days for days in range(FADING_DAYS + 1) if curve.at(age + days) < least), None)
