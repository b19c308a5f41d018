"""OpenClaw's transcripts: the owner's messages, among prompts that schedulers and other people wrote."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from memgit.lazy import regex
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

AGENT = "openclaw"

_UNATTENDED_SESSION = regex(
    r"(?:^|:)(?:cron|subagent|hook|heartbeat)(?::|$)|dreaming-narrative|\.checkpoint\."
)
_GROUP_SESSION = regex(r":(?:group|channel|room):")
_GROUP_MESSAGE = regex(
    r'"is_?group(?:_?chat)?": ?true|"group_(?:subject|channel|name|id)": ?"'
    r'|"chat_?(?:type|id)": ?"(?:(?:super)?group|channel)'
    r"|^\[(?:Chat messages since your last reply|from: )|^Chat history since last reply"
    r"|^\[[A-Z]\w+ [^\]\n]{0,200}(?:\bgroup\b|\bGuild\b|@g\.us| #\w| id:-\d)",
    re.MULTILINE | re.IGNORECASE,
)
_SCHEDULED = regex(
    r"\[cron:|\[[^\]\n]{0,20}heartbeat|heartbeat(?: poll| check|:)|(?:read|check|follow) HEARTBEAT\.md"
    r"|.*\bHEARTBEAT_OK\b",
    re.IGNORECASE | re.DOTALL,
)
_GENERATED = regex(
    r"System(?: \(untrusted\))?: \[|\[(?:System Message|Subagent|Inter-session|Internal|Queued )|/\w"
    r"|Pre-compaction memory flush|A new session was started|A scheduled reminder|Write a dream diary"
)
_STAMP = regex(r"\A(?:\s*\[[^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\])+\s*")
_CONTEXT = regex(
    r"""
    <<<(?:BEGIN_)?(?P<span>[A-Z_]+)[^>\n]*>>> .*? (?:<<<END_(?P=span)[^>\n]*>>>|\Z)
    | \n\nContext:[ ]⟦openclaw:ctx⟧\n .*
    | ^[^\n]{0,200} (?:⟦openclaw:ctx⟧ | \((?:untrusted|metadata)[^)\n]*\):) [ \t]*
      (?: \s*```.*?(?:```|\Z) | \n.*?(?:\n\n|\Z) | \Z )
    | \[(?:Replying[ ]to|Quoting)[ ] .*? (?:\[/(?:Replying|Quoting)\]|\]\n\n|\Z)
    | ^\[Forwarded[ ]from .*
    | ^\[(?:message_id|media[ ]attached)[^\n]*
    | ^Context:[ \t]*$
    | ^System(?:[ ]\(untrusted\))?:[ ][^\n]*
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return "id" in record
    return record.get("type") == "message" and "role" in object_at(record, "message")


def events(records: Iterable[Record], name: str, key: str = "") -> Iterator[TranscriptEvent]:
    """Yield a session's events. Its `key` tells a group chat or a scheduled run from a private chat."""
    if _UNATTENDED_SESSION.search(f"{key}:{name}"):
        return
    chat = _Chat(Session(AGENT, name), in_group=bool(_GROUP_SESSION.search(key)))
    for number, record in enumerate(records):
        if record.get("type") == "session":
            chat.session = Session(AGENT, text_at(record, "id") or name, text_at(record, "cwd"))
            label = f"{text_at(record, 'sessionKey')}:{chat.session.id}"
            if _UNATTENDED_SESSION.search(label):
                return
            chat.in_group |= bool(_GROUP_SESSION.search(label))
        elif record.get("type") == "message":
            yield from chat.events_of(record, text_at(record, "id") or f"line {number}")


def private_words(prompt: str, key: str) -> str:
    """Return what was typed, or "" unless `key` is that of a private chat: only there may memory show."""
    if not key or _UNATTENDED_SESSION.search(key):
        return ""
    return _Chat(Session(AGENT, key), bool(_GROUP_SESSION.search(key))).owners_words({"content": prompt})


class _Chat:
    """The state that reading one session needs: who is in it, and whether a person has written yet."""

    def __init__(self, session: Session, in_group: bool) -> None:
        self.session = session
        self.in_group = in_group
        self._scheduled = False
        self._attended = False

    def events_of(self, record: Record, step: str) -> Iterator[TranscriptEvent]:
        message = object_at(record, "message")
        time = parse_time(record.get("timestamp")) or parse_time(message.get("timestamp"))
        for holder in (record, message, object_at(message, "__openclaw")):
            if replaced := text_at(holder, "supersedesEntryId"):
                yield Retraction(self.session, (replaced,))
        match message.get("role"):
            case "user":
                yield Prompt(self.session, step, time, self.owners_words(message))
            # A job that cites the same entry every hour says nothing about its use.
            case "assistant" if self._attended or not self._scheduled:
                yield Reply(self.session, step, time, "\n".join(texts(message.get("content"))))
                for block in blocks(message.get("content")):
                    if block.get("type") == "toolCall":
                        call = text_at(block, "id") or f"{step} call"
                        yield Call(self.session, call, time, *_called(block))
            case "custom" if self._attended or not self._scheduled:
                yield from self._nested_call(object_at(message, "details"), step, time)
            case "toolResult" if message.get("isError"):
                yield Retraction(self.session, (text_at(message, "toolCallId"),))

    def _nested_call(self, details: Record, step: str, time: datetime | None) -> Iterator[TranscriptEvent]:
        """Yield a call that another one made, in place of that one."""
        if wrapper := text_at(details, "parentToolCallId"):
            yield Retraction(self.session, (wrapper,))
            if not details.get("isError"):
                call, tool = text_at(details, "toolCallId") or step, text_at(details, "toolName")
                yield Call(self.session, call, time, tool, object_at(details, "input"))

    def owners_words(self, message: Record) -> str:
        """Return what the owner typed in `message`, or "" if a program or someone else wrote it."""
        wrapped = "\n\n".join(texts(message.get("content"))).replace("\r\n", "\n")
        unstamped = _STAMP.sub("", wrapped).strip()
        text = _STAMP.sub("", without_tagged(_CONTEXT.sub("\n", unstamped)))
        if _SCHEDULED.match(unstamped) or _SCHEDULED.match(text):
            self._scheduled = True
            return ""
        relayed = text_at(message, "provenance", "kind") not in ("", "external_user")
        if relayed or _GENERATED.match(unstamped) or _GENERATED.match(text):
            return ""
        self._attended = True
        in_group = self.in_group or bool(_GROUP_MESSAGE.search(wrapped))
        # Only the envelope can vouch for a sender: anyone can type metadata into a message.
        is_owner = object_at(message, "__openclaw").get("senderIsOwner", message.get("senderIsOwner"))
        return "" if in_group and is_owner is not True else text


def _called(block: Record) -> tuple[str, Record]:
    """Return the tool and its arguments. MCP tools stand behind `tool_call`."""
    tool, arguments = text_at(block, "name"), object_at(block, "arguments")
    if tool == "tool_call":
        return text_at(arguments, "id"), object_at(arguments, "args")
    return tool, arguments
