"""Working out what `init` would write, and writing it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memgit.agents.setup import action, additions, advice
from memgit.agents.setup.additions import Addition
from memgit.agents.setup.detection import AGENTS, detect_agents
from memgit.agents.setup.merging import UnmergeableError
from memgit.errors import InputError
from memgit.files import inside, write_atomically
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.limits import UnreadableError
from memgit.memory.memory import Memory
from memgit.memory.text import TextFile
from memgit.notices import warn
from memgit.repo.repository import Repository


@dataclass(frozen=True)
class Edit:
    """All that `init` adds to one file."""

    path: str
    purposes: tuple[str, ...]
    added: str
    """What memgit adds, without anything that the file held. Empty for a copy of one of its own files."""
    before: bytes | None = field(repr=False)
    after: bytes = field(repr=False)


@dataclass(frozen=True)
class Setup:
    root: Path
    agents: tuple[str, ...]
    changes: tuple[Edit, ...]
    next_steps: tuple[str, ...]


def plan_setup(
    memory: Memory, *, phase: int = 1, agents: Sequence[str] = (), share_statements: bool = False
) -> Setup:
    """What adopting memgit would change. Without `agents`, they are detected. Nothing is written."""
    if unknown := set(agents) - AGENTS.keys():
        raise InputError(f"Unknown agent {min(unknown)!r}. Choose from {', '.join(AGENTS)}.")
    chosen = [AGENTS[name] for name in dict.fromkeys(agents)] or detect_agents(memory)
    wanted = [*additions.discipline(memory, chosen)]
    if phase:
        wanted += additions.tracking(memory, chosen)
        for warning in advice.warnings(memory, chosen):
            warn("%s", warning)
    if share_statements:
        wanted.append(additions.sharing(memory))
    changes = _changes(memory.repository.root, wanted)
    if phase and _uses_the_copy(memory.repository.root, changes):
        changes += tuple(_copy_of_the_action(memory.repository))
    _warn_of_budgets(memory, changes)
    steps = tuple(advice.next_steps(memory, chosen)) if phase else ()
    return Setup(memory.repository.root, tuple(agent.name for agent in chosen), changes, steps)


def apply_setup(setup: Setup) -> None:
    for change in setup.changes:
        if _content(setup.root / change.path) != change.before:
            raise InputError(
                f"{change.path} changed meanwhile, so nothing was written. Run `memgit init` again."
            )
    for change in setup.changes:
        write_atomically(inside(setup.root, change.path), change.after)


def _changes(root: Path, wanted: Sequence[Addition]) -> tuple[Edit, ...]:
    changes: dict[str, Edit] = {}
    for addition in wanted:
        try:
            # CLAUDE.md is often a link to AGENTS.md: both then name one change.
            path = inside(root, addition.path).relative_to(root).as_posix()
            before = _content(root / path)
            change = changes.get(path, Edit(path, (), "", before, before or b""))
            after = _merged(change.after, addition)
        except (InputError, OSError, UnmergeableError, UnreadableError, UnicodeError) as error:
            cause = str(error).rstrip(".")
            warn("Left %s alone: %s. Add this yourself:\n%s", addition.path, cause, addition.merge(""))
            continue
        if after != change.after:
            added = "\n".join(filter(None, (change.added, addition.merge(""))))
            changes[path] = Edit(path, (*change.purposes, addition.purpose), added, before, after)
    return tuple(changes.values())


def _uses_the_copy(root: Path, changes: Sequence[Edit]) -> bool:
    workflows = [change.after for change in changes if change.path.startswith(additions.WORKFLOWS)]
    workflows += [file.read_bytes() for file in (root / additions.WORKFLOWS).glob("*.y*ml") if file.is_file()]
    return any(f"./{action.COPY}".encode() in workflow for workflow in workflows)


def _copy_of_the_action(repository: Repository) -> Iterator[Edit]:
    """These files are memgit's own, so an older copy is replaced."""
    files = action.copied_files()
    for path in sorted(repository.ignored(files)):
        warn("git ignores %s, and the workflows need it. Commit it with: git add --force %s", path, path)
    for path, content in files.items():
        before = _content(inside(repository.root, path))
        if before is None or not action.is_same_copy(path, before, content):
            yield Edit(path, ("a copy of the Action, for the workflows",), "", before, content)


def _merged(data: bytes, addition: Addition) -> bytes:
    """`data` with the addition, in its own encoding and line ends."""
    file = TextFile(data)
    old = file.text.replace(file.newline, "\n")
    new = addition.merge(old)
    kept, written = (data, new[len(old) :]) if new.startswith(old) else (file.mark, new)
    return kept + written.replace("\n", file.newline).encode(file.encoding)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _warn_of_budgets(memory: Memory, changes: Sequence[Edit]) -> None:
    for change in changes:
        if change.path in memory.documents:
            usage = memory.usage(Document(change.path, change.after, Kind.INSTRUCTION))
            if usage and usage.is_over:
                warn(
                    "%s is over its budget, so the agent may never reach memgit's lines. Shorten it.",
                    change.path,
                )
