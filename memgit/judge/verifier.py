"""The checks that a model's words must pass, for a mended line and for a new one."""

from memgit.judge import losses, qualifiers
from memgit.judge.grounding import Sources, takes_anything, unsupported
from memgit.judge.proposal import UnsoundError


def verify_mend(old: str, text: str, sources: Sources, *, context: str = "", by_edits: bool) -> str | None:
    """Raises UnsoundError, or else returns why the owner must decide, if there is a reason.

    `context`, such as the line's headings, may lend words. A part that the model cuts `by_edits` it has
    named as stale, so the owner may want it gone. One that is missing from a whole new line was lost.
    """
    told, known = sources.whole.vocabulary, f"{old}\n{context}"
    _require(
        unsupported(text, sources, known)
        or qualifiers.dropped_from_evidence(text, sources, known)
        or qualifiers.dropped_from_line(old, text, told)
    )
    loss = losses.lost_clause(old, text, told)
    if not by_edits:
        _require(loss or losses.lost_words(old, text, told))
    if loss:
        return f"{loss}, of which the evidence says nothing"
    return None if takes_anything(text, sources, old) else "its new words are not in the evidence"


def verify_statement(text: str, sources: Sources) -> None:
    """Raises UnsoundError unless `text` passes as a new entry made from `sources`."""
    _require(
        unsupported(text, sources)
        or qualifiers.dropped_from_evidence(text, sources)
        or qualifiers.added_negation(text, sources)
        or (None if takes_anything(text, sources) else "the text takes nothing from its evidence")
    )


def verify_kept(old: str, text: str) -> None:
    """Raises UnsoundError unless `text` has all that `old` says."""
    _require(losses.any_loss(old, text) or qualifiers.dropped_from_line(old, text))


def _require(problem: str | None) -> None:
    if problem:
        raise UnsoundError(problem)
