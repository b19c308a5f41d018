"""What the remote and GitHub hold at the start of a run."""

from dataclasses import dataclass, replace
from typing import Self

from memgit.dream.branch import BRANCH
from memgit.errors import GitError, InputError
from memgit.github.ballot import Ballot
from memgit.github.client import GitHub, PullRequest
from memgit.github.offer import Offer, Offers
from memgit.notices import warn
from memgit.repo.branches import has_foreign_commits
from memgit.repo.changes import changed_files
from memgit.repo.checkout import current_branch
from memgit.repo.log import contains, merge_base
from memgit.repo.remote import Remote


@dataclass(frozen=True)
class Situation:
    remote: Remote
    github: GitHub
    pulls: list[PullRequest]
    """Every one from the dream branch, oldest first."""
    pull: PullRequest | None
    """The open one."""
    ballot: Ballot
    base_branch: str
    base: str
    tip: str | None
    """Of the dream branch."""
    offers: Offers
    offer: Offer | None
    """The tip's."""

    @classmethod
    def read(cls, remote: Remote, github: GitHub) -> Self:
        pulls = github.pulls_from(BRANCH)
        pull = next((pull for pull in reversed(pulls) if pull.is_open), None)
        base_branch, base = _base(remote, pull)
        tip = remote.fetch(BRANCH)
        remote = replace(remote, repository=remote.deepen())
        offers = Offers(remote)
        offer = offers.of(tip) if tip else None
        ballot = Ballot.of(pull) if pull else Ballot()
        return cls(remote, github, pulls, pull, ballot, base_branch, base, tip, offers, offer)

    def offer_in(self, pull: PullRequest) -> Offer | None:
        """What the body of `pull` describes, if the remote still knows."""
        if pull.is_open:
            return self.offer
        if not (commit := Ballot.of(pull).commit):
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


def _base(remote: Remote, pull: PullRequest | None) -> tuple[str, str]:
    """The branch to dream on, and its tip on the remote: a local commit must not be published by the way."""
    repository = remote.repository
    current = current_branch(repository)
    for branch in (pull and pull.base, current, remote.default_branch()):
        if branch and branch != BRANCH and (tip := remote.fetch(branch)):
            head = repository.find("HEAD")
            if current == branch and head and not contains(repository, tip, head):
                warn("The dream leaves out commits on %s that are not pushed.", branch)
            return branch, tip
    raise InputError("origin has no branch to open a pull request against. Push one: git push -u origin HEAD")
