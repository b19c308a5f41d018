"""Claude Code's transcripts: one line for each block of a message, with tool results on `user` lines."""

from collections.abc import Iterable, Iterator

from memgit.sources.transcripts.records import (
    Call,
    Prompt,
    Record,
    Reply,
    Retraction,
    Session,
    TranscriptEvent,
    blocks,
    object_at,
    parse_time,
    text_at,
    texts,
    without_tagged,
)

AGENT = "claude-code"

_NOT_THE_CONVERSATION = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_BOOKKEEPING = ("summary", "queue-operation", "file-history-snapshot", "ai-title", "last-prompt")
_GENERATED = ("[Request interrupted by user", "This session is being continued from", "Caveat: The messages")


def recognises(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return "content" in object_at(record, "message")
    return kind in _BOOKKEEPING or bool(kind == "attachment" and object_at(record, "attachment"))


def events(records: Iterable[Record], name: str) -> Iterator[TranscriptEvent]:
    session = Session(AGENT, name)
    for number, record in enumerate(records):
        session_id = text_at(record, "sessionId") or session.id
        if session_id != session.id or not session.directory:
            session = Session(AGENT, session_id, session.directory or text_at(record, "cwd"))
        if not any(record.get(flag) for flag in _NOT_THE_CONVERSATION):
            yield from _events_of(record, session, f"line {number}")


def _events_of(record: Record, session: Session, step: str) -> Iterator[TranscriptEvent]:
    time = parse_time(record.get("timestamp"))
    match record:
        case {"type": "assistant", "message": {"content": content}}:
            yield Reply(session, step, time, "\n".join(texts(content)))
            for block in blocks(content):
                if block.get("type") == "tool_use":
                    call = text_at(block, "id") or step
                    yield Call(session, call, time, text_at(block, "name"), object_at(block, "input"))
        case {"type": "user", "message": {"content": content}}:
            results = [block for block in blocks(content) if block.get("type") == "tool_result"]
            if results:
                failed = (text_at(result, "tool_use_id") for result in results if result.get("is_error"))
                yield Retraction(session, tuple(failed))
            elif _is_human(record):
                yield Prompt(session, step, time, _typed(content))
        case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": content} as queued}:
            if _is_human(record) and _is_human(queued) and queued.get("commandMode", "prompt") == "prompt":
                yield Prompt(session, step, time, _typed(content))


def _is_human(record: Record) -> bool:
    origin = text_at(record, "origin", "kind") or text_at(record, "origin")
    return origin in ("", "human") and not record.get("isMeta")


def _typed(content: object) -> str:
    """Return the user's own words, without what Claude Code added."""
    typed = map(without_tagged, texts(content))
    return "\n\n".join(text for text in typed if not text.startswith(_GENERATED))
