"""`promote`: put a durable line from a log or a transcript into curated memory."""

import posixpath
from collections.abc import Iterator

from memgit.dream.change import Change, Evidence
from memgit.dream.night import Night
from memgit.memory.edits import Splice
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index

_MARKERS = ("decision:", "lesson:", "remember:")


def propose(night: Night) -> Iterator[Change]:
    memory = night.memory
    path = next(filter(is_index, memory.documents), posixpath.join(memory.layout.home, "MEMORY.md"))
    end = len(memory.documents[path].lines) if path in memory.documents else 0
    marked = [e for e in memory.entries(Kind.LOG) if e.text.lower().replace("*", "").startswith(_MARKERS)]
    for entry in (*marked, *night.statements):
        relations = night.relations
        if any(other.file_kind != Kind.LOG for other in relations.agreeing(entry)):
            continue
        if night.is_evidence(entry) or relations.replacement(entry):
            continue
        markdown = f"- {entry.text}"
        yield Change(
            op="promote",
            path=path,
            before=None,
            after=markdown,
            reason="Marked as worth keeping.",
            evidence=(Evidence.of(entry),),
            subjects=(entry.id,),
            splices=(Splice.after(path, end, markdown),),
            confidence=0.9,
            evidence_day=night.day(entry),
            inherits=(entry.id,),
            deletes=(entry.path,) if entry.path.startswith(".memgit/") else (),
        )
