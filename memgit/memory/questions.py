"""The questions that entries answer, as a dream stores them for recall (docs/reference/formats.md).

Each file is written once and named after its content, so two branches never conflict over one.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.layout import QUESTIONS
from memgit.memory.snapshot import Snapshot

SECTION_MARK = "+"
"""After an id, it makes the questions those of the whole section that holds the entry."""

_MAX_SECTION_ENTRIES = 12
_ROW = regex(r"(?m)^(m[0-9a-f]{12}\+?)(?:[ \t]+([^\r\n]*))?\r?$")

Questions = dict[str, str]
"""The questions for each key: an id, with or without the mark. They are empty if nobody would ask."""


def read_questions(snapshot: Snapshot, paths: Iterable[str] | None = None) -> dict[str, Questions]:
    """Return the questions of each file, or only of `paths`. A line in any other form is skipped."""
    files = snapshot.read_scope(QUESTIONS) if paths is None else snapshot.read(sorted(paths))
    return {path: dict(_ROW.findall(data.decode("utf-8-sig", "replace"))) for path, data in files.items()}


def questions_file(questions: Mapping[str, str]) -> tuple[str, str]:
    """Return the path and the text of the file that stores these questions."""
    text = "".join(f"{key} {words}".rstrip() + "\n" for key, words in sorted(questions.items()))
    return f"{QUESTIONS.deep[0]}/{hashlib.sha256(text.encode()).hexdigest()[:12]}.txt", text


def split_key(key: str) -> tuple[str, str]:
    """Return the key's id, and its section mark or an empty string."""
    entry_id, mark, _ = key.partition(SECTION_MARK)
    return entry_id, mark


def sections_of(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Yield a file's entries in runs under one heading. Long runs are cut from the start, so no cut moves."""
    for _, members in groupby(entries, key=lambda entry: entry.headings):
        run = list(members)
        yield from (
            run[start : start + _MAX_SECTION_ENTRIES] for start in range(0, len(run), _MAX_SECTION_ENTRIES)
        )
