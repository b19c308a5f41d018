"""`contradiction`: two values for one subject, of which neither is clearly newer."""

from collections.abc import Iterator

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection
from memgit.language.roles import is_signpost
from memgit.memory.kinds import Kind

_REMEDY = "Remove the wrong one. If both hold, say in each what it is about."


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.facts:
        rivals = inspection.relations.contradictions(entry)
        undated = [r for r in rivals if r.file_kind == Kind.LOG and memory.vouched(r) < memory.vouched(entry)]
        if (found := [*filter(inspection.is_fact, rivals), *undated]) and not is_signpost(entry):
            message = (
                f"{quoted(memory, entry)} disagrees with {cited(memory, found[0])}; neither is clearly newer."
            )
            yield Fault.of(entry, message, _REMEDY, found[0])
