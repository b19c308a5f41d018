"""What `init` can add to a repository, piece by piece, each with the way to take it out again."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memgit.agents.hooks import hook_settings
from memgit.agents.setup import file_edits
from memgit.agents.setup.action import COPY_FOLDER, WORKFLOWS, action_reference
from memgit.agents.setup.detection import (
    AGENTS,
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    OPENCLAW,
    AgentProfile,
    choose_agents,
    core_files,
    files_loaded,
    gemini_instruction_files,
    has_plugin,
    workspace_of,
)
from memgit.agents.setup.file_edits import UnmergeableError
from memgit.agents.sync.files import attribute_lines
from memgit.errors import InputError
from memgit.files import path_inside
from memgit.memory.config import CONFIG_FILE
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.text import TextFile, UnreadableError
from memgit.templates import SECTIONS, TEMPLATES, skills, versions

UNEDITABLE = (InputError, OSError, UnmergeableError, UnreadableError, UnicodeError)
"""The errors that mean that a file must be left alone."""
SERVER = {"command": "memgit", "args": ["mcp"]}
OPENCLAW_PLUGIN = ("index.js", "openclaw.plugin.json", "package.json")
_ALLOWED_TOOLS = ("recall", "why", "cite", "remember", "dream", "review")
"""As tools, `dream` only writes its branch and `review` only lists. `decide` answers for the owner."""
_ALLOWED_COMMANDS = ("recall", "why", "cite", "remember", "chat")
"""Other commands can run programs, push, or answer for the owner."""

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"

_USERS_POLICIES = "~/.gemini/policies"
_GEMINI_POLICY = ".gemini/policies/memgit.toml"
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_IMPORTS = {"memory": "MEMORY.md", "shared": "AGENTS.md"}

_FILE = (file_edits.with_whole_file, file_edits.without_whole_file)
_SECTION = (file_edits.with_section, file_edits.without_section)
_HOOK = (file_edits.with_hook, file_edits.without_hook)
_MEMBER = (file_edits.with_member, file_edits.without_member)
_TOML_SERVER = (file_edits.with_toml_server, file_edits.without_toml_server)


@dataclass(frozen=True)
class Addition:
    """One thing that `init` adds to one file."""

    part: str
    """instructions, loading, hooks, server, permissions or skills; "" for what serves no one agent."""
    path: str
    purpose: str
    edits: tuple[Callable[..., str], Callable[..., str]]
    """The functions that add it and remove it. Each takes the file's text, then `arguments`."""
    arguments: Sequence[object] = ()

    def merge(self, text: str) -> str:
        return self.edits[0](text, *self.arguments)

    def remove(self, text: str) -> str:
        return self.edits[1](text, *self.arguments)

    @property
    def key(self) -> str:
        """What identifies it: the same for two agents that share it."""
        return f"{self.path}\n{self.merge('')}"

    def is_as_written(self, root: Path) -> bool:
        """Return whether the file has it just as some release of memgit wrote it."""
        with suppress(*UNEDITABLE):
            data = content_of(path_inside(root, self.path)) or b""
            return edited(data, self.remove) != data
        return False

    def is_in_place(self, root: Path) -> bool:
        """Return whether the file has it, in any version, or something of the user's in its place."""
        with suppress(*UNEDITABLE):
            data = content_of(path_inside(root, self.path)) or b""
            return edited(data, self.merge) == data or edited(data, self.remove) != data
        return False


class Part(NamedTuple):
    """Something that an agent needs from memgit."""

    name: str
    """instructions, loading, hooks, server, permissions or skills."""
    path: str
    """Where `init` puts it."""
    supplier: str | None
    """`plugin`, `repository`, or None if it is missing."""


