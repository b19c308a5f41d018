"""A model's `promote`, as a change. It is screened and placed by the same code as the rules' promotions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.editing import places
from memgit.dream.input import DreamInput
from memgit.dream.promote import promotion
from memgit.dream.promotion.candidates import Candidate, kind_of
from memgit.dream.promotion.novelty import KnownFacts
from memgit.dream.promotion.phrasing import Phrase
from memgit.dream.promotion.placement import Placer
from memgit.judge.lines import mined_lines
from memgit.judge.new_text import plain_entry, without_bullet
from memgit.judge.proposal import LocatedProposal, UnsoundError
from memgit.judge.verifier import Sources, verify_statement
from memgit.language.reading import Reading
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind

# Below a line that its writer marked, and above one that only reads like a lasting fact.
_CONFIDENCE = 0.8


def require_promotable(inputs: DreamInput, located: LocatedProposal) -> None:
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
    """For proposals that have passed `require_promotable`."""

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
        if not (new := [candidate for candidate in candidates if self._claim(candidate)]):
            raise UnsoundError("memory says it already, or a person refused or deleted it")
        parts = [promotion(inputs, c, placement) for c in new if (placement := self._placer.place(c))]
        if not parts:
            raise UnsoundError("memory has no room for it in a file that git keeps")
        return replace(
            parts[0],
            after="\n".join(str(part.after) for part in parts),
            splices=tuple(splice for part in parts for splice in part.splices),
            evidence=places(located),
            by_model=True,
            suggested=not proposal.is_sure,
        )

    def _claim(self, candidate: Candidate) -> bool:
        """Whether it is new. Asked again, it is not."""
        if self._settled.covers(candidate):
            return False
        self._settled.add(candidate)
        return True

    def _candidate(self, source: Entry, text: str, reason: str = "") -> Candidate:
        kind = kind_of(Reading(source)) or kind_of(Reading(text))
        return Candidate(source, Phrase(text, text), kind, reason, _CONFIDENCE, self._inputs.day(source))

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self._inputs, self._draft)

    @cached_property
    def _settled(self) -> KnownFacts:
        """It knows refused lines and tonight's new text too, so that no other wording of them gets in."""
        inputs = self._inputs
        known = [self._candidate(entry, entry.text) for entry in self._sources]
        settled = KnownFacts(inputs, self._draft.changes, known)
        for change in self._draft.changes:
            if change.op in ("promote", "supersede") and change.after:
                settled.add(self._candidate(self._sources[0], change.after))
        return settled
