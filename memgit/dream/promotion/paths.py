"""Paths in a promoted line must still lead somewhere from its new place."""

import posixpath
import re
from dataclasses import replace

from memgit.check.dead_paths import find_dead_paths
from memgit.check.inspection import Inspection
from memgit.check.tree import Tree
from memgit.dream.promotion.candidates import Candidate
from memgit.lazy import regex
from memgit.memory.edits import Splice
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_RELATIVE_LINK = regex(r"(?<=\]\()(?![a-z]+:|[#/<])[^)\s]+")


def with_live_paths(memory: Memory, candidates: list[Candidate]) -> list[Candidate]:
    """Follows files that have moved since, and drops the lines about ones that were deleted."""
    # Each is checked as the fact that it would become: in a log, a dead path is only history.
    by_entry = {replace(c.entry, file_kind=Kind.STABLE, headings=(), parent=None): c for c in candidates}
    inspection = Inspection(Tree(memory))
    inspection.entries = [entry for entry in by_entry if entry.path in memory.documents]
    for dead in find_dead_paths(inspection):
        entry, name = dead.pointer.entry, dead.pointer.reference.name
        if (
            entry in by_entry
            and dead.moved_to
            and not dead.is_shelved
            and dead.grave
            and dead.grave.path == name
        ):
            by_entry[entry] = replace(
                by_entry[entry], phrase=by_entry[entry].phrase.replacing(name, dead.moved_to)
            )
        else:
            by_entry.pop(entry, None)
    return list(by_entry.values())


def with_links_from(source: str, splice: Splice) -> Splice:
    """The splice, with links that were relative to `source` made relative to its own file."""

    def rebased(link: re.Match[str]) -> str:
        target = posixpath.join("/", posixpath.dirname(source), link[0])
        return posixpath.relpath(target, posixpath.join("/", posixpath.dirname(splice.path)))

    return replace(splice, lines=tuple(_RELATIVE_LINK.sub(rebased, line) for line in splice.lines))
