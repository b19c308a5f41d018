"""Runs a sync: commits memory, merges what the remote has, and pushes."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

from filelock import FileLock, Timeout

from memgit.agents.sync.commits import Draft, Targets, draft_commit, is_only_memory, plan_targets
from memgit.agents.sync.files import SyncedFiles, SyncStoppedError
from memgit.agents.sync.guard import Guard
from memgit.agents.sync.updating import CheckoutUpdate, finish_interrupted
from memgit.check.rules.wipe import committed_wipes
from memgit.dream.branch import BRANCH
from memgit.errors import GitError, InputError, ServiceError
from memgit.judge.journal import pull_state
from memgit.judge.verdicts import Verdicts
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.messages import warn
from memgit.repo import branches, log
from memgit.repo.branches import Upstream
from memgit.repo.remote import BranchMovedError, Remote
from memgit.repo.repository import Repository

LOCK_SECONDS = 60
_ATTEMPTS = 3


@dataclass(frozen=True)
class Synced:
    """What a sync did."""

    upstream: str | None
    """Such as `origin/main`; None if there is no remote."""
    committed: tuple[str, ...] = ()
    pulled: tuple[str, ...] = ()
    """The files that changed here."""
    pushed: bool = False
    held_back: bool = False
    """Whether local commits stay unpushed because they change more than memory."""

    def as_json(self) -> dict[str, object]:
        return asdict(self)


def sync(repository: Repository, *, keep_both: bool = False, allow_wipe: bool = False) -> Synced:
    """Commit memory, merge what the remote has, and push. Only one sync runs at a time in a clone.

    An entry that both sides rewrote stops it, unless `keep_both` keeps the two versions.
    So does a file that has lost most of its entries, unless `allow_wipe`.
    """
    repository.private_dir.mkdir(exist_ok=True)
    try:
        with FileLock(repository.private_dir / "sync.lock", timeout=LOCK_SECONDS):
            return _sync_with_retries(repository, keep_both, allow_wipe)
    except Timeout:
        raise ServiceError(f"Another sync is running in {repository.root}. Try again later.") from None


def _sync_with_retries(repository: Repository, keep_both: bool, allow_wipe: bool) -> Synced:
    """Sync, and start over if someone else commits or pushes first."""
    begin = partial(_Attempt, repository, keep_both=keep_both, allow_wipe=allow_wipe)
    done = Synced(None)
    for tries_left in reversed(range(_ATTEMPTS)):
        attempt = begin(done)
        if (pulled := finish_interrupted(repository, attempt.synced, attempt.branch)) is not None:
            attempt = begin(replace(done, pulled=_union(done.pulled, pulled)))
        try:
            attempt.run()
            break
        except BranchMovedError:
            if not tries_left:
                raise
            done = attempt.done
    return attempt.done


class _Attempt:
    """One try at a sync. It works everything out first, and changes the checkout once nothing can stop it."""

    def __init__(self, repository: Repository, done: Synced, *, keep_both: bool, allow_wipe: bool) -> None:
        self._repository, self.branch = repository, _usable_branch(repository)
        self._upstream = branches.upstream_of(repository, self.branch)
        self._working = Memory(WorkingTree(repository))
        self._head = self._working.snapshot.commit
        self.synced = SyncedFiles.of(self._working, keep_both=keep_both)
        self._guard = Guard(self._working, self.synced, allow_wipe=allow_wipe)
        self.done = replace(done, upstream=str(self._upstream) if self._upstream else None)

    def run(self) -> None:
        if self._upstream:
            self._pull_and_push(self._upstream)
        else:
            self._working.listing.require_files()
            self._commit(self._draft())
            warn("There is no remote, so memory stays here. Add one: git remote add origin URL")

    def _pull_and_push(self, upstream: Upstream) -> None:
        remote = Remote.of(self._repository, upstream.remote)
        tip = self._fetch(remote, upstream)
        draft = self._draft()
        local = draft.commit if draft else self._head
        targets = self._checked_targets(local, tip, upstream)
        update = self._checked_update(local, targets.here) if targets and targets.here != local else None
        self._commit(draft)
        if update:
            update.apply(self.branch)
            self.done = replace(self.done, pulled=_union(self.done.pulled, update.files))
            _warn_of_wipes(self._repository, local, tip)
        if targets and targets.there != tip:
            remedy = f"Memory is committed here. Check that you may push to {upstream} without a prompt."
            remote.push(targets.there, upstream.branch, tip, remedy)
            self.done = replace(self.done, pushed=True)
        self.done = replace(self.done, held_back=targets.holds_back if targets else bool(local))
        with suppress(GitError):  # Memory is safe by now, and the next sync tries again.
            pull_state(remote, Verdicts)

    def _fetch(self, remote: Remote, upstream: Upstream) -> str | None:
        """Fetch the remote branch and return its tip. If that fails, commit memory before raising."""
        try:
            return remote.fetch(upstream.branch)
        except GitError as error:
            self._commit(self._draft())  # So that its entries are dated today, not when the network is back.
            raise GitError(
                f"{error}\nMemory is committed here, and the next sync will push it. Check the network, and "
                f"that `git fetch {upstream.remote}` works without a prompt."
            ) from None

    def _draft(self) -> Draft | None:
        return draft_commit(self._working.snapshot, self.synced, self._guard)

    def _checked_targets(self, local: str | None, tip: str | None, upstream: Upstream) -> Targets | None:
        """Return the commits to end on, or None if nothing can be exchanged. Stop if a push is unsafe."""
        repository = self._repository
        if not local:
            return Targets(tip, tip) if tip else None
        if tip:
            targets = plan_targets(repository, self.synced, local, tip, upstream)
        elif is_only_memory(repository, self.synced, local):
            targets = Targets(local, local)
        else:
            push = f"git push -u {upstream.remote} {self.branch}"
            warn("%s does not exist, and sync publishes only memory. Create it: %s", upstream, push)
            return None
        if targets.there != tip:
            _stop_for(self._guard.outgoing(tip, targets.there))
        return targets

    def _checked_update(self, local: str | None, merged: str) -> CheckoutUpdate:
        """Return the update from `local` to `merged`. Stop if it is unsafe or would overwrite work."""
        update = CheckoutUpdate(self._repository, self.synced, local, merged)
        _stop_for([*self._guard.incoming(local, merged), *update.obstacles()])
        return update

    def _commit(self, draft: Draft | None) -> None:
        """Move the branch to `draft`, if there is one. Raise BranchMovedError if HEAD moved meanwhile."""
        if _usable_branch(self._repository) != self.branch or self._repository.find("HEAD") != self._head:
            raise BranchMovedError("Someone else committed here meanwhile. Run this again.")
        if draft:
            # The index goes first: cut short there, it leaves memory staged rather than looking reverted.
            branches.stage(self._repository, draft.files, like=draft.commit)
            branches.move_head(self._repository, self.branch, draft.commit, self._head)
            self.done = replace(self.done, committed=_union(self.done.committed, draft.files))


def _usable_branch(repository: Repository) -> str:
    """Return the current branch, or raise InputError if git is in a state that cannot be synced."""
    if operation := repository.operation_in_progress:
        raise InputError(f"A {operation} is in progress. Finish or abort it (see `git status`), then sync.")
    if unmerged := branches.unmerged_paths(repository):
        raise InputError(f"{unmerged[0]} has a conflict. Resolve it and `git add` it, then sync.")
    if not (branch := branches.current_branch(repository)):
        raise InputError("HEAD is detached, so there is no branch to sync. Switch to one: git switch main")
    if branch == BRANCH:
        raise InputError(f"Branch {BRANCH} is checked out. Switch to your own branch, then sync.")
    return branch


def _warn_of_wipes(repository: Repository, local: str | None, pulled: str | None) -> None:
    """Warn of pulled commits that wiped a file. Stopping would not help, as they are published."""
    with suppress(InputError):  # The next command reports a config that came broken.
        memory = Memory(WorkingTree(repository))
        if local and pulled and memory.config.rules["wipe"] != "off":
            for _, wipe in committed_wipes(memory, log.commits_only_in(repository, pulled, local)):
                warn("%s, as pulled: %s %s", wipe.before.path, wipe.message, wipe.remedy)


def _union(paths: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({*paths, *more}))


def _stop_for(problems: Iterable[str]) -> None:
    if found := [*dict.fromkeys(problems)]:
        raise SyncStoppedError.because(*found)
