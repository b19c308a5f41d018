"""Edits to a file's lines that keep every other byte, its encoding and its line ends."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import itemgetter
from typing import NamedTuple

from memgit.lazy import regex
from memgit.memory.agents import DELIMITERS
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.records import Record
from memgit.memory.text import TextFile

_BULLET = regex(r"\A[\s>]*(?:(?:[-*+•]|\d+[.)])\s+)?")
_CODE_SPAN = regex(r"`[^`\n]*`")
_MIN_WRAPPED_LENGTH = 70
"""An editor does not wrap a line that is shorter than this."""


class EditError(ValueError):
    """The edits overlap, or the file's encoding cannot hold them."""


@dataclass(frozen=True)
class Splice:
    """An edit that replaces lines `line` to `end_line`. With `end_line == line - 1` it only inserts."""

    path: str
    line: int
    end_line: int
    lines: tuple[str, ...] = ()
    openings: tuple[str, ...] = ()
    """Text that goes first, such as a file's title and then a heading. Insertions at one place share it."""

    @classmethod
    def replacing(cls, entry: Entry, markdown: str) -> "Splice":
        return cls(entry.path, entry.line, entry.end_line, tuple(markdown.split("\n")))

    @classmethod
    def removing(cls, entry: Entry) -> "Splice":
        """Return the splice that removes an entry and all that is nested in it."""
        return cls(entry.path, entry.line, entry.block_end)

    @classmethod
    def after(cls, path: str, line: int, markdown: str, openings: tuple[str, ...] = ()) -> "Splice":
        return cls(path, line + 1, line, tuple(markdown.split("\n")), openings)

    @classmethod
    def delimited(cls, document: Document, line: int, markdown: str, delimiter: str = "") -> "Splice":
        """Return the splice that adds an entry to a file with a delimiter, at a boundary from `line` on."""
        mark, lines = delimiter or document.delimiter, ["", *map(str.strip, document.lines)]
        if not line or lines[line] == mark:
            return cls.after(document.path, line, f"{markdown}\n{mark}")
        end = next((n for n in range(line, len(lines)) if lines[n] == mark), len(lines)) - 1
        return cls.after(document.path, end, f"{mark}\n{markdown}")

    @property
    def text(self) -> str:
        """What it writes, without the blank lines and delimiters around that."""
        own = [n for n, line in enumerate(self.lines) if line and line not in DELIMITERS]
        return "\n".join(self.lines[own[0] : own[-1] + 1]) if own else ""

    @property
    def removes(self) -> bool:
        return self.end_line >= self.line

    def overlaps(self, other: "Splice") -> bool:
        return self.path == other.path and self.line <= other.end_line and other.line <= self.end_line


class Edited(NamedTuple):
    """A file after its splices."""

    data: bytes
    lines: dict[Splice, int]
    """The line at which each splice's own lines now start."""


def apply_splices(data: bytes, splices: Iterable[Splice]) -> Edited:
    """Return the file with the splices made. Their line numbers refer to `data`, and equal ones count once.

    A delimiter goes with the entry that it separated from the next, whichever edits are made together.
    """
    file = TextFile(data)
    old, new, starts = list(file.raw_lines), list[bytes](), dict[Splice, int]()
    if old and not file.ends_with_newline:
        old[-1] += file.encode([""])
    done, previous = 0, None
    for splice in sorted(dict.fromkeys(splices), key=lambda s: (s.line, s.end_line, s.openings)):
        if splice.line <= done or splice.end_line > len(old):
            raise EditError(f"two edits overlap at {splice.path}:{splice.line}")
        new += old[done : splice.line - 1]
        try:
            new += (file.encode([line]) for line in _unwritten_openings(splice, previous))
            starts[splice] = len(new) + 1
            new += _encoded_lines(file, splice)
        except UnicodeEncodeError:
            encoding = file.code_page or file.encoding
            raise EditError(f"{splice.path} is saved as {encoding}, which cannot hold the new text") from None
        done, previous = splice.end_line, splice
    new += old[done:]
    is_delimited, spare = _spare_delimiters(file, new)
    starts = {splice: line - sum(number < line for number in spare) for splice, line in starts.items()}
    body = b"".join(line for number, line in enumerate(new, 1) if number not in spare)
    keeps_last_line = (
        is_delimited or done < len(old) or bool(previous and previous.removes and previous.lines)
    )
    if old and not file.ends_with_newline and keeps_last_line:
        body = body.removesuffix(file.encode([""]))
    return Edited(file.mark + body, starts)


