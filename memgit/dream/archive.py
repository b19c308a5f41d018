"""Archiving what a change removes with a note of its place, and restoring it to that place."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count

from memgit import clock
from memgit.dream.change import Change
from memgit.errors import InputError, ServiceError
from memgit.files import path_inside, read_if_present, replace_if_unchanged
from memgit.language.secrets import secret_lines
from memgit.lazy import regex
from memgit.memory.archive import Archived, read_archive
from memgit.memory.document import Document
from memgit.memory.edits import EditError, Splice, apply_splices
from memgit.memory.entry import Entry, Heading, Shape, extent
from memgit.memory.layout import ARCHIVE
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.records import add_events, new_event
from memgit.memory.refusals import SUMMARY_LENGTH, Refusal, save_refusal
from memgit.memory.snapshot import WorkingTree
from memgit.memory.text import TextFile, UnreadableError, verbatim
from memgit.messages import one_line, warn
from memgit.repo.repository import Repository, write_lock

_TABLE_RULE = regex(r"[\s>|:]*-[-\s|:]*")

_MOST_TRIES = 20


def archive_of(memory: Memory, change: Change, taken: Container[str]) -> Iterator[Archived]:
    """The archive's items for what `change` removes, under file names that are not `taken`."""
    names = (f"{ARCHIVE}/{memory.today}-{change.op}-{change.id}{f'-{n}' * (n > 1)}.md" for n in count(1))
    for splice in change.splices if change.archives else ():
        if splice.removes:
            yield _archived(memory, change, splice, next(name for name in names if name not in taken))


def list_archive(repository: Repository) -> list[Archived]:
    return read_archive(WorkingTree(repository))


def restore(repository: Repository, ids: Iterable[str]) -> list[Archived]:
    """Put back what was archived under these entry or change ids, and refuse its removal for good."""
    with write_lock(repository):
        archive = list_archive(repository)
        wanted = {item.file: item for name in ids for item in _named(archive, name.strip("[]"))}
        # The latest first, since it may have replaced what an earlier one wrote.
        items = sorted(wanted.values(), key=lambda item: (-item.day.toordinal(), item.line))
        for item in items:
            _put_back(repository, item, archive)
            archive.remove(item)
    return items


def headings_above(document: Document, line: int) -> tuple[str, ...]:
    """The headings of the sections that hold `line`, as markdown, outermost first."""
    return tuple(heading.markdown for heading, end in document.sections if heading.line < line <= end)


def entry_above(document: Document, line: int) -> Entry | None:
    """The last entry that ends before `line`, with no heading between them."""
    top = max((heading.line for heading in document.headings if heading.line < line), default=0)
    return next((e for e in reversed(document.between(top, line - 1)) if e.end_line < line), None)


def entry_below(document: Document, line: int) -> Entry | None:
    """The first entry that begins after `line`, with no heading between them."""
    end = min(
        (heading.line for heading in document.headings if heading.line > line), default=len(document.lines)
    )
    return next((entry for entry in document.between(line + 1, end) if entry.line > line), None)


def lines_over(document: Document, entry: Entry) -> tuple[str, ...]:
    """The lines that `entry` needs above it: the first line of each parent, or its table's header."""
    if entry.shape != Shape.ROW:
        parent = entry.parent
        return (*lines_over(document, parent), document.lines[parent.line - 1]) if parent else ()
    rule = next((n for n in range(entry.line - 1, 1, -1) if _TABLE_RULE.fullmatch(document.lines[n - 1])), 0)
    return tuple(document.lines[rule - 2 : rule]) if rule else ()


