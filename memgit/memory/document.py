"""One memory file: its text, frontmatter, headings and entries."""

import re
import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

from memgit.lazy import regex
from memgit.memory.agents import AGENT_FILES, DELIMITERS
from memgit.memory.blocks import Block, Passage, read_blocks, split_passages
from memgit.memory.entry import Entry, Heading, Shape, extent, project_in
from memgit.memory.kinds import Kind
from memgit.memory.layout import Layout
from memgit.memory.records import RECORDS_KEY, Record, format_records, parse_records
from memgit.memory.snapshot import Snapshot
from memgit.memory.text import (
    MAX_FRONTMATTER_BYTES,
    MAX_LINE_CHARACTERS,
    TextFile,
    UnreadableError,
    YamlError,
    load_yaml,
    warn_skipped,
)

T = TypeVar("T")

_OPENS_MAPPING = regex(r"""\s*(?:\{|["']?[\w][\w .-]*["']?\s*:(?:\s|$))""")
_OWN_KEY = regex(rf"""(\s*)["']?{RECORDS_KEY}["']?\s*:""")


class Problem(NamedTuple):
    """A fault in frontmatter, and the line where it is."""

    line: int
    message: str


@dataclass(frozen=True)
class Frontmatter:
    """The YAML block that opens a markdown file.

    Agents often write invalid YAML there, so memgit reads and rewrites only the lines of its own key.
    """

    lines: tuple[str, ...] = ()
    """Its lines with both fences, or none if the file has no frontmatter."""

    @classmethod
    def find(cls, lines: Sequence[str]) -> "Frontmatter":
        """Return the frontmatter of a file with these lines, which is empty if it has none."""
        if not lines or lines[0].rstrip() != "---":
            return cls()
        end = next((n for n in range(1, len(lines)) if lines[n].rstrip() in ("---", "...")), None)
        if end is None:
            return cls()
        content = [line for line in lines[1:end] if line.strip() and not line.lstrip().startswith("#")]
        if content and not _OPENS_MAPPING.match(content[0]):
            return cls()  # Two horizontal rules.
        if sum(map(len, content)) > MAX_FRONTMATTER_BYTES:
            raise UnreadableError(f"its frontmatter is over {MAX_FRONTMATTER_BYTES:,} bytes. Shorten it")
        return cls(tuple(lines[: end + 1]))

    def field(self, name: str) -> str:
        """Return a one-line value, from the top level or from under `metadata:`."""
        for line in self.lines:
            key, _, value = line.partition(":")
            if key.strip() == name:
                return value.split("  #")[0].strip().strip("\"'")
        return ""

    @property
    def owners_lines(self) -> dict[int, str]:
        """The lines between the fences, by number, without those of memgit's key."""
        start, end, _ = self._key_span or (0, 0, "")
        return {n + 1: self.lines[n] for n in range(1, len(self.lines) - 1) if not start <= n < end}

    @property
    def records(self) -> dict[str, Record]:
        return self._parsed_records[0]

    @property
    def records_problem(self) -> Problem | None:
        """Why memgit's own key cannot be read, or None if it can."""
        return self._parsed_records[1]

    def yaml_problem(self) -> Problem | None:
        """Return why the block as a whole is not valid YAML, or None if it is."""
        try:
            load_yaml("\n".join(self.lines[1:-1]))
        except YamlError as error:
            return Problem(min(error.line + 1, len(self.lines)), str(error))
        return None

    @property
    def accepts_records(self) -> bool:
        """Whether rewriting memgit's key would lose nothing and leave the rest as valid as it was."""
        first = next((line for line in self.lines[1:-1] if line.strip()), "")
        return not self.records_problem and not first.startswith(("{", " ", "\t"))

    def rewritten(self, records: Mapping[str, Record]) -> tuple[int, int, list[str]]:
        """Return the lines to replace (from 0, end excluded) so as to store `records`, and the new lines."""
        rows = format_records(records)
        if not self.lines:
            return 0, 0, ["---", *rows, "---"] if rows else []
        start, end, indent = self._key_span or (len(self.lines) - 1, len(self.lines) - 1, "")
        if not rows and (start, end) == (1, len(self.lines) - 1) and end > start:
            return 0, len(self.lines), []
        return start, end, [indent + row for row in rows]

    @cached_property
    def _key_span(self) -> tuple[int, int, str] | None:
        """The lines of memgit's key, and its indent. One at the top level beats one under `metadata:`."""
        keys, section = [], ""
        for number, line in enumerate(self.lines):
            section = line.partition(":")[0] if line[:1].isalpha() else section
            if (found := _OWN_KEY.match(line)) and (not found[1] or section == "metadata"):
                keys.append((found[1], number))
        if not keys:
            return None
        indent, start = min(keys)
        end = start + 1
        for number in range(start + 1, len(self.lines) - 1):
            line = self.lines[number]
            if line.strip():
                if len(line) - len(line.lstrip()) <= len(indent) and not line.lstrip().startswith("}"):
                    break
                end = number + 1
        return start, end, indent

    @cached_property
    def _parsed_records(self) -> tuple[dict[str, Record], Problem | None]:
        if self._key_span:
            start, end, _ = self._key_span
        elif any("{" in line and _OWN_KEY.search(line) for line in self.lines):
            start, end = 1, len(self.lines) - 1
        else:
            return {}, None
        try:
            data = load_yaml(textwrap.dedent("\n".join(self.lines[start:end]).expandtabs(2)))
            if isinstance(data, dict) and RECORDS_KEY not in data:
                data = data.get("metadata")
            return parse_records(data.get(RECORDS_KEY) if isinstance(data, dict) else None), None
        except ValueError as error:
            return {}, Problem(start + 1, str(error)) if self._key_span else None


