"""Lines of memory laid out for a model. Each row is numbered, so none can pose as the brief's own text."""

import json
import re
from collections.abc import Iterator
from copy import copy
from datetime import date

from memgit.judge.lines import CodeLine, day_of, may_be_secret
from memgit.language.redaction import holds_secret
from memgit.language.secrets import REDACTED, redact
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import one_line

_LONGEST_CONTEXT = 120
_FILE_ROW = -1


class Page:
    """Lines in their files' order, each under its headings, parents and table header."""

    def __init__(self, memory: Memory, longest_line: int) -> None:
        self._memory, self._longest_line = memory, longest_line
        self._rows: dict[Document, dict[int, str]] = {}
        self._excerpts: dict[Entry, set[str]] = {}
        self._marks: dict[tuple[Document, int], str] = {}
        self._code: dict[tuple[str, int, str], str] = {}
        self.size = 0

    def shows(self, entry: Entry, excerpt: str) -> bool:
        if entry.shape == Shape.HEADING:
            return entry.line in self._rows.get(self._memory.documents[entry.path], ())
        return not self._excerpts.get(entry, set()).isdisjoint((excerpt, entry.text))

    def add(self, entry: Entry, room: int, excerpt: str | None = None) -> bool:
        """Show the entry, or only that part of it. False if the page would grow by more than `room`."""
        if isinstance(entry, CodeLine):
            return self._add_code(entry, room)
        document = self._memory.documents[entry.path]
        present = self._rows.get(document, {})
        excerpts = self._excerpts.get(entry, set()) | {excerpt or entry.text}
        rows = {line: row for line, row in self._context(document, entry) if line not in present}
        rows[entry.line] = self._own_row(document, entry, excerpts)
        growth = sum(len(row) - len(present.get(line, "")) + 1 for line, row in rows.items())
        if growth > room:
            return False
        self._rows.setdefault(document, {}).update(rows)
        self._excerpts[entry] = excerpts
        self.size += growth
        return True

    def mark(self, entry: Entry, note: str) -> None:
        """Put `note` under the entry's row."""
        row = f"=> {one_line(redact(note), self._longest_line)}\n"
        self._marks[self._memory.documents[entry.path], entry.line] = row
        self.size += len(row)

    def copy(self) -> "Page":
        page = copy(self)
        page._rows = {document: dict(rows) for document, rows in self._rows.items()}
        page._excerpts, page._marks, page._code = dict(self._excerpts), dict(self._marks), dict(self._code)
        return page

    def text(self) -> str:
        """Logs come last, oldest first, so that the last word on a matter is also the latest."""

        def order(document: Document) -> tuple[str, str]:
            return str(
                self._memory.log_day(document.path)
            ) if document.kind == Kind.LOG else "", document.path

        code = "".join(row for _, row in sorted(self._code.items()))
        return code + "".join(
            f"{row}\n{self._marks.get((document, line), '')}"
            for document in sorted(self._rows, key=order)
            for line, row in sorted(self._rows[document].items())
        )

    def _add_code(self, line: CodeLine, room: int) -> bool:
        day = f" {line.day}" if line.day > date.min else ""
        title = f"\nFILE {json.dumps(redact(line.path), ensure_ascii=False)} (code, as it is today)\n"
        row = f"{line.line}{day}| {one_line(redact(line.text), self._longest_line)}\n"
        rows = {(line.path, _FILE_ROW, ""): title, (line.path, line.line, line.text): row}
        growth = sum(len(text) for place, text in rows.items() if place not in self._code)
        if growth <= room:
            self._code |= rows
            self.size += growth
        return growth <= room

    def _own_row(self, document: Document, entry: Entry, excerpts: set[str]) -> str:
        if entry.text in excerpts:
            text = _as_written(document, entry)
        else:
            text = " … ".join(["", *sorted(excerpts, key=entry.text.find), ""]).strip()
        is_dated = document.kind != Kind.LOG and entry.shape != Shape.HEADING
        number = f"{entry.line} {day_of(self._memory, entry)}" if is_dated else entry.line
        return f"{number}| {_indent(entry)}{one_line(redact(text), self._longest_line)}"

    def _context(self, document: Document, entry: Entry) -> Iterator[tuple[int, str]]:
        kind = f" (log of {self._memory.log_day(entry.path)})" if document.kind == Kind.LOG else ""
        yield _FILE_ROW, f"\nFILE {json.dumps(redact(entry.path), ensure_ascii=False)}{kind}"
        for level, title, line in entry.headings:
            yield line, _context_row(document, line, f"{'#' * max(level, 1)} ", title)
        if entry.header:
            line = header_line(document, entry)
            yield line, _context_row(document, line, "", f"| {' | '.join(entry.header)} |")
        parent = entry.parent
        while parent:
            yield (
                parent.line,
                _context_row(document, parent.line, _indent(parent), _as_written(document, parent)),
            )
            parent = parent.parent


def _as_written(document: Document, entry: Entry) -> str:
    markdown = re.sub(r"(?s)<!--.*?-->", "", document.markdown(entry.line, entry.end_line))
    return markdown.replace("\n", " ⏎ ") if entry.shape == Shape.CODE else markdown


def _indent(entry: Entry) -> str:
    return "  " * len(entry.parents)


def _context_row(document: Document, line: int, opening: str, text: str) -> str:
    return f"{line}| {opening}{safe_context(document, text, _LONGEST_CONTEXT, line)}"


def safe_context(document: Document, text: str, length: int, line: int, end_line: int = 0) -> str:
    """A value may be known as a secret only by the label above it, so its file is asked too."""
    is_secret = holds_secret(document, line, end_line or line) or may_be_secret(text)
    return REDACTED if is_secret else one_line(redact(text), length)


def header_line(document: Document, row: Entry) -> int:
    rules = (
        n for n in range(row.line - 1, 0, -1) if re.fullmatch(r"[\s>|:]*-[-\s|:]*", document.lines[n - 1])
    )
    return next(rules, row.line) - 1
