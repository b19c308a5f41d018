"""What memgit stores about an entry: its record in YAML, and the inbox events that a dream folds into it.

Each event is a new file, so two clones never conflict over one.
"""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, get_args

from memgit import clock
from memgit.files import path_inside, write_atomically
from memgit.lazy import regex
from memgit.memory.layout import INBOX
from memgit.memory.text import TextFile, load_yaml, warn_skipped
from memgit.repo.repository import Repository

RECORDS_KEY = "memgit"
ENTRY_ID = regex(r"m[0-9a-f]{12}")

_EVENT_FORMAT = 1
_UNKNOWN_EVENT = "it is not an inbox event that this memgit knows. Upgrade, or delete it"

EventType = Literal["cite", "confirm", "pin", "unpin", "restore", "statement"]


@dataclass(frozen=True)
class Record:
    """What is stored about one entry. The names and the order of its fields are those in YAML."""

    citations: int = 0
    last: date | None = None
    """The latest citation."""
    since: date | None = None
    """The date of the entry's source, which counts instead of its commit's."""
    added: date | None = None
    """When memgit promoted, rewrote or restored it."""
    confirmed: date | None = None
    pinned: bool | None = None
    was: tuple[str, ...] = ()
    """The ids of entries that became this one."""

    def __bool__(self) -> bool:
        return bool(self.as_data())

    @property
    def counts(self) -> "Record":
        """Its citations alone."""
        return Record(self.citations, self.last)

    def as_data(self) -> dict[str, Any]:
        """Return the fields that are set."""
        return {name: value for name, value in vars(self).items() if value or value is False}

    def joined(self, other: "Record") -> "Record":
        """Return one record made from two copies of it, with the higher count and the later dates."""
        return Record(
            citations=max(self.citations, other.citations),
            last=latest(self.last, other.last),
            since=latest(self.since, other.since),
            added=latest(self.added, other.added),
            confirmed=latest(self.confirmed, other.confirmed),
            pinned=other.pinned if self.pinned is None else self.pinned or bool(other.pinned),
            was=tuple(sorted({*self.was, *other.was})),
        )


@dataclass(frozen=True)
class Event:
    """One write-once file in the inbox: something that happened to an entry, or a statement to promote."""

    key: str
    """Its file's name, without `.json`."""
    type: EventType
    at: datetime
    entry: str = ""
    count: int = 1
    """A negative count takes back a citation that was recorded twice."""
    repeatable: bool = False
    """Whether reading a transcript again gives the same key. The ledger then keeps it from counting again."""
    text: str = ""
    origin: str = ""

    @property
    def day(self) -> date:
        return self.at.date()

    @property
    def path(self) -> str:
        return f"{INBOX}/{self.key}.json"

    def as_bytes(self) -> bytes:
        optional = {
            "entry": self.entry,
            "repeatable": self.repeatable,
            "text": self.text,
            "origin": self.origin,
        }
        data: dict[str, object] = {"format": _EVENT_FORMAT, "type": self.type, "at": self.at.isoformat()}
        data |= {name: value for name, value in optional.items() if value}
        data |= {"count": self.count} if self.count != 1 else {}
        return (json.dumps(data, ensure_ascii=False) + "\n").encode()


def latest(*days: date | None) -> date | None:
    return max(filter(None, days), default=None)


def parse_records(data: object) -> dict[str, Record]:
    """Return the records in parsed YAML. Raise ValueError, naming the fault, if it holds anything else."""
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise ValueError(f"`{RECORDS_KEY}` must map entry ids to records")
    if not all(ENTRY_ID.fullmatch(str(entry_id)) for entry_id in data):
        raise ValueError(f"a key under `{RECORDS_KEY}` is not an entry id (m and 12 hex digits)")
    return {entry_id: _parse_record(entry_id, values) for entry_id, values in data.items()}


def parse_records_file(data: bytes) -> tuple[dict[str, Record], str | None]:
    """Return the records in the records file and None, or no records and the reason."""
    try:
        stored = load_yaml(TextFile(data).text) if data else None
        return parse_records(stored.get(RECORDS_KEY) if isinstance(stored, dict) else stored), None
    except ValueError as error:
        return {}, str(error)


