"""Which files are memory, and of what kind."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from memgit.memory.config import Config
from memgit.memory.kinds import Kind
from memgit.memory.log_names import is_dated, is_dated_by_folder
from memgit.patterns import regex

MEMORY_FOLDERS = ("memory", "memory-bank", ".claude/memory", ".claude/agent-memory")
INBOX = ".memgit/inbox"
ARCHIVE = ".memgit/archive"
RECORDS_FILE = ".memgit/records.yaml"
LEDGER_FILE = ".memgit/folded.txt"
INDEX_NAME = "memory.md"
STABLE_NAMES = (INDEX_NAME, "user.md", "tools.md")
INSTRUCTION_NAMES = ("agents.md", "claude.md", "gemini.md", "soul.md", "identity.md")

_IN_MEMORY_FOLDER = tuple(f"{folder}/" for folder in MEMORY_FOLDERS)
_OTHER_INSTRUCTIONS = (".claude/claude.md", "claude.local.md")
_PLAIN_LOG = regex(r"memory/20\d\d-\d\d-\d\d\.md")
_OPERATIONAL = regex(
    r"(?:^|[/_. -])(?:tasks?|to-?dos?|progress|active[-_ ]?context|backlog|next[-_ ]steps)(?:/|\.md$)"
    r"|(?:^|/)(?:tasks|todo)[-_ ][^/]*$"
)
_NOT_MEMORY = regex(
    r"(?:^|/)(?:dreams\.md$|\.?dreaming/|\.dreams/|\.?backups?/|node_modules/|\.memgit/|\.trash/)"
    r"|[._](?:bak|orig)(?:[._-][^/]*)?\.md$|\.(?:backup|old)(?:[._-][^/]*)?\.md$"
    r"|(?:^|/)(?:memory|user|tools|agents|soul)[-_. ]+(?:md[-_.])?(?:backup|bak|old|copy)"
    r"(?:[-_. ]?\d[^/]*)?\.md$"
)


class Scope(NamedTuple):
    """Where to look for files. Paths are from the repository's top, which is ""."""

    shallow: tuple[str, ...] = ()
    """Folders whose own markdown files are wanted."""
    deep: tuple[str, ...] = ()
    """Folders whose files are wanted at any depth."""
    files: tuple[str, ...] = ()

    @property
    def pathspecs(self) -> list[str]:
        escaped = [re.sub(r"([*?\[\\])", r"\\\1", folder) for folder in self.shallow]
        return [
            *(f":(glob,icase){posixpath.join(folder, '*.md')}" for folder in escaped),
            *(f":(literal,icase){folder}" if folder else ":(glob,icase)**/*.md" for folder in self.deep),
            *(f":(literal){path}" for path in self.files),
        ]


BOOKKEEPING = Scope(deep=(INBOX,), files=(RECORDS_FILE, LEDGER_FILE))


@dataclass(frozen=True)
class Layout:
    config: Config
    roots: tuple[str, ...] = ("",)
    """The repository's top, then the folders that hold an agent's workspace if the top does not."""
    linked: tuple[str, ...] = ()
    """Files that are memory only because an index links to them, or because they are its topic files."""
    symlinks: tuple[tuple[str, str], ...] = ()
    """Each usual place of memory that is a symlink within the repository, and where it leads."""

    @property
    def home(self) -> str:
        """The folder in which new memory files go."""
        return self.roots[1] if len(self.roots) > 1 else ""

    @property
    def scope(self) -> Scope:
        patterns = [p for kind in Kind for p in getattr(self.config.paths, kind) if not p.startswith("!")]
        folders = [posixpath.join(root, folder) for root in self.roots for folder in MEMORY_FOLDERS]
        shallow = [*self.roots, *(posixpath.join(root, ".claude") for root in self.roots)]
        deep = [*folders, *(target for _, target in self.symlinks), *map(_fixed_part, patterns)]
        return Scope(tuple(shallow), tuple(dict.fromkeys(deep)), self.linked)

    def real(self, path: str) -> str:
        """Where git keeps the file or folder that an agent knows as `path`."""
        return next((moved for pair in self.symlinks if (moved := _moved(path, *pair))), path)

    def kind_of(self, path: str) -> Kind | None:
        """None if the file is not memory."""
        if path not in self._kinds:
            names = (path, *(_moved(path, target, link) for link, target in self.symlinks))
            self._kinds[path] = next(filter(None, map(self._classify, filter(None, names))), None)
        return self._kinds[path]

    @cached_property
    def _kinds(self) -> dict[str, Kind | None]:
        return {}

    def _classify(self, path: str) -> Kind | None:
        lower = path.lower()
        if not lower.endswith(".md") or lower.startswith(".memgit/"):
            return None
        if _PLAIN_LOG.fullmatch(path) and not any(self.config.paths):  # Most files are.
            return Kind.LOG
        for name, patterns in self.config.paths._asdict().items():
            if patterns and _matcher(patterns)(path):
                return None if name == "ignore" else Kind(name)
        within = next(
            lower[len(r) :].lstrip("/") for r in self.roots[::-1] if not r or path.startswith(f"{r}/")
        )
        if _NOT_MEMORY.search(within):
            return None
        if within in INSTRUCTION_NAMES or within in _OTHER_INSTRUCTIONS:
            return Kind.INSTRUCTION
        if within in STABLE_NAMES:
            return Kind.STABLE
        if path in self.linked or within.startswith(_IN_MEMORY_FOLDER):
            return _kind_by_name(within)
        return None

    def is_always_loaded(self, path: str) -> bool:
        """Whether an agent reads the file at the start of every conversation."""
        folder, name = posixpath.split(path)
        if self.kind_of(path) == Kind.INSTRUCTION or path in self.config.budgets:
            return True
        return (folder in self.roots and name.lower() in STABLE_NAMES) or (
            name.lower() == INDEX_NAME and ".claude/" in path
        )


def is_index(path: str) -> bool:
    return posixpath.basename(path).lower() == INDEX_NAME


def _moved(path: str, old: str, new: str) -> str | None:
    """`path` with `new` in place of `old`, if it is `old` or lies in it."""
    return new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else None


def _kind_by_name(path: str) -> Kind:
    # Claude Code's `project_tasks.md` is a note on a project of that name, and `project_q1_2026.md` no log.
    is_topic = posixpath.basename(path).startswith(("project_", "feedback_", "reference_", "user_"))
    if is_dated(path, periods=not is_topic) or is_dated_by_folder(path):
        return Kind.LOG
    if posixpath.basename(path) in INSTRUCTION_NAMES:
        return Kind.INSTRUCTION
    return Kind.OPERATIONAL if _OPERATIONAL.search(path) and not is_topic else Kind.STABLE


def _fixed_part(pattern: str) -> str:
    """The path under which everything that `pattern` matches lies."""
    if "/" not in pattern.rstrip("/"):
        return ""
    parts = pattern.removeprefix("./").strip("/").split("/")
    wild = next((n for n, part in enumerate(parts) if re.search(r"[*?\[]", part)), len(parts))
    return "/".join(parts[:wild])


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # Only a config with paths pays for the import.

    return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", pattern) for pattern in patterns).match_file
