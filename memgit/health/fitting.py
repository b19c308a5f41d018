"""Fitting a decay curve to the earlier changes or citations, and testing it on the later ones."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from itertools import pairwise, product
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats

from memgit.health.lifetimes import Lifetime
from memgit.memory.config import Curve

Source = Literal["lifetimes", "citations"]
Counts = NDArray[np.int64]
Numbers = NDArray[np.float64]

# Only the latest days are used, which bounds the work and forgets old habits.
_MOST_DAYS = 730
# No curve is taken to call an event impossible, or one stray event would decide the comparison.
_LEAST_CHANCE = 1e-5
_LEAST_WEIGHT = 1e-3

LEAST_EVENTS = 30
LEAST_EVENT_DAYS = 12
LEAST_SPAN_DAYS = 28

_EARLIER_SHARE = 2 / 3
_FASTEST_RATE = 1.0
_CONFIDENCE = 0.95
# In nats, since a steady gain can be significant and still too small to matter.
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
        return asdict(self)


@dataclass(frozen=True)
class Trial:
    """A curve fitted to the earlier history, and how it does against the current one on the later."""

    fitted: Curve
    fitted_until: date
    gain: float
    """The later history's log-likelihood under the fitted curve, less that under the current one."""
    margin: float
    """The size below which a gain or loss could be chance."""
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


@dataclass(frozen=True)
class Sample(ABC):
    """A table of events, as parallel arrays. Each position stands for the entries of one age on one day."""

    source: ClassVar[Source]

    day: Counts
    """The day, as an ordinal."""
    gap: Counts
    """Days since the table's previous day."""
    age: Counts
    entries: Counts
    events: Counts

    @classmethod
    def of(
        cls, lifetimes: Sequence[Lifetime], days: Iterable[date], events: Iterable[tuple[Lifetime, date]]
    ) -> Self:
        """Count the entries and the `events` on each of `days`, by age.

        A lifetime counts from the day after its start, since the order within a day is not known.
        """
        ordinals = _ordinals(sorted(set(days))[-_MOST_DAYS:])
        origins, cohort = np.unique(_ordinals(x.age_from for x in lifetimes), return_inverse=True)
        # Each lifetime adds one to its cohort at its start and takes one away at its end.
        steps = np.zeros((len(ordinals) + 1, len(origins)), np.int64)
        np.add.at(steps, (ordinals.searchsorted(_ordinals(x.start for x in lifetimes), "right"), cohort), 1)
        np.add.at(steps, (ordinals.searchsorted(_ordinals(x.end for x in lifetimes), "right"), cohort), -1)
        entries, happened = steps.cumsum(axis=0)[:-1], np.zeros_like(steps)
        for lifetime, day in events:
            if lifetime.start < day and day.toordinal() >= ordinals[0]:
                origin = origins.searchsorted(lifetime.age_from.toordinal())
                happened[ordinals.searchsorted(day.toordinal()), origin] += 1
        row, column = cells = np.nonzero(entries)
        gaps = np.diff(ordinals, prepend=ordinals[:1] - 1)
        return cls(ordinals[row], gaps[row], ordinals[row] - origins[column], entries[cells], happened[cells])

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
        """The log-likelihood under `curve` of the events at each position."""


class ChangeSample(Sample):
    """A sample whose events are changes. It reads a curve as the share of entries that last to each age."""

    source = "lifetimes"

    def expected(self, curve: Curve) -> Numbers:
        return self.entries * self._chance(curve)

    def log_likelihood(self, curve: Curve) -> Numbers:
        chance = self._chance(curve)
        result: Numbers = self.events * np.log(chance) + (self.entries - self.events) * np.log1p(-chance)
        return result

    def _chance(self, curve: Curve) -> Numbers:
        """The chance that an entry which was there at the previous commit has changed by this one."""
        lasting = _log_curve(curve, self.age)
        chance: Numbers = -np.expm1(lasting[self.age] - lasting[self.age - self.gap])
        return chance.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)


class CitationSample(Sample):
    """A sample whose events are citations. It reads a curve as an entry's weight among a day's citations."""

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


def is_enough(sample: Sample) -> bool:
    """Whether the sample has enough events, on enough days, for a fit."""
    return bool(
        sample.events.sum() >= LEAST_EVENTS
        and len(sample.event_days) >= LEAST_EVENT_DAYS
        and sample.span >= LEAST_SPAN_DAYS
    )


def run_trial(sample: Sample, current: Curve, *, rate_only: bool) -> Trial:
    """Fit a curve to the earlier part of `sample`, and compare it with `current` on the later.

    With `rate_only`, the current rate also gets the floor that suits it, so that only rates compete.
    """
    earlier, later = _split(sample)
    best = _fit(earlier)
    fitted = Curve(float(f"{best.rate:.2g}"), round(best.floor, 2))
    if rate_only:
        current = _with_best_floor(earlier, current)
    gain, margin = _compare(later, fitted, current)
    return Trial(fitted, date.fromordinal(earlier.day[-1]), gain, margin, _bands(later, current, fitted))


def loses(sample: Sample, challenger: Curve, current: Curve) -> bool:
    """Whether `challenger` is clearly worse on the later history."""
    gain, margin = _compare(_split(sample)[1], challenger, current)
    return gain < -margin


def _fit(sample: Sample) -> Curve:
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
    """The earlier and the later part of `sample`."""
    days = sample.event_days
    is_earlier = sample.day < days[int(len(days) * _EARLIER_SHARE)]
    return sample.where(is_earlier), sample.where(~is_earlier)


def _compare(sample: Sample, challenger: Curve, current: Curve) -> tuple[float, float]:
    """The gain of `challenger` over `current`, and the margin that makes a gain significant.

    It is a one-sided t-test over days, not entries, since what one commit changes is not independent.
    """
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


def _log_curve(curve: Curve, ages: Counts) -> Numbers:
    """The logarithm of `Curve.at` for each age from 0 to the oldest, which cannot underflow."""
    with np.errstate(divide="ignore"):
        falling = np.log1p(-curve.floor) - curve.rate * np.arange(ages.max() + 1)
        result: Numbers = np.logaddexp(np.log(curve.floor), falling)
    return result


def _ordinals(days: Iterable[date]) -> Counts:
    return np.array([day.toordinal() for day in days], np.int64)