class RestorePlace:
    """Finds where an archived item belongs in its file as that is now, by its section and neighbours.

    `archive` tells what became of the neighbours and headings that a dream removed as well.
    """

    def __init__(self, document: Document, item: Archived, archive: Sequence[Archived]) -> None:
        self._document, self._item = document, item
        self._others = [other for other in archive if other.path == item.path and other != item]

    @property
    def is_filled(self) -> bool:
        """Whether the item is back in its place. Never for a merge, whose kept copy would pass for it."""
        item = self._item
        if item.is_part or not item.ids:
            return not self._replacement and any(map(self._is_in_place, self._lines_of(item.markdown)))
        in_place = {entry.id for entry in self._document.entries if self._is_in_place(entry.line)}
        is_reworded = bool(self._replacement)  # A change of markup or of a comment keeps the id.
        return item.op != "merge" and not is_reworded and in_place.issuperset(item.ids)

    def splice(self) -> Splice | None:
        """The edit that puts the item back: in place of what replaced it, or else near its old spot.

        None for a part of an entry whose replacement has changed since, as it cannot stand alone.
        """
        item = self._item
        if item.replaced_by and (line := self._replacement):
            end_line = line + item.replaced_by.count("\n")
            return Splice(item.path, line, end_line, tuple(item.markdown.split("\n")))
        return None if item.is_part and item.replaced_by else self._insertion()

    @cached_property
    def _replacement(self) -> int | None:
        """The line of the text that took its place. An equal line elsewhere is another fact."""
        found = self._lines_of(self._item.replaced_by or "")
        if in_place := [line for line in found if self._is_in_place(line)]:
            return max(in_place, key=lambda line: (self._neighbours_at(line), -self._distance(line)))
        return found[0] if len(found) == 1 and self._has_moved_to(found[0]) else None

    def _lines_of(self, markdown: str) -> list[int]:
        wanted, lines = markdown.split("\n"), self._document.lines
        starts = range(1, len(lines) + 1) if self._item.is_part else [e.line for e in self._document.entries]
        return [line for line in starts if markdown and lines[line - 1 : line - 1 + len(wanted)] == wanted]

    def _is_in_place(self, line: int) -> bool:
        """Whether `line` is in the item's section, and under its parent or beside its neighbour."""
        document, item = self._document, self._item
        if not item.ids:  # A heading or a line of frontmatter.
            return self._match_its_headings(headings_above(document, line))
        if not (self._section and line in self._section):
            return False
        entries = document.between(line, line)
        return bool(entries) and (
            lines_over(document, entries[0]) == item.under or self._has_its_neighbour(line)
        )

    def _has_its_neighbour(self, line: int) -> bool:
        """Whether the neighbour above is there or, for text that was not nested, either neighbour."""
        above = entry_above(self._document, line)
        if above and above.id == self._item.follows:
            return True
        return not self._item.markdown[:1].isspace() and bool(self._neighbours_at(line))

    def _has_moved_to(self, line: int) -> bool:
        """Whether the one line that reads like the replacement is it, moved or in a renamed section."""
        item, entries = self._item, self._document.between(line, line)
        if not item.is_unique or any(other.replaced_by == item.replaced_by for other in self._others):
            return False
        if not entries or (entries[0].stands_alone and not item.is_part):
            return True
        return not self._section and self._neighbours_at(line) == bool(item.follows) + bool(item.precedes)

    def _neighbours_at(self, line: int) -> int:
        """How many of its two neighbours are around the replacement, if that stands at `line`."""
        document, item = self._document, self._item
        end_line = line + (item.replaced_by or "").count("\n")
        around = {item.follows: entry_above(document, line), item.precedes: entry_below(document, end_line)}
        return sum(wanted in self._ids_of(entry) for wanted, entry in around.items() if entry)

    def _ids_of(self, entry: Entry) -> set[str]:
        """The entry's id, and the one that it would have under the item's headings."""
        titles = (heading.partition(" ") for heading in self._item.headings)
        headings = tuple(Heading(len(marks), title) for marks, _, title in titles)
        return {entry.id, replace(entry, headings=headings).id}

    def _distance(self, line: int) -> int:
        return abs(line - len(self._document.frontmatter.lines) - self._item.line)

    @cached_property
    def _section(self) -> range | None:
        """The lines of the item's section. Of several with its headings, the one with its neighbours."""
        document, neighbours = self._document, {self._item.follows, self._item.precedes}
        tops = [0, *(heading.line for heading in document.headings), len(document.lines) + 1]
        spans = map(range, tops, tops[1:])

        def likeness(span: range) -> tuple[int, bool, int]:
            held = {entry.id for entry in document.between(span.start, span.stop - 1)} & neighbours
            is_exact = self._headings_of(span.start) == self._item.headings
            return len(held), is_exact, -min(map(self._distance, span))

        fitting = [span for span in spans if self._match_its_headings(self._headings_of(span.start))]
        return max(fitting, key=likeness, default=None)

    def _headings_of(self, top: int) -> tuple[str, ...]:
        """The heading at line `top`, after those that it is under."""
        own = (heading.markdown for heading in self._document.headings if heading.line == top)
        return (*headings_above(self._document, top), *own)

    def _match_its_headings(self, headings: tuple[str, ...], depth: int | None = None) -> bool:
        """Whether they are the item's, down to `depth`. A dream may have reworded any of them since."""
        reworded = {other.replaced_by: other.markdown for other in self._others if other.is_part}
        former = tuple(reworded.get(heading, heading) for heading in headings)
        wanted = self._item.headings[:depth]
        return self._untitled(wanted) in (self._untitled(headings), self._untitled(former))

    def _untitled(self, headings: tuple[str, ...]) -> tuple[str, ...]:
        """The headings without the file's title, which agents add and change freely."""
        titles = sum(heading.level == 1 for heading in self._document.headings)
        return tuple(heading for heading in headings if titles > 1 or not heading.startswith("# "))

    def _insertion(self) -> Splice:
        document, item = self._document, self._item
        line, headings, over = self._spot()
        if item.delimiter:
            return Splice.delimited(document, line, item.markdown.strip("\n"), item.delimiter)
        text = "\n".join([*over, item.markdown])
        gap = "\n" if line and document.lines[line - 1].strip() else ""
        if headings:
            return Splice.after(item.path, line, text, (gap + "\n\n".join(headings) + "\n",))
        bullet = r"\s*(?:[-*+•]|\d+[.)])" if over else r"\s*(?:[-*+•|]|\d+[.)])"
        if not re.match(rf"(?:<!--.*-->\n)*{bullet}", text):
            text = gap + text.strip("\n")
        own = [] if text.lstrip().startswith("|") else Document("", text.encode()).entries[-1:]
        following = document.between(line + 1, line + 1)
        would_fuse = following and any(entry.shape == Shape.PARAGRAPH for entry in (*following, *own))
        return Splice.after(item.path, line, text + "\n" if would_fuse and not text.endswith("\n") else text)

    def _spot(self) -> tuple[int, tuple[str, ...], tuple[str, ...]]:
        """The line to insert after, and the headings and the parents that must be written again."""
        document, item = self._document, self._item
        if not self._section or (item.headings and not document.text.strip()):
            return *self._place_for_section(), item.under
        entries = document.between(self._section.start, self._section.stop - 1)
        for line in self._spots_by_neighbours(entries):
            return line, (), ()
        for kept in range(len(item.under), 0, -1):
            if found := [n for n in self._section if n and document.lines[n - 1] == item.under[kept - 1]]:
                line = min(found, key=self._distance)
                return max([line, *(e.end_line for e in document.between(line, line))]), (), item.under[kept:]
        top = self._section.start or len(document.frontmatter.lines)
        is_bare_row = item.markdown.startswith("|") and not item.under
        line = _first_place_under(document, top, past_header=is_bare_row)
        is_in_the_last_gap = line > top and line + 1 == self._section.stop <= len(document.lines)
        if is_in_the_last_gap and not (document.lines[line - 1].strip() or item.markdown.endswith("\n")):
            line -= 1  # The blank line belongs before the next heading.
        return line, (), item.under

    def _spots_by_neighbours(self, entries: list[Entry]) -> Iterator[int]:
        """Lines to insert after: below its former neighbour, above the next, or where a removed one stood."""
        document, item = self._document, self._item
        entries = sorted(entries, key=lambda entry: self._distance(entry.line))
        yield from self._below([entry for entry in entries if entry.id == item.follows])
        for entry in entries:
            if entry.id == item.precedes and lines_over(document, entry) == item.under:
                yield extent(document.lines, entry)[0] - 1
        taken = {entry_id: other for other in self._others for entry_id in other.ids}
        follows = item.follows
        while follows and (other := taken.pop(follows, None)):
            follows = other.follows
            yield from self._below(
                [e for e in entries if document.markdown(e.line, e.end_line) == other.replaced_by]
            )
            yield from self._below([entry for entry in entries if entry.id == follows])

    def _below(self, entries: list[Entry]) -> Iterator[int]:
        """For each of `entries` that the item can follow as a child or sibling, the line to insert after."""
        document, item = self._document, self._item
        indent = _indent(item.markdown)
        for entry in entries:
            while entry.parent and _indent(document.lines[entry.line - 1]) > indent:
                entry = entry.parent
            first_line = document.lines[entry.line - 1]
            if item.under[-1:] == (first_line,) or (not item.under and _indent(first_line) < indent):
                yield entry.end_line
            elif not item.under or lines_over(document, entry) == item.under:
                yield extent(document.lines, entry)[1]

    def _place_for_section(self) -> tuple[int, tuple[str, ...]]:
        """The end of the deepest section that is left of those around it, and the headings that are gone."""
        document, headings = self._document, self._item.headings
        for depth in range(len(headings) - 1, 0, -1):
            for heading, end_line in document.sections:
                if self._match_its_headings(self._headings_of(heading.line), depth):
                    return end_line, headings[depth:]
        return len(document.lines), headings


