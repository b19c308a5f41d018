"""`why`: an entry's history and each factor of its score."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date

from memgit.index.database import Index
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import one_line
from memgit.recall.answer import Hit, Withheld, describe_age
from memgit.recall.citing import find_entries
from memgit.recall.search import open_listing, search, shown_context
from memgit.repo.repository import Repository

_HITS_SEARCHED = 50


@dataclass(frozen=True)
class Moment:
    """One event in an entry's history."""

    day: date
    what: str
    commit: str | None = None


@dataclass(frozen=True)
class Explanation:
    """An entry's history and the factors of its score. Its fields are those of the JSON."""

    id: str
    text: str
    context: tuple[str, ...]
    kind: Kind
    places: tuple[str, ...]
    """Each as `path:line`."""
    history: tuple[Moment, ...]
    age_days: int
    rate: float
    floor: float
    decay: float
    citations: int
    boost: float
    pinned: bool
    query: str
    """The query that relevance is for: the one given, or else the entry's own text."""
    relevance: float
    score: float
    withheld: str | None
    withheld_by: str | None

    def describe(self) -> str:
        """The explanation as text for a person."""
        curve = f"{self.kind}, {describe_age(self.age_days)}, rate {self.rate:g} a day, floor {self.floor:g}"
        lines = [
            f"[{self.id}] {' › '.join([*self.context, self.text])}",
            f"In {', '.join(self.places)}",
            "",
            *(f"{m.day}  {m.what}{f' ({m.commit[:7]})' if m.commit else ''}" for m in self.history),
            "",
            f'relevance {self.relevance:6.2f}  for "{one_line(self.query, 60)}"',
            f"decay     {self.decay:6.2f}  {'pinned' if self.pinned else curve}",
            f"boost     {self.boost:6.2f}  citations: {self.citations}",
            f"score     {self.score:6.2f}",
        ]
        if self.withheld:
            lines.append(
                f"Withheld as {self.withheld}{f', see [{self.withheld_by}]' if self.withheld_by else ''}."
            )
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        return asdict(self) | {"history": [asdict(moment) for moment in self.history]}


def why(repository: Repository, entry_id: str, query: str | None = None) -> Explanation:
    """Explain an entry's score for `query`, or else for its own text."""
    return Index.use(open_listing(repository), lambda index: _explain(index, entry_id, query))


def _explain(index: Index, entry_id: str, query: str | None) -> Explanation:
    places, memory = find_entries(index, entry_id), index.memory
    entry, stats = places[0], index.stats(places[0].id)
    query = query or " ".join([*entry.subject[-1:], entry.text])
    answer = search(index, query, _HITS_SEARCHED)
    hit: Hit | None = next((h for h in (*answer.hits, *answer.withheld) if h.id == entry.id), None)
    curve, age = memory.config.decay.of(entry.kind), (memory.today - stats.day).days
    return Explanation(
        id=entry.id,
        text=entry.text,
        context=shown_context(entry),
        kind=entry.kind,
        places=tuple(f"{place.path}:{place.line}" for place in places),
        history=tuple(sorted(_moments(memory, places), key=lambda moment: moment.day)),
        age_days=age,
        rate=curve.rate,
        floor=curve.floor,
        decay=1.0 if stats.pinned else curve.at(age),
        citations=stats.citations,
        boost=memory.config.boost.at(stats.citations),
        pinned=stats.pinned,
        query=query,
        relevance=hit.relevance if hit else 0.0,
        score=hit.score if hit else 0.0,
        withheld=hit.reason if isinstance(hit, Withheld) else None,
        withheld_by=hit.by if isinstance(hit, Withheld) else None,
    )


def _moments(memory: Memory, places: list[Entry]) -> Iterator[Moment]:
    entry_id, history = places[0].id, memory.history
    for path in dict.fromkeys(place.path for place in places if place.file_kind == Kind.LOG):
        yield Moment(memory.log_day(path), f"logged in {path}")
    for old, removal in history.removals.items():
        if old == entry_id:
            yield Moment(removal.day, f"removed from {removal.path}", removal.commit)
        elif memory.tally.current_id(old) == entry_id:
            yield Moment(removal.day, f"took over from {old} in {removal.path}", removal.commit)
    if origin := history.origins.get(entry_id):
        yield Moment(origin.day, "written" if origin.commit else "written, not yet committed", origin.commit)
    record = memory.record(entry_id)
    recorded = {
        "its source was written": record.since,
        "confirmed": record.confirmed,
        "last cited": record.last,
    }
    yield from (Moment(day, what) for what, day in recorded.items() if day)
