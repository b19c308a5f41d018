"""The sections of curated memory that can take a new entry, and which of them suits it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from memgit.dream.mining.cues import title_cues
from memgit.dream.promotion.phrasing import named_thing
from memgit.language.labels import is_aside, marker_of
from memgit.language.terms import topic_terms
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Heading, Shape
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.layout import STABLE_NAMES
from memgit.memory.log_dates import is_dated

OVERFLOW = "kept-notes.md"
"""The file for what has no other place."""


@dataclass(frozen=True, eq=False)
class Section:
    """What stands right under one heading, without its subsections."""

    document: Document
    heading: Heading | None
    entries: Sequence[Entry]

    @cached_property
    def title(self) -> str:
        """Its heading or, where it has none, the file's name."""
        name = self.document.frontmatter.field("name") or posixpath.basename(self.document.path)[:-3]
        return self.heading.title if self.heading else re.sub("[-_]", " ", name)

    @cached_property
    def items(self) -> list[Entry]:
        """Its list items, without those that are nested or that a line introduces."""
        return [entry for entry in self.entries if entry.shape == Shape.ITEM and not entry.parent]

    @cached_property
    def topic(self) -> frozenset[str]:
        return self._named_by(self.heading or Heading(0, self.title))

    @cached_property
    def trail(self) -> frozenset[str]:
        """The terms of every heading above it."""
        above = self.entries[0].headings if self.entries else ()
        return self.topic.union(*map(self._named_by, above))

    def _named_by(self, heading: Heading) -> frozenset[str]:
        """The terms of the heading's subject. An index's own title has none: it is about everything."""
        is_about_everything = posixpath.basename(self.document.path).lower() in (*STABLE_NAMES, OVERFLOW)
        is_its_title = heading.level <= 1 and heading.line <= self._first_line
        return (
            frozenset() if is_about_everything and is_its_title else topic_terms(named_thing(heading.title))
        )

    @property
    def _first_line(self) -> int:
        return self.document.headings[0].line if self.document.headings else 0

    def collects(self, marker: str | None) -> bool:
        """Whether it takes any entry of that kind, as `Lessons` does and `Deploy rules` does not."""
        if posixpath.basename(self.document.path).lower() == "user.md" and marker != "preference":
            return False  # That file is about the user, and has little room.
        is_general = not self.trail or (marker == "preference" and self._names_the_user)
        return bool(marker) and marker == marker_of(self.title) and is_general

    @property
    def _names_the_user(self) -> bool:
        name = re.escape(named_thing(self.title))
        introduced = re.search(rf"(?i)\b(?:name|user|human|owner|about)\b.{{0,12}}{name}", self.document.text)
        return len(self.trail) == 1 and bool(introduced or re.search("['’]s ", self.title))

    def admits(self, marker: str | None) -> bool:
        """Whether it may take that kind of entry: it is no list of steps, and preferences stay apart."""
        collected = marker_of(self.title)
        if collected:
            return collected == marker or "preference" not in (collected, marker)
        return not any(self.document.lines[item.line - 1].lstrip()[:1].isdigit() for item in self.items)


def open_sections(document: Document) -> Iterator[Section]:
    """The sections that hold lasting facts, and not tasks, status or history."""
    under: dict[Heading | None, list[Entry]] = defaultdict(list)
    for entry in document.entries:
        under[entry.headings[-1] if entry.headings and entry.headings[-1].line else None].append(entry)
    ends = {section.heading: section.end_line for section in document.sections}
    for heading, following in zip(document.headings, [*document.headings[1:], None], strict=False):
        if heading.level > 1 and not (following and following.line <= ends[heading]):
            under.setdefault(heading, [])
    for above, entries in under.items():
        section = Section(document, above, entries)
        titles = (section.title, *(entries[0].context if entries else ()))
        is_lasting = not any(map(_is_temporary_title, titles)) and all(e.kind == Kind.STABLE for e in entries)
        # Among other sections, one without a list is an introduction, a table or a recipe.
        is_whole_file = document.is_topic_file or len(document.headings) <= 1
        if is_lasting and (section.items or is_whole_file or not entries):
            yield section


def _is_temporary_title(title: str) -> bool:
    is_of_the_moment = not marker_of(title) and title_cues(title) & {"plan", "report", "activity", "outside"}
    is_a_record = is_dated(title, periods=False) or "[date]" in title.lower()
    return bool(is_of_the_moment) or is_a_record or is_status_heading(title) or is_aside(title)


class Sections:
    def __init__(self, sections: Iterable[Section]) -> None:
        self._all = list(sections)

    def of(self, document: Document) -> list[Section]:
        return [section for section in self._all if section.document.path == document.path]

    def collecting(self, marker: str | None) -> list[Section]:
        """The sections that collect that kind. Rules and lessons share one where there is only one."""
        akin = {"rule": "lesson", "lesson": "rule"}.get(marker or "")
        return [s for s in self._all if s.collects(marker)] or [s for s in self._all if s.collects(akin)]

    def about(self, terms: frozenset[str], marker: str | None) -> list[Section]:
        """The sections whose headings name nothing but these terms, the most specific first."""
        named = [s for s in self._all if s.trail and s.trail <= terms and s.admits(marker)]
        fitting = [section for section in named if section.topic or marker_of(section.title)]
        return sorted(fitting, key=lambda s: (-len(s.trail), marker_of(s.title) != marker))
