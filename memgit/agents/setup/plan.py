"""Works out what `init` would write and what it leaves to the user, and writes it."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from memgit.agents.hooks import last_fired
from memgit.agents.setup import action, additions
from memgit.agents.setup.additions import SERVER, Addition
from memgit.agents.setup.detection import (
    AGENTS,
    CLAUDE_CODE,
    CODEX,
    OPENCLAW,
    AgentProfile,
    detect_agents,
    is_mostly_memory,
)
from memgit.agents.setup.file_edits import UnmergeableError
from memgit.agents.setup.own_memory import LOCAL_SETTINGS, SETTING, OwnMemory, own_memory
from memgit.errors import InputError
from memgit.files import path_inside, write_atomically
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.layout import INBOX
from memgit.memory.memory import Memory
from memgit.memory.text import TextFile, UnreadableError
from memgit.messages import warn
from memgit.repo.repository import Repository
from memgit.sources.inbox import is_inbox_ignored
from memgit.sources.transcripts.records import settings_in

UNEDITABLE = (InputError, OSError, UnmergeableError, UnreadableError, UnicodeError)


@dataclass(frozen=True)
class Edit:
    """All that `init` does to one file."""

    path: str
    purposes: tuple[str, ...]
    added: str
    """What memgit adds, without anything that the file held. Empty for a copy of one of its own files."""
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    """None if `--undo` deletes the file."""


@dataclass(frozen=True)
class Setup:
    root: Path
    agents: tuple[str, ...]
    changes: tuple[Edit, ...]
    next_steps: tuple[str, ...]


class Part(NamedTuple):
    """Something that an agent needs from memgit."""

    name: str
    """instructions, loading, hooks, server, permissions or skills."""
    path: str
    """Where `init` puts it."""
    supplier: str | None
    """`plugin`, `repository`, or None if it is missing."""


def parts_for(memory: Memory, agent: str) -> list[Part]:
    """What `init` or a plugin would give the agent, and whether it is in place."""
    plugins = additions.supplied_by_plugin(memory.listing, AGENTS[agent])
    parts: dict[str, Part] = {}
    for addition in additions.for_agent(memory.listing, AGENTS[agent]):
        supplier = "repository" if is_in_place(memory.repository.root, addition) else None
        if addition.part in plugins:
            supplier = "plugin"
        if addition.part not in parts or (parts[addition.part].supplier and not supplier):
            parts[addition.part] = Part(addition.part, addition.path, supplier)
    return [*parts.values()]


def plan_setup(
    memory: Memory,
    *,
    phase: int = 1,
    agents: Sequence[str] = (),
    share_statements: bool = False,
    allow_tools: bool = True,
    merge_driver: bool = False,
) -> Setup:
    """What adopting memgit would change. Without `agents`, they are detected. Nothing is written."""
    chosen, listing = choose_agents(memory, agents), memory.listing
    wanted: list[Addition] = []
    for agent in chosen:
        needless = {*additions.supplied_by_plugin(listing, agent), *([] if allow_tools else ["permissions"])}
        if phase:
            wanted += [a for a in additions.for_agent(listing, agent) if a.part not in needless]
        else:
            wanted += additions.discipline(listing, agent)
    if phase:
        wanted += additions.for_repository()
        for warning in warnings(memory, chosen):
            warn("%s", warning)
    if share_statements:
        wanted.append(additions.sharing(listing))
    if merge_driver:
        wanted.append(additions.merge_driver(memory))
    changes = _changes(memory.repository.root, wanted)
    if phase and uses_action_copy(memory.repository.root, changes):
        changes += tuple(_copy_of_the_action(memory.repository))
    _warn_of_budgets(memory, changes)
    steps = tuple(next_steps(memory, chosen)) if phase else ()
    return Setup(memory.repository.root, tuple(agent.name for agent in chosen), changes, steps)


def choose_agents(memory: Memory, names: Sequence[str]) -> list[AgentProfile]:
    if unknown := set(names) - AGENTS.keys():
        raise InputError(f"Unknown agent {min(unknown)!r}. Choose from {', '.join(AGENTS)}.")
    return [AGENTS[name] for name in dict.fromkeys(names)] or detect_agents(memory)


def apply_setup(memory: Memory, setup: Setup) -> None:
    journal, sharing = InitState(memory), additions.sharing(memory.listing)
    if any(change.path == sharing.path for change in setup.changes):
        journal.theirs = [key for key in journal.theirs if key != sharing.key]
    journal.save()
    write_edits(setup.root, setup.changes)


def write_edits(root: Path, edits: Sequence[Edit]) -> None:
    for edit in edits:
        if content_of(root / edit.path) != edit.before:
            raise InputError(f"{edit.path} changed meanwhile, so nothing was written. Run the command again.")
    for edit in edits:
        file = path_inside(root, edit.path)
        if edit.after is not None:
            write_atomically(file, edit.after)
            continue
        file.unlink()
        with suppress(OSError):  # It stops at the first folder that holds something else.
            for folder in file.relative_to(root).parents[:-1]:
                (root / folder).rmdir()


class InitState:
    """What only this clone can know about `init`, for `--undo`."""

    def __init__(self, memory: Memory) -> None:
        self.file = memory.repository.private_dir / "init.json"
        stored = settings_in(self.file)
        self.theirs: list[str] = stored.get("theirs", []) if stored else _written_by_the_user(memory)
        """The keys of additions that the user had written before the first `init`."""
        self.brought: list[str] = stored.get("brought", [])
        """The agents whose own memory it brought in."""

    def save(self) -> None:
        write_atomically(self.file, json.dumps({"theirs": self.theirs, "brought": self.brought}).encode())


def every_addition(memory: Memory, agents: Iterable[AgentProfile]) -> list[Addition]:
    """What `init` may have added for these agents, and for the repository as a whole."""
    own = [addition for agent in agents for addition in additions.possible_for_agent(memory.listing, agent)]
    shared = (*additions.for_repository(), additions.sharing(memory.listing), additions.merge_driver(memory))
    return [*{addition.key: addition for addition in (*own, *shared)}.values()]


def is_in_place(root: Path, addition: Addition) -> bool:
    """Whether the file has it, in any version, or something of the user's in its place."""
    with suppress(*UNEDITABLE):
        data = content_of(path_inside(root, addition.path)) or b""
        return edited(data, addition.merge) == data or edited(data, addition.remove) != data
    return False


