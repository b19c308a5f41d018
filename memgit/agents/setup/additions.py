"""What `init` can add to a repository, piece by piece, each with the way to take it out again."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from memgit.agents.briefing import SECTIONS, core_files
from memgit.agents.hooks import hook_settings
from memgit.agents.setup import file_edits as merging
from memgit.agents.setup.action import COPY, action_reference
from memgit.agents.setup.detection import (
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    OPENCLAW,
    AgentProfile,
    files_loaded,
    gemini_instruction_files,
    has_plugin,
)
from memgit.agents.sync.files import attribute_lines
from memgit.agents.templates import TEMPLATES, skills, versions
from memgit.memory.config import CONFIG_FILE
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory

WORKFLOWS = ".github/workflows"
SERVER = {"command": "memgit", "args": ["mcp"]}
OPENCLAW_PLUGIN = ("index.js", "openclaw.plugin.json", "package.json")
ALLOWED_TOOLS = ("recall", "why", "cite", "remember", "dream", "review")
"""As tools, `dream` only writes its branch and `review` only lists. `decide` answers for the owner."""
ALLOWED_COMMANDS = ("recall", "why", "cite", "remember", "chat")
"""Other commands can run programs, push, or answer for the owner."""

_ALLOWING = "allow memgit's own tools"
_USERS_POLICIES = "~/.gemini/policies"
_GEMINI_POLICY = ".gemini/policies/memgit.toml"
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_IMPORTS = {"memory": "MEMORY.md", "shared": "AGENTS.md"}


@dataclass(frozen=True)
class Addition:
    part: str
    """instructions, loading, hooks, server, permissions or skills; "" for what serves no one agent."""
    path: str
    purpose: str
    merge: Callable[[str], str]
    """From the file's text to its new text."""
    remove: Callable[[str], str]

    @property
    def key(self) -> str:
        """The same for two agents that share it."""
        return f"{self.path}\n{self.merge('')}"


def supplied_by_plugin(listing: Listing, agent: AgentProfile) -> tuple[str, ...]:
    """The parts that the agent has from memgit's plugin."""
    if not has_plugin(_workspace(listing), agent):
        return ()
    return ("hooks", "skills") if agent == OPENCLAW else ("instructions", "hooks", "server", "skills")


def discipline(listing: Listing, agent: AgentProfile) -> list[Addition]:
    """Phase 0."""
    return _placed(listing, _instructions(_workspace(listing), agent, ["discipline"]))


def for_agent(listing: Listing, agent: AgentProfile) -> list[Addition]:
    """Phase 1, whether or not a plugin supplies some of it."""
    workspace = _workspace(listing)
    server = "plugin_memgit_memgit" if has_plugin(workspace, agent) else "memgit"
    wanted = [*_instructions(workspace, agent, SECTIONS), *_loading(listing, agent)]
    return _placed(listing, [*wanted, *_connection(agent), *_permissions(agent, [server])])


def possible_for_agent(listing: Listing, agent: AgentProfile) -> list[Addition]:
    """All that `init` may have added for it, whatever the repository was like then."""
    files = ["AGENTS.md", "AGENTS.override.md", ".clinerules", ".clinerules/memgit.md"]
    own = {CLAUDE_CODE: _CLAUDE_FILES, GEMINI: ("GEMINI.md", *gemini_instruction_files(_workspace(listing)))}
    additions = [_import(path, name) for path in own.get(agent, ()) for name in _IMPORTS]
    additions += [_section(path, name) for path in (*own.get(agent, ()), *files) for name in SECTIONS]
    additions += [*_connection(agent), *_permissions(agent, ["memgit", "plugin_memgit_memgit"])]
    return [addition for root in listing.layout.roots for addition in _placed(listing, additions, root)]


def for_repository() -> Iterator[Addition]:
    edits = _edits(merging.with_pre_commit_repo, merging.without_pre_commit_repo, versions("pre-commit.yaml"))
    yield Addition("", ".pre-commit-config.yaml", "check memory before each commit", *edits)
    for workflow in sorted((TEMPLATES / "workflows").glob("*.yml")):
        yield _workflow(workflow.name)


def sharing(listing: Listing) -> Addition:
    root, nested = listing.repository.root, posixpath.join(listing.layout.home, CONFIG_FILE)
    return Addition(
        "",
        nested if (root / nested).exists() and not (root / CONFIG_FILE).exists() else CONFIG_FILE,
        "share statements through the inbox",
        partial(merging.with_setting, key="share_statements", value=True),
        partial(merging.without_line, line="share_statements: true"),
    )


def merge_driver(memory: Memory) -> Addition:
    return Addition(
        "",
        ".gitattributes",
        "merge memory entry by entry",
        partial(merging.with_block, lines=attribute_lines(memory)),
        merging.without_block,
    )


def _workspace(listing: Listing) -> Path:
    return listing.repository.root / listing.layout.home


def _placed(listing: Listing, additions: Iterable[Addition], root: str | None = None) -> list[Addition]:
    """With paths from the repository's top rather than from the workspace."""
    root = listing.layout.home if root is None else root
    return [replace(a, path=posixpath.normpath(posixpath.join(root, a.path))) for a in additions]


def _instructions(workspace: Path, agent: AgentProfile, sections: Iterable[str]) -> Iterator[Addition]:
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
    if agent == GEMINI and "AGENTS.md" in gemini_instruction_files(workspace):
        return True
    can_import = agent in (CLAUDE_CODE, GEMINI) and own_file.is_file()
    return can_import and bool(re.search(rb"(?<!\S)@(?:\.\.?/)?AGENTS\.md", own_file.read_bytes()))


