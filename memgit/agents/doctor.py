"""`doctor`: checks that each agent, the model and the nightly workflow are connected and really work."""

import json
import os
import posixpath
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from memgit.agents.briefing import files_in_briefing
from memgit.agents.hooks import EVENTS, last_fired
from memgit.agents.setup import action
from memgit.agents.setup.action import WORKFLOWS
from memgit.agents.setup.additions import Part, parts_for
from memgit.agents.setup.detection import (
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    OPENCLAW,
    AgentProfile,
    choose_agents,
    core_files,
    files_loaded,
    workspace_of,
)
from memgit.agents.setup.own_memory import own_memory
from memgit.errors import MemgitError
from memgit.github.client import GitHub, connect
from memgit.judge.asking import proposals_in
from memgit.judge.models.command import Agent, Command
from memgit.judge.models.settings import choose_model
from memgit.language.secrets import redact
from memgit.memory.agents import AGENTS, MEMORY_FOLDERS
from memgit.memory.document import Document
from memgit.memory.memory import Memory
from memgit.memory.records import is_inbox_ignored
from memgit.memory.snapshot import WorkingTree
from memgit.memory.text import YamlError, load_yaml
from memgit.messages import counted, shortened_list
from memgit.repo.repository import Repository
from memgit.sources.ingest import last_prompt
from memgit.sources.transcripts.records import Record, blocks, object_at, text_at

State = Literal["ok", "off", "warning", "problem"]
"""`off` is not set up and need not be. A `warning` works in part, or could not be checked."""

_SERVER_SECONDS, _MODEL_SECONDS = 30, 120
_INITIALIZE_REQUEST = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "doctor", "version": "1"},
    },
}
# It holds no memory, and no answer that a command could pass with by echoing it.
_TEST_PROMPT = "This is a test. Print only a JSON object whose one key, proposals, holds an empty list.\n"

_TRANSCRIPT_LAG = timedelta(minutes=1)
"""How long after its hook a prompt may be written to the transcript."""
_HOOK_REMEDIES = {
    CLAUDE_CODE: "Start it here and trust the folder. Look under /hooks, and for `disableAllHooks`.",
    CODEX: "In Codex, trust this project, and then memgit's hooks under /hooks, again after each edit.",
    GEMINI: "Start it in this folder and trust the folder. Then look under /hooks for one that is disabled.",
    OPENCLAW: "Run the `openclaw` commands that `memgit init` prints, and restart the gateway.",
}

_WRITE_PERMISSIONS = ("contents", "pull-requests")
_ACTIONS_SETTINGS = "On GitHub, under Settings > Actions > General,"
_ALLOW_PULLS = f'{_ACTIONS_SETTINGS} switch on "Allow GitHub Actions to create and approve pull requests".'


@dataclass(frozen=True)
class Check:
    """The result of one check, with the remedy if it is not ok."""

    name: str
    state: State
    message: str
    remedy: str = ""
    agent: str | None = None
    """None if it concerns the repository as a whole."""


@dataclass(frozen=True)
class Diagnosis:
    checks: tuple[Check, ...]

    @property
    def problems(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.state == "problem")

    def as_json(self) -> dict[str, object]:
        return {"ok": not self.problems, "checks": [asdict(check) for check in self.checks]}


@dataclass(frozen=True)
class _DreamStep:
    """A workflow's step that dreams, with its job and workflow."""

    path: str
    workflow: Record
    job: Record
    step: Record

    @property
    def has_own_token(self) -> bool:
        token = text_at(self.step, "with", "token") or text_at(self.step, "env", "GITHUB_TOKEN")
        return bool(token) and not any(usual in token for usual in ("github.token", "secrets.GITHUB_TOKEN"))

    @property
    def files(self) -> list[str]:
        """The files of the repository that a run needs."""
        uses = text_at(self.step, "uses")
        if posixpath.normpath(uses) == action.COPY_FOLDER:
            return [self.path, *action.COPIED_PATHS]
        return [self.path]


