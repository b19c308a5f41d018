"""Signs that a commit took a file's text away on purpose."""

import posixpath

from memgit.check.wipes import Wipe
from memgit.language import lexicon
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.repo import log
from memgit.repo.log import Commit

_OPENING_LINES = 5


def is_taken_out_of_git(memory: Memory, wipe: Wipe) -> bool:
    """Whether the file was deleted only from git, which now ignores it."""
    return wipe.after is None and bool(memory.repository.ignored([wipe.before.path]))


def seems_meant(memory: Memory, wipe: Wipe, commit: Commit) -> bool:
    return (
        is_taken_out_of_git(memory, wipe)
        or _new_text_announces(wipe)
        or _points_to_a_successor(memory, wipe, commit)
        or _message_announces(wipe, log.message(memory.repository, commit.id))
    )


def _message_announces(wipe: Wipe, message: str) -> bool:
    """A message tells of other work too, so only its subject and the lines that name the file count."""
    subject, name = message.partition("\n")[0], posixpath.basename(wipe.before.path)
    about_it = [line for line in message.splitlines() if name in line]
    removals = [subject, *about_it] if wipe.after is None else about_it
    is_slimming = any(map(lexicon.SLIMMING.occurs_in, (subject, *about_it)))
    return is_slimming or any(map(lexicon.TAKING_OUT.occurs_in, removals))


def _new_text_announces(wipe: Wipe) -> bool:
    if wipe.after is None or wipe.before.kind == Kind.LOG:
        return False
    opening = set(wipe.after.lines[:_OPENING_LINES]).difference(wipe.before.lines)
    return any(map(lexicon.SLIMMING.occurs_in, opening))


def _points_to_a_successor(memory: Memory, wipe: Wipe, commit: Commit) -> bool:
    """Whether a new line names a file that the same commit wrote. A log mentions such files anyway."""
    if wipe.after is None or wipe.before.kind == Kind.LOG:
        return False
    new_text = "\n".join(set(wipe.after.lines).difference(wipe.before.lines))
    written = (change.path for change in commit.changes if change.new and change.path != wipe.before.path)
    return any(
        posixpath.basename(path) in new_text for path in written if memory.layout.kind_of(path) != Kind.LOG
    )