def format_records(records: Mapping[str, Record]) -> list[str]:
    """Return the records as YAML, one line for each, so that a diff shows which changed."""
    rows = [
        f"  {entry_id}: {{{', '.join(f'{name}: {_format_value(value)}' for name, value in data.items())}}}"
        for entry_id in sorted(records)
        if (data := records[entry_id].as_data())
    ]
    return [f"{RECORDS_KEY}:", *rows] if rows else []


def parse_events(files: Mapping[str, bytes], *, quiet: bool = False) -> list[Event]:
    """Return the events in the inbox's files, oldest first. Another JSON file is skipped with a warning."""
    events = []
    for path, data in files.items():
        if path.endswith(".json"):
            try:
                events.append(_parse_event(posixpath.basename(path).removesuffix(".json"), data))
            except (ValueError, LookupError, TypeError, RecursionError):
                if not quiet:
                    warn_skipped(path, _UNKNOWN_EVENT)
    return sorted(events, key=lambda event: (event.at.timestamp(), event.key))


def fold_events(record: Record, events: Iterable[Event]) -> Record:
    """Return `record` with the events counted in."""
    for event in events:
        if event.type == "cite":
            last = latest(record.last, event.day) if event.count > 0 else record.last
            record = replace(record, citations=record.citations + event.count, last=last)
        elif event.type == "confirm":
            record = replace(record, confirmed=latest(record.confirmed, event.day))
        elif event.type == "restore":
            record = replace(record, added=event.day, since=None)
        elif event.type in ("pin", "unpin"):
            record = replace(record, pinned=event.type == "pin")
    return replace(record, citations=max(0, record.citations))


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


def _parse_record(entry_id: str, values: object) -> Record:
    if not isinstance(values, dict):
        raise ValueError(f"the record of {entry_id} must look like {{citations: 4, last: 2026-03-02}}")
    citations, pinned, was = str(values.get("citations", 0)), values.get("pinned"), values.get("was", ())
    if not re.fullmatch("[0-9]{1,9}", citations):
        raise ValueError(f"the citations of {entry_id} must be a whole number")
    if not (pinned is None or isinstance(pinned, bool)):
        raise ValueError(f"`pinned` of {entry_id} must be true or false")
    if not isinstance(was, list | tuple) or not all(ENTRY_ID.fullmatch(str(old)) for old in was):
        raise ValueError(f"`was` of {entry_id} must be a list of entry ids")
    return Record(
        citations=int(citations),
        last=_parse_day(entry_id, values.get("last")),
        since=_parse_day(entry_id, values.get("since")),
        added=_parse_day(entry_id, values.get("added")),
        confirmed=_parse_day(entry_id, values.get("confirmed")),
        pinned=pinned,
        was=tuple(was),
    )


def _parse_day(entry_id: str, value: object) -> date | None:
    try:
        return date.fromisoformat(str(value)[:10]) if value else None
    except ValueError:
        raise ValueError(f"the dates of {entry_id} must look like 2026-03-02") from None


def _format_value(value: object) -> str:
    return f"[{', '.join(value)}]" if isinstance(value, tuple) else str(value).lower()


def _parse_event(key: str, data: bytes) -> Event:
    stored = json.loads(TextFile(data).text)
    if (
        stored["format"] != _EVENT_FORMAT
        or stored["type"] not in get_args(EventType)
        or not re.fullmatch(r"[\w.-]+", key)
    ):
        raise ValueError
    event = Event(
        key,
        stored["type"],
        datetime.fromisoformat(stored["at"]),
        stored.get("entry", ""),
        stored.get("count", 1),
        bool(stored.get("repeatable")),
        str(stored.get("text", "")).encode(errors="replace").decode(),
        str(stored.get("origin", "")).encode(errors="replace").decode(),
    )
    if not isinstance(event.count, int) or abs(event.count) > 1_000_000:
        raise ValueError
    if event.type != "statement" and not ENTRY_ID.fullmatch(event.entry):
        raise ValueError
    return event


def _write_once(file: Path, event: Event) -> None:
    if not file.exists():
        write_atomically(file, event.as_bytes())
