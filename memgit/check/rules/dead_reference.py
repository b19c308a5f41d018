"""`dead-reference`: a path, link or wikilink that leads to a file which is gone."""

from collections.abc import Iterator

from memgit.check.dead_paths import DeadPath, find_dead_paths
from memgit.check.finding import Fault
from memgit.check.inspection import Inspection


def find(inspection: Inspection) -> Iterator[Fault]:
    seen = set()
    for dead in find_dead_paths(inspection):
        entry, grave = dead.pointer.entry, dead.grave
        target = grave.path if grave else dead.pointer.reference.name
        if (entry, target) not in seen:
            seen.add((entry, target))
            unsure = not grave or not (dead.is_exact or "/" in dead.pointer.reference.name)
            causes = (target, dead.moved_to or target)
            yield Fault(
                entry.path, dead.pointer.line, dead.story, _remedy(dead), target, entry, causes, unsure
            )


def _remedy(dead: DeadPath) -> str:
    if dead.moved_to:
        return "Point to the new path: `memgit check --fix` does it."
    if dead.grave:
        return "Update or remove the entry, or say in it that the file is gone."
    return "Correct the link, or add the file to git."
