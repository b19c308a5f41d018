"""What happens in a conversation, whichever agent held it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Session:
    """One conversation, and the directory it began in if the transcript tells."""

    agent: str
    id: str
    directory: str = ""


@dataclass(frozen=True)
class Step:
    """An event. A later step with the same id replaces it."""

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


Event = Prompt | Reply | Call | Retraction


def moment(value: object) -> datetime | None:
    """The time that ISO 8601 text or epoch milliseconds give."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000, UTC)
        parsed = datetime.fromisoformat(str(value))
    except (ValueError, OverflowError, OSError):
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def text_at(record: Record, *keys: str) -> str:
    """The string under these nested keys, or "". Formats drift, so no field's type is trusted."""
    value = object_at(record, *keys[:-1]).get(keys[-1])
    return value if isinstance(value, str) else ""


def object_at(record: Record, *keys: str) -> Record:
    """The object under these nested keys, or an empty one."""
    for key in keys:
        value = record.get(key)
        record = value if isinstance(value, dict) else {}
    return record


def blocks(content: object) -> list[Record]:
    """A message's content as blocks, whether it is a string, one block or a list of either."""
    items = content if isinstance(content, list) else [content]
    return [
        {"text": item} if isinstance(item, str) else item for item in items if isinstance(item, str | dict)
    ]


def texts(content: object) -> list[str]:
    """The visible text of each block: no thoughts, tool calls or results."""
    return [
        text
        for block in blocks(content)
        if (text := text_at(block, "text"))
        and text_at(block, "type").lower() in ("", "text", "input_text", "output_text")
        and not block.get("thought")
    ]