def diagnose(repository: Repository, agents: Sequence[str] = (), *, offline: bool = False) -> Diagnosis:
    """Run every check, for `agents` or the detected ones. It changes nothing.

    If `offline`, neither the model nor GitHub is asked.
    """
    memory = Memory(WorkingTree(repository))
    memory.listing.require_files()
    own = [
        replace(check, agent=agent.name)
        for agent in choose_agents(memory, agents)
        for check in _check_agent(memory, agent)
    ]
    shared = (
        _check_command(repository),
        _check_tracking(memory),
        _check_model(repository, offline),
        *_check_workflows(repository, offline=offline),
    )
    return Diagnosis((*own, *shared))


def _check_agent(memory: Memory, agent: AgentProfile) -> Iterator[Check]:
    parts = {part.name: part for part in parts_for(memory, agent.name)}
    workspace = workspace_of(memory.listing)
    hooks = _check_hooks(memory, agent, parts.pop("hooks", None))
    yield _check_setup(agent, [*parts.values()])
    yield hooks
    yield _check_loaded(memory, agent, workspace, hooks)
    yield _check_inside(memory, agent, workspace)


def _check_setup(agent: AgentProfile, parts: list[Part]) -> Check:
    """Check that all that `init` adds for the agent is in place."""
    if missing := [part for part in parts if not part.supplier]:
        is_vital = any(part.name in ("instructions", "server") for part in missing)
        message = f"Missing: {', '.join(f'{part.name} ({part.path})' for part in missing)}."
        return Check("setup", "problem" if is_vital else "warning", message, _init_remedy(agent))
    names = (part.name + " (by the plugin)" * (part.supplier == "plugin") for part in parts)
    return Check("setup", "ok", f"In place: {', '.join(names)}.")


def _check_hooks(memory: Memory, agent: AgentProfile, part: Part | None) -> Check:
    """Check that the hooks fire. A prompt in a transcript after their last firing shows they do not."""
    repository = memory.repository
    if not part:
        return Check("hooks", "off", "memgit has none for this agent, which must recall by itself.")
    if not part.supplier:
        return Check("hooks", "problem", f"They are missing from {part.path}.", _init_remedy(agent))
    fired, settings = last_fired(repository, agent.name), repository.root / part.path
    # A conversation from before the hooks were set up proves nothing.
    set_up = (
        datetime.fromtimestamp(settings.stat().st_mtime).astimezone()
        if part.supplier == "repository"
        else None
    )
    since = max(filter(None, (fired and fired + _TRANSCRIPT_LAG, set_up)), default=None)
    missed = last_prompt(repository.root, agent.name, since) if since else None
    history = f"last fired on {fired:%Y-%m-%d at %H:%M}" if fired else "have never fired"
    if missed:
        message = f"They {history}, but you wrote to the agent on {missed.astimezone():%Y-%m-%d at %H:%M}."
        return Check("hooks", "problem", message, _HOOK_REMEDIES[agent])
    if not fired:
        remedy = f"{_HOOK_REMEDIES[agent]} Send it one message, and run this again."
        return Check("hooks", "warning", f"They are set up, but {history} here.", remedy)
    return Check("hooks", "ok", f"They {history}.")


