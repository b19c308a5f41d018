"""Sharing the journal and the verdicts through the remote."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from memgit.errors import GitError
from memgit.judge.journal import Coverage, Journal
from memgit.judge.verdicts import StoredState, Verdicts
from memgit.messages import warn
from memgit.repo.remote import Remote, RemoteFile

State = TypeVar("State", bound=StoredState)


def pull_state(remote: Remote, kind: type[State]) -> State:
    """Add the remote's journal or verdicts to this clone's, and return the remote's."""
    if not (data := RemoteFile(remote, kind.ref, kind.file).read()):
        return kind()
    theirs = kind.parse(data)
    kind.load(remote.repository).joined(theirs).save(remote.repository)
    return theirs


@contextmanager
def shared_journal(remote: Remote, *, dry_run: bool = False) -> Iterator[None]:
    """Pull the remote's journal and verdicts, and push ours after the block, even if it fails.

    A workflow starts each night from a fresh clone, so it needs them there. On the dream's branch they would
    be lost with a closed pull request, and a night with nothing to propose could not say what was read.
    """
    their_journal, their_verdicts = pull_state(remote, Journal), pull_state(remote, Verdicts)
    try:
        yield
    finally:
        our_journal = replace(Journal.load(remote.repository), offered=Coverage())
        our_verdicts = Verdicts.load(remote.repository)
        if our_journal != their_journal and not dry_run:
            _push_state(remote, our_journal, "Note what the model has read")
        if [*our_verdicts] != [*their_verdicts] and not dry_run:
            _push_state(remote, our_verdicts, "Note the verdicts")


def _push_state(remote: Remote, state: StoredState, message: str) -> None:
    try:
        RemoteFile(remote, state.ref, state.file).write(state.as_bytes(), message)
    except GitError as error:
        warn("Could not push %s, so a fresh clone will ask the model the same again: %s", state.ref, error)
