"""`dead-reference`: a path, link or wikilink that leads to a file which is gone."""

from collections.abc import Iterator

from memgit.check.dead_paths import DeadPath, find_dead_paths
from memgit.check.finding import Fault
from memgit.check.hindsight import tells_history
from memgit.check.inspection import Inspection
from memgit.memory.memory import Memory


def find(inspection: Inspection) -> Iterator[Fault]:
    faults = [_fault(dead) for dead in find_dead_paths(inspection) if _misleads(dead, inspection.memory)]
    yield from {(fault.entry, fault.key): fault for fault in reversed(faults)}.values()


def _misleads(dead: DeadPath, memory: Memory) -> bool:
    """A file that lives on elsewhere is worth pointing to, even from an account of the past."""
    if not dead.grave or (dead.moved_to and not dead.is_shelved):
        return True
    return not tells_history(memory, dead.pointer, dead.grave.path, dead.grave.day)


def _fault(dead: DeadPath) -> Fault:
    entry, name, lost = (
        dead.pointer.entry,
        dead.pointer.reference.name,
        dead.grave.path if dead.grave else None,
    )
    unsure = not lost or not (dead.is_exact or "/" in name)
    line = dead.pointer.line
    return Fault(
        entry.path, line, dead.story, _remedy(dead), lost or name, entry, lost_file=lost, unsure=unsure
    )


def _remedy(dead: DeadPath) -> str:
    if dead.is_shelved:
        return "Remove the entry or, if the archived file is still meant, point to that."
    if dead.moved_to:
        return "Point to the new path: `memgit check --fix` does it."
    if dead.grave:
        return "Update or remove the entry, or say in it that the file is gone."
    return "Correct the link, or add the file to git."
