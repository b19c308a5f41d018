"""`init --undo`: takes out what `init` added, wherever it is still as memgit wrote it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from memgit.agents.setup import action, additions
from memgit.agents.setup.additions import (
    PRE_COMMIT_CONFIG,
    UNEDITABLE,
    Addition,
    content_of,
    edited,
    every_addition,
)
from memgit.agents.setup.detection import (
    AGENTS,
    OPENCLAW,
    OTHER,
    AgentProfile,
    choose_agents,
    has_plugin,
    workspace_of,
)
from memgit.agents.setup.own_memory import OwnMemory, move_back, own_memory
from memgit.agents.setup.plan import Edit, InitState, uses_action_copy, write_edits
from memgit.agents.sync.files import uninstall_driver
from memgit.dream.branch import BRANCH
from memgit.errors import MemgitError
from memgit.files import path_inside
from memgit.judge.models.settings import forget_agent
from memgit.memory.memory import Memory
from memgit.messages import warn
from memgit.repo.repository import Repository

_VERSIONS_TO_TRY = 20


@dataclass(frozen=True)
class UndoPlan:
    """What `init --undo` would change, and the steps that are left to the user."""

    changes: tuple[Edit, ...]
    own_memories: tuple[OwnMemory, ...]
    """The agents' notes that go back to the agent's usual folder."""
    git_hooks: tuple[Path, ...]
    """pre-commit's hooks, which would stop every commit once its config is deleted."""
    is_complete: bool
    """False if another agent stays connected, and so all that agents share stays too."""
    next_steps: tuple[str, ...]


def plan_undo(memory: Memory, agents: Sequence[str] = ()) -> UndoPlan:
    """Work out what disconnecting `agents`, or all of them, would change. Nothing is written."""
    repository, state = memory.repository, InitState(memory)
    leaving = choose_agents(memory, agents or [*AGENTS])
    staying = [a for a in AGENTS.values() if a not in (*leaving, OTHER) and _is_connected(memory, a)]
    kept = {*state.users_own, *(a.key for a in every_addition(memory, staying) if staying)}
    changes = _removals(repository, [a for a in every_addition(memory, leaving) if a.key not in kept])
    if not uses_action_copy(repository.root, changes):
        copies = ((path, content_of(repository.root / path)) for path in action.COPIED_PATHS)
        changes += [Edit(path, ("the copy of the Action",), "", old, None) for path, old in copies if old]
    workspace = workspace_of(memory.listing)
    moved = (own_memory(workspace, agent.name) for agent in leaving if agent.name in state.moved_notes)
    steps = [f"Uninstall memgit's plugin in {a.name}." for a in leaving if has_plugin(workspace, a)]
    if OPENCLAW in leaving and _is_connected(memory, OPENCLAW):
        steps.append(
            "Tell OpenClaw:\nopenclaw mcp unset memgit\nopenclaw config unset plugins.entries.memgit"
        )
    if changes and not staying:
        steps.append("If you added a line for memgit to your crontab, remove it:\ncrontab -e")
    deletes_config = any(change.path == PRE_COMMIT_CONFIG and change.after is None for change in changes)
    git_hooks = _hooks_needing_config(repository) if deletes_config else ()
    return UndoPlan(tuple(changes), tuple(filter(None, moved)), tuple(git_hooks), not staying, tuple(steps))


def apply_undo(memory: Memory, plan: UndoPlan) -> None:
    """Make the changes of `plan`. Once no agent is left, also clear memgit from the clone's git config."""
    repository, state = memory.repository, InitState(memory)
    for own in plan.own_memories:
        move_back(repository, own)
        state.moved_notes.remove(own.agent)
        state.save()
        with suppress(OSError):
            own.target.parent.rmdir()
    write_edits(repository.root, plan.changes)
    for hook in plan.git_hooks:  # As `pre-commit uninstall` does, which need not be on the PATH.
        hook.unlink()
        with suppress(FileNotFoundError):
            hook.with_suffix(".legacy").rename(hook)
    if plan.is_complete:
        state.file.unlink(missing_ok=True)
        forget_agent(repository)
        uninstall_driver(repository)


