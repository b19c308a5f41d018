"""`superseded`: an entry that a newer one, in any file, has made untrue."""

from collections.abc import Iterable, Iterator

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection
from memgit.judge.lines import all_lines
from memgit.judge.rules.relations import Replacement
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind, is_status_heading, is_task


def find(inspection: Inspection) -> Iterator[Fault]:
    judged = {fault.entry: fault for fault in _by_a_model(inspection)}
    yield from judged.values()
    for fault in _by_the_rules(inspection):
        assert fault.entry
        assert fault.rival
        if fault.entry not in judged and not inspection.remembered.overrules(fault.entry.id, fault.rival.id):
            yield fault


def _by_a_model(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in _judgeable(inspection) if inspection.remembered else ():
        record = memory.record(entry.id)
        verdict = inspection.remembered.outdating(
            entry.id, is_pinned=bool(record.pinned), confirmed=record.confirmed
        )
        if verdict and (evidence := memory.by_id.get(verdict.evidence)):
            place = f"{evidence[0].path}:{evidence[0].line}"
            judgement = f"a model judged on {verdict.day}: {verdict.reason} See {place}."
            remedy = f"`memgit review` offers a mend. If it still holds: `memgit confirm {entry.id}`."
            yield Fault.of(entry, f"{quoted(memory, entry)} is outdated, as {judgement}", remedy, evidence[0])


def _judgeable(inspection: Inspection) -> Iterable[Entry]:
    """A model judges headings and descriptions too."""
    if inspection.focus:
        return inspection.entries
    return (line for d in inspection.documents if d.kind != Kind.LOG for line in all_lines(d))


def _by_the_rules(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.facts:
        replacement = inspection.relations.replacement(entry)
        if (
            replacement
            and _is_clear(entry, replacement)
            and not _stands_beside(inspection, entry, replacement)
        ):
            newer, day = replacement.newer, memory.last_confirmed(replacement.newer)
            verb = "is outdated" if replacement.value else "is reported done"
            message = f"{quoted(memory, entry)} {verb} by {cited(memory, newer)}, from {day}."
            remedy = f"Update or remove it. If it is the one that holds: `memgit confirm {entry.id}`."
            yield Fault.of(entry, message, remedy, newer)


def _stands_beside(inspection: Inspection, entry: Entry, replacement: Replacement) -> bool:
    """One instruction file does not replace another. At most it contradicts it."""
    return inspection.are_rival_orders(entry, replacement.newer) or inspection.are_apart(
        entry, replacement.newer
    )


def _is_clear(entry: Entry, replacement: Replacement) -> bool:
    """A task file also holds notes, which no report finishes."""
    return bool(replacement.value) or is_task(entry.text) or any(map(is_status_heading, entry.context[-1:]))
