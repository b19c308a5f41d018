"""Entries indexed by keys, so that each is compared only with the few that could bear on it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from datetime import date
from functools import cache, cached_property
from itertools import islice
from operator import itemgetter
from typing import Protocol, TypeVar

from memgit.judge.rules.outdating import may_report_done
from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.language.terms import terms
from memgit.language.values import comparable, shape_of, value_words
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

Keys = Callable[[Reading], Iterable[Hashable]]
T = TypeVar("T")

# An entry meets only this many of the newest under one key, which keeps the work linear.
_MOST_PER_KEY = 40


class CachedFor(Protocol):
    def __call__(self, entry: Entry, read: Callable[[Entry], T], /) -> T: ...


class EntryIndex:
    """Each way of filing is done on first use, since most runs need few of them."""

    def __init__(
        self,
        entries: Iterable[Entry],
        read: Callable[[Entry], Reading],
        recency: Callable[[Entry], tuple[date, str, int]],
        cached_for: CachedFor | None = None,
    ) -> None:
        self._entries, self._read, self._recency = [*entries], read, cache(recency)
        self._usual_keys = cached_for and cache(lambda entry: cached_for(entry, read_usual_keys))
        self._holders, self._newest = cache(self._file), cache(self._find_newest)
        self._sections = cache(self._split_file)

    def sharing(self, entry: Entry, keys: Keys) -> list[Entry]:
        """The others that have one of the entry's own keys."""
        return [other for other in self.under(self.keys_of(entry, keys), keys) if other is not entry]

    def keys_of(self, entry: Entry, keys: Keys) -> Collection[Hashable]:
        if self._usual_keys and keys in _USUAL:
            return self._usual_keys(entry)[_USUAL.index(keys)]
        return [*keys(self._read(entry))]

    def under(self, sought: Iterable[Hashable], keys: Keys) -> list[Entry]:
        return [entry for key in sought for entry in self._newest(key, keys)]

    def reports_with(self, needed: frozenset[str]) -> list[Entry]:
        """The newest entries that have all those terms, and may report something done."""
        holders = sorted((self._holders(by_term).get(term, []) for term in needed), key=len)
        having = (e for e in holders[0] if needed.issubset(self.keys_of(e, by_term))) if holders else ()
        newest_first = sorted(having, key=self._recency, reverse=True)
        return [*islice((e for e in newest_first if may_report_done(self._read(e))), _MOST_PER_KEY)]

    def beside(self, entry: Entry) -> list[Entry]:
        """The others under the same headings and parents."""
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
        holders = self._holders(keys).get(_as_text(key) if self._usual_keys and keys in _USUAL else key, ())
        return sorted(holders, key=self._recency, reverse=True)[:_MOST_PER_KEY]

    def _file(self, keys: Keys) -> Mapping[Hashable, list[Entry]]:
        holders = defaultdict(list)
        found: Iterable[Collection[Hashable]] = (self.keys_of(entry, keys) for entry in self._entries)
        if self._usual_keys and keys in _USUAL:  # The same, without a call of Python's for each entry.
            found = map(itemgetter(_USUAL.index(keys)), map(self._usual_keys, self._entries))
        for entry, own in zip(self._entries, found, strict=True):
            for key in own:
                holders[key].append(entry)
        return holders


def by_wording(fact: Reading) -> Iterator[Hashable]:
    yield fact.wording


def by_name(fact: Reading) -> set[Hashable]:
    if not (stated := fact.assignment):
        return set()
    names = {stated.name | about for about in (fact.subject, fact.nearest_subject, fact.subject | fact.scope)}
    return {stated.name, *names}


def by_old_value(fact: Reading) -> tuple[str, ...]:
    return value_words(fact.assignment.old) if fact.assignment else ()


def curated_by_head(fact: Reading) -> Iterator[Hashable]:
    if fact.entry.file_kind != Kind.LOG and fact.assignment:
        yield fact.assignment.head


def by_shape(fact: Reading) -> Iterator[str]:
    if fact.assignment and (shape := shape_of(fact.assignment.value)):
        yield ", ".join(comparable(shape))


def by_opening(fact: Reading) -> Iterator[Hashable]:
    opening = terms(" ".join(fact.words[:6]))
    yield tuple(opening[:2])
    if len(fact.words) > 2 and not lexicon.COPULAS.phrases.isdisjoint(fact.words[1:3]):
        yield tuple(opening[:1])


def by_term(fact: Reading) -> frozenset[str]:
    return fact.terms


def news_by_term(fact: Reading) -> frozenset[str]:
    return fact.terms if fact.is_news else frozenset()


# Every dream and every full check files all logs in these ways.
_USUAL: tuple[Keys, ...] = (
    by_wording,
    by_name,
    by_old_value,
    by_shape,
    curated_by_head,
    by_term,
)


def read_usual_keys(entry: Entry) -> list[list[str]]:
    """The reading is not kept: few entries are ever compared, and all the readings would fill the RAM."""
    fact = Reading(entry)
    return [sorted([key if isinstance(key, str) else _as_text(key) for key in keys(fact)]) for keys in _USUAL]


def _as_text(key: Hashable) -> str:
    """A key is a term, or a set or tuple of them."""
    if isinstance(key, frozenset):
        return "\0".join(sorted(key))
    return "\0".join(key) if isinstance(key, tuple) else str(key)