def _loading(listing: Listing, agent: AgentProfile) -> Iterator[Addition]:
    """An import brings the whole index, and reaches subagents. Without one, a hook hands it over."""
    workspace, index = _workspace(listing), posixpath.join(listing.layout.home, "MEMORY.md")
    unread = set(core_files(listing, workspace)) - files_loaded(listing, agent.name, workspace)
    if agent in (CLAUDE_CODE, GEMINI) and listing.layout.real(index) in unread:
        yield _import(_instruction_file(workspace, agent), "memory")


def _connection(agent: AgentProfile) -> Iterator[Addition]:
    for event, hook in hook_settings(agent.name).items() if agent.hook_settings else ():
        edits = _edits(merging.with_hook, merging.without_hook, event, hook)
        yield Addition("hooks", agent.hook_settings, "hooks that recall and ingest", *edits)
    if agent.mcp_settings.endswith(".toml"):
        edits = _edits(merging.with_toml_server, merging.without_toml_server, SERVER)
        yield Addition("server", agent.mcp_settings, "the MCP server", *edits)
    elif agent.mcp_settings:
        edits = _edits(merging.with_member, merging.without_member, ("mcpServers", "memgit"), SERVER)
        yield Addition("server", agent.mcp_settings, "the MCP server", *edits)
    if agent == OPENCLAW:
        for name in OPENCLAW_PLUGIN:
            path = f".openclaw/extensions/memgit/{name}"
            yield _file("hooks", path, "a plugin that recalls and ingests", versions(f"openclaw/{name}"))
        yield _file("skills", "skills/memgit/SKILL.md", "an OpenClaw skill", versions("skill.md"))
    for name in skills() if agent.skills else ():
        yield _file("skills", f"{agent.skills}/{name}", "a skill", versions(name))


def _permissions(agent: AgentProfile, servers: Sequence[str]) -> Iterator[Addition]:
    """Codex and OpenClaw ask for none."""
    if agent == CLAUDE_CODE:
        tools = [f"mcp__{server}__{name}" for server in servers for name in ALLOWED_TOOLS]
        for rule in (*tools, *(f"Bash(memgit {name} *)" for name in ALLOWED_COMMANDS)):
            edits = _edits(merging.with_item, merging.without_item, ("permissions", "allow"), rule)
            yield Addition("permissions", agent.hook_settings, _ALLOWING, *edits)
    if agent == GEMINI:
        # Under `tools.allowed`, one shell command would forbid all others, so a policy file allows them.
        yield _file("permissions", _GEMINI_POLICY, _ALLOWING, [_gemini_policy()])
        yield Addition("permissions", agent.hook_settings, _ALLOWING, _with_policy, _without_policy)


def _with_policy(settings: str) -> str:
    """`policyPaths` takes the place of the user's own policies, unless it names them too."""
    settings = merging.with_member(settings, ["policyPaths"], [_USERS_POLICIES])
    return merging.with_item(settings, ["policyPaths"], _GEMINI_POLICY)


def _without_policy(settings: str) -> str:
    without = merging.without_item(settings, ["policyPaths"], _GEMINI_POLICY)
    return (
        merging.without_member(without, ["policyPaths"], [_USERS_POLICIES])
        if without != settings
        else settings
    )


def _gemini_policy() -> str:
    allow = 'decision = "allow"\npriority = 0\n'
    tools = [f'[[rule]]\nmcpName = "memgit"\ntoolName = "{name}"\n{allow}' for name in ALLOWED_TOOLS]
    prefixes = json.dumps([f"memgit {name}" for name in ALLOWED_COMMANDS])
    return "\n".join(
        [*tools, f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\n{allow}']
    )


def _section(path: str, name: str) -> Addition:
    return _marked("instructions", path, SECTIONS[name], name, versions(f"{name}.md"))


def _import(path: str, name: str) -> Addition:
    target = "../" * path.count("/") + _IMPORTS[name]
    return _marked("loading", path, f"load {_IMPORTS[name]}", name, [f"@{target}\n"])


def _marked(part: str, path: str, purpose: str, name: str, texts: Sequence[str]) -> Addition:
    return Addition(part, path, purpose, *_edits(merging.with_section, merging.without_section, name, texts))


def _edits(
    merge: Callable[..., str], remove: Callable[..., str], *what: object
) -> tuple[Callable[[str], str], Callable[[str], str]]:
    """A pair of `merging`'s functions, given all but the file's text."""
    return lambda text: merge(text, *what), lambda text: remove(text, *what)


def _file(part: str, path: str, purpose: str, texts: Sequence[str]) -> Addition:
    """One that is all memgit's, until the user edits it."""
    return Addition(
        part,
        path,
        purpose,
        lambda text: texts[0] if not text or text in texts else text,
        lambda text: "" if text in texts else text,
    )


def _workflow(name: str) -> Addition:
    reference, texts = action_reference(), versions(f"workflows/{name}")

    def merge(text: str) -> str:
        if not text or text in texts[1:]:
            return texts[0].replace(f"./{COPY}", reference)
        return merging.with_action(text, reference)

    remove = partial(merging.without_workflow, versions=texts)
    return Addition("", f"{WORKFLOWS}/{name}", "a GitHub workflow", merge, remove)
