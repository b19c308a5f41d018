"""Parsing markdown into blocks, and blocks into entries, after mending what agents get wrong."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from memgit.lazy import regex
from memgit.memory.agents import DELIMITERS
from memgit.memory.entry import Entry, Heading, Shape
from memgit.memory.kinds import Kind
from memgit.memory.text import MAX_NESTING, UnreadableError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FENCE = regex(r"(?:\s*(?:[-*+]|\d+[.)])\s)?[\s>]*(`{3,}(?!.*`)|~{3,})\s*(\S*)")
_ODD_BULLET = regex(r"^(\s*)(?:[•◦▪‣●○■・]\s*|[–—·]\s+|[-*+]\xa0)")
_CONFLICT_MARKER = regex(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}$")
_OPENS_OBSIDIAN_COMMENT = regex(r"^\s*%%|^(?:(?!%%).)*\s%%(?:\s(?!.*%%)|$)")
_HEADING = regex(r"#{1,6} ")
_PLAIN_HEADING = regex(r"(#{1,6}) (?!\s)([^#<\\\0\r]{1,200})(?<!\s)")
_PLAIN_BULLET = regex(r"""[-*] (?!\d+[.)])(?:\*\*|`)?[^\s\-+*_=#>`~|:]""")
_OPENS_A_FACT = regex(r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\*[:：])|[|✅❌⏳⚠]|\[[ xX]\] |(?:user|assistant): ")
_LABELLED = regex(r"[^\W\d][^:：.,]{0,30}(?:: |：)")
_DIVIDER = -1
"""The level of a line that only separates entries, such as Hermes' `§`."""
_MAX_HEADING_LENGTH = 200
_SHAPES = {shape.value: shape for shape in Shape}
_HAS_A_WORD = regex(r"[^\W_]")
_INTRODUCES = regex(r"[:：][*_]*$|^\*\*[^*]+\*\*$")


class Block(NamedTuple):
    """A heading (`level` above 0), a divider or an entry. Lines count from 0, and `end` is excluded."""

    start: int
    end: int
    text: str
    shape: Shape = Shape.PARAGRAPH
    depth: int = 0
    """How many list items hold it, itself included."""
    level: int = 0
    header: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Block":
        start, end, text, shape, depth, level, header, cells = fields
        return cls(start, end, text, _SHAPES[shape], depth, level, tuple(header), tuple(cells))


class Passage(NamedTuple):
    """The blocks between one heading or divider and the next.

    A file's versions share most passages, so their ids are made once for each.
    """

    trail: tuple[Heading, ...]
    """The headings that it stands under, outermost first."""
    offsets: list[int]
    """What to add to the lines of each block."""
    blocks: list[Block]

    def entries(self, path: str, kind: Kind) -> Iterator[Entry]:
        nesting = _Nesting()
        for offset, block in zip(self.offsets, self.blocks, strict=True):
            if _HAS_A_WORD.search(block.text):
                line, end_line = offset + block.start + 1, offset + block.end
                entry = Entry(path, line, end_line, block.text, block.shape, kind, self.trail)
                entry.header, entry.cells = block.header, block.cells
                nesting.attach(entry, block)
                yield entry

    def ids(self) -> list[str]:
        """Return the ids of its entries. They are made once, however far the passage moves."""
        return _passage_ids(
            tuple(Heading(level, title) for level, title, _ in self.trail), tuple(self.blocks)
        )


class _Nesting:
    """Gives each entry of a section its parent."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Entry]] = []

    def attach(self, entry: Entry, block: Block) -> None:
        if block.shape == Shape.ITEM:
            deepest_parent = block.depth - 1
        else:
            deepest_parent = -1 if block.shape == Shape.PARAGRAPH and not block.depth else block.depth
        while self._open and self._open[-1][0] > deepest_parent:
            self._open.pop()
        for _, parent in self._open:
            parent.last_child_line = entry.end_line
            entry.parent = parent
        if block.shape == Shape.ITEM or (deepest_parent < 0 and _INTRODUCES.search(entry.text)):
            self._open.append((block.depth, entry))


def read_blocks(lines: Sequence[str]) -> Iterator[tuple[int, Block]]:
    """Yield each block of a file's body, with the offset to add to its lines."""
    for offset, section in _sections(lines):
        for block in _parse_section(section):
            yield offset, block


