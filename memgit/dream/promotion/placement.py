"""Where each promoted entry goes."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.promotion import style
from memgit.dream.promotion import style as topic_files
from memgit.dream.promotion.candidates import Candidate
from memgit.dream.promotion.sections import OVERFLOW, Section, Sections, open_sections
from memgit.language.genre import is_fact_list
from memgit.memory.budget import is_claude_index
from memgit.memory.document import Document
from memgit.memory.edits import EditError, Splice, apply_splices
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index
from memgit.memory.listing import link_targets
from memgit.memory.memory import Memory

Placement = tuple[Splice, ...]
"""The entry, then any link to its file."""

# The last tenth of a budget is left to the agent.
_FULL = 0.9
_ALWAYS_ROOM_FOR = 10
_PROMOTED_SHARE = 0.2
_NAMES_TO_TRY = 20
_BANK_FILES = ("systempatterns.md", "techcontext.md")


def index_paths(memory: Memory) -> list[str]:
    """The path of each index, outermost first, or of the one to create. Each agent may have its own."""
    paths = (d.path for d in memory.documents.values() if is_index(d.path) and d.kind == Kind.STABLE)
    outermost_first = sorted(paths, key=lambda path: (path.count("/"), path))
    return outermost_first or [posixpath.join(memory.layout.home, "MEMORY.md")]


def index_of(path: str, indexes: Sequence[str]) -> str:
    """The nearest of `indexes` above `path`, or else the first."""
    above = (index for index in reversed(indexes) if path.startswith(index.rpartition("/")[0] + "/"))
    return next(above, indexes[0])


class Placer:
    """Chooses where promoted entries go, so that all of one dream's fit together as well as one by one."""

    def __init__(self, inputs: DreamInput, draft: DraftPlan) -> None:
        self._inputs, self._draft = inputs, draft
        self.indexes = index_paths(inputs.memory)
        self._homes = {path: _Home(inputs, path, self) for path in self.indexes}
        self._splices: dict[str, list[Splice]] = defaultdict(list)
        for splice in (splice for change in draft.changes for splice in change.splices):
            self._splices[splice.path].append(splice)
        self._placed = Counter(change.path for change in draft.changes if change.op == "promote")
        self.added = Counter[Section]()

    def place(self, candidate: Candidate) -> Placement | None:
        for placement, section in self._homes[index_of(candidate.entry.path, self.indexes)].options(
            candidate
        ):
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


class _Home:
    """An index, which may not exist yet, and the files that belong with it."""

    def __init__(self, inputs: DreamInput, path: str, placer: Placer) -> None:
        self._inputs, self._placer = inputs, placer
        self._index = inputs.memory.document_or_new(path)
        self._folder = posixpath.dirname(path)
        self._is_claudes = is_claude_index(self._index, inputs.memory.documents)
        self._is_thin = self._is_claudes or topic_files.is_thin(self._index)

    def options(self, candidate: Candidate) -> Iterator[tuple[Placement, Section | None]]:
        """The places that could take the candidate, best first."""
        marker = candidate.marker
        if self._index.delimiter:
            profile = self._inputs.memory.documents.get(posixpath.join(self._folder, "USER.md"))
            if profile and profile.delimiter and marker == "preference":
                yield (style.as_own_entry(profile, candidate.phrase),), None
            yield (style.as_own_entry(self._index, candidate.phrase),), None
        about = self._sections.about(candidate.reading.terms, marker)
        for section in (*about, *self._sections.collecting(marker)):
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
        """The files that take promotions: lists of facts and a memory bank's core files, if undated."""
        documents = self._inputs.memory.documents.values()
        own = [
            d
            for d in documents
            if d.kind == Kind.STABLE
            and not d.delimiter
            and index_of(d.path, self._placer.indexes) == self._index.path
        ]
        usable = [
            d
            for d in own
            if is_fact_list(d) or posixpath.basename(d.path).lower() in (*_BANK_FILES, OVERFLOW)
        ]
        usable = [d for d in usable if not re.search(r"(?i)20\d\d|index", posixpath.basename(d.path))]
        return [d for d in usable if not (self._is_thin and d.path == self._index.path)]

    @cached_property
    def _sections(self) -> Sections:
        return Sections(section for document in self._documents for section in open_sections(document))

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
        return (
            style.in_section(section, candidate.phrase, candidate.marker, self._placer.added[section]),
        ), section

    def _at_the_end(
        self, document: Document, candidate: Candidate, title: str
    ) -> tuple[Placement, Section | None]:
        """The place in the file's only list, or else under a heading for that kind of entry."""
        heading = style.title_for(candidate.marker, document.text)
        is_flat = not any(h.level > 1 for h in document.headings) and len(document.headings) <= 1
        for section in self._sections.of(document):
            if is_flat or (section.title == heading and not section.trail):
                return self._into(section, candidate)
        return (style.in_new_section(document, candidate.phrase, candidate.marker, title),), None

    def _new_topic_file(self, candidate: Candidate) -> Iterator[tuple[Placement, None]]:
        phrase, kind = candidate.phrase, topic_files.memory_type(candidate.marker)
        title, hook = topic_files.topic_title(phrase), topic_files.hook(phrase)
        paths = islice(topic_files.topic_paths(self._folder, kind, title), _NAMES_TO_TRY)
        if self._placer.fits(topic_files.index_line(self._index, title, f"{title}.md", hook), _FULL) and (
            path := next((path for path in paths if not self._placer.is_taken(path)), None)
        ):
            opening = topic_files.frontmatter(
                title, hook, kind, [d for d in self._documents if d.is_topic_file]
            )
            body = "\n".join((style.worded(phrase, (), is_announced=True), *phrase.nested))
            yield (
                (
                    Splice.after(path, 0, body, (opening,)),
                    topic_files.index_line(self._index, title, path, hook),
                ),
                None,
            )

    def _overflow(self, candidate: Candidate) -> tuple[Placement, Section | None]:
        """The place of last resort: one file that is loaded on demand, linked from the index if that fits."""
        is_at_top = self._folder in self._inputs.memory.layout.roots and not self._is_claudes
        document = self._inputs.memory.document_or_new(
            self._inputs.memory.layout.real(posixpath.join(self._folder, "memory" * is_at_top, OVERFLOW))
        )
        title, description = "Kept notes", "facts and lessons kept from the logs"
        opening = f"# {title}"
        if self._is_claudes:
            opening = topic_files.frontmatter(title, description, "project", self._documents)
        placement, section = self._at_the_end(document, candidate, opening)
        link = topic_files.index_line(self._index, title, document.path, description)
        linked = link_targets(self._index.path, self._index.text)
        needs_link = self._index.text and not document.text and document.path not in linked
        return (*placement, link) if needs_link and self._placer.fits(link, 1) else placement, section