class Cache(Protocol):
    """Keeps what was read out of one version of one file."""

    def get(self, name: str, read: Callable[[], T]) -> T:
        """Return the value stored under `name`. If there is none, store and return what `read` gives."""


class Section(NamedTuple):
    """A heading and the last line under it, subsections included."""

    heading: Heading
    end_line: int


class _Outline(NamedTuple):
    passages: list[Passage]
    problem: str | None = None


class Document:
    """One version of one memory file, parsed on first use.

    The constructor raises UnreadableError for what is not text or is too large.
    """

    def __init__(self, path: str, data: bytes, kind: Kind = Kind.STABLE, *, quiet: bool = False) -> None:
        self.path = path
        self.kind = kind
        self.file = TextFile(data)
        self.cache: Cache | None = None
        """Set only for work that reads all of memory, by `judge.preload`."""
        self._quiet = quiet
        self._by_entry: dict[object, dict[Entry, Any]] = {}
        if len(data) > MAX_LINE_CHARACTERS and max(map(len, self.lines)) > MAX_LINE_CHARACTERS:
            raise UnreadableError(f"it has a line of over {MAX_LINE_CHARACTERS:,} characters. Split it")
        self.frontmatter = Frontmatter.find(self.lines) if self.text.startswith("---") else Frontmatter()

    @property
    def text(self) -> str:
        return self.file.text

    @property
    def lines(self) -> list[str]:
        return self.file.lines

    @cached_property
    def entries(self) -> list[Entry]:
        entries = [entry for passage in self._outline.passages for entry in self._entries_in(passage)]
        for entry, entry_id in zip(entries, self.ids if self.cache else (), strict=False):
            entry.id = entry_id
        return entries

    @cached_property
    def ids(self) -> list[str]:
        """The ids of its entries, in order. Quicker than asking each entry."""
        # A file that is past a limit has none, and must give its warning each time.
        return self.cached(_ids_in) or _ids_in(self)

    @cached_property
    def headings(self) -> list[Heading]:
        return [
            heading for passage in self._outline.passages for heading in passage.trail[-1:] if heading.line
        ]

    @cached_property
    def delimiter(self) -> str:
        """The line that separates its entries, if its agent uses one, or else an empty string."""
        used = (mark for mark in DELIMITERS if mark in self.text and mark in map(str.strip, self.lines))
        if mark := next(used, ""):
            return mark
        # A file with one entry at most has no delimiter in it, so only its path can tell.
        place = "/".join(self.path.split("/")[-2:])
        marks = (
            agent.delimiter
            for agent, files in AGENT_FILES
            if files.kind == Kind.STABLE and files.matches(place)
        )
        mark = max(marks, default="")
        if not mark or self.headings:
            return ""
        return mark if [entry.shape for entry in self.entries] in ([], [Shape.PARAGRAPH]) else ""

    @property
    def problem(self) -> str | None:
        """Why it has no entries, if it is past a limit."""
        return self._outline.problem

    @property
    def records(self) -> dict[str, Record]:
        return self.frontmatter.records if RECORDS_KEY in self.text else {}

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
        """Parse it now, rather than on first use, and warn if it is past a limit."""
        self.entries  # noqa: B018

    def markdown(self, line: int, end_line: int) -> str:
        """Return the lines from `line` to `end_line` as written, both included."""
        return "\n".join(self.lines[line - 1 : end_line])

    def between(self, line: int, end_line: int) -> list[Entry]:
        """Return the entries that have a line from `line` to `end_line`."""
        first = bisect_left(self.entries, line, key=lambda entry: entry.end_line)
        return self.entries[first : bisect_right(self.entries, end_line, key=lambda entry: entry.line)]

    def entries_with(self, ids: Set[str]) -> list[Entry]:
        """Return copies of the entries that have these ids. Only their passages are read."""
        if ids.isdisjoint(self.ids):
            return []
        passages = (passage for passage in self._outline.passages if not ids.isdisjoint(passage.ids()))
        return [entry for passage in passages for entry in self._entries_in(passage) if entry.id in ids]

    def cached(self, read: "Callable[[Document], T]") -> T:
        """Return `read(self)`, from the cache if there is one.

        `read` must be a module's function, depend on the path, kind and bytes alone, and return JSON's types.
        """
        return self.cache.get(_name_of(read), lambda: read(self)) if self.cache else read(self)

    def cached_for(self, entry: Entry, read: Callable[[Entry], T]) -> T:
        """Return `read(entry)`, on the terms of `cached`. With a cache, all entries are read at once."""
        if self.cache and read not in self._by_entry:
            values = self.cache.get(_name_of(read), lambda: [*map(read, self.entries)])
            self._by_entry[read] = dict(zip(self.entries, values, strict=True))
        known: dict[Entry, T] = self._by_entry.get(read, {})
        return known[entry] if entry in known else read(entry)

    @cached_property
    def _outline(self) -> _Outline:
        try:
            blocks = self.cached(_blocks_in)
            if self.cache:  # It gives them back as lists.
                blocks = [(offset, Block.from_json(fields)) for offset, fields in blocks]
            return _Outline(split_passages(blocks, self.frontmatter.field("name")))
        except UnreadableError as error:
            if not self._quiet:
                warn_skipped(self.path, error)
            return _Outline([], str(error))

    @cached_property
    def _has_project_comments(self) -> bool:
        return bool(project_in(self.text))

    def _entries_in(self, passage: Passage) -> Iterator[Entry]:
        for entry in passage.entries(self.path, self.kind):
            if self._has_project_comments:
                entry.project = project_in(self.markdown(*extent(self.lines, entry)))
            entry.is_quoted = self.lines[entry.line - 1].lstrip(" \t-*").startswith("> ")
            yield entry


def read_documents(snapshot: Snapshot, layout: Layout, paths: Iterable[str]) -> dict[str, Document]:
    """Return the documents at `paths`, which must be memory. An unreadable one is skipped with a warning."""
    documents = {}
    for path, data in sorted(snapshot.read(paths).items()):
        kind = layout.kind_of(path)
        assert kind
        try:
            if not path.isprintable() and re.search("[\udc80-\udcff]", path):
                raise UnreadableError("its name is not UTF-8. Rename it")
            documents[path] = Document(path, data, kind)
        except UnreadableError as error:
            warn_skipped(path, error)
    return documents


def _blocks_in(document: Document) -> list[tuple[int, Block]]:
    skipped = len(document.frontmatter.lines)
    return [(skipped + offset, block) for offset, block in read_blocks(document.lines[skipped:])]


def _ids_in(document: Document) -> list[str]:
    return [entry_id for passage in document._outline.passages for entry_id in passage.ids()]


def _name_of(read: Callable[..., object]) -> str:
    return f"{read.__module__}.{read.__qualname__}"
