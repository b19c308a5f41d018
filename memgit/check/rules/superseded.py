"""`superseded`: an entry that a newer one, in any file, has made untrue."""

from collections.abc import Iterable, Iterator

from memgit.check.finding import Fault, quoted, quoted_at
from memgit.check.inspection import Inspection
from memgit.judge.lines import all_lines
from memgit.judge.rules.relations import Replacement
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind, is_status_heading, is_task


def find(inspection: Inspection) -> Iterator[Fault]:
    judged = {fault.entry: fault for fault in _by_a_model(inspection)}
    yield from judged.values()
    yield from (fault for fault in _by_the_rules(inspection) if fault.entry not in judged)


def _by_a_model(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in _judgeable(inspection) if inspection.verdicts else ():
        record = memory.record(entry.id)
        verdict = inspection.verdicts.outdating(
            entry.id, is_pinned=bool(record.pinned), confirmed=record.confirmed
        )
        if verdict and (evidence := memory.by_id.get(verdict.evidence)):
            place = f"{evidence[0].path}:{evidence[0].line}"
            judgement = f"a model judged on {verdict.day}: {verdict.reason} See {place}."
            remedy = f"`memgit review` offers a mend. If it still holds: `memgit confirm {entry.id}`."
            yield Fault.of(entry, f"{quoted(memory, entry)} is outdated, as {judgement}", remedy, evidence[0])


def _judgeable(inspection: Inspection) -> Iterable[Entry]:
    """The lines that a model may have judged, which include headings and descriptions."""
    if inspection.focus:
        return inspection.entries
    return (line for d in inspection.documents if d.kind != Kind.LOG for line in all_lines(d))


def _by_the_rules(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.facts:
        replacement = inspection.relations.replacement(entry)
        if not (replacement and _is_clear(entry, replacement)):
            continue
        newer = replacement.newer
        is_overruled = inspection.verdicts.overrules(entry.id, newer.id)
        if not (is_overruled or _is_other_instruction(inspection, entry, newer)):
            day = memory.last_confirmed(newer)
            verb = "is outdated" if replacement.value else "is reported done"
            message = f"{quoted(memory, entry)} {verb} by {quoted_at(memory, newer)}, from {day}."
            remedy = f"Update or remove it. If it is the one that holds: `memgit confirm {entry.id}`."
            yield Fault.of(entry, message, remedy, newer)


def _is_other_instruction(inspection: Inspection, entry: Entry, newer: Entry) -> bool:
    """Whether the newer entry is in another instruction file, which can contradict but never replace."""
    return inspection.are_competing_instructions(entry, newer) or inspection.differ_in_scope(entry, newer)


def _is_clear(entry: Entry, replacement: Replacement) -> bool:
    """Whether the newer entry gives a value or finishes a task. No report finishes a mere note."""
    return bool(replacement.value) or is_task(entry.text) or any(map(is_status_heading, entry.context[-1:]))
