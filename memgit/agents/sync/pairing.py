"""Telling which nodes of a list became which in a later version of it."""

from collections import defaultdict, deque
from collections.abc import Sequence

from memgit.agents.sync.outline import Node
from memgit.memory.identity import normalise

_ALIKE = 0.5
# A larger rewrite counts as removals and additions, which loses nothing.
_MOST_COMPARISONS = 250_000


def pair(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """From each old node to the new one that is the same, or else is an edit of it in the same place."""
    pairs = same_nodes(old, new)
    arrived = _by_place(new, {node: node for node in pairs.values()})
    for place, departed in _by_place(old, pairs).items():
        pairs |= _edits(departed, arrived.get(place, []))
    return pairs


def same_nodes(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """Repeated nodes, such as two sections of one title, go first with those that have the same content."""
    pairs: dict[Node, Node] = {}
    for mark in (_content, lambda node: node.key):
        taken, waiting = set(pairs.values()), defaultdict[object, deque[Node]](deque)
        for node in (node for node in new if node not in taken):
            waiting[mark(node)].append(node)
        pairs |= {n: waiting[mark(n)].popleft() for n in old if n not in pairs and waiting[mark(n)]}
    return pairs


def _content(node: Node) -> object:
    return (node.key, *(child.key for child in node.children))


def _by_place(nodes: Sequence[Node], kept: dict[Node, Node]) -> dict[Node | None, list[Node]]:
    """The nodes that are not kept, by the kept one that they follow."""
    places, place = defaultdict(list), None
    for node in nodes:
        if node in kept:
            place = kept[node]
        else:
            places[place].append(node)
    return places


def _edits(departed: Sequence[Node], arrived: Sequence[Node]) -> dict[Node, Node]:
    if len(departed) * len(arrived) > _MOST_COMPARISONS:
        return {}
    words = {node: set(normalise(node.key.lstrip("#")).split()) for node in (*departed, *arrived)}
    below = {node: {other.key for other in node.descendants()} for node in words}

    def likeness(old: Node, new: Node) -> float:
        if new.text.startswith(f"{old.text}\n"):  # It only gained lines.
            return 1
        return max(_overlap(words[old], words[new]), _overlap(below[old], below[new]))

    scored = [
        (likeness(a, b), a, b)
        for a in departed
        for b in arrived
        if (a.shape, bool(a.level)) == (b.shape, bool(b.level))
    ]
    pairs, taken = {}, set[Node]()
    for score, before, after in sorted(scored, key=lambda row: -row[0]):
        if score >= _ALIKE and taken.isdisjoint((before, after)):
            pairs[before] = after
            taken |= {before, after}
    return pairs


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