def parts_for(memory: Memory, agent: str) -> list[Part]:
    """Return what `init` or a plugin would give the agent, and whether each part is in place."""
    plugins = supplied_by_plugin(memory.listing, AGENTS[agent])
    parts: dict[str, Part] = {}
    for addition in for_agent(memory.listing, AGENTS[agent]):
        supplier = "repository" if addition.is_in_place(memory.repository.root) else None
        if addition.part in plugins:
            supplier = "plugin"
        if addition.part not in parts or (parts[addition.part].supplier and not supplier):
            parts[addition.part] = Part(addition.part, addition.path, supplier)
    return [*parts.values()]


def is_told_to_cite(memory: Memory) -> bool:
    """Return whether a detected agent has memgit's instructions, from `init` or a plugin."""
    parts = (part for agent in choose_agents(memory, ()) for part in parts_for(memory, agent.name))
    return any(part.name == "instructions" and part.supplier for part in parts)


def supplied_by_plugin(listing: Listing, agent: AgentProfile) -> tuple[str, ...]:
    """Return the names of the parts that the agent has from memgit's plugin."""
    if not has_plugin(workspace_of(listing), agent):
        return ()
    return ("hooks", "skills") if agent == OPENCLAW else ("instructions", "hooks", "server", "skills")


def for_phase_zero(listing: Listing, agent: AgentProfile) -> list[Addition]:
    """Return the additions of phase 0: only the instructions on how far to trust memory."""
    return _from_top(listing, _instructions(workspace_of(listing), agent, ["discipline"]))


def for_agent(listing: Listing, agent: AgentProfile) -> list[Addition]:
    """Return an agent's additions in phase 1, also those that a plugin supplies."""
    workspace = workspace_of(listing)
    server = "plugin_memgit_memgit" if has_plugin(workspace, agent) else "memgit"
    wanted = [*_instructions(workspace, agent, SECTIONS), *_index_import(listing, agent)]
    return _from_top(listing, [*wanted, *_connection(agent), *_permissions(agent, [server])])


def possible_for_agent(listing: Listing, agent: AgentProfile) -> list[Addition]:
    """Return all that `init` may have added for an agent, whatever the repository was like then."""
    files = ["AGENTS.md", "AGENTS.override.md", ".clinerules", ".clinerules/memgit.md"]
    own = {
        CLAUDE_CODE: _CLAUDE_FILES,
        GEMINI: ("GEMINI.md", *gemini_instruction_files(workspace_of(listing))),
    }
    additions = [_import(path, name) for path in own.get(agent, ()) for name in _IMPORTS]
    additions += [_section(path, name) for path in (*own.get(agent, ()), *files) for name in SECTIONS]
    additions += [*_connection(agent), *_permissions(agent, ["memgit", "plugin_memgit_memgit"])]
    return [addition for root in listing.layout.roots for addition in _from_top(listing, additions, root)]


def for_repository() -> Iterator[Addition]:
    """Yield the additions that serve no one agent: the pre-commit hook and the workflows."""
    edits = (file_edits.with_pre_commit_repo, file_edits.without_pre_commit_repo)
    texts = versions("pre-commit.yaml")
    yield Addition("", PRE_COMMIT_CONFIG, "check memory before each commit", edits, [texts])
    for workflow in sorted((TEMPLATES / "workflows").glob("*.yml")):
        yield _workflow(workflow.name)


def share_setting(listing: Listing) -> Addition:
    """Return the addition of `share_statements: true` to memgit's config."""
    root, nested = listing.repository.root, posixpath.join(listing.layout.home, CONFIG_FILE)
    path = nested if (root / nested).exists() and not (root / CONFIG_FILE).exists() else CONFIG_FILE
    edits = (file_edits.with_setting, file_edits.without_setting)
    return Addition("", path, "share statements through the inbox", edits, ["share_statements", True])


def merge_driver(memory: Memory) -> Addition:
    """Return the addition to .gitattributes that has git use memgit's merge driver."""
    edits = (partial(file_edits.with_block, lines=attribute_lines(memory)), file_edits.without_block)
    return Addition("", ".gitattributes", "merge memory entry by entry", edits)


