"""Turning one of a model's proposals into a change. One that fails a check raises UnsoundError."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.merge import loses_annotations
from memgit.dream.promote import promotion
from memgit.dream.promotion.candidates import Candidate, kind_of
from memgit.dream.promotion.novelty import KnownFacts
from memgit.dream.promotion.phrasing import Phrase
from memgit.dream.promotion.placement import Placer
from memgit.dream.quotes import LONGEST_QUOTE
from memgit.dream.removal import removal
from memgit.judge.lines import CodeLine, day_of, is_a_record, mined_lines
from memgit.judge.new_text import plain_entry, require_harmless, with_edits, with_text
from memgit.judge.proposal import LocatedProposal, UnsoundError
from memgit.judge.verifier import Sources, verify_kept, verify_mend, verify_statement
from memgit.language.genre import is_loaded, is_taken_as_true
from memgit.language.prose import without_asides, without_bullet
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Entry, Shape, annotations_of
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind, is_task
from memgit.messages import one_line

# Mending comes before all else, and rewording last, since nothing goes wrong without it.
_EDIT_CONFIDENCE = {"supersede": 0.96, "expire": 0.96, "merge": 0.75, "rewrite": 0.65}
_LOADED_BONUS = 0.01
_LIKELY_PENALTY = 0.25
_SETTLING_DAYS = 30
"""A model may not reword what a dream wrote so recently, or it would do so night after night."""
_QUOTE_OPENING = 30
_LINK = regex(r"\]\([^)]*\)|\[\[[^\]]*\]\]")
_LEAD_IN = regex(r"[:：][*_]*$")
_NOT_ENTRIES = (Shape.HEADING, Shape.DESCRIPTION)

# Below a line that its writer marked, and above one that only reads like a lasting fact.
_PROMOTION_CONFIDENCE = 0.8


def edit_as_change(inputs: DreamInput, located: LocatedProposal) -> Change:
    """The change for a `supersede`, `expire`, `rewrite` or `merge`."""
    if located.proposal.op == "expire":
        located = _with_lead_ins(inputs, located)
    _require_editable(inputs, located)
    proposal, first = located.proposal, located.entries[0]
    confidence = _EDIT_CONFIDENCE[proposal.op] + _LOADED_BONUS * is_loaded(inputs.memory, first.path)
    confidence = round(confidence - _LIKELY_PENALTY * (not proposal.is_sure), 2)
    change = replace(
        removal(inputs.memory, proposal.op, located.entries, proposal.reason, confidence),
        evidence=evidence_of(located),
        # Not before the lines that it edits, or the rules would take a stale copy of one for later news.
        evidence_day=max(day_of(inputs.memory, line) for line in (*located.entries, *located.evidence)),
        news_day=max((day_of(inputs.memory, line) for line in located.evidence), default=None),
        by_model=True,
        suggested=not proposal.is_sure or first.file_kind == Kind.INSTRUCTION,
    )
    build = {"supersede": _supersede, "expire": _expire, "rewrite": _rewrite, "merge": _merge}[proposal.op]
    return build(inputs, located, change)


def require_promotable(inputs: DreamInput, located: LocatedProposal) -> None:
    """Raise UnsoundError unless a `promote` rests on a log's own entry, and its text passes the verifier."""
    memory = inputs.memory
    if located.entries or not (located.proposal.text and located.evidence):
        raise UnsoundError("a promotion needs `text` and `evidence`, and no `entries`")
    source = located.evidence[0]
    if source.file_kind != Kind.LOG or source.shape == Shape.HEADING:
        raise UnsoundError("a promotion's first evidence must be a log's entry")
    for line in (line for line in located.evidence if line.file_kind == Kind.LOG):
        if line.shape != Shape.HEADING and line not in mined_lines(memory.documents[line.path]):
            raise UnsoundError(f"{line.path}:{line.line} is pasted chat")
    sources = Sources(memory, located.evidence)
    for text in located.proposal.text:
        verify_statement(plain_entry(text, inputs.today), sources)


