"""From a path that the assistant read or named to the entries that stood there at the time."""

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from memgit.files import write_atomically
from memgit.memory.document import Document
from memgit.memory.layout import Scope, is_index
from memgit.memory.memory import Memory
from memgit.memory.reading import read_documents
from memgit.memory.snapshot import Revision
from memgit.patterns import regex
from memgit.repo.timeline import Checkout, checkouts
from memgit.sources.transcripts.json_values import json_object
from memgit.sources.usage import Passage, Reading

_WIDEST_PASSAGE = 10
"""A passage with more entries than this points at none of them."""
_LATER_COMMITS = 20
_ELABORATION = regex(r"[*_]*(?:why|how to apply)\b", re.IGNORECASE)


class Attribution:
    """Remembers its answers: an uncommitted file that changes later would give another one."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._file = memory.repository.cache_dir / "attributions.json"
        self._known = json_object(self._file.read_bytes()) if self._file.is_file() else {}
        self._is_saved = True

    def memory_path(self, written: str, directory: str) -> str | None:
        """The memory file that a path in a transcript means. `directory` is where its session began."""
        root, versions = self._memory.repository.root, self._memory.versions
        if not written.isprintable():
            return None
        path = os.path.expanduser(written.replace("\\", "/"))
        bases = [Path(directory)] if os.path.isdir(directory) else []
        for base in (*bases, *(root / folder for folder in self._memory.layout.roots)):
            place = Path(os.path.realpath(os.path.join(base, path)))
            if place.is_relative_to(root) and place.relative_to(root).as_posix() in versions:
                return place.relative_to(root).as_posix()
            if os.path.exists(place):
                return None
        # The transcript comes from a sandbox or another machine, or the folder has moved since.
        parts = PurePosixPath(path).parts
        tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return next((p for tail in tails for p in (tail, f".claude/{tail}") if p in versions), None)

    def entries(self, use: Passage | Reading, path: str, time: datetime) -> list[str]:
        """The ids that `use` of the file at `path` meant at `time`."""
        lines = f"{use.first}-{use.last}" if isinstance(use, Passage) else ""
        key = f"{time.timestamp():.0f} {path} {lines}"
        if not isinstance(self._known.get(key), list):
            self._known[key], self._is_saved = self._resolve(use, path, time), False
        return list(map(str, self._known[key]))

    def save(self) -> None:
        if not self._is_saved:
            write_atomically(self._file, json.dumps(self._known).encode())

    def _resolve(self, use: Passage | Reading, path: str, time: datetime) -> list[str]:
        for document in self._versions_from(path, time):
            if isinstance(use, Reading):
                return self._only_fact(document)
            if use.first <= len(document.lines):  # else the lines were not committed yet
                cited = document.between(use.first, use.last)
                return [entry.id for entry in cited] if len(cited) <= _WIDEST_PASSAGE else []
        return []

    def _only_fact(self, document: Document) -> list[str]:
        is_topic = document.kind.is_curated and not is_index(document.path)
        if not is_topic or self._memory.layout.is_always_loaded(document.path):
            return []
        facts = [
            e.id for e in document.entries if not _ELABORATION.match(e.parent.text if e.parent else e.text)
        ]
        return facts if len(facts) == 1 else []

    def _versions_from(self, path: str, time: datetime) -> Iterator[Document]:
        """The file as it was at `time`, then as it was afterwards."""
        memory, seconds = self._memory, time.timestamp()
        if (memory.repository.root / path).stat().st_mtime > seconds:
            start = max(
                (n for n, checkout in enumerate(self._checkouts) if checkout.since <= seconds), default=0
            )
            for checkout in self._checkouts[start : start + _LATER_COMMITS]:
                revision = Revision(memory.repository, checkout.commit, public=False)
                yield from read_documents(
                    revision, memory.layout, revision.list(Scope(files=(path,)))
                ).values()
        yield from read_documents(memory.snapshot, memory.layout, [path]).values()

    @cached_property
    def _checkouts(self) -> list[Checkout]:
        return checkouts(self._memory.repository)
