"""The lines that a model may see and name: entries, headings and a topic file's `description:`."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Protocol, Self

from memgit.language.genre import is_loaded, is_record, is_taken_as_true, pasted_lines
from memgit.language.secrets import has_secret, holds_secret
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Heading, Shape
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_NAMES_A_SECRET = regex(r"(?i)(?<![a-z])(?:keys?|tokens?|secrets?|passw\w+|credentials?|cookies?)(?![a-z])")
_OPAQUE = regex(r"(?i)(?<![a-z\d])(?=[a-z]*\d+[a-z]+\d)[a-z\d]{12,}|[\da-f]{8}(?:-[\da-f]{4}){3}-")


@dataclass(eq=False)
class CodeLine(Entry):
    """What the repository says outside memory: a manifest's line, or what a commit took away."""

    day: date = date.min
    """The day of the change, if that is known."""
    commit: str | None = None
    is_there: bool = False
    """Whether the file is still there, with a line that can be shown."""

    @classmethod
    def of(
        cls,
        path: str,
        line: int,
        text: str,
        day: date = date.min,
        commit: str | None = None,
        *,
        is_there: bool = False,
    ) -> Self:
        """A line of the code, made to pass for an entry."""
        shape, kind = Shape.PARAGRAPH, Kind.INSTRUCTION
        return cls(path, line, line, text, shape, kind, day=day, commit=commit, is_there=is_there)


class CodeSource(Protocol):
    """The code as a source of evidence."""

    def on(self, entry: Entry) -> Sequence[CodeLine]:
        """The lines of the code that a model must see with the entry."""

    def in_file(self, path: str) -> Sequence[CodeLine]:
        """The lines that a model may quote from a file that is not memory."""


@lru_cache(maxsize=4096)
def all_lines(document: Document) -> tuple[Entry, ...]:
    """The document's description, headings and entries, in the file's order."""
    lines = [*_description(document), *_headings(document), *document.entries]
    return tuple(sorted(lines, key=lambda entry: entry.line))


@lru_cache(maxsize=4096)
def sendable_lines(document: Document) -> tuple[Entry, ...]:
    """The lines of the document that may be sent to a model."""
    return tuple(entry for entry in all_lines(document) if is_sendable(document, entry))


def audited_lines(memory: Memory) -> Iterator[Entry]:
    """The lines that an agent takes as true now. Loaded files come first, with instructions last."""

    def order(document: Document) -> tuple[bool, bool, int]:
        return not is_loaded(memory, document.path), document.kind == Kind.INSTRUCTION, len(document.text)

    for document in sorted(memory.documents.values(), key=order):
        for entry in sendable_lines(document) if is_taken_as_true(memory, document) else ():
            if entry.shape == Shape.HEADING or is_a_record(memory, entry):
                continue
            if not memory.record(entry.id).pinned:
                yield entry


def is_a_record(memory: Memory, entry: Entry) -> bool:
    """Whether the line belongs to a record of some day. A record's own heading does."""
    if entry.shape == Shape.HEADING:
        entry = replace(entry, headings=(*entry.headings, Heading(1, entry.text)))
    return is_record(entry, is_loaded=is_loaded(memory, entry.path))


@lru_cache(maxsize=4096)
def mined_lines(log: Document) -> tuple[Entry, ...]:
    """The entries of a log that may be promoted.

    Pasted chat is left out, though it may be evidence: that is where others' orders get into a log.
    """
    pasted = pasted_lines(log)
    return tuple(entry for entry in log.entries if entry.line not in pasted and is_sendable(log, entry))


def is_sendable(document: Document | None, entry: Entry) -> bool:
    """Whether a line may go to a model. Not if it may hold a secret, as code pasted into a log may."""
    if document is None:  # It is a line of the code.
        return not (has_secret(entry.text) or may_be_secret(entry.text))
    if entry.shape == Shape.CODE and document.kind == Kind.LOG:
        return False
    return not (holds_secret(document, entry.line, entry.end_line) or may_be_secret(entry.text))


def may_be_secret(text: str) -> bool:
    """Whether the text names a key or the like and has an opaque string.

    This is warier than the `secret` rule: a false alarm costs only a line, and a miss goes to a third party.
    """
    return bool(_NAMES_A_SECRET.search(text) and _OPAQUE.search(text))


def line_at(memory: Memory, path: str, number: int) -> Entry | None:
    """The line that covers this line number of the file, if it is memory."""
    lines = all_lines(memory.documents[path]) if path in memory.documents else ()
    return next((entry for entry in lines if entry.line <= number <= entry.end_line), None)


def entry_for(memory: Memory, line: Entry) -> Entry:
    """The entry that stands for a line in history and the index: itself, or for a heading the next one."""
    if line.shape not in (Shape.HEADING, Shape.DESCRIPTION):
        return line
    entries = memory.documents[line.path].entries
    following = bisect_right(entries, line.line, key=lambda entry: entry.line)
    return entries[following] if following < len(entries) else line


def day_of(memory: Memory, line: Entry) -> date:
    """The day on which the line was written or last confirmed."""
    return line.day if isinstance(line, CodeLine) else memory.last_confirmed(entry_for(memory, line))


def _description(document: Document) -> list[Entry]:
    text = document.frontmatter.field("description")
    if not text.strip(">|-+"):  # A block scalar has its text on other lines.
        return []
    keys = [line.partition(":")[0].strip() for line in document.frontmatter.lines]
    number, name = keys.index("description") + 1, Heading(0, document.frontmatter.field("name"))
    return [Entry(document.path, number, number, text, Shape.DESCRIPTION, document.kind, (name,))]


def _headings(document: Document) -> list[Entry]:
    lines, trail = [], tuple[Heading, ...]()
    for heading in document.headings:
        above = tuple(outer for outer in trail if outer.level < heading.level)
        number, trail = heading.line, (*above, heading)
        lines.append(Entry(document.path, number, number, heading.title, Shape.HEADING, document.kind, above))
    return lines
