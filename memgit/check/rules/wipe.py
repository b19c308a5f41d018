"""`wipe`: a change that took most of a memory file away, or overwrote a log."""

from collections.abc import Iterator
from datetime import timedelta

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.check.intent import is_taken_out_of_git, seems_meant
from memgit.check.tree import Tree
from memgit.check.wipes import committed_wipes, uncommitted_wipes
from memgit.memory.layout import Scope
from memgit.repo import log
from memgit.repo.changes import Uncommitted

_MARKDOWN = Scope(deep=("",)).pathspecs
_REPORTED_FOR = timedelta(days=7)


def find(inspection: Inspection) -> Iterator[Fault]:
    tree, memory = inspection.tree, inspection.memory
    changes = [change for change in tree.changes if change.path.lower().endswith(".md")]
    pending = uncommitted_wipes(memory, changes, _untracked(tree)) if changes else []
    wipes = [wipe for wipe in pending if not is_taken_out_of_git(memory, wipe)]
    if (head := memory.snapshot.commit) and not inspection.focus:
        recent = log.made_since(memory.repository, head, memory.today - _REPORTED_FOR, _MARKDOWN)
        past = committed_wipes(memory, recent)
        wipes += [wipe for commit, wipe in past if not seems_meant(memory, wipe, commit)]
    for wipe in wipes:
        yield Fault(wipe.before.path, 1, wipe.message, wipe.remedy, (wipe.before.path, wipe.source))


def _untracked(tree: Tree) -> set[str]:
    if tree.state is not Uncommitted.WORKING_TREE:
        return set()
    return set(tree.memory.repository.uncommitted(_MARKDOWN)) - {change.path for change in tree.changes}
