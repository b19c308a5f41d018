"""The three-way merge of two outlines, entry by entry."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memgit.agents.sync.outline import Line, Node
from memgit.agents.sync.pairing import pair, same_nodes
from memgit.memory.entry import Shape


class EntryMerge:
    """A removal stands unless the other side changed what it removed. Whatever is added stays."""

    def __init__(self, base: Node, ours: Node, theirs: Node) -> None:
        self.rivals: list[tuple[Node, Node]] = []
        """Entries that the two sides rewrote differently. `root` holds both versions."""
        self._moved_in_vain = _moved_in_vain(base, ours, theirs) | _moved_in_vain(base, theirs, ours)
        children = self._children(base.children, ours.children, theirs.children)
        self.root = Node(gap=_merged_gap(base.gap, ours.gap, theirs.gap), children=children)

    def _children(self, base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
        """Each node of the result has a slot: the base node that it comes from, or itself if it is new."""
        in_ours, in_theirs = pair(base, ours), pair(base, theirs)
        slots = {new: old for pairs in (in_ours, in_theirs) for old, new in pairs.items()}
        filled = {old: self._merged(old, in_ours.get(old), in_theirs.get(old)) for old in base}
        our_new, their_new = ([node for node in side if node not in slots] for side in (ours, theirs))
        twins = same_nodes(our_new, their_new)
        slots |= {twin: node for node, twin in twins.items()}
        for node in (*our_new, *their_new):
            if node in twins:
                filled[node] = [
                    replace(node, children=self._children([], node.children, twins[node].children))
                ]
            elif node not in slots:
                filled[node] = self._added(node)
        order = _interleaved(base, *([slots.get(node, node) for node in side] for side in (ours, theirs)))
        nodes = _without_echoes([node for slot in order for node in filled[slot]], ours, theirs)
        # What followed a heading would fall under it, and so would a deeper heading.
        nodes.sort(key=lambda node: (bool(node.level), -node.level))
        return [*_closed_up(nodes, [node for node in (*ours[:1], *theirs[:1]) if node not in slots])]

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


def _moved_in_vain(base: Node, side: Node, other: Node) -> set[Node]:
    """The entries that `side` merely kept, wherever it put them, and that `other` took out of the file."""
    before, after, elsewhere = (
        Counter(node.key for node in root.descendants()) for root in (base, side, other)
    )
    gone = {key for key, copies in before.items() if after[key] <= copies and not elsewhere[key]}
    ids = {node.entry.id for node in base.descendants() if node.entry}
    return {node for node in side.descendants() if node.entry and node.entry.id in ids and node.key in gone}


def _without_echoes(nodes: list[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[Node]:
    """One side may have edited an entry into the very words that the other side added."""
    room = Counter(node.key for node in ours) | Counter(node.key for node in theirs)
    kept, copies = [], Counter[str]()
    for node in nodes:
        copies[node.key] += 1
        if copies[node.key] <= max(1, room[node.key]) or node.children or not node.entry:
            kept.append(node)
    return kept


def _closed_up(nodes: list[Node], firsts: Sequence[Node]) -> Iterator[Node]:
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
