"""`superseded`: an entry that a newer one, in any file, has made untrue."""

import re
from collections.abc import Iterator

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection
from memgit.check.roles import is_signpost
from memgit.judge.rules.compare import Ground
from memgit.judge.rules.relations import Replacement
from memgit.memory.entry import Entry
from memgit.memory.kinds import is_status_heading, is_task


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry in inspection.facts:
        replacement = inspection.relations.replacement(entry)
        if replacement and _is_clear(entry, replacement):
            newer, day = replacement.newer, memory.vouched(replacement.newer)
            verb = "is reported done" if replacement.ground is Ground.DONE else "is outdated"
            message = f"{quoted(memory, entry)} {verb} by {cited(memory, newer)}, from {day}."
            remedy = f"Update or remove it. If it is the one that holds: `memgit confirm {entry.id}`."
            yield Fault.of(entry, message, remedy, newer)


def _is_clear(entry: Entry, replacement: Replacement) -> bool:
    if is_signpost(entry) or len(entry.cells) > 2:  # Nothing tells which of its cells is meant.
        return False
    if replacement.ground is Ground.DONE:  # A task file also holds notes, which no report finishes.
        return is_task(entry.text) or any(map(is_status_heading, entry.context[-1:]))
    # Two values that name the same file or command most likely say one thing in two ways.
    ours, theirs = (set(re.findall(r"`[^`]+`", e.text.partition(":")[2])) for e in (entry, replacement.newer))
    return replacement.ground is not Ground.LABEL or not ours or not ours <= theirs
