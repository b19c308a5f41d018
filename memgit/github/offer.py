"""What a pushed branch offers. The remote keeps this, so that any machine can add or take out one change."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

from memgit.dream.branch import build_commits
from memgit.dream.change import Change
from memgit.dream.change_format import read_change, write_change
from memgit.dream.plan import Plan
from memgit.errors import GitError
from memgit.memory.refusals import Refusal
from memgit.notices import warn
from memgit.repo.commits import commit_files
from memgit.repo.headers import read_header
from memgit.repo.objects import tree_of
from memgit.repo.remote import Remote
from memgit.repo.side_refs import SideFile

REF = "refs/memgit/offers"

_FILE = "offers.json"
_FORMAT = 1
_MOST_KEPT = 20
_OLD_HEADER = "memgit-dream"
"""Release 0.1.0 put the offer in this header of the branch's tip."""


@dataclass(frozen=True)
class Offer:
    base: str
    day: date
    changes: tuple[Change, ...]
    """What is on the branch, ticked suggestions included."""
    suggestions: tuple[Change, ...]
    refusals: tuple[str, ...]
    """The ids of the refusals that the branch records."""
    has_more: bool

    @classmethod
    def of(cls, plan: Plan, refusals: Sequence[Refusal]) -> Self:
        ids = tuple(sorted(refusal.id for refusal in refusals))
        return cls(plan.base, plan.memory.today, plan.changes, plan.suggestions, ids, plan.has_more)

    @property
    def everything(self) -> tuple[Change, ...]:
        return (*self.changes, *self.suggestions)

    def commit(self, plan: Plan, refusals: Sequence[Refusal]) -> str:
        """The tip of a branch that makes this offer. GitHub opens no pull request without a commit."""
        tip = build_commits(plan, self.changes, refusals)
        return tip or commit_files(plan.memory.repository, self.base, {}, "Offer suggestions\n")

    def has_the_branch_of(self, other: "Offer") -> bool:
        """Whether their branches differ at most in the day, and in wording that follows from the day."""
        ours, theirs = ({(c.id, c.splices) for c in offer.changes} for offer in (self, other))
        return (self.base, self.refusals, ours) == (other.base, other.refusals, theirs)


class Offers:
    """The latest offers, each under its branch's tree, which signing or rewording a commit leaves alone."""

    def __init__(self, remote: Remote) -> None:
        self._repository, self._file = remote.repository, SideFile(remote, REF, _FILE)

    def of(self, commit: str) -> Offer | None:
        """None if `commit` is not the tip of a recent dream that this version can read."""
        try:
            stored = self._stored.get(tree_of(self._repository, commit))
            return _read_offer(stored or json.loads(read_header(self._repository, commit, _OLD_HEADER) or ""))
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def save(self, commit: str, offer: Offer) -> None:
        tree, written = tree_of(self._repository, commit), _write_offer(offer)
        if self._stored.get(tree) == written:
            return
        others = [(key, stored) for key, stored in self._stored.items() if key != tree]
        kept = dict([*others, (tree, written)][-_MOST_KEPT:])
        try:
            self._file.write(json.dumps(kept).encode(), "Note what the dream offers")
        except GitError as error:
            warn("Could not push %s, so a change to a box will need a new dream: %s", REF, error)

    @cached_property
    def _stored(self) -> dict[str, Any]:
        """Oldest first."""
        try:
            return dict(json.loads(self._file.read()))
        except (ValueError, TypeError):
            return {}


def _write_offer(offer: Offer) -> dict[str, Any]:
    return {
        "format": _FORMAT,
        "base": offer.base,
        "day": offer.day.isoformat(),
        "changes": [*map(write_change, offer.changes)],
        "suggestions": [*map(write_change, offer.suggestions)],
        "refusals": list(offer.refusals),
        "has_more": offer.has_more,
    }


def _read_offer(data: dict[str, Any]) -> Offer | None:
    if data["format"] != _FORMAT:
        return None
    return Offer(
        base=data["base"],
        day=date.fromisoformat(data["day"]),
        changes=tuple(map(read_change, data["changes"])),
        suggestions=tuple(map(read_change, data.get("suggestions", ()))),
        refusals=tuple(data["refusals"]),
        has_more=data["has_more"],
    )
