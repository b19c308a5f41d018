"""What a model is to look at, most pressing first, and how much of that a budget pays for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import NamedTuple, TypeVar

from memgit.memory.entry import Entry

LONGEST_LINE = 3_000
ROW_OPENING = 20
"""About how many characters a row has before its text."""

# A task's cost is its own row, times this for the evidence and headings that come with it.
_AUDIT_COST, _MINING_COST = 2.2, 1.6
_PRESSING_SHARE = 0.7
_RULINGS_SHARE = 0.15


class ReviewTask(NamedTuple):
    """A planned change, for a model to look over."""

    id: str
    summary: str
    """What it does and why, in words that are safe to send."""
    lines: tuple[Entry, ...]
    """What it rests on, and what it edits."""
    passage: tuple[Entry, ...] = ()
    """If the model itself drafted it tonight: what it edits, and the lines that it must agree with."""
    marks: tuple[tuple[Entry, str], ...] = ()
    """For each line that a draft edits, what becomes of it."""


class TeachingTask(NamedTuple):
    """An entry or a section, for which a model is to write the questions that it answers."""

    key: str
    entry: Entry
    text: str
    """In words that are safe to send."""


Task = TypeVar("Task", Entry, ReviewTask, TeachingTask)


@dataclass(frozen=True)
class Agenda:
    """The tasks for a model, each kind in the order in which it should be asked."""

    audit: tuple[Entry, ...] = ()
    """Always-loaded lines, and others for which there is new evidence."""
    backlog: tuple[Entry, ...] = ()
    """Other curated lines that no model has judged."""
    rulings: tuple[ReviewTask, ...] = ()
    logs: tuple[Entry, ...] = ()
    """Unread lines, the newest log first."""
    lessons: tuple[TeachingTask, ...] = ()
    """These have briefs of their own, and never share an agenda with other tasks."""

    def __len__(self) -> int:
        return len(self.audit) + len(self.backlog) + len(self.rulings) + len(self.logs) + len(self.lessons)

    @property
    def audited(self) -> tuple[Entry, ...]:
        return (*self.audit, *self.backlog)

    @property
    def cost(self) -> int:
        """Roughly how many characters it takes to ask about all of it."""
        return _cost(self.audited) + _cost(self.rulings) + _cost(self.logs) + _cost(self.lessons)

    def within(self, budget: int, spare: int = 0) -> "Agenda":
        """The part that `budget` pays for, with a share for each kind of task so that none starves another.

        `spare` characters are kept from the backlog and the older logs.
        """
        audit = first_within(self.audit, max(budget * _PRESSING_SHARE, budget - _cost(self.logs)))
        rulings = first_within(self.rulings, budget * (_RULINGS_SHARE if self.audited or self.logs else 1))
        left = budget - _cost(audit) - _cost(rulings)
        newest_log = _cost(entry for entry in self.logs if entry.path == self.logs[0].path)
        newest_log, left = min(left, newest_log), left - spare
        logs = first_within(self.logs, max(newest_log, left / 2, left - _cost(self.backlog)))
        left -= _cost(logs)
        return Agenda(audit, first_within(self.backlog, left) if left > 0 else (), rulings, logs)

    def first(self, count: int) -> "Agenda":
        """Its first `count` tasks."""
        audit = self.audit[:count]
        backlog = self.backlog[: count - len(audit)]
        rulings = self.rulings[: count - len(audit) - len(backlog)]
        logs = self.logs[: count - len(audit) - len(backlog) - len(rulings)]
        return Agenda(audit, backlog, rulings, logs, self.lessons[:count])

    def without(self, other: "Agenda") -> "Agenda":
        done = {*other.audited, *other.rulings, *other.logs, *other.lessons}

        def rest(tasks: tuple[Task, ...]) -> tuple[Task, ...]:
            return tuple(task for task in tasks if task not in done)

        return Agenda(
            rest(self.audit), rest(self.backlog), rest(self.rulings), rest(self.logs), rest(self.lessons)
        )


def first_within(tasks: Sequence[Task], budget: float) -> tuple[Task, ...]:
    """The first tasks that `budget` pays for. At least one, or a long line would block the rest for ever."""
    totals = takewhile(lambda total: total <= budget, accumulate(map(_cost_of, tasks)))
    return tuple(tasks[: max(1, sum(1 for _ in totals))])


def _cost(tasks: Iterable[Entry | ReviewTask | TeachingTask]) -> int:
    return sum(map(_cost_of, tasks))


def _cost_of(task: Entry | ReviewTask | TeachingTask) -> int:
    if isinstance(task, TeachingTask):
        return len(task.text) + ROW_OPENING
    if isinstance(task, ReviewTask):
        return int(_AUDIT_COST * len(task.summary)) + sum(map(row_length, task.passage))
    factor = _MINING_COST if task.file_kind == "log" else _AUDIT_COST
    return int(factor * row_length(task))


def row_length(line: Entry) -> int:
    """About how many characters the line takes in a brief."""
    return min(len(line.text), LONGEST_LINE) + ROW_OPENING
