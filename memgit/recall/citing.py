"""`cite`, `confirm` and `pin`: events about entries that are named by id."""

from collections.abc import Iterable

from memgit.errors import InputError
from memgit.index.database import Index
from memgit.memory.entry import Entry
from memgit.memory.records import ENTRY_ID, EventType, add_events, new_event
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository


def mark(repository: Repository, kind: EventType, ids: Iterable[str]) -> list[Entry]:
    """Record one event for each entry, or none at all if an id is unknown. Returns the entries."""
    wanted = list(ids)
    found = Index.use(open_listing(repository), lambda index: [find_entries(index, i)[0] for i in wanted])
    entries = list({entry.id: entry for entry in found}.values())
    add_events(repository, [new_event(kind, entry.id) for entry in entries])
    return entries


def clean_id(written: str) -> str:
    """The id without the brackets and marks that agents copy with it. Anything but an id is an error."""
    entry_id = written.strip().strip("[],`").lower()
    if not ENTRY_ID.fullmatch(entry_id):
        raise InputError(
            "An entry id is m and 12 hex digits, such as m3f9a1c2e07b4. `memgit recall` shows them."
        )
    return entry_id


def find_entries(index: Index, written: str) -> list[Entry]:
    """Every place of the entry, curated ones first. An id from before a light edit still finds it."""
    entry_id = clean_id(written)
    rows = index.rows_of(entry_id) or index.rows_of(index.memory.tally.current_id(entry_id))
    if not rows:
        raise InputError(
            f"No entry has the id {entry_id}. Its text may have changed: `memgit recall` gives the "
            "current id, and `memgit restore --list` shows what is archived."
        )
    return sorted(
        (entry for _, entry in index.entries(rows)), key=lambda e: (e.file_kind == "log", e.path, e.line)
    )
