"""The settings in .memgit.yaml, with their defaults. docs/reference/configuration.md explains each.

The sections are named tuples, which take a quarter of a dataclass's time to define at each start.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Literal, NamedTuple

from memgit.memory.kinds import Kind

CONFIG_FILE = ".memgit.yaml"

Severity = Literal["error", "warning", "off"]
Op = Literal["supersede", "expire", "merge", "repair", "promote", "prune", "demote", "teach"]

RULES: dict[str, Severity] = {
    "dead-reference": "error",
    "secret": "error",
    "conflict-marker": "error",
    "frontmatter": "error",
    "over-budget": "error",
    "stale": "warning",
    "superseded": "warning",
    "contradiction": "warning",
    "duplicate": "warning",
    "past-due": "warning",
    "relative-date": "warning",
    "drift": "warning",
    "unindexed": "warning",
    "wipe": "warning",
}
"""Each rule with its default severity. Its code is the file of that name in `check/rules/`."""


class Bounds(NamedTuple):
    least: float
    most: float


Share = Annotated[float, Bounds(0, 1)]


class Paths(NamedTuple):
    """Patterns as in .gitignore. They add files to a kind, and beat the defaults."""

    ignore: tuple[str, ...] = ()
    instruction: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    operational: tuple[str, ...] = ()
    stable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Curve:
    rate: float
    floor: Share

    def at(self, age_days: float) -> float:
        return self.floor + (1 - self.floor) * math.exp(-self.rate * age_days)

    def as_json(self) -> dict[str, float]:
        return {"rate": self.rate, "floor": self.floor}


class Decay(NamedTuple):
    instruction: Curve = Curve(0.0, 1.0)
    stable: Curve = Curve(0.02, 0.8)
    operational: Curve = Curve(0.08, 0.0)
    log: Curve = Curve(0.10, 0.7)

    def of(self, kind: Kind) -> Curve:
        curve: Curve = getattr(self, kind)
        return curve


class Boost(NamedTuple):
    weight: float = 0.15
    cap: Annotated[float, Bounds(1, math.inf)] = 1.5

    def at(self, citations: int) -> float:
        return min(self.cap, 1 + self.weight * math.log1p(citations))


class Withhold(NamedTuple):
    weak: Share = 0.5
    stale: Share = 0.09


class Budget(NamedTuple):
    """0 is no limit."""

    characters: int = 0
    lines: int = 0
    bytes: int = 0


class Days(NamedTuple):
    stale_operational: int = 30
    stale_stable: int = 180
    expire_finished: int = 7
    expire_untouched: int = 60
    prune: int = 90


class DreamSettings(NamedTuple):
    limit: int = 20
    prune_limit: int = 3
    skip: tuple[Op, ...] = ()


class Config(NamedTuple):
    root: str = ""
    paths: Paths = Paths()
    decay: Decay = Decay()
    boost: Boost = Boost()
    withhold: Withhold = Withhold()
    days: Days = Days()
    dream: DreamSettings = DreamSettings()
    budgets: Mapping[str, Budget] = MappingProxyType({})
    rules: Mapping[str, Severity] = MappingProxyType(RULES)
    frontmatter: bool = True
    share_statements: bool = False
    promote_ignored: bool = False
