"""What a dream reads: a commit's memory, with the refusals, statements and verdicts that bear on it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import date
from functools import cached_property

from memgit.check.code_evidence import CodeEvidence
from memgit.dream.change import Change, Evidence
from memgit.dream.syllabus import Syllabus
from memgit.errors import InputError
from memgit.judge.lines import CodeLine, entry_for, line_at
from memgit.judge.rules.relations import Relations
from memgit.judge.verdicts import Verdicts
from memgit.language.genre import is_fact_list, is_record
from memgit.language.redaction import holds_secret
from memgit.memory.config import CONFIG_FILE
from memgit.memory.document import Document
from memgit.memory.edits import Splice, shares_its_lines
from memgit.memory.entry import Entry, extent
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.layout import BOOKKEEPING, INBOX, Scope
from memgit.memory.listing import no_memory_error
from memgit.memory.memory import Memory
from memgit.memory.records import Event
from memgit.memory.refusals import Refusal, Refusals, read_refusals
from memgit.memory.snapshot import Overlay, Revision, WorkingTree
from memgit.messages import shortened_list, warn
from memgit.repo.repository import Repository
from memgit.sources.inbox import private_folder, private_statements


class DreamInput:
    def __init__(
        self,
        memory: Memory,
        refusals: Refusals,
        private_statements: Iterable[Event] = (),
        uncommitted: frozenset[str] = frozenset(),
    ) -> None:
        self.memory, self.refusals = memory, refusals
        self.config, self.today = memory.config, memory.today
        self.limit = memory.config.dream.limit
        """How many changes it may make, so that a proposer need not work through a whole backlog."""
        self.is_limit_given = False
        """Whether the user asked for that many, and so for more promotions than a night's usual few."""
        self.holds_more = False
        """Whether a proposer left changes for another night."""
        self.uncommitted = uncommitted
        """Files that the dream reads from the working tree, and must not write."""
        self.verdicts = Verdicts.load(memory.repository)
        self.syllabus = Syllabus(memory, uncommitted | refusals.files)
        self.code = CodeEvidence(memory)
        self._forget_changes()
        self._tracked: dict[str, set[str]] = {}
        self._free_paths: dict[str, bool] = {}
        folder = os.path.relpath(private_folder(memory.repository), memory.repository.root)
        found = {f"{folder}/{event.key}.json": event for event in private_statements}
        shared = {event.path: event for event in memory.inbox if event.type == "statement"}
        withheld = memory.snapshot.withheld(shared)
        found |= {path: event for path, event in shared.items() if path not in withheld}
        self.statements = {
            Entry(path, 1, 1, event.text, file_kind=Kind.LOG): event
            for path, event in sorted(found.items())
            if event.key not in memory.folded and event.text.strip()
        }
        """What users said in transcripts, as log entries whose path is the event's file."""

    def anew(self) -> "DreamInput":
        """The same night with no change made yet. The two share what has been read."""
        self.relations  # noqa: B018
        night = copy(self)
        night._forget_changes()
        return night

    def _forget_changes(self) -> None:
        self.accepted: list[Change] = []
        """The changes that earlier proposers have made."""
        self._splices: dict[str, list[Splice]] = defaultdict(list)
        self._evidence: set[Evidence] = set()
        self._ids: set[str] = set()

    @cached_property
    def relations(self) -> Relations:
        """Over logs, statements, instructions and lists of facts. A draft or report vouches for nothing."""
        documents = [d for d in self.memory.without_skills if not d.kind.is_curated or is_fact_list(d)]
        entries = [*(entry for d in documents for entry in d.entries), *self.statements]
        return Relations(entries, self.day, cached_for=self.memory.cached_for)

    def day(self, entry: Entry) -> date:
        """The date that an entry or a statement speaks from."""
        return self.statements[entry].day if entry in self.statements else self.memory.fresh(entry)

    def age(self, entry: Entry) -> int:
        """A restatement in other words counts too."""
        return (self.today - max(map(self.day, (entry, *self.relations.duplicates(entry))))).days

    def facts(self) -> list[Entry]:
        """The curated entries in lists of facts, and those that an agent saved among its instructions."""
        others = (d for d in self.memory.without_skills if d.kind != Kind.LOG)
        lists = (d for d in others if d.kind == Kind.INSTRUCTION or is_fact_list(d))
        return [entry for document in lists for entry in document.entries if entry.file_kind.is_curated]

    def current_facts(self) -> list[Entry]:
        """Those of the facts that are no records, and that a rule may therefore change."""
        return [entry for entry in self.facts() if not self.memory.cached_for(entry, is_record)]

    def is_edited(self, entry: Entry) -> bool:
        """Whether an accepted change already touches it."""
        return self.collides(Splice.removing(entry))

    def is_evidence(self, entry: Entry) -> bool:
        """Whether an accepted change rests on it."""
        return Evidence.of(entry) in self._evidence

    def evidence_id(self, change: Change) -> str:
        """The id by which a verdict names the change's first evidence. Empty if that is from a transcript."""
        line = self.line_of(change.evidence[0])
        return entry_for(self.memory, line).id if line else ""

    def line_of(self, place: Evidence) -> Entry | None:
        """The line of memory or of the code that stands there. None for a transcript's statement."""
        if place.path in self.memory.documents or not (place.quote and self.code.covers(place.path)):
            return line_at(self.memory, place.path, place.line)
        return CodeLine.of(place.path, place.line, place.quote)

    def collides(self, splice: Splice) -> bool:
        return any(map(splice.overlaps, self._splices[splice.path]))

    def has(self, change: Change) -> bool:
        return change.id in self._ids

    def can_create(self, path: str) -> bool:
        """Whether a new file there would hide nothing, stay in the repository, and be stored as it is."""
        if path not in self._free_paths:
            parts = path.split("/")
            is_plain = path.isprintable() and not {"", ".", "..", ".git"} & {part.lower() for part in parts}
            tracked = self._tracked_under(parts[0]) if is_plain else set()
            blocked = any("/".join(parts[:n]).lower() in tracked for n in range(1, len(parts) + 1))
            self._free_paths[path] = is_plain and not blocked and not self._is_kept_from_git(path)
        return self._free_paths[path]

    def _is_kept_from_git(self, path: str) -> bool:
        return bool(self.memory.repository.ignored([path]) or self.memory.snapshot.withheld([path]))

    def _tracked_under(self, top: str) -> set[str]:
        if top not in self._tracked:
            self._tracked[top] = set(
                map(str.lower, self.memory.snapshot.tracked(Scope(deep=(top,)).pathspecs))
            )
        return self._tracked[top]

    def may_remove(self, op: str, entry: Entry, evidence_day: date | None = None) -> bool:
        """Whether it is neither pinned, refused, spoken for nor bound up with its neighbour."""
        is_kept = self.memory.record(entry.id).pinned or self.refusals.forbid(op, [entry.id], evidence_day)
        document = self.memory.documents.get(entry.path)
        if document and shares_its_lines(document, entry):
            return False
        return not (is_kept or entry.path in self.refusals.files or self.is_edited(entry))

    def holds_secret(self, entry: Entry) -> bool:
        document = self.memory.documents.get(entry.path)
        return bool(document and holds_secret(document, entry.line, entry.block_end))

    def removal(self, op: str, entries: Sequence[Entry], reason: str, confidence: float) -> Change:
        """A change that archives entries of one file, what is nested in them, and the headings they empty."""
        document = self.memory.documents[entries[0].path]
        cuts = [extent(document.lines, entry) for entry in entries]
        if op not in ("supersede", "rewrite"):
            cuts += emptied_headings(document, entries)
        spans: list[list[int]] = []
        for line, end_line in sorted(cuts):
            if spans and not document.markdown(spans[-1][1] + 1, line - 1).strip():
                spans[-1][1] = max(spans[-1][1], end_line)
            else:
                spans.append([line, end_line])
        return Change(
            op=op,
            path=document.path,
            before="\n".join(document.markdown(*span) for span in spans),
            after=None,
            reason=reason,
            evidence=(Evidence(document.path, min(entry.line for entry in entries)),),
            subjects=tuple(entry.id for entry in entries),
            splices=tuple(_cutting(document, first, last) for first, last in spans),
            confidence=confidence,
        )

    def accept(self, change: Change) -> None:
        self.accepted.append(change)
        self._ids.add(change.id)
        self._evidence.update(change.evidence)
        for splice in change.splices:
            self._splices[splice.path].append(splice)


