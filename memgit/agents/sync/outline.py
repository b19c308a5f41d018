"""A markdown file as a tree of headings and entries, and the three-way merge of such trees."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape, extent
from memgit.memory.matching import Matcher, words_of
from memgit.memory.text import TextFile

_BULLET = regex(r"^\s*(?:[-*+•]|\d+[.)])\s")


class Line(NamedTuple):
    """It knows its file, so that it can be written again as the bytes that it was."""

    file: TextFile
    number: int

    @property
    def text(self) -> str:
        return self.file.lines[self.number - 1]


@dataclass(eq=False)
class Node:
    """An entry with the markers above it, a heading, a table's head, or a line that is none of these."""

    lines: tuple[Line, ...] = ()
    gap: tuple[Line, ...] = ()
    """The blank lines above it, and any delimiter."""
    level: int = 0
    """Above 0 for a heading."""
    entry: Entry | None = None
    children: list["Node"] = field(default_factory=list)
    is_parted: bool = False
    """Whether a delimiter, or the start of its file, stands above it."""

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def key(self) -> str:
        """Equal for two nodes that differ only in bullet, indent or wrapping."""
        if self.shape == Shape.CODE:
            return self.text
        return " ".join(_BULLET.sub("- ", self.text).split())

    @property
    def shape(self) -> Shape | None:
        return self.entry.shape if self.entry else None

    def descendants(self) -> Iterator["Node"]:
        """In the order of the file."""
        for child in self.children:
            yield child
            yield from child.descendants()


def outline_of(document: Document) -> Node:
    """The root, whose `gap` is the blank lines that end the file. Frontmatter is left out."""
    nodes, ending = _split(document)
    trail = [Node(gap=ending)]
    for node in nodes:
        while len(trail) > 1 and not _holds(trail[-1], node):
            trail.pop()
        trail[-1].children.append(node)
        trail.append(node)
    return trail[0]


def _holds(parent: Node, node: Node) -> bool:
    if parent.level:
        return not node.level or node.level > parent.level
    if parent.entry:
        return node.lines[0].number <= parent.entry.block_end
    return node.shape == Shape.ROW


def _split(document: Document) -> tuple[list[Node], tuple[Line, ...]]:
    entries = {entry.line: entry for entry in document.entries}
    marked = {extent(document.lines, entry)[0]: entry for entry in document.entries}
    levels = {heading.line: heading.level for heading in document.headings}
    heads = {e.line - 2 for e in document.entries if e.shape == Shape.ROW and e.line - 1 not in entries}
    nodes, gap, number = list[Node](), list[Line](), len(document.frontmatter.lines) + 1
    while number <= len(document.lines):
        end, text = number, document.lines[number - 1]
        if entry := marked.get(number) or entries.get(number):
            end = entry.end_line
        elif number in heads or (number in levels and not text.lstrip(" >").startswith("#")):
            end += 1  # The line under a table's head, or under a setext heading.
        if text.strip() not in ("", document.delimiter):
            lines = tuple(Line(document.file, n) for n in range(number, end + 1))
            is_parted = not nodes or any(line.text.strip() for line in gap)
            nodes.append(Node(lines, tuple(gap), levels.get(number, 0), entry, is_parted=is_parted))
            gap = []
        else:
            gap += [Line(document.file, n) for n in range(number, end + 1)]
        number = end + 1
    return nodes, tuple(gap)