def is_as_written(root: Path, addition: Addition) -> bool:
    with suppress(*UNEDITABLE):
        data = content_of(path_inside(root, addition.path)) or b""
        return edited(data, addition.remove) != data
    return False


def _written_by_the_user(memory: Memory) -> list[str]:
    """One may have registered the server, say, just as `init` does. Once that has run, nothing tells."""
    found = [a for a in every_addition(memory, AGENTS.values()) if is_as_written(memory.repository.root, a)]
    has_run = any(
        a.part in ("instructions", "hooks", "skills") or additions.WORKFLOWS in a.path for a in found
    )
    # A line of the config is theirs even if they write it later, unless `init` is asked for it.
    return [] if has_run else [addition.key for addition in (*found, additions.sharing(memory.listing))]


def _changes(root: Path, wanted: Sequence[Addition]) -> tuple[Edit, ...]:
    changes: dict[str, Edit] = {}
    refused: dict[str, tuple[str, str]] = {}
    for addition in wanted:
        try:
            # CLAUDE.md is often a link to AGENTS.md: both then name one change.
            path = path_inside(root, addition.path).relative_to(root).as_posix()
            before = content_of(root / path)
            change = changes.get(path, Edit(path, (), "", before, before or b""))
            after = edited(change.after or b"", addition.merge)
        except UNEDITABLE as error:
            cause, added = refused.get(addition.path, (str(error).rstrip("."), ""))
            refused[addition.path] = (cause, addition.merge(added))
            continue
        if after != change.after:
            purposes = tuple(dict.fromkeys((*change.purposes, addition.purpose)))
            changes[path] = Edit(path, purposes, addition.merge(change.added), before, after)
    for path, (cause, added) in refused.items():
        warn("Left %s alone: %s. Add this yourself:\n%s", path, cause, added)
        changes.pop(path, None)
    return tuple(changes.values())


