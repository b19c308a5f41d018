"""`memgit status`: the report on the health of memory, and the one thing to do next."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import Any, Literal, NamedTuple

from memgit.check.finding import Finding, as_findings
from memgit.check.inspection import Inspection
from memgit.check.rules import run_rules
from memgit.dream.branch import BRANCH
from memgit.dream.input import DreamInput
from memgit.dream.promote import worth_promoting
from memgit.dream.prune import has_enough_citations
from memgit.health.entries import (
    EntryStatus,
    Freshness,
    Shortlist,
    about_to_fade,
    entry_statuses,
    freshness,
    most_cited,
    never_cited,
)
from memgit.lazy import regex
from memgit.memory.agents import AGENT_FILES, Load
from memgit.memory.archive import archive_files
from memgit.memory.config import Config
from memgit.memory.kinds import Kind
from memgit.memory.layout import INBOX, is_index
from memgit.memory.memory import Memory
from memgit.memory.records import Event, is_inbox_ignored, latest, private_statements
from memgit.memory.refusals import Refusals, read_refusals
from memgit.memory.snapshot import Overlay
from memgit.messages import counted
from memgit.repo.log import contains

TrackingState = Literal["working", "never", "stopped", "ignored", "uncommitted", "unfolded"]

# Only the newest logs are mined, since mining them all takes as long as a dream.
SAMPLED_LOGS = 7
_SILENT_DAYS = 14
_WAITING_DAYS = 7

# The other rules compare entries or search history, and are left to `check`.
_QUICK_RULES = ("secret", "conflict-marker", "frontmatter", "over-budget", "dead-reference", "stale")

_LOOKS_LIKE_MEMORY = regex(
    r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI|QWEN|WARP|MEMORY|SOUL|SKILL|CONVENTIONS)(?:\.\w+)?\.md"
    r"|\.(?!git)\w*(?:rules|hints)|\.junie/guidelines\.md|[^/]+\.(?:mdc|instructions\.md))$"
    r"|^(?:\.[^/]+/)?(?:memory|memories|memory[-_]bank)/.+\.(?:md|mdx|markdown|txt)$"
    r"|(?:^|/)\.[^/]+/(?:rules|steering)/.+\.(?:md|txt)$"
)
# What any agent of the table would read, were its folder the workspace.
_IN_A_WORKSPACE = regex(
    "/(?:{})$".format(
        "|".join(
            re.escape(files.pattern).replace(r"\*", ".*")
            for agent, files in AGENT_FILES
            if files.load != Load.AS_SKILL and (files.pattern.startswith(".") or files.pattern in agent.signs)
        )
    )
)
_OWN_SKILL = regex(r"(?:^|/)skills/memgit(?:-[^/]+)?/SKILL\.md$")


class FileRead(NamedTuple):
    path: str
    kind: Kind
    load: Load
    agents: tuple[str, ...]
    """The names of the agents that would load the file."""


@dataclass(frozen=True)
class Coverage:
    """Which files memgit reads, and which it passes over though they look like memory."""

    agents: Mapping[str, str]
    """The title of each agent that this repository shows signs of, by its name."""
    read: tuple[FileRead, ...]
    unread: Mapping[str, str]
    """Why each file is not read, by its path."""

    def as_json(self) -> dict[str, object]:
        return {
            "agents": [*self.agents],
            "read": [file._asdict() for file in self.read],
            "unread": [{"path": path, "reason": reason} for path, reason in self.unread.items()],
        }


def coverage(memory: Memory) -> Coverage:
    """The agents in use, the files that are read, and the others that look like memory."""
    paths = {*memory.versions, *memory.listing.withheld}
    tracked = set(memory.snapshot.tracked())
    others = tracked.union(memory.repository.uncommitted(["."]))
    alike = (path for path in others if _LOOKS_LIKE_MEMORY.search(path) or _IN_A_WORKSPACE.search(path))
    paths.update(path for path in alike if _is_regular_file(memory, path))
    unread = (path for path in sorted(paths - memory.documents.keys()) if not _OWN_SKILL.search(path))
    return Coverage(
        {agent.name: agent.title for agent in memory.listing.agents},
        tuple(_file_read(memory, path, document.kind) for path, document in memory.documents.items()),
        {path: _why_unread(memory, path, is_tracked=path in tracked) for path in unread},
    )


def _is_regular_file(memory: Memory, path: str) -> bool:
    """Whether `path` is a file and no link. A link is read under the name that it leads to."""
    file = memory.repository.root / path
    return file.is_file() and not file.is_symlink()


def _file_read(memory: Memory, path: str, kind: Kind) -> FileRead:
    layout = memory.layout
    if layout.is_skill(path):
        load = Load.AS_SKILL
    else:
        load = Load.ALWAYS if layout.is_always_loaded(path) else Load.ON_DEMAND
    return FileRead(path, kind, load, tuple(dict.fromkeys(r.agent.name for r in layout.readers(path))))


def _why_unread(memory: Memory, path: str, *, is_tracked: bool) -> str:
    layout = memory.layout
    if path in memory.listing.withheld:
        return "under a git filter"
    if path in memory.versions:
        return "unreadable"
    if layout.kind_of(path):
        return "read once git tracks it"
    if replace(layout, config=Config()).kind_of(path):
        return "ignored by the config"
    if posixpath.basename(path) == "SKILL.md":
        return "a skill that was installed, or that no agent loads from there"
    if _IN_A_WORKSPACE.search(path) and not is_tracked:
        return "in a subfolder, where memgit looks only at what git tracks"
    return "a copy, a report or in no agent's layout here; to read it, set `paths` or `root` in .memgit.yaml"


@dataclass(frozen=True)
class BudgetUse:
    """The size of a file against the budget within which an agent loads it."""

    path: str
    unit: str
    used: int
    allowed: int
    first_dropped_line: int | None

    @property
    def share(self) -> float:
        return self.used / self.allowed

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Backlog:
    """What the logs hold that no dream has taken yet."""

    last_dream: date | None
    """The latest day on which a merged dream wrote or archived an entry."""
    logs: tuple[str, ...]
    """The logs from that day on, newest first, without any that the dream leaves out as ignored."""
    promotions: int
    """How many lines a dream would find worth keeping in the newest of them, and in transcripts."""
    awaits_review: bool
    """Whether a local dream on top of HEAD is not merged yet."""

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Tracking:
    """Whether citations arrive, and whether they get from the inbox to a dream."""

    state: TrackingState
    summary: str
    citations: int
    first: date | None
    last: date | None
    in_inbox: int
    """Citations that no dream has folded into the records yet."""
    allows_pruning: bool
    """Whether enough has been counted for a dream to take "never cited" as a sign."""

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Step:
    """Something for the owner to do, and the command that does it."""

    text: str
    command: str | None = None

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Status:
    """The result of `memgit status`."""

    date: date
    files: int
    budgets: tuple[BudgetUse, ...]
    """The files with a budget, fullest first."""
    freshness: dict[Kind, Freshness]
    most_cited: Shortlist
    never_cited: Shortlist
    about_to_fade: Shortlist
    unmined: Backlog
    tracking: Tracking
    findings: dict[str, int]
    """How many findings each of `check`'s quick rules has."""
    next: Step | None
    entries: tuple[EntryStatus, ...] = field(repr=False)
    coverage: Coverage

    def as_json(self) -> dict[str, Any]:
        return {
            "date": self.date,
            "files": self.files,
            **self.coverage.as_json(),
            "budgets": [size.as_json() for size in self.budgets],
            "freshness": {kind: ages.as_json() for kind, ages in self.freshness.items()},
            "most_cited": self.most_cited.as_json(),
            "never_cited": self.never_cited.as_json(),
            "about_to_fade": self.about_to_fade.as_json(),
            "unmined": self.unmined.as_json(),
            "tracking": self.tracking.as_json(),
            "findings": self.findings,
            "next": self.next.as_json() if self.next else None,
            "entries": len(self.entries),
        }


