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
    """Return an event with a random key, so that it counts every time it is made."""
    now = clock.now()
    return Event(f"{now:%Y%m%dT%H%M%S}-{os.urandom(6).hex()}", kind, now, entry_id)


def add_events(repository: Repository, events: Iterable[Event]) -> None:
    """Write those of the events that are not in the inbox yet."""
    for event in events:
        _write_once(path_inside(repository.root, event.path), event)


def is_inbox_ignored(repository: Repository) -> bool:
    """Whether git ignores the inbox, in which case no citation reaches a dream."""
    return bool(repository.ignored([f"{INBOX}/event.json"]))


def keep_private(repository: Repository, statements: Iterable[Event]) -> None:
    """Store statements under .git/, where only a local dream reads them."""
    for event in statements:
        _write_once(private_folder(repository) / f"{event.key}.json", event)


def private_statements(repository: Repository) -> list[Event]:
    return parse_events({str(file): file.read_bytes() for file in private_folder(repository).glob("*.json")})


def private_folder(repository: Repository) -> Path:
    return repository.private_dir / "statements"


def _write_once(file: Path, event: Event) -> None:
    if not file.exists():
        write_atomically(file, event.as_bytes())
