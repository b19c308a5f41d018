"""Fitting a decay curve to the earlier changes or citations, and testing it on the later ones."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from itertools import pairwise, product
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats

from memgit.health.lifetimes import Ending, Lifetime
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
    def of(
        cls, lives: Sequence[Lifetime], days: Iterable[date], events: Iterable[tuple[Lifetime, date]]
    ) -> Self:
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


class ChangeSample(Sample):
    """Reads a curve as the share of entries that last to each age. An event is a change."""

    source = "lifetimes"

    @classmethod
    def seen_on(cls, days: Iterable[date], lives: Sequence[Lifetime]) -> Self:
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


class CitationSample(Sample):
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


LEAST_EVENTS = 30
LEAST_EVENT_DAYS = 12
LEAST_SPAN_DAYS = 28

_EARLIER_SHARE = 2 / 3
_FASTEST_RATE = 1.0
_CONFIDENCE = 0.95
# In nats. A steady gain can be significant and still too small to matter.
_LEAST_GAIN = 2.0
_BAND_STARTS = (1, 8, 31, 91)


@dataclass(frozen=True)
class Band:
    """The later history's events among entries of some ages, beside what each curve predicts."""

    from_age: int
    to_age: int
    seen: int
    current: float
    fitted: float

    def as_json(self) -> dict[str, object]:
        return {
            "from_age": self.from_age,
            "to_age": self.to_age,
            "seen": self.seen,
            "current": self.current,
            "fitted": self.fitted,
        }


@dataclass(frozen=True)
class Trial:
    fitted: Curve
    fitted_until: date
    gain: float
    """The later history's log-likelihood under the fitted curve, less that under the current one."""
    margin: float
    """A smaller gain or loss could be chance."""
    bands: tuple[Band, ...]

    @property
    def wins(self) -> bool:
        return self.gain > self.margin

    def as_json(self) -> dict[str, object]:
        return {
            "fitted": self.fitted.as_json(),
            "fitted_until": self.fitted_until,
            "gain": self.gain,
            "margin": self.margin,
            "bands": [band.as_json() for band in self.bands],
        }


def is_enough(sample: Sample) -> bool:
    return bool(
        sample.events.sum() >= LEAST_EVENTS
        and len(sample.event_days) >= LEAST_EVENT_DAYS
        and sample.span >= LEAST_SPAN_DAYS
    )


def run_trial(sample: Sample, current: Curve, *, rate_only: bool) -> Trial:
    """With `rate_only`, the current rate also gets the floor that suits it, so that only rates compete."""
    earlier, later = _split(sample)
    best = fit(earlier)
    fitted = Curve(float(f"{best.rate:.2g}"), round(best.floor, 2))
    if rate_only:
        current = _with_best_floor(earlier, current)
    gain, margin = _compare(later, fitted, current)
    return Trial(fitted, date.fromordinal(earlier.day[-1]), gain, margin, _bands(later, current, fitted))


def loses(sample: Sample, challenger: Curve, current: Curve) -> bool:
    """Whether `challenger` is clearly worse on the later history."""
    gain, margin = _compare(_split(sample)[1], challenger, current)
    return gain < -margin


def fit(sample: Sample) -> Curve:
    """The likeliest curve that makes most of its fall within the ages seen.

    Without that limit, a few months of slow change would put the floor at 0 on no evidence.
    """
    log_rates = (math.log(min(_FASTEST_RATE, 1 / sample.age.max())), math.log(_FASTEST_RATE))

    def cost(point: Numbers) -> float:
        return -float(sample.log_likelihood(Curve(math.exp(point[0]), point[1])).sum())

    grid = (np.array(point) for point in product(np.linspace(*log_rates, 7), (0.05, 0.35, 0.65, 0.95)))
    found = optimize.minimize(cost, min(grid, key=cost), method="L-BFGS-B", bounds=[log_rates, (0, 1)])
    return Curve(math.exp(found.x[0]), float(found.x[1]))


def _with_best_floor(sample: Sample, curve: Curve) -> Curve:
    def cost(floor: float) -> float:
        return -float(sample.log_likelihood(replace(curve, floor=floor)).sum())

    return replace(curve, floor=float(optimize.minimize_scalar(cost, bounds=(0, 1)).x))


def _split(sample: Sample) -> tuple[Sample, Sample]:
    days = sample.event_days
    is_earlier = sample.day < days[int(len(days) * _EARLIER_SHARE)]
    return sample.where(is_earlier), sample.where(~is_earlier)


def _compare(sample: Sample, challenger: Curve, current: Curve) -> tuple[float, float]:
    """A one-sided t-test over days, not entries: what one commit changes is not independent."""
    gains = sample.by_day(sample.log_likelihood(challenger) - sample.log_likelihood(current))
    daily = gains[sample.by_day(sample.entries) > 0]
    margin = stats.t.ppf(_CONFIDENCE, len(daily) - 1) * daily.std(ddof=1) * math.sqrt(len(daily))
    return round(float(daily.sum()), 1), round(max(_LEAST_GAIN, float(margin)), 1)


def _bands(sample: Sample, current: Curve, fitted: Curve) -> tuple[Band, ...]:
    oldest = int(sample.age.max())
    predictions = sample.expected(current), sample.expected(fitted)
    bands = []
    for start, stop in pairwise([*(age for age in _BAND_STARTS if age <= oldest), oldest + 1]):
        within = (start <= sample.age) & (sample.age < stop)
        if within.any():
            predicted = (round(float(counts[within].sum()), 1) for counts in predictions)
            bands.append(Band(start, stop - 1, int(sample.events[within].sum()), *predicted))
    return tuple(bands)
