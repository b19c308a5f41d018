"""`conflict-marker`: what is left of a merge that was not resolved."""

from collections.abc import Iterator

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Shape

_MARKER = regex(r"(?:<{7}|>{7})(?: |$)")
_REMEDY = "Keep what is true of each side, and delete the marker lines."


def find(inspection: Inspection) -> Iterator[Fault]:
    for document in inspection.documents:
        if "<<<<<<<" in document.text or ">>>>>>>" in document.text:
            yield from _conflicts(document)


def _conflicts(document: Document) -> Iterator[Fault]:
    """One fault for each conflict. Markers in a code block are taken for an example."""
    code = [entry for entry in document.entries if entry.shape == Shape.CODE]
    examples = {line for entry in code for line in range(entry.line, entry.end_line + 1)}
    is_open = False
    for number, line in enumerate(document.lines, 1):
        if _MARKER.match(line) and number not in examples:
            if line.startswith("<") or not is_open:
                message = "A merge left its marker here, so an agent may read both sides as true."
                yield Fault(document.path, number, message, _REMEDY, line)
            is_open = line.startswith("<")
