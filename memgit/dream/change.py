"""One change of a dream: what it edits, why and on what evidence, and how it is shown and stored."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Literal, Self

from memgit.memory.edits import Splice
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.refusals import SUMMARY_LENGTH, Refusal, Refusals
from memgit.messages import one_line

# In the order of their commits.
OPS = ("undo", "supersede", "expire", "merge", "repair", "rewrite", "promote", "prune", "demote", "count")

Role = Literal["title", "before", "after", "grounds"]

LONGEST_QUOTE = 300
_MOST_LINES = 8


@dataclass(frozen=True)
class Evidence:
    path: str
    line: int
    quote: str = field(default="", compare=False)
    """What stands there. Planning fills it in if it is empty."""
    context: tuple[str, ...] = field(default=(), compare=False)
    """The headings, parent items and table header without which the quote says nothing."""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(entry.path, entry.line)

    def as_json(self) -> dict[str, Any]:
        return {"path": self.path, "line": self.line, "quote": self.quote, "context": list(self.context)}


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
    """The date of its newest source. New text counts its age from it."""
    inherits: tuple[str, ...] = ()
    """Entries whose counts go to the new text, or to `keeper`."""
    keeper: str | None = None
    deletes: tuple[str, ...] = ()
    """Files under .memgit/ that it uses up."""
    writes: tuple[tuple[str, str], ...] = ()
    """New files under .memgit/, each as its path and its text."""
    by_model: bool = False
    suggested: bool = False
    """Whether it is only offered, and not made unless the owner takes it."""
    news_day: date | None = None
    """Set where `evidence_day` may be the edited entry's own: the date of the rest of its evidence."""

    @cached_property
    def id(self) -> str:
        """A digest of what it does, which stays the same from night to night wherever its lines move."""
        outcome = "" if self.op in ("promote", "count") else f"{self.path} {normalise(self.after or '')}"
        recipe = " ".join([self.op, *sorted(self.subjects), outcome])
        return "c" + hashlib.sha256(recipe.encode()).hexdigest()[:12]

    @property
    def archives(self) -> bool:
        """Whether the lines that it takes out go to the archive, rather than live on elsewhere."""
        return self.op not in ("repair", "demote")

    @property
    def files(self) -> set[str]:
        """The files that it edits and, for a promotion, the one that it copies from."""
        source = self.evidence[:1] if self.op == "promote" else ()
        return {splice.path for splice in self.splices} | {place.path for place in source}

    @property
    def newest_evidence(self) -> date | None:
        """The date of its newest evidence, which lifts an older refusal.

        The edited entry's own date does not count, since restoring the entry makes that today.
        """
        if self.op in ("repair", "rewrite") or not self.evidence_day:
            return None
        return self.news_day or self.evidence_day

    def is_refused_by(self, refusals: Refusals) -> bool:
        if self.files & refusals.files and self.op != "undo":
            return True
        return refusals.forbid(self.op, (self.id, *self.subjects), self.newest_evidence)

    def fresh_quote(self, place: Evidence) -> str:
        """The quote of `place`, unless it only repeats `before` or `after`."""
        is_repeated = any(place.quote in one_line(side or "") for side in (self.before, self.after))
        return "" if is_repeated else place.quote

    def refusal(self, day: date) -> Refusal:
        """The refusal to store if someone says no to it on `day`."""
        summary = one_line(self.before or self.after or "", SUMMARY_LENGTH)
        # Evidence from a log that is dated ahead must not count as newer than the refusal.
        day = max(day, self.newest_evidence or day)
        text = (self.after or "") if self.op == "promote" else ""
        return Refusal(self.id, self.op, self.subjects, day, summary, text=text)

    def as_json(self) -> dict[str, Any]:
        """The public fields."""
        return {
            "id": self.id,
            "op": self.op,
            "path": self.path,
            "before": self.before,
            "after": self.after,
            "reason": self.reason,
            "confidence": self.confidence,
            "by_model": self.by_model,
            "suggested": self.suggested,
            "evidence": [place.as_json() for place in self.evidence],
        }


@dataclass(frozen=True)
class Dropped:
    """A model's proposal that failed a check, or a change that it vetoed."""

    op: str
    path: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"Dropped a proposal to {self.op} {place}: {self.reason}."


def described(change: Change, *, whole: bool = False) -> Iterator[tuple[Role, str]]:
    """The lines that show a change to the owner, each with its role."""
    labels = [change.id, *["suggestion"] * change.suggested, *["by a model"] * change.by_model]
    yield "title", f"{change.op} {change.path} ({', '.join(labels)})"
    yield from (("before", f"  - {line}") for line in _shown(change.before, whole))
    yield from (("after", f"  + {line}") for line in _shown(change.after, whole))
    yield "grounds", f"  {change.reason}"
    yield from (("grounds", f"  Also adds to {path}: {text}") for path, text in _side_effects(change))
    for place in change.evidence if change.op != "count" else ():
        context = f", under {' › '.join(place.context)}" if place.context else ""
        quote = f": “{place.quote}”" if change.fresh_quote(place) else ""
        own = Splice(place.path, place.line, place.line)
        label = (
            "At" if any(splice.removes and splice.overlaps(own) for splice in change.splices) else "Evidence"
        )
        yield "grounds", f"  {label}: {place.path}:{place.line}{context}{quote}"


def _side_effects(change: Change) -> Iterator[tuple[str, str]]:
    """What a promotion writes besides its text, each with its file: new headings, and a link to a file."""
    for splice in change.splices if change.op == "promote" else ():
        lines = "\n".join(splice.openings).split("\n")
        added = [line for line in lines if line.startswith("#")]
        added += [splice.text] * (splice.text not in (change.after or ""))
        yield from ((splice.path, one_line(text)) for text in added)


def _shown(markdown: str | None, whole: bool) -> list[str]:
    lines = markdown.split("\n") if markdown else []
    if whole or len(lines) <= _MOST_LINES + 1:
        return lines
    return [*lines[:_MOST_LINES], f"… and {len(lines) - _MOST_LINES} more lines"]


def write_change(change: Change) -> dict[str, Any]:
    """The change in JSON's types. The names of its fields are the stored keys, and so must stay."""
    stored: dict[str, Any] = json.loads(json.dumps(asdict(change), default=str))
    return stored | {"writes": dict(change.writes)}


def read_change(data: dict[str, Any]) -> Change:
    """The change that `write_change` stored. Raises ValueError, LookupError or TypeError for other data."""
    return Change(
        op=data["op"],
        path=data["path"],
        before=data["before"],
        after=data["after"],
        reason=data["reason"],
        evidence=tuple(map(_read_evidence, data["evidence"])),
        subjects=tuple(data["subjects"]),
        splices=tuple(map(_read_splice, data["splices"])),
        confidence=data["confidence"],
        evidence_day=_read_day(data["evidence_day"]),
        inherits=tuple(data["inherits"]),
        keeper=data["keeper"],
        deletes=tuple(data["deletes"]),
        writes=tuple(dict(data.get("writes", {})).items()),
        by_model=data["by_model"],
        suggested=data.get("suggested", False),
        news_day=_read_day(data.get("news_day")),
    )


def _read_day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _read_evidence(data: dict[str, Any]) -> Evidence:
    return Evidence(data["path"], data["line"], data.get("quote", ""), tuple(data.get("context", ())))


def _read_splice(data: dict[str, Any]) -> Splice:
    return Splice(data["path"], data["line"], data["end_line"], tuple(data["lines"]), tuple(data["openings"]))
