"""How the entries of a collection bear on one another, found without comparing all pairs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import date
from functools import cache, cached_property
from typing import NamedTuple

from memgit.judge.rules import vocabulary
from memgit.judge.rules.announcements import Removal, Switch
from memgit.judge.rules.compare import Comparison, Fact, Ground, Relation, compare_facts
from memgit.judge.rules.sameness import same_subject
from memgit.language.tasks import TaskState
from memgit.language.terms import topic_terms
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

# An entry meets only this many of the newest that share a key with it, which keeps the work linear.
_MOST_PER_KEY = 40
_SERIES = 3


class Replacement(NamedTuple):
    newer: Entry
    ground: Ground


class Relations:
    """`day` gives the date that an entry speaks from: when it was written, restated or confirmed.

    An entry that `is_imported` may be older than its date, so it contradicts a log instead of replacing it.
    """

    def __init__(
        self,
        entries: Iterable[Entry],
        day: Callable[[Entry], date],
        is_imported: Callable[[str], bool] = lambda entry_id: False,
    ) -> None:
        self._is_imported = is_imported
        self.day = cache(day)
        self.fact = cache(Fact)
        self._compared = cache(self._compare_with_others)
        self._newest_first = sorted(entries, key=self.recency, reverse=True)
        self._holders = self._filed(_filed_under)

    @cached_property
    def _reports(self) -> Mapping[Hashable, list[Entry]]:
        """By term. Only an open task asks, and most recalls meet none."""
        return self._filed(lambda fact: fact.terms if fact.may_report_done else ())

    def _filed(self, keys: Callable[[Fact], Iterable[Hashable]]) -> Mapping[Hashable, list[Entry]]:
        holders = defaultdict(list)
        for entry in self._newest_first:
            for key in keys(self.fact(entry)):
                holders[key].append(entry)
        return holders

    def duplicates(self, entry: Entry) -> list[Entry]:
        """The entries that say the same, newest first. `entry` need not be in the collection."""
        fact = self.fact(entry)
        alike = self._holders.get(("wording", fact.wording), ())[:_MOST_PER_KEY]
        return [other for other in alike if other is not entry and same_subject(fact, self.fact(other))]

    def agreeing(self, entry: Entry) -> list[Entry]:
        """Its duplicates, and the entries that give the same value in other words."""
        return self._with(entry, Relation.SAME, Relation.AGREES)

    def echoes(self, entry: Entry) -> list[Entry]:
        """Newer entries in the same sentence frame that may or may not outdate it, newest first."""
        alike = self._with(entry, Relation.ECHOES, Relation.REPLACES)
        return [other for other in alike if self.recency(other) > self.recency(entry)]

    def replacement(self, entry: Entry) -> Replacement | None:
        """The newest entry that outdates `entry`, unless something newer still says that it holds."""
        held = max(map(self.day, (entry, *self.agreeing(entry))))
        for other, ground in self._rivals(entry):
            if self._has_no_order(other, entry):
                continue
            if self.day(other) > held or (self.day(other) == held and self._follows(other, entry, ground)):
                return Replacement(other, ground)
        return None

    def contradictions(self, entry: Entry) -> list[Entry]:
        """Entries with another value for the same thing, where neither is clearly newer."""
        if self.replacement(entry):
            return []
        rivals = (other for other, ground in self._rivals(entry) if ground.is_mutual)
        unordered = (o for o in rivals if self.day(o) == self.day(entry) or self._has_no_order(entry, o))
        return [other for other in unordered if not self.replacement(other)]

    def _has_no_order(self, curated: Entry, logged: Entry) -> bool:
        if logged.file_kind != Kind.LOG or curated.file_kind == Kind.LOG or not self._is_imported(curated.id):
            return False
        restated = (other for other in self.agreeing(curated) if other.file_kind == Kind.LOG)
        return all(self.day(other) <= self.day(logged) for other in restated)

    def _with(self, entry: Entry, *relations: Relation) -> list[Entry]:
        return [other for other, comparison in self._compared(entry) if comparison.relation in relations]

    def _compare_with_others(self, entry: Entry) -> list[tuple[Entry, Comparison]]:
        fact = self.fact(entry)
        others = {o for key in _sought_under(fact) for o in self._holders.get(key, ())[:_MOST_PER_KEY]}
        if fact.task == TaskState.OPEN:
            others.update(o for term in fact.terms for o in self._reports.get(term, ())[:_MOST_PER_KEY])
        ordered = sorted(others - {entry}, key=self.recency, reverse=True)
        compared = ((other, compare_facts(fact, self.fact(other))) for other in ordered)
        return [pair for pair in compared if pair[1].relation != Relation.UNRELATED]

    def _rivals(self, entry: Entry) -> list[Replacement]:
        rivals = [Replacement(other, found.ground) for other, found in self._compared(entry) if found.ground]
        by_value = [other for other, ground in rivals if ground.is_mutual]
        if self._is_a_list(entry, by_value) or self._is_a_series(entry, by_value):
            rivals = [rival for rival in rivals if not rival.ground.is_mutual]
        return [rival for rival in rivals if self._is_unambiguous(entry, rival)]

    def _is_a_list(self, entry: Entry, rivals: list[Entry]) -> bool:
        """Values that were written side by side, on one day, add up."""
        places = defaultdict(set)
        for member in (entry, *rivals):
            places[member.path, member.headings, member.parents, self.day(member)].add(
                self.fact(member).wording
            )
        most = max(map(len, places.values()))
        field = self.fact(entry).field
        return most >= (_SERIES if field and field.head in vocabulary.ONE_VALUE else 2)

    def _is_a_series(self, entry: Entry, rivals: list[Entry]) -> bool:
        """Logs that give a new value every few days are taking readings."""
        logged = [member for member in (entry, *rivals) if member.file_kind == Kind.LOG]
        days = sorted({self.day(member) for member in logged})
        values = {self.fact(member).wording for member in logged}
        spans = [(later - first).days for first, later in zip(days, days[_SERIES - 1 :], strict=False)]
        return len(values) >= _SERIES and any(span <= 7 for span in spans)

    def _is_unambiguous(self, entry: Entry, rival: Replacement) -> bool:
        """What names no subject must fit only one."""
        placed, vague = self.fact(entry), self.fact(rival.newer)
        if rival.ground == Ground.BARE_LABEL and _precision(vague) > _precision(placed):
            placed, vague = vague, placed
        is_vague = isinstance(vague.announcement, Switch) and not vague.announcement.old
        if not (is_vague or rival.ground == Ground.BARE_LABEL) or not placed.slot:
            return True
        others = map(self.fact, self._holders.get(("curated", placed.slot.head), ())[:_MOST_PER_KEY])
        ours = (placed.subject or placed.scope, vague.subject or vague.scope)
        elsewhere = (other for other in others if (other.subject or other.scope) not in ours)
        return all(compare_facts(other, vague).relation == Relation.UNRELATED for other in elsewhere)

    def _follows(self, other: Entry, entry: Entry, ground: Ground) -> bool:
        """On one day, only wording or the order within a log tells which came later."""
        if entry.file_kind == Kind.LOG:
            return other.path == entry.path and other.line > entry.line
        if any(said.path == other.path and said.line > other.line for said in self.agreeing(entry)):
            return False
        told = self.fact(other).announcement
        is_logged = other.file_kind == Kind.LOG
        return is_logged and (ground == Ground.DONE or (isinstance(told, Switch) and bool(told.old)))

    def recency(self, entry: Entry) -> tuple[date, str, int]:
        return self.day(entry), entry.path, entry.line


def _precision(fact: Fact) -> tuple[int, int]:
    return len(fact.subject), len(fact.scope)


def _shared_keys(fact: Fact) -> Iterator[Hashable]:
    yield "wording", fact.wording
    if field := fact.setting_field:
        yield "slot", field.label | fact.subject
        yield "slot", field.label | fact.nearest_subject
        yield "slot", field.label | fact.subject | fact.scope
    if fact.sentence:
        yield "frame", fact.sentence.opening


def _filed_under(fact: Fact) -> set[Hashable]:
    keys = set(_shared_keys(fact))
    in_log = fact.entry.file_kind == Kind.LOG
    if fact.slot and not in_log:
        keys |= {("curated", fact.slot.head), ("label", fact.slot.label)}
    if isinstance(told := fact.announcement, Switch):
        keys |= {("told", term) for term in told.thing | topic_terms(told.old)}
    elif isinstance(told, Removal):
        keys |= {("told", term) for term in told.thing}
    if fact.ended:
        keys |= {("told", term) for term in fact.ended}
    return keys


def _sought_under(fact: Fact) -> set[Hashable]:
    keys = set(_shared_keys(fact)) | {("told", term) for term in fact.terms}
    if fact.setting_field:
        keys |= {("slot", fact.setting_field.label), ("label", fact.setting_field.label)}
    if isinstance(fact.announcement, Switch):
        keys |= {("curated", term) for term in fact.announcement.thing}
        keys |= {("slot", fact.announcement.thing | fact.subject)}
    return keys
