"""`superseded`: an entry that a newer one, in any file, has made untrue."""

from collections.abc import Iterator

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection
from memgit.facts.compare import Ground
from memgit.memory.kinds import Kind


def find(inspection: Inspection) -> Iterator[Fault]:
    for entry in inspection.statements(Kind.STABLE, Kind.OPERATIONAL, Kind.INSTRUCTION):
        if replacement := inspection.relations.replacement(entry):
            newer = replacement.newer
            verb = "is reported done" if replacement.ground is Ground.DONE else "is outdated"
            message = f"{quoted(entry)} {verb} by {cited(newer)}, from {inspection.relations.day(newer)}."
            remedy = f"Update or remove it. If it is the one that holds: `memgit confirm {entry.id}`."
            yield Fault.of(entry, message, remedy, causes=(newer.path,))
