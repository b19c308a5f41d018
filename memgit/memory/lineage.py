"""Telling which entries of one version became which of the next."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from memgit.memory.entry import Entry
from memgit.memory.identity import normalise

_LIGHT_EDIT = 0.6
_COMMON_WORD = 30


def pair_edits(departed: Iterable[Entry], arrived: Iterable[Entry]) -> list[tuple[Entry, Entry]]:
    """Pairs with the same text, then those that share most of their words. No entry is in two."""
    old = list(departed)
    new = list(arrived) if old else []
    by_text: dict[str, list[Entry]] = defaultdict(list)
    for entry in reversed(new):
        by_text[normalise(entry.text)].append(entry)
    pairs = [(entry, twins.pop()) for entry in old if (twins := by_text.get(normalise(entry.text)))]
    taken = {entry for pair in pairs for entry in pair}
    for _, before, after in _alike([e for e in old if e not in taken], [e for e in new if e not in taken]):
        if before not in taken and after not in taken:
            pairs.append((before, after))
            taken |= {before, after}
    return pairs


def _alike(old: list[Entry], new: list[Entry]) -> list[tuple[float, Entry, Entry]]:
    """Best first. Only entries that share an uncommon word are compared."""
    words = {entry: set(normalise(entry.text).split()) for entry in (*old, *new)} if old and new else {}
    holders: dict[str, list[int]] = defaultdict(list)
    for position, entry in enumerate(new if old else []):
        for word in words[entry]:
            holders[word].append(position)
    found = []
    for before in old if new else []:
        rare = [holders[word] for word in sorted(words[before]) if len(holders[word]) <= _COMMON_WORD]
        for position, _ in Counter(p for positions in rare for p in positions).most_common(3):
            after = new[position]
            share = len(words[before] & words[after]) / len(words[before] | words[after])
            if share >= _LIGHT_EDIT:
                found.append((share, before, after))
    return sorted(found, key=lambda pair: -pair[0])
