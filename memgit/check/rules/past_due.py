"""`past-due`: an entry that still looks forward to a date which has gone by."""

from collections.abc import Iterator

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.language.dates import find_deadline, is_settled, says_due
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.phrases import counted

_LONGEST_PLAN = 200


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.statements:
        deadline = find_deadline(_labelled(entry), memory.written(entry))
        if not deadline or deadline.date >= memory.today or not _is_live(entry, inspection):
            continue
        record = memory.record(entry.id)
        if not record.pinned and not (record.confirmed and record.confirmed > deadline.date):
            ago = counted((memory.today - deadline.date).days, "day")
            message = f"{quoted(memory, entry)} looks forward to {deadline.date}, which was {ago} ago."
            yield Fault.of(entry, message, "Say what happened, give the new date, or remove the entry.")


def _is_live(entry: Entry, inspection: Inspection) -> bool:
    """A calendar's rows and the notes of some day are expected to go by. Their reader is not misled."""
    if any(map(is_settled, entry.context)):
        return False
    if entry.kind == Kind.OPERATIONAL or inspection.memory.layout.is_always_loaded(entry.path):
        return True
    if inspection.is_fact(entry):
        return says_due(_labelled(entry)) or entry.shape != Shape.ROW
    return says_due(_labelled(entry)) and len(entry.text) <= _LONGEST_PLAN


def _labelled(entry: Entry) -> str:
    """A row's dates mean what their columns say."""
    if entry.shape != Shape.ROW:
        return entry.text
    return "; ".join(f"{label}: {cell}" for label, cell in zip(entry.header, entry.cells, strict=False))
