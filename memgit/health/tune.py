"""`tune`: for each kind of memory, the evidence and whether it calls for another curve."""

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
from memgit.health.lifetimes import Ending, cited_lifetimes, log_lifetimes, read_citations, read_past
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
    source: Source
    events: int
    """Changes or citations."""
    days: int
    """On how many days they fell."""
    span_days: int
    trial: Trial | None
    """None if there are too few."""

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
    kinds: tuple[Advice, ...]
    written: str | None
    """The config file, if it was changed."""

    def as_json(self) -> dict[str, object]:
        return {"kinds": [advice.as_json() for advice in self.kinds], "written": self.written}


def tune(repository: Repository, *, apply: bool = False) -> Tuning:
    memory = Memory(open_listing(repository, with_named=False))
    past, citations = read_past(memory), read_citations(memory)
    lives = [*past.lives, *(log_lifetimes(memory) if citations else ())]
    cited = cited_lifetimes(citations, lives)
    kinds = []
    for kind in _TUNED:
        own = [life for life in lives if life.kind == kind]
        events = [(life, day) for life, day in cited if life.kind == kind]
        samples: list[Sample] = [ChangeSample.seen_on(past.days, own)] if kind.is_curated else []
        samples.append(CitationSample.of(own, (day for _, day in events), events))
        counts = Counter(life.ending for life in own)
        endings = {ending.value: counts[ending] for ending in Ending if kind.is_curated}
        kinds.append(_advise(kind, memory.config.decay.of(kind), samples, endings))
    curves = {advice.kind: advice.suggested for advice in kinds if advice.suggested}
    return Tuning(tuple(kinds), write_curves(memory, curves) if apply and curves else None)


def _advise(kind: Kind, current: Curve, samples: Sequence[Sample], endings: Mapping[str, int]) -> Advice:
    """The first sample that is large enough proposes a curve, and the other may object."""
    # A task that nobody ever closes is abandoned, not still true. A floor would keep it from going stale.
    rate_only = kind == Kind.OPERATIONAL
    evidence = tuple(_weigh(sample, current, rate_only=rate_only) for sample in samples)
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


def _weigh(sample: Sample, current: Curve, *, rate_only: bool) -> Evidence:
    trial = run_trial(sample, current, rate_only=rate_only) if is_enough(sample) else None
    return Evidence(sample.source, int(sample.events.sum()), len(sample.event_days), sample.span, trial)
