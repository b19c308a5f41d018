"""Which files are memory, of what kind, and which agents load them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import NamedTuple

from memgit.lazy import regex
from memgit.memory.agents import AGENT_FILES, AGENTS, Agent, Files, Load, matches
from memgit.memory.config import Config
from memgit.memory.kinds import Kind
from memgit.memory.log_dates import is_dated, is_dated_by_folder

INBOX = ".memgit/inbox"
ARCHIVE = ".memgit/archive"
RECORDS_FILE = ".memgit/records.yaml"
LEDGER_FILE = ".memgit/folded.txt"
SKILLS_LOCK = "skills-lock.json"
INDEX_NAME = "memory.md"
STABLE_NAMES = (INDEX_NAME, "user.md", "tools.md")
MARKDOWN_ENDINGS = (".md", ".mdc", ".mdx")

_INSTRUCTION_NAMES = ("agents.md", "claude.md", "gemini.md", "soul.md", "identity.md")
# Each with the start of its pattern, which rules out most paths at once.
_LOWER_ROWS = [(files.pattern.lower().partition("*")[0], agent, files) for agent, files in AGENT_FILES]
_NESTED_ROWS = [
    (f"/{files.pattern}".partition("*")[0], agent, files) for agent, files in AGENT_FILES if files.nested
]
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
# Instructions in these folders were written for some other project.
_COPIED_IN = regex(
    r"(?i)(?:^|/)[._]*(?:vendor(?:ed)?|third[-_]?party|external|node_modules|site-packages|skills|"
    r"fixtures?|testdata|snapshots|templates?|archived?|backups?)_*(?:/|$)"
)


class Scope(NamedTuple):
    """Where to look for files. Paths are from the repository's top, which is ""."""

    shallow: tuple[str, ...] = ()
    """Folders whose own markdown files are wanted."""
    deep: tuple[str, ...] = ()
    """Folders whose files are wanted at any depth."""
    files: tuple[str, ...] = ()
    tracked: tuple[str, ...] = ()
    """Patterns in which `*` also matches slashes. Git's index answers them, so no folder is searched."""

    @property
    def pathspecs(self) -> list[str]:
        """The git pathspecs that match what it holds."""
        escaped = [re.sub(r"([*?\[\\])", r"\\\1", folder) for folder in self.shallow]
        return [
            *(f":(glob,icase){posixpath.join(folder, '*.md')}" for folder in escaped),
            *(f":(literal,icase){folder}" if folder else ":(glob,icase)**/*.md*" for folder in self.deep),
            *(f":(literal){path}" for path in self.files),
            *self.tracked,
        ]

    @property
    def wide_pathspecs(self) -> list[str]:
        """A few pathspecs that match what it holds, and more.

        `git log` tries each pathspec on every entry of every tree, the last first, so few are faster.
        """
        deep = tuple(folder for folder in self.deep if not folder.startswith("."))
        files, tracked = (
            tuple(path for path in paths if ".md" not in path and not path.startswith("."))
            for paths in (self.files, self.tracked)
        )
        return [":(icase)*.md*", ".*", *Scope(deep=deep, files=files, tracked=tracked).pathspecs]

    def holds(self, path: str) -> bool:
        return _scope_predicate(self)(path)

    def among(self, paths: Iterable[str]) -> list[str]:
        """Return those of `paths` that it holds."""
        return [*filter(_scope_predicate(self), paths)]


BOOKKEEPING = Scope(deep=(INBOX,), files=(RECORDS_FILE, LEDGER_FILE))
QUESTIONS = Scope(deep=(".memgit/questions",))


class Reader(NamedTuple):
    """An agent that loads a file."""

    agent: Agent
    files: Files
    """The set in the agent's row that the file belongs to."""
    folder: str
    """The workspace or package that the file is about."""
    load: Load


