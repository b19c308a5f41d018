"""`relative-date`: a word like "yesterday" that is true for one day only."""

from collections.abc import Iterator
from datetime import date

from memgit.check.finding import Fault, Patch
from memgit.check.inspection import Inspection
from memgit.language.dates import RelativeDate, find_dates, find_relative_dates
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.messages import one_line


def find(inspection: Inspection) -> Iterator[Fault]:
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
        yield from (_fault(entry, markdown, meaning, written, is_dated=is_dated) for meaning in found)


def _fault(entry: Entry, markdown: str, meaning: RelativeDate, written: date, *, is_dated: bool) -> Fault:
    line = entry.line + markdown.count("\n", 0, meaning.start)
    words = one_line(markdown[meaning.start : meaning.end])
    message = f'"{words}" was written on {written}, but an agent counts it from the day it reads it.'
    remedy, patch = f"Write the date, which may be {meaning.date}.", None
    if is_dated and meaning.wording:
        remedy = f"Write {meaning.date}: `memgit check --fix` does it."
        reason = f'"{words}" was written on {written}, so it means {meaning.date}.'
        patch = Patch(meaning.start, meaning.end, meaning.wording, is_sure=True, reason=reason)
    return Fault(entry.path, line, message, remedy, words.lower(), entry, patch=patch)
