"""What a model has read, and which of its proposals still wait. With it, nothing is sent twice."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from memgit.files import write_atomically
from memgit.judge.proposal import Proposal, UnsoundError
from memgit.memory.entry import Entry
from memgit.memory.history import log_key
from memgit.notices import warn
from memgit.repo.repository import Repository

FILE = "dreamer.json"
FORMAT = 1


Mark = tuple[str, str]
"""A file and the id of an entry in it."""


def mark(entry: Entry) -> Mark:
    """It holds when the log grows, gains frontmatter or moves to another folder."""
    return log_key(entry.path), entry.id


@dataclass(frozen=True)
class Journal:
    read: frozenset[Mark] = frozenset()
    offered: frozenset[Mark] = frozenset()
    """What the last `--brief` held. It counts as read once proposals come back."""
    waiting: tuple[Proposal, ...] = ()
    """Proposals that passed, and are neither merged nor refused yet."""

    @classmethod
    def load(cls, repository: Repository) -> Self:
        path = _path(repository)
        return cls.parse(path.read_bytes()) if path.is_file() else cls()

    @classmethod
    def parse(cls, data: bytes) -> Self:
        try:
            stored = json.loads(data)
            if stored["format"] != FORMAT:
                raise ValueError
            waiting = tuple(map(Proposal.from_data, stored["waiting"]))
            return cls(_marks(stored["read"]), _marks(stored["offered"]), waiting)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, UnsoundError):
            warn("The record of what the model has read is damaged, so it starts again.")
            return cls()

    def joined(self, other: "Journal") -> "Journal":
        waiting = tuple(dict.fromkeys((*self.waiting, *other.waiting)))
        return Journal(self.read | other.read, self.offered, waiting)

    def as_bytes(self) -> bytes:
        stored = {
            "format": FORMAT,
            "read": _by_file(self.read),
            "offered": _by_file(self.offered),
            "waiting": [*map(asdict, self.waiting)],
        }
        return (json.dumps(stored, indent=1) + "\n").encode()

    def save(self, repository: Repository) -> None:
        write_atomically(_path(repository), self.as_bytes())


def _path(repository: Repository) -> Path:
    return repository.private_dir / FILE


def _by_file(marks: Iterable[Mark]) -> dict[str, str]:
    ids = defaultdict(list)
    for file, entry_id in sorted(marks):
        ids[file].append(entry_id)
    return {file: " ".join(some) for file, some in ids.items()}


def _marks(by_file: dict[str, str]) -> frozenset[Mark]:
    return frozenset((file, entry_id) for file, ids in by_file.items() for entry_id in ids.split())
