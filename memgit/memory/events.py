"""The inbox's format: small write-once files that a dream folds into records."""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal, get_args

from memgit.memory.layout import INBOX
from memgit.memory.limits import warn_skipped
from memgit.memory.records import ENTRY_ID, Record, latest
from memgit.memory.text import TextFile

FORMAT = 1

_UNKNOWN = "it is not an inbox event that this memgit knows. Upgrade, or delete it"

EventType = Literal["cite", "confirm", "pin", "unpin", "restore", "statement"]


@dataclass(frozen=True)
class Event:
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
        data: dict[str, object] = {"format": FORMAT, "type": self.type, "at": self.at.isoformat()}
        data |= {name: value for name, value in optional.items() if value}
        data |= {"count": self.count} if self.count != 1 else {}
        return (json.dumps(data, ensure_ascii=False) + "\n").encode()


def parse_events(files: Mapping[str, bytes], *, quiet: bool = False) -> list[Event]:
    """Oldest first. A file that is not an event is left where it is, with a warning."""
    events = []
    for path, data in files.items():
        if path.endswith(".json"):
            try:
                events.append(_parse_event(posixpath.basename(path).removesuffix(".json"), data))
            except (ValueError, LookupError, TypeError, RecursionError):
                if not quiet:
                    warn_skipped(path, _UNKNOWN)
    return sorted(events, key=lambda event: (event.at.timestamp(), event.key))


def fold(record: Record, events: Iterable[Event]) -> Record:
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


def _parse_event(key: str, data: bytes) -> Event:
    stored = json.loads(TextFile(data).text)
    if (
        stored["format"] != FORMAT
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
