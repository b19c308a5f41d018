"""Each entry's record as it stands: stored, recovered from history or inherited, plus the inbox."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

from memgit.memory.events import Event, fold
from memgit.memory.history import History
from memgit.memory.records import Record, latest

_NOTHING = Record()


class Tally:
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
                self.pending[self.heir(event.entry)].append(event)

    @property
    def ids(self) -> set[str]:
        """Every id that has a record or an event."""
        return {*self._stored, *self.pending}

    @property
    def citations(self) -> int:
        return sum(self.total(entry_id).citations for entry_id in self.ids if self.heir(entry_id) == entry_id)

    @property
    def first_cited(self) -> date | None:
        """When citation tracking was first seen to work."""
        pending = (event.day for events in self.pending.values() for event in events if event.type == "cite")
        stored = (record.last for record in self._stored.values())
        return min(filter(None, (self._history.first_cited, *stored, *pending)), default=None)

    def heir(self, entry_id: str) -> str:
        """The id under which the entry lives on, after edits and merges; its own if none."""
        latest_id = self._history.line_of(entry_id)[-1]
        return latest_id if latest_id in self._history.origins else entry_id

    def stored(self, entry_id: str) -> Record:
        return self._stored.get(entry_id, _NOTHING)

    def total(self, entry_id: str) -> Record:
        events = self.pending.get(entry_id)
        return fold(self.stored(entry_id), events) if events else self.stored(entry_id)

    def _recover(self) -> None:
        """A merge, or an agent that writes back an old copy of a file, can leave a record behind history."""
        counts: dict[str, Record] = {}
        for entry_id, cited in self._history.cited.items():
            so_far = counts.get(heir := self.heir(entry_id), _NOTHING)
            counts[heir] = Record(so_far.citations + cited.citations, latest(so_far.last, cited.last))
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
        """An edited entry takes its forerunner's counts. A dream stores totals, so they are never added."""
        for entry_id, record in list(self._stored.items()):
            heir = self.heir(entry_id)
            own = self.stored(heir)
            if heir != entry_id and record.citations > own.citations:
                own = self._stored[heir] = replace(own, citations=record.citations, last=record.last)
            if heir != entry_id and record.pinned and own.pinned is None:
                self._stored[heir] = replace(own, pinned=True)