class Promoter:
    """Turns proposals that passed `require_promotable` into changes, as the rules' promotions are."""

    def __init__(self, inputs: DreamInput, draft: DraftPlan, promotions: Sequence[LocatedProposal]) -> None:
        self._inputs, self._draft = inputs, draft
        self._sources = [located.evidence[0] for located in promotions]

    def promote(self, located: LocatedProposal) -> Change:
        inputs, proposal, source = self._inputs, located.proposal, located.evidence[0]
        if self._draft.rests_on(source):
            raise UnsoundError("another change uses that line already")
        candidates = [
            self._candidate(source, without_bullet(text), proposal.reason) for text in proposal.text
        ]
        if not (new := [candidate for candidate in candidates if self._note_if_new(candidate)]):
            raise UnsoundError("memory says it already, or a person refused or deleted it")
        parts = [promotion(inputs, c, placement) for c in new if (placement := self._placer.place(c))]
        if not parts:
            raise UnsoundError("memory has no room for it in a file that git keeps")
        return replace(
            parts[0],
            after="\n".join(str(part.after) for part in parts),
            splices=tuple(splice for part in parts for splice in part.splices),
            evidence=evidence_of(located),
            by_model=True,
            suggested=not proposal.is_sure,
        )

    def _note_if_new(self, candidate: Candidate) -> bool:
        """Whether the candidate says something new. If it does, it counts as known from now on."""
        if self._known.covers(candidate):
            return False
        self._known.add(candidate)
        return True

    def _candidate(self, source: Entry, text: str, reason: str = "") -> Candidate:
        kind = kind_of(Reading(source)) or kind_of(Reading(text))
        return Candidate(
            source, Phrase(text, text), kind, reason, _PROMOTION_CONFIDENCE, self._inputs.day(source)
        )

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self._inputs, self._draft)

    @cached_property
    def _known(self) -> KnownFacts:
        """What may not be promoted in any wording: memory's facts, refused lines and this dream's text."""
        inputs = self._inputs
        sources = [self._candidate(entry, entry.text) for entry in self._sources]
        known = KnownFacts(inputs, self._draft.changes, sources)
        for change in self._draft.changes:
            if change.op in ("promote", "supersede") and change.after:
                known.add(self._candidate(self._sources[0], change.after))
        return known


def evidence_of(located: LocatedProposal) -> tuple[Evidence, ...]:
    """The evidence to show for the proposal's change: the lines that it quotes, then those that it edits."""
    quoted = zip(located.evidence, located.proposal.evidence, strict=True)
    evidence = (Evidence(line.path, line.line, _excerpt_around(place.quote, line)) for line, place in quoted)
    return (*evidence, *map(Evidence.of, located.entries))


def _supersede(inputs: DreamInput, located: LocatedProposal, change: Change) -> Change:
    proposal, entry = located.proposal, located.entries[0]
    if len(located.entries) > 1 or not (proposal.edits or len(proposal.text) == 1):
        raise UnsoundError("it must give one entry its `edits`, or one `text`")
    before = inputs.memory.markdown(entry)
    if proposal.edits:
        after = with_edits(before, entry.shape, proposal.edits)
    else:
        after = with_text(before, entry.shape, without_bullet(proposal.text[0]))
    require_harmless(after, inputs.today, old=before)
    old, new = (one_line(without_asides(without_bullet(markdown))) for markdown in (before, after))
    if Reading(old).text == Reading(new).text:
        raise UnsoundError("it changes nothing")
    sources, context = Sources(inputs.memory, located.evidence), " ".join((*entry.context, *entry.header))
    doubt = verify_mend(old, new, sources, context=context, by_edits=bool(proposal.edits))
    splices = (Splice.replacing(entry, after),)
    mend = replace(change, before=before, after=after, splices=splices, inherits=change.subjects)
    return _suggested_if(mend, doubt)


def _expire(inputs: DreamInput, located: LocatedProposal, change: Change) -> Change:
    takes_more = _has_unnamed_nested_lines(inputs, located.entries)
    return _suggested_if(change, "it takes nested lines along" if takes_more else None)


def _rewrite(inputs: DreamInput, located: LocatedProposal, change: Change) -> Change:
    entries, memory = located.entries, inputs.memory
    _require_rewordable(inputs, entries)
    texts = [plain_entry(text, inputs.today) for text in dict.fromkeys(located.proposal.text)]
    outermost = [entry for entry in entries if entry.parent not in entries]
    if not texts or len({(entry.headings, entry.parent) for entry in outermost}) > 1:
        raise UnsoundError("a rewrite needs `text`, and entries from under one heading and parent")
    if sorted(map(normalise, texts)) == sorted(normalise(entry.text) for entry in entries):
        raise UnsoundError("it changes nothing")
    if any(map(memory.is_numbered, outermost)) and len(entries) + len(texts) > 2:
        raise UnsoundError("it would renumber a list")
    document = memory.documents[entries[0].path]
    has_comment = any("<!--" in memory.markdown(e) or annotations_of(document.lines, e) for e in entries)
    if has_comment or any(entry.shape == Shape.ROW or is_task(entry.text) for entry in entries):
        raise UnsoundError("a model may not reword a table row, a task or an entry with a comment or source")
    sources = Sources(memory, (*entries, *located.evidence))
    for text in texts:
        verify_statement(text, sources)
    _require_kept(entries, "\n".join([*texts, *outermost[0].context]))
    bullet = bullet_of(memory.markdown(entries[0]))
    gap = "\n" if entries[0].shape == Shape.ITEM else f"\n{document.delimiter}\n"
    after = gap.join(bullet + text for text in texts)
    span, *others = change.splices
    end = max(entry.block_end for entry in entries if entry.line <= span.end_line)
    return replace(
        change,
        after=after,
        splices=(Splice(span.path, span.line, end, tuple(after.split("\n"))), *others),
        evidence_day=min(map(inputs.day, entries)),  # Rewording makes no fact fresher than it is.
        inherits=change.subjects,
    )


