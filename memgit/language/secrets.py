"""Finding and redacting credentials, so that memgit never copies one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from memgit import lexicon
from memgit.language.secret_patterns import (
    Secret,
    is_dummy_password,
    is_generated_password,
    labelled_values,
    vendor_tokens,
)
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry

REDACTED = "[secret]"

_CODE_BLOCK = regex(r"(?ms)^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t]*+\1|\Z)")

# Lists of logins.
_LABEL_END = regex(r"[:：][*_]{0,2}[ \t]{0,8}\r?\n(?=[ \t]{0,16}[-*+] )")
_ITEMS = regex(r"([ \t]*+)[-*+] .*+(?:\n\1[ \t]*+[-*+] .*+){0,20}")
_PAIR = regex(r"""(?x) (?<![^\s`(]) [\w.@+-]{1,64}+ (?<!\.com|\.org|\.net) (?<!\.io) `?\ ?/\ ?`?
    ([^\s/`,;()]{8,64}+) (?!/)""")
_LONGEST_LIST_LABEL = 60
_LIST_LABELS = lexicon.LOGIN_LABELS | lexicon.PASSWORD_LABELS

# Tables.
_TABLE_RULE = regex(r"[ \t>|:]*+-[- \t:]*+\|[- \t|:]*+")
_LINES_WITH_BARS = regex(r"(?m)(?:^[^|\n]*+\|.*+\n?){3,}+")
_LINE = regex(r"[^\r\n]+")
_BAR = regex(r"(?<!\\)\|")
_LONGEST_CELL_LABEL = 40


class _Cell(NamedTuple):
    start: int
    text: str


def find_secrets(text: str) -> list[Secret]:
    """Return the credentials in `text`, in order and without overlaps."""
    secrets: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda found: found.start):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
        elif secret.end > secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=secret.end)
    return secrets


def has_secret(text: str) -> bool:
    return any(_candidates(text))


def redact(text: str) -> str:
    """Return `text` with each credential replaced by `[secret]`, and with as many lines as before."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        line_ends = re.findall(r"\r\n?|\n", text[secret.start : secret.end])
        pieces += [text[position : secret.start], REDACTED, *line_ends]
        position = secret.end
    return "".join([*pieces, text[position:]])


@lru_cache(maxsize=4096)
def secret_lines(document: Document) -> frozenset[int]:
    """Return the numbers of the file's lines that hold a credential.

    The file is searched whole, since a label and its value may stand in different entries.
    """
    return frozenset(document.cached(_find_secret_lines))


def holds_secret(document: Document, line: int, end_line: int) -> bool:
    """Whether a line of the file from `line` to `end_line` holds a credential."""
    return any(line <= number <= end_line for number in secret_lines(document))


def redacted_entries(document: Document) -> list[Entry]:
    """Return the file's entries with credentials replaced in their text and context, but with their ids."""
    if not secret_lines(document):
        return document.entries
    cleaned = Document(document.path, redact("\n".join(document.lines)).encode(), document.kind, quiet=True)
    by_line = {entry.line: entry for entry in cleaned.entries}
    entries = []
    for original in document.entries:
        blank = Entry(original.path, original.line, original.end_line, REDACTED, file_kind=document.kind)
        entries.append(replace(by_line.get(original.line, blank)))
        entries[-1].id = original.id
    return entries


def _candidates(text: str) -> Iterator[Secret]:
    for search in (vendor_tokens, labelled_values, _listed_passwords, _table_values):
        yield from (secret for secret in search(text) if not _is_an_example(secret, text))


def _is_an_example(secret: Secret, text: str) -> bool:
    """Whether it is a dummy password within code. One that a block holds alone is there to be copied."""
    if secret.kind != "password" or not is_dummy_password(text[secret.start : secret.end]):
        return False
    is_alone = not text[: secret.start].rpartition("\n")[2].strip()
    return not is_alone and any(b.start() < secret.start < b.end() for b in _CODE_BLOCK.finditer(text))


def _listed_passwords(text: str) -> Iterator[Secret]:
    """Yield the passwords in a list of logins, whose label stands once above all its items."""
    for end in _LABEL_END.finditer(text):
        label = text[max(0, end.start() - _LONGEST_LIST_LABEL) : end.start()].rpartition("\n")[2]
        if _LIST_LABELS.occurs_in(re.sub("[-_]", " ", label)) and (items := _ITEMS.match(text, end.end())):
            for pair in _PAIR.finditer(text, *items.span()):
                if is_generated_password(pair[1]):
                    yield Secret(*pair.span(1), "password")


def _table_values(text: str) -> Iterator[Secret]:
    """Yield the credentials in tables, whose label heads their column or opens their row."""
    for header, *rows in _tables(text):
        for row in rows:
            for column, cell in enumerate(row):
                yield from _cell_values(_column_label(header, column), cell)
                if column > 1:
                    yield from _cell_values(row[0].text, cell)


def _cell_values(label: str, cell: _Cell) -> Iterator[Secret]:
    """Yield the credentials that the cell would show if it were written after `label`."""
    if len(label) <= _LONGEST_CELL_LABEL and _may_name_a_credential(label):
        lead = f"{label}: "
        for start, end, kind in labelled_values(lead + cell.text):
            if start >= len(lead):
                yield Secret(cell.start + start - len(lead), cell.start + end - len(lead), kind)


@lru_cache(maxsize=256)
def _may_name_a_credential(label: str) -> bool:
    lists = (lexicon.PASSWORD_LABELS, lexicon.KEY_LABELS, lexicon.LOGIN_LABELS, lexicon.ACCOUNT_LABELS)
    return "PIN" in label or "/pass" in label.lower() or any(words.occurs_in(label) for words in lists)


def _column_label(header: list[_Cell], column: int) -> str:
    """Return a column's label. `Pass` means a password beside a column of users, and else a test's result."""
    label = header[column].text if column < len(header) else ""
    is_short = label.strip("*_").lower() in lexicon.SHORT_PASSWORD_LABELS
    has_users = is_short and any(lexicon.USER_LABELS.occurs_in(cell.text) for cell in header)
    return "password" if has_users else label


def _tables(text: str) -> Iterator[list[list[_Cell]]]:
    """Yield the rows of each table, its header first."""
    for block in _LINES_WITH_BARS.finditer(text) if "|" in text else ():
        lines = [*_LINE.finditer(text, *block.span())]
        rule = next((n for n, line in enumerate(lines) if n and _TABLE_RULE.fullmatch(line[0])), None)
        if rule:
            yield [_cells(line) for line in (lines[rule - 1], *lines[rule + 1 :])]


def _cells(line: re.Match[str]) -> list[_Cell]:
    cells, position = [], line.start()
    for written in _BAR.split(line[0]):
        cells.append(_Cell(position + len(written) - len(written.lstrip()), written.strip()))
        position += len(written) + 1
    return cells if cells[0].text.strip("> ") else cells[1:]


def _find_secret_lines(document: Document) -> list[int]:
    text = "\n".join(document.lines)
    spans = [(text.count("\n", 0, s.start), text.count("\n", 0, s.end)) for s in find_secrets(text)]
    return [line + 1 for first, last in spans for line in range(first, last + 1)]