def with_records(document: Document, records: Mapping[str, Record]) -> bytes:
    """Return the file's bytes with exactly these records in its frontmatter."""
    start, end, lines = document.frontmatter.rewritten(records)
    return apply_splices(document.file.data, [Splice(document.path, start + 1, end, tuple(lines))]).data


def can_hold_records(document: Document) -> bool:
    """Return whether records can be written in the file's frontmatter without harm."""
    # Hermes would load frontmatter as part of the first entry, and other endings need not allow any.
    if document.delimiter or not document.path.lower().endswith(".md"):
        return False
    if document.frontmatter.lines:
        return document.frontmatter.accepts_records
    # Other tools may take an opening rule for frontmatter, and then ours would displace it.
    return not document.text.startswith("---")


def bullet_of(markdown: str) -> str:
    """Return all that comes before an entry's text: its indent, and its bullet or number if it has one."""
    return markdown[: len(markdown) - len(_BULLET.sub("", markdown))]


def shares_its_lines(document: Document, entry: Entry) -> bool:
    """Return whether the entry's lines hold something else too, which removing them would lose.

    Markdown joins an unindented line to the item above it, though its writer seldom meant that.
    """
    lines = document.lines[entry.line - 1 : entry.end_line]
    text = _CODE_SPAN.sub("", "\n".join(lines))
    if entry.shape != Shape.CODE and (text.count("<!--") > text.count("-->") or text.count("%%") % 2):
        return True
    is_listed = entry.shape == Shape.ITEM or bool(entry.parent and lines[0][:1].isspace())
    return is_listed and any(
        line[:1].strip(" \t>") and not _is_wrapped(above, line) for above, line in pairwise(lines)
    )


def _is_wrapped(above: str, line: str) -> bool:
    """Return whether `line` continues the sentence in the line `above`."""
    if above.rstrip("*_ ").endswith((".", "!", "?", "。", "！", "？")):
        return False
    return line[0].islower() or (
        len(above) >= _MIN_WRAPPED_LENGTH and (line[0].isalnum() or line[0] in '(`["')
    )


def _spare_delimiters(file: TextFile, lines: list[bytes]) -> tuple[bool, set[int]]:
    """Return whether the lines have a delimiter, and the numbers of those that separate no two entries."""
    marks = {mark.encode(file.encoding, "ignore") for mark in DELIMITERS} - {b""}
    if not any(mark in b"".join(lines) for mark in marks):
        return False, set()
    texts = {n: line.decode(file.encoding, "replace").strip() for n, line in enumerate(lines, 1)}
    written = [(number, text in DELIMITERS) for number, text in texts.items() if text]
    # Of several in a row the first stays, unless the row opens or ends the file.
    spare = {n for (_, follows_one), (n, is_one) in pairwise([(0, True), *written]) if follows_one and is_one}
    spare.update(number for number, _ in takewhile(itemgetter(1), reversed(written)))
    return any(is_one for _, is_one in written), spare


def _unwritten_openings(splice: Splice, previous: Splice | None) -> list[str]:
    """Return the lines of the splice's openings that the previous one did not write at the same place."""
    written = previous.openings if previous and previous.line == splice.line else ()
    fresh = [text for n, text in enumerate(splice.openings, 1) if splice.openings[:n] != written[:n]]
    return [line for text in fresh for line in text.split("\n")]


def _encoded_lines(file: TextFile, splice: Splice) -> Iterator[bytes]:
    """Yield each line of `splice`, made from the bytes of the line that it repeats or replaces."""
    replaced = range(splice.line, splice.end_line + 1)
    numbers = {file.lines[number - 1]: number for number in replaced}
    for position, text in enumerate(splice.lines, splice.line):
        number = numbers.get(text, position)
        yield file.rewrite(number, text) if number in replaced else file.encode([text])
