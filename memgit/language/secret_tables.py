"""Credentials in a table, whose label heads their column or opens their row."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memgit.language import lexicon
from memgit.language.secret_labels import labelled_values
from memgit.patterns import regex

_RULE = regex(r"[ \t>|:]*+-[- \t:]*+\|[- \t|:]*+")
_LINES_WITH_BARS = regex(r"(?m)(?:^[^|\n]*+\|.*+\n?){3,}+")
_LINE = regex(r"[^\r\n]+")
_BAR = regex(r"(?<!\\)\|")
_LONGEST_LABEL = 40


class _Cell(NamedTuple):
    start: int
    text: str


def table_values(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each."""
    for header, *rows in _tables(text):
        for row in rows:
            for column, cell in enumerate(row):
                labels = [_label(header, column), *([row[0].text] if column > 1 else [])]
                for label in labels:
                    yield from _under(label, cell)


def _under(label: str, cell: _Cell) -> Iterator[tuple[int, int, str]]:
    """What the cell would give away if it were written after its label."""
    if len(label) <= _LONGEST_LABEL and _may_name_a_credential(label):
        lead = f"{label}: "
        for start, end, kind in labelled_values(lead + cell.text):
            if start >= len(lead):
                yield cell.start + start - len(lead), cell.start + end - len(lead), kind


@lru_cache(maxsize=256)
def _may_name_a_credential(label: str) -> bool:
    lists = (lexicon.PASSWORD_LABELS, lexicon.KEY_LABELS, lexicon.LOGIN_LABELS, lexicon.ACCOUNT_LABELS)
    return "PIN" in label or "/pass" in label.lower() or any(words.occurs_in(label) for words in lists)


def _label(header: list[_Cell], column: int) -> str:
    """`Pass` is a password beside a column of users, and otherwise a test's result."""
    label = header[column].text if column < len(header) else ""
    is_short = label.strip("*_").lower() in lexicon.SHORT_PASSWORD_LABELS
    has_users = is_short and any(lexicon.USER_LABELS.occurs_in(cell.text) for cell in header)
    return "password" if has_users else label


def _tables(text: str) -> Iterator[list[list[_Cell]]]:
    """The rows of each, its header first."""
    for block in _LINES_WITH_BARS.finditer(text) if "|" in text else ():
        lines = [*_LINE.finditer(text, *block.span())]
        rule = next((n for n, line in enumerate(lines) if n and _RULE.fullmatch(line[0])), None)
        if rule:
            yield [_cells(line) for line in (lines[rule - 1], *lines[rule + 1 :])]


def _cells(line: re.Match[str]) -> list[_Cell]:
    cells, position = [], line.start()
    for written in _BAR.split(line[0]):
        cells.append(_Cell(position + len(written) - len(written.lstrip()), written.strip()))
        position += len(written) + 1
    return cells if cells[0].text.strip("> ") else cells[1:]