def _check_loaded(memory: Memory, agent: AgentProfile, workspace: Path, hooks: Check) -> Check:
    """Check that the core memory files reach the agent whole, by its own loading or the briefing."""
    listing = memory.listing
    loaded, core = files_loaded(listing, agent.name, workspace), core_files(listing, workspace)
    documents = [memory.documents[path] for path in sorted(loaded & memory.documents.keys())]
    has_briefing = "SessionStart" in EVENTS.get(agent.name, ())
    briefed = files_in_briefing(listing, agent.name, workspace) if has_briefing else {}
    if briefed and hooks.state == "problem":
        message = f"It does not get {', '.join(briefed)}, where a dream writes, without its hooks."
        return Check("loaded", "problem", message, hooks.remedy)
    loaded_text = "\n".join(document.text for document in documents)
    unread = [path for path in core if path not in loaded and posixpath.basename(path) not in loaded_text]
    if unread and not has_briefing:
        message = (
            f"It does not load {', '.join(unread)} by itself, and only recalls what a dream writes there."
        )
        return Check("loaded", "warning", message, f"Tell it in {agent.instructions} to read that first.")
    cut = [document.path for document in documents if _is_over_budget(memory, document, agent)]
    if cut := cut + [path for path, is_whole in briefed.items() if not is_whole]:
        remedy = "Move sections to other files, and link to them. `memgit status` shows the budgets."
        return Check("loaded", "warning", f"It gets only a part of {', '.join(cut)}.", remedy)
    if not (loaded or briefed):
        return Check("loaded", "problem", "It loads no memory file here.", _init_remedy(agent))
    ways = [f"It loads {', '.join(sorted(loaded))}."] if loaded else []
    if briefed:
        ways.append(f"A hook hands it {', '.join(briefed)}{', once it fires' * (hooks.state != 'ok')}.")
        return Check("loaded", hooks.state, " ".join(ways), hooks.remedy)
    return Check("loaded", "ok", ways[0])


def _is_over_budget(memory: Memory, document: Document, agent: AgentProfile) -> bool:
    """Return whether a file exceeds this agent's limit or the config's. Other agents' do not count."""
    usage, titles = memory.usage(document), {row.title: row.name for row in AGENTS}
    return bool(usage and usage.is_over and titles.get(usage.agent, agent.name) == agent.name)


def _check_inside(memory: Memory, agent: AgentProfile, workspace: Path) -> Check:
    """Check that the agent's memory lies inside the repository, where memgit can see it."""
    root = memory.repository.root
    for place in (workspace / name for name in (agent.instructions, "MEMORY.md", *MEMORY_FOLDERS)):
        if place.exists() and not place.resolve().is_relative_to(root):
            message = f"{place.relative_to(root).as_posix()} is a link that leads out of the repository."
            return Check("inside", "problem", message, "Move it in, and let the link point the other way.")
    own, remedy = own_memory(workspace, agent.name), f"Run `memgit init --agent {agent.name} --own-memory`."
    if own and not own.folder.resolve().is_relative_to(root):
        message = f"It keeps its own notes in {own.folder}, where memgit cannot see them"
        count = counted(len(own.notes), "file") if own.notes else "none yet"
        return Check("inside", "warning", f"{message} ({count}). Bringing them in is your choice.", remedy)
    if own and own.is_kept_from_git:
        message = f"Its own notes go to {own.place}/, where recall sees them and git does not."
        return Check("inside", "warning", message, remedy)
    if own:
        folder = own.folder.resolve().relative_to(root).as_posix()
        return Check("inside", "ok", f"Its own notes go to {folder}/.")
    return Check("inside", "ok", "memgit knows of no memory of its own outside the repository.")


def _init_remedy(agent: AgentProfile) -> str:
    return f"Run `memgit init --agent {agent.name}`."


