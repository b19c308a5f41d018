"""What a recall returns."""

from dataclasses import dataclass
from typing import Literal

from memgit.memory.kinds import Kind

Reason = Literal["weak", "superseded", "stale", "duplicate"]


@dataclass(frozen=True)
class Hit:
    id: str
    path: str
    line: int
    end_line: int
    text: str
    kind: Kind
    score: float
    """relevance × decay × boost"""
    relevance: float
    decay: float
    boost: float
    age_days: int
    citations: int
    context: tuple[str, ...]
    """The headings, parent items and table header that say what the text is about."""
    coverage: float
    """The share of the question that it matches, from 0 to 1."""
    confidence: float
    """Its coverage, raised for a strong match. A query with no confident hit gets none."""
    pinned: bool

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "path": self.path,
            "line": self.line,
            "end_line": self.end_line,
            "text": self.text,
            "kind": self.kind,
            "score": self.score,
            "relevance": self.relevance,
            "decay": self.decay,
            "boost": self.boost,
            "age_days": self.age_days,
            "citations": self.citations,
            "context": self.context,
            "coverage": self.coverage,
            "confidence": self.confidence,
            "pinned": self.pinned,
        }


@dataclass(frozen=True)
class Withheld(Hit):
    reason: Reason
    by: str | None
    """The id of the entry that supersedes or duplicates it."""

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"reason": self.reason, "by": self.by}


@dataclass(frozen=True)
class Answer:
    query: str
    hits: tuple[Hit, ...]
    withheld: tuple[Withheld, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "query": self.query,
            "hits": [hit.as_json() for hit in self.hits],
            "withheld": [hit.as_json() for hit in self.withheld],
        }
