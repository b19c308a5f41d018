"""What the readers of transcripts share: the events that they yield, and ways into an agent's JSON.

The formats drift, so no field's presence or type is trusted.
"""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memgit.lazy import regex

Record = dict[str, Any]

_STRING_OR_COMMENT = regex(r'(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/')

# A tag counts if it opens a line or has a compound name; `<div>` in a sentence is the user's.
_OPENING_TAG = regex(r"(?m)^[ \t]*<([A-Za-z][\w-]*)(?: [^<>\n]*)?>|<([a-z]+(?:[-_][a-z]+)+)(?: [^<>\n]*)?>")
_MOST_TAGS = 200


@dataclass(frozen=True)
class Session:
    """One conversation, and the directory it began in if the transcript tells."""

    agent: str
    id: str
    directory: str = ""


@dataclass(frozen=True)
class Step:
    """A prompt, a reply or a call. A later step with the same id replaces it."""

    session: Session
    id: str
    time: datetime | None


@dataclass(frozen=True)
class Prompt(Step):
    """The user's own words, without what the agent's software added."""

    text: str


@dataclass(frozen=True)
class Reply(Step):
    """The assistant's visible words."""

    text: str


@dataclass(frozen=True)
class Call(Step):
    """The assistant's use of a tool."""

    tool: str
    arguments: Record


@dataclass(frozen=True)
class Retraction:
    """Steps that no longer stand: they were rewound, rewritten, or failed."""

    session: Session
    ids: tuple[str, ...]


TranscriptEvent = Prompt | Reply | Call | Retraction


def json_object(text: str | bytes) -> Record:
    """Return the JSON object in `text`, or an empty one."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def without_comments(text: str) -> str:
    """Return JSON text without its `//` and `/* */` comments."""
    return _STRING_OR_COMMENT.sub(r"\1", text)


def settings_in(file: Path) -> Record:
    """Return an agent's settings, which may have comments. They are empty if the file cannot be read."""
    try:
        return json_object(without_comments(file.read_text("utf-8-sig")))
    except (OSError, ValueError):
        return {}


def text_at(record: Record, *keys: str) -> str:
    """Return the string under these nested keys, or an empty one."""
    value = object_at(record, *keys[:-1]).get(keys[-1])
    return value if isinstance(value, str) else ""


def object_at(record: Record, *keys: str) -> Record:
    """Return the object under these nested keys, or an empty one."""
    for key in keys:
        value = record.get(key)
        record = value if isinstance(value, dict) else {}
    return record


def parse_time(value: object) -> datetime | None:
    """Return the time that ISO 8601 text or epoch milliseconds give, or None."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000, UTC)
        time = datetime.fromisoformat(str(value))
    except (ValueError, OverflowError, OSError):
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def blocks(content: object) -> list[Record]:
    """Return a message's content as blocks, whether it is a string, one block or a list of either."""
    items = content if isinstance(content, list) else [content]
    return [
        {"text": item} if isinstance(item, str) else item for item in items if isinstance(item, str | dict)
    ]


def texts(content: object) -> list[str]:
    """Return the visible text of each block: no thoughts, tool calls or results."""
    return [
        text
        for block in blocks(content)
        if (text := text_at(block, "text"))
        and text_at(block, "type").lower() in ("", "text", "input_text", "output_text")
        and not block.get("thought")
    ]


def without_tagged(text: str) -> str:
    """Return `text` without the spans in tags, which an agent adds to a user's message.

    Agents coin new tags with each release, so any name counts. A tag that opens a line and never closes takes
    the rest.
    """
    kept: list[str] = []
    position = 0
    for _ in range(_MOST_TAGS):
        tag = _OPENING_TAG.search(text, position)
        if not tag:
            return "".join([*kept, text[position:]]).strip()
        closing = f"</{tag[1] or tag[2]}>"
        end = text.find(closing, tag.end())
        if end < 0 and not tag[1]:
            kept.append(text[position : tag.end()])  # a placeholder, as in `fix/<ticket-id>`
            position = tag.end()
        else:
            kept.append(text[position : tag.start()] + "\n")
            position = len(text) if end < 0 else end + len(closing)
    return "".join(kept).strip()
