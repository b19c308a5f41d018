"""Works out what `init` would write and what it leaves to the user, and writes it."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from memgit.agents.hooks import last_fired
from memgit.agents.setup import action, additions
from memgit.agents.setup.additions import SERVER, UNEDITABLE, Addition, content_of, edited, every_addition
from memgit.agents.setup.detection import (
    AGENTS,
    CLAUDE_CODE,
    CODEX,
    DREAMING_SIGNS,
    OPENCLAW,
    AgentProfile,
    choose_agents,
    is_mostly_memory,
    workspace_of,
)
from memgit.agents.setup.own_memory import (
    LOCAL_SETTINGS,
    SETTING,
    OwnMemory,
    move_into_repository,
    own_memory,
)
from memgit.errors import InputError
from memgit.files import path_inside, write_atomically
from memgit.judge.models.command import CLIENTS, Agent
from memgit.judge.models.settings import saved_agent
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.layout import INBOX
from memgit.memory.memory import Memory
from memgit.memory.records import is_inbox_ignored
from memgit.messages import warn
from memgit.repo.repository import Repository
from memgit.sources.transcripts.records import settings_in

_MOVE_COMMAND = "memgit init --own-memory"
_PLUGIN_ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
_STOP_DREAMING = "openclaw config set plugins.entries.memory-core.config.dreaming.enabled false"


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
    """What `init` would write, and the steps that are left to the user."""

    root: Path
    agents: tuple[str, ...]
    changes: tuple[Edit, ...]
    next_steps: tuple[str, ...]


class InitState:
    """What `--undo` needs to know about `init` and cannot tell from the files. It is kept under .git/."""

    def __init__(self, memory: Memory) -> None:
        self.file = memory.repository.private_dir / "init.json"
        stored = settings_in(self.file)
        self.users_own: list[str] = stored.get("theirs", []) if stored else _written_by_the_user(memory)
        """The keys of additions that the user had written before the first `init`."""
        self.moved_notes: list[str] = stored.get("brought", [])
        """The agents whose own notes `init` moved into the repository."""

    def save(self) -> None:
        write_atomically(
            self.file, json.dumps({"theirs": self.users_own, "brought": self.moved_notes}).encode()
        )


def plan_setup(
    memory: Memory,
    *,
    phase: int = 1,
    agents: Sequence[str] = (),
    share_statements: bool = False,
    allow_tools: bool = True,
    merge_driver: bool = False,
) -> Setup:
    """Work out what connecting `agents`, or the detected ones, would change. Nothing is written."""
    chosen, listing = choose_agents(memory, agents), memory.listing
    wanted: list[Addition] = []
    for agent in chosen:
        needless = {*additions.supplied_by_plugin(listing, agent), *([] if allow_tools else ["permissions"])}
        if phase:
            wanted += [a for a in additions.for_agent(listing, agent) if a.part not in needless]
        else:
            wanted += additions.for_phase_zero(listing, agent)
    if phase:
        wanted += additions.for_repository()
        for warning in _warnings(memory, chosen):
            warn("%s", warning)
    if share_statements:
        wanted.append(additions.share_setting(listing))
    if merge_driver:
        wanted.append(additions.merge_driver(memory))
    changes = _edits_for(memory.repository.root, wanted)
    if phase and uses_action_copy(memory.repository.root, changes):
        changes += tuple(_action_copy_edits(memory.repository))
    _warn_of_budgets(memory, changes)
    steps = tuple(next_steps(memory, chosen)) if phase else ()
    return Setup(memory.repository.root, tuple(agent.name for agent in chosen), changes, steps)


def apply_setup(memory: Memory, setup: Setup) -> None:
    """Write the changes of `setup`, after recording what `--undo` will need to know."""
    state, sharing = InitState(memory), additions.share_setting(memory.listing)
    if any(change.path == sharing.path for change in setup.changes):
        state.users_own = [key for key in state.users_own if key != sharing.key]
    state.save()
    write_edits(setup.root, setup.changes)


def adopt_own_memory(memory: Memory, own: OwnMemory, *, for_git: bool) -> None:
    """Move an agent's own notes into the repository, and record that for `--undo`."""
    move_into_repository(memory.repository, own, for_git=for_git)
    state = InitState(memory)
    state.moved_notes = sorted({*state.moved_notes, own.agent})
    state.save()


def write_edits(root: Path, edits: Sequence[Edit]) -> None:
    """Write or delete each file, unless any of them has changed since the edits were planned."""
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


def uses_action_copy(root: Path, changes: Sequence[Edit]) -> bool:
    """Return whether any workflow uses the repository's copy of the Action, once `changes` are made."""
    workflows = {path: file.read_bytes() for path, file in action.workflow_files(root).items()}
    workflows |= {c.path: c.after or b"" for c in changes if c.path.startswith(action.WORKFLOWS)}
    return any(f"./{action.COPY_FOLDER}".encode() in workflow for workflow in workflows.values())


def next_steps(
    memory: Memory, agents: Sequence[AgentProfile], dream_agent: str | None = None
) -> Iterator[str]:
    """Yield what is left to the user. Each step is a sentence, then any commands on lines of their own."""
    workspace = workspace_of(memory.listing)
    for own in filter(None, (own_memory(workspace, agent.name) for agent in agents)):
        yield from _own_memory_steps(own)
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
    yield from _nightly_steps(memory, agents, dream_agent or saved_agent(memory.repository))
    yield "After your next message to the agent, see whether it all works:\nmemgit doctor"