def emptied_headings(document: Document, entries: Sequence[Entry]) -> list[tuple[int, int]]:
    """The first and last line of each heading that would have nothing under it without `entries`.

    A file's title stays, and so does a heading for tasks or a status, which will be filled again.
    """
    if document.kind == Kind.OPERATIONAL:
        return []
    extents = (extent(document.lines, entry) for entry in entries)
    gone = {line for first, last in extents for line in range(first, last + 1)}
    spans = []
    for heading, end_line in reversed(document.sections):  # Inner ones first.
        under = range(heading.line + 1, end_line + 1)
        if heading.level == 1 or gone.isdisjoint(under) or is_status_heading(heading.title):
            continue
        if not any(document.lines[line - 1].strip(" \t-*_") for line in under if line not in gone):
            is_underlined = not document.lines[heading.line - 1].lstrip().startswith("#")
            spans.append((heading.line, heading.line + is_underlined))
            gone.add(heading.line)
    return spans


def _cutting(document: Document, first: int, last: int) -> Splice:
    """Takes those lines out, and leaves the lines around them as far apart as markdown needs."""
    above, below = (document.markdown(line, line) if line else "" for line in (first - 1, last + 1))
    if first > 1 and last < len(document.lines) and not (above + below).strip():
        return Splice(document.path, first, last + 1)  # The blank lines would be doubled.
    # Only a list that starts at 1 can follow text without a blank line.
    loses_its_start = re.match(r"\s*1[.)] ", document.lines[first - 1]) and re.match(r"\s*\d+[.)] ", below)
    return Splice(document.path, first, last, ("",) if loses_its_start and above.strip() else ())


def read_input(
    repository: Repository, revision: str, refusals: Iterable[Refusal] = (), statements: Iterable[Event] = ()
) -> DreamInput:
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
    return DreamInput(memory, known, [*private_statements(repository), *statements], frozenset(local))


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
