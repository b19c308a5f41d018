"""What a model answers with, and how to find it among whatever else the model says."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from memgit.lazy import regex

OPS = ("promote", "rewrite", "supersede", "merge", "expire", "veto", "teach")

_DECODER = json.JSONDecoder(strict=False)
_THOUGHTS = regex(r"(?s)\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)")
_ANSWER = regex(r'\{\s*"proposals"\s*:')
_LIST_OF_PROPOSALS = regex(r'\{\s*"proposals"\s*:\s*\[\s*[{\]]')
_PROPOSAL = regex(r'\{\s*"(?:op|entries|evidence|text|edits|certainty|reason)"\s*:')
_NOTHING = regex(r'"proposals"\s*:\s*\[\s*\]|\A[\s`]*(?:json)?\s*\[\s*\][\s`]*\Z')


class UnsoundError(Exception):
    """Why a proposal is dropped."""


@dataclass(frozen=True)
class Place:
    """The quote finds the entry. The line only chooses between several that hold it."""

    path: str
    line: int
    quote: str
    id: str = ""
    """The entry's, once it is found, so that on a later night the quote cannot match another."""

    def as_data(self) -> dict[str, object]:
        return {"path": self.path, "line": self.line, "quote": self.quote, "id": self.id}


@dataclass(frozen=True)
class Edit:
    """A stale part of a line, and what takes its place."""

    old: str
    new: str


@dataclass(frozen=True)
class Proposal:
    op: str
    entries: tuple[Place, ...]
    """The curated entries that it replaces or removes."""
    evidence: tuple[Place, ...]
    text: tuple[str, ...]
    """The entries that it writes, without bullets; the ids of the changes that it vetoes; or taught rows."""
    reason: str
    edits: tuple[Edit, ...] = ()
    is_sure: bool = True

    @classmethod
    def from_data(cls, data: object) -> Self:
        if not isinstance(data, dict) or data.get("op") not in OPS:
            raise UnsoundError(f"its `op` is not one of {', '.join(OPS)}")
        entries, evidence = (tuple(map(_place, _listed(data.get(name)))) for name in ("entries", "evidence"))
        text = tuple(_string(item, "text") for item in _listed(data.get("text")))
        reason = _string(data.get("reason") or "", "reason")
        edits = tuple(map(_edit, _listed(data.get("edits"))))
        is_sure = str(data.get("certainty") or "sure").lower() == "sure"
        return cls(data["op"], entries, evidence, text, reason, edits, is_sure)

    def as_data(self) -> dict[str, object]:
        """As a model would write it, which is also how it is stored."""
        return {
            "op": self.op,
            "entries": [place.as_data() for place in self.entries],
            "evidence": [place.as_data() for place in self.evidence],
            "text": list(self.text),
            "edits": [{"old": edit.old, "new": edit.new} for edit in self.edits],
            "certainty": "sure" if self.is_sure else "likely",
            "reason": self.reason,
        }


def _record(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _array(items: object) -> dict[str, object]:
    return {"type": "array", "items": items}


_STRING = {"type": "string"}
_PLACES = _array(_record(path=_STRING, line={"type": "integer"}, quote=_STRING))
SCHEMA = _record(
    proposals=_array(
        _record(
            op={**_STRING, "enum": OPS},
            entries=_PLACES,
            evidence=_PLACES,
            text=_array(_STRING),
            edits=_array(_record(old=_STRING, new=_STRING)),
            certainty={**_STRING, "enum": ("sure", "likely")},
            reason=_STRING,
        )
    )
)


def find_proposals(answer: str) -> list[object] | None:
    """The proposals in `answer`, not yet checked. None if it holds no answer to the brief."""
    answer = _THOUGHTS.sub("", answer)
    # What stands before the last opening is a draft or an example, even if the last was cut off.
    openings = [found.start() for found in _LIST_OF_PROPOSALS.finditer(answer)]
    answer = answer[openings[-1] :] if openings else answer
    whole = [found["proposals"] for found in _objects(_ANSWER, answer)]
    if whole and isinstance(whole[-1], list):
        return whole[-1]
    # A bare list, one object a line, or an answer that was cut off.
    loose: list[object] = [found for found in _objects(_PROPOSAL, answer) if "op" in found]
    return loose if loose or _NOTHING.search(answer) else None


def _objects(opening: re.Pattern[str], text: str) -> Iterator[dict[str, Any]]:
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
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if item]


def _string(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise UnsoundError(f"its `{name}` is not text")
    return value.encode(errors="replace").decode().strip()


def _place(data: object) -> Place:
    if not isinstance(data, dict):
        raise UnsoundError("it names a place without `path`, `line` and `quote`")
    line = str(data.get("line"))
    number = int(line) if re.fullmatch("[0-9]{1,9}", line) else 0
    path = _string(data.get("path"), "path").removeprefix("./")
    return Place(path, number, _string(data.get("quote"), "quote"), str(data.get("id") or ""))


def _edit(data: object) -> Edit:
    if not (isinstance(data, dict) and isinstance(data.get("old"), str) and isinstance(data.get("new"), str)):
        raise UnsoundError("it has an edit without `old` and `new`")
    # Their spaces count: without its space, a deleted ", chat" would leave one behind.
    return Edit(*(data[name].encode(errors="replace").decode() for name in ("old", "new")))
