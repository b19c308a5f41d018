"""What the remote holds at the start of a run: the pull requests, the dream branch and what it offers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

from memgit.dream.branch import BRANCH, build_commits
from memgit.dream.change import Change, read_change, write_change
from memgit.dream.plan import Plan
from memgit.errors import GitError, InputError
from memgit.github.checklist import Checklist
from memgit.github.client import GitHub, PullRequest
from memgit.memory.refusals import Refusal
from memgit.messages import warn
from memgit.repo.branches import current_branch, has_foreign_commits
from memgit.repo.commits import commit_files
from memgit.repo.log import changed_files, contains, merge_base, read_header
from memgit.repo.objects import tree_of
from memgit.repo.remote import Remote, RemoteFile

_REF = "refs/memgit/offers"
_FILE = "offers.json"
_FORMAT = 1
_MOST_KEPT = 20
_OLD_HEADER = "memgit-dream"
"""Release 0.1.0 put the offer in this header of the branch's tip."""


@dataclass(frozen=True)
class Offer:
    """The changes, suggestions and refusals that a pushed dream branch offers."""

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
    def all_changes(self) -> tuple[Change, ...]:
        return (*self.changes, *self.suggestions)

    def commit(self, plan: Plan, refusals: Sequence[Refusal]) -> str:
        """Commit the offer, and return the tip. That may be an empty commit: a pull request needs one."""
        tip = build_commits(plan, self.changes, refusals)
        return tip or commit_files(plan.memory.repository, self.base, {}, "Offer suggestions\n")

    def has_same_branch_as(self, other: "Offer") -> bool:
        """Whether their branches differ at most in the day, and in wording that follows from the day."""
        ours, theirs = ({(c.id, c.splices) for c in offer.changes} for offer in (self, other))
        return (self.base, self.refusals, ours) == (other.base, other.refusals, theirs)


class OfferStore:
    """The latest offers, kept on the remote so that any machine can add or take out one change.

    Each is stored under its branch's tree, which signing or rewording a commit leaves alone.
    """

    def __init__(self, remote: Remote) -> None:
        self._repository, self._file = remote.repository, RemoteFile(remote, _REF, _FILE)

    def of(self, commit: str) -> Offer | None:
        """What `commit` offers, or None if it is not the tip of a recent dream that this version can read."""
        try:
            stored = self._stored.get(tree_of(self._repository, commit))
            return _read_offer(stored or json.loads(read_header(self._repository, commit, _OLD_HEADER) or ""))
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def save(self, commit: str, offer: Offer) -> None:
        """Store `offer` as what `commit` offers. If the push fails, it only warns."""
        tree, written = tree_of(self._repository, commit), _write_offer(offer)
        if self._stored.get(tree) == written:
            return
        others = [(key, stored) for key, stored in self._stored.items() if key != tree]
        kept = dict([*others, (tree, written)][-_MOST_KEPT:])
        try:
            self._file.write(json.dumps(kept).encode(), "Note what the dream offers")
        except GitError as error:
            warn("Could not push %s, so a change to a box will need a new dream: %s", _REF, error)

    @cached_property
    def _stored(self) -> dict[str, Any]:
        """The offers as JSON, by tree, oldest first."""
        try:
            return dict(json.loads(self._file.read()))
        except (ValueError, TypeError):
            return {}


@dataclass(frozen=True)
class RemoteState:
    """One reading of the pull requests, the base branch and the dream branch."""

    remote: Remote
    github: GitHub
    pulls: list[PullRequest]
    """Every pull request from the dream branch, oldest first."""
    pull: PullRequest | None
    """The open pull request."""
    checklist: Checklist
    base_branch: str
    base: str
    """The tip of the base branch."""
    tip: str | None
    """The tip of the dream branch, if there is one."""
    offers: OfferStore
    offer: Offer | None
    """What that tip offers."""

    @classmethod
    def read(cls, remote: Remote, github: GitHub) -> Self:
        pulls = github.pulls_from(BRANCH)
        pull = next((pull for pull in reversed(pulls) if pull.is_open), None)
        base_branch, base = _base_branch_and_tip(remote, pull)
        tip = remote.fetch(BRANCH)
        remote = replace(remote, repository=remote.deepen())
        offers = OfferStore(remote)
        offer = offers.of(tip) if tip else None
        checklist = Checklist.of(pull) if pull else Checklist()
        return cls(remote, github, pulls, pull, checklist, base_branch, base, tip, offers, offer)

    def offer_in(self, pull: PullRequest) -> Offer | None:
        """The offer that the body of `pull` describes, if the remote still has it."""
        if pull.is_open:
            return self.offer
        if not (commit := Checklist.of(pull).commit):
            return None
        try:
            self.remote.deepen(commit)  # GitHub keeps a pull request's commits when its branch goes.
        except GitError:
            return None
        return self.offers.of(commit)

    def is_taken_over(self) -> bool:
        """Whether replacing the dream branch would lose something that a person did."""
        repository = self.remote.repository
        if not self.tip or not has_foreign_commits(repository, self.base, self.tip):
            return False
        # A squash merge takes their work and leaves their commits behind.
        if any(pull.is_merged and pull.head_commit == self.tip for pull in self.pulls):
            return False
        fork = merge_base(repository, self.base, self.tip)
        on_branch = {change.path for change in changed_files(repository, fork, self.tip)}
        not_in_base = {change.path for change in changed_files(repository, self.base, self.tip)}
        return bool(self.pull or on_branch & not_in_base)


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


def _base_branch_and_tip(remote: Remote, pull: PullRequest | None) -> tuple[str, str]:
    """The branch to dream on, and its tip on the remote, so that no local commit is published by accident."""
    repository = remote.repository
    current = current_branch(repository)
    for branch in (pull and pull.base, current, remote.default_branch()):
        if branch and branch != BRANCH and (tip := remote.fetch(branch)):
            head = repository.find("HEAD")
            if current == branch and head and not contains(repository, tip, head):
                warn("The dream leaves out commits on %s that are not pushed.", branch)
            return branch, tip
    raise InputError("origin has no branch to open a pull request against. Push one: git push -u origin HEAD")
