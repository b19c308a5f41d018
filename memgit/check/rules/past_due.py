"""`past-due`: an entry that still looks forward to a date which has gone by."""

from collections.abc import Iterator
from datetime import date

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.language.dates import find_deadline, says_due
from memgit.language.staleness import is_closed, is_only_a_goal
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.messages import counted


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.statements:
        if not (_is_acted_on(entry, inspection) or inspection.is_fact(entry)):
            continue
        deadline = find_deadline(_labelled(entry), memory.written(entry))
        if (
            not deadline
            or deadline.date >= memory.today
            or not _is_still_awaited(entry, deadline.date, inspection)
        ):
            continue
        record = memory.record(entry.id)
        if not record.pinned and not (record.confirmed and record.confirmed > deadline.date):
            ago = counted((memory.today - deadline.date).days, "day")
            message = f"{quoted(memory, entry)} looks forward to {deadline.date}, which was {ago} ago."
            yield Fault.of(entry, message, "Say what happened, give the new date, or remove the entry.")


def _is_acted_on(entry: Entry, inspection: Inspection) -> bool:
    return entry.kind == Kind.OPERATIONAL or inspection.memory.layout.is_always_loaded(entry.path)


def _is_still_awaited(entry: Entry, due: date, inspection: Inspection) -> bool:
    """Whether a reader would still wait for the date.

    A calendar's rows and the notes of some day are expected to go by, and mislead nobody.
    """
    memory = inspection.memory
    if is_closed(entry, memory.documents[entry.path]):
        return False
    if _is_acted_on(entry, inspection):
        return True
    if is_only_a_goal(entry) or due < memory.written(entry):
        return False
    return says_due(_labelled(entry)) or entry.shape != Shape.ROW


def _labelled(entry: Entry) -> str:
    """The entry's text. A row's cells come after their headers, which say what its dates mean."""
    if entry.shape != Shape.ROW:
        return entry.text
    return "; ".join(f"{label}: {cell}" for label, cell in zip(entry.header, entry.cells, strict=False))
