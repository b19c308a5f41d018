"""Keeping the journal and the verdicts on the remote, since a workflow starts each night from a fresh clone.

Each has a ref of its own. On the dream's branch they would be lost with a closed pull request, and a night
with nothing to propose would have nowhere to say what was read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from memgit.errors import GitError
from memgit.judge import journal, verdicts
from memgit.judge.journal import Coverage, Journal
from memgit.judge.verdicts import Verdicts
from memgit.messages import warn
from memgit.repo.remote import Remote, RemoteFile

REF = "refs/memgit/dreamer"
VERDICTS_REF = "refs/memgit/verdicts"


def take_journal(remote: Remote) -> Journal:
    """Add the remote's journal to this clone's, and return it."""
    if not (data := RemoteFile(remote, REF, journal.FILE).read()):
        return Journal()
    theirs = Journal.parse(data)
    Journal.load(remote.repository).joined(theirs).save(remote.repository)
    return theirs


def take_verdicts(remote: Remote) -> Verdicts:
    """Add the remote's verdicts to this clone's, and return them."""
    if not (data := RemoteFile(remote, VERDICTS_REF, verdicts.FILE).read()):
        return Verdicts()
    theirs = Verdicts.parse(data)
    Verdicts([*Verdicts.load(remote.repository), *theirs]).save(remote.repository)
    return theirs


@contextmanager
def shared_journal(remote: Remote, *, dry_run: bool = False) -> Iterator[None]:
    """Takes the remote's journal and verdicts, and afterwards gives back ours, even if the dream failed."""
    their_journal, their_verdicts = take_journal(remote), take_verdicts(remote)
    try:
        yield
    finally:
        our_journal = replace(Journal.load(remote.repository), offered=Coverage())
        our_verdicts = Verdicts.load(remote.repository)
        if our_journal != their_journal and not dry_run:
            _give(
                RemoteFile(remote, REF, journal.FILE), our_journal.as_bytes(), "Note what the model has read"
            )
        if [*our_verdicts] != [*their_verdicts] and not dry_run:
            _give(
                RemoteFile(remote, VERDICTS_REF, verdicts.FILE), our_verdicts.as_bytes(), "Note the verdicts"
            )


def _give(file: RemoteFile, data: bytes, message: str) -> None:
    try:
        file.write(data, message)
    except GitError as error:
        warn("Could not push %s, so a fresh clone will ask the model the same again: %s", file.ref, error)
