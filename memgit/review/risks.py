"""What in a change to memory a reviewer should see first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memgit.check.finding import counted, quoted
from memgit.memory.config import CONFIG_FILE
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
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
    for op, old, new in matches:
        was, now = (entry is not None and entry.file_kind == Kind.INSTRUCTION for entry in (old, new))
        place = new or old
        if place and (was or now) and not (op == "moved" and old and new and old.path == new.path):
            message = f"An instruction was {op}: {quoted(after if new else before, place)}"
            yield Risk("instruction", place.path, place.line, message)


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
