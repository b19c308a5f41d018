"""Telling which parts of one version became which of the next, for history, diff, sync and tune."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from typing import Generic, TypeVar

from memgit.memory.entry import Entry
from memgit.memory.identity import normalise

T = TypeVar("T", bound=Hashable)

_MIN_SHARED_WORDS = 0.6
_MAX_FEATURE_HOLDERS = 30
_MAX_COMPARED = 5


class Matcher(Generic[T]):
    """Pairs the parts of two versions in steps, the surest first. No part is in two pairs."""

    def __init__(self, old: Iterable[T], new: Iterable[T]) -> None:
        self.old, self.new = list(old), list(new)
        """The parts that are not paired yet."""
        self.pairs: dict[T, T] = {}

    def pair(self, offered: Iterable[tuple[T, T]]) -> list[tuple[T, T]]:
        """Make each offered pair of which both parts are still free, and return those."""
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
        """Pair the parts that have the same key, in their order. A key of None equals nothing."""
        waiting = defaultdict(list)
        for part in reversed(self.new if self.old else []):
            waiting[key(part)].append(part)
        waiting.pop(None, None)
        return self.pair((old, equal.pop()) for old in self.old if waiting and (equal := waiting[key(old)]))

    def pair_similar(
        self,
        features: Callable[[T], Set[str]],
        min_share: float,
        place: Callable[[T], Hashable] = lambda _: None,
    ) -> list[tuple[T, T]]:
        """Pair the parts in one place that have `min_share` of their features in common, best first.

        Only parts that share a rare feature are compared, so the work stays linear.
        """
        if not (self.old and self.new):
            return []
        new_features = [features(part) for part in self.new]
        holders: dict[Hashable, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, part in enumerate(self.new):
            nearby = holders[place(part)]
            for feature in new_features[position]:
                nearby[feature].append(position)
        scored = []
        for old in self.old:
            own, nearby = features(old), holders[place(old)]
            rare = (feature for feature in sorted(own) if len(nearby[feature]) <= _MAX_FEATURE_HOLDERS)
            sharing = Counter(p for feature in rare for p in nearby[feature])
            for position, _ in sharing.most_common(_MAX_COMPARED):
                share = len(own & new_features[position]) / len(own | new_features[position])
                if share >= min_share:
                    scored.append((share, old, self.new[position]))
        return self.pair((old, new) for _, old, new in sorted(scored, key=lambda row: -row[0]))


def pair_edited_entries(matcher: Matcher[Entry]) -> list[tuple[Entry, Entry]]:
    """Pair the entries that have the same text, then those that share most of their words."""
    return [
        *matcher.pair_equal(lambda entry: normalise(entry.text)),
        *matcher.pair_similar(lambda entry: words_of(entry.text), _MIN_SHARED_WORDS),
    ]


def words_of(text: str) -> set[str]:
    return set(normalise(text).split())