_TRACKING_STEPS = {
    "ignored": Step("Take .memgit/inbox/ out of .gitignore, so that citations reach the dream."),
    "never": Step("Set up citation tracking, so that memgit learns which entries are used.", "memgit init"),
    "stopped": Step(
        "Citations have stopped. See whether the transcripts are found.", "memgit ingest --dry-run"
    ),
    "uncommitted": Step("Commit the inbox, so that its citations reach the dream.", "memgit sync"),
    "unfolded": Step("Dream, to fold the waiting citations into the records.", "memgit dream"),
}
_FIRST_CITATION = Step(
    "Ask your agent something that memory answers. If no citation follows, check the setup.", "memgit doctor"
)


def status(memory: Memory, *, is_set_up: bool = False) -> Status:
    """Report on the health of `memory`. If `is_set_up`, an agent has been told to cite it."""
    entries = tuple(entry_statuses(memory))
    findings = as_findings(memory, run_rules(Inspection(memory), _QUICK_RULES))
    fading, backlog, tracking = about_to_fade(entries), _backlog(memory), _tracking(memory, entries)
    awaits_citation = is_set_up and tracking.state == "never"
    tracking_step = None if awaits_citation else _TRACKING_STEPS.get(tracking.state)
    steps = _steps(memory, findings, tracking_step, backlog, fading)
    return Status(
        date=memory.today,
        files=len(memory.documents),
        coverage=coverage(memory),
        budgets=tuple(sorted(_budget_uses(memory), key=lambda use: -use.share)),
        freshness=freshness(entries),
        most_cited=most_cited(entries),
        never_cited=never_cited(entries),
        about_to_fade=fading,
        unmined=backlog,
        tracking=tracking,
        findings=dict(Counter(finding.rule for finding in findings).most_common()),
        next=next(steps, _FIRST_CITATION if awaits_citation else None),
        entries=entries,
    )


def _budget_uses(memory: Memory) -> Iterator[BudgetUse]:
    """The size of each file that is always loaded or over its budget."""
    for path, document in memory.documents.items():
        usage = memory.usage(document)
        if usage and (usage.is_over or memory.layout.is_always_loaded(path)):
            first_dropped_line = usage.first_dropped_line if usage.is_sure else None
            yield BudgetUse(path, usage.unit, usage.used, usage.allowed, first_dropped_line)


