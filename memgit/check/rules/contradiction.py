"""`contradiction`: two values for one subject, of which neither is clearly newer."""

from collections.abc import Iterator

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection
from memgit.memory.kinds import Kind

_REMEDY = "Remove the wrong one. If both hold, say in each what it is about."


def find(inspection: Inspection) -> Iterator[Fault]:
    for entry in inspection.statements(Kind.STABLE, Kind.OPERATIONAL, Kind.INSTRUCTION):
        # A log of the same day may well tell how things stood that morning.
        rivals = [
            rival for rival in inspection.relations.contradictions(entry) if rival.file_kind != Kind.LOG
        ]
        if rivals:
            message = f"{quoted(entry)} disagrees with {cited(rivals[0])}, and neither is newer."
            yield Fault.of(entry, message, _REMEDY, causes=tuple(rival.path for rival in rivals))