def every_addition(memory: Memory, agents: Iterable[AgentProfile]) -> list[Addition]:
    """Return all that `init` may have added for these agents, and for the repository as a whole."""
    own = [addition for agent in agents for addition in possible_for_agent(memory.listing, agent)]
    shared = (*for_repository(), share_setting(memory.listing), merge_driver(memory))
    return [*{addition.key: addition for addition in (*own, *shared)}.values()]


def edited(data: bytes, change: Callable[[str], str]) -> bytes:
    """Apply `change` to the text of `data`, in its encoding and line ends. Other lines keep their bytes."""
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
    """Return a file's bytes, or None if it does not exist, as when a file stands where its folder would."""
    return path.read_bytes() if path.exists() else None


def _from_top(listing: Listing, additions: Iterable[Addition], root: str | None = None) -> list[Addition]:
    """Return `additions` with paths from the repository's top, instead of from the workspace `root`."""
    root = listing.layout.home if root is None else root
    return [replace(a, path=posixpath.normpath(posixpath.join(root, a.path))) for a in additions]


def _instructions(workspace: Path, agent: AgentProfile, sections: Iterable[str]) -> Iterator[Addition]:
    """Yield memgit's `sections` for each instruction file that needs them."""
    paths, has_shared = [_instruction_file(workspace, agent)], (workspace / "AGENTS.md").exists()
    if agent == CLAUDE_CODE and has_shared and not (workspace / paths[0]).exists():
        # Claude Code reads AGENTS.md only while there is no CLAUDE.md.
        yield _import(paths.pop(), "shared")
    elif _also_loads_shared(workspace, agent, workspace / paths[0]):
        paths.pop()
    if has_shared or not paths:
        paths.append("AGENTS.md")
    if (workspace / ".clinerules").exists():
        paths.append(".clinerules/memgit.md" if (workspace / ".clinerules").is_dir() else ".clinerules")
    yield from (_section(path, name) for path in dict.fromkeys(paths) for name in sections)


def _instruction_file(workspace: Path, agent: AgentProfile) -> str:
    if agent == GEMINI:
        names = gemini_instruction_files(workspace)
        return "GEMINI.md" if "GEMINI.md" in names else names[0]
    choices = {CLAUDE_CODE: _CLAUDE_FILES, CODEX: ("AGENTS.override.md",)}.get(agent, ())
    return next((name for name in choices if (workspace / name).is_file()), agent.instructions)


def _also_loads_shared(workspace: Path, agent: AgentProfile, own_file: Path) -> bool:
    """Return whether the agent loads AGENTS.md besides its own instruction file."""
    if agent == GEMINI and "AGENTS.md" in gemini_instruction_files(workspace):
        return True
    can_import = agent in (CLAUDE_CODE, GEMINI) and own_file.is_file()
    return can_import and bool(re.search(rb"(?<!\S)@(?:\.\.?/)?AGENTS\.md", own_file.read_bytes()))


def _index_import(listing: Listing, agent: AgentProfile) -> Iterator[Addition]:
    """Yield an import of MEMORY.md, if the agent can follow one and does not load the file yet.

    Unlike the briefing, an import brings the whole file, and reaches subagents.
    """
    workspace, index = workspace_of(listing), posixpath.join(listing.layout.home, "MEMORY.md")
    unread = set(core_files(listing, workspace)) - files_loaded(listing, agent.name, workspace)
    if agent in (CLAUDE_CODE, GEMINI) and listing.layout.real(index) in unread:
        yield _import(_instruction_file(workspace, agent), "memory")


