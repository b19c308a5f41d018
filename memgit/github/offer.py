"""What the pushed branch offers. Its tip carries this, so that any machine can take one change back out."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

from memgit.dream.branch import build_commits
from memgit.dream.change import Change
from memgit.dream.change_format import read_change, write_change
from memgit.dream.plan import Plan
from memgit.memory.refusals import Refusal
from memgit.repo.headers import read_header, with_header
from memgit.repo.repository import Repository

_HEADER = "memgit-dream"
_FORMAT = 1


@dataclass(frozen=True)
class Offer:
    base: str
    day: date
    changes: tuple[Change, ...]
    refusals: tuple[str, ...]
    """The ids of the refusals that the branch records."""
    has_more: bool

    @classmethod
    def of(cls, plan: Plan, refusals: Sequence[Refusal]) -> Self:
        ids = tuple(sorted(refusal.id for refusal in refusals))
        return cls(plan.base, plan.memory.today, plan.changes, ids, plan.has_more)

    @classmethod
    def read(cls, repository: Repository, commit: str) -> Self | None:
        """None if `commit` is not the tip of a pushed dream that this version can read."""
        try:
            data = json.loads(read_header(repository, commit, _HEADER) or b"")
            if data["format"] != _FORMAT:
                return None
            day, changes = date.fromisoformat(data["day"]), tuple(map(read_change, data["changes"]))
            return cls(data["base"], day, changes, tuple(data["refusals"]), data["has_more"])
        except (ValueError, LookupError, TypeError):
            return None

    def commit(self, plan: Plan, refusals: Sequence[Refusal]) -> str:
        """The tip of a branch that makes this offer, which must not be empty."""
        tip = build_commits(plan, self.changes, refusals)
        assert tip
        data = {
            "format": _FORMAT,
            "base": self.base,
            "day": self.day.isoformat(),
            "changes": [write_change(change) for change in self.changes],
            "refusals": self.refusals,
            "has_more": self.has_more,
        }
        return with_header(plan.memory.repository, tip, _HEADER, json.dumps(data).encode())

    def repeats(self, other: "Offer") -> bool:
        """Whether it differs at most in the day, and in wording that follows from the day."""
        ours, theirs = ({(c.id, c.splices) for c in offer.changes} for offer in (self, other))
        return (self.base, self.refusals, ours) == (other.base, other.refusals, theirs)
