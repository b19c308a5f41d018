"""The steps in which the nodes of a list are matched with those of a later version of it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from memgit.agents.sync.outline import Node
from memgit.memory.lineage import Matcher, words_of

_ALIKE = 1 / 3


def pair(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """From each old node to the new one that is the same, or else is an edit of it in the same place."""
    kept = same_nodes(old, new)
    places = dict(_places(old, kept)) | dict(_places(new, {node: node for node in kept.values()}))
    matcher = Matcher(*([node for node in side if node in places] for side in (old, new)))
    # A node that only gained lines may share few of its words with what it has become.
    grown = {(places[node], node.lines[0].text): node for node in matcher.new if len(node.lines) > 1}
    heirs = ((node, grown.get((places[node], node.lines[0].text))) for node in matcher.old)
    matcher.take((node, heir) for node, heir in heirs if heir and heir.text.startswith(f"{node.text}\n"))
    matcher.take_alike(lambda node: {below.key for below in node.descendants()}, _ALIKE, places.get)
    matcher.take_alike(lambda node: words_of(node.key.lstrip("#")), _ALIKE, places.get)
    return kept | matcher.pairs


def same_nodes(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """Repeated nodes, such as two sections of one title, go first with those that have the same content."""
    matcher = Matcher(old, new)
    matcher.take_equal(lambda node: (node.key, *(child.key for child in node.children)))
    matcher.take_equal(lambda node: node.key)
    return matcher.pairs


def _places(nodes: Sequence[Node], kept: Mapping[Node, Node]) -> Iterator[tuple[Node, Hashable]]:
    """Each node that is not kept, with its shape and the kept one that it follows."""
    follows = None
    for node in nodes:
        if node in kept:
            follows = kept[node]
        else:
            yield node, (follows, node.shape, bool(node.level))