def _connection(agent: AgentProfile) -> Iterator[Addition]:
    """Yield the agent's hooks, MCP server and skills."""
    if agent.hook_settings:
        for event, hook in hook_settings(agent.name).items():
            yield Addition("hooks", agent.hook_settings, "hooks that recall and ingest", _HOOK, [event, hook])
    if agent.mcp_settings.endswith(".toml"):
        yield Addition("server", agent.mcp_settings, "the MCP server", _TOML_SERVER, [SERVER])
    elif agent.mcp_settings:
        keys = ["mcpServers", "memgit"]
        yield Addition("server", agent.mcp_settings, "the MCP server", _MEMBER, [keys, SERVER])
    if agent == OPENCLAW:
        for name in OPENCLAW_PLUGIN:
            path, texts = f".openclaw/extensions/memgit/{name}", versions(f"openclaw/{name}")
            yield Addition("hooks", path, "a plugin that recalls and ingests", _FILE, [texts])
        yield Addition("skills", "skills/memgit/SKILL.md", "an OpenClaw skill", _FILE, [versions("skill.md")])
    if agent.skills:
        for name in skills():
            yield Addition("skills", f"{agent.skills}/{name}", "a skill", _FILE, [versions(name)])


def _permissions(agent: AgentProfile, servers: Sequence[str]) -> Iterator[Addition]:
    """Yield the rules that allow memgit's own tools. Codex and OpenClaw need none."""
    purpose = "allow memgit's own tools"
    if agent == CLAUDE_CODE:
        tools = [f"mcp__{server}__{name}" for server in servers for name in _ALLOWED_TOOLS]
        edits, keys = (file_edits.with_item, file_edits.without_item), ["permissions", "allow"]
        for rule in (*tools, *(f"Bash(memgit {name} *)" for name in _ALLOWED_COMMANDS)):
            yield Addition("permissions", agent.hook_settings, purpose, edits, [keys, rule])
    if agent == GEMINI:
        # Under `tools.allowed`, one shell command would forbid all others, so a policy file allows them.
        yield Addition("permissions", _GEMINI_POLICY, purpose, _FILE, [[_gemini_policy()]])
        yield Addition("permissions", agent.hook_settings, purpose, (_with_policy, _without_policy))


def _with_policy(settings: str) -> str:
    """Add memgit's policy to Gemini's `policyPaths`, which hides the user's own unless it names them."""
    settings = file_edits.with_member(settings, ["policyPaths"], [_USERS_POLICIES])
    return file_edits.with_item(settings, ["policyPaths"], _GEMINI_POLICY)


def _without_policy(settings: str) -> str:
    without = file_edits.without_item(settings, ["policyPaths"], _GEMINI_POLICY)
    if without == settings:
        return settings
    return file_edits.without_member(without, ["policyPaths"], [_USERS_POLICIES])


def _gemini_policy() -> str:
    allow = 'decision = "allow"\npriority = 0\n'
    tools = [f'[[rule]]\nmcpName = "memgit"\ntoolName = "{name}"\n{allow}' for name in _ALLOWED_TOOLS]
    prefixes = json.dumps([f"memgit {name}" for name in _ALLOWED_COMMANDS])
    commands = f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\n{allow}'
    return "\n".join([*tools, commands])


def _section(path: str, name: str) -> Addition:
    return Addition("instructions", path, SECTIONS[name], _SECTION, [name, versions(f"{name}.md")])


def _import(path: str, name: str) -> Addition:
    target = "../" * path.count("/") + _IMPORTS[name]
    return Addition("loading", path, f"load {_IMPORTS[name]}", _SECTION, [name, [f"@{target}\n"]])


def _workflow(name: str) -> Addition:
    reference, texts = action_reference(), versions(f"workflows/{name}")

    def merge(text: str) -> str:
        if not text or text in texts[1:]:
            return texts[0].replace(f"./{COPY_FOLDER}", reference)
        return file_edits.with_action(text, reference)

    remove = partial(file_edits.without_workflow, versions=texts)
    return Addition("", f"{WORKFLOWS}/{name}", "a GitHub workflow", (merge, remove))
