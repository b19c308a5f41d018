"""`relative-date`: a word like "yesterday" that is true for one day only."""

from collections.abc import Iterator
from typing import NamedTuple

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.language.dates import find_dates
from memgit.language.relative_dates import RelativeDate, find_relative_dates
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.phrases import one_line


class Drifting(NamedTuple):
    """A relative date. Its span counts in the entry's markdown."""

    entry: Entry
    line: int
    words: str
    meaning: RelativeDate
    is_sure: bool
    """Whether the words can be replaced without asking their writer."""


def find(inspection: Inspection) -> Iterator[Fault]:
    for entry, line, words, meaning, is_sure in find_drifting(inspection):
        written = inspection.memory.written(entry)
        message = f'"{words}" was written on {written}, but an agent counts it from the day it reads it.'
        remedy = (
            f"Write {meaning.date}: `memgit check --fix` does it."
            if is_sure
            else f"Write the date, which may be {meaning.date}."
        )
        yield Fault(entry.path, line, message, remedy, words.lower(), entry)


def find_drifting(inspection: Inspection) -> Iterator[Drifting]:
    memory = inspection.memory
    edited = None
    for entry in (entry for entry in inspection.facts if entry.file_kind != Kind.INSTRUCTION):
        markdown, written = memory.markdown(entry), memory.written(entry)
        found = find_relative_dates(markdown, written)
        if not found or any(find_dates(title, written) for title in entry.context):
            continue  # A heading's stamp says which day is meant.
        edited = edited or set(memory.history.successors.values())
        # An edit, or the edge of a shallow clone, dates an entry later than its words were written.
        is_dated = entry.id not in edited and not memory.repository.is_shallow
        for meaning in found:
            line = entry.line + markdown.count("\n", 0, meaning.start)
            words = one_line(markdown[meaning.start : meaning.end])
            yield Drifting(entry, line, words, meaning, is_dated and meaning.wording is not None)
