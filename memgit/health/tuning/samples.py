"""The two sorts of evidence as tables of counts, and how likely a curve makes each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from memgit.health.tuning.lives import Ending, Life
from memgit.memory.config import Curve

Source = Literal["lifetimes", "citations"]
Counts = NDArray[np.int64]
Numbers = NDArray[np.float64]

# Only the latest days are used, which bounds the work and forgets old habits.
_MOST_DAYS = 730
# No curve is taken to call an event impossible, or one stray event would decide the comparison.
_LEAST_CHANCE = 1e-5
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class Sample(ABC):
    """Each position stands for the entries of one age on one day."""

    source: ClassVar[Source]

    day: Counts
    """As an ordinal."""
    gap: Counts
    """Days since the table's previous day."""
    age: Counts
    entries: Counts
    events: Counts

    @classmethod
    def of(cls, lives: Sequence[Life], days: Iterable[date], events: Iterable[tuple[Life, date]]) -> Self:
        """A life counts from the day after it entered, since the order within a day is not known."""
        ordinals = _ordinals(sorted(set(days))[-_MOST_DAYS:])
        births, cohort = np.unique(_ordinals(life.born for life in lives), return_inverse=True)
        steps = np.zeros((len(ordinals) + 1, len(births)), np.int64)
        np.add.at(steps, (ordinals.searchsorted(_ordinals(x.entered for x in lives), "right"), cohort), 1)
        np.add.at(steps, (ordinals.searchsorted(_ordinals(x.left for x in lives), "right"), cohort), -1)
        entries, happened = steps.cumsum(axis=0)[:-1], np.zeros_like(steps)
        for life, day in events:
            if life.entered < day and day.toordinal() >= ordinals[0]:
                happened[
                    ordinals.searchsorted(day.toordinal()), births.searchsorted(life.born.toordinal())
                ] += 1
        row, column = cells = np.nonzero(entries)
        gaps = np.diff(ordinals, prepend=ordinals[:1] - 1)
        return cls(ordinals[row], gaps[row], ordinals[row] - births[column], entries[cells], happened[cells])

    @property
    def event_days(self) -> Counts:
        return np.unique(self.day[self.events > 0])

    @property
    def span(self) -> int:
        """Days from the first event to the last."""
        return int(np.ptp(self.event_days)) if self.events.any() else 0

    def where(self, wanted: NDArray[np.bool_]) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[wanted] for field in fields(self)})

    def by_day(self, values: Numbers | Counts) -> Numbers:
        """The sum of `values` on each day from the first to the last."""
        return np.bincount(self.day - self.day[0], values).astype(np.float64)

    @abstractmethod
    def expected(self, curve: Curve) -> Numbers:
        """How many events `curve` predicts at each position."""

    @abstractmethod
    def log_likelihood(self, curve: Curve) -> Numbers:
        """Of the events at each position."""


class Lifetimes(Sample):
    """Reads a curve as the share of entries that last to each age. An event is a change."""

    source = "lifetimes"

    @classmethod
    def seen_on(cls, days: Iterable[date], lives: Sequence[Life]) -> Self:
        return cls.of(lives, days, ((life, life.left) for life in lives if life.ending == Ending.CHANGED))

    def expected(self, curve: Curve) -> Numbers:
        return self.entries * self._chance(curve)

    def log_likelihood(self, curve: Curve) -> Numbers:
        chance = self._chance(curve)
        result: Numbers = self.events * np.log(chance) + (self.entries - self.events) * np.log1p(-chance)
        return result

    def _chance(self, curve: Curve) -> Numbers:
        """That an entry which stood at the previous commit has changed by this one."""
        lasting = _log_curve(curve, self.age)
        chance: Numbers = -np.expm1(lasting[self.age] - lasting[self.age - self.gap])
        return chance.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)


class Citations(Sample):
    """Reads a curve as each entry's weight when a day's citations are shared among all that stood then."""

    source = "citations"

    def expected(self, curve: Curve) -> Numbers:
        return self._share(curve) * self._day_total(self.events) * self.entries

    def log_likelihood(self, curve: Curve) -> Numbers:
        result: Numbers = np.log(self._share(curve)) * self.events
        return result

    def _share(self, curve: Curve) -> Numbers:
        weight: Numbers = (np.exp(_log_curve(curve, self.age)) + _LEAST_WEIGHT)[self.age]
        return weight / self._day_total(self.entries * weight)

    def _day_total(self, values: Numbers | Counts) -> Numbers:
        totals: Numbers = self.by_day(values)[self.day - self.day[0]]
        return totals


def _log_curve(curve: Curve, ages: Counts) -> Numbers:
    """The logarithm of `Curve.at` for each age from 0 to the oldest, which cannot underflow."""
    with np.errstate(divide="ignore"):
        falling = np.log1p(-curve.floor) - curve.rate * np.arange(ages.max() + 1)
        result: Numbers = np.logaddexp(np.log(curve.floor), falling)
    return result


def _ordinals(days: Iterable[date]) -> Counts:
    return np.array([day.toordinal() for day in days], np.int64)
