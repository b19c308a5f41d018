"""What a recall returns, and that answer as text that is short enough for a prompt."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import Literal

from memgit.memory.kinds import Kind
from memgit.messages import one_line

Reason = Literal["weak", "superseded", "stale", "duplicate"]

_LONGEST_TEXT = 500
_LONGEST_CONTEXT = 60


@dataclass(frozen=True)
class Hit:
    """An entry that a recall found, with each factor of its score. Its fields are those of the JSON."""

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
    _: KW_ONLY
    day: date | None = None
    """The date that its age counts from."""
    updated_by: str | None = None
    """The id of a later hit that may update it, and that stands above it."""
    caveat: str | None = None
    """A warning, if a file that it names has gone or changed much since."""
    matched: tuple[str, ...] = ()
    """The question's terms that it has, in its text, its context or the questions that it was taught."""

    def as_json(self) -> dict[str, object]:
        return vars(self) | {"day": self.day and self.day.isoformat()}


@dataclass(frozen=True)
class Withheld(Hit):
    """An entry that would have been a hit, with the reason why it is not."""

    reason: Reason
    by: str | None
    """The id of the entry that supersedes or duplicates it."""


@dataclass(frozen=True)
class Answer:
    """The result of a recall. Hits come best first."""

    query: str
    hits: tuple[Hit, ...]
    withheld: tuple[Withheld, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "query": self.query,
            "hits": [hit.as_json() for hit in self.hits],
            "withheld": [hit.as_json() for hit in self.withheld],
        }


def describe_age(days: int) -> str:
    return "today" if days == 0 else "1 day old" if days == 1 else f"{days} days old"


def describe_hit(hit: Hit) -> str:
    """The hit on one line: its id, context, text, place and age."""
    context = "".join(
        f"{one_line(part.rstrip(':*').lstrip('*'), _LONGEST_CONTEXT)} › " for part in hit.context[-3:]
    )
    place = f"{one_line(hit.path)}:{hit.line}, {describe_age(hit.age_days)}"
    place += f"; from {hit.day}, and the later [{hit.updated_by}] may update it" if hit.updated_by else ""
    place += f"; {one_line(hit.caveat)}" if hit.caveat else ""
    return f"[{hit.id}] {context}{one_line(hit.text, _LONGEST_TEXT)} ({place})"


def describe_silence(option: str, *, is_reworded: bool) -> str:
    """What to tell an agent when there is no hit. `option` is its way to give more wordings."""
    advice = f" Search again, and add two or three wordings that a note would use, with `{option}`."
    return "Memory has no confident answer." + ("" if is_reworded else advice)


def describe_withheld(answer: Answer) -> str:
    """How many entries were withheld for each reason. Empty if none was."""
    counts = Counter(hit.reason for hit in answer.withheld)
    return f"Withheld: {', '.join(f'{n} {reason}' for reason, n in counts.items())}." if counts else ""
