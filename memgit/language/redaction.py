"""Secrets judged in their whole file, since a label and its value may stand in different entries."""

from dataclasses import replace
from functools import lru_cache

from memgit.language.secrets import REDACTED, find_secrets, redact
from memgit.memory.document import Document
from memgit.memory.entry import Entry


@lru_cache(maxsize=4096)
def secret_lines(document: Document) -> frozenset[int]:
    return frozenset(document.cached(_find_secret_lines))


def _find_secret_lines(document: Document) -> list[int]:
    text = "\n".join(document.lines)
    spans = [(text.count("\n", 0, s.start), text.count("\n", 0, s.end)) for s in find_secrets(text)]
    return [line + 1 for first, last in spans for line in range(first, last + 1)]


def holds_secret(document: Document, line: int, end_line: int) -> bool:
    return any(line <= number <= end_line for number in secret_lines(document))


def redacted_entries(document: Document) -> list[Entry]:
    """Its entries, with their own ids, and with secrets replaced in their text and context."""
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
