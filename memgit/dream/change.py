"""One change of a dream: what it edits, why, and on what evidence. Each can be refused on its own."""

import hashlib
from dataclasses import asdict, dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

from memgit.memory.edits import Splice
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise

# In the order of their commits.
OPS = ("undo", "supersede", "expire", "merge", "repair", "rewrite", "promote", "prune", "demote", "count")


@dataclass(frozen=True)
class Evidence:
    path: str
    line: int

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(entry.path, entry.line)


@dataclass(frozen=True)
class Change:
    op: str
    path: str
    before: str | None
    """Markdown as written; None if it only adds."""
    after: str | None
    reason: str
    evidence: tuple[Evidence, ...]
    subjects: tuple[str, ...] = ()
    """The ids of the entries that it edits or, for a promotion, copies. A refusal is of these."""
    splices: tuple[Splice, ...] = ()
    confidence: float = 1.0
    evidence_day: date | None = None
    """The date of its newest source. New text counts its age from it, and one after a refusal lifts that."""
    inherits: tuple[str, ...] = ()
    """Entries whose counts go to the new text, or to `keeper`."""
    keeper: str | None = None
    deletes: tuple[str, ...] = ()
    """Files under .memgit/ that it uses up."""
    by_model: bool = False

    @cached_property
    def id(self) -> str:
        """The same from night to night, wherever its lines have moved."""
        outcome = "" if self.op in ("promote", "count") else f"{self.path} {normalise(self.after or '')}"
        recipe = " ".join([self.op, *sorted(self.subjects), outcome])
        return "c" + hashlib.sha256(recipe.encode()).hexdigest()[:12]

    @property
    def archives(self) -> bool:
        """Whether the lines that it takes out go to the archive, rather than live on elsewhere."""
        return self.op not in ("repair", "demote")

    def as_json(self) -> dict[str, Any]:
        """The public fields."""
        fields = ("id", "op", "path", "before", "after", "reason", "confidence", "by_model")
        return {name: getattr(self, name) for name in fields} | {"evidence": [*map(asdict, self.evidence)]}

    def as_data(self) -> dict[str, Any]:
        """Every field, in a form that `json` can write and `from_data` can read."""
        return asdict(self) | {"evidence_day": self.evidence_day and self.evidence_day.isoformat()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Raises ValueError, LookupError or TypeError for other data."""
        converted: dict[str, Any] = {
            "evidence": tuple(Evidence(**place) for place in data["evidence"]),
            "splices": tuple(Splice(**_with_tuples(splice)) for splice in data["splices"]),
            "evidence_day": data["evidence_day"] and date.fromisoformat(data["evidence_day"]),
        }
        return cls(**_with_tuples(data) | converted)


def _with_tuples(data: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
