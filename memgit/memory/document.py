"""One memory file: its text, frontmatter, headings and entries."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

from memgit.memory import limits
from memgit.memory.blocks import Block, read_blocks
from memgit.memory.entry import Entry, Heading, Shape
from memgit.memory.frontmatter import Frontmatter
from memgit.memory.kinds import Kind
from memgit.memory.limits import UnreadableError, warn_skipped
from memgit.memory.records import KEY, Record
from memgit.memory.text import TextFile
from memgit.patterns import regex

_HAS_A_WORD = regex(r"[^\W_]")
_INTRODUCES = regex(r"[:：][*_]*$|^\*\*[^*]+\*\*$")


class Section(NamedTuple):
    """A heading and the last line under it, subsections included."""

    heading: Heading
    end_line: int


class _Outline(NamedTuple):
    headings: list[Heading]
    entries: list[Entry]
    problem: str | None = None


class Document:
    """Parsed on first use. The constructor raises UnreadableError for what is not text or is too large."""

    def __init__(self, path: str, data: bytes, kind: Kind = Kind.STABLE, *, quiet: bool = False) -> None:
        self.path = path
        self.kind = kind
        self.file = TextFile(data)
        self._quiet = quiet
        if len(data) > limits.LINE_CHARACTERS and max(map(len, self.lines)) > limits.LINE_CHARACTERS:
            raise UnreadableError(f"it has a line of over {limits.LINE_CHARACTERS:,} characters. Split it")
        self.frontmatter = Frontmatter.find(self.lines) if self.text.startswith("---") else Frontmatter()

    @property
    def text(self) -> str:
        return self.file.text

    @property
    def lines(self) -> list[str]:
        return self.file.lines

    @property
    def entries(self) -> list[Entry]:
        return self._outline.entries

    @property
    def headings(self) -> list[Heading]:
        return self._outline.headings

    @property
    def problem(self) -> str | None:
        """Why it has no entries, if it is past a limit."""
        return self._outline.problem

    @property
    def records(self) -> dict[str, Record]:
        return self.frontmatter.records if KEY in self.text else {}

    @property
    def is_topic_file(self) -> bool:
        """Whether it is one memory in Claude Code's layout."""
        return bool(self.frontmatter.field("name") and self.frontmatter.field("description"))

    @cached_property
    def sections(self) -> list[Section]:
        ends: dict[Heading, int] = {}
        unfinished: list[Heading] = []
        for heading in self.headings:
            while unfinished and unfinished[-1].level >= heading.level:
                ends[unfinished.pop()] = heading.line - 1
            unfinished.append(heading)
        return [Section(heading, ends.get(heading, len(self.lines))) for heading in self.headings]

    def parse(self) -> None:
        """Now, rather than on first use. It warns if the file is past a limit."""
        self._outline  # noqa: B018

    def markdown(self, line: int, end_line: int) -> str:
        """Those lines as written, both included."""
        return "\n".join(self.lines[line - 1 : end_line])

    def between(self, line: int, end_line: int) -> list[Entry]:
        """The entries that have a line in that span."""
        first = bisect_left(self.entries, line, key=lambda entry: entry.end_line)
        return self.entries[first : bisect_right(self.entries, end_line, key=lambda entry: entry.line)]

    @cached_property
    def _outline(self) -> _Outline:
        try:
            return self._parse()
        except UnreadableError as error:
            if not self._quiet:
                warn_skipped(self.path, error)
            return _Outline([], [], str(error))

    def _parse(self) -> _Outline:
        outline, skipped = _Outline([], []), len(self.frontmatter.lines)
        name = self.frontmatter.field("name")
        trail: tuple[Heading, ...] = (Heading(0, name),) if name else ()
        nesting = _Nesting()
        for offset, block in read_blocks(self.lines[skipped:]):
            line, end_line = skipped + offset + block.start + 1, skipped + offset + block.end
            if block.level:
                outline.headings.append(Heading(block.level, block.text, line))
                trail = (*(h for h in trail if h.level < block.level), outline.headings[-1])
                nesting = _Nesting()
            elif _HAS_A_WORD.search(block.text):
                entry = Entry(self.path, line, end_line, block.text, block.shape, self.kind, trail)
                entry.header, entry.cells = block.header, block.cells
                entry.is_quoted = self.lines[line - 1].lstrip(" \t-*").startswith("> ")
                nesting.attach(entry, block)
                outline.entries.append(entry)
        return outline


class _Nesting:
    """Gives each entry of a section its parent."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Entry]] = []

    def attach(self, entry: Entry, block: Block) -> None:
        if block.shape == Shape.ITEM:
            deepest_parent = block.depth - 1
        else:
            deepest_parent = -1 if block.shape == Shape.PARAGRAPH and not block.depth else block.depth
        self._open = [(depth, parent) for depth, parent in self._open if depth <= deepest_parent]
        for _, parent in self._open:
            parent.last_child_line = entry.end_line
            entry.parent = parent
        if block.shape == Shape.ITEM or (deepest_parent < 0 and _INTRODUCES.search(entry.text)):
            self._open.append((block.depth, entry))
