"""What a model has decided about each entry, and on what evidence. Reading it never calls a model."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from memgit.files import write_atomically
from memgit.language.terms import OldValue
from memgit.memory.snapshot import Snapshot
from memgit.messages import warn
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.memory.refusals import Refusals

OUTDATING = ("supersede", "expire")
"""The ops that say that an entry no longer holds."""

_FORMAT = 1


class Outcome(StrEnum):
    """What a model made of a change. Of two on one day the later in this list counts, so doubt wins."""

    UPHELD = "upheld"
    """The rules proposed it, and the model had no objection."""
    SURE = "sure"
    """The model proposed it, and was sure."""
    LIKELY = "likely"
    """The model proposed it, for the owner to decide."""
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
    """The value that a sure `supersede` takes out."""
    rests_on_code: bool = False
    """Whether the evidence is in the repository's code, and so in no entry."""


class StoredState(ABC):
    """What a clone keeps of a model's work, as a JSON file under .git/memgit/."""

    file: ClassVar[str]
    ref: ClassVar[str]
    """Where the remote keeps its copy."""
    damage_warning: ClassVar[str]

    @classmethod
    def load(cls, repository: Repository) -> Self:
        path = repository.private_dir / cls.file
        return cls.parse(path.read_bytes()) if path.is_file() else cls()

    def save(self, repository: Repository) -> None:
        write_atomically(repository.private_dir / self.file, self.as_bytes())

    @classmethod
    def parse(cls, data: bytes) -> Self:
        """Read the file's content. If it is damaged, warn and start from nothing."""
        try:
            return cls._from_json(json.loads(data))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            warn(cls.damage_warning)
            return cls()

    def as_bytes(self) -> bytes:
        return (json.dumps(self._as_json(), indent=1) + "\n").encode()

    @abstractmethod
    def joined(self, other: Self) -> Self:
        """This clone's state and another's as one."""

    @classmethod
    @abstractmethod
    def _from_json(cls, stored: dict[str, Any]) -> Self: ...

    @abstractmethod
    def _as_json(self) -> dict[str, object]: ...


class Verdicts(StoredState):
    """All the remembered verdicts: the latest for each entry, op and evidence."""

    file = "verdicts.json"
    ref = "refs/memgit/verdicts"
    damage_warning = f"Skipped .git/memgit/{file}, which is damaged. `memgit dream --reread` writes it again."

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
        """The verdicts in which the model was sure that the entry no longer holds."""
        return [v for v in self.on(entry_id) if v.op in OUTDATING and v.outcome == Outcome.SURE]

    def overrules(self, entry_id: str, evidence_id: str) -> bool:
        """Whether a model vetoed or doubted that this evidence outdates the entry, or found it outdated."""
        outcomes = {self.outcome(op, entry_id, evidence_id) for op in OUTDATING}
        return bool(outcomes & {Outcome.VETOED, Outcome.LIKELY}) or bool(self.outdating(evidence_id))

    def joined(self, other: Self) -> Self:
        return type(self)([*self, *other])

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> Self:
        if stored["format"] != _FORMAT:
            raise ValueError
        return cls(map(_verdict_from_json, stored["verdicts"]))

    def _as_json(self) -> dict[str, object]:
        return {"format": _FORMAT, "verdicts": [*map(_verdict_as_json, self)]}


class StandingVerdicts:
    """The verdicts as `check` and `recall` read them: without those that the owner has overruled."""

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


def _verdict_from_json(data: dict[str, str]) -> Verdict:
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


def _verdict_as_json(verdict: Verdict) -> dict[str, str]:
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
