"""What a model has decided about each entry, and on what evidence. Reading it never calls a model."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

from memgit.files import write_atomically
from memgit.language.old_values import OldValue
from memgit.memory.snapshot import Snapshot
from memgit.messages import warn
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.memory.refusals import Refusals

FILE = "verdicts.json"
FORMAT = 1
OUTDATING = ("supersede", "expire")


class Outcome(StrEnum):
    """Of two on one day the later in this list counts, so that doubt wins."""

    UPHELD = "upheld"
    """The rules proposed it, and the model had no objection."""
    SURE = "sure"
    LIKELY = "likely"
    VETOED = "vetoed"
    """The model objected to the rules, or took back its own verdict."""


@dataclass(frozen=True)
class Verdict:
    """Whether `evidence` calls for `op` on `entry`. Both are ids."""

    op: str
    entry: str
    evidence: str
    outcome: Outcome
    day: date
    evidence_day: date
    reason: str = ""
    old_value: OldValue | None = None
    rests_on_code: bool = False
    """Whether the evidence is in the repository's code, and so in no entry."""


class StoredState(ABC):
    """What a clone keeps of a model's work, in a file of its own under .git/memgit/."""

    file: ClassVar[str]

    @classmethod
    @abstractmethod
    def parse(cls, data: bytes) -> Self: ...

    @abstractmethod
    def as_bytes(self) -> bytes: ...

    @classmethod
    def load(cls, repository: Repository) -> Self:
        path = repository.private_dir / cls.file
        return cls.parse(path.read_bytes()) if path.is_file() else cls()

    def save(self, repository: Repository) -> None:
        write_atomically(repository.private_dir / self.file, self.as_bytes())


class Verdicts(StoredState):
    file = FILE

    def __init__(self, verdicts: Iterable[Verdict] = ()) -> None:
        self._by_entry: dict[str, dict[tuple[str, str], Verdict]] = defaultdict(dict)
        for verdict in sorted(verdicts, key=lambda one: (one.day, list(Outcome).index(one.outcome))):
            self.add(verdict)

    def __bool__(self) -> bool:
        return bool(self._by_entry)

    def __iter__(self) -> Iterator[Verdict]:
        return (verdict for _, some in sorted(self._by_entry.items()) for _, verdict in sorted(some.items()))

    def add(self, verdict: Verdict) -> None:
        self._by_entry[verdict.entry][verdict.op, verdict.evidence] = verdict

    def on(self, entry_id: str) -> Collection[Verdict]:
        return self._by_entry.get(entry_id, {}).values()

    def outcome(self, op: str, entry_id: str, evidence_id: str) -> Outcome | None:
        verdict = self._by_entry.get(entry_id, {}).get((op, evidence_id))
        return verdict.outcome if verdict else None

    def outdating(self, entry_id: str) -> list[Verdict]:
        """Those in which the model was sure that the entry no longer holds."""
        return [v for v in self.on(entry_id) if v.op in OUTDATING and v.outcome == Outcome.SURE]

    def overrules(self, entry_id: str, evidence_id: str) -> bool:
        """Whether a model vetoed or doubted that this evidence outdates the entry, or found it outdated."""
        outcomes = {self.outcome(op, entry_id, evidence_id) for op in OUTDATING}
        return bool(outcomes & {Outcome.VETOED, Outcome.LIKELY}) or bool(self.outdating(evidence_id))

    @classmethod
    def parse(cls, data: bytes) -> Self:
        try:
            stored = json.loads(data)
            if stored["format"] != FORMAT:
                raise ValueError
            return cls(map(_read, stored["verdicts"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            warn("Skipped .git/memgit/%s, which is damaged. `memgit dream --reread` writes it again.", FILE)
            return cls()

    def as_bytes(self) -> bytes:
        return (json.dumps({"format": FORMAT, "verdicts": [*map(_written, self)]}, indent=1) + "\n").encode()


def _read(data: dict[str, str]) -> Verdict:
    return Verdict(
        op=str(data["op"]),
        entry=str(data["entry"]),
        evidence=str(data["evidence"]),
        outcome=Outcome(data["outcome"]),
        day=date.fromisoformat(data["day"]),
        evidence_day=date.fromisoformat(data["evidence_day"]),
        reason=str(data["reason"]),
        old_value=OldValue._make(data["old_value"].split("|")) if data.get("old_value") else None,
        rests_on_code=data.get("source") == "code",
    )


def _written(verdict: Verdict) -> dict[str, str]:
    return {
        "op": verdict.op,
        "entry": verdict.entry,
        "evidence": verdict.evidence,
        "outcome": verdict.outcome.value,
        "day": verdict.day.isoformat(),
        "evidence_day": verdict.evidence_day.isoformat(),
        "reason": verdict.reason,
        **({"old_value": "|".join(verdict.old_value)} if verdict.old_value else {}),
        **({"source": "code"} if verdict.rests_on_code else {}),
    }


class StandingVerdicts:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._verdicts = Verdicts.load(snapshot.repository)
        self.overrules = self._verdicts.overrules

    def __bool__(self) -> bool:
        return bool(self._verdicts)

    def with_old_values(self) -> list[Verdict]:
        return [verdict for verdict in self._verdicts if verdict.old_value]

    def outdating(self, entry_id: str, *, is_pinned: bool, confirmed: date | None) -> Verdict | None:
        """The verdict that the entry is outdated, unless the owner has since vouched for it or kept it."""
        for verdict in () if is_pinned else self._verdicts.outdating(entry_id):
            is_confirmed = confirmed and confirmed >= verdict.evidence_day
            if not (is_confirmed or self._refusals.forbid(verdict.op, [entry_id], verdict.evidence_day)):
                return verdict
        return None

    @cached_property
    def _refusals(self) -> "Refusals":
        from memgit.memory.refusals import Refusals, read_refusals  # Most recalls meet no verdict.

        return Refusals(read_refusals(self._snapshot))
