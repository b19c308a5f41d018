"""What a dream reads: a commit, plus the few uncommitted things that must already bind it."""

from collections.abc import Iterable

from memgit.dream.night import Night
from memgit.errors import InputError
from memgit.memory.config import CONFIG_FILE
from memgit.memory.kinds import Kind
from memgit.memory.layout import BOOKKEEPING, INBOX, Scope
from memgit.memory.listing import no_memory_error
from memgit.memory.memory import Memory
from memgit.memory.records import Event
from memgit.memory.refusals import Refusal, Refusals, read_refusals
from memgit.memory.snapshot import Overlay, Revision, WorkingTree
from memgit.messages import shortened_list, warn
from memgit.repo.repository import Repository
from memgit.sources.inbox import private_statements


def read_night(
    repository: Repository, revision: str, refusals: Iterable[Refusal] = (), statements: Iterable[Event] = ()
) -> Night:
    committed = Revision(repository, revision)
    working = Memory(WorkingTree(repository))
    is_checked_out = committed.commit == working.snapshot.commit
    local = _binding_files(working, committed) if is_checked_out else {}
    memory = Memory(Overlay(committed, local))
    if not (memory.versions or memory.listing.withheld):
        if working.versions:
            raise InputError("A dream reads what is committed, and no memory file is. Commit them first.")
        raise no_memory_error(committed)
    if is_checked_out:
        _name_unseen(working, memory)
    known = Refusals([*read_refusals(committed), *read_refusals(working.snapshot), *refusals])
    return Night(memory, known, [*private_statements(repository), *statements], frozenset(local))


def _binding_files(working: Memory, committed: Revision) -> dict[str, bytes]:
    """The config, pins and confirmations as the user last left them, and ignored logs if allowed."""
    in_commit = committed.list(BOOKKEEPING)
    paths = [
        e.path for e in working.inbox if e.type in ("pin", "confirm", "restore") and e.path not in in_commit
    ]
    if working.config.promote_ignored:
        logs = [path for path in working.versions if working.layout.kind_of(path) == Kind.LOG]
        paths += sorted(working.repository.ignored(logs))
    return working.snapshot.read(paths) | working.snapshot.read_scope(Scope(files=(CONFIG_FILE,)))


def _name_unseen(working: Memory, seen: Memory) -> None:
    repository = working.repository
    pathspecs = [*working.layout.scope.pathspecs, INBOX]
    changed = repository.uncommitted(pathspecs)
    if unseen := [path for path in changed if path in working.versions and path not in seen.listing.withheld]:
        warn("A dream reads only what is committed, so it missed changes to %s.", shortened_list(unseen))
    if any(path.startswith(INBOX) for path in changed):
        warn("Commit %s too, or its citations wait for a later dream.", INBOX)
    logs = [p for p in working.versions.keys() - seen.versions if working.layout.kind_of(p) == Kind.LOG]
    if logs and (ignored := sorted(repository.ignored(logs))):
        warn(
            "The dream left out logs that git ignores: %s. To let their lines into commits, set "
            "`promote_ignored: true` in %s.",
            shortened_list(ignored),
            CONFIG_FILE,
        )
