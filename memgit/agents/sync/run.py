"""`sync`: commit memory, merge what the remote has, and push."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from filelock import FileLock, Timeout

from memgit.agents.sync.commits import Draft, Targets, draft_commit, is_only_memory, plan_targets
from memgit.agents.sync.files import SyncedFiles, SyncStoppedError
from memgit.agents.sync.guard import Guard
from memgit.agents.sync.updating import CheckoutUpdate, finish_interrupted
from memgit.check.wipes import committed_wipes
from memgit.dream.branch import BRANCH
from memgit.errors import GitError, InputError, ServiceError
from memgit.judge.journal import pull_state
from memgit.judge.verdicts import Verdicts
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.messages import warn
from memgit.repo import branches as checkout
from memgit.repo import log
from memgit.repo.branches import Upstream
from memgit.repo.remote import BranchMovedError, Remote
from memgit.repo.repository import Repository

LOCK_SECONDS = 60
_ROUNDS = 3


@dataclass(frozen=True)
class Synced:
    upstream: str | None
    """Such as `origin/main`; None if there is no remote."""
    committed: tuple[str, ...] = ()
    pulled: tuple[str, ...] = ()
    """The files that changed here."""
    pushed: bool = False
    held_back: bool = False
    """Whether local commits stay unpushed because they change more than memory."""

    def as_json(self) -> dict[str, object]:
        return {
            "upstream": self.upstream,
            "committed": self.committed,
            "pulled": self.pulled,
            "pushed": self.pushed,
            "held_back": self.held_back,
        }


class _Choices(NamedTuple):
    keep_both: bool
    allow_wipe: bool


def sync(repository: Repository, *, keep_both: bool = False, allow_wipe: bool = False) -> Synced:
    """With `keep_both`, an entry that both sides rewrote stays in both versions and does not stop it.

    With `allow_wipe`, neither does a file that has lost most of its entries.
    """
    repository.private_dir.mkdir(exist_ok=True)
    try:
        with FileLock(repository.private_dir / "sync.lock", timeout=LOCK_SECONDS):
            return _sync(repository, _Choices(keep_both, allow_wipe))
    except Timeout:
        raise ServiceError(f"Another sync is running in {repository.root}. Try again later.") from None


def _sync(repository: Repository, choices: _Choices) -> Synced:
    """Starts over when someone else commits or pushes first."""
    done = Synced(None)
    for tries_left in reversed(range(_ROUNDS)):
        step = _Round(repository, choices, done)
        if (pulled := finish_interrupted(repository, step.contents, step.branch)) is not None:
            step = _Round(repository, choices, replace(done, pulled=_joined(done.pulled, pulled)))
        try:
            step.run()
            break
        except BranchMovedError:
            if not tries_left:
                raise
            done = step.done
    return step.done


class _Round:
    """One try. All is worked out first, and the checkout changes only once nothing can stop it."""

    def __init__(self, repository: Repository, choices: _Choices, done: Synced) -> None:
        self._repository, self.branch = repository, _usable_branch(repository)
        self._upstream = checkout.upstream_of(repository, self.branch)
        self._working = Memory(WorkingTree(repository))
        self._head = self._working.snapshot.commit
        self.contents = SyncedFiles.of(self._working, keep_both=choices.keep_both)
        self._guard = Guard(self._working, self.contents, allow_wipe=choices.allow_wipe)
        self.done = replace(done, upstream=str(self._upstream) if self._upstream else None)

    def run(self) -> None:
        if self._upstream:
            self._exchange(self._upstream)
        else:
            self._working.listing.require_files()
            self._commit(self._draft())
            warn("There is no remote, so memory stays here. Add one: git remote add origin URL")

    def _exchange(self, upstream: Upstream) -> None:
        remote = Remote.of(self._repository, upstream.remote)
        tip = self._fetch(remote, upstream)
        draft = self._draft()
        local = draft.commit if draft else self._head
        exchange = self._plan(local, tip, upstream)
        landing = self._landing(local, exchange.here) if exchange and exchange.here != local else None
        self._commit(draft)
        if landing:
            landing.land(self.branch)
            self.done = replace(self.done, pulled=_joined(self.done.pulled, landing.files))
            _warn_of_wipes(self._repository, local, tip)
        if exchange and exchange.there != tip:
            remedy = f"Memory is committed here. Check that you may push to {upstream} without a prompt."
            remote.push(exchange.there, upstream.branch, tip, remedy)
            self.done = replace(self.done, pushed=True)
        self.done = replace(self.done, held_back=exchange.holds_back if exchange else bool(local))
        with suppress(GitError):  # Memory is safe by now, and the next sync tries again.
            pull_state(remote, Verdicts)

    def _fetch(self, remote: Remote, upstream: Upstream) -> str | None:
        try:
            return remote.fetch(upstream.branch)
        except GitError as error:
            self._commit(self._draft())  # So that its entries are dated today, not when the network is back.
            raise GitError(
                f"{error}\nMemory is committed here, and the next sync will push it. Check the network, and "
                f"that `git fetch {upstream.remote}` works without a prompt."
            ) from None

    def _draft(self) -> Draft | None:
        return draft_commit(self._working.snapshot, self.contents, self._guard)

    def _plan(self, local: str | None, tip: str | None, upstream: Upstream) -> Targets | None:
        repository = self._repository
        if not local:
            return Targets(tip, tip) if tip else None
        if tip:
            exchange = plan_targets(repository, self.contents, local, tip, upstream)
        elif is_only_memory(repository, self.contents, local):
            exchange = Targets(local, local)
        else:
            push = f"git push -u {upstream.remote} {self.branch}"
            warn("%s does not exist, and sync publishes only memory. Create it: %s", upstream, push)
            return None
        if exchange.there != tip:
            _stop_for(self._guard.outgoing(tip, exchange.there))
        return exchange

    def _landing(self, local: str | None, merged: str) -> CheckoutUpdate:
        landing = CheckoutUpdate(self._repository, self.contents, local, merged)
        _stop_for([*self._guard.incoming(local, merged), *landing.obstacles()])
        return landing

    def _commit(self, draft: Draft | None) -> None:
        if _usable_branch(self._repository) != self.branch or self._repository.find("HEAD") != self._head:
            raise BranchMovedError("Someone else committed here meanwhile. Run this again.")
        if draft:
            # The index goes first: cut short there, it leaves memory staged rather than looking reverted.
            checkout.stage(self._repository, draft.files, like=draft.commit)
            checkout.move_head(self._repository, self.branch, draft.commit, self._head)
            self.done = replace(self.done, committed=_joined(self.done.committed, draft.files))


def _usable_branch(repository: Repository) -> str:
    if operation := repository.operation_in_progress:
        raise InputError(f"A {operation} is in progress. Finish or abort it (see `git status`), then sync.")
    if unmerged := checkout.unmerged_paths(repository):
        raise InputError(f"{unmerged[0]} has a conflict. Resolve it and `git add` it, then sync.")
    if not (branch := checkout.current_branch(repository)):
        raise InputError("HEAD is detached, so there is no branch to sync. Switch to one: git switch main")
    if branch == BRANCH:
        raise InputError(f"Branch {BRANCH} is checked out. Switch to your own branch, then sync.")
    return branch


def _warn_of_wipes(repository: Repository, local: str | None, pulled: str | None) -> None:
    """They are published already, so stopping would only keep the clones apart."""
    with suppress(InputError):  # The next command reports a config that came broken.
        memory = Memory(WorkingTree(repository))
        if local and pulled and memory.config.rules["wipe"] != "off":
            for _, wipe in committed_wipes(memory, log.commits_only_in(repository, pulled, local)):
                warn("%s, as pulled: %s %s", wipe.before.path, wipe.message, wipe.remedy)


def _joined(paths: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({*paths, *more}))


def _stop_for(problems: Iterable[str]) -> None:
    if found := [*dict.fromkeys(problems)]:
        raise SyncStoppedError.because(found)
