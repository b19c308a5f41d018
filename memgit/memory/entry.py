"""An entry: one list item, paragraph, table row or code block, with its context and its annotations.

Annotations are what OpenClaw attaches to an entry, and must go wherever the entry goes:

    <!-- openclaw-memory-promotion:KEY -->
    - Keep it on loopback. Source: memory/2026-03-01.md#L4-L4 <!-- trigger: gateway --> <!-- importance: 9 -->
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from memgit.lazy import cached_property, regex
from memgit.memory import identity
from memgit.memory.agents import SAVED_HEADINGS
from memgit.memory.kinds import (
    Kind,
    is_checklist_heading,
    is_lasting,
    is_status_heading,
    is_task,
    is_to_do_heading,
)

_SOURCE = regex(r"\s(?:Source: \S+\.md(?:#L?\d+(?:-L?\d+)?)?|\[score=[^\]]{1,100} source=[^\]]{1,300}\])")
_COMMENT = regex(r"<!--\s*(?:trigger|importance|project)\s*:(?:(?!-->).)*-->")
_ENDING = regex(rf"(?:{_SOURCE.pattern}|{_COMMENT.pattern})\s*$")
_MARKER = regex(r"<!--\s*(?:openclaw-[\w-]+|observed|status)\s*:(?:(?!-->).)*-->")
_PROJECT = regex(r"<!--\s*project\s*:\s*([^\n]*?)\s*-->")


class Shape(StrEnum):
    """The form that an entry has in markdown."""

    ITEM = "item"
    PARAGRAPH = "paragraph"
    ROW = "row"
    CODE = "code"
    # No document lists these two among its entries, but a judge reads them as it reads one.
    HEADING = "heading"
    DESCRIPTION = "description"


class Heading(NamedTuple):
    level: int
    title: str
    line: int = 0
    """0 for the `name` in frontmatter, which acts as the file's title."""

    @property
    def markdown(self) -> str:
        return f"{'#' * self.level} {self.title}"


@dataclass(eq=False)
class Entry:
    """One place in one file. Equal texts in two places are two entries with one id."""

    path: str
    line: int
    end_line: int
    text: str = field(repr=False)
    """Without its bullet, line wrapping or comments; inline markup is kept."""
    shape: Shape = Shape.ITEM
    file_kind: Kind = Kind.STABLE
    """The kind of its file, except that what an agent saved inside an instruction file is stable."""
    headings: tuple[Heading, ...] = field(default=(), repr=False)
    parent: "Entry | None" = field(default=None, repr=False)
    """The item that this one is nested in, or the paragraph that introduces its list."""
    header: tuple[str, ...] = field(default=(), repr=False)
    cells: tuple[str, ...] = field(default=(), repr=False)
    last_child_line: int = 0
    is_quoted: bool = False
    """Whether it stands in a block quote."""
    project: str = ""
    """The repository that a comment confines it to."""

    def __post_init__(self) -> None:
        if self.file_kind == Kind.INSTRUCTION and self.is_saved:
            self.file_kind = Kind.STABLE

    @property
    def is_saved(self) -> bool:
        """Whether it stands under a heading where an agent saves memories."""
        return any(heading.title.lower() in SAVED_HEADINGS for heading in self.headings)

    @property
    def block_end(self) -> int:
        """The last line of the entry and all that is nested in it."""
        return max(self.end_line, self.last_child_line)

    @property
    def has_children(self) -> bool:
        return self.last_child_line > self.end_line

    @property
    def parents(self) -> tuple[str, ...]:
        """The texts of its parents, outermost first."""
        return (*self.parent.parents, self.parent.text) if self.parent else ()

    @property
    def context(self) -> tuple[str, ...]:
        """Its heading path, then its parents."""
        return (*(heading.title for heading in self.headings), *self.parents)

    @property
    def subject(self) -> tuple[str, ...]:
        """The part of its context that says what it is about. A file's title counts only when alone."""
        return (*_subject_titles(self.headings), *self.parents)

    @cached_property
    def stands_alone(self) -> bool:
        return self.shape != Shape.ROW and identity.stands_alone(self.text)

    @cached_property
    def id(self) -> str:
        return identity.entry_id(self.text, () if self.stands_alone else (*self.subject, *self.header))

    @cached_property
    def kind(self) -> Kind:
        """Its file's kind, except that tasks and statuses are operational, and standing rules never are."""
        if self.file_kind == Kind.LOG and self.is_left_to_do:
            return Kind.OPERATIONAL
        if not self.file_kind.is_curated:
            return self.file_kind
        if self.file_kind == Kind.OPERATIONAL or any(map(is_status_heading, self.context)):
            return Kind.STABLE if is_lasting(self.text) else Kind.OPERATIONAL
        if is_task(self.text) and not any(map(is_checklist_heading, self.context)):
            return Kind.OPERATIONAL
        return Kind.STABLE

    @cached_property
    def is_left_to_do(self) -> bool:
        """Whether it is marked or listed as an open task."""
        if self.text.lower().startswith(("[x]", "✅")):
            return False
        is_listed = self.shape == Shape.ITEM and any(map(is_to_do_heading, self.context[-1:]))
        return is_task(self.text) or (is_listed and not is_lasting(self.text))


