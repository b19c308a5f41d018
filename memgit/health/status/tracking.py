"""Whether citations arrive, and whether they get from the inbox to a dream."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from memgit.dream.prune import tracking_has_had_its_chance
from memgit.health.status.entries import Standing
from memgit.memory.events import Event
from memgit.memory.layout import INBOX
from memgit.memory.memory import Memory
from memgit.memory.records import latest
from memgit.phrases import counted
from memgit.sources.inbox import is_inbox_ignored

State = Literal["working", "never", "stopped", "ignored", "uncommitted", "unfolded"]

_SILENT_DAYS = 14
_WAITING_DAYS = 7


@dataclass(frozen=True)
class Tracking:
    state: State
    summary: str
    citations: int
    first: date | None
    last: date | None
    in_inbox: int
    """Citations that no dream has folded into the records yet."""
    allows_pruning: bool
    """Whether enough has been counted for a dream to take "never cited" as a sign."""

    def as_json(self) -> dict[str, object]:
        return {
            "state": self.state,
            "summary": self.summary,
            "citations": self.citations,
            "first": self.first,
            "last": self.last,
            "in_inbox": self.in_inbox,
            "allows_pruning": self.allows_pruning,
        }


def tracking(memory: Memory, entries: Sequence[Standing]) -> Tracking:
    tally = memory.tally
    waiting = [event for events in tally.pending.values() for event in events if event.type == "cite"]
    last = latest(*(tally.total(entry_id).last for entry_id in tally.ids))
    state, summary = _diagnosis(memory, entries, waiting, last)
    return Tracking(
        state=state,
        summary=summary,
        citations=tally.citations,
        first=tally.first_cited,
        last=last,
        in_inbox=max(0, sum(event.count for event in waiting)),
        allows_pruning=tracking_has_had_its_chance(memory),
    )


def _diagnosis(
    memory: Memory, entries: Sequence[Standing], waiting: Sequence[Event], last: date | None
) -> tuple[State, str]:
    if is_inbox_ignored(memory.repository):
        return "ignored", f"git ignores {INBOX}/, so no citation can reach a dream."
    if last is None:
        return "never", "No citation has been recorded yet."
    # An agent that is not used cites nothing, and then nothing is wrong.
    written_ago = min((entry.age_days for entry in entries), default=(memory.today - last).days)
    if (memory.today - last).days - written_ago > _SILENT_DAYS:
        return "stopped", f"Memory is still being written, but nothing has been cited since {last}."
    if overdue := [event for event in waiting if (memory.today - event.day).days > _WAITING_DAYS]:
        since = min(event.day for event in overdue)
        if {event.path for event in overdue}.intersection(memory.repository.uncommitted([INBOX])):
            return "uncommitted", f"Citations have lain uncommitted in the inbox since {since}."
        return "unfolded", f"Citations have waited in the inbox for a dream since {since}."
    return "working", f"{counted(memory.tally.citations, 'citation')}, the latest on {last}."
