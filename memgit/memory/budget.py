"""How much of a file its agent loads, and which lines it silently drops."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from memgit.lazy import regex
from memgit.memory.agents import AGENT_FILES, CLAUDE_CODE, CLAUDE_INDEX, Agent, Limit, Overflow
from memgit.memory.document import Document
from memgit.memory.layout import Scope, is_index
from memgit.memory.listing import Listing, link_targets

_COMMENT_LINE = regex(r"\s*<!--.*-->\s*")
_KEPT_AT_THE_END = 0.25
"""The share of its budget that an agent which drops the middle spends on the end."""


class Usage(NamedTuple):
    """How much a file uses of the limit that it is nearest to, or furthest past."""

    unit: str
    used: int
    allowed: int
    dropped: range
    """The numbers of the lines that the agent does not load in full."""
    agent: str
    """The title of the agent whose limit it is. Empty for a limit that only the config gives."""
    is_sure: bool
    """False if the limit may not apply, as when other agents show signs here and this one does not."""
    shared_with: tuple[str, ...]
    """The files that are loaded first, and are counted in `used`."""

    @property
    def is_over(self) -> bool:
        return self.used > self.allowed

    @property
    def first_dropped_line(self) -> int | None:
        return self.dropped[0] if self.dropped else None


class _Candidate(NamedTuple):
    """A limit that may apply to a file."""

    limit: Limit
    agent: Agent | None
    is_sure: bool


class Budgets:
    """Measures a listing's files against the limits of the agents that load them."""

    def __init__(self, listing: Listing, documents: Mapping[str, Document]) -> None:
        self._listing, self._layout, self._documents = listing, listing.layout, documents
        self._setting = cache(self._read_setting)

    def usage(self, document: Document) -> Usage | None:
        """Return the use of the limit that cuts the file first, or else of the nearest, if it has any."""
        usages = [
            usage for candidate in self._candidates(document) for usage in self._measure(document, candidate)
        ]
        if over := [usage for usage in usages if usage.is_over]:
            return min(over, key=lambda usage: usage.first_dropped_line or 0)
        return max(usages, key=lambda usage: usage.used / usage.allowed, default=None)

    def _candidates(self, document: Document) -> list[_Candidate]:
        """Return the limits of the agents in use, or else of the first that would load the file.

        A budget in the config takes the place of their numbers.
        """
        candidates, budgets = [*self._agents_limits(document)], self._layout.config.budgets
        in_use = self._listing.agents
        candidates = [candidate for candidate in candidates if candidate.agent in in_use] or candidates[:1]
        budget = budgets.get(document.path) or budgets.get(posixpath.basename(document.path))
        if budget is None or not (candidates or self._layout.is_always_loaded(document.path)):
            return candidates
        known = next((c for c in candidates if c.agent in in_use or (c.agent and c.agent.delimiter)), None)
        limit, agent, _ = known or _Candidate(Limit(budget, skips_metadata=True), None, is_sure=True)
        return [_Candidate(limit._replace(budget=budget, setting=None), agent, is_sure=True)]

    def _agents_limits(self, document: Document) -> Iterator[_Candidate]:
        in_use = self._listing.agents
        if is_claude_index(document, self._documents):
            yield _Candidate(CLAUDE_INDEX, CLAUDE_CODE, is_sure=True)
        elif self._documents.get(document.path, document).delimiter:
            name = posixpath.basename(document.path)
            for agent, files in AGENT_FILES:
                if agent.delimiter and files.limit and files.pattern.endswith(f"/{name}"):
                    yield _Candidate(files.limit, agent, is_sure=True)
        else:
            for agent, files, _, _ in self._layout.readers(document.path):
                if files.limit and not agent.delimiter:
                    yield _Candidate(files.limit, agent, is_sure=agent in in_use or not in_use)

    def _measure(self, document: Document, candidate: _Candidate) -> Iterator[Usage]:
        """Yield the document's use of each unit that the limit counts."""
        limit, agent, is_sure = candidate
        *above, own = self._loaded_down_to(document, agent) if limit.is_shared else [document]
        for unit, usual in limit.budget._asdict().items():
            if not (usual and own.path == document.path):
                continue
            allowed = (limit.setting and self._setting(*limit.setting)) or usual
            spent = sum(sum(_line_sizes(other, unit, limit)) for other in above)
            if spent <= allowed:  # Else it is the fault of a file above.
                sizes, shared_with = _line_sizes(document, unit, limit), tuple(other.path for other in above)
                dropped = _dropped_lines(sizes, allowed - spent, limit.overflow)
                # An agent that stops at its limit can only be past the usual one if its settings raise it.
                is_certain = is_sure and not (limit.overflow == Overflow.REFUSES_MORE and limit.setting)
                title = agent.title if agent else ""
                yield Usage(unit, spent + sum(sizes), allowed, dropped, title, is_certain, shared_with)

    def _loaded_down_to(self, document: Document, agent: Agent | None) -> list[Document]:
        """Return the file that the agent loads from each folder down to the document's."""
        names = [files.pattern for other, files in AGENT_FILES if other is agent and files.limit]
        parts, known = document.path.split("/"), {**self._documents, document.path: document}
        choices = (["/".join([*parts[:depth], name]) for name in names] for depth in range(len(parts)))
        taken = (next(filter(None, map(known.get, paths)), None) for paths in choices)
        return [*filter(None, taken)] or [document]

    def _read_setting(self, file: str, key: str) -> int | None:
        text = b"".join(self._listing.snapshot.read_scope(Scope(files=(file,))).values())
        found = re.search(rb"(?m)^\s*%s\s*[:=]\s*(\d+(?:_\d+)*)" % key.encode(), text)
        return int(found[1]) if found else None


def is_claude_index(document: Document, documents: Mapping[str, Document]) -> bool:
    """Return whether it is Claude Code's index: it lies under `.claude/` or mostly links to topic files."""
    if not is_index(document.path):
        return False
    linked = [documents[path] for path in link_targets(document.path, document.text) if path in documents]
    return ".claude/" in document.path or sum(other.is_topic_file for other in linked) * 2 > len(linked)


def _line_sizes(document: Document, unit: str, limit: Limit) -> list[int]:
    """Return what each line costs, in `unit`."""
    end, lines = len(document.file.newline), document.lines
    if unit == "characters":
        unended = 0 if document.file.ends_with_newline else len(lines)
        return [len(line) + end * (number != unended) for number, line in enumerate(lines, 1)]
    sizes = [1 if unit == "lines" else len(line.encode()) + end for line in lines]
    if not limit.skips_metadata:
        return sizes
    skipped = len(document.frontmatter.lines)
    return [0 if n < skipped or _COMMENT_LINE.fullmatch(lines[n]) else size for n, size in enumerate(sizes)]


def _dropped_lines(sizes: list[int], room: int, overflow: Overflow) -> range:
    """Return the numbers of the lines that an agent with `room` for them does not load in full."""
    if sum(sizes) <= room or overflow == Overflow.REFUSES_MORE:
        return range(0)
    at_the_end = int(room * _KEPT_AT_THE_END) if overflow == Overflow.DROPS_MIDDLE else 0
    head = sum(used <= room - at_the_end for used in accumulate(sizes))
    tail = sum(used <= at_the_end for used in accumulate(reversed(sizes))) if at_the_end else 0
    return range(head + 1, len(sizes) - tail + 1)
