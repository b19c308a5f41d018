"""Entries indexed by keys, so that each is compared only with the few that could bear on it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from datetime import date
from functools import cache, cached_property
from itertools import islice
from operator import itemgetter
from typing import Protocol, TypeVar

from memgit import lexicon
from memgit.judge.rules.outdating import may_report_done
from memgit.language.reading import Reading
from memgit.language.terms import terms
from memgit.language.values import comparable, shape_of, value_words
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

Keys = Callable[[Reading], Iterable[Hashable]]
"""Gives the keys under which one index holds an entry, as the `by_` functions below do."""
T = TypeVar("T")

# An entry is compared with only this many of the newest under one key, which keeps the work linear.
_MOST_PER_KEY = 40


class CachedFor(Protocol):
    """The type of `Memory.cached_for`, which keeps on disk what `read` gives for an entry."""

    def __call__(self, entry: Entry, read: Callable[[Entry], T], /) -> T: ...


class EntryIndex:
    """One index of the entries for each `Keys` function, built on first use since most runs need few."""

    def __init__(
        self,
        entries: Iterable[Entry],
        read: Callable[[Entry], Reading],
        recency: Callable[[Entry], tuple[date, str, int]],
        cached_for: CachedFor | None = None,
    ) -> None:
        self._entries, self._read, self._recency = [*entries], read, cache(recency)
        self._cached_keys = cached_for and cache(lambda entry: cached_for(entry, read_cached_keys))
        self._by_key, self._newest = cache(self._build), cache(self._find_newest)
        self._sections = cache(self._split_file)

    def sharing(self, entry: Entry, keys: Keys) -> list[Entry]:
        """Return the newest other entries that have one of the entry's keys."""
        return [other for other in self.under(self.keys_of(entry, keys), keys) if other is not entry]

    def keys_of(self, entry: Entry, keys: Keys) -> Collection[Hashable]:
        if self._cached_keys and keys in _CACHED:
            return self._cached_keys(entry)[_CACHED.index(keys)]
        return [*keys(self._read(entry))]

    def under(self, sought: Iterable[Hashable], keys: Keys) -> list[Entry]:
        """Return the newest entries under each of the `sought` keys."""
        return [entry for key in sought for entry in self._newest(key, keys)]

    def having(self, needed: frozenset[str]) -> list[Entry]:
        """Return the entries that have all the `needed` terms, newest first."""
        fewest = min((self._by_key(by_term).get(term, []) for term in needed), key=len, default=[])
        having = (entry for entry in fewest if needed.issubset(self.keys_of(entry, by_term)))
        return sorted(having, key=self._recency, reverse=True)

    def reports_with(self, needed: frozenset[str]) -> list[Entry]:
        """Return the newest entries that have all the `needed` terms, and may report something done."""
        return [*islice((e for e in self.having(needed) if may_report_done(self._read(e))), _MOST_PER_KEY)]

    def beside(self, entry: Entry) -> list[Entry]:
        """Return the other entries under the same headings and parents."""
        section = self._sections(entry.path).get((entry.headings, entry.parents), ())
        return [other for other in section[:_MOST_PER_KEY] if other is not entry]

    @cached_property
    def _files(self) -> Mapping[str, list[Entry]]:
        files = defaultdict(list)
        for entry in self._entries:
            files[entry.path].append(entry)
        return files

    def _split_file(self, path: str) -> Mapping[Hashable, list[Entry]]:
        sections: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in sorted(self._files.get(path, ()), key=self._recency, reverse=True):
            sections[entry.headings, entry.parents].append(entry)
        return sections

    def _find_newest(self, key: Hashable, keys: Keys) -> list[Entry]:
        found = self._by_key(keys).get(_as_text(key) if self._cached_keys and keys in _CACHED else key, ())
        return sorted(found, key=self._recency, reverse=True)[:_MOST_PER_KEY]

    def _build(self, keys: Keys) -> Mapping[Hashable, list[Entry]]:
        by_key = defaultdict(list)
        found: Iterable[Collection[Hashable]] = (self.keys_of(entry, keys) for entry in self._entries)
        if self._cached_keys and keys in _CACHED:  # The same, but with no Python call for each entry.
            found = map(itemgetter(_CACHED.index(keys)), map(self._cached_keys, self._entries))
        for entry, own in zip(self._entries, found, strict=True):
            for key in own:
                by_key[key].append(entry)
        return by_key


def by_wording(reading: Reading) -> Iterator[Hashable]:
    yield reading.wording


def by_name(reading: Reading) -> set[Hashable]:
    if not (stated := reading.assignment):
        return set()
    subjects = (reading.subject, reading.nearest_subject, reading.subject | reading.scope)
    return {stated.name, *(stated.name | subject for subject in subjects)}


def by_old_value(reading: Reading) -> tuple[str, ...]:
    return value_words(reading.assignment.old) if reading.assignment else ()


def curated_by_head(reading: Reading) -> Iterator[Hashable]:
    if reading.entry.file_kind != Kind.LOG and reading.assignment:
        yield reading.assignment.head


def by_shape(reading: Reading) -> Iterator[str]:
    if reading.assignment and (shape := shape_of(reading.assignment.value)):
        yield ", ".join(comparable(shape))


def by_opening(reading: Reading) -> Iterator[Hashable]:
    opening = terms(" ".join(reading.words[:6]))
    yield tuple(opening[:2])
    if len(reading.words) > 2 and not lexicon.COPULAS.phrases.isdisjoint(reading.words[1:3]):
        yield tuple(opening[:1])


def by_term(reading: Reading) -> frozenset[str]:
    return reading.terms


def news_by_term(reading: Reading) -> frozenset[str]:
    return reading.terms if reading.is_news else frozenset()


# Every dream and every full check indexes all logs by these, so they are cached on disk.
_CACHED: tuple[Keys, ...] = (by_wording, by_name, by_old_value, by_shape, curated_by_head, by_term)


def read_cached_keys(entry: Entry) -> list[list[str]]:
    """Return the entry's keys for each cached index, as text.

    The reading is not kept: few entries are ever compared, and all the readings would fill the RAM.
    """
    reading = Reading(entry)
    found = (keys(reading) for keys in _CACHED)
    return [sorted([key if isinstance(key, str) else _as_text(key) for key in own]) for own in found]


def _as_text(key: Hashable) -> str:
    """Return a key, which is a term or a set or tuple of terms, as one string."""
    if isinstance(key, tuple):
        return "\0".join(key)
    return "\0".join(sorted(key)) if isinstance(key, frozenset) else str(key)
