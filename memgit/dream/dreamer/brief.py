"""The brief: instructions, curated memory, and the log lines that no model has read."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files

from memgit.dream.dreamer.journal import Mark, mark
from memgit.dream.dreamer.sources import is_settling, may_be_secret, readable_entries
from memgit.dream.night import Night
from memgit.judge.models.model import DEFAULT_SIZE
from memgit.language.genre import is_fact_list
from memgit.language.redaction import secret_lines
from memgit.language.secrets import REDACTED, redact
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind

_CURATED_SHARE = 0.4
_LONGEST_LINE = 3_000
_END = "\n\nThat is the end of the memory. Now print the JSON object, as described under How to answer.\n"


@dataclass(frozen=True)
class Brief:
    text: str
    unread: frozenset[Mark]
    """What it shows for the first time. With none, it is not worth sending."""
    has_more: bool


def write_brief(night: Night, read: Collection[Mark], size: int = DEFAULT_SIZE) -> Brief:
    """At most `size` characters. The newest logs come first; the rest wait for later briefs."""
    instructions = files(__package__).joinpath("brief.md").read_text(encoding="utf-8")
    room = size - len(instructions) - len(_END)
    logged = [entry for entry in _log_entries(night) if mark(entry) not in read]
    curated = list(_curated_entries(night))
    unread = {*logged, *(e for e in curated if mark(e) not in read and not is_settling(night, e))}
    page = _Page(night, longest_line=min(_LONGEST_LINE, room // 4))
    share = int(room * _CURATED_SHARE) if logged else room
    # What is always loaded tells the model what is known already, so it gets a place even if it was read.
    page.fill((e for e in curated if night.memory.layout.is_always_loaded(e.path)), share // 2)
    page.fill((entry for entry in curated if entry in unread), share)
    page.fill(logged, room)
    page.fill(curated, room)
    shown = frozenset(map(mark, unread & page.entries))
    return Brief(instructions + page.text() + _END, shown, has_more=bool(unread - page.entries))


def _log_entries(night: Night) -> Iterator[Entry]:
    logs = [document for document in night.memory.documents.values() if document.kind == Kind.LOG]
    for log in sorted(logs, key=lambda log: (night.memory.log_day(log.path), log.path), reverse=True):
        yield from readable_entries(log)


def _curated_entries(night: Night) -> Iterator[Entry]:
    for document in night.memory.documents.values():
        if document.kind.is_curated and is_fact_list(document):
            yield from readable_entries(document)


class _Page:
    """Entries with their headings and parents. Rows are numbered, so none can pose as the brief's own."""

    def __init__(self, night: Night, longest_line: int) -> None:
        self._memory, self._longest_line = night.memory, longest_line
        self._rows: dict[Document, dict[float, str]] = {}
        self._size = 0
        self.entries: set[Entry] = set()

    def fill(self, entries: Iterable[Entry], size: int) -> None:
        """Add entries until the page would be larger than `size`."""
        for entry in entries:
            document = self._memory.documents[entry.path]
            present = self._rows.get(document, {})
            rows = {line: row for line, row in self._rows_for(document, entry) if line not in present}
            needed = sum(len(row) + 1 for row in rows.values())
            if self._size + needed > size:
                return
            self._rows.setdefault(document, {}).update(rows)
            self._size += needed
            self.entries.add(entry)

    def text(self) -> str:
        documents = sorted(self._rows, key=lambda document: (document.kind == Kind.LOG, document.path))
        return "".join(f"\n{row}" for d in documents for _, row in sorted(self._rows[d].items()))

    def _rows_for(self, document: Document, entry: Entry) -> Iterator[tuple[float, str]]:
        kind = f"log of {self._memory.log_day(entry.path)}" if document.kind == Kind.LOG else "curated"
        yield -1, f"\nFILE {json.dumps(redact(entry.path), ensure_ascii=False)} ({kind})"
        for level, title, line in entry.headings:
            yield line, self._row(document, line, f"{'#' * max(level, 1)} ", title)
        member: Entry | None = entry
        while member:
            bullet = "- " if member.shape == Shape.ITEM else ""
            text = " | ".join(map(": ".join, zip(member.header, member.cells, strict=False))) or member.text
            yield member.line, self._row(document, member.line, "  " * len(member.parents) + bullet, text)
            member = member.parent

    def _row(self, document: Document, line: int, opening: str, text: str) -> str:
        is_secret = line in secret_lines(document) or may_be_secret(text)
        safe = REDACTED if is_secret else " ".join(redact(text).split())
        return f"{line}| {opening}{safe[: self._longest_line]}"
