"""`memgit tune`: for each kind of memory, whether the repository's history calls for another decay curve."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from memgit.health.config_editor import write_curves
from memgit.health.fitting import (
    ChangeSample,
    CitationSample,
    Sample,
    Source,
    Trial,
    is_enough,
    loses,
    run_trial,
)
from memgit.health.lifetimes import Ending, cited_lifetimes, log_lifetimes, read_citations, read_lifetimes
from memgit.memory.config import Curve
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository

Verdict = Literal["change", "keep", "conflict", "lingering", "too-little-data"]

_TUNED = (Kind.STABLE, Kind.OPERATIONAL, Kind.LOG)
# Where most tasks are never closed, the pace of the few that are says little about the rest.
_MOST_LINGERING = 0.5


@dataclass(frozen=True)
class Evidence:
    """What one source of events says of a kind's curve."""

    source: Source
    events: int
    """How many changes or citations there are."""
    days: int
    """On how many days they fell."""
    span_days: int
    trial: Trial | None
    """None if the events are too few for a fit."""

    def as_json(self) -> dict[str, object]:
        return {
            "source": self.source,
            "events": self.events,
            "days": self.days,
            "span_days": self.span_days,
            "trial": self.trial.as_json() if self.trial else None,
        }


@dataclass(frozen=True)
class Advice:
    """Whether to change one kind's curve, and the evidence for that."""

    kind: Kind
    verdict: Verdict
    current: Curve
    suggested: Curve | None
    endings: Mapping[str, int]
    """How many of its entries came to each `Ending`."""
    evidence: tuple[Evidence, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "verdict": self.verdict,
            "current": self.current.as_json(),
            "suggested": self.suggested.as_json() if self.suggested else None,
            "endings": dict(self.endings),
            "evidence": [source.as_json() for source in self.evidence],
        }


@dataclass(frozen=True)
class Tuning:
    """The result of `memgit tune`."""

    kinds: tuple[Advice, ...]
    written: str | None
    """The config file, if it was changed."""

    def as_json(self) -> dict[str, object]:
        return {"kinds": [advice.as_json() for advice in self.kinds], "written": self.written}


def tune(repository: Repository, *, apply: bool = False) -> Tuning:
    """Advise on each kind's curve. With `apply`, write the suggested ones to the config."""
    memory = Memory(open_listing(repository, with_named=False))
    lifetimes, commit_days = read_lifetimes(memory)
    if citations := read_citations(memory):
        lifetimes += log_lifetimes(memory)
    cited = cited_lifetimes(citations, lifetimes)
    kinds = []
    for kind in _TUNED:
        own = [lifetime for lifetime in lifetimes if lifetime.kind == kind]
        events = [(lifetime, day) for lifetime, day in cited if lifetime.kind == kind]
        changes = [(lifetime, lifetime.end) for lifetime in own if lifetime.ending == Ending.CHANGED]
        samples: list[Sample] = [ChangeSample.of(own, commit_days, changes)] if kind.is_curated else []
        samples.append(CitationSample.of(own, (day for _, day in events), events))
        counts = Counter(lifetime.ending for lifetime in own)
        endings = {ending.value: counts[ending] for ending in Ending if kind.is_curated}
        kinds.append(_advise(kind, memory.config.decay.of(kind), samples, endings))
    curves = {advice.kind: advice.suggested for advice in kinds if advice.suggested}
    return Tuning(tuple(kinds), write_curves(memory, curves) if apply and curves else None)


def _advise(kind: Kind, current: Curve, samples: Sequence[Sample], endings: Mapping[str, int]) -> Advice:
    """Advise on one kind. The first sample that is large enough proposes a curve; the other may object."""
    # A task that nobody ever closes is abandoned, not still true. A floor would keep it from going stale.
    rate_only = kind == Kind.OPERATIONAL
    evidence = tuple(_evidence(sample, current, rate_only=rate_only) for sample in samples)
    trial = next((item.trial for item in evidence if item.trial), None)
    advice = Advice(kind, "keep" if trial else "too-little-data", current, None, endings, evidence)
    if not trial or not trial.wins:
        return advice
    if rate_only and trial.fitted.floor > _MOST_LINGERING:
        return replace(advice, verdict="lingering")
    curve = replace(current, rate=trial.fitted.rate) if rate_only else trial.fitted
    if curve == current:
        return advice
    if any(loses(other, curve, current) for other in [*filter(is_enough, samples)][1:]):
        return replace(advice, verdict="conflict")
    return replace(advice, verdict="change", suggested=curve)


def _evidence(sample: Sample, current: Curve, *, rate_only: bool) -> Evidence:
    trial = run_trial(sample, current, rate_only=rate_only) if is_enough(sample) else None
    return Evidence(sample.source, int(sample.events.sum()), len(sample.event_days), sample.span, trial)