def extent(lines: Sequence[str], entry: Entry) -> tuple[int, int]:
    """Return the first and last line of an entry, with what is nested in it and the comments around it."""
    first, last = entry.line, entry.block_end
    while last < len(lines) and _is_trailing_comment(lines[last]):
        last += 1
    for number in range(entry.line - 1, 0, -1):
        if is_annotation(lines[number - 1]):
            if _belongs_to_entry_above(lines, number):
                break
            first = number
        elif lines[number - 1].strip():
            break
    return first, last


def split_annotations(markdown: str) -> tuple[str, str]:
    """Return what an entry says, and the source and comments that end it."""
    if not _may_have_annotations(markdown):
        return markdown, ""
    statement = markdown
    while found := _ENDING.search(statement):
        statement = statement[: found.start()].rstrip()
    return statement, markdown[len(statement) :]


def annotations_of(lines: Sequence[str], entry: Entry) -> set[str]:
    """Return the comments, markers and sources that belong to an entry, with their spacing normalised."""
    first, last = extent(lines, entry)
    markdown = "\n".join(lines[first - 1 : last])
    if not _may_have_annotations(markdown):
        return set()
    found = (*comments_in(markdown), *_MARKER.findall(markdown), *_SOURCE.findall(markdown))
    return {" ".join(annotation.split()) for annotation in found}


def comments_in(markdown: str) -> list[str]:
    """Return the comments that tell when to recall an entry, and how much it matters."""
    return _COMMENT.findall(markdown) if "<!--" in markdown else []


def project_in(markdown: str) -> str:
    """Return the repository that a `project` comment names, or an empty string."""
    return " ".join(_PROJECT.findall(markdown))


def is_annotation(line: str) -> bool:
    """Return whether the line holds nothing but annotation comments."""
    return "<!--" in line and not _COMMENT.sub("", _MARKER.sub("", line)).strip()


@lru_cache(maxsize=1 << 12)
def _subject_titles(headings: tuple[Heading, ...]) -> tuple[str, ...]:
    """Return the titles that name a subject. A file's title counts only if no heading below it does."""
    named = [heading for heading in headings if identity.names_a_subject(heading.title)]
    return tuple(heading.title for heading in [h for h in named if h.level > 1] or named[-1:])


def _may_have_annotations(markdown: str) -> bool:
    return "<!--" in markdown or "Source: " in markdown or "source=" in markdown


def _is_trailing_comment(line: str) -> bool:
    return "<!--" in line and not _COMMENT.sub("", line).strip()


def _belongs_to_entry_above(lines: Sequence[str], number: int) -> bool:
    """Return whether the comment on line `number` belongs to an entry above it, rather than below.

    A marker goes before its entry, and any other comment after it where there is one.
    """
    while number and _is_trailing_comment(lines[number - 1]):
        number -= 1
    above = lines[number - 1].strip() if number else ""
    return bool(above) and not above.startswith(("#", "<!--"))
