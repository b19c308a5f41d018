"""A model's `rewrite`, `supersede`, `merge` and `expire`, as changes. Unsound ones raise UnsoundError."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from memgit.dream.change import Change
from memgit.dream.dreamer import words
from memgit.dream.dreamer.grounding import left_out
from memgit.dream.dreamer.passage import Passage, keys
from memgit.dream.dreamer.sources import Located, is_settling
from memgit.dream.dreamer.text import context_of, require_support
from memgit.dream.night import Night
from memgit.judge.proposal import UnsoundError
from memgit.judge.rules.completion import may_report_done
from memgit.judge.rules.subjects import same_subject
from memgit.language.dates import is_settled
from memgit.language.genre import is_fact_list, is_standing_rule
from memgit.language.tasks import TaskState
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import normalise
from memgit.memory.kinds import is_task
from memgit.patterns import regex

# Below what the rules are sure of. Rewording is last, since nothing goes wrong without it.
_CONFIDENCE = {"supersede": 0.84, "expire": 0.8, "merge": 0.75, "rewrite": 0.65}
_LINK = regex(r"\]\([^)]*\)|\[\[[^\]]*\]\]")
_SHARED = 0.5
_ENOUGH_SHARED = 3


def edit(night: Night, proposal: Located) -> Change:
    entries = proposal.entries
    _require_removable(night, proposal)
    change = night.removal(proposal.op, entries, proposal.reason, _CONFIDENCE[proposal.op])
    return _OPS[proposal.op](night, proposal, replace(change, evidence=proposal.places, by_model=True))


def _require_removable(night: Night, proposal: Located) -> None:
    entries = proposal.entries
    if not entries or len({entry.path for entry in entries}) > 1 or set(entries) & set(proposal.evidence):
        raise UnsoundError("its `entries` must be in one file, and must not be their own evidence")
    document = night.memory.documents[entries[0].path]
    if not document.kind.is_curated:
        raise UnsoundError(f"{document.path} is not curated memory")
    if not is_fact_list(document):
        raise UnsoundError(f"{document.path} is not a list of facts")
    if any(inner not in entries for e in entries for inner in document.between(e.line, e.block_end)):
        raise UnsoundError("it would remove nested entries that it does not name")
    if proposal.op in ("rewrite", "merge") and any(is_settling(night, entry) for entry in entries):
        raise UnsoundError("a recent dream wrote that entry")


def _rewrite(night: Night, proposal: Located, change: Change) -> Change:
    entries, texts = proposal.entries, proposal.texts
    outermost = [entry for entry in entries if entry.parent not in entries]
    if not texts or len({(entry.headings, entry.parent) for entry in outermost}) > 1:
        raise UnsoundError("a rewrite needs `text`, and entries from under one heading and parent")
    if sorted(map(normalise, texts)) == sorted(normalise(entry.text) for entry in entries):
        raise UnsoundError("it changes nothing")
    if any(map(night.memory.is_numbered, outermost)) and len(entries) + len(texts) > 2:
        raise UnsoundError("it would renumber a list")
    require_support(night, texts, (*entries, *proposal.evidence))
    _require_kept(entries, Passage(*texts), Passage(*outermost[0].context))
    # The oldest day, so that rewording makes no fact look fresher than it is.
    written = _with_texts(night, proposal, change)
    return replace(written, evidence_day=min(map(night.day, entries)), inherits=change.subjects)


def _supersede(night: Night, proposal: Located, change: Change) -> Change:
    if len(proposal.entries) != 1 or len(proposal.texts) != 1:
        raise UnsoundError("it must replace one entry with one text")
    entry, newer = proposal.entries[0], _newer_evidence(night, proposal)
    if night.day(newer) == night.day(entry):
        raise UnsoundError("its evidence is no newer than the entry")
    require_support(night, proposal.texts, (entry, *proposal.evidence))
    old, new, told = Passage(entry.text), Passage(*proposal.texts), Passage(newer.text)
    gained = (new.affirmed - old.affirmed) & told.affirmed | (new.denied - old.denied) & told.denied
    if not gained or new.affirmed & (told.denied - told.affirmed):
        raise UnsoundError("its text does not give the evidence's new value")
    kept = old.content.keys() & new.content.keys()
    _require_same_thing(night, kept, newer, entry)
    touched = [clause for clause in old.clauses if not keys(clause) <= kept]
    if len(touched) > 1 or len(old.content) - len(kept) > len(gained) + 1:
        raise UnsoundError(str(left_out(old, new, Passage())))
    return replace(_with_texts(night, proposal, change), evidence_day=night.day(newer))


def _merge(night: Night, proposal: Located, change: Change) -> Change:
    keeper = proposal.evidence[0] if proposal.evidence else None
    if not keeper or not keeper.file_kind.is_curated or night.is_edited(keeper) or proposal.texts:
        raise UnsoundError("a merge needs no `text`, and as evidence a curated entry that stays as it is")
    for entry in proposal.entries:
        if (
            not same_subject(night.relations.fact(entry), night.relations.fact(keeper))
            or entry.kind != keeper.kind
        ):
            raise UnsoundError("the entries are about different things")
        if night.memory.is_numbered(entry) or _LINK.search(entry.text):
            raise UnsoundError("it would remove a numbered step or a link")
        require_support(night, [entry.text], [keeper])
    return replace(change, keeper=keeper.id, inherits=change.subjects)


def _expire(night: Night, proposal: Located, change: Change) -> Change:
    newer = _newer_evidence(night, proposal)
    report = night.relations.fact(newer)
    for entry in (entry for entry in proposal.entries if entry.parent not in proposal.entries):
        fact = night.relations.fact(entry)
        if is_standing_rule(entry) and not is_task(entry.text):
            raise UnsoundError("a model may not remove a standing rule")
        is_over = is_settled(newer.text) or words.ENDING.search(newer.text)
        is_denied = report.is_negative and not re.search(r"(?i)no longer|any ?more", newer.text)
        if is_denied or not (is_over or (fact.task == TaskState.OPEN and may_report_done(report))):
            raise UnsoundError("its evidence does not say that it is over")
        _require_same_thing(night, set(Passage(fact.body).content), newer, entry)
    return replace(change, evidence_day=night.day(newer))


_OPS: dict[str, Callable[[Night, Located, Change], Change]] = {
    "rewrite": _rewrite,
    "supersede": _supersede,
    "merge": _merge,
    "expire": _expire,
}


def _newer_evidence(night: Night, proposal: Located) -> Entry:
    newer = proposal.evidence[0] if proposal.evidence else None
    if not newer or night.day(newer) < max(map(night.day, proposal.entries)):
        raise UnsoundError("its evidence is no newer than the entry")
    if not night.relations.fact(newer).is_asserted or night.relations.fact(newer).task == TaskState.OPEN:
        raise UnsoundError("its evidence is a plan, a question or a guess")
    if night.relations.replacement(newer):
        raise UnsoundError("a later entry outdates its evidence")
    return newer


def _require_same_thing(night: Night, about: set[str], newer: Entry, entry: Entry) -> None:
    """`about` is what the entry says of its subject. `Port: 80` needs its heading named too."""
    named = Passage(newer.text).vocabulary | context_of(night, [newer]).vocabulary
    shared = len(about & named)
    subject = Passage(*entry.subject[-1:]).content.keys()
    is_elsewhere = not entry.stands_alone and subject and not subject & named
    if is_elsewhere or (shared < _ENOUGH_SHARED and shared <= _SHARED * len(about)):
        raise UnsoundError("its evidence is about something else")


def _require_kept(entries: Sequence[Entry], new: Passage, context: Passage) -> None:
    written = " ".join(new.sentences)
    if problem := left_out(Passage(*(entry.text for entry in entries)), new, context):
        raise UnsoundError(problem)
    if any(link not in written for entry in entries for link in _LINK.findall(entry.text)):
        raise UnsoundError("it leaves out a link")


def _with_texts(night: Night, proposal: Located, change: Change) -> Change:
    """The new texts stand where the first entry did, in its style."""
    first, memory = proposal.entries[0], night.memory
    for entry in proposal.entries:
        if entry.shape == Shape.ROW or is_task(entry.text) or "<!--" in memory.markdown(entry):
            raise UnsoundError("a model may not reword a table row, a task or an entry with a comment")
    for text in proposal.texts:
        written = Entry(first.path, 0, 0, text, first.shape, first.file_kind, first.headings, first.parent)
        if any(
            o.file_kind.is_curated and o not in proposal.entries for o in night.relations.duplicates(written)
        ):
            raise UnsoundError("memory has its text already")
    bullet = bullet_of(memory.markdown(first))
    separator = "\n" if first.shape == Shape.ITEM else "\n\n"
    after = separator.join(bullet + text for text in proposal.texts)
    span, *others = change.splices
    end = max(entry.block_end for entry in proposal.entries if entry.line <= span.end_line)
    return replace(
        change, after=after, splices=(Splice(span.path, span.line, end, tuple(after.split("\n"))), *others)
    )
