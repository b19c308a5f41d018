"""`duplicate`: a second copy of a fact, which will keep the old value when the first is updated."""

from collections.abc import Iterator
from datetime import date

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index


def find(inspection: Inspection) -> Iterator[Fault]:
    memory, relations = inspection.memory, inspection.relations

    def seniority(entry: Entry) -> tuple[bool, date, str, int]:
        return not memory.layout.is_always_loaded(entry.path), memory.written(entry), entry.path, entry.line

    for entry in inspection.statements(Kind.STABLE, Kind.OPERATIONAL):
        copies = [copy for copy in relations.duplicates(entry) if _is_needless(entry, copy, inspection)]
        if copies and (first := min([entry, *copies], key=seniority)) is not entry:
            message = f"{quoted(entry)} repeats {first.path}:{first.line}."
            yield Fault.of(entry, message, "Keep one of them.", causes=(first.path,))


def _is_needless(entry: Entry, copy: Entry, inspection: Inspection) -> bool:
    """An index repeats its topic files by design, and a promoted entry its log."""
    if not copy.file_kind.is_curated or entry.has_children or copy.has_children:
        return False
    documents = inspection.memory.documents
    return not any(
        is_index(index.path) and documents[topic.path].is_topic_file
        for index, topic in ((entry, copy), (copy, entry))
    )
