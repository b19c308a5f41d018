"""What in a change to memory a reviewer should see first."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memgit.check.finding import quoted
from memgit.memory.config import CONFIG_FILE
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.phrases import counted
from memgit.review.matching import Match

_MUCH_CITED = 3
_LARGE_CUT_ENTRIES = 10
_LARGE_CUT_SHARE = 0.3


@dataclass(frozen=True)
class Risk:
    kind: Literal["pinned", "cited", "instruction", "cut", "log", "config"]
    path: str
    line: int
    """In the old file for what was removed, otherwise in the new one."""
    message: str

    def as_json(self) -> dict[str, object]:
        return {"kind": self.kind, "path": self.path, "line": self.line, "message": self.message}


def find_risks(matches: list[Match], before: Memory, after: Memory) -> list[Risk]:
    """The gravest kinds first."""
    risks = [
        *_valued_entries(matches, before, after),
        *_instructions(matches, before, after),
        *_cuts(matches, before),
    ]
    if before.config != after.config:
        risks.append(Risk("config", CONFIG_FILE, 1, "The settings changed, and may let more through."))
    return risks


def _valued_entries(matches: list[Match], before: Memory, after: Memory) -> Iterator[Risk]:
    lost = [(op, old, new) for op, old, new in matches if old and op in ("removed", "replaced")]
    kept = (
        {entry.id for entry in after.entries(Kind.INSTRUCTION, Kind.STABLE, Kind.OPERATIONAL)} if lost else ()
    )
    for op, old, new in lost:
        record, place = before.record(old.id), new or old
        if old.id in kept:
            continue
        if record.pinned:
            yield Risk("pinned", place.path, place.line, f"A pinned entry was {op}: {quoted(before, old)}")
        elif record.citations >= _MUCH_CITED:
            message = f"An entry cited {record.citations:,} times was {op}: {quoted(before, old)}"
            yield Risk("cited", place.path, place.line, message)


def _instructions(matches: list[Match], before: Memory, after: Memory) -> Iterator[Risk]:
    explained = set()
    for op, old, new in matches:
        ends = [entry for entry in (new, old) if entry]
        if any(entry.file_kind == Kind.INSTRUCTION for entry in ends):
            explained |= {entry.path for entry in ends}
            message = f"An instruction was {op}: {quoted(after if new else before, ends[0])}"
            yield Risk("instruction", ends[0].path, ends[0].line, message)
    # An agent obeys headings and comments too, though they are no entries.
    for path, document in after.documents.items():
        is_unexplained = document.kind == Kind.INSTRUCTION and path not in explained
        if is_unexplained and _words(document) != _words(before.documents.get(path)):
            yield Risk("instruction", path, 1, "A heading, a comment or the frontmatter changed.")


def _words(document: Document | None) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+", document.text.casefold() if document else ""))


def _cuts(matches: list[Match], before: Memory) -> Iterator[Risk]:
    removed = Counter(old.path for op, old, _ in matches if old and op == "removed")
    rewritten = Counter(old.path for op, old, _ in matches if old and op != "moved")
    for path, count in rewritten.items():
        document = before.documents[path]
        if document.kind == Kind.LOG:
            yield Risk(
                "log", path, 1, f"A log was rewritten: {counted(count, 'entry', 'entries')} changed or went."
            )
        elif removed[path] >= max(_LARGE_CUT_ENTRIES, _LARGE_CUT_SHARE * len(document.entries)):
            yield Risk(
                "cut", path, 1, f"The file lost {removed[path]:,} of its {len(document.entries):,} entries."
            )
