"""`dead-reference`: a path, link or wikilink that leads to a file which is gone."""

from collections.abc import Iterator

from memgit.check.dead_paths import DeadPath, find_dead_paths
from memgit.check.finding import Fault
from memgit.check.graveyard import Grave
from memgit.check.hindsight import tells_history
from memgit.check.inspection import Inspection
from memgit.language.excuses import is_warned_against
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.patterns import regex
from memgit.repo.log import contains

# Settings and data, which people take out of git and keep on their own machine.
_OFTEN_LOCAL = regex(
    r"(?i)(?:^|/)\.[^/]+$|\.local\b"
    r"|\.(?:jsonl?|ya?ml|toml|ini|cfg|conf|env|properties|plist|db|sqlite3?|csv|log|pem|key)$"
)


def find(inspection: Inspection) -> Iterator[Fault]:
    faults = [_fault(dead) for dead in find_dead_paths(inspection) if _misleads(dead, inspection.memory)]
    yield from {(fault.entry, fault.key): fault for fault in reversed(faults)}.values()


def _misleads(dead: DeadPath, memory: Memory) -> bool:
    """A file that lives on elsewhere is worth pointing to, even from an account of the past."""
    if not dead.grave or (dead.moved_to and not dead.is_shelved):
        return True
    entry, markdown, reference = dead.pointer
    return not (
        is_warned_against(markdown, reference, entry.context)
        or (_OFTEN_LOCAL.search(dead.grave.path) and _is_written_after(memory, entry, dead.grave))
        or tells_history(memory, dead.pointer, dead.grave.path, dead.grave.day)
    )


def _is_written_after(memory: Memory, entry: Entry, grave: Grave) -> bool:
    written = memory.written(entry)
    if not grave.commit or written != grave.day:
        return written > grave.day
    origin = memory.history.origins.get(entry.id)
    return not (origin and origin.commit) or contains(memory.repository, origin.commit, grave.commit)


def _fault(dead: DeadPath) -> Fault:
    entry, name, lost = (
        dead.pointer.entry,
        dead.pointer.reference.name,
        dead.grave.path if dead.grave else None,
    )
    unsure = not lost or not (dead.is_exact or "/" in name)
    return Fault(
        entry.path,
        dead.pointer.line,
        dead.story,
        _remedy(dead),
        lost or name,
        entry,
        lost_file=lost,
        unsure=unsure,
        once_a_file=not dead.moved_to or dead.is_shelved,  # A repair goes by its own finding.
    )


def _remedy(dead: DeadPath) -> str:
    if dead.is_shelved:
        return "Remove the entry or, if the archived file is still meant, point to that."
    if dead.moved_to:
        return "Point to the new path: `memgit check --fix` does it."
    if dead.grave:
        return "Update or remove the entry, or say in it that the file is gone."
    return "Correct the link, or add the file to git."