def _merge(inputs: DreamInput, located: LocatedProposal, change: Change) -> Change:
    keeper = located.evidence[0] if located.evidence else None
    if not keeper or not keeper.file_kind.is_curated or keeper.shape in _NOT_ENTRIES or located.proposal.text:
        raise UnsoundError("a merge needs no `text`, and as evidence a curated entry that stays as it is")
    _require_rewordable(inputs, located.entries)
    if any(map(inputs.memory.is_numbered, located.entries)):
        raise UnsoundError("it would remove a numbered step")
    if any(loses_annotations(inputs, entry, keeper) for entry in located.entries):
        raise UnsoundError("it would lose a comment or a source that the entry that stays lacks")
    _require_kept(located.entries, "\n".join([keeper.text, *keeper.context]))
    sources = Sources(inputs.memory, [keeper])
    for entry in located.entries:
        verify_statement(entry.text, sources)
    return replace(change, keeper=keeper.id, evidence_day=None, inherits=change.subjects)


def _excerpt_around(quote: str, line: Entry) -> str:
    """The part of a long line that the model quoted. Empty where the planner's own quote will do."""
    text = line.text
    if isinstance(line, CodeLine) and len(text) <= LONGEST_QUOTE:
        return text
    start = text.find(quote[:_QUOTE_OPENING])
    start = max(start, 0) if isinstance(line, CodeLine) else start
    if len(text) <= LONGEST_QUOTE or start < 0:
        return ""
    start = text.rfind(" ", 0, max(0, start - max(0, LONGEST_QUOTE - len(quote)) // 3)) + 1
    return one_line("…" * bool(start) + text[start:], LONGEST_QUOTE)


def _with_lead_ins(inputs: DreamInput, located: LocatedProposal) -> LocatedProposal:
    """Add to an expiry each line such as `Open faults:` whose whole list it removes."""
    entries = list(located.entries)
    for entry in entries:  # It grows, since a lead-in may be the last of another's list.
        parent = entry.parent
        if parent and parent not in entries and _LEAD_IN.search(parent.text):
            nested = inputs.memory.documents[entry.path].between(parent.end_line + 1, parent.block_end)
            entries += [parent] * all(other in entries for other in nested if other.parent is parent)
    return replace(located, entries=tuple(sorted(entries, key=lambda entry: entry.line)))


def _require_editable(inputs: DreamInput, located: LocatedProposal) -> None:
    entries, op = located.entries, located.proposal.op
    if not entries or len({entry.path for entry in entries}) > 1 or set(entries) & set(located.evidence):
        raise UnsoundError("its `entries` must be in one file, and must not be their own evidence")
    document = inputs.memory.documents[entries[0].path]
    is_instruction = any(entry.file_kind == Kind.INSTRUCTION for entry in entries)
    if document.kind == Kind.LOG or (is_instruction and op in ("rewrite", "merge")):
        raise UnsoundError(f"{document.path} is not curated memory")
    if not is_taken_as_true(inputs.memory, document):
        raise UnsoundError(f"{document.path} is not a list of facts")
    if any(is_a_record(inputs.memory, entry) for entry in entries):
        raise UnsoundError("it would change a record of some day")
    if op != "supersede" and any(entry.shape in _NOT_ENTRIES for entry in entries):
        raise UnsoundError("a heading or a description can only be superseded")
    if op in ("supersede", "expire") and not located.evidence:
        raise UnsoundError("it has no evidence")


def _suggested_if(change: Change, doubt: str | None) -> Change:
    """The change, as a suggestion that gives the `doubt` if there is one."""
    if not doubt:
        return change
    return replace(change, suggested=True, reason=f"{change.reason} It is only suggested, since {doubt}.")


def _has_unnamed_nested_lines(inputs: DreamInput, entries: Sequence[Entry]) -> bool:
    document = inputs.memory.documents[entries[0].path]
    return any(inner not in entries for e in entries for inner in document.between(e.line, e.block_end))


def _require_rewordable(inputs: DreamInput, entries: Sequence[Entry]) -> None:
    if _has_unnamed_nested_lines(inputs, entries):
        raise UnsoundError("it would remove nested entries that it does not name")
    added = filter(None, (inputs.memory.record(entry.id).added for entry in entries))
    if any((inputs.today - day).days < _SETTLING_DAYS for day in added):
        raise UnsoundError("a recent dream wrote that entry")


def _require_kept(entries: Sequence[Entry], text: str) -> None:
    """Raise UnsoundError unless `text` has all that the entries say, and their links."""
    verify_kept("\n".join(entry.text for entry in entries), text)
    if any(link not in text for entry in entries for link in _LINK.findall(entry.text)):
        raise UnsoundError("it leaves out a link")
