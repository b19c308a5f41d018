"""How entries bear on one another. Recall, check, diff and the dream share this one comparison."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from enum import Enum, auto
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from memgit import lexicon
from memgit.judge.rules.entry_index import (
    CachedFor,
    EntryIndex,
    by_name,
    by_old_value,
    by_opening,
    by_shape,
    by_term,
    by_wording,
    curated_by_head,
    news_by_term,
)
from memgit.judge.rules.outdating import (
    Fit,
    fit,
    is_elsewhere,
    may_be_replaced,
    may_take_back,
    needed_terms,
    new_value,
    reports_done,
    same_subject,
)
from memgit.language.genre import is_record, is_sample
from memgit.language.labels import is_single_valued
from memgit.language.reading import Reading, TaskState
from memgit.language.terms import stems, terms, topic_terms
from memgit.language.values import is_naming, shape_of, value_words, values_agree, with_value
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

_LONGEST_LOOK_ALIKE = 28
_LONGEST_DIFFERENCE = 8

_SERIES = 3
_SERIES_DAYS = 7


class Relation(Enum):
    """How a newer entry bears on an older one."""

    SAME = auto()
    """They say the same, so one of them is enough."""
    AGREES = auto()
    """They give one value for one thing, though one may say more."""
    REPLACES = auto()
    """The newer gives the same thing another value of the same shape."""
    FINISHES = auto()
    """The newer reports the older's task done."""
    MAY_REPLACE = auto()
    """The newer is the better answer, but only a reader can tell whether both hold."""
    UNRELATED = auto()


class Replacement(NamedTuple):
    """The entry that outdates another."""

    newer: Entry
    value: str | None
    """What the older entry's value becomes. None where `newer` reports its task done."""


def compare(older: Reading, newer: Reading) -> Relation:
    """Return how `newer` bears on `older`, judging by the two alone. `Relations` also weighs the others."""
    if older.task == TaskState.OPEN and reports_done(newer, older):
        return Relation.FINISHES
    if older.wording == newer.wording:
        return Relation.SAME if same_subject(older, newer) else Relation.UNRELATED
    if newer.entry.is_left_to_do or not newer.is_asserted:
        return Relation.UNRELATED
    if (surety := fit(older, newer)) and older.assignment and newer.assignment:
        if values_agree(older.assignment.value, newer.assignment.value):
            return Relation.AGREES if surety > Fit.POSSIBLE else Relation.UNRELATED
        if surety > Fit.POSSIBLE and new_value(older, newer):
            return Relation.REPLACES
        if older.assignment.head not in stems(lexicon.MANY_VALUED):
            return Relation.MAY_REPLACE
    may_replace = _look_alike(older, newer) or _is_news_of(older, newer)
    return Relation.MAY_REPLACE if may_replace else Relation.UNRELATED


