"""`wipe`: a change that took most of a memory file away, or overwrote a log."""

import posixpath
from collections.abc import Iterator
from datetime import timedelta

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.check.tree import Tree
from memgit.check.wipes import Wipe, committed_wipes, uncommitted_wipes
from memgit.language import lexicon
from memgit.memory.kinds import Kind
from memgit.memory.layout import Scope
from memgit.memory.memory import Memory
from memgit.repo import log
from memgit.repo.changes import Uncommitted
from memgit.repo.log import Commit

_MARKDOWN = Scope(deep=("",)).pathspecs
_REPORTED_FOR = timedelta(days=7)
_OPENING_LINES = 5


def find(inspection: Inspection) -> Iterator[Fault]:
    tree, memory = inspection.tree, inspection.memory
    changes = [change for change in tree.changes if change.path.lower().endswith(".md")]
    pending = uncommitted_wipes(memory, changes, _untracked(tree)) if changes else []
    wipes = [wipe for wipe in pending if not _is_taken_out_of_git(memory, wipe)]
    if (head := memory.snapshot.commit) and not inspection.focus:
        recent = log.commits_since(memory.repository, head, memory.today - _REPORTED_FOR, _MARKDOWN)
        past = committed_wipes(memory, recent)
        wipes += [wipe for commit, wipe in past if not _seems_meant(memory, wipe, commit)]
    for wipe in wipes:
        yield Fault(wipe.before.path, 1, wipe.message, wipe.remedy, (wipe.before.path, wipe.source))


def _untracked(tree: Tree) -> set[str]:
    if tree.state is not Uncommitted.WORKING_TREE:
        return set()
    return set(tree.memory.repository.uncommitted(_MARKDOWN)) - {change.path for change in tree.changes}


def _is_taken_out_of_git(memory: Memory, wipe: Wipe) -> bool:
    """Whether the file was deleted only from git, which now ignores it."""
    return wipe.after is None and bool(memory.repository.ignored([wipe.before.path]))


def _seems_meant(memory: Memory, wipe: Wipe, commit: Commit) -> bool:
    """Whether anything shows that the commit took the text away on purpose."""
    return (
        _is_taken_out_of_git(memory, wipe)
        or _new_text_announces(wipe)
        or _points_to_a_successor(memory, wipe, commit)
        or _message_announces(wipe, log.commit_message(memory.repository, commit.id))
    )


def _message_announces(wipe: Wipe, message: str) -> bool:
    """Whether the commit's message announces the loss, in its subject or on a line that names the file."""
    subject, name = message.partition("\n")[0], posixpath.basename(wipe.before.path)
    about_it = [line for line in message.splitlines() if name in line]
    removals = [subject, *about_it] if wipe.after is None else about_it
    is_slimming = any(map(lexicon.SLIMMING.occurs_in, (subject, *about_it)))
    return is_slimming or any(map(lexicon.TAKING_OUT.occurs_in, removals))


def _new_text_announces(wipe: Wipe) -> bool:
    """Whether the new text opens by saying that the file was shortened."""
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
