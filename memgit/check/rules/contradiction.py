"""`contradiction`: two values for one subject, of which neither is clearly newer."""

from collections.abc import Iterator

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection
from memgit.check.roles import is_signpost

_REMEDY = "Remove the wrong one. If both hold, say in each what it is about."


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.facts:
        rivals = [rival for rival in inspection.relations.contradictions(entry) if inspection.is_fact(rival)]
        if rivals and not is_signpost(entry):
            message = f"{quoted(memory, entry)} disagrees with {cited(memory, rivals[0])}, of the same day."
            yield Fault.of(entry, message, _REMEDY, rivals[0])