def _written_by_the_user(memory: Memory) -> list[str]:
    """Return the keys of the additions that are there although `init` has never run.

    A user may have registered the server, say, just as `init` does. After `init`, that cannot be told.
    """
    found = [a for a in every_addition(memory, AGENTS.values()) if a.is_as_written(memory.repository.root)]
    has_run = any(a.part in ("instructions", "hooks", "skills") or action.WORKFLOWS in a.path for a in found)
    # The line in the config is the user's even if they write it later, unless `init` is asked for it.
    return [] if has_run else [addition.key for addition in (*found, additions.share_setting(memory.listing))]


def _edits_for(root: Path, wanted: Sequence[Addition]) -> tuple[Edit, ...]:
    """Return one edit for each file that lacks any of `wanted`. Warn of files that cannot be edited."""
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


def _action_copy_edits(repository: Repository) -> Iterator[Edit]:
    """Yield the edits that copy the Action in. The files are memgit's, so an older copy is replaced."""
    files = action.copied_files()
    for path in sorted(repository.ignored(files)):
        warn("git ignores %s, and the workflows need it. Commit it with: git add --force %s", path, path)
    for path, content in files.items():
        before = content_of(path_inside(repository.root, path))
        if before is None or not action.is_same_copy(path, before, content):
            yield Edit(path, ("a copy of the Action, for the workflows",), "", before, content)


def _warn_of_budgets(memory: Memory, changes: Sequence[Edit]) -> None:
    for change in changes:
        if change.path in memory.documents:
            usage = memory.usage(Document(change.path, change.after or b"", Kind.INSTRUCTION))
            if usage and usage.is_over:
                warn(
                    "%s is over its budget, so the agent may never reach memgit's lines. Shorten it.",
                    change.path,
                )


def _warnings(memory: Memory, agents: Sequence[AgentProfile]) -> Iterator[str]:
    """Yield a warning for each thing in the surroundings that would keep memgit from working."""
    workspace = workspace_of(memory.listing)
    sign = next((name for name in DREAMING_SIGNS if (workspace / name).exists()), None)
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


def _own_memory_steps(own: OwnMemory) -> Iterator[str]:
    if own.is_inside and own.is_kept_from_git:
        yield (
            f"{own.agent} writes its own notes to {own.place}/, where recall sees them and git does not. "
            f"To commit them, and let dreams tend them:\n{_MOVE_COMMAND}"
        )
    elif not own.is_inside:
        step = f"{own.agent} writes its own notes to {own.folder}, unseen by memgit. You can bring them in"
        if own.agent == CLAUDE_CODE.name:
            step += f" with this command, or copy them and put this setting in {LOCAL_SETTINGS}"
            yield f"{step}:\n{_MOVE_COMMAND}\n{json.dumps({SETTING: str(own.target)})}"
        else:
            yield f"{step}:\n{_MOVE_COMMAND}"


def _nightly_steps(memory: Memory, agents: Sequence[AgentProfile], dream_agent: str) -> Iterator[str]:
    """Yield the steps to a nightly dream: on GitHub if `origin` is there, unless an agent here judges."""
    repository = memory.repository
    origin = repository.text("config", "--get", "remote.origin.url", ok=(0, 1))
    is_on_github, syncs = "github" in origin.lower(), OPENCLAW in agents or is_mostly_memory(memory)
    if is_on_github and dream_agent not in CLIENTS:
        yield "On GitHub, under Settings > Actions > General, allow Actions to create pull requests."
        if syncs:
            line = _cron_line("*/30 * * * *", repository.root, ["ingest", "sync"])
            yield f"Keep this checkout and GitHub in step. Add with `crontab -e`:\n{line}"
    else:
        commands = ["ingest", "sync", "dream"] if syncs else ["ingest", "dream"]
        line = _cron_line("7 3 * * *", repository.root, commands, dream_agent)
        yield f"Dream every night, and run `memgit review` in the morning. Add with `crontab -e`:\n{line}"
        if is_on_github:
            yield f"Unless GitHub should dream too, delete {action.WORKFLOWS}/memgit-dream.yml."
    if not syncs:
        yield f"Commit {INBOX}/ along with your work. In a code repository `memgit sync` is not needed."


def _cron_line(schedule: str, root: Path, commands: Sequence[str], dream_agent: str = "") -> str:
    """Return a crontab line that runs each of memgit's `commands`, even if the one before it failed."""
    # Cron has a bare PATH, and reads an unescaped % as a line break. Some agents are scripts for node.
    programs = [shutil.which("memgit"), shutil.which("git")]
    if dream_agent in CLIENTS:
        programs += [Agent(dream_agent).path, shutil.which("node")]
    folders = [os.path.dirname(os.path.abspath(program)) for program in programs if program]
    path = shlex.quote(":".join(dict.fromkeys([*folders, "/usr/bin", "/bin"])))
    memgit = "memgit" if programs[0] else shlex.join([sys.executable, "-m", "memgit"])
    script = "; ".join(f"{memgit} {command}" for command in commands)
    line = f"{schedule} cd {shlex.quote(str(root))} && export PATH={path} && ({script}) >/dev/null"
    return line.replace("%", r"\%")
