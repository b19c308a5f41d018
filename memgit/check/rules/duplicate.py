"""`duplicate`: a second copy of a fact, which will keep the old value when the first is updated."""

from collections.abc import Iterator
from datetime import date

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.check.roles import is_signpost
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind, is_task
from memgit.memory.memory import Memory

_RECORD_LEVEL = 3


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory

    def seniority(entry: Entry) -> tuple[bool, date, str, int]:
        return not memory.layout.is_always_loaded(entry.path), memory.written(entry), entry.path, entry.line

    for entry in inspection.facts:
        twins = (twin for twin in inspection.relations.duplicates(entry) if inspection.is_fact(twin))
        copies = [twin for twin in twins if not _is_by_design(entry, twin, memory)]
        if copies and (first := min([entry, *copies], key=seniority)) is not entry:
            message = f"{quoted(memory, entry)} repeats {first.path}:{first.line}."
            yield Fault.of(entry, message, "Keep one of them.", first)


def _is_by_design(entry: Entry, twin: Entry, memory: Memory) -> bool:
    pair = (entry, twin)
    if (entry.path, entry.context) == (twin.path, twin.context):
        return entry.has_children or twin.has_children
    if any(e.has_children or e.parent or is_signpost(e) or memory.is_numbered(e) for e in pair):
        return True  # Each is part of its own list.
    if entry.path == twin.path:
        # Subsections side by side describe like things, such as servers or people, in like words.
        return entry.context[:-1] == twin.context[:-1] and all(
            e.headings and e.headings[-1].level >= _RECORD_LEVEL for e in pair
        )
    if entry.file_kind == twin.file_kind == Kind.OPERATIONAL and not is_task(entry.text):
        return True  # Each task's file carries its own terms.
    # Such a file is read without the others: by another agent, or when its line in the index calls for it.
    return any(
        e.file_kind == Kind.INSTRUCTION or "agent-memory/" in e.path or memory.documents[e.path].is_topic_file
        for e in pair
    )