def data_kept(memory: Memory) -> Iterator[str]:
    """Yield a line on each place where memgit has stored something, none of which `--undo` deletes."""
    repository = memory.repository
    if repository.find(f"refs/heads/{BRANCH}"):
        yield f"the branch {BRANCH}: the last dream"
    if repository.private_dir.is_dir():
        yield f"{repository.private_dir}/: caches, and any statements from your conversations"
    if (repository.root / ".memgit").is_dir():
        yield ".memgit/: citations, refusals, and the text that dreams removed"
    if any(line.startswith("memgit:") for d in memory.documents.values() for line in d.frontmatter.lines):
        yield "`memgit:` in the frontmatter of memory files: usage records"
    for own in filter(None, (own_memory(workspace_of(memory.listing), agent) for agent in AGENTS)):
        if own.target.is_dir():
            yield f"{own.place}/: the notes of {own.agent} that `init` brought in"
        yield from (f"{folder}/: a backup of {own.agent}'s notes" for folder in own.backups)


def _hooks_needing_config(repository: Repository) -> Iterator[Path]:
    """Yield the git hooks that `pre-commit install` wrote, unless it told them to do without a config."""
    for hook in sorted(filter(Path.is_file, repository.common_dir.glob("hooks/*"))):
        script = hook.read_text("utf-8", errors="replace")
        is_generated = "File generated by pre-commit" in script and f"--config={PRE_COMMIT_CONFIG}" in script
        if is_generated and not hook.suffix and "--skip-on-missing-config" not in script:
            yield hook


def _is_connected(memory: Memory, agent: AgentProfile) -> bool:
    """Return whether the repository has an addition that only this agent can have brought."""
    own = (a for a in additions.possible_for_agent(memory.listing, agent) if a.part != "instructions")
    unshared = (a for a in own if not a.path.endswith(".mcp.json") and ".agents/" not in a.path)
    return any(addition.is_as_written(memory.repository.root) for addition in unshared)


def _removals(repository: Repository, wanted: Sequence[Addition]) -> list[Edit]:
    """Return one edit for each file that has any of `wanted`. Warn of files that cannot be edited."""
    by_file: dict[str, list[Addition]] = {}
    for addition in wanted:
        with suppress(*UNEDITABLE):  # `init` writes nothing outside.
            file = path_inside(repository.root, addition.path)
            if file.is_file():
                by_file.setdefault(file.relative_to(repository.root).as_posix(), []).append(addition)
    edits: list[Edit] = []
    for path, candidates in by_file.items():
        try:
            edits += filter(None, [_removal(repository, path, candidates)])
        except UNEDITABLE as error:
            if b"memgit" in (repository.root / path).read_bytes():
                warn("Left %s alone: %s. Remove memgit from it yourself.", path, str(error).rstrip("."))
    return edits


def _removal(repository: Repository, path: str, candidates: Sequence[Addition]) -> Edit | None:
    """Return the edit that takes `candidates` out of one file, or None if it has none as written."""
    before = after = (repository.root / path).read_bytes()
    removed, left = [], []
    for addition in candidates:
        if (without := edited(after, addition.remove)) != after:
            removed.append(addition)
            after = without
    with suppress(*UNEDITABLE):
        left = [a.purpose for a in candidates if a.part != "loading" and edited(after, a.merge) == after]
    if left:
        warn("Left in %s, since it is not as memgit wrote it: %s.", path, "; ".join(dict.fromkeys(left)))
    if not removed:
        return None
    original = _original(repository, path, removed, after)
    purposes = tuple(dict.fromkeys(addition.purpose for addition in removed))
    return Edit(path, purposes, "", before, (after or None) if original is None else original)


def _original(
    repository: Repository, path: str, removed: Sequence[Addition], stripped: bytes
) -> bytes | None:
    """Return the version in git that `init` and its undoing would turn into `stripped`, if there is one.

    Adding to a file loses a little: the layout of its JSON, a missing line end, or that it was empty.
    """
    if not repository.find("HEAD"):
        return None
    commits = repository.text("log", f"-{_VERSIONS_TO_TRY}", "--format=%H", "--", f":(literal){path}").split()
    steps = [*(addition.merge for addition in removed), *(addition.remove for addition in removed)]
    for commit in commits:
        with suppress(MemgitError, *UNEDITABLE):
            old = repository.run("cat-file", "--filters", f"{commit}:{path}")
            if all(edited(old, addition.remove) == old for addition in removed):
                return old if reduce(edited, steps, old) == stripped else None
    return None