def _check_command(repository: Repository) -> Check:
    """Check that the `memgit` on the PATH, which hooks and MCP clients run, starts as a server."""
    if not (program := shutil.which("memgit")):
        message = "`memgit` is not on the PATH, where hooks and MCP clients look for it."
        return Check("command", "problem", message, "Add its folder to the PATH, and restart the agent.")
    try:
        reply = subprocess.run(
            [program, "mcp"],
            input=json.dumps(_INITIALIZE_REQUEST).encode() + b"\n",
            cwd=repository.root,
            capture_output=True,
            timeout=_SERVER_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        reply = b""
    if b'"serverInfo"' in reply:
        return Check("command", "ok", f"{program} starts, and answers as an MCP server.")
    message = f"{program} does not answer as an MCP server."
    return Check("command", "problem", message, "Run `memgit mcp` to see why, or install memgit again.")


def _check_tracking(memory: Memory) -> Check:
    """Check that git has the curated memory and the inbox."""
    repository = memory.repository
    if not repository.find("HEAD"):
        return Check("git", "problem", "Nothing is committed, so no dream can run.", "Commit the memory.")
    if is_inbox_ignored(repository):
        message = "git ignores .memgit/inbox/, so no citation reaches a dream."
        return Check("git", "problem", message, "Take it out of .gitignore.")
    if ignored := repository.ignored(
        p for p, document in memory.documents.items() if document.kind.is_curated
    ):
        message = f"git ignores {shortened_list(sorted(ignored))}, so no dream tends that."
        return Check("git", "warning", message, "Unless it is private, stop ignoring it and commit it.")
    return Check("git", "ok", "git ignores no curated memory, nor the inbox.")


def _check_model(repository: Repository, offline: bool) -> Check:
    """Check that the model answers a test prompt."""
    try:
        if not (model := choose_model(repository=repository)):
            remedy = "Ask your agent to dream in the chat, or run `memgit init --dream-agent NAME`."
            return Check("model", "off", "None is set here, so `memgit dream` has only its rules.", remedy)
        if offline:
            return Check("model", "warning", "One is set, and was not asked.", "Leave out --offline.")
        if isinstance(model, Agent | Command):
            model = replace(model, timeout=_MODEL_SECONDS)
        proposals_in(model(_TEST_PROMPT))
    except MemgitError as error:
        remedy = "Correct that, or choose another model, as with `memgit init --dream-agent NAME`."
        return Check("model", "problem", f"It gave no answer: {redact(str(error))}", remedy)
    return Check("model", "ok", f"A test prompt was answered by {model}.")


def _check_workflows(repository: Repository, *, offline: bool) -> Iterator[Check]:
    """Check each workflow that dreams: its file, then that it is pushed, then what GitHub says."""
    checks = []
    for path, file in action.workflow_files(repository.root).items():
        text = file.read_text("utf-8-sig", errors="replace")
        try:
            dream_step = next(_dream_steps(path, load_yaml(text)), None)
        except YamlError as error:
            if "memgit" in text:
                checks.append(_problem(f"{path}:{error.line} cannot be read: {error}.", "Correct the YAML."))
            continue
        if dream_step:
            fault = _check_file(repository, dream_step) or _check_pushed(repository, dream_step)
            checks.append(fault or _check_on_github(repository, dream_step, offline))
    remedy = "For a nightly pull request on GitHub, run `memgit init`."
    yield from checks or [Check("workflow", "off", f"Nothing in {WORKFLOWS}/ dreams.", remedy)]


def _dream_steps(path: str, workflow: object) -> Iterator[_DreamStep]:
    if not isinstance(workflow, dict):
        return
    jobs = object_at(workflow, "jobs")
    for job in (object_at(jobs, name) for name in jobs):
        for step in blocks(job.get("steps")):
            source, script = text_at(step, "uses").partition("@")[0], text_at(step, "run")
            is_ours = "memgit" in source.lower() or source == action.action_reference().partition("@")[0]
            by_action = is_ours and text_at(step, "with", "mode") in ("", "dream")
            if by_action or all(word in script for word in ("memgit", " dream", " --pr")):
                yield _DreamStep(path, workflow, job, step)


def _check_file(repository: Repository, dream_step: _DreamStep) -> Check | None:
    """Return the first fault in the workflow's files, permissions and schedule, if there is one."""
    path, workflow = dream_step.path, dream_step.workflow
    if missing := [file for file in dream_step.files if not (repository.root / file).is_file()]:
        return _problem(f"{path} needs {missing[0]}, which is missing.", "Run `memgit init`.")
    granted = dream_step.job.get("permissions", workflow.get("permissions"))
    lacking = [
        name for name in _WRITE_PERMISSIONS if not isinstance(granted, dict) or granted.get(name) != "write"
    ]
    if lacking and granted != "write-all" and not dream_step.has_own_token:
        remedy = f"Give the job {' and '.join(f'`{name}: write`' for name in lacking)} under `permissions`."
        if granted is None:
            return _warning(f"{path} sets no permissions, and GitHub's default is to read only.", remedy)
        return _problem(f"{path} may not push a branch and open a pull request.", remedy)
    triggers = {str(key): value for key, value in workflow.items()}
    # YAML 1.1 reads the key `on` as true.
    if not any(object_at(triggers, key).get("schedule") for key in ("on", "True")):
        return _warning(f"{path} has no schedule, so it never runs by itself.", "Add `schedule` under `on`.")
    return None


def _check_pushed(repository: Repository, dream_step: _DreamStep) -> Check | None:
    """Return a fault unless the workflow was on origin's default branch at the last fetch.

    GitHub schedules only what is on that branch.
    """
    if "origin" not in repository.text("remote").split():
        remedy = "Push the repository to GitHub. Or dream locally, and delete the workflow."
        return _warning(f"{dream_step.path} cannot run: there is no remote called origin.", remedy)
    names = (f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master"))
    tip = next(filter(None, map(repository.find, names)), None)
    pushed = repository.fields("ls-tree", "-z", "--name-only", tip, "--", *dream_step.files) if tip else []
    if unpushed := [file for file in dream_step.files if file not in pushed]:
        remedy = (
            "Commit and push it, or delete the workflow if you dream locally. "
            "If it is there already: git fetch && git remote set-head origin -a"
        )
        return _problem(f"{unpushed[0]} is not on origin's default branch.", remedy)
    return None


def _check_on_github(repository: Repository, dream_step: _DreamStep, offline: bool) -> Check:
    sound = f"{dream_step.path} is sound and pushed"
    if offline or not os.environ.get("GITHUB_TOKEN"):
        remedy = "To check its settings and last run: GITHUB_TOKEN=$(gh auth token) memgit doctor"
        return _warning(f"{sound}, but GitHub was not asked.", remedy)
    try:
        with connect(repository) as (_, github):
            return _ask_github(github, dream_step)
    except MemgitError as error:
        return _warning(f"{sound}, but GitHub could not tell more. {error}", "Correct that, and try again.")


def _ask_github(github: GitHub, dream_step: _DreamStep) -> Check:
    """Check the repository's settings for Actions, and the workflow's state and last run."""
    path = dream_step.path
    if github.actions_setting("permissions", "enabled") is False:
        return _problem("Actions are switched off for this repository.", f"{_ACTIONS_SETTINGS} allow them.")
    facts = github.workflow(posixpath.basename(path))
    if facts.state != "active":
        return _problem(f"GitHub has {path} as {facts.state}.", "Enable it in the repository's Actions tab.")
    may_open_pulls = github.actions_setting("permissions/workflow", "can_approve_pull_request_reviews")
    if may_open_pulls is False and not dream_step.has_own_token:
        return _problem("Actions may not open pull requests in this repository.", _ALLOW_PULLS)
    if not facts.last_outcome:
        return _warning(f"{path} is active, and has not run yet.", "Run it once from the Actions tab.")
    if facts.last_outcome != "success":
        return _problem(f"The last run of {path} ended in {facts.last_outcome}.", f"Read {facts.last_url}")
    return Check("workflow", "ok", f"{path} is active, and its last run succeeded.")


def _problem(message: str, remedy: str) -> Check:
    return Check("workflow", "problem", message, remedy)


def _warning(message: str, remedy: str) -> Check:
    return Check("workflow", "warning", message, remedy)
