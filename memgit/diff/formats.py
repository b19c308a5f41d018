"""A diff laid out for reading: as an outline by file, and as markdown for GitHub."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memgit import markup
from memgit.check.finding import Finding, describe_totals
from memgit.diff.compare import Diff, EntryChange
from memgit.memory.kinds import Kind
from memgit.messages import counted

_MOVES_LISTED = 3

_ROWS_LISTED = 25
_LONGEST_TEXT = 2_000
_CUT_SHORT = "_More did not fit. `memgit diff` prints all of it._"


class OutlineItem(NamedTuple):
    """One change with its text, or a count of many that need no reading."""

    title: str
    before: str | None = None
    after: str | None = None


def outline(diff: Diff) -> dict[str, list[OutlineItem]]:
    """The changes by file, in reading order. Changes to logs, and many moves together, are only counted."""
    files: dict[str, list[OutlineItem]] = defaultdict(list)
    counts = Counter(map(_group, diff.changes))
    for change in diff.changes:
        count = counts[_group(change)]
        if change.kind != Kind.LOG and (change.op != "moved" or count <= _MOVES_LISTED):
            files[change.path].append(_outline_item(change))
            continue
        total = OutlineItem(f"{counted(count, 'entry', 'entries')} {_verb(change)}")
        if total not in files[change.path]:
            files[change.path].append(total)
    return files


def as_markdown(diff: Diff, room: int = markup.BODY_LIMIT) -> str:
    """The risks, the findings and each file's changes, in at most `room` bytes. Memory's text is inert."""
    blocks = list(_blocks(diff))
    shown = markup.fitting(blocks, room - markup.size(_CUT_SHORT))
    return "\n\n".join(shown if len(shown) == len(blocks) else [*shown, _CUT_SHORT])


def finding_row(found: Finding) -> str:
    """A finding as one line of markdown."""
    text = markup.prose_with_code(f"{found.message} {found.remedy}")
    return f"**{found.severity}** `{found.rule}` {_place(found.path, found.line)} {text}"


def _group(change: EntryChange) -> tuple[str, str]:
    return change.path, _verb(change)


def _verb(change: EntryChange) -> str:
    """What happened to the entry, such as "added" or "moved from USER.md"."""
    if change.from_path and change.from_path != change.path:
        comma = "" if change.op == "moved" else ","
        return f"{change.op}{comma} from {change.from_path}"
    return f"moved from {change.from_section}" if change.op == "moved" and change.from_section else change.op


def _outline_item(change: EntryChange) -> OutlineItem:
    place = f"line {change.line}, under {change.section}" if change.section else f"line {change.line}"
    return OutlineItem(
        f"{_verb(change)} ({place})", None if change.op == "moved" else change.before, change.after
    )


def _blocks(diff: Diff) -> Iterator[str]:
    yield f"**Memory:** {diff.summary}; {describe_totals(diff.findings)}."
    risks = [f"{_place(risk.path, risk.line)} {markup.prose(risk.message)}" for risk in diff.risks]
    findings = [*map(finding_row, diff.findings)]
    for title, rows in (("Look here first", risks), ("Findings that this change brings", findings)):
        if rows:
            more = [f"and {len(rows) - _ROWS_LISTED:,} more"] if len(rows) > _ROWS_LISTED else []
            yield f"### {title}\n\n" + "\n".join(f"- {row}" for row in [*rows[:_ROWS_LISTED], *more])
    for path, items in outline(diff).items():
        first, *others = map(_item_markdown, items)
        yield f"### {markup.code(path)}\n\n{first}"
        yield from others


def _place(path: str, line: int) -> str:
    return markup.code(f"{path}:{line}")


def _item_markdown(item: OutlineItem) -> str:
    title = markup.prose(item.title[0].upper() + item.title[1:])
    sides = [(sign, text) for sign, text in (("-", item.before), ("+", item.after)) if text]
    lines = [f"{sign} {line}" for sign, text in sides for line in _shortened(text).splitlines()]
    return f"{title}\n\n" + markup.code_block("\n".join(lines), "diff") if lines else title


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
