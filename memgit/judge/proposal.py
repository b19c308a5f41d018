"""A model's proposals: their format, finding them in an answer, and finding the lines that they quote."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from memgit.judge.lines import CodeSource, all_lines, is_sendable
from memgit.judge.verdicts import OUTDATING
from memgit.language.secrets import redact
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.history import log_key
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import one_line

OPS = ("promote", "rewrite", "supersede", "merge", "expire", "veto", "teach")

_DECODER = json.JSONDecoder(strict=False)
_THOUGHTS = regex(r"(?s)\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)")
_ANSWER = regex(r'\{\s*"proposals"\s*:')
_LIST_OF_PROPOSALS = regex(r'\{\s*"proposals"\s*:\s*\[\s*[{\]]')
_PROPOSAL = regex(r'\{\s*"(?:op|entries|evidence|text|edits|certainty|reason)"\s*:')
_NO_PROPOSALS = regex(r'"proposals"\s*:\s*\[\s*\]|\A[\s`]*(?:json)?\s*\[\s*\][\s`]*\Z')

_QUOTE_WORDS, _QUOTE_CHARACTERS = 3, 20
_MOST_PARTS = 30
_LONGEST_REASON = 200
_MARKUP = regex(r"^\s*(?:[-*+•]|\d+[.)]|#+|description:)\s+|<!--.*?-->")


class UnsoundError(ValueError):
    """A proposal cannot be used. The message says why."""


@dataclass(frozen=True)
class Quotation:
    """A line of a file, as a model names it. The quote finds it; the number only chooses between several."""

    path: str
    line: int
    quote: str
    id: str = ""
    """The entry's id, once it is found, so that on a later night the quote cannot match another."""


@dataclass(frozen=True)
class Edit:
    """A stale part of a line, and what takes its place."""

    old: str
    new: str


@dataclass(frozen=True)
class Proposal:
    """One change that a model asks for, before anything about it is checked but its form."""

    op: str
    entries: tuple[Quotation, ...]
    """The curated entries that it replaces or removes."""
    evidence: tuple[Quotation, ...]
    text: tuple[str, ...]
    """The entries that it writes, without bullets; the ids of the changes that it vetoes; or taught rows."""
    reason: str
    edits: tuple[Edit, ...] = ()
    is_sure: bool = True

    @classmethod
    def from_data(cls, data: object) -> Self:
        """Read one item of an answer's list. Raises UnsoundError if it has the wrong form."""
        if not isinstance(data, dict) or data.get("op") not in OPS:
            raise UnsoundError(f"its `op` is not one of {', '.join(OPS)}")
        entries = tuple(map(_quotation, _listed(data.get("entries"))))
        evidence = tuple(map(_quotation, _listed(data.get("evidence"))))
        text = tuple(_string(item, "text") for item in _listed(data.get("text")))
        reason = _string(data.get("reason") or "", "reason")
        edits = tuple(map(_edit, _listed(data.get("edits"))))
        is_sure = str(data.get("certainty") or "sure").lower() == "sure"
        return cls(data["op"], entries, evidence, text, reason, edits, is_sure)

    def as_data(self) -> dict[str, object]:
        """The proposal as a model would write it, which is also how it is stored."""
        return {
            "op": self.op,
            "entries": [asdict(quotation) for quotation in self.entries],
            "evidence": [asdict(quotation) for quotation in self.evidence],
            "text": list(self.text),
            "edits": [asdict(edit) for edit in self.edits],
            "certainty": "sure" if self.is_sure else "likely",
            "reason": self.reason,
        }


@dataclass(frozen=True)
class LocatedProposal:
    """A proposal with the lines that it quotes."""

    proposal: Proposal
    """Each of its quotations has the present path, number and id of its line."""
    entries: tuple[Entry, ...]
    evidence: tuple[Entry, ...]


def find_proposals(answer: str) -> list[object] | None:
    """The proposals in `answer`, not yet checked. None if it holds no answer to the brief."""
    answer = _THOUGHTS.sub("", answer)
    # What stands before the last opening is a draft or an example, even if the last was cut off.
    openings = [found.start() for found in _LIST_OF_PROPOSALS.finditer(answer)]
    answer = answer[openings[-1] :] if openings else answer
    whole = [found["proposals"] for found in _json_objects(_ANSWER, answer)]
    if whole and isinstance(whole[-1], list):
        return whole[-1]
    # A bare list, one object a line, or an answer that was cut off.
    loose: list[object] = [found for found in _json_objects(_PROPOSAL, answer) if "op" in found]
    return loose if loose or _NO_PROPOSALS.search(answer) else None


def locate(memory: Memory, proposal: Proposal, code: CodeSource) -> LocatedProposal:
    """Find the lines that a proposal quotes. Raises UnsoundError unless each is there and may be shown.

    The `code` may be quoted only as evidence that a line is outdated.
    """
    parts = (proposal.entries, proposal.evidence, proposal.text, proposal.edits)
    if max(map(len, parts)) > _MOST_PARTS:
        raise UnsoundError("it is too large to review as one change")
    entries = {_quoted_line(memory, quotation): quotation for quotation in proposal.entries}
    entries = dict(sorted(entries.items(), key=lambda item: (item[0].path, item[0].line)))
    evidence = {
        _quoted_line(memory, quotation, code if proposal.op in OUTDATING else None): quotation
        for quotation in proposal.evidence
    }
    reason = one_line(redact(proposal.reason), _LONGEST_REASON) or "A model proposed it."
    found = replace(proposal, entries=_as_found(entries), evidence=_as_found(evidence), reason=reason)
    return LocatedProposal(found, tuple(entries), tuple(evidence))