def _backlog(memory: Memory) -> Backlog:
    last_dream = _last_dream(memory)
    days = {path: memory.log_day(path) for path, d in memory.documents.items() if d.kind == Kind.LOG}
    unread = set() if memory.config.promote_ignored else memory.repository.ignored(days)
    since = (path for path, day in days.items() if day >= (last_dream or date.min) and path not in unread)
    logs = sorted(since, key=lambda path: (days[path], path), reverse=True)
    sample = Memory(Overlay(memory.snapshot, dict.fromkeys(days.keys() - logs[:SAMPLED_LOGS])))
    inputs = DreamInput(
        sample, Refusals(read_refusals(memory.snapshot)), private_statements(memory.repository)
    )
    promotions = sum(not inputs.holds_secret(found.entry) for found in worth_promoting(inputs))
    return Backlog(last_dream, tuple(logs), promotions, _awaits_review(memory))


def _awaits_review(memory: Memory) -> bool:
    head, dream = memory.snapshot.commit, memory.repository.find(f"refs/heads/{BRANCH}")
    return bool(head and dream and dream != head and contains(memory.repository, dream, head))


def _last_dream(memory: Memory) -> date | None:
    """The day of the last merged dream, from records and the archive. A squash merge hides its commits."""
    days = [record.added for record in memory.history.records.values() if record.since]
    for path in archive_files(memory.snapshot):
        with suppress(ValueError):
            days.append(date.fromisoformat(posixpath.basename(path)[:10]))
    return latest(*days)


def _tracking(memory: Memory, entries: Sequence[EntryStatus]) -> Tracking:
    tally = memory.tally
    waiting = [event for events in tally.pending.values() for event in events if event.type == "cite"]
    last = latest(*(tally.total(entry_id).last for entry_id in tally.ids))
    state, summary = _tracking_state(memory, entries, waiting, last)
    return Tracking(
        state=state,
        summary=summary,
        citations=tally.citations,
        first=tally.first_cited,
        last=last,
        in_inbox=max(0, sum(event.count for event in waiting)),
        allows_pruning=has_enough_citations(memory),
    )


def _tracking_state(
    memory: Memory, entries: Sequence[EntryStatus], waiting: Sequence[Event], last: date | None
) -> tuple[TrackingState, str]:
    """The state of citation tracking, and a sentence that explains it."""
    if is_inbox_ignored(memory.repository):
        return "ignored", f"git ignores {INBOX}/, so no citation can reach a dream."
    if last is None:
        return "never", "No citation has been recorded yet."
    # An agent that is not used cites nothing, and then nothing is wrong.
    written_ago = min((entry.age_days for entry in entries), default=(memory.today - last).days)
    if (memory.today - last).days - written_ago > _SILENT_DAYS:
        return "stopped", f"Memory is still being written, but nothing has been cited since {last}."
    if overdue := [event for event in waiting if (memory.today - event.day).days > _WAITING_DAYS]:
        since = min(event.day for event in overdue)
        if {event.path for event in overdue}.intersection(memory.repository.uncommitted([INBOX])):
            return "uncommitted", f"Citations have lain uncommitted in the inbox since {since}."
        return "unfolded", f"Citations have waited in the inbox for a dream since {since}."
    return "working", f"{counted(memory.tally.citations, 'citation')}, the latest on {last}."


def _steps(
    memory: Memory,
    findings: Sequence[Finding],
    tracking_step: Step | None,
    backlog: Backlog,
    fading: Shortlist,
) -> Iterator[Step]:
    """What needs doing, most urgent first: what does harm, what keeps dreams from working, then upkeep."""
    errors = [finding for finding in findings if finding.severity == "error"]
    for rule, action in (("secret", "Remove the credential"), ("conflict-marker", "Resolve the conflict")):
        yield from (Step(f"{action} at {e.path}:{e.line}.", "memgit check") for e in errors if e.rule == rule)
    if memory.snapshot.commit is None:
        yield Step("Commit the memory. Ages and dreams come from git's history.")
    if backlog.awaits_review:
        yield Step("A dream is waiting for your review.", "memgit review")
    for error in (error for error in errors if error.rule == "over-budget"):
        text = f"Shorten {error.path}: your agent drops text from line {error.line} on."
        yield Step(text, "memgit dream" if is_index(error.path) else "memgit check")
    if backlog.promotions:
        yield Step(f"Dream, to keep {counted(backlog.promotions, 'line')} from the logs.", "memgit dream")
    if tracking_step:
        yield tracking_step
    if errors:
        yield Step(f"Mend {counted(len(errors), 'error')} in memory.", "memgit check")
    if fading.count:
        ids = " ".join(entry.id for entry in fading.entries)
        yield Step("Confirm those of the fading entries that still hold.", f"memgit confirm {ids}")
    if findings:
        yield Step(f"Look at {counted(len(findings), 'warning')}.", "memgit check")
