"""A diff as markdown for GitHub, in which the memory's own text is inert."""

from collections.abc import Iterator

from memgit import markup
from memgit.check.finding import Finding
from memgit.check.formats import totals
from memgit.review.diff import Diff
from memgit.review.outline import Item, outline

_LISTED = 25
_LONGEST_TEXT = 2_000
_CUT_SHORT = "_More did not fit. `memgit diff` prints all of it._"


def as_markdown(diff: Diff, room: int = markup.BODY_LIMIT) -> str:
    """At most `room` bytes: risks, then findings, then each file's changes."""
    blocks = list(_blocks(diff))
    shown = markup.fitting(blocks, room - markup.size(_CUT_SHORT))
    return "\n\n".join(shown if len(shown) == len(blocks) else [*shown, _CUT_SHORT])


def _blocks(diff: Diff) -> Iterator[str]:
    yield f"**Memory:** {diff.summary}; {totals(diff.findings)}."
    risks = [f"{_place(risk.path, risk.line)} {markup.prose(risk.message)}" for risk in diff.risks]
    findings = [*map(finding_row, diff.findings)]
    for title, rows in (("Look here first", risks), ("Findings that this change brings", findings)):
        if rows:
            more = [f"and {len(rows) - _LISTED:,} more"] if len(rows) > _LISTED else []
            yield f"### {title}\n\n" + "\n".join(f"- {row}" for row in [*rows[:_LISTED], *more])
    for path, items in outline(diff).items():
        first, *others = map(_item, items)
        yield f"### {markup.code(path)}\n\n{first}"
        yield from others


def _place(path: str, line: int) -> str:
    return markup.code(f"{path}:{line}")


def finding_row(found: Finding) -> str:
    text = markup.prose_with_code(f"{found.message} {found.remedy}")
    return f"**{found.severity}** `{found.rule}` {_place(found.path, found.line)} {text}"


def _item(item: Item) -> str:
    title = markup.prose(item.title[0].upper() + item.title[1:])
    sides = [(sign, text) for sign, text in (("-", item.before), ("+", item.after)) if text]
    lines = [f"{sign} {line}" for sign, text in sides for line in _shortened(text).splitlines()]
    return f"{title}\n\n" + markup.code_block("\n".join(lines), "diff") if lines else title


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
