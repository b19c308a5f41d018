"""Which files memgit reads, and which it passes over though they look like memory."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from memgit.lazy import regex
from memgit.memory.agents import Load
from memgit.memory.config import Config
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_LOOKS_LIKE_MEMORY = regex(
    r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI|QWEN|WARP|MEMORY|SOUL|SKILL|CONVENTIONS)(?:\.\w+)?\.md"
    r"|\.(?!git)\w*(?:rules|hints)|\.junie/guidelines\.md|[^/]+\.(?:mdc|instructions\.md))$"
    r"|^(?:\.[^/]+/)?(?:memory|memories|memory[-_]bank)/.+\.(?:md|mdx|markdown|txt)$"
    r"|(?:^|/)\.[^/]+/(?:rules|steering)/.+\.(?:md|txt)$"
)
_OWN_SKILL = regex(r"(?:^|/)skills/memgit(?:-[^/]+)?/SKILL\.md$")


class FileRead(NamedTuple):
    path: str
    kind: Kind
    load: Load
    agents: tuple[str, ...]
    """The names of the agents that would load the file."""


@dataclass(frozen=True)
class Coverage:
    agents: Mapping[str, str]
    """The title of each agent that this repository shows signs of, by its name."""
    read: tuple[FileRead, ...]
    unread: Mapping[str, str]
    """Why each file is not read, by its path."""

    def as_json(self) -> dict[str, object]:
        return {
            "agents": [*self.agents],
            "read": [file._asdict() for file in self.read],
            "unread": [{"path": path, "reason": reason} for path, reason in self.unread.items()],
        }


def coverage(memory: Memory) -> Coverage:
    """The agents in use, the files that are read, and the others that look like memory."""
    paths = {*memory.versions, *memory.listing.withheld}
    others = {*memory.snapshot.tracked(), *memory.repository.uncommitted(["."])}
    paths.update(
        path for path in others if _LOOKS_LIKE_MEMORY.search(path) and _is_regular_file(memory, path)
    )
    unread = (path for path in sorted(paths - memory.documents.keys()) if not _OWN_SKILL.search(path))
    return Coverage(
        {agent.name: agent.title for agent in memory.listing.agents},
        tuple(_file_read(memory, path, document.kind) for path, document in memory.documents.items()),
        {path: _why_unread(memory, path) for path in unread},
    )


def _is_regular_file(memory: Memory, path: str) -> bool:
    """Whether `path` is a file and no link. A link is read under the name that it leads to."""
    file = memory.repository.root / path
    return file.is_file() and not file.is_symlink()


def _file_read(memory: Memory, path: str, kind: Kind) -> FileRead:
    layout = memory.layout
    if layout.is_skill(path):
        load = Load.AS_SKILL
    else:
        load = Load.ALWAYS if layout.is_always_loaded(path) else Load.ON_DEMAND
    return FileRead(path, kind, load, tuple(dict.fromkeys(r.agent.name for r in layout.readers(path))))


def _why_unread(memory: Memory, path: str) -> str:
    layout = memory.layout
    if path in memory.listing.withheld:
        return "under a git filter"
    if path in memory.versions:
        return "unreadable"
    if layout.kind_of(path):
        return "read once git tracks it"
    if replace(layout, config=Config()).kind_of(path):
        return "ignored by the config"
    if posixpath.basename(path) == "SKILL.md":
        return "a skill that was installed, or that no agent loads from there"
    return "a copy, a report or in no agent's layout; to read it, name it under `paths` in .memgit.yaml"