@dataclass(frozen=True)
class Layout:
    """Where one repository keeps its memory. It answers from paths alone, and reads no file."""

    config: Config
    roots: tuple[str, ...] = ("",)
    """The repository's top, then the folders that hold an agent's workspace if the top does not."""
    linked: tuple[str, ...] = ()
    """Files that are memory only because an index links to them, or because they are its topic files."""
    symlinks: tuple[tuple[str, str], ...] = ()
    """Each usual place of memory that is a symlink within the repository, and where it leads."""
    imports: tuple[tuple[str, str], ...] = ()
    """Each file that an instruction file loads with `@path`, and that instruction file."""
    foreign_skills: tuple[str, ...] = ()
    """Folders of skills that came from elsewhere or are meant for others, each with its last slash."""
    named: tuple[str, ...] = ()
    """Those of `linked` that a loaded file only names. They are recalled, and never checked or edited."""
    _kinds: dict[str, Kind | None] = field(default_factory=dict, init=False, repr=False, compare=False)
    _readers: dict[str, list[Reader]] = field(default_factory=dict, init=False, repr=False, compare=False)
    _rows: dict[str, list[Reader]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def home(self) -> str:
        """The folder in which new memory files go."""
        return self.roots[1] if len(self.roots) > 1 else ""

    @property
    def followed(self) -> tuple[str, ...]:
        """The files that are in its scope only because another leads to them."""
        imported = (path for path, _ in self.imports if not self._table_readers(path))
        return tuple(dict.fromkeys([*self.linked, *imported]))

    @property
    def scope(self) -> Scope:
        """The places where its memory files may be."""
        patterns = [p for kind in Kind for p in getattr(self.config.paths, kind) if not p.startswith("!")]
        usual = agents_scope(self.roots)
        deep = [*usual.deep, *(target for _, target in self.symlinks), *map(_fixed_prefix, patterns)]
        # At any depth, git is otherwise asked only for markdown.
        names = [posixpath.basename(pattern) for pattern in patterns if not _fixed_prefix(pattern)]
        others = [f"*{name}" for name in names if not name.endswith(".md") and name.strip("*")]
        files, tracked = (*usual.files, *self.followed), (*usual.tracked, *others)
        return Scope(usual.shallow, tuple(dict.fromkeys(deep)), files, tracked)

    def real(self, path: str) -> str:
        """Return the path at which git keeps the file or folder that an agent knows as `path`."""
        return next((moved for pair in self.symlinks if (moved := _relocated(path, *pair))), path)

    def kind_of(self, path: str) -> Kind | None:
        """Return the file's kind, or None if it is not memory."""
        if path not in self._kinds:
            self._kinds[path] = next(filter(None, map(self._classify, self._aliases(path))), None)
        return self._kinds[path]

    def readers(self, path: str) -> list[Reader]:
        """Return the agents that would load the file, whether they are in use here or not."""
        if path not in self._readers:
            self._readers[path] = []  # Files may import one another.
            found = [reader for name in self._aliases(path) for reader in self._table_readers(name)]
            for importer in (importer for target, importer in self.imports if target == path):
                importing = (reader for reader in self.readers(importer) if reader.agent.imports)
                found += (reader._replace(files=Files(path)) for reader in importing)
            self._readers[path] = found
        return self._readers[path]

    def base_of(self, path: str) -> str:
        """Return the folder that the file is about, from which its paths and commands resolve first."""
        return next((reader.folder for reader in self.readers(path)), "")

    def is_skill(self, path: str) -> bool:
        """Return whether the file is a procedure for one task, which is only checked against the code."""
        if self.kind_of(path) != Kind.INSTRUCTION:
            return False
        loads = {reader.load for reader in self.readers(path)}
        return loads == {Load.AS_SKILL} and not self._configured_as(path)

    def goes_with_code(self, path: str) -> bool:
        """Return whether it is a rule, skill or imported page, which its authors commit with their code."""
        if self.kind_of(path) != Kind.INSTRUCTION or self._configured_as(path) or path in self.linked:
            return False
        rows = (
            row
            for name in self._aliases(path)
            for row in self._table_readers(name)
            if row.folder in self.roots
        )
        return all(row.files.kind and "*" in row.files.pattern for row in rows)

    def is_always_loaded(self, path: str) -> bool:
        """Return whether an agent reads the file at the start of every conversation."""
        if path in self.config.budgets or (is_index(path) and ".claude/" in path):
            return True
        if (kind := self.kind_of(path)) == Kind.LOG:
            return False
        if kind == Kind.INSTRUCTION and not self.readers(path):
            return True
        return any(reader.load == Load.ALWAYS for reader in self.readers(path))

    def _aliases(self, path: str) -> list[str]:
        """Return the path, and the paths that lead to it through a symlink."""
        return [path, *filter(None, (_relocated(path, target, link) for link, target in self.symlinks))]

    def _classify(self, path: str) -> Kind | None:
        if _PLAIN_LOG.fullmatch(path) and not any(self.config.paths):  # Most files are.
            return Kind.LOG
        if path.lower().startswith(".memgit/"):
            return None
        if name := self._configured_as(path):
            return None if name == "ignore" else Kind(name)
        _, within = next(self._workspaces_of(path))
        if _NOT_MEMORY.search(within.lower()):
            return None
        rows = self._table_readers(path)
        if rows and rows[0].load != Load.AS_SKILL:
            return rows[0].files.kind or _kind_by_name(within.lower())
        if path in self.linked:
            kind = _kind_by_name(within.lower())
            return Kind.STABLE if kind == Kind.INSTRUCTION and path in self.named else kind
        is_imported = any(target == path for target, _ in self.imports)
        return (
            Kind.INSTRUCTION if is_imported or (rows and not path.startswith(self.foreign_skills)) else None
        )

    def _configured_as(self, path: str) -> str | None:
        """Return the list in the config's `paths` that has the file. A folder stands for its markdown."""
        for name, patterns in self.config.paths._asdict().items():
            if patterns and _gitignore_matcher(patterns)(path):
                is_text = path.lower().endswith(MARKDOWN_ENDINGS) or self._table_readers(path)
                if is_text or any(_names_the_file(pattern, path) for pattern in patterns):
                    return name
        return None

    def _workspaces_of(self, path: str) -> Iterator[tuple[str, str]]:
        """Yield each root that holds the file, deepest first, with the path from there."""
        holding = (root for root in self.roots[::-1] if not root or path.startswith(f"{root}/"))
        return ((root, path[len(root) :].lstrip("/")) for root in holding)

    def _table_readers(self, path: str) -> list[Reader]:
        """Return the agents whose rows in the table match this very path, following no link or import."""
        if path in self._rows:
            return self._rows[path]
        found: dict[str, Reader] = {}
        for root, within in self._workspaces_of(path):
            lower = within.lower()
            for start, agent, files in _LOWER_ROWS:
                if lower.startswith(start) and matches(files.pattern.lower(), lower):
                    found.setdefault(agent.name, Reader(agent, files, root, files.load))
        return self._rows.setdefault(path, [*found.values()] or _nested_readers(path))


@cache
def agents_scope(roots: tuple[str, ...] = ("",)) -> Scope:
    """Return the places in these workspaces where the table's agents keep their files and their signs."""
    shallow = [posixpath.join(root, folder).rstrip("/") for root in roots for folder in ("", ".claude")]
    deep, named = list[str](), list[str]()
    tracked = [f"*/{files.pattern}" for _, _, files in _NESTED_ROWS]
    for root in roots:
        named += (posixpath.join(root, sign) for agent in AGENTS for sign in agent.signs if "*" not in sign)
        for _, files in AGENT_FILES:
            place = posixpath.join(root, files.pattern)
            if files.load == Load.AS_SKILL:  # One may hold a whole program.
                tracked.append(place)
            elif "*" in files.pattern:
                deep.append(posixpath.dirname(place.partition("*")[0]))
            else:
                named.append(place)
    outermost = [folder for folder in deep if not any(folder.startswith(f"{other}/") for other in deep)]
    searched = Scope(tuple(shallow), tuple(dict.fromkeys(outermost)))
    covered = set(searched.among(named))
    files_left = dict.fromkeys(path for path in named if path not in covered)
    return searched._replace(files=tuple(files_left), tracked=tuple(dict.fromkeys(tracked)))


def is_index(path: str) -> bool:
    return posixpath.basename(path).lower() == INDEX_NAME


def _nested_readers(path: str) -> list[Reader]:
    """Return the agents that load the file when they work in a folder below a workspace.

    Case counts here, since `docs/agents.md` is a page about agents.
    """
    found: dict[str, Reader] = {}
    for start, agent, files in _NESTED_ROWS:
        folder, mark, rest = path.rpartition(start)
        if mark and files.matches(mark[1:] + rest) and not _COPIED_IN.search(folder):
            package = folder.removesuffix("/.claude")
            found.setdefault(agent.name, Reader(agent, files, package, Load.ON_DEMAND))
    return [*found.values()]


def _relocated(path: str, old: str, new: str) -> str | None:
    """Return `path` with `new` in place of `old`, or None unless it is `old` or lies in it."""
    return new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else None


@lru_cache(maxsize=1 << 14)  # A dream asks of the working tree, of its commit and of the history.
def _kind_by_name(path: str) -> Kind:
    # Claude Code's `project_tasks.md` is a note on a project of that name, and `project_q1_2026.md` no log.
    is_topic = posixpath.basename(path).startswith(("project_", "feedback_", "reference_", "user_"))
    if is_dated(path, periods=not is_topic) or is_dated_by_folder(path):
        return Kind.LOG
    if posixpath.basename(path) in _INSTRUCTION_NAMES:
        return Kind.INSTRUCTION
    return Kind.OPERATIONAL if _OPERATIONAL.search(path) and not is_topic else Kind.STABLE


@lru_cache(maxsize=16)
def _scope_predicate(scope: Scope) -> Callable[[str], bool]:
    files, shallow = set(scope.files), set(map(str.lower, scope.shallow))
    deep = tuple(f"{folder.lower()}/".lstrip("/") for folder in scope.deep)
    # Few paths have a pattern's longest plain part, so few patterns are ever compiled.
    patterns = [(pattern, max(re.split(r"[*?]|\[.*\]", pattern), key=len)) for pattern in scope.tracked]

    def holds(path: str) -> bool:
        lower = path.lower()
        return (
            path in files
            or f"{lower}/".startswith(deep)
            or (lower.endswith(".md") and lower.rpartition("/")[0] in shallow)
            or any(part in path and fnmatchcase(path, pattern) for pattern, part in patterns)
        )

    return holds


def _names_the_file(pattern: str, path: str) -> bool:
    """Return whether the pattern gives the file's name or ending, rather than only its folder."""
    name = posixpath.basename(pattern)
    return bool(name.strip("*")) and fnmatchcase(posixpath.basename(path), name)


def _fixed_prefix(pattern: str) -> str:
    """Return the path under which everything that `pattern` matches lies."""
    if "/" not in pattern.rstrip("/"):
        return ""
    parts = pattern.removeprefix("./").strip("/").split("/")
    wild = next((n for n, part in enumerate(parts) if re.search(r"[*?\[]", part)), len(parts))
    return "/".join(parts[:wild])


@cache
def _gitignore_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # Only a config with paths pays for the import.

    return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", pattern) for pattern in patterns).match_file
