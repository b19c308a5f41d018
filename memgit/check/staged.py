"""Judging the commit that is being made: which findings it brings, and which were there before."""

import posixpath
import re
from collections.abc import Iterator

from memgit.check.definitions import Definitions, defines_names
from memgit.check.finding import Report
from memgit.check.inspection import Inspection
from memgit.check.run import Raised, as_findings, check, run_rules, unmatched
from memgit.errors import InputError
from memgit.memory.config import CONFIG_FILE
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Overlay, Revision, Staged
from memgit.repo.changes import Uncommitted, changed_files, commits_being_merged, is_committing
from memgit.repo.log import FileChange
from memgit.repo.repository import Repository


def check_staged(repository: Repository) -> Report:
    """Judge the index. With nothing staged and no commit under way, as in CI, that is all of memory."""
    memory = Memory(Staged(repository))
    head = memory.snapshot.commit
    changes = changed_files(repository, head, Uncommitted.INDEX)
    if not changes and not is_committing(repository):
        return check(memory)
    changed = {change.path for change in changes}
    focus = changed | set(_always_watched(memory)) | set(_mentioning(memory, changes))
    raised = run_rules(Inspection(memory, focus, changes))
    touched = changed | _folders_of(changed)
    new = [one for one in raised if not touched.isdisjoint((one.fault.path, *one.fault.causes))]
    for parent in filter(None, [head, *commits_being_merged(repository)]):
        new = _not_in(repository, parent, new, changed) if new else []
    fresh = set(map(id, new))
    older = as_findings(memory, (one for one in raised if id(one) not in fresh), new=False)
    return Report(as_findings(memory, new) + older, of_change=True)


def _always_watched(memory: Memory) -> Iterator[str]:
    """Where an older finding matters most. Reading every file would slow each commit."""
    for path, document in memory.documents.items():
        if document.kind == Kind.OPERATIONAL or memory.layout.is_always_loaded(path):
            yield path


def _mentioning(memory: Memory, changes: list[FileChange]) -> Iterator[str]:
    """The files that have all the words of something that the commit takes away."""
    deleted = {change.path for change in changes if not change.new}
    names = {posixpath.basename(path).removesuffix(".md") for path in deleted | _folders_of(deleted)}
    names |= _lost_names(memory.repository, changes)
    wanted = set(map(_words, names))
    for path, document in memory.documents.items() if wanted else ():
        if document.kind != Kind.LOG and any(map(_words(document.text).issuperset, wanted)):
            yield path


def _lost_names(repository: Repository, changes: list[FileChange]) -> set[str]:
    edited = [change for change in changes if change.old and defines_names(change.path)]
    definitions = Definitions(repository)
    had = definitions.of({change.path: change.old for change in edited if change.old})
    has = definitions.of({change.path: change.new for change in edited if change.new})
    return {name for path, names in had.items() for _, name in names.difference(has.get(path, ()))}


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall("[a-z0-9]+", text.lower().replace("%20", " ")))


def _folders_of(paths: set[str]) -> set[str]:
    return {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}


def _not_in(repository: Repository, parent: str, raised: list[Raised], changed: set[str]) -> list[Raised]:
    snapshot = Revision(repository, parent)
    try:
        memory = Memory(snapshot)
    except InputError:  # The commit mends the config, and must not be stopped by the old one.
        configs = snapshot.tracked([f":(glob)**/{CONFIG_FILE}"])
        memory = Memory(Overlay(snapshot, dict.fromkeys(configs)))
    focus = {fault.path for _, fault in raised} | changed
    return unmatched(raised, run_rules(Inspection(memory, focus, []), {rule for rule, _ in raised}))
