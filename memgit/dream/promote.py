"""`promote`: put a durable line from a log or a transcript into curated memory."""

from collections.abc import Iterator
from itertools import islice

from memgit.dream.change import Change, Evidence
from memgit.dream.night import Night
from memgit.dream.promotion.candidates import Candidate, candidates
from memgit.dream.promotion.placement import Placement, Placer
from memgit.dream.promotion.repeats import Said
from memgit.dream.promotion.settled import Settled

_MOST_A_NIGHT = 1001


def propose(night: Night) -> Iterator[Change]:
    if "promote" in night.config.dream.skip or not (found := candidates(night)):
        return
    placer = Placer(night)
    for candidate in islice(_new(night, found), _MOST_A_NIGHT):
        if placement := placer.place(candidate):
            yield promotion(candidate, placement)


def _new(night: Night, found: list[Candidate]) -> Iterator[Candidate]:
    """The surest wording of each thing that still holds, and that memory lacks."""
    settled, claimed = Settled(night, found), Said[Candidate]()
    for candidate in found:
        claimed.add(candidate.gist, candidate)
    for candidate in found:
        entry = candidate.entry
        if settled.covers(candidate) or night.relations.replacement(entry):
            continue
        if any(other.day > candidate.day for other in claimed.opposites(candidate.gist)):
            continue
        # The verifier drops one with a secret, which must not silence a wording without.
        if not night.holds_secret(entry):
            settled.add(candidate)
        yield candidate


def promotion(candidate: Candidate, placement: Placement) -> Change:
    entry = candidate.entry
    return Change(
        op="promote",
        path=placement[0].path,
        before=None,
        after="\n".join(placement[0].lines).strip("\n"),
        reason=candidate.reason,
        evidence=(Evidence.of(entry),),
        subjects=(entry.id,),
        splices=placement,
        confidence=candidate.confidence,
        evidence_day=candidate.day,
        inherits=(entry.id,),
        deletes=(entry.path,) if entry.path.startswith(".memgit/") else (),
    )
