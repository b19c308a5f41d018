"""A model's `promote`, as a change. It is screened and placed by the same code as the rules' promotions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memgit.dream.change import Change
from memgit.dream.dreamer.sources import Located
from memgit.dream.dreamer.text import require_support
from memgit.dream.night import Night
from memgit.dream.promote import promotion
from memgit.dream.promotion.candidates import Candidate, kind_of
from memgit.dream.promotion.phrasing import Phrase
from memgit.dream.promotion.placement import Placer
from memgit.dream.promotion.settled import Settled
from memgit.judge.proposal import UnsoundError
from memgit.language.reading import Reading
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

# Below a line that its writer marked, and above one that only reads like a lasting fact.
_CONFIDENCE = 0.8


def require_promotable(night: Night, proposal: Located) -> None:
    if proposal.entries or not (proposal.texts and proposal.evidence):
        raise UnsoundError("a promotion needs `text` and `evidence`, and no `entries`")
    if proposal.evidence[0].file_kind != Kind.LOG:
        raise UnsoundError("a promotion's first evidence must be a log line")
    require_support(night, proposal.texts, proposal.evidence)


class Promoter:
    """For proposals that have passed `require_promotable`."""

    def __init__(self, night: Night, proposals: Sequence[Located]) -> None:
        self._night = night
        self._sources = [entry for p in proposals if p.op == "promote" for entry in p.evidence[:1]]

    def promote(self, proposal: Located) -> Change:
        night = self._night
        source = proposal.evidence[0]
        if night.is_evidence(source):
            raise UnsoundError("the rules use that line already")
        if night.relations.replacement(source):
            raise UnsoundError("a later entry outdates its evidence")
        candidates = [self._candidate(source, text, proposal.reason) for text in proposal.texts]
        if not (new := [candidate for candidate in candidates if self._claim(candidate)]):
            raise UnsoundError("memory says it already, or a person refused or deleted it")
        parts = [promotion(c, placement) for c in new if (placement := self._placer.place(c))]
        if not parts:
            raise UnsoundError("memory has no room for it")
        return replace(
            parts[0],
            after="\n".join(str(part.after) for part in parts),
            splices=tuple(splice for part in parts for splice in part.splices),
            evidence=proposal.places,
            by_model=True,
        )

    def _claim(self, candidate: Candidate) -> bool:
        """Whether it is new. Asked again, it is not."""
        if self._settled.covers(candidate):
            return False
        self._settled.add(candidate)
        return True

    def _candidate(self, source: Entry, text: str, reason: str = "") -> Candidate:
        kind = kind_of(Reading(source)) or kind_of(Reading(text))
        return Candidate(source, Phrase(text, text), kind, reason, _CONFIDENCE, self._night.day(source))

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self._night)

    @cached_property
    def _settled(self) -> Settled:
        """It knows refused lines and tonight's new text too, so that no other wording of them gets in."""
        night = self._night
        known = [self._candidate(entry, entry.text) for entry in self._sources]
        settled = Settled(night, known)
        for change in night.accepted:
            if change.op in ("promote", "supersede") and change.after:
                settled.add(self._candidate(self._sources[0], change.after))
        return settled
