"""A diff's changes in the order and grouping in which a person reads them."""

from collections import Counter, defaultdict
from typing import NamedTuple

from memgit.memory.kinds import Kind
from memgit.phrases import counted
from memgit.review.diff import Diff, EntryChange

_MOVES_LISTED = 3


class Item(NamedTuple):
    """One change with its text, or a count of many that need no reading."""

    title: str
    before: str | None = None
    after: str | None = None


def outline(diff: Diff) -> dict[str, list[Item]]:
    """By file. Logs, and entries that moved together, are only counted."""
    files: dict[str, list[Item]] = defaultdict(list)
    counts = Counter(map(_group, diff.changes))
    for change in diff.changes:
        count = counts[_group(change)]
        if change.kind != Kind.LOG and (change.op != "moved" or count <= _MOVES_LISTED):
            files[change.path].append(_item(change))
            continue
        total = Item(f"{counted(count, 'entry', 'entries')} {_verb(change)}")
        if total not in files[change.path]:
            files[change.path].append(total)
    return files


def _group(change: EntryChange) -> tuple[str, str]:
    return change.path, _verb(change)


def _verb(change: EntryChange) -> str:
    if change.from_path and change.from_path != change.path:
        comma = "" if change.op == "moved" else ","
        return f"{change.op}{comma} from {change.from_path}"
    return f"moved from {change.from_section}" if change.op == "moved" and change.from_section else change.op


def _item(change: EntryChange) -> Item:
    place = f"line {change.line}, under {change.section}" if change.section else f"line {change.line}"
    return Item(f"{_verb(change)} ({place})", None if change.op == "moved" else change.before, change.after)
