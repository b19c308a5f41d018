"""Entries filed under keys, so that each meets only the few that could bear on it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from memgit.judge.rules.completion import may_report_done
from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.language.terms import terms
from memgit.language.values import value_words
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

Keys = Callable[[Reading], Iterable[Hashable]]

# An entry meets only this many of the newest under one key, which keeps the work linear.
_MOST_PER_KEY = 40


class Filing:
    """Each way of filing is done on first use, since most runs need few of them."""

    def __init__(self, newest_first: Sequence[Entry], read: Callable[[Entry], Reading]) -> None:
        self._entries, self._read = newest_first, read
        self._holders = cache(self._file)

    def sharing(self, entry: Entry, keys: Keys) -> list[Entry]:
        """The others that have one of the entry's own keys."""
        return [other for other in self.under(keys(self._read(entry)), keys) if other is not entry]

    def under(self, sought: Iterable[Hashable], keys: Keys) -> list[Entry]:
        holders = self._holders(keys)
        return [entry for key in sought for entry in holders.get(key, ())[:_MOST_PER_KEY]]

    def _file(self, keys: Keys) -> Mapping[Hashable, list[Entry]]:
        holders = defaultdict(list)
        for entry in self._entries:
            for key in keys(self._read(entry)):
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


def by_section(fact: Reading) -> Iterator[Hashable]:
    yield fact.entry.path, fact.entry.headings, fact.entry.parents


def by_opening(fact: Reading) -> Iterator[Hashable]:
    opening = terms(" ".join(fact.words[:6]))
    yield tuple(opening[:2])
    if len(fact.words) > 2 and not lexicon.COPULAS.phrases.isdisjoint(fact.words[1:3]):
        yield tuple(opening[:1])


def by_term(fact: Reading) -> frozenset[str]:
    return fact.terms


def news_by_term(fact: Reading) -> frozenset[str]:
    return fact.terms if fact.is_news else frozenset()


def reports_by_term(fact: Reading) -> frozenset[str]:
    return fact.terms if may_report_done(fact) else frozenset()
