"""Finds which agents work in a repository, and what each of them has installed and loads."""

import posixpath
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memgit.agents.setup.own_memory import LOCAL_SETTINGS, own_memory
from memgit.errors import InputError
from memgit.memory.agents import Load, matches
from memgit.memory.kinds import Kind
from memgit.memory.listing import Listing
from memgit.sources.transcripts.locating import agent_home, claude_code_project
from memgit.sources.transcripts.records import Record, object_at, settings_in

if TYPE_CHECKING:  # The hook that starts a session need not wait for this import.
    from memgit.memory.memory import Memory

_INDEXES = ("MEMORY.md", "memory/MEMORY.md", ".claude/memory/MEMORY.md", ".gemini/memory/MEMORY.md")
_BANK = ("memory-bank/systemPatterns.md", "memory-bank/techContext.md")
_PROFILES = ("USER.md", "TOOLS.md")
DREAMING_SIGNS = ("DREAMS.md", "memory/dreaming", "memory/.dreams")
"""What OpenClaw's built-in dreaming leaves in a workspace."""


@dataclass(frozen=True)
class AgentProfile:
    """Where `init` writes for an agent. Paths are relative to the workspace, and "" means nowhere."""

    name: str
    instructions: str
    mcp_settings: str
    hook_settings: str = ""
    skills: str = ""
    """The folder that holds `skills/`."""
    signs: tuple[str, ...] = ()
    """Files and folders that only this agent's workspaces have."""


CLAUDE_CODE = AgentProfile(
    "claude-code", "CLAUDE.md", ".mcp.json", ".claude/settings.json", ".claude", ("CLAUDE.md", ".claude")
)
OPENCLAW = AgentProfile(
    "openclaw",
    "AGENTS.md",
    mcp_settings="",
    skills=".",
    signs=("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", ".openclaw", "skills/memgit"),
)
CODEX = AgentProfile("codex", "AGENTS.md", ".codex/config.toml", ".codex/hooks.json", ".agents", (".codex",))
GEMINI = AgentProfile(
    "gemini",
    "GEMINI.md",
    ".gemini/settings.json",
    ".gemini/settings.json",
    ".agents",
    ("GEMINI.md", ".gemini"),
)
CURSOR = AgentProfile("cursor", "AGENTS.md", ".cursor/mcp.json", signs=(".cursor", ".cursorrules"))
OTHER = AgentProfile("other", "AGENTS.md", ".mcp.json")
AGENTS = {agent.name: agent for agent in (CLAUDE_CODE, OPENCLAW, CODEX, GEMINI, CURSOR, OTHER)}


def workspace_of(listing: Listing) -> Path:
    """Return the folder that the agent works in, which may lie below the repository's top."""
    return listing.repository.root / listing.layout.home


def choose_agents(memory: "Memory", names: Sequence[str], likely: str = "") -> list[AgentProfile]:
    """Return the agents with these names, else those that left signs, else the `likely` one, else a guess."""
    if unknown := set(names) - AGENTS.keys():
        raise InputError(f"Unknown agent {min(unknown)!r}. Choose from {', '.join(AGENTS)}.")
    known = [AGENTS[name] for name in dict.fromkeys(names)] or _agents_with_signs(memory)
    return known or ([AGENTS[likely]] if likely in AGENTS else _guess_agents(memory))


def is_mostly_memory(memory: "Memory") -> bool:
    """Return whether the repository exists to hold memory, rather than code that people pull anyway."""
    others = [
        path
        for path in memory.snapshot.tracked()
        if not path.startswith(".") and not path.lower().endswith(".md")
    ]
    return len(others) < sum(memory.layout.kind_of(path) != Kind.INSTRUCTION for path in memory.versions)


def has_plugin(workspace: Path, agent: AgentProfile) -> bool:
    """Return whether memgit's plugin is installed in the agent, and not turned off for this workspace."""
    if agent not in (CLAUDE_CODE, CODEX, GEMINI, OPENCLAW):
        return False
    home = agent_home(agent.name)
    if agent == OPENCLAW:  # Only openclaw.json tells more, and it holds credentials.
        return (home / "extensions/memgit/openclaw.plugin.json").is_file()
    if agent == GEMINI:
        is_installed = (home / "extensions/memgit").is_dir()
        return is_installed and _is_extension_on(home / "extensions/extension-enablement.json", workspace)
    switches: Record = {}
    if agent == CLAUDE_CODE:
        for file in (home / "settings.json", workspace / agent.hook_settings, workspace / LOCAL_SETTINGS):
            switches |= object_at(settings_in(file), "enabledPlugins")
    else:
        for file in (home / "config.toml", workspace / agent.mcp_settings):
            with suppress(OSError, ValueError):
                plugins = object_at(tomllib.loads(file.read_text("utf-8-sig")), "plugins")
                switches |= {name: object_at(plugins, name).get("enabled", True) for name in plugins}
    return any(is_on for name, is_on in switches.items() if name.partition("@")[0] == "memgit")


