"""Adding events to the inbox. Each is a new file, so two clones never conflict over one."""

import os
from collections.abc import Iterable
from pathlib import Path

from memgit import clock
from memgit.files import path_inside, write_atomically
from memgit.memory.layout import INBOX
from memgit.memory.records import Event, EventType, parse_events
from memgit.repo.repository import Repository


def new_event(kind: EventType, entry_id: str) -> Event:
    """An event that counts every time it is made."""
    now = clock.now()
    return Event(f"{now:%Y%m%dT%H%M%S}-{os.urandom(6).hex()}", kind, now, entry_id)


def add_events(repository: Repository, events: Iterable[Event]) -> list[Event]:
    """Returns those that were not there yet."""
    return [event for event in events if _write_once(path_inside(repository.root, event.path), event)]


def is_inbox_ignored(repository: Repository) -> bool:
    """If git ignores it, no citation reaches a dream."""
    return bool(repository.ignored([f"{INBOX}/event.json"]))


def keep_private(repository: Repository, statements: Iterable[Event]) -> list[Event]:
    """Store statements under .git/, where only a local dream reads them. Returns those that are new."""
    folder = private_folder(repository)
    return [event for event in statements if _write_once(folder / f"{event.key}.json", event)]


def private_statements(repository: Repository) -> list[Event]:
    return parse_events({str(file): file.read_bytes() for file in private_folder(repository).glob("*.json")})


def private_folder(repository: Repository) -> Path:
    return repository.private_dir / "statements"


def _write_once(file: Path, event: Event) -> bool:
    if file.exists():
        return False
    write_atomically(file, event.as_bytes())
    return True