def uses_action_copy(root: Path, changes: Sequence[Edit]) -> bool:
    """Whether any workflow does, once `changes` are made."""
    files = (file for file in (root / additions.WORKFLOWS).glob("*.y*ml") if file.is_file())
    workflows = {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
    workflows |= {c.path: c.after or b"" for c in changes if c.path.startswith(additions.WORKFLOWS)}
    return any(f"./{action.COPY}".encode() in workflow for workflow in workflows.values())


def _copy_of_the_action(repository: Repository) -> Iterator[Edit]:
    """These files are memgit's own, so an older copy is replaced."""
    files = action.copied_files()
    for path in sorted(repository.ignored(files)):
        warn("git ignores %s, and the workflows need it. Commit it with: git add --force %s", path, path)
    for path, content in files.items():
        before = content_of(path_inside(repository.root, path))
        if before is None or not action.is_same_copy(path, before, content):
            yield Edit(path, ("a copy of the Action, for the workflows",), "", before, content)


def edited(data: bytes, change: Callable[[str], str]) -> bytes:
    """`data` with its text changed, in its own encoding and line ends. Lines that stay keep their bytes."""
    file = TextFile(data)
    old = file.text.replace(file.newline, "\n")
    new = change(old)
    if new.startswith(old):
        return data + new[len(old) :].replace("\n", file.newline).encode(file.encoding)
    old_lines, new_lines = (re.findall(r".*\n|.+", text) for text in (old, new))
    encoded = [line.replace("\n", file.newline).encode(file.encoding, "replace") for line in new_lines]
    for at, new_at, size in SequenceMatcher(None, old_lines, new_lines, autojunk=False).get_matching_blocks():
        encoded[new_at : new_at + size] = file.raw_lines[at : at + size]
    return file.mark + b"".join(encoded)


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _warn_of_budgets(memory: Memory, changes: Sequence[Edit]) -> None:
    for change in changes:
        if change.path in memory.documents:
            usage = memory.usage(Document(change.path, change.after or b"", Kind.INSTRUCTION))
            if usage and usage.is_over:
                warn(
                    "%s is over its budget, so the agent may never reach memgit's lines. Shorten it.",
                    change.path,
                )


_DREAMING_SIGNS = ("DREAMS.md", "memory/dreaming", "memory/.dreams")
_BRING_IN = "memgit init --own-memory"
_PLUGIN_ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
_STOP_DREAMING = "openclaw config set plugins.entries.memory-core.config.dreaming.enabled false"


def next_steps(memory: Memory, agents: Sequence[AgentProfile]) -> Iterator[str]:
    """Each is a sentence, then any commands on lines of their own."""
    workspace = memory.repository.root / memory.layout.home
    for own in filter(None, (own_memory(workspace, agent.name) for agent in agents)):
        yield from _own_memory(own)
    if CODEX in agents and not last_fired(memory.repository, CODEX.name):
        yield "In Codex, trust this project, and then memgit's hooks under /hooks."
    if OPENCLAW in agents:
        server = SERVER | {"args": ["-C", str(workspace), "mcp"]}
        register = shlex.join(["openclaw", "mcp", "set", "memgit", json.dumps(server)])
        enable = shlex.join(
            ["openclaw", "config", "set", "plugins.entries.memgit", json.dumps(_PLUGIN_ENTRY)]
        )
        yield f"Register the MCP server, and let memgit's plugin see conversations:\n{register}\n{enable}"
    yield "Turn on the commit check:\npre-commit install"
    yield "On GitHub, under Settings > Actions > General, allow Actions to create pull requests."
    yield from _schedule(memory, agents)
    yield "After your next message to the agent, see whether it all works:\nmemgit doctor"


def warnings(memory: Memory, agents: Sequence[AgentProfile]) -> Iterator[str]:
    workspace = memory.repository.root / memory.layout.home
    sign = next((name for name in _DREAMING_SIGNS if (workspace / name).exists()), None)
    if sign or OPENCLAW in agents:
        state = f"has run here (see {sign})" if sign else "is on by default in recent releases"
        yield (
            f"OpenClaw's built-in dreaming {state}. It rewrites MEMORY.md too, without review, "
            f"and can undo a dream. To turn it off: {_STOP_DREAMING}"
        )
    if is_inbox_ignored(memory.repository):
        yield f"git ignores {INBOX}/, so citations would never reach a dream. Take it out of .gitignore."
    if not shutil.which("memgit"):
        yield "`memgit` is not on the PATH, where hooks and MCP clients look for it. Add its folder."


def _own_memory(own: OwnMemory) -> Iterator[str]:
    if own.is_inside and own.is_kept_from_git:
        yield (
            f"{own.agent} writes its own notes to {own.place}/, where recall sees them and git does not. "
            f"To commit them, and let dreams tend them:\n{_BRING_IN}"
        )
    elif not own.is_inside:
        step = f"{own.agent} keeps its own notes in {own.folder}, where memgit cannot see them. Bring them in"
        if own.agent == CLAUDE_CODE.name:
            step += f" with this command, or copy them and put this setting in {LOCAL_SETTINGS}"
            yield f"{step}:\n{_BRING_IN}\n{json.dumps({SETTING: str(own.target)})}"
        else:
            yield f"{step}:\n{_BRING_IN}"


def _schedule(memory: Memory, agents: Sequence[AgentProfile]) -> Iterator[str]:
    # Cron has a bare PATH, and reads an unescaped % as a line break.
    program = [found] if (found := shutil.which("memgit")) else [sys.executable, "-m", "memgit"]
    memgit = shlex.join([*program, "-C", str(memory.repository.root)]).replace("%", r"\%")
    if OPENCLAW in agents or is_mostly_memory(memory):
        line = f"*/30 * * * * ({memgit} ingest; {memgit} sync) >/dev/null"
        yield f"Keep this checkout and GitHub in step. Add with `crontab -e`:\n{line}"
    else:
        yield f"Commit {INBOX}/ along with your work. In a code repository `memgit sync` is not needed."
