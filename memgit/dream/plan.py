"""Planning a dream: read, propose, verify, quote the evidence, and keep the surest.

Changes that were planned on an earlier commit take the same steps again, once their lines are found.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, partial

from memgit.dream import demote, expire, merge, promote, prune, repair, supersede
from memgit.dream.change import LONGEST_QUOTE, OPS, Change, Dropped, Evidence
from memgit.dream.count import propose_count
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.dreamer import Dreamer, OfferedBrief, Sent, Unexamined
from memgit.dream.dreamer.screening import Screening
from memgit.dream.input import DreamInput, read_input
from memgit.dream.render import render
from memgit.dream.verify import objection
from memgit.judge.journal import Journal
from memgit.judge.preload import ReadingProgress, preloading
from memgit.language.secrets import REDACTED, holds_secret, redact
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Shape
from memgit.memory.identity import normalise
from memgit.memory.layout import Scope
from memgit.memory.memory import Memory
from memgit.memory.records import Event
from memgit.memory.refusals import Refusal
from memgit.memory.snapshot import Revision
from memgit.memory.text import TextFile
from memgit.messages import one_line
from memgit.repo.repository import Repository

Proposer = Callable[[DreamInput, DraftPlan], Iterable[Change]]
"""Proposes changes that fit with the draft. It adds none to the draft: the planner does, once they pass."""

# Earlier ones get first claim on an entry. `demote` is last, because it weighs what the others leave.
_RULES: tuple[Proposer, ...] = (
    supersede.propose,
    expire.propose,
    merge.propose,
    repair.propose,
    promote.propose,
)
_LAST_RULES: tuple[Proposer, ...] = (prune.propose, demote.propose)

_LONGEST_CONTEXT = 60


@dataclass(frozen=True)
class Plan:
    inputs: DreamInput
    changes: tuple[Change, ...]
    dropped: tuple[Dropped, ...] = ()
    has_more: bool = False
    """Whether the limit left changes for another night."""
    suggestions: tuple[Change, ...] = ()
    """Offered and not made, the surest first. Any of them can be made along with any of the changes."""
    held_back: tuple[Change, ...] = ()
    """Suggestions that are past the limit, or were offered before."""
    sent: Sent | None = None
    """What went to a model, if one is in use."""
    unexamined: Unexamined | None = None
    """What no model has looked at, if none is in use."""

    @property
    def memory(self) -> Memory:
        return self.inputs.memory

    @property
    def base(self) -> str:
        assert self.memory.snapshot.commit
        return self.memory.snapshot.commit

    @property
    def all_suggestions(self) -> list[Change]:
        return _surest_first((*self.suggestions, *self.held_back))

    @property
    def reviewable(self) -> list[Change]:
        """Its changes, then all its suggestions."""
        return [*self.changes, *self.all_suggestions]

    def offering(self, due: Iterable[Change]) -> "Plan":
        """The plan with the first of `due` as its suggestions, up to the limit, and the rest held back."""
        chosen, waiting = [*due][: self.inputs.limit], self.all_suggestions
        return replace(
            self,
            suggestions=tuple(change for change in waiting if change in chosen),
            held_back=tuple(change for change in waiting if change not in chosen),
        )

    def files(self, changes: Sequence[Change], refusals: Iterable[Refusal] = ()) -> dict[str, bytes | None]:
        """What any of its changes write, taken together. `refusals` add to the stored ones."""
        refused = self.inputs.refusals.files | {refusal.file for refusal in refusals}
        return render(self.memory, changes, self.inputs.uncommitted | refused)


def plan_dream(
    repository: Repository,
    revision: str = "HEAD",
    *,
    limit: int | None = None,
    refusals: Iterable[Refusal] = (),
    statements: Iterable[Event] = (),
    first: Sequence[Proposer] = (),
    extra: Sequence[Proposer] = (),
    dreamer: Dreamer | None = None,
    watch: Callable[[DreamInput, Sequence[Proposer]], Iterable[Proposer]] = lambda _, proposers: proposers,
    watch_reading: ReadingProgress = iter,
) -> Plan:
    """Read `revision` and plan a dream on it.

    `refusals` and `statements` add to the stored ones, and the `first` and `extra` proposers to the rules.
    """
    inputs = read_input(repository, revision, refusals, statements, limit)
    draft = DraftPlan.start(inputs)
    dreamer = replace(dreamer or Dreamer(), only_teaches=limit == 0)
    with preloading(inputs.memory, watch_reading):
        consultation = dreamer.open(inputs, draft, partial(_rehearse, inputs, draft))
        sent, screening = dreamer.consult(consultation), consultation.screening
        proposers = (*first, _fixed(screening.edits()), *_RULES, *extra, screening.promotions, *_LAST_RULES)
        plan = plan_with(inputs, draft, watch(inputs, proposers))
    if not dreamer.is_trial:
        consultation.close()
    # With a model that works, what the rules would promote waits until it has looked at it.
    held = [*filter(consultation.is_unreviewed_promotion, plan.changes)] if sent and not sent.failed else []
    changes = tuple(change for change in plan.changes if change not in held)
    unexamined = None if dreamer.is_in_use else Unexamined.of(inputs.memory, consultation.journal)
    dropped = (*screening.dropped, *plan.dropped)
    return replace(plan, changes=changes, dropped=dropped, sent=sent, unexamined=unexamined)


def write_brief(repository: Repository, dreamer: Dreamer) -> OfferedBrief:
    """The next brief, for a model that answers in its own time."""
    inputs = read_input(repository, "HEAD")
    draft = DraftPlan.start(inputs)
    with preloading(inputs.memory):
        return dreamer.brief(dreamer.open(inputs, draft, partial(_rehearse, inputs, draft)))


def replan(repository: Repository, revision: str, base: str, changes: Sequence[Change]) -> Plan:
    """A plan of `changes`, made on `base` and verified again on `revision`. Those that misfit drop out."""
    inputs = read_input(repository, revision, limit=len(changes))
    draft = DraftPlan.start(inputs)
    draft.questions.learn(Journal.load(repository).questions)
    return plan_with(inputs, draft, [lambda *_: moved_onto(inputs.memory, base, changes)])


def moved_onto(memory: Memory, base: str, changes: Iterable[Change]) -> Iterator[Change]:
    """Those of `changes`, planned on `base`, whose lines still stand in `memory`."""
    old = Revision(memory.repository, base)

    @cache
    def line_map(path: str) -> Mapping[int, int] | None:
        if path not in memory.documents:
            return None
        before = TextFile(old.read_scope(Scope(files=(path,))).get(path, b"")).lines
        return _line_map(before, memory.documents[path].lines)

    for change in (change for change in changes if change.op != "count"):
        splices = [_moved_splice(splice, line_map(splice.path)) for splice in change.splices]
        evidence = [replace(e, line=(line_map(e.path) or {}).get(e.line, e.line)) for e in change.evidence]
        has_keeper = not change.keeper or change.keeper in memory.history.origins
        if all(splices) and has_keeper and not _is_written(memory, change):
            yield replace(change, splices=tuple(filter(None, splices)), evidence=tuple(evidence))


def plan_with(inputs: DreamInput, draft: DraftPlan, proposers: Iterable[Proposer]) -> Plan:
    """Run the proposers in turn, add what passes the verifier to `draft`, and keep the surest.

    Suggestions are verified last, so that one that waits never stands in the way of a change.
    """
    dropped: list[Dropped] = []
    suggested: list[list[Change]] = []
    limit = inputs.limit
    for proposer in proposers:
        changes = list(proposer(inputs, draft))
        suggested.append([change for change in changes if change.suggested])
        dropped += _admit(inputs, draft, [change for change in changes if not change.suggested], limit + 1)
    for changes in suggested:
        dropped += _admit(inputs, draft, changes, room=len(changes))
    made = _surest_first(change for change in draft.changes if not change.suggested)
    chosen = sorted(made[:limit], key=lambda change: OPS.index(change.op))
    count = propose_count(inputs.memory, inputs.uncommitted, draft.questions)
    suggestions = _surest_first(change for change in draft.changes if change.suggested)
    return Plan(
        inputs,
        changes=(*chosen, *filter(None, [count])),
        dropped=tuple(dropped),
        has_more=draft.has_more or len(made) > limit,
        suggestions=tuple(suggestions[:limit]),
        held_back=tuple(suggestions[limit:]),
    )


def _rehearse(inputs: DreamInput, draft: DraftPlan, screening: Screening) -> list[Change]:
    """What the dream would hold if no model said anything more, the surest first."""
    trial = DraftPlan(draft.verdicts, draft.questions)
    plan_with(inputs, trial, (_fixed(screening.edits()), *_RULES))
    return _surest_first(trial.changes)


def _fixed(changes: Iterable[Change]) -> Proposer:
    return lambda _inputs, _draft: changes


def _admit(inputs: DreamInput, draft: DraftPlan, changes: Iterable[Change], room: int) -> list[Dropped]:
    """Add at most `room` changes that pass the verifier to the draft. Returns a model's failed ones."""
    dropped = []
    for change in _surest_first(_fused(changes)):
        if change in draft:
            continue
        if problem := objection(inputs, draft, change):
            dropped += [Dropped(change.op, change.path, problem)] * change.by_model
            continue
        draft.add(_with_quotes(inputs, change))
        if not (room := room - 1):
            break
    return dropped


