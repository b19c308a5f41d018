"""Turning a model's proposals into changes, and keeping those that pass and fit together.

A proposal that fails a check raises UnsoundError, whose message tells the owner why it was dropped.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce

from memgit.dream.change import LONGEST_QUOTE, Change, Dropped, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.merge import loses_annotations
from memgit.dream.promote import promotion
from memgit.dream.promotion.candidates import Candidate, kind_of
from memgit.dream.promotion.novelty import KnownFacts
from memgit.dream.promotion.phrasing import Phrase
from memgit.dream.promotion.placement import Placer
from memgit.dream.removal import emptied_headings, removal
from memgit.dream.verify import objection
from memgit.judge.lines import CodeLine, day_of, is_a_record, mined_lines
from memgit.judge.new_text import plain_entry, require_harmless, with_edits, with_text
from memgit.judge.proposal import LocatedProposal, Proposal, UnsoundError, locate
from memgit.judge.verifier import Sources, verify_kept, verify_mend, verify_statement
from memgit.language.genre import is_loaded, is_taken_as_true
from memgit.language.prose import without_asides, without_bullet
from memgit.language.reading import Reading
from memgit.language.secrets import redact
from memgit.lazy import regex
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Entry, Shape, annotations_of
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind, is_task
from memgit.messages import one_line

_LONGEST_SHOWN = 200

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


class Screening:
    """The proposals that have passed, and the reasons for those that have not.

    One that has been `waiting` since an earlier dream is dropped in silence, since most were merged.
    """

    def __init__(self, inputs: DreamInput, draft: DraftPlan, waiting: Iterable[Proposal]) -> None:
        self._inputs, self._draft = inputs, draft
        self.dropped: list[Dropped] = []
        self._edits: dict[LocatedProposal, Change] = {}
        self._promotions: dict[tuple[Entry, ...], LocatedProposal] = {}
        """By their first evidence."""
        self._new_sources: set[tuple[Entry, ...]] = set()
        for proposal in waiting:
            with suppress(UnsoundError):
                self._admit(locate(inputs.memory, proposal, inputs.code))

    @property
    def waiting(self) -> list[Proposal]:
        """The proposals to bring back in later dreams, until they are merged or refused."""
        return [located.proposal for located in (*self._edits, *self._promotions.values())]

    def add(self, proposal: Proposal, shown: Collection[str] = ()) -> tuple[LocatedProposal, Change] | None:
        """Take in a new proposal, which may replace a change whose id it was `shown`.

        Returns it with its change, if it is an edit that passes.
        """
        try:
            located = locate(self._inputs.memory, proposal, self._inputs.code)
            located = self._with_rest_of_section(located)
            self._admit(located, shown)
        except UnsoundError as error:
            self.drop(proposal, error)
            return None
        self._new_sources.add(located.evidence[:1])
        return (located, self._edits[located]) if located in self._edits else None

    def drop(self, proposal: Proposal | None, error: UnsoundError) -> None:
        """Note for the owner why a proposal is not used. `proposal` is None if it could not be read."""
        named = (*proposal.entries, *proposal.evidence) if proposal else ()
        path, line = (_safe_to_show(named[0].path), named[0].line or None) if named else ("memory", None)
        op = proposal.op if proposal else "change"
        self.dropped.append(Dropped(op, path, _safe_to_show(str(error)), line))

    def note_veto(self, change: Change, reason: str) -> None:
        why = _safe_to_show(f"the model vetoed it ({reason.rstrip('.')})")
        subject = change.evidence[0] if change.op == "promote" else change.splices[0]
        self.dropped.append(Dropped(change.op, subject.path, why, subject.line))

    def withdraw(self, entry_ids: Iterable[str]) -> None:
        """Forget the edits of those entries."""
        gone = set(entry_ids)
        self._edits = {located: c for located, c in self._edits.items() if gone.isdisjoint(c.subjects)}

    def edits(self) -> Iterable[Change]:
        """The model's edits. They go before the rules': of two mends for a line, the model's knows more."""
        return self._edits.values()

    def promotions(self, inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
        """Propose the model's promotions. This goes after the rules, so as to know what they have added."""
        promoter = _Promoter(inputs, draft, [*self._promotions.values()])
        # An open pull request brings its own changes back.
        in_review = {change.evidence for change in draft.changes if change.by_model}
        for source, located in [*self._promotions.items()]:
            if _evidence_of(located) in in_review:
                continue
            try:
                change = promoter.promote(located)
                if problem := objection(inputs, draft, change):
                    raise UnsoundError(problem)
                yield change
            except UnsoundError as error:
                del self._promotions[source]
                if source in self._new_sources:
                    self.drop(located.proposal, error)

    def _with_rest_of_section(self, located: LocatedProposal) -> LocatedProposal:
        """Join an expiry with others if together they empty a section, so that its heading can go too."""
        if located.proposal.op != "expire" or not located.entries:
            return located
        sections = {(entry.path, entry.headings) for entry in located.entries}
        others = [
            other
            for other in self._edits
            if other.proposal.op == "expire"
            and any((entry.path, entry.headings) in sections for entry in other.entries)
        ]
        joined = reduce(_joined, [*others, located])
        if not emptied_headings(self._inputs.memory.documents[joined.entries[0].path], joined.entries):
            return located
        if objection(self._inputs, self._draft, _edit_as_change(self._inputs, joined)):
            return located
        self._edits = {other: its for other, its in self._edits.items() if other not in others}
        return joined

    def _admit(self, located: LocatedProposal, shown: Collection[str] = ()) -> None:
        """Keep the proposal, in place of any that yield to it. Raises UnsoundError if it does not pass."""
        if located.proposal.op == "promote":
            _require_promotable(self._inputs, located)
            # A paragraph may hold several facts, and its promotion is one change.
            source = located.evidence[:1]
            self._promotions[source] = _joined(self._promotions.get(source, located), located)
            return
        change = _edit_as_change(self._inputs, located)
        if problem := objection(self._inputs, self._draft, change):
            raise UnsoundError(problem)
        rivals = {other: its for other, its in self._edits.items() if _clash(change, its)}
        staying = [
            its
            for its in rivals.values()
            if its.id not in (change.id, *shown) and not _yields_to(its, change)
        ]
        if any(not set(change.subjects) <= set(its.subjects) for its in staying):
            raise UnsoundError("another change edits the same lines")
        if staying:  # Two briefs showed the line, and each answer mended it.
            return
        self._edits = {other: its for other, its in self._edits.items() if other not in rivals}
        self._edits[located] = change


class _Promoter:
    """Turns proposals that passed `_require_promotable` into changes, as the rules' promotions are."""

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
            evidence=_evidence_of(located),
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


def _joined(first: LocatedProposal, second: LocatedProposal) -> LocatedProposal:
    """Two proposals of one op as one."""
    quoted = zip(
        first.evidence + second.evidence, first.proposal.evidence + second.proposal.evidence, strict=True
    )
    evidence = dict(quoted)
    named = zip(first.entries + second.entries, first.proposal.entries + second.proposal.entries, strict=True)
    entries = dict(sorted(named, key=lambda pair: pair[0].line))
    proposal = replace(
        first.proposal,
        entries=tuple(entries.values()),
        evidence=tuple(evidence.values()),
        text=tuple(dict.fromkeys(first.proposal.text + second.proposal.text)),
        is_sure=first.proposal.is_sure and second.proposal.is_sure,
    )
    return LocatedProposal(proposal, tuple(entries), tuple(evidence))


def _clash(first: Change, second: Change) -> bool:
    """Whether two changes edit the same lines, or one removes the entry that the other's merge keeps."""
    pairs = ((first, second), (second, first))
    uses = any(one.keeper in other.subjects and one.keeper != other.keeper for one, other in pairs)
    return uses or any(own.overlaps(theirs) for own in first.splices for theirs in second.splices)


def _yields_to(old: Change, new: Change) -> bool:
    """Whether `new` takes the place of `old`: it mends all its lines, on later evidence or more surely."""
    if not (old.evidence_day and new.evidence_day and set(old.subjects) <= set(new.subjects)):
        return False
    return (new.evidence_day, new.confidence) > (old.evidence_day, old.confidence)


def _safe_to_show(text: str) -> str:
    return one_line(redact(text), _LONGEST_SHOWN)


def _edit_as_change(inputs: DreamInput, located: LocatedProposal) -> Change:
    """The change for a `supersede`, `expire`, `rewrite` or `merge`."""
    if located.proposal.op == "expire":
        located = _with_lead_ins(inputs, located)
    _require_editable(inputs, located)
    proposal, first = located.proposal, located.entries[0]
    confidence = _EDIT_CONFIDENCE[proposal.op] + _LOADED_BONUS * is_loaded(inputs.memory, first.path)
    confidence = round(confidence - _LIKELY_PENALTY * (not proposal.is_sure), 2)
    change = replace(
        removal(inputs.memory, proposal.op, located.entries, proposal.reason, confidence),
        evidence=_evidence_of(located),
        # Not before the lines that it edits, or the rules would take a stale copy of one for later news.
        evidence_day=max(day_of(inputs.memory, line) for line in (*located.entries, *located.evidence)),
        news_day=max((day_of(inputs.memory, line) for line in located.evidence), default=None),
        by_model=True,
        suggested=not proposal.is_sure or first.file_kind == Kind.INSTRUCTION,
    )
    build = {"supersede": _supersede, "expire": _expire, "rewrite": _rewrite, "merge": _merge}[proposal.op]
    return build(inputs, located, change)


def _require_promotable(inputs: DreamInput, located: LocatedProposal) -> None:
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


def _evidence_of(located: LocatedProposal) -> tuple[Evidence, ...]:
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