def split_passages(blocks: Iterable[tuple[int, Block]], title: str) -> list[Passage]:
    """Group blocks into passages, of which the first is what stands above all headings.

    `title` is the `name` in frontmatter, if there is one.
    """
    passages = [passage := Passage((Heading(0, title),) if title else (), [], [])]
    for offset, block in blocks:
        if block.level == _DIVIDER:
            passages.append(passage := Passage(passages[0].trail, [], []))
        elif block.level:
            heading = Heading(block.level, block.text, offset + block.start + 1)
            passage = Passage((*(h for h in passage.trail if h.level < block.level), heading), [], [])
            passages.append(passage)
        else:
            passage.offsets.append(offset)
            passage.blocks.append(block)
    return passages


def _sections(original: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each section, with comments blanked and odd bullets mended.

    A file's versions share most sections, which are then parsed once.
    """
    lines = list(original)
    in_conflict = any(line.startswith("<<<<<<< ") for line in lines)
    start = number = 0
    while number < len(lines):
        line = lines[number]
        if ("```" in line or "~~~" in line) and _FENCE.match(line):
            number = _skip_fence(lines, number)
        elif "<!--" in line and line.lstrip().startswith("<!--"):
            _blank_html_comment(lines, number)
        elif "%%" in line and _OPENS_OBSIDIAN_COMMENT.search(line):
            _blank_obsidian_comment(lines, number)
        elif in_conflict and _CONFLICT_MARKER.match(line):
            lines[number] = ""
        elif line[:1] == "#" and _HEADING.match(line):
            yield start, "\n".join(lines[start:number])
            start = number
        elif line.strip() in DELIMITERS:
            yield start, "\n".join(lines[start:number])
            yield number, line.strip()
            start = number + 1
        elif not line.isascii() and (bullet := _ODD_BULLET.match(line)):
            lines[number] = f"{bullet[1]}- {line[bullet.end() :]}"
        number += 1
    yield start, "\n".join(lines[start:])


def _skip_fence(lines: list[str], opening: int) -> int:
    """Return the line that closes the fence. One that is never closed is blanked, to save the lines below."""
    opened = _FENCE.match(lines[opening])
    assert opened
    for number in range(opening + 1, len(lines)):
        if opened[1] in lines[number] and (fence := _FENCE.match(lines[number])):
            if not fence[2]:
                return number
            if opened[2] not in ("md", "markdown") or fence[2] == opened[2]:
                break
    lines[opening] = ""
    return opening


def _blank_html_comment(lines: list[str], opening: int) -> None:
    for number in range(opening, len(lines)):
        if "-->" in lines[number]:
            lines[opening : number + 1] = [""] * (number - opening) + [lines[number].split("-->", 1)[1]]
            return
        if number > opening and "<!--" in lines[number]:
            return


def _blank_obsidian_comment(lines: list[str], opening: int) -> None:
    """Blank the text between two `%%`. An entry that opens such a comment keeps its own line."""
    before, _, rest = lines[opening].partition("%%")
    below = (n for n in range(opening + 1, len(lines)) if "%%" in lines[n])
    if (closing := opening if "%%" in rest else next(below, None)) is not None:
        first = opening + bool(before.strip())
        after = (rest if closing == opening else lines[closing]).partition("%%")[2]
        lines[first : closing + 1] = [""] * (closing - first) + [after]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # A warm recall parses nothing.

    # Indented text in notes is a sloppy list far more often than code, and tags are mostly placeholders.
    unused = ["code", "html_block", "reference", "inline", "text_join"]
    return MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 4}).enable("table").disable(unused)


@lru_cache(maxsize=1 << 14)
def _parse_section(section: str) -> tuple[Block, ...]:
    """Return a section's blocks. Plain headings and one-line bullets skip the parser, which is far slower."""
    if section in DELIMITERS:
        return (Block(0, 1, section, level=_DIVIDER),)
    if "```" in section or "~~~" in section:
        return _parse_with_markdown_it(section)
    lines = section.split("\n")
    cuts = [n for n, line in enumerate(lines) if n == 0 or (_PLAIN_BULLET.match(line) and "|" not in line)]
    blocks: list[Block] = []
    for start, end in zip(cuts, [*cuts[1:], len(lines)], strict=True):
        first, rest = lines[start], "\n".join(lines[start + 1 : end]).rstrip("\n")
        is_alone = rest in ("", "\n---")
        children = [] if is_alone else rest.split("\n")
        if _PLAIN_BULLET.match(first) and all(map(_is_plain_child, children)):
            blocks.append(Block(start, start + 1, _without_comments(first[2:]), Shape.ITEM, 1))
            for number, child in enumerate(children, start + 1):
                blocks.append(Block(number, number + 1, _without_comments(child[4:]), Shape.ITEM, 2))
        elif is_alone and (heading := _PLAIN_HEADING.fullmatch(first)):
            blocks.append(Block(start, start + 1, heading[2], level=len(heading[1])))
        else:
            parsed = _parse_with_markdown_it("\n".join(lines[start:end]))
            blocks += (block._replace(start=block.start + start, end=block.end + start) for block in parsed)
    return tuple(blocks)


def _is_plain_child(line: str) -> bool:
    return line.startswith("  ") and bool(_PLAIN_BULLET.match(line, 2)) and "|" not in line


@lru_cache(maxsize=4096)
def _parse_with_markdown_it(section: str) -> tuple[Block, ...]:
    tokens = _parser().parse(section)
    blocks: list[Block] = []
    depth, opens_item = 0, False
    for index, token in enumerate(tokens):
        if token.level > 2 * MAX_NESTING:
            raise UnreadableError(f"its lists or quotes are nested over {MAX_NESTING} deep. Flatten them")
        if token.type == "list_item_open":
            depth, opens_item = depth + 1, True
        elif token.type == "list_item_close":
            depth, opens_item = depth - 1, False
        elif token.map and token.type in ("paragraph_open", "heading_open", "fence", "table_open"):
            blocks += _blocks_at(tokens, index, depth, Shape.ITEM if opens_item else Shape.PARAGRAPH)
            opens_item = False
    return tuple(blocks)


def _blocks_at(tokens: Sequence["Token"], index: int, depth: int, shape: Shape) -> Iterator[Block]:
    """Yield the blocks of the heading, paragraph, fence or table that opens at `tokens[index]`."""
    token = tokens[index]
    start, end = token.map or (0, 0)
    if token.type == "fence":
        yield Block(start, end, token.content.rstrip("\n"), Shape.CODE, depth)
    elif token.type == "table_open":
        yield from _table_rows(tokens, index, depth)
    elif token.type == "heading_open" and not depth and _is_title(tokens[index + 1].content, token.markup):
        yield Block(start, end, _without_comments(tokens[index + 1].content), level=int(token.tag[1]))
    else:
        yield from _paragraphs(tokens[index + 1].content, start, depth, shape)


def _is_title(text: str, markup: str) -> bool:
    """Return whether what markdown takes for a heading is meant as one.

    A note with a rule under it is not, nor is a whole log written on one line with escaped line ends.
    """
    if len(text) > _MAX_HEADING_LENGTH or "\\n" in text:
        return False
    return markup != "-" or not ("\n" in text or text.endswith((".", "。")) or text.startswith("**"))


def _paragraphs(content: str, start: int, depth: int, shape: Shape) -> Iterator[Block]:
    """Yield a paragraph's blocks. Lines such as `**Owner:** Ines` are separate facts even with no bullet."""
    if "\n" not in content:
        yield Block(start, start + 1, _without_comments(content), shape, depth)
        return
    lines = [line.strip() for line in content.split("\n")]
    all_labelled = all(_LABELLED.match(line) for line in lines)
    cuts = [n for n, line in enumerate(lines) if n == 0 or all_labelled or _OPENS_A_FACT.match(line)]
    for first, end in zip(cuts, [*cuts[1:], len(lines)], strict=True):
        text = _without_comments(" ".join(lines[first:end]))
        yield Block(start + first, start + end, text, Shape.PARAGRAPH if first else shape, depth)


def _table_rows(tokens: Sequence["Token"], table: int, depth: int) -> Iterator[Block]:
    header: tuple[str, ...] = ()
    cells: list[str] = []
    for index in range(table, len(tokens)):
        token = tokens[index]
        if token.type == "table_close":
            return
        if token.type == "tr_open":
            cells, (start, end) = [], token.map or (0, 0)
        elif token.type == "inline":
            cells.append(_without_comments(token.content))
        elif token.type == "tr_close" and header:
            yield Block(start, end, f"| {' | '.join(cells)} |", Shape.ROW, depth, 0, header, tuple(cells))
        elif token.type == "tr_close":
            header = tuple(cells)


def _without_comments(text: str) -> str:
    return (re.sub(r"\s?<!--(?:(?!<!--).)*?-->", "", text) if "<!--" in text else text).strip()


@lru_cache(maxsize=1 << 14)
def _passage_ids(trail: tuple[Heading, ...], blocks: tuple[Block, ...]) -> list[str]:
    return [entry.id for entry in Passage(trail, [0] * len(blocks), [*blocks]).entries("", Kind.STABLE)]