def gemini_instruction_files(workspace: Path) -> list[str]:
    """Return the names of the files that Gemini CLI is set to load."""
    for file in (workspace / GEMINI.mcp_settings, agent_home(GEMINI.name) / "settings.json"):
        if names := object_at(settings_in(file), "context").get("fileName"):
            return [*map(str, names)] if isinstance(names, list) else [str(names)]
    return [GEMINI.instructions]


def files_loaded(listing: Listing, agent: str, started_in: Path) -> set[str]:
    """Return the memory files that the agent loads by itself, as it is set up on this machine."""
    top, layout = listing.repository.root, listing.layout
    always = (path for path, load in listing.loaded_by(agent).items() if load == Load.ALWAYS)
    loaded = {path for path in always if started_in.is_relative_to(top / layout.base_of(path))}
    root = next(root for root in layout.roots[::-1] if started_in.is_relative_to(top / root))
    shared, override = (posixpath.join(root, name) for name in ("AGENTS.md", "AGENTS.override.md"))
    if agent == CODEX.name and override in loaded:
        loaded.discard(shared)
    if agent == CLAUDE_CODE.name:
        # It follows an import above the folder that it started in only once its user has agreed.
        imported = [path for path, importer in layout.imports if importer in loaded]
        loaded -= {path for path in imported if not (top / path).is_relative_to(started_in)}
        if not any("CLAUDE.md" in path for path in loaded):
            loaded.add(shared)
    if agent == OTHER.name:  # It is in no row of the table, and nearly all agents read this file.
        loaded.add(shared)
    if agent == GEMINI.name:
        loaded.update(posixpath.join(root, name) for name in gemini_instruction_files(started_in))
    # Gemini CLI has notes for each folder that it starts in. Claude Code's serve all worktrees.
    is_linked = agent == CLAUDE_CODE.name and listing.repository.git_dir != listing.repository.common_dir
    main = listing.repository.common_dir.parent if is_linked else top
    if own := own_memory(started_in if agent == GEMINI.name else main / root, agent):
        loaded.discard(posixpath.join(root, own.place, "MEMORY.md"))
        if own.folder.resolve().is_relative_to(main):
            loaded.add((own.folder.resolve() / "MEMORY.md").relative_to(main).as_posix())
    return loaded & listing.versions.keys()


def core_files(listing: Listing, started_in: Path) -> list[str]:
    """Return the files that every conversation should know: the index or memory bank, and profiles."""
    top, layout = listing.repository.root, listing.layout
    root = next((r for r in layout.roots[1:] if started_in.is_relative_to(top / r)), layout.home)

    def present(names: tuple[str, ...]) -> list[str]:
        paths = {layout.real(posixpath.join(root, name)).lower() for name in names}
        return sorted((path for path in listing.versions if path.lower() in paths), key=len)

    return [*(present(_INDEXES) or present(_BANK)), *present(_PROFILES)]


def _agents_with_signs(memory: "Memory") -> list[AgentProfile]:
    """Return the agents whose own files are here, else the one that is seen to have worked here."""
    places = [memory.repository.root / folder for folder in memory.layout.roots]
    workspace = places[-1]
    if found := [a for a in AGENTS.values() if any((p / sign).exists() for p in places for sign in a.signs)]:
        return found
    if workspace.is_relative_to(agent_home(OPENCLAW.name).resolve()):
        return [OPENCLAW]
    if claude_code_project(workspace).is_dir() or any(d.is_topic_file for d in memory.documents.values()):
        return [CLAUDE_CODE]
    return [OPENCLAW] if any((workspace / sign).exists() for sign in DREAMING_SIGNS) else []


def _guess_agents(memory: "Memory") -> list[AgentProfile]:
    """Return the agent that most often has this layout, else the installed ones."""
    workspace = memory.repository.root / memory.layout.roots[-1]
    if (workspace / "memory-bank").is_dir():
        return [OTHER]
    if (workspace / "MEMORY.md").exists() and any(d.kind == Kind.LOG for d in memory.documents.values()):
        return [OPENCLAW]
    return [agent for agent in (CLAUDE_CODE, CODEX, GEMINI) if agent_home(agent.name).is_dir()] or [OTHER]


def _is_extension_on(enablement: Path, workspace: Path) -> bool:
    """Return whether Gemini CLI has memgit's extension on in the workspace.

    The last rule that covers it decides: `/folder/*` for on, and `!/folder/*` for off.
    """
    rules, place = object_at(settings_in(enablement), "memgit").get("overrides"), f"{workspace.as_posix()}/"
    for rule in reversed(rules) if isinstance(rules, list) else ():
        if matches(str(rule).removeprefix("!"), place):
            return not str(rule).startswith("!")
    return True
