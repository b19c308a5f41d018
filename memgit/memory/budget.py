"""How much of an always-loaded file an agent reads before it silently drops the rest."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from memgit.memory.config import Budget
from memgit.memory.discovery import link_targets
from memgit.memory.document import Document
from memgit.memory.layout import Layout, is_index
from memgit.patterns import regex

CLAUDE_INDEX = Budget(lines=200, bytes=25_000)
OTHER_FILES = Budget(characters=20_000)
CODEX_INSTRUCTIONS = Budget(bytes=32 * 1024)

_READ_WHOLE = ("claude.md", "claude.local.md", "gemini.md")
_WORKSPACE_FILES = ("SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "MEMORY.md")
_COMMENT_LINE = regex(r"\s*<!--.*-->\s*")


class Usage(NamedTuple):
    """A file against the limit that it is nearest to, or furthest past."""

    unit: str
    used: int
    allowed: int
    first_dropped_line: int | None

    @property
    def is_over(self) -> bool:
        return self.used > self.allowed


def is_claude_index(document: Document, documents: Mapping[str, Document]) -> bool:
    if not is_index(document.path):
        return False
    linked = [documents[path] for path in link_targets(document.path, document.text) if path in documents]
    return ".claude/" in document.path or sum(other.is_topic_file for other in linked) * 2 > len(linked)


def budget_of(document: Document, layout: Layout, documents: Mapping[str, Document]) -> Budget | None:
    """None if agents load the file only on demand, or load all of it."""
    budgets, is_claudes = layout.config.budgets, is_claude_index(document, documents)
    if not (is_claudes or layout.is_always_loaded(document.path)):
        return None
    default = CLAUDE_INDEX if is_claudes else _usual_budget(document.path, documents)
    return budgets.get(document.path) or budgets.get(posixpath.basename(document.path)) or default


def _usual_budget(path: str, documents: Mapping[str, Document]) -> Budget | None:
    """The limit of the agent that reads such a file. `AGENTS.md` is OpenClaw's beside its other files."""
    folder, name = posixpath.split(path)
    if name.lower() in _READ_WHOLE:
        return None
    is_in_a_workspace = any(posixpath.join(folder, other) in documents for other in _WORKSPACE_FILES)
    return CODEX_INSTRUCTIONS if name.lower() == "agents.md" and not is_in_a_workspace else OTHER_FILES


def measure(document: Document, budget: Budget) -> Usage | None:
    """None if the budget sets no limit."""
    # Claude Code, which counts lines and bytes, drops frontmatter and comments first.
    skipped, end = len(document.frontmatter.lines), len(document.file.newline)
    loaded = [n >= skipped and not _COMMENT_LINE.fullmatch(line) for n, line in enumerate(document.lines)]
    costs = {
        "characters": [len(line) + end for line in document.lines],
        "lines": [int(counts) for counts in loaded],
        "bytes": [
            (len(line.encode()) + end) * counts for line, counts in zip(document.lines, loaded, strict=True)
        ],
    }
    usages = [
        _usage(unit, sizes, getattr(budget, unit)) for unit, sizes in costs.items() if getattr(budget, unit)
    ]
    over = [usage for usage in usages if usage.is_over]
    if over:
        return min(over, key=lambda usage: usage.first_dropped_line or 0)
    return max(usages, key=lambda usage: usage.used / usage.allowed, default=None)


def _usage(unit: str, sizes: list[int], allowed: int) -> Usage:
    used, first_dropped = 0, None
    for number, size in enumerate(sizes, 1):
        used += size
        if used > allowed and first_dropped is None:
            first_dropped = number
    return Usage(unit, used, allowed, first_dropped)