def _fused(changes: Iterable[Change]) -> list[Change]:
    """The changes, with those of one id joined. Copies of an entry in one file share their id."""
    by_id: dict[str, Change] = {}
    for change in changes:
        first = by_id.setdefault(change.id, change)
        overlaps = any(a.overlaps(b) for a in first.splices for b in change.splices)
        if first.before and change.before and not overlaps:
            by_id[change.id] = replace(
                first,
                before=f"{first.before}\n{change.before}",
                splices=first.splices + change.splices,
                evidence=tuple(dict.fromkeys(first.evidence + change.evidence)),
            )
    return list(by_id.values())


def _surest_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -change.confidence)


def _is_written(memory: Memory, change: Change) -> bool:
    """Whether the text of an insertion is in its file already, as after a merge by hand."""
    document = memory.documents.get(change.path)
    return bool(document and not change.before and change.after and change.after in "\n".join(document.lines))


def _line_map(before: list[str], after: list[str]) -> dict[int, int]:
    """The new number of each line that is unchanged. Line 0, the top of the file, stays."""
    blocks = (
        SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        if before != after
        else [(0, 0, len(before))]
    )
    moved = {old + n + 1: new + n + 1 for old, new, size in blocks for n in range(size)}
    return moved | ({0: 0} if before else {})