def _archived(memory: Memory, change: Change, splice: Splice, file: str) -> Archived:
    document = memory.documents[splice.path]
    entries = document.between(splice.line, splice.end_line)
    if entries and not splice.lines:  # A heading that goes with them is kept under `headings`.
        splice = replace(splice, line=max(splice.line, extent(document.lines, entries[0])[0]))
    above, below = entry_above(document, splice.line), entry_below(document, splice.end_line)
    replacement = "\n".join(splice.lines)
    saved = b"".join(document.file.raw_lines[splice.line - 1 : splice.end_line])
    is_in_code_page = document.file.code_page and not saved.isascii()
    is_whole = entries and splice.line <= entries[0].line and entries[-1].end_line <= splice.end_line
    return Archived(
        file=file,
        change=change.id,
        op=change.op,
        day=memory.today,
        reason=change.reason,
        path=splice.path,
        ids=tuple(dict.fromkeys(entry.id for entry in entries)),
        headings=headings_above(document, entries[0].line if entries else splice.line),
        follows=above.id if above else None,
        replaced_by=replacement or None,
        markdown=document.markdown(splice.line, splice.end_line),
        is_part=not is_whole,
        subjects=() if entries else change.subjects,
        precedes=below.id if below else None,
        under=_without_secrets(document, lines_over(document, entries[0])) if entries else (),
        line=max(0, splice.line - len(document.frontmatter.lines)),
        is_unique=bool(replacement) and splice.lines[0] not in document.lines,
        encoding=document.file.encoding if is_in_code_page else "",
        saved=saved if is_in_code_page else b"",
        delimiter=document.delimiter if document.delimiter and _is_delimited(document, splice) else "",
    )


