"""Telling which parts of one version became which of the next, for history, diff, sync and tune."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from typing import Generic, TypeVar

from memgit.memory.entry import Entry
from memgit.memory.identity import normalise

T = TypeVar("T", bound=Hashable)

_LIGHT_EDIT = 0.6
_COMMON_MARK = 30
_MOST_COMPARED = 5


class Matcher(Generic[T]):
    """Pairs the parts of two versions in steps, the surest first. No part is in two pairs."""

    def __init__(self, old: Iterable[T], new: Iterable[T]) -> None:
        self.old, self.new = list(old), list(new)
        """The parts that are not paired yet."""
        self.pairs: dict[T, T] = {}

    def pair(self, offered: Iterable[tuple[T, T]]) -> list[tuple[T, T]]:
        """Each offered pair of which both parts are still free."""
        pairs, taken = [], set[T]()
        for pair in offered:
            if taken.isdisjoint(pair):
                pairs.append(pair)
                taken.update(pair)
        self.old = [part for part in self.old if part not in taken]
        self.new = [part for part in self.new if part not in taken]
        self.pairs.update(pairs)
        return pairs

    def pair_equal(self, key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
        """The parts with one key, in their order. A key of None equals nothing."""
        waiting = defaultdict(list)
        for part in reversed(self.new if self.old else []):
            waiting[key(part)].append(part)
        waiting.pop(None, None)
        return self.pair((old, twins.pop()) for old in self.old if waiting and (twins := waiting[key(old)]))

    def pair_similar(
        self, marks: Callable[[T], Set[str]], least: float, place: Callable[[T], Hashable] = lambda _: None
    ) -> list[tuple[T, T]]:
        """The parts in one place that have at least that share of their marks in common, best first.

        Only parts that share an uncommon mark are compared, so the work stays linear.
        """
        if not (self.old and self.new):
            return []
        new_marks = [marks(part) for part in self.new]
        holders: dict[Hashable, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, part in enumerate(self.new):
            nearby = holders[place(part)]
            for mark in new_marks[position]:
                nearby[mark].append(position)
        scored = []
        for old in self.old:
            own, nearby = marks(old), holders[place(old)]
            sharing = Counter(p for m in sorted(own) if len(nearby[m]) <= _COMMON_MARK for p in nearby[m])
            for position, _ in sharing.most_common(_MOST_COMPARED):
                share = len(own & new_marks[position]) / len(own | new_marks[position])
                if share >= least:
                    scored.append((share, old, self.new[position]))
        return self.pair((old, new) for _, old, new in sorted(scored, key=lambda row: -row[0]))


def pair_edited_entries(matcher: Matcher[Entry]) -> list[tuple[Entry, Entry]]:
    """The entries with the same text, then those that share most of their words."""
    return [
        *matcher.pair_equal(lambda entry: normalise(entry.text)),
        *matcher.pair_similar(lambda entry: words_of(entry.text), _LIGHT_EDIT),
    ]


def words_of(text: str) -> set[str]:
    return set(normalise(text).split())
