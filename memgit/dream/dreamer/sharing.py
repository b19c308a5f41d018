"""Keeping the journal on the remote, since a workflow starts each night from a fresh clone.

It has a ref of its own. On the dream's branch it would be lost with a closed pull request, and a night
with nothing to propose would have nowhere to say what was read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from memgit.dream.dreamer.journal import FILE, Journal
from memgit.errors import GitError
from memgit.notices import warn
from memgit.repo.remote import Remote
from memgit.repo.side_refs import SideFile

REF = "refs/memgit/dreamer"


def take_journal(remote: Remote) -> Journal:
    """Add the remote's journal to this clone's, and return it."""
    if not (data := SideFile(remote, REF, FILE).read()):
        return Journal()
    theirs = Journal.parse(data)
    Journal.load(remote.repository).joined(theirs).save(remote.repository)
    return theirs


@contextmanager
def shared_journal(remote: Remote, *, dry_run: bool = False) -> Iterator[None]:
    """Takes the remote's journal, and afterwards gives back ours, even if the dream failed halfway."""
    theirs = take_journal(remote)
    try:
        yield
    finally:
        ours = replace(Journal.load(remote.repository), offered=frozenset())
        if ours != theirs and not dry_run:
            _give(remote, ours)


def _give(remote: Remote, journal: Journal) -> None:
    try:
        SideFile(remote, REF, FILE).write(journal.as_bytes(), "Note what the model has read")
    except GitError as error:
        warn("Could not push %s, so a fresh clone will send the same logs again: %s", REF, error)