def _is_delimited(document: Document, splice: Splice) -> bool:
    """Whether the lines stand alone between two of the file's delimiters, or at its edge."""
    above = reversed(document.lines[len(document.frontmatter.lines) : splice.line - 1])
    nearest = (
        next(filter(str.strip, side), "").strip() for side in (above, document.lines[splice.end_line :])
    )
    return {*nearest} <= {"", document.delimiter}


def _without_secrets(document: Document, lines: tuple[str, ...]) -> tuple[str, ...]:
    """`lines`, or nothing if one of them holds a secret."""
    return () if any(document.lines[line - 1] in lines for line in secret_lines(document)) else lines


def _indent(markdown: str) -> int:
    line = markdown.lstrip("\n").expandtabs(4)
    return len(line) - len(line.lstrip(" "))


def _first_place_under(document: Document, line: int, *, past_header: bool) -> int:
    """The line to insert after at a section's top: past its underline, a blank and a table's header."""
    for skipped in (r"[=-]+\s*", r"\s*"):
        line += line < len(document.lines) and bool(re.fullmatch(skipped, document.lines[line]))
    has_header = re.fullmatch(r"[\s|:]*-[-\s|:]*", "".join(document.lines[line + 1 : line + 2]))
    return line + 2 if past_header and has_header and "|" in document.lines[line] else line