def _json_objects(opening: re.Pattern[str], text: str) -> Iterator[dict[str, Any]]:
    """The JSON objects in `text` that begin where `opening` matches."""
    position = 0
    while found := opening.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, found.start())
        except ValueError:
            position = found.end()
        except RecursionError:
            return
        else:
            yield value


def _listed(value: object) -> list[object]:
    """`value` as a list without empty items. Models sometimes give one item for a list."""
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if item]


def _string(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise UnsoundError(f"its `{name}` is not text")
    return value.encode(errors="replace").decode().strip()


def _quotation(data: object) -> Quotation:
    if not isinstance(data, dict):
        raise UnsoundError("it names a place without `path`, `line` and `quote`")
    line = str(data.get("line"))
    number = int(line) if re.fullmatch("[0-9]{1,9}", line) else 0
    path = _string(data.get("path"), "path").removeprefix("./")
    return Quotation(path, number, _string(data.get("quote"), "quote"), str(data.get("id") or ""))


def _edit(data: object) -> Edit:
    if not (isinstance(data, dict) and isinstance(data.get("old"), str) and isinstance(data.get("new"), str)):
        raise UnsoundError("it has an edit without `old` and `new`")
    # Their spaces count: without its space, a deleted ", chat" would leave one behind.
    return Edit(*(data[name].encode(errors="replace").decode() for name in ("old", "new")))


def _as_found(quoted: dict[Entry, Quotation]) -> tuple[Quotation, ...]:
    return tuple(
        Quotation(entry.path, entry.line, quotation.quote, entry.id) for entry, quotation in quoted.items()
    )


def _quoted_line(memory: Memory, quotation: Quotation, code: CodeSource | None = None) -> Entry:
    """The line that holds the quote, wherever it has moved since the brief."""
    of_code = code.in_file(quotation.path) if code and quotation.path not in memory.documents else ()
    candidates = of_code or all_lines(_document(memory, quotation.path))
    # A brief shows a long line in parts, with an ellipsis for each gap.
    parts = [*filter(None, map(normalise, re.split(r"…|\.{3}", _MARKUP.sub("", quotation.quote))))]
    lines = [entry for entry in candidates if quotation.id in ("", entry.id)]
    holders = [entry for entry in lines if parts and _holds_quote(entry, parts)]
    at_line = [entry for entry in holders if entry.line <= quotation.line <= entry.end_line]
    if not holders:
        raise UnsoundError(f"its quote is not in {quotation.path}")
    if not at_line and len({entry.id for entry in holders}) > 1:
        raise UnsoundError(
            f"its quote is in several entries of {quotation.path}, but not at line {quotation.line}"
        )
    entry, quote = (at_line or holders)[0], " ".join(parts)
    is_short = len(quote.split()) < _QUOTE_WORDS and len(quote) < _QUOTE_CHARACTERS
    if is_short and not (at_line or quotation.id or quote == normalise(entry.text)):
        raise UnsoundError("its quote is too short to show anything")
    if not is_sendable(memory.documents.get(entry.path), entry):
        raise UnsoundError(f"{entry.path}:{entry.line} may hold a secret")
    return entry


def _document(memory: Memory, path: str) -> Document:
    """The memory file at `path`, or the log that has moved from there."""
    moved = (d for d in memory.documents.values() if d.kind == Kind.LOG and log_key(d.path) == log_key(path))
    if not (document := memory.documents.get(path) or next(moved, None)):
        raise UnsoundError(f"{path} is not a memory file")
    return document


def _holds_quote(entry: Entry, parts: list[str]) -> bool:
    """Whether each part of a quote is in the entry's text, or in its cells with their columns' names."""
    labelled = " ".join(map(" ".join, zip(entry.header, entry.cells, strict=False)))
    texts = map(normalise, (entry.text, labelled))
    return any(all(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text) for part in parts) for text in texts)


def _object_schema(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _array_schema(items: object) -> dict[str, object]:
    return {"type": "array", "items": items}


_STRING = {"type": "string"}
_QUOTATIONS = _array_schema(_object_schema(path=_STRING, line={"type": "integer"}, quote=_STRING))
SCHEMA = _object_schema(
    proposals=_array_schema(
        _object_schema(
            op={**_STRING, "enum": OPS},
            entries=_QUOTATIONS,
            evidence=_QUOTATIONS,
            text=_array_schema(_STRING),
            edits=_array_schema(_object_schema(old=_STRING, new=_STRING)),
            certainty={**_STRING, "enum": ("sure", "likely")},
            reason=_STRING,
        )
    )
)
"""The JSON Schema of an answer, for servers that can hold a model to one."""
