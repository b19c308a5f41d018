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

_LEAST_SIMILARITY = 1 / 3


class Line(NamedTuple):
    """A line of a file. It knows its file, so that it can be written again as the bytes that it was."""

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
        """The text to compare by: equal for two nodes that differ only in bullet, indent or wrapping."""
        if self.shape == Shape.CODE:
            return self.text
        return " ".join(_BULLET.sub("- ", self.text).split())

    @property
    def shape(self) -> Shape | None:
        return self.entry.shape if self.entry else None

    def descendants(self) -> Iterator["Node"]:
        """Yield every node below this one, in the order of the file."""
        for child in self.children:
            yield child
            yield from child.descendants()


def outline_of(document: Document) -> Node:
    """Return the root of a document's tree, which holds every line but the frontmatter.

    The root's `gap` is the blank lines that end the file.
    """
    nodes, ending = _split(document)
    ancestors = [Node(gap=ending)]
    for node in nodes:
        while len(ancestors) > 1 and not _holds(ancestors[-1], node):
            ancestors.pop()
        ancestors[-1].children.append(node)
        ancestors.append(node)
    return ancestors[0]


class EntryMerge:
    """The three-way merge of two outlines, whose result is `root`.

    A removal stands unless the other side changed what it removed. Whatever is added stays.
    """

    def __init__(self, base: Node, ours: Node, theirs: Node) -> None:
        self.conflicts: list[tuple[Node, Node]] = []
        """Entries that the two sides rewrote differently. `root` holds both versions."""
        self._removed = _removed_by_other(base, ours, theirs) | _removed_by_other(base, theirs, ours)
        children = self._children(base.children, ours.children, theirs.children)
        self.root = Node(gap=_merged_gap(base.gap, ours.gap, theirs.gap), children=children)

    def _children(self, base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
        """Merge three versions of a node's children.

        Each node of the result has a slot: the base node that it comes from, or itself if it is new.
        """
        in_ours, in_theirs = _pair(base, ours), _pair(base, theirs)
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
        """Return what becomes of a base node: nothing, one node, or both versions if they conflict."""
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
        self.conflicts.append((ours, theirs))
        return [replace(theirs, gap=gap, children=[]), replace(ours, gap=(), children=children)]

    def _survivor(self, old: Node, kept: Node) -> list[Node]:
        """Return what stays of a node that one side removed: whatever the other side changed in it."""
        children = self._children(old.children, kept.children, [])
        return [replace(kept, children=children)] if children or kept.key != old.key else []

    def _added(self, node: Node) -> list[Node]:
        """Return a node that is new in its place, without entries that the other side removed."""
        children = [kept for child in node.children for kept in self._added(child)]
        return [] if node in self._removed and not children else [replace(node, children=children)]

    @staticmethod
    def _lines(old: Node, ours: Node, theirs: Node) -> tuple[Line, ...]:
        """Merge a paragraph or code block line by line. Return () if both sides changed one line."""
        untouched = {line.text for line in (*ours.lines, *theirs.lines)}
        if not all(line.text in untouched for line in old.lines):
            return ()
        merge = EntryMerge(*(Node(children=[Node((line,)) for line in n.lines]) for n in (old, ours, theirs)))
        return () if merge.conflicts else tuple(node.lines[0] for node in merge.root.children)


def _holds(parent: Node, node: Node) -> bool:
    """Return whether `node` belongs under `parent`: its heading, its parent item or its table's head."""
    if parent.level:
        return not node.level or node.level > parent.level
    if parent.entry:
        return node.lines[0].number <= parent.entry.block_end
    return node.shape == Shape.ROW


def _split(document: Document) -> tuple[list[Node], tuple[Line, ...]]:
    """Return a document's nodes as a flat list, and the blank lines after the last."""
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


def _merged_gap(base: tuple[Line, ...], ours: tuple[Line, ...], theirs: tuple[Line, ...]) -> tuple[Line, ...]:
    """Return our blank lines, unless only their side changed how many there are."""
    return theirs if len(theirs) != len(base) == len(ours) else ours


def _removed_by_other(base: Node, side: Node, other: Node) -> set[Node]:
    """Return the entries that `side` only kept or moved, and that `other` took out of the file."""
    before, after, elsewhere = (
        Counter(node.key for node in root.descendants()) for root in (base, side, other)
    )
    gone = {key for key, copies in before.items() if after[key] <= copies and not elsewhere[key]}
    ids = {node.entry.id for node in base.descendants() if node.entry}
    return {node for node in side.descendants() if node.entry and node.entry.id in ids and node.key in gone}


def _without_duplicates(nodes: list[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
    """Drop the copy that arises when one side edits an entry into the words that the other added."""
    allowed = Counter(node.key for node in ours) | Counter(node.key for node in theirs)
    kept, copies = [], Counter[str]()
    for node in nodes:
        copies[node.key] += 1
        if copies[node.key] <= max(1, allowed[node.key]) or node.children or not node.entry:
            kept.append(node)
    return kept


def _without_list_gaps(nodes: list[Node], firsts: Sequence[Node]) -> Iterator[Node]:
    """Drop the blank line above an item that began a list on its side, and now follows another item."""
    for above, node in zip([None, *nodes], nodes, strict=False):
        follows_an_item = above and above.shape == node.shape == Shape.ITEM
        yield (
            replace(node, gap=()) if follows_an_item and any(node.lines == n.lines for n in firsts) else node
        )


def _interleaved(base: Sequence[Node], ours: list[Node], theirs: list[Node]) -> Iterator[Node]:
    """Yield the slots of both sides in our order, unless only their side changed the order.

    Where both added at one place, theirs comes first.
    """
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


def _pair(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """Map each old node to the new one that is the same, or else is an edit of it in the same place."""
    kept = _same_nodes(old, new)
    places = dict(_places(old, kept)) | dict(_places(new, {node: node for node in kept.values()}))
    matcher = Matcher(*([node for node in side if node in places] for side in (old, new)))
    # A node that only gained lines may share few of its words with what it has become.
    grown = {(places[node], node.lines[0].text): node for node in matcher.new if len(node.lines) > 1}
    extended = ((node, grown.get((places[node], node.lines[0].text))) for node in matcher.old)
    matcher.pair(
        (node, longer) for node, longer in extended if longer and longer.text.startswith(f"{node.text}\n")
    )
    matcher.pair_similar(
        lambda node: {below.key for below in node.descendants()}, _LEAST_SIMILARITY, places.get
    )
    matcher.pair_similar(lambda node: words_of(node.key.lstrip("#")), _LEAST_SIMILARITY, places.get)
    return kept | matcher.pairs


def _same_nodes(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """Map each old node to an equal new one. Among repeats, those with equal children pair first."""
    matcher = Matcher(old, new)
    matcher.pair_equal(lambda node: (node.key, *(child.key for child in node.children)))
    matcher.pair_equal(lambda node: node.key)
    return matcher.pairs


def _places(nodes: Sequence[Node], kept: Mapping[Node, Node]) -> Iterator[tuple[Node, Hashable]]:
    """Yield each node that is not in `kept` with its place: the kept node before it, and its shape."""
    follows = None
    for node in nodes:
        if node in kept:
            follows = kept[node]
        else:
            yield node, (follows, node.shape, bool(node.level))