class EntryMerge:
    """A removal stands unless the other side changed what it removed. Whatever is added stays."""

    def __init__(self, base: Node, ours: Node, theirs: Node) -> None:
        self.rivals: list[tuple[Node, Node]] = []
        """Entries that the two sides rewrote differently. `root` holds both versions."""
        self._moved_in_vain = _removed_by_other(base, ours, theirs) | _removed_by_other(base, theirs, ours)
        children = self._children(base.children, ours.children, theirs.children)
        self.root = Node(gap=_merged_gap(base.gap, ours.gap, theirs.gap), children=children)

    def _children(self, base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
        """Each node of the result has a slot: the base node that it comes from, or itself if it is new."""
        in_ours, in_theirs = pair(base, ours), pair(base, theirs)
        slots = {new: old for pairs in (in_ours, in_theirs) for old, new in pairs.items()}
        filled = {old: self._merged(old, in_ours.get(old), in_theirs.get(old)) for old in base}
        our_new, their_new = ([node for node in side if node not in slots] for side in (ours, theirs))
        twins = _same_nodes(our_new, their_new)
        slots |= {twin: node for node, twin in twins.items()}
        for node in (*our_new, *their_new):
            if node in twins:
                filled[node] = [
                    replace(node, children=self._children([], node.children, twins[node].children))
                ]
            elif node not in slots:
                filled[node] = self._added(node)
        order = _interleaved(base, *([slots.get(node, node) for node in side] for side in (ours, theirs)))
        nodes = _without_duplicates([node for slot in order for node in filled[slot]], ours, theirs)
        # What followed a heading would fall under it, and so would a deeper heading.
        nodes.sort(key=lambda node: (bool(node.level), -node.level))
        return [*_without_list_gaps(nodes, [node for node in (*ours[:1], *theirs[:1]) if node not in slots])]

    def _merged(self, old: Node, ours: Node | None, theirs: Node | None) -> list[Node]:
        if not (ours and theirs):
            return self._survivor(old, kept) if (kept := ours or theirs) else []
        children = self._children(old.children, ours.children, theirs.children)
        gap = _merged_gap(old.gap, ours.gap, theirs.gap)
        if theirs.key in (old.key, ours.key) and ours.text != old.text:
            return [replace(ours, gap=gap, children=children)]
        if ours.key == old.key:
            return [replace(ours if theirs.text == old.text else theirs, gap=gap, children=children)]
        if lines := self._lines(old, ours, theirs):
            return [replace(ours, lines=lines, gap=gap, children=children)]
        self.rivals.append((ours, theirs))
        return [replace(theirs, gap=gap, children=[]), replace(ours, gap=(), children=children)]

    def _survivor(self, old: Node, kept: Node) -> list[Node]:
        """Of a node that one side removed: what the other side changed in it, under its heading or parent."""
        children = self._children(old.children, kept.children, [])
        return [replace(kept, children=children)] if children or kept.key != old.key else []

    def _added(self, node: Node) -> list[Node]:
        children = [kept for child in node.children for kept in self._added(child)]
        return [] if node in self._moved_in_vain and not children else [replace(node, children=children)]

    @staticmethod
    def _lines(old: Node, ours: Node, theirs: Node) -> tuple[Line, ...]:
        """A paragraph or code block of which each line is left alone by one side at least."""
        untouched = {line.text for line in (*ours.lines, *theirs.lines)}
        if not all(line.text in untouched for line in old.lines):
            return ()
        merge = EntryMerge(*(Node(children=[Node((line,)) for line in n.lines]) for n in (old, ours, theirs)))
        return () if merge.rivals else tuple(node.lines[0] for node in merge.root.children)


def _merged_gap(base: tuple[Line, ...], ours: tuple[Line, ...], theirs: tuple[Line, ...]) -> tuple[Line, ...]:
    """Our blank lines, unless only they changed how many there are."""
    return theirs if len(theirs) != len(base) == len(ours) else ours


def _removed_by_other(base: Node, side: Node, other: Node) -> set[Node]:
    """The entries that `side` merely kept, wherever it put them, and that `other` took out of the file."""
    before, after, elsewhere = (
        Counter(node.key for node in root.descendants()) for root in (base, side, other)
    )
    gone = {key for key, copies in before.items() if after[key] <= copies and not elsewhere[key]}
    ids = {node.entry.id for node in base.descendants() if node.entry}
    return {node for node in side.descendants() if node.entry and node.entry.id in ids and node.key in gone}


def _without_duplicates(nodes: list[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
    """One side may have edited an entry into the very words that the other side added."""
    room = Counter(node.key for node in ours) | Counter(node.key for node in theirs)
    kept, copies = [], Counter[str]()
    for node in nodes:
        copies[node.key] += 1
        if copies[node.key] <= max(1, room[node.key]) or node.children or not node.entry:
            kept.append(node)
    return kept


def _without_list_gaps(nodes: list[Node], firsts: Sequence[Node]) -> Iterator[Node]:
    """An item that opened a list on its side brings no blank line into the middle of the merged list."""
    for above, node in zip([None, *nodes], nodes, strict=False):
        has_slipped = above and above.shape == node.shape == Shape.ITEM
        yield replace(node, gap=()) if has_slipped and any(node.lines == n.lines for n in firsts) else node


def _interleaved(base: Sequence[Node], ours: list[Node], theirs: list[Node]) -> Iterator[Node]:
    """Our order, unless only they changed it. Where both added at one place, theirs comes first."""
    shared = set(ours) & set(theirs) & set(base)
    if [slot for slot in ours if slot in shared] == [slot for slot in base if slot in shared]:
        main, other = theirs, ours
    else:
        main, other = ours, theirs
    placed, before, waiting = set(main), defaultdict[Node | None, list[Node]](list), list[Node]()
    for slot in other:
        if slot in placed:
            before[slot], waiting = waiting, []
        else:
            waiting.append(slot)
    for slot in main:
        yield from (*before[slot], slot)
    yield from waiting


_ALIKE = 1 / 3


def pair(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """From each old node to the new one that is the same, or else is an edit of it in the same place."""
    kept = _same_nodes(old, new)
    places = dict(_places(old, kept)) | dict(_places(new, {node: node for node in kept.values()}))
    matcher = Matcher(*([node for node in side if node in places] for side in (old, new)))
    # A node that only gained lines may share few of its words with what it has become.
    grown = {(places[node], node.lines[0].text): node for node in matcher.new if len(node.lines) > 1}
    heirs = ((node, grown.get((places[node], node.lines[0].text))) for node in matcher.old)
    matcher.pair((node, heir) for node, heir in heirs if heir and heir.text.startswith(f"{node.text}\n"))
    matcher.pair_similar(lambda node: {below.key for below in node.descendants()}, _ALIKE, places.get)
    matcher.pair_similar(lambda node: words_of(node.key.lstrip("#")), _ALIKE, places.get)
    return kept | matcher.pairs


def _same_nodes(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """Repeated nodes, such as two sections of one title, go first with those that have the same content."""
    matcher = Matcher(old, new)
    matcher.pair_equal(lambda node: (node.key, *(child.key for child in node.children)))
    matcher.pair_equal(lambda node: node.key)
    return matcher.pairs


def _places(nodes: Sequence[Node], kept: Mapping[Node, Node]) -> Iterator[tuple[Node, Hashable]]:
    """Each node that is not kept, with its shape and the kept one that it follows."""
    follows = None
    for node in nodes:
        if node in kept:
            follows = kept[node]
        else:
            yield node, (follows, node.shape, bool(node.level))
