"""Fitting a curve to the earlier part of a sample, and testing it on the later."""

import math
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise, product

import numpy as np
from scipy import optimize, stats

from memgit.health.tuning.samples import Numbers, Sample
from memgit.memory.config import Curve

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
