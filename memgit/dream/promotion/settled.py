"""What must not be promoted because memory says it already, or a person deleted or refused it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from memgit.dream.night import Night
from memgit.dream.promotion.candidates import Candidate
from memgit.dream.promotion.repeats import Gist, Said
from memgit.language.reading import Reading
from memgit.memory import limits
from memgit.memory.entry import Entry
from memgit.memory.history import Removal
from memgit.memory.kinds import Kind
from memgit.memory.text import TextFile
from memgit.repo.objects import blob_reader

_FOR_GOOD = date.max


class Settled:
    """Each gist is settled up to a day: a log written after it is newer evidence."""

    def __init__(self, night: Night, candidates: Sequence[Candidate]) -> None:
        self._night = night
        self._said = Said[date]()
        self._refused = {s: r.day for r in night.refusals.standing if r.op == "promote" for s in r.subjects}
        self._updates = set(_updates(night))
        for entry in (*night.facts(), *night.memory.entries(Kind.INSTRUCTION)):
            self._said.add(Gist.of(night.relations.fact(entry)), _FOR_GOOD)
        for entry, day in _deleted(night, since=min(candidate.day for candidate in candidates)):
            self._said.add(Gist.of(Reading(entry)), day)
        # The source of an earlier promotion stands for it, however it has been reworded since.
        for candidate in candidates:
            if until := self._settled_until(candidate.entry):
                self._said.add(candidate.gist, until)

    def covers(self, candidate: Candidate) -> bool:
        days = (self._settled_until(candidate.entry), *self._said.sources(candidate.gist))
        if any(day and candidate.day <= day for day in days):
            return True
        return any(other.file_kind != Kind.LOG for other in self._night.relations.agreeing(candidate.entry))

    def add(self, candidate: Candidate) -> None:
        self._said.add(candidate.gist, _FOR_GOOD)

    def _settled_until(self, entry: Entry) -> date | None:
        memory = self._night.memory
        if entry in self._updates or memory.tally.heir(entry.id) in memory.history.origins:
            return _FOR_GOOD
        ids = (entry.id, memory.history.successors.get(entry.id, ""))
        days = [removal.day for i in ids if (removal := memory.history.removals.get(i))]
        return max([*days, *filter(None, [self._refused.get(entry.id)])], default=None)


def _updates(night: Night) -> Iterator[Entry]:
    """Log lines with a new value for an entry. Writing it in place is `supersede`'s work, or was refused."""
    leaving = {subject for change in night.accepted if not change.after for subject in change.subjects}
    leaving -= {subject for change in night.accepted if change.after for subject in change.subjects}
    for entry in night.facts():
        if entry.id not in leaving and (found := night.relations.replacement(entry)):
            yield found.newer


def _deleted(night: Night, since: date) -> Iterator[tuple[Entry, date]]:
    """The text of each entry that left memory, read back from git."""
    memory = night.memory
    by_blob: dict[str, list[Removal]] = defaultdict(list)
    for entry_id, removal in memory.history.removals.items():
        if removal.day >= since and entry_id not in memory.history.origins:
            by_blob[removal.blob].append(removal)
    with blob_reader(memory.repository, limits.FILE_BYTES + 1) as read:
        for blob, removals in by_blob.items():
            lines = TextFile(read(blob) or b"").lines
            for gone in removals:
                text = " ".join(lines[gone.line - 1 : gone.end_line])
                yield Entry(gone.path, gone.line, gone.end_line, text.lstrip("-*+ ")), gone.day