class Relations:
    """How the entries of a collection bear on one another, found without comparing all pairs.

    `day` gives the date that an entry speaks from: when it was written, restated or confirmed. An entry that
    `is_imported` may be older than its date, so it contradicts a log instead of replacing it. With
    `cached_for`, an entry is read only if it is compared. The entry that a method is asked about need not be
    in the collection.
    """

    def __init__(
        self,
        entries: Iterable[Entry],
        day: Callable[[Entry], date],
        is_imported: Callable[[str], bool] = lambda entry_id: False,
        cached_for: CachedFor | None = None,
    ) -> None:
        self._is_imported = is_imported
        self.day = cache(day)
        self.reading = cache(Reading)
        self.replacement = cache(self._replacement)
        """The newest entry that outdates this one beyond doubt, if there is one."""
        self._related = cache(self._compare_with_others)
        self._rivals = cache(self._find_rivals)
        self._cached_for = cached_for
        self._index = EntryIndex(entries, self.reading, self.recency, cached_for)

    def recency(self, entry: Entry) -> tuple[date, str, int]:
        """Return a key that sorts entries from oldest to newest."""
        return self.day(entry), entry.path, entry.line

    def duplicates(self, entry: Entry) -> list[Entry]:
        """Return the entries that say the same, newest first."""
        reading, alike = self.reading(entry), self._index.sharing(entry, by_wording)
        return [other for other in alike if same_subject(reading, self.reading(other))]

    def agreeing(self, entry: Entry) -> list[Entry]:
        """Return the entry's duplicates, and the entries that give the same value in other words."""
        agrees = (Relation.SAME, Relation.AGREES)
        return [other for other, relation in self._related(entry).items() if relation in agrees]

    def candidates(self, entry: Entry) -> list[Entry]:
        """Return the later entries that may outdate it, though no rule is sure of that. Newest first."""
        reading, sure = self.reading(entry), self.replacement(entry)
        others = {*self._related(entry), *self._index.sharing(entry, by_opening)}
        others.update(self._index.under(reading.terms, news_by_term))
        later = (o for o in others if self._is_later(o, entry) and not (sure and o is sure.newer))
        harmless = (Relation.SAME, Relation.AGREES, Relation.UNRELATED)
        return self._newest_first(o for o in later if compare(reading, self.reading(o)) not in harmless)

    def contradictions(self, entry: Entry) -> list[Entry]:
        """Return the entries with another value for the same thing, where neither is clearly newer."""
        if not (self._may_be_outdated(entry) and self._rivals(entry)):
            return []
        if self.replacement(entry) or self._is_one_of_many(entry, tolerated=2):
            return []
        reading = self.reading(entry)
        rivals = (o for o in self._rivals(entry) if compare(self.reading(o), reading) == Relation.REPLACES)
        unordered = (o for o in rivals if self.day(o) == self.day(entry) or self._has_no_order(entry, o))
        return [o for o in unordered if not (self.replacement(o) or self._is_one_of_many(o, tolerated=2))]

    def last_mention(self, task: Entry) -> Entry | None:
        """Return the newest log line that names what the task is about, with or without the task's verb."""
        reading = self.reading(task)
        needed = needed_terms(reading)
        about = needed - topic_terms(" ".join(reading.words[:1]))
        found = self._index.having(about if len(about) > 1 else needed)
        return next((other for other in found if other.file_kind == Kind.LOG), None)

    def is_among_like_items(self, entry: Entry) -> bool:
        """Whether its section repeats another label, as a flat list of servers or of people does."""
        stated = self.reading(entry).assignment
        counts = self._values_beside(entry).items()
        return any(count > 1 for name, count in counts if not (stated and name == stated.name))

    def _replacement(self, entry: Entry) -> Replacement | None:
        if not self._may_be_outdated(entry):
            return None
        if self.reading(entry).task == TaskState.OPEN:
            return self._report_of(entry)
        if self.reading(entry).liking:
            return self._changed_liking(entry)
        newer = next((other for other in self._rivals(entry) if self._outdates(other, entry)), None)
        if not newer or self._is_one_of_many(entry) or self._is_a_series(entry):
            return None
        value = new_value(self.reading(entry), self.reading(newer))
        # From A to B, and later from B to C, gives C. Each step is later than the last, so the chain ends.
        while value and (step := next((o for o in self._rivals(newer) if self._is_later(o, newer)), None)):
            value, newer = _after_step(value, self.reading(newer), self.reading(step)), step
        stated = self.reading(entry).assignment
        if not (value and stated) or values_agree(value, stated.value):
            return None
        is_sure = not (self._is_one_of_many(newer) or self._is_taken_back(entry, newer))
        return Replacement(newer, value) if is_sure else None

    def _may_be_outdated(self, entry: Entry) -> bool:
        """False if the cache shows, without a reading, that no rule could outdate the entry."""
        return self._cached_for(entry, _is_open_or_replaceable) if self._cached_for else True

    def _report_of(self, task: Entry) -> Replacement | None:
        """Return the newest report that `task` is done, unless that was taken back."""
        if task.file_kind != Kind.LOG and is_record(task):
            return None
        reading = self.reading(task)
        others = (other for other in self._index.reports_with(needed_terms(reading)) if other is not task)
        for report in self._newest_first(
            other for other in others if reports_done(self.reading(other), reading)
        ):
            if self._outdates(report, task) and not self._is_taken_back(task, report):
                return Replacement(report, None)
        return None

    def _changed_liking(self, entry: Entry) -> Replacement | None:
        """Return the last word on how the same person feels about the same thing, if it is the opposite."""
        reading = self.reading(entry)
        others = map(self.reading, self._newest_first({*self._index.under(reading.terms, by_term)}))
        felt = reading.liking
        last = next((o for o in others if felt and o.liking and o.liking.name == felt.name), reading)
        if not (felt and last.liking) or last.liking.head == felt.head or is_elsewhere(last, reading):
            return None
        newer = last.entry
        if any(is_sample(e) if e.file_kind == Kind.LOG else is_record(e) for e in (entry, newer)):
            return None
        is_sure = self._outdates(newer, entry) and not self._is_taken_back(entry, newer)
        return Replacement(newer, last.liking.value) if is_sure else None

    def _outdates(self, newer: Entry, entry: Entry) -> bool:
        """Whether `newer` is later than `entry`, and than each restatement of it."""
        if self._has_no_order(newer, entry):
            return False
        restated = [other for other in self.agreeing(entry) if not self._is_later(newer, other)]
        if self.day(newer) != self.day(entry) or entry.file_kind == Kind.LOG:
            return self._is_later(newer, entry) and not restated
        # On one day, a log follows curated memory only where it names the old value or reports the task.
        told, stated = self.reading(newer).assignment, self.reading(entry).assignment
        names_the_old = bool(told and stated and values_agree(told.old, stated.value))
        says_so = names_the_old or self.reading(entry).task == TaskState.OPEN
        is_restated = any(o.file_kind == Kind.LOG or self.day(o) > self.day(entry) for o in restated)
        return newer.file_kind == Kind.LOG and says_so and not is_restated

    def _is_later(self, entry: Entry, other: Entry) -> bool:
        """Whether `entry` was written after `other`. On one day, only the order within a log tells."""
        if self.day(entry) != self.day(other):
            return self.day(entry) > self.day(other)
        return entry.file_kind == Kind.LOG and entry.path == other.path and entry.line > other.line

    def _has_no_order(self, curated: Entry, logged: Entry) -> bool:
        """Whether `curated` was imported, so that it may be older than `logged` whatever their dates."""
        if logged.file_kind != Kind.LOG or curated.file_kind == Kind.LOG or not self._is_imported(curated.id):
            return False
        restated = (other for other in self.agreeing(curated) if other.file_kind == Kind.LOG)
        return all(self.day(other) <= self.day(logged) for other in restated)

    def _is_taken_back(self, entry: Entry, newer: Entry) -> bool:
        """Whether anything that is not plainly earlier than `newer` undoes or unsettles it."""
        old, new = self.reading(entry), self.reading(newer)
        sought = old.terms | new.terms
        others = {*self._related(entry), *self._related(newer), *self._index.under(sought, by_term)}
        others.update(self._index.beside(newer))
        since = (other for other in others - {entry, newer} if not self._is_later(newer, other))
        return any(may_take_back(self.reading(other), old, new) for other in since)

    def _find_rivals(self, entry: Entry) -> list[Entry]:
        """Return the entries that give the same thing another value, newest first."""
        if not may_be_replaced(reading := self.reading(entry)):
            return []
        # A rival has a value of the same shape, or names an old one. Its keys tell that without a reading.
        keys_of, shape = self._index.keys_of, self._index.keys_of(entry, by_shape)
        others = (
            other
            for other in self._comparable(entry)
            if keys_of(other, by_shape) == shape or keys_of(other, by_old_value)
        )
        rivals = (other for other in others if compare(reading, self.reading(other)) == Relation.REPLACES)
        return self._newest_first(other for other in rivals if self._is_unambiguous(entry, other))

    def _is_unambiguous(self, entry: Entry, rival: Entry) -> bool:
        """Whether, if one of the two leaves its subject out, no third entry fits it as well as the other."""
        pair = (self.reading(entry), self.reading(rival))
        if fit(*pair) == Fit.EXACT:
            return True
        placed, vague = sorted(pair, key=lambda reading: len(reading.subject | reading.scope), reverse=True)
        others = map(self.reading, self._index.sharing(placed.entry, curated_by_head))
        elsewhere = (o for o in others if o is not vague and Fit.EXACT not in (fit(o, placed), fit(o, vague)))
        return all(fit(other, vague) < Fit.IF_UNIQUE for other in elsewhere)

    def _is_one_of_many(self, entry: Entry, tolerated: int = 1) -> bool:
        """Whether the entry's section lists several values for its name, which add up and replace nothing.

        Up to `tolerated` values are taken as rivals instead, unless they look like a list.
        """
        stated = self.reading(entry).assignment
        if not stated or stated.is_change:
            return False
        own = self._values_beside(entry)[stated.name]
        may_be_a_list = is_naming(stated.value) and not is_single_valued(stated.head)
        return own > tolerated or (own > 1 and (may_be_a_list or self.is_among_like_items(entry)))

    def _values_beside(self, entry: Entry) -> Counter[frozenset[str]]:
        """Count the values that the entry's section gives to each name, leaving out reports of a change."""
        beside = (self.reading(other).assignment for other in (entry, *self._index.beside(entry)))
        said = {(one.name, value_words(one.value)) for one in beside if one and not one.is_change}
        return Counter(name for name, _ in said)

    def _is_a_series(self, entry: Entry) -> bool:
        """Whether the logs' values for the entry's name are measurements rather than changes.

        They are if a new one comes every few days, or if an unfamiliar label has more than one.
        """
        stated = self.reading(entry).assignment
        logged = [
            (self.day(other), value_words(said.value))
            for other in (entry, *self._rivals(entry))
            if other.file_kind == Kind.LOG and (said := self.reading(other).assignment) and not said.is_change
        ]
        days, values = sorted({day for day, _ in logged}), {value for _, value in logged}
        if stated and not is_single_valued(stated.head) and "version" not in shape_of(stated.value):
            return len(values) > 1
        spans = [(later - first).days for first, later in zip(days, days[_SERIES - 1 :], strict=False)]
        return len(values) >= _SERIES and any(span <= _SERIES_DAYS for span in spans)

    def _compare_with_others(self, entry: Entry) -> dict[Entry, Relation]:
        """Return the relation of each comparable entry to this one, newest first."""
        reading = self.reading(entry)
        return {
            other: compare(reading, self.reading(other))
            for other in self._newest_first(self._comparable(entry))
        }

    def _comparable(self, entry: Entry) -> set[Entry]:
        """Return the entries that may agree with this one, replace it or report it done."""
        reading = self.reading(entry)
        others = set(self._index.sharing(entry, by_wording))
        if reading.assignment:
            others.update(self._index.sharing(entry, by_name))
            others.update(self._index.under(value_words(reading.assignment.value), by_old_value))
        if reading.task == TaskState.OPEN:
            others.update(self._index.reports_with(needed_terms(reading)))
        return others - {entry}

    def _newest_first(self, entries: Iterable[Entry]) -> list[Entry]:
        return sorted(entries, key=self.recency, reverse=True)


