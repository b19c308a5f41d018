"""Where each promoted entry goes: in which file of curated memory, and in which of its sections."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.promotion import style
from memgit.dream.promotion.candidates import Candidate
from memgit.dream.promotion.cues import title_cues
from memgit.dream.promotion.phrasing import Phrase, named_thing
from memgit.language.genre import is_fact_list
from memgit.language.labels import is_aside, marker_of
from memgit.language.terms import topic_terms
from memgit.memory.budget import is_claude_index
from memgit.memory.document import Document
from memgit.memory.edits import EditError, Splice, apply_splices
from memgit.memory.entry import Entry, Heading, Shape, extent
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.layout import STABLE_NAMES, is_index
from memgit.memory.listing import link_targets
from memgit.memory.log_dates import is_dated
from memgit.memory.memory import Memory

_OVERFLOW = "kept-notes.md"
"""The file for what has no other place."""

Placement = tuple[Splice, ...]
"""The entry, then any link to its file."""

# The last tenth of a budget is left to the agent.
_FULL = 0.9
_ALWAYS_ROOM_FOR = 10
_PROMOTED_SHARE = 0.2
_NAMES_TO_TRY = 20
_BANK_FILES = ("systempatterns.md", "techcontext.md")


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
        is_about_everything = posixpath.basename(self.document.path).lower() in (*STABLE_NAMES, _OVERFLOW)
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


def index_paths(memory: Memory) -> list[str]:
    """The path of each index, outermost first, or of the one to create. Each agent may have its own."""
    paths = (d.path for d in memory.documents.values() if is_index(d.path) and d.kind == Kind.STABLE)
    outermost_first = sorted(paths, key=lambda path: (path.count("/"), path))
    return outermost_first or [posixpath.join(memory.layout.home, "MEMORY.md")]


def index_of(path: str, indexes: Sequence[str]) -> str:
    """The nearest of `indexes` above `path`, or else the first."""
    above = (index for index in reversed(indexes) if path.startswith(index.rpartition("/")[0] + "/"))
    return next(above, indexes[0])


def topic_folder(memory: Memory, index: Document) -> str:
    """The folder for the index's new topic files: its own, or `memory` if it is at a workspace's top.

    Claude Code's own folder may be the top. Its index then links to files beside it.
    """
    folder = posixpath.dirname(index.path)
    if folder not in memory.layout.roots:
        return folder
    if is_claude_index(index, memory.documents):
        linked = [path for path in link_targets(index.path, index.text) if path in memory.documents]
        if 2 * sum(posixpath.dirname(path) == folder for path in linked) >= len(linked):
            return folder
    return memory.layout.real(posixpath.join(folder, "memory"))


class Placer:
    """Chooses where promoted entries go, so that all of one dream's fit together as well as one by one."""

    def __init__(self, inputs: DreamInput, draft: DraftPlan) -> None:
        self._inputs, self._draft = inputs, draft
        self.indexes = index_paths(inputs.memory)
        self._files_by_index = {path: _IndexFiles(inputs, path, self) for path in self.indexes}
        self._splices = defaultdict(list, {path: [*splices] for path, splices in draft.splices.items()})
        self._placed = Counter(change.path for change in draft.changes if change.op == "promote")
        self.added = Counter[Section]()

    def place(self, candidate: Candidate) -> Placement | None:
        files = self._files_by_index[index_of(candidate.entry.path, self.indexes)]
        for placement, section in files.options(candidate):
            if self.fits(placement[0], _FULL) and self._has_room_for_more(placement[0].path):
                for splice in placement:
                    self._splices[splice.path].append(splice)
                self.added.update([section] if section else [])
                self._placed[placement[0].path] += 1
                return placement
        return None

    def _has_room_for_more(self, path: str) -> bool:
        """Whether promotions, past ones included, still take only a small share of an always-loaded file."""
        memory = self._inputs.memory
        document = memory.document_or_new(path)
        if not memory.usage(document):
            return True
        earlier = sum(bool(memory.record(entry.id).since) for entry in document.entries)
        own = len(document.entries) - earlier
        return earlier + self._placed[path] < max(_ALWAYS_ROOM_FOR, _PROMOTED_SHARE * own)

    def is_taken(self, path: str) -> bool:
        return bool(self._splices.get(path)) or path not in self._inputs.free_paths

    def fits(self, splice: Splice, share: float) -> bool:
        """Whether the file can be written, can hold the text, and stays within `share` of its budget."""
        memory = self._inputs.memory
        document = memory.documents.get(splice.path)
        if not (document or splice.path in self._inputs.free_paths) or self._draft.collides(splice):
            return False
        if splice.path in self._inputs.refusals.files:
            return False
        document = document or Document(splice.path, b"")
        try:
            if not memory.usage(document):
                return bool(document.file.encode(splice.lines))
            edited = apply_splices(document.file.data, [*self._splices[splice.path], splice])
        except (EditError, UnicodeEncodeError):
            return False
        usage = memory.usage(Document(splice.path, edited.data))
        return not usage or usage.used <= share * usage.allowed


