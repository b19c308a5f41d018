"""The settings in .memgit.yaml, with their defaults. docs/configuration.md explains each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from memgit.memory.kinds import Kind

CONFIG_FILE = ".memgit.yaml"

Severity = Literal["error", "warning", "off"]
Op = Literal["supersede", "expire", "merge", "repair", "promote", "prune", "demote"]

_ERRORS = ("dead-reference", "secret", "conflict-marker", "frontmatter", "over-budget")
_WARNINGS = ("stale", "superseded", "contradiction", "duplicate", "past-due", "relative-date", "drift")
RULES: dict[str, Severity] = {rule: "error" if rule in _ERRORS else "warning" for rule in _ERRORS + _WARNINGS}


@dataclass(frozen=True)
class Paths:
    """Patterns as in .gitignore. They add files to a kind, and beat the defaults."""

    ignore: tuple[str, ...] = ()
    instruction: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    operational: tuple[str, ...] = ()
    stable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Curve:
    rate: float
    floor: float = field(metadata={"most": 1})

    def at(self, age_days: float) -> float:
        return self.floor + (1 - self.floor) * math.exp(-self.rate * age_days)


@dataclass(frozen=True)
class Decay:
    instruction: Curve = Curve(0.0, 1.0)
    stable: Curve = Curve(0.02, 0.8)
    operational: Curve = Curve(0.08, 0.0)
    log: Curve = Curve(0.10, 0.7)

    def of(self, kind: Kind) -> Curve:
        curve: Curve = getattr(self, kind)
        return curve


@dataclass(frozen=True)
class Boost:
    weight: float = 0.15
    cap: float = field(default=1.5, metadata={"least": 1})

    def at(self, citations: int) -> float:
        return min(self.cap, 1 + self.weight * math.log1p(citations))


@dataclass(frozen=True)
class Withhold:
    weak: float = field(default=0.5, metadata={"most": 1})
    stale: float = field(default=0.09, metadata={"most": 1})


@dataclass(frozen=True)
class Budget:
    """0 is no limit."""

    characters: int = 0
    lines: int = 0
    bytes: int = 0


@dataclass(frozen=True)
class Days:
    stale_operational: int = 30
    stale_stable: int = 180
    expire_finished: int = 7
    expire_untouched: int = 60
    prune: int = 90


@dataclass(frozen=True)
class Dreaming:
    limit: int = 20
    prune_limit: int = 3
    skip: tuple[Op, ...] = ()


@dataclass(frozen=True)
class Config:
    root: str = ""
    paths: Paths = Paths()
    decay: Decay = Decay()
    boost: Boost = Boost()
    withhold: Withhold = Withhold()
    days: Days = Days()
    dream: Dreaming = Dreaming()
    budgets: Mapping[str, Budget] = field(default_factory=dict)
    rules: Mapping[str, Severity] = field(default_factory=lambda: dict(RULES))
    frontmatter: bool = True
    share_statements: bool = False
    promote_ignored: bool = False
