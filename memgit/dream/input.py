"""What a dream reads: a commit's memory, the refusals, and what users said in transcripts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from memgit.check.code_evidence import CodeEvidence
from memgit.dream.change import Change, Evidence
from memgit.errors import InputError
from memgit.judge.lines import CodeLine, entry_for, line_at
from memgit.judge.rules.relations import Relations
from memgit.language.genre import is_fact_list, is_record
from memgit.language.secrets import holds_secret
from memgit.memory.config import CONFIG_FILE, Config
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.layout import BOOKKEEPING, INBOX, Scope
from memgit.memory.listing import no_memory_error
from memgit.memory.memory import Memory
from memgit.memory.records import Event, private_folder, private_statements
from memgit.memory.refusals import Refusal, Refusals, read_refusals
from memgit.memory.snapshot import Overlay, Revision, WorkingTree
from memgit.messages import shortened_list, warn
from memgit.repo.repository import Repository


class FreePaths:
    """The paths at which a new file would hide nothing, stay in the repository, and be stored as it is."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._known: dict[str, bool] = {}
        self._tracked: dict[str, set[str]] = {}

    def __contains__(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = self._is_free(path)
        return self._known[path]

    def _is_free(self, path: str) -> bool:
        parts = path.lower().split("/")
        if not path.isprintable() or {"", ".", "..", ".git"}.intersection(parts):
            return False
        tracked = self._tracked_under(path.partition("/")[0])
        if any("/".join(parts[:n]) in tracked for n in range(1, len(parts) + 1)):
            return False
        return not (self._memory.repository.ignored([path]) or self._memory.snapshot.withheld([path]))

    def _tracked_under(self, top: str) -> set[str]:
        if top not in self._tracked:
            paths = self._memory.snapshot.tracked(Scope(deep=(top,)).pathspecs)
            self._tracked[top] = set(map(str.lower, paths))
        return self._tracked[top]


@dataclass(frozen=True)
class DreamInput:
    """All that a dream knows before it decides anything. What it decides goes into a `DraftPlan`."""

    memory: Memory
    refusals: Refusals
    private_statements: Sequence[Event] = ()
    uncommitted: frozenset[str] = frozenset()
    """Files that the dream reads from the working tree, and must not write."""
    given_limit: int | None = None

    @property
    def config(self) -> Config:
        return self.memory.config

    @property
    def today(self) -> date:
        return self.memory.today

    @property
    def limit(self) -> int:
        """The most changes that the dream may make."""
        return self.config.dream.limit if self.given_limit is None else self.given_limit

    @property
    def is_limit_given(self) -> bool:
        """Whether the user gave a limit, and so asked for more promotions than the usual few."""
        return self.given_limit is not None

    @cached_property
    def statements(self) -> dict[Entry, Event]:
        """What users said in transcripts, as log entries whose path is the event's file."""
        memory = self.memory
        folder = os.path.relpath(private_folder(memory.repository), memory.repository.root)
        found = {f"{folder}/{event.key}.json": event for event in self.private_statements}
        shared = {event.path: event for event in memory.inbox if event.type == "statement"}
        withheld = memory.snapshot.withheld(shared)
        found |= {path: event for path, event in shared.items() if path not in withheld}
        return {
            Entry(path, 1, 1, event.text, file_kind=Kind.LOG): event
            for path, event in sorted(found.items())
            if event.key not in memory.folded and event.text.strip()
        }

    @cached_property
    def code(self) -> CodeEvidence:
        return CodeEvidence(self.memory)

    @cached_property
    def free_paths(self) -> FreePaths:
        return FreePaths(self.memory)

    @cached_property
    def relations(self) -> Relations:
        """How logs, statements, instructions and lists of facts bear on each other. Reports are left out."""
        documents = [d for d in self.memory.without_skills if not d.kind.is_curated or is_fact_list(d)]
        entries = [*(entry for d in documents for entry in d.entries), *self.statements]
        return Relations(entries, self.day, cached_for=self.memory.cached_for)

    def day(self, entry: Entry) -> date:
        """The date on which an entry was last written or confirmed, or a statement was made."""
        return self.statements[entry].day if entry in self.statements else self.memory.fresh_since(entry)

    def age(self, entry: Entry) -> int:
        """The days since the entry, or a restatement of it in other words, was written or confirmed."""
        return (self.today - max(map(self.day, (entry, *self.relations.duplicates(entry))))).days

    def facts(self) -> list[Entry]:
        """The curated entries in lists of facts, and those that an agent saved among its instructions."""
        others = (d for d in self.memory.without_skills if d.kind != Kind.LOG)
        lists = (d for d in others if d.kind == Kind.INSTRUCTION or is_fact_list(d))
        return [entry for document in lists for entry in document.entries if entry.file_kind.is_curated]

    def current_facts(self) -> list[Entry]:
        """The facts that a rule may change: all but records of some day."""
        return [entry for entry in self.facts() if not self.memory.cached_for(entry, is_record)]

    def evidence_id(self, change: Change) -> str:
        """The id by which a verdict names the change's first evidence. Empty if that is from a transcript."""
        line = self.line_of(change.evidence[0])
        return entry_for(self.memory, line).id if line else ""

    def line_of(self, place: Evidence) -> Entry | None:
        """The line of memory or of the code that stands there. None for a transcript's statement."""
        if place.path in self.memory.documents or not (place.quote and self.code.covers(place.path)):
            return line_at(self.memory, place.path, place.line)
        return CodeLine.of(place.path, place.line, place.quote)

    def holds_secret(self, entry: Entry) -> bool:
        document = self.memory.documents.get(entry.path)
        return bool(document and holds_secret(document, entry.line, entry.block_end))


def read_input(
    repository: Repository,
    revision: str,
    refusals: Iterable[Refusal] = (),
    statements: Iterable[Event] = (),
    limit: int | None = None,
) -> DreamInput:
    """Read `revision`, with the few uncommitted files that must already bind a dream."""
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
        _warn_of_unread(working, memory)
    known = Refusals([*read_refusals(committed), *read_refusals(working.snapshot), *refusals])
    return DreamInput(memory, known, [*private_statements(repository), *statements], frozenset(local), limit)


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


def _warn_of_unread(working: Memory, seen: Memory) -> None:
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