class _IndexFiles:
    """An index, which may not exist yet, and the files that belong with it."""

    def __init__(self, inputs: DreamInput, path: str, placer: Placer) -> None:
        self._inputs, self._placer = inputs, placer
        self._index = inputs.memory.document_or_new(path)
        self._folder = posixpath.dirname(path)
        self._is_claudes = is_claude_index(self._index, inputs.memory.documents)
        self._is_thin = style.is_thin(self._index) or (self._is_claudes and len(self._index.headings) <= 1)

    def options(self, candidate: Candidate) -> Iterator[tuple[Placement, Section | None]]:
        """The places that could take the candidate, best first."""
        marker = candidate.marker
        if self._index.delimiter:
            profile = self._inputs.memory.documents.get(posixpath.join(self._folder, "USER.md"))
            if profile and profile.delimiter and marker == "preference":
                yield (style.as_own_entry(profile, candidate.phrase),), None
            yield (style.as_own_entry(self._index, candidate.phrase),), None
        for section in (*self._about(candidate), *self._collecting(marker)):
            yield self._into(section, candidate)
        if self._is_claudes:
            yield from self._new_topic_file(candidate)
        elif not (self._is_thin or self._index.delimiter) and (marker or self._takes_plain_facts(candidate)):
            main = self._main_file(candidate)
            if main.text or not self._was_cleared_out:
                yield self._at_the_end(main, candidate, "# Memory")
        yield self._overflow(candidate)

    @cached_property
    def _was_cleared_out(self) -> bool:
        """Whether the owner deleted or emptied the index, which is then not brought back."""
        removals = self._inputs.memory.history.removals.values()
        return any(removal.path == self._index.path for removal in removals)

    @cached_property
    def _documents(self) -> list[Document]:
        return [*filter(self._takes_promotions, self._inputs.memory.documents.values())]

    def _takes_promotions(self, document: Document) -> bool:
        """Whether it belongs with this index, is undated, and lists facts or is a memory bank's core file."""
        path, name = document.path, posixpath.basename(document.path).lower()
        if document.kind != Kind.STABLE or document.delimiter or re.search(r"20\d\d|index", name):
            return False
        if index_of(path, self._placer.indexes) != self._index.path:
            return False
        is_a_thin_index = self._is_thin and path == self._index.path
        return not is_a_thin_index and (is_fact_list(document) or name in (*_BANK_FILES, _OVERFLOW))

    @cached_property
    def _sections(self) -> list[Section]:
        return [section for document in self._documents for section in _open_sections(document)]

    def _about(self, candidate: Candidate) -> list[Section]:
        """The sections whose headings have only its terms, and its subject if it has one. Specific first."""
        terms, marker = candidate.reading.terms, candidate.marker
        subject = topic_terms(candidate.phrase.subject) or terms
        named = [s for s in self._sections if s.trail & subject and s.trail <= terms and s.admits(marker)]
        fitting = [section for section in named if section.topic or marker_of(section.title)]
        return sorted(fitting, key=lambda s: (-len(s.trail), marker_of(s.title) != marker))

    def _collecting(self, marker: str | None) -> list[Section]:
        """The sections that collect that kind. Rules and lessons share one where there is only one."""
        akin, sections = {"rule": "lesson", "lesson": "rule"}.get(marker or ""), self._sections
        return [s for s in sections if s.collects(marker)] or [s for s in sections if s.collects(akin)]

    def _main_file(self, candidate: Candidate) -> Document:
        """The index or, in a memory bank, the patterns file for lessons and the tech file for the rest."""
        bank = {posixpath.basename(d.path).lower(): d for d in self._documents}
        names = _BANK_FILES if candidate.marker else _BANK_FILES[::-1]
        found = [bank[name] for name in names if name in bank and not self._index.text]
        return found[0] if found else self._index

    def _takes_plain_facts(self, candidate: Candidate) -> bool:
        """Whether an unmarked fact may end the main file. Not if that is organised and always loaded."""
        main = self._main_file(candidate)
        return len(main.headings) <= 1 or not self._inputs.memory.usage(main)

    def _into(self, section: Section, candidate: Candidate) -> tuple[Placement, Section]:
        splice = _in_section(section, candidate.phrase, candidate.marker, self._placer.added[section])
        return (splice,), section

    def _at_the_end(
        self, document: Document, candidate: Candidate, title: str
    ) -> tuple[Placement, Section | None]:
        """The place in the file's only list, or else under a heading for that kind of entry."""
        heading = style.title_for(candidate.marker, document.text)
        is_flat = not any(h.level > 1 for h in document.headings) and len(document.headings) <= 1
        for section in (section for section in self._sections if section.document.path == document.path):
            if is_flat or (section.title == heading and not section.trail):
                return self._into(section, candidate)
        return (style.in_new_section(document, candidate.phrase, candidate.marker, title),), None

    def _new_topic_file(self, candidate: Candidate) -> Iterator[tuple[Placement, None]]:
        phrase, kind = candidate.phrase, style.memory_type(candidate.marker)
        title, summary = style.topic_title(phrase.subject or phrase.bare), style.description_of(phrase.bare)
        if not self._placer.fits(style.index_line(self._index, title, f"{title}.md", summary), _FULL):
            return
        folder = topic_folder(self._inputs.memory, self._index)
        paths = islice(style.topic_paths(folder, kind, title), _NAMES_TO_TRY)
        if path := next((path for path in paths if not self._placer.is_taken(path)), None):
            opening = style.frontmatter(title, summary, kind, [d for d in self._documents if d.is_topic_file])
            body = "\n".join((style.worded(phrase, (), is_announced=True), *phrase.nested))
            link = style.index_line(self._index, title, path, summary)
            yield (Splice.after(path, 0, body, (opening,)), link), None

    def _overflow(self, candidate: Candidate) -> tuple[Placement, Section | None]:
        """The place of last resort: one file that is loaded on demand, linked from the index if that fits."""
        memory = self._inputs.memory
        path = posixpath.join(topic_folder(memory, self._index), _OVERFLOW)
        document = memory.document_or_new(memory.layout.real(path))
        title, description = "Kept notes", "facts and lessons kept from the logs"
        opening = f"# {title}"
        if self._is_claudes:
            opening = style.frontmatter(title, description, "project", self._documents)
        placement, section = self._at_the_end(document, candidate, opening)
        link = style.index_line(self._index, title, document.path, description)
        linked = link_targets(self._index.path, self._index.text)
        needs_link = self._index.text and not document.text and document.path not in linked
        return (*placement, link) if needs_link and self._placer.fits(link, 1) else placement, section


def _open_sections(document: Document) -> Iterator[Section]:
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


def _in_section(section: Section, phrase: Phrase, marker: str | None, earlier: int) -> Splice:
    """The edit that adds the phrase after the section's list or prose, and after `earlier` additions."""
    document = section.document
    if topic_terms(phrase.subject) <= section.trail:
        phrase = Phrase(phrase.text, phrase.bare, "", phrase.nested)
    is_announced = bool(marker and marker_of(section.title)) or document.is_topic_file
    text = style.worded(phrase, document.entries, is_announced=is_announced)
    if items := section.items:
        bullet = style.next_bullet(document.lines[items[-1].line - 1], earlier)
        return Splice.after(
            document.path, extent(document.lines, items[-1])[1], style.list_item(bullet, text, phrase.nested)
        )
    if section.entries:
        paragraph = "\n".join(("", text, *phrase.nested))
        return Splice.after(document.path, extent(document.lines, section.entries[-1])[1], paragraph)
    assert section.heading
    line = section.heading.line + (not document.lines[section.heading.line - 1].lstrip().startswith("#"))
    return Splice.after(
        document.path, line, style.list_item(style.usual_bullet(document), text, phrase.nested)
    )
