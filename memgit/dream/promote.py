"""`promote`: put a durable line from a log or a transcript into curated memory."""

from collections.abc import Iterator

from memgit.dream.change import Change, Evidence
from memgit.dream.night import Night
from memgit.dream.promotion.candidates import Candidate, candidates
from memgit.dream.promotion.paths import with_links_from, with_live_paths
from memgit.dream.promotion.placement import Placement, Placer
from memgit.dream.promotion.repeats import Said
from memgit.dream.promotion.settled import Settled

# The verifier may drop a few, and the plan must learn whether there is more than its limit.
_SPARE = 20


def propose(night: Night) -> Iterator[Change]:
    placer, room = Placer(night), night.limit + _SPARE
    for candidate in worth_promoting(night):
        if placement := placer.place(candidate):
            room -= not night.holds_secret(candidate.entry)
            yield promotion(candidate, placement)
        if not room:
            return


def worth_promoting(night: Night) -> Iterator[Candidate]:
    """The surest wording of each thing that still holds, and that memory lacks."""
    if "promote" in night.config.dream.skip or not (
        found := with_live_paths(night.memory, candidates(night))
    ):
        return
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
    text = with_links_from(entry.path, placement[0])
    return Change(
        op="promote",
        path=text.path,
        before=None,
        after="\n".join(text.lines).strip("\n"),
        reason=candidate.reason,
        evidence=(Evidence.of(entry),),
        subjects=(entry.id,),
        splices=(text, *placement[1:]),
        confidence=candidate.confidence,
        evidence_day=candidate.day,
        inherits=(entry.id,),
        deletes=(entry.path,) if entry.path.startswith(".memgit/") else (),
    )