def _named(archive: Sequence[Archived], name: str) -> list[Archived]:
    """What the latest change with that id, or to that entry, removed."""
    matching = [item for item in archive if name in (item.change, *item.ids)]
    if not matching:
        raise InputError(
            f"Nothing in the archive has the id {name}. `memgit restore --list` shows it all. "
            "A promotion or a repair removes nothing: to take one back, delete or edit its line."
        )
    return [item for item in matching if (item.change, item.day) == (matching[-1].change, matching[-1].day)]


def _put_back(repository: Repository, item: Archived, archive: Sequence[Archived]) -> None:
    """Restore one item. Its archive file is deleted last, so that a killed run can be repeated."""
    if not (item.path.lower().endswith(".md") or Listing(WorkingTree(repository)).layout.kind_of(item.path)):
        raise InputError(f"{item.file} names {item.path}, which is not markdown. Correct its `path`.")
    file = path_inside(repository.root, item.path)
    summary = one_line(item.markdown, SUMMARY_LENGTH)
    refusal = Refusal(item.change, item.op, item.ids or item.subjects, clock.now().date(), summary)
    for _ in range(_MOST_TRIES):
        found = read_if_present(file)
        try:
            restored = _with_item(Document(item.path, found or b""), item, archive)
        except (UnreadableError, EditError) as error:
            raise InputError(
                f"Cannot restore to {item.path}: {error}. The text is still in {item.file}."
            ) from None
        save_refusal(repository, refusal)
        if replace_if_unchanged(file, found, restored):
            break
    else:
        raise ServiceError(f"{item.path} is being written without a pause. Restore when the agent is idle.")
    add_events(repository, [new_event("restore", entry_id) for entry_id in item.ids])
    path_inside(repository.root, item.file).unlink()


def _with_item(document: Document, item: Archived, archive: Sequence[Archived]) -> bytes:
    place = RestorePlace(document, item, archive)
    if place.is_filled:
        return document.file.data
    if not (splice := place.splice()):
        raise EditError("the line that took its place has changed since, so edit it by hand")
    if splice.removes:
        warn("This takes its replacement out of %s: %s", item.path, one_line(item.replaced_by or "", 200))
    saved = _saved_lines(document.file, item)
    lines = tuple(saved.get(line, line) for line in splice.lines)
    return apply_splices(document.file.data, [replace(splice, lines=lines)]).data


def _saved_lines(file: TextFile, item: Archived) -> dict[str, str]:
    """The item's lines with the bytes that each had, unless the file has been converted since."""
    is_plain_ascii = file.data.isascii() and file.encoding == "utf-8"
    if not (file.code_page or is_plain_ascii or file.encoding == item.encoding):
        return {}
    lines, saved = item.markdown.split("\n"), item.saved.splitlines()
    if not saved and file.code_page:
        # An archive without `saved` may hold the code page's bytes, read as Windows-1252.
        with suppress(UnicodeError):
            misread = [line.encode("cp1252") for line in lines]
            saved = misread if b"".join(misread).decode(file.code_page) else []
    return dict(zip(lines, map(verbatim, saved), strict=True)) if len(saved) == len(lines) else {}
