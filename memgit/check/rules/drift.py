"""`drift`: a symbol, script or make target that the repository had when an entry named it, and has lost."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memgit.check.definitions import Definitions, Name, defines_names, pathspecs
from memgit.check.finding import Fault
from memgit.check.hindsight import tells_history, tells_of_work
from memgit.check.inspection import Inspection, Pointer
from memgit.language.excuses import is_warned_against
from memgit.language.references import Target, find_references
from memgit.repo.changes import State, Uncommitted, changed_files, last_to_change, words_in


class _Loss(NamedTuple):
    pointer: Pointer
    commit: str
    path: str
    """The file that defined the name in `commit`."""


def find(inspection: Inspection) -> Iterator[Fault]:
    definitions = Definitions(inspection.memory.repository)
    losses = [loss for loss in _losses(inspection, definitions) if _is_beyond_doubt(inspection, loss)]
    alive = _still_there(inspection, definitions, {_name(loss.pointer) for loss in losses})
    for loss in losses:
        if _name(loss.pointer) not in alive and (fault := _fault(inspection, loss)):
            yield fault


def _is_beyond_doubt(inspection: Inspection, loss: _Loss) -> bool:
    """A command is there to be run. A symbol may be part of a story, or a namesake in other code."""
    entry, markdown, reference = loss.pointer
    if loss.pointer.is_excused or is_warned_against(markdown, reference, entry.context):
        return False
    if reference.kind is not Target.SYMBOL:
        return True
    if tells_of_work(inspection.memory, entry):
        return False
    paths = (found.name for found in find_references(markdown) if found.kind in (Target.PATH, Target.LINK))
    if named := {posixpath.basename(path) for path in paths if defines_names(path)}:
        return posixpath.basename(loss.path) in named
    # A deleted file takes many names with it, and some of them mean other things too.
    return inspection.tree.has(loss.path) or markdown.startswith("(", reference.end)


def _name(pointer: Pointer) -> Name:
    return pointer.reference.kind, pointer.reference.name


def _code_state(inspection: Inspection) -> State:
    return inspection.tree.state if isinstance(inspection.tree.state, str) else Uncommitted.INDEX


def _losses(inspection: Inspection, definitions: Definitions) -> Iterator[_Loss]:
    """Names that were defined, when their entry was written, in a file that has changed since."""
    memory = inspection.memory
    by_commit: dict[str, dict[tuple[object, Name], Pointer]] = defaultdict(dict)
    for pointer in inspection.pointers:
        if pointer.reference.kind in Definitions.KINDS and memory.snapshot.commit:
            origin = None if inspection.focus else memory.history.origins.get(pointer.entry.id)
            commit = (origin and origin.commit) or memory.snapshot.commit
            by_commit[commit].setdefault((pointer.entry, _name(pointer)), pointer)
    for commit, pointers in by_commit.items():
        wanted, head = {name for _, name in pointers}, memory.snapshot.commit or commit
        committed = changed_files(memory.repository, commit, head, added=False) if commit != head else []
        changes = [*inspection.tree.changes, *committed]
        had = definitions.of({c.path: c.old for c in changes if c.old and defines_names(c.path)})
        homes = {name: path for path, names in had.items() for name in names & wanted}
        yield from (_Loss(p, commit, homes[name]) for (_, name), p in pointers.items() if name in homes)


def _still_there(inspection: Inspection, definitions: Definitions, names: set[Name]) -> set[Name]:
    """A command must still be defined. For a symbol any use will do: code has many ways to define one."""
    memory, alive = inspection.memory, set[Name]()
    if symbols := {name for kind, name in names if kind is Target.SYMBOL}:
        used = words_in(memory.repository, _code_state(inspection), symbols, pathspecs([Target.SYMBOL]))
        alive |= {(Target.SYMBOL, name) for name in used}
    if kinds := {kind for kind, _ in names} - {Target.SYMBOL}:
        files = memory.snapshot.tracked(pathspecs(kinds))
        alive = alive.union(*definitions.of({path: blob.id for path, blob in files.items()}).values())
    return alive


def _fault(inspection: Inspection, loss: _Loss) -> Fault | None:
    memory, entry, (kind, name) = inspection.memory, loss.pointer.entry, _name(loss.pointer)
    removal = last_to_change(
        memory.repository, name, loss.path, loss.commit, memory.snapshot.commit or "HEAD"
    )
    confirmed = memory.record(entry.id).confirmed
    lost_on = removal.day if removal else memory.today
    if (confirmed and confirmed >= lost_on) or tells_history(memory, loss.pointer, loss.path, lost_on):
        return None
    when = f"in {removal.commit[:7]} on {removal.day}" if removal else f"since {loss.commit[:7]}"
    message = f"The {kind} `{name}` is gone: {loss.path} lost it {when}."
    remedy = f"Name what replaced it, or run `memgit confirm {entry.id}` if the entry still holds."
    return Fault(entry.path, loss.pointer.line, message, remedy, (kind, name), entry)