def _look_alike(older: Reading, newer: Reading) -> bool:
    """Whether two sentences open alike, past their subject, and differ in one short stretch."""
    ours, theirs = ([w for w in reading.words if w not in lexicon.NOW] for reading in (older, newer))
    if older.field or newer.field or max(len(ours), len(theirs)) > _LONGEST_LOOK_ALIKE:
        return False
    opening = _shared_opening(ours, theirs)
    ours, theirs = ours[len(opening) :], theirs[len(opening) :]
    ending = _shared_opening(ours[::-1], theirs[::-1])
    has_its_verb = any(word in lexicon.COPULAS for word in opening)
    if not has_its_verb and any(word in lexicon.COPULAS for word in ours):
        return False
    is_short = max(len(ours), len(theirs)) - len(ending) <= _LONGEST_DIFFERENCE
    return is_short and len(terms(" ".join(opening))) + has_its_verb > 1 and same_subject(older, newer)


def _shared_opening(ours: list[str], theirs: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))]


def _is_news_of(older: Reading, newer: Reading) -> bool:
    """Whether `newer` tells of a change, and names the old value or most of what `older` says."""
    if not newer.is_news or is_elsewhere(newer, older) or newer.is_pending:
        return False
    if (stated := older.assignment) and (value := topic_terms(stated.value)) and value <= newer.terms:
        return stated.head in newer.terms or not any(map(str.isdigit, value))
    shared = older.terms & newer.terms
    return len(shared) > 1 and 2 * len(shared) >= max(len(older.terms), len(newer.terms) / 2)


def _is_open_or_replaceable(entry: Entry) -> bool:
    reading = Reading(entry)
    return reading.task == TaskState.OPEN or may_be_replaced(reading) or reading.liking is not None


def _after_step(value: str, earlier: Reading, later: Reading) -> str | None:
    """Return `value` with the change from `earlier` to `later` made in it, if that change is sure."""
    following = new_value(earlier, later)
    if not (earlier.assignment and following):
        return None
    return with_value(value, earlier.assignment.value, following)