def _moved_splice(splice: Splice, lines: Mapping[int, int] | None) -> Splice | None:
    if lines is None:  # The file does not exist, so only an edit that creates it still applies.
        return splice if splice.end_line == 0 else None
    if splice.end_line not in lines:
        return None
    shift = lines[splice.end_line] - splice.end_line
    if any(lines.get(line) != line + shift for line in range(splice.line, splice.end_line)):
        return None
    return replace(splice, line=splice.line + shift, end_line=splice.end_line + shift)


def _with_quotes(inputs: DreamInput, change: Change) -> Change:
    """`change` with a quote for each place: its own or else the memory's, without secrets, and cut short."""
    topic = set(normalise(change.after or change.before or "").split())
    evidence = (
        replace(
            place,
            quote=_excerpt(redact(place.quote or _written_at(inputs, place)), topic),
            context=_context(inputs, place),
        )
        for place in change.evidence
    )
    return replace(change, evidence=tuple(evidence))


def _written_at(inputs: DreamInput, place: Evidence) -> str:
    """The line, or all of a wrapped paragraph or item that starts on it."""
    document = inputs.memory.documents.get(place.path)
    if not document:
        return next((entry.text for entry in inputs.statements if entry.path == place.path), "")
    starting = [e for e in document.between(place.line, place.line) if e.line == place.line]
    end_line = starting[0].end_line if starting and starting[0].shape != Shape.CODE else place.line
    if holds_secret(document, place.line, end_line):
        return REDACTED
    markdown = document.markdown(place.line, end_line)
    return markdown.removeprefix(bullet_of(markdown))


def _context(inputs: DreamInput, place: Evidence) -> tuple[str, ...]:
    document = inputs.memory.documents.get(place.path)
    entries = document.between(place.line, place.line) if document else []
    if not entries or entries[0].stands_alone:
        return ()
    parts = (*entries[0].subject, " | ".join(entries[0].header))
    return tuple(one_line(redact(part), _LONGEST_CONTEXT) for part in parts if part)


def _excerpt(text: str, topic: set[str]) -> str:
    """`text` on one line. Of a long one, the earliest stretch that shares most words with `topic`."""
    line = one_line(text)
    if len(line) <= LONGEST_QUOTE:
        return line
    starts = [line.rfind(" ", 0, near) + 1 for near in range(0, len(line), LONGEST_QUOTE // 3)]
    stretches = [one_line("…" * bool(n) + line[n : n + 2 * LONGEST_QUOTE], LONGEST_QUOTE) for n in starts]
    return max(stretches, key=lambda stretch: len(topic.intersection(normalise(stretch).split())))
