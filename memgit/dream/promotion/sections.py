"""The sections of curated memory that can take a new entry, and which of them suits it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memgit.dream.mining import cues
from memgit.dream.mining.cues import MARKERS
from memgit.dream.promotion.subjects import named_thing
from memgit.language.terms import terms, topic_terms
from memgit.language.titles import is_aside
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Heading, Shape
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.layout import is_index
from memgit.patterns import regex

_ALIKE = 0.4
_SIMILAR = 0.3
_SOMEWHAT_SIMILAR = 0.1
_TITLE_WEIGHT = 3
_CLOSEST = 5
_DATED = regex(r"^\W*\d{4}-\d\d|\[date\]", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Section:
    """What stands right under one heading, without its subsections."""

    document: Document
    heading: Heading | None
    entries: Sequence[Entry]

    @cached_property
    def title(self) -> str:
        """A file's first part goes by the file's name if it has no heading."""
        name = self.document.frontmatter.field("name") or posixpath.basename(self.document.path)[:-3]
        return self.heading.title if self.heading else re.sub("[-_]", " ", name)

    @cached_property
    def items(self) -> list[Entry]:
        """Those of its own list, as against one that some line introduces."""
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
        """Whatever its title says, an index is about everything."""
        is_whole_index = (
            heading.level <= 1 and is_index(self.document.path) and heading.line <= self._first_line
        )
        return frozenset() if is_whole_index else topic_terms(named_thing(heading.title))

    @property
    def _first_line(self) -> int:
        return self.document.headings[0].line if self.document.headings else 0

    def collects(self, marker: str | None) -> bool:
        """`Lessons` collects any lesson and `Noor's preferences` any preference. `Deploy rules` does not."""
        is_general = len(self.trail) <= (marker == "preference")
        return marker in MARKERS and marker in cues.title_cues(self.title) and is_general


def open_sections(document: Document) -> Iterator[Section]:
    """Those that hold lasting facts, as against tasks, status or history."""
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
        is_lasting = not any(map(_is_passing, titles)) and all(e.kind == Kind.STABLE for e in entries)
        # Among other sections, one without a list is an introduction, a table or a recipe.
        is_whole_file = document.is_topic_file or len(document.headings) <= 1
        if is_lasting and (section.items or is_whole_file or not entries):
            yield section


def _is_passing(title: str) -> bool:
    named = cues.title_cues(title)
    is_of_the_moment = bool(named & {"plan", "status", "activity"}) and not named.intersection(MARKERS)
    return is_of_the_moment or is_status_heading(title) or bool(is_aside(title) or _DATED.search(title))


class Sections:
    def __init__(self, sections: Iterable[Section]) -> None:
        self.all = list(sections)
        self._by_file: dict[str, list[Section]] = defaultdict(list)
        for section in self.all:
            self._by_file[section.document.path].append(section)
        self._collectors = {marker: [s for s in self.all if s.collects(marker)] for marker in MARKERS}

    def of(self, document: Document) -> list[Section]:
        return self._by_file[document.path]

    def collecting(self, marker: str | None) -> list[Section]:
        """Rules and lessons share a section in a memory that has one for only either."""
        akin = {"rule": "lesson", "lesson": "rule"}.get(marker or "", "")
        return self._collectors.get(marker or "") or self._collectors.get(akin, [])

    def about(self, text: str) -> list[Section]:
        """Best first: those whose heading the text names, then those that are worded much like it."""
        named, closest = topic_terms(text), self._closest(text)
        by_name = [s for s, cosine in closest if s.topic and s.trail <= named and cosine >= _SOMEWHAT_SIMILAR]
        return by_name + [s for s, cosine in closest if cosine >= (_SIMILAR if s.topic & named else _ALIKE)]

    def _closest(self, text: str) -> list[tuple[Section, float]]:
        if len(self.all) < 2 and not any(section.topic for section in self.all):
            return []
        vectorizer, by_term = self._vectors
        cosines = vectorizer.transform([terms(text)]) @ by_term
        ranked = sorted(zip(-cosines.data, cosines.indices, strict=True))[:_CLOSEST]
        return [(self.all[index], -negated) for negated, index in ranked]

    @cached_property
    def _vectors(self) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer  # Its import takes a second.

        vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        texts = (" ".join([s.title] * _TITLE_WEIGHT + [entry.text for entry in s.entries]) for s in self.all)
        # The empty term keeps the vocabulary from being empty, which scikit-learn refuses.
        return vectorizer, vectorizer.fit_transform(terms(text) or [""] for text in texts).T.tocsr()
