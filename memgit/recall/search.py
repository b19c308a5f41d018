"""Skeptical retrieval: rank by relevance × decay × boost, then withhold what is doubtful."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING

from memgit import lexicon
from memgit.errors import InputError
from memgit.index.database import Index, Progress
from memgit.index.schema import POSITION_MASK
from memgit.judge.verdicts import StandingVerdicts, Verdict
from memgit.language.terms import OldValue, all_terms
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.listing import Listing
from memgit.memory.snapshot import WorkingTree
from memgit.recall.answer import Answer, Hit, Reason, Withheld
from memgit.recall.question import read_question
from memgit.recall.relevance import Match, best_matches, crowding, entry_prior, recency_prior
from memgit.repo.repository import Repository

# Most prompts have no confident hit, so the rules are imported only where they are used.
if TYPE_CHECKING:
    from memgit.judge.rules.relations import Relations


DEFAULT_HITS = 5
# A long-lived pipe must see edits, while a batch should not list the files again for each query.
_SECONDS_BETWEEN_LISTINGS = 1
MAX_WORDINGS = 10

# How many matches beyond the `k` hits are scored, read by the rules, and searched for updates.
_SPARE_CANDIDATES = 75
_SPARE_COMPARED = 25
_SPARE_UPDATED = 5
# A later match counts against an earlier one if it is this relevant in comparison.
_RIVAL_SHARE = 0.4
_ROWS_FOR_A_SEARCH = 12
_LINES_TO_UNDO = 3
# Once one hit is confident, others need only a share of that confidence. In a small memory, a note that
# matches little is about something else. A large memory or a conversation tells one thing in many words.
_SUPPORTING_CLOSELY, _SUPPORTING_LOOSELY = 0.8, 0.4
# An entry that updates a hit gets this many times its score.
_AHEAD = 1.01
_MAY_NAME_A_FILE = regex(r"[\w.]/|\w\.[A-Za-z]")


def open_listing(repository: Repository, *, public: bool = False, with_named: bool = True) -> Listing:
    """The listing of the working tree's memory. It is an error if that has no file."""
    listing = Listing(WorkingTree(repository, public=public), with_named=with_named)
    listing.require_files()
    return listing


def recall(repository: Repository, query: str, k: int = DEFAULT_HITS, also: Iterable[str] = ()) -> Answer:
    """Search the working tree's memory, as `search` does."""
    if not query.strip():
        raise InputError("The query is empty. Ask a question, or give a few words.")
    wordings = [also] if isinstance(also, str) else [*also]
    return Index.use(open_listing(repository), lambda index: search(index, query, k, wordings))


def recall_each(
    repository: Repository, queries: Iterable[str], k: int, also: Sequence[str], progress: Progress
) -> Iterator[Answer]:
    """Yield the answer to each query as it arrives, from the files as they then are."""
    listing, listed_at = None, 0.0
    for query in queries:
        if not listing or time.monotonic() - listed_at > _SECONDS_BETWEEN_LISTINGS:
            listing, listed_at = open_listing(repository), time.monotonic()
        yield Index.use(listing, partial(search, query=query, k=k, also=also), progress)


def search(index: Index, query: str, k: int = DEFAULT_HITS, also: Sequence[str] = ()) -> Answer:
    """At most `k` hits, and at most `k` of the withheld entries that would have stood among them.

    `also` holds other wordings of the same question.
    """
    if k < 1:
        raise InputError("The number of hits must be 1 or more.")
    if len(also) > MAX_WORDINGS:
        raise InputError(
            f"There are {len(also)} other wordings. Give at most {MAX_WORDINGS}; three are enough."
        )
    asked, *others = (read_question(words, index.listing.today) for words in dict.fromkeys([query, *also]))
    # The time that the question names holds for each of its wordings.
    others = [other._replace(period=other.period or asked.period) for other in others if other.needed]
    matches = best_matches(index, [asked, *others], k + _SPARE_CANDIDATES)
    return _Ranking(index, matches, k).answer(query)


def shown_context(entry: Entry) -> tuple[str, ...]:
    """The headings, parent items and table header that are shown before the entry's text."""
    return (*entry.subject, *([" | ".join(entry.header)] if entry.header else []))


class _Ranking:
    """The matches for one query, as they are scored, reordered and withheld."""

    def __init__(self, index: Index, matches: Sequence[Match], k: int) -> None:
        self._index, self._k, self._config = index, k, index.listing.config
        self._stats = index.stats
        entries = dict(index.entries([match.row for match in matches]))
        self._matches = {entries[match.row]: match for match in matches}
        self._rows = {entry: row for row, entry in entries.items()}
        self._hits = {
            entry: self._hit(entry, relevance) for entry, relevance in self._relevance_with_priors().items()
        }
        self._updates: dict[Entry, list[Entry]] = {}
        self._superseded = index.superseded_rows()
        self._best_confidence = max(
            (m.confidence for m in matches if m.row not in self._superseded), default=0
        )

    def answer(self, query: str) -> Answer:
        """Rank the matches, and part them into hits and withheld ones. It can be called only once."""
        self._put_newest_first()
        kept: dict[Entry, Hit] = {}
        withheld: list[Withheld] = []
        for entry in self._ranked():
            if len(kept) == self._k:
                break
            if reason := self._reason_to_withhold(entry, kept):
                withheld.append(Withheld(**vars(self._hits[entry]), reason=reason[0], by=reason[1]))
            else:
                kept[entry] = self._hits[entry]
        withheld.sort(key=lambda hit: hit.reason == "weak")
        return Answer(query, self._annotated(kept), tuple(withheld[: self._k]))

    def _relevance_with_priors(self) -> dict[Entry, float]:
        """Each match's relevance, times its priors unless it is a turn of a conversation."""
        power = crowding(self._index.size)
        dated = [(self._stats(entry.id).day, match.relevance) for entry, match in self._matches.items()]
        weighted = {}
        for entry, match in self._matches.items():
            file, position = self._index.file_of(match.row), match.row & POSITION_MASK
            prior = entry_prior(entry, file.lengths[position], opens_a_section=not file.places[position])
            stats, least = self._stats(entry.id), _RIVAL_SHARE * match.relevance
            if not (match.in_period or stats.pinned):
                prior *= recency_prior(sum(day > stats.day and other >= least for day, other in dated))
            weighted[entry] = match.relevance * (1 if match.is_turn else prior**power)
        return weighted

    def _hit(self, entry: Entry, relevance: float) -> Hit:
        stats = self._stats(entry.id)
        age = (self._index.listing.today - stats.day).days
        decay = 1.0 if stats.pinned else self._config.decay.of(entry.kind).at(age)
        boost = self._config.boost.at(stats.citations)
        return Hit(
            id=entry.id,
            path=entry.path,
            line=entry.line,
            end_line=entry.end_line,
            text=entry.text,
            kind=entry.kind,
            score=relevance * decay * boost,
            relevance=relevance,
            decay=decay,
            boost=boost,
            age_days=age,
            citations=stats.citations,
            context=shown_context(entry),
            coverage=self._matches[entry].coverage,
            confidence=self._matches[entry].confidence,
            pinned=stats.pinned,
            day=stats.day,
            matched=tuple(sorted(self._matches[entry].terms)),
        )

    def _ranked(self) -> list[Entry]:
        """The entries by score. Ties go to curated files, and then to the newest."""
        return sorted(
            self._hits, key=lambda e: (-self._hits[e].score, e.file_kind == Kind.LOG, self._hits[e].age_days)
        )

    def _confident(self, count: int) -> list[Entry]:
        """Those of the best `count` entries that are not weak."""
        return [entry for entry in self._ranked()[:count] if not self._is_weak(entry)]

    def _is_weak(self, entry: Entry) -> bool:
        """Whether no match is confident, or this one has too little confidence to support one that is."""
        match, weak = self._matches[entry], self._config.withhold.weak
        loosened = 1 if match.is_turn else crowding(self._index.size)
        share = _SUPPORTING_CLOSELY + loosened * (_SUPPORTING_LOOSELY - _SUPPORTING_CLOSELY)
        return self._best_confidence < weak or match.confidence < weak * share

    def _put_newest_first(self) -> None:
        """Lift what updates a hit above it, even if it has fewer of the question's words."""
        waiting = self._confident(self._k + _SPARE_UPDATED)
        if not waiting:
            return
        from memgit.recall.updates import updating_entries

        seen = set(waiting)
        while waiting:
            entry = min(waiting, key=self._relations.recency)
            waiting.remove(entry)
            later = [
                *self._outdated_by(entry),
                *updating_entries(
                    entry, self._matches, [*self._compared, *self._possible_updates], self._relations
                ),
            ]
            self._updates[entry] = later
            for newer in later:
                self._lift(newer, above=entry)
            waiting += [newer for newer in dict.fromkeys(later) if newer not in seen]
            seen.update(later)

    def _outdated_by(self, entry: Entry) -> list[Entry]:
        """What a judge found to outdate the entry or the value that it gives, if that is still in memory."""
        newer = self._judged_outdated(entry)
        among_hits = [other for other in self._hits if other.id == newer]
        rows = self._index.rows_of(newer) if newer and not among_hits else []
        return [*among_hits, *(other for _, other in self._index.entries(rows))][:1]

    def _judged_outdated(self, entry: Entry) -> str | None:
        return None if self._matches[entry].in_period else self._judged.outdating(entry)

    def _lift(self, entry: Entry, above: Entry) -> None:
        """Give the entry the relevance that puts it just above another, unless it has decayed away."""
        match = self._matches[above]
        own = self._matches.setdefault(entry, match)
        self._matches[entry] = own._replace(confidence=max(own.confidence, match.confidence))
        unit = self._hit(entry, 1.0).score
        needed = _AHEAD * self._hits[above].score / unit if unit > self._config.withhold.stale else 0
        relevance = self._hits[entry].relevance if entry in self._hits else 0
        self._hits[entry] = self._hit(entry, max(needed, relevance))

    def _reason_to_withhold(
        self, entry: Entry, better: Collection[Entry]
    ) -> tuple[Reason, str | None] | None:
        """Why the entry is withheld, with the id that supersedes or duplicates it. None if it is a hit."""
        hit = self._hits[entry]
        if self._rows.get(entry) in self._superseded:
            return "superseded", None
        if self._is_weak(entry):
            return "weak", None
        may_be_outdated = entry.kind != Kind.INSTRUCTION and not self._matches[entry].in_period
        if (newer := self._judged_outdated(entry)) is not None:
            return "superseded", newer or None
        replacement = self._relations.replacement(entry) if may_be_outdated else None
        if replacement and not self._judged.overrules(entry.id, replacement.newer.id):
            return "superseded", replacement.newer.id
        if entry.kind == Kind.OPERATIONAL and hit.decay < self._config.withhold.stale:
            from memgit.language.dates import is_still_ahead  # Seldom needed, and recall must start fast.

            if not is_still_ahead(entry.text, self._stats(entry.id).day, self._index.listing.today):
                return "stale", None
        twins = self._relations.duplicates(entry)
        if twin := next((other for other in better if other.id == entry.id or other in twins), None):
            return "duplicate", twin.id
        return None

    def _annotated(self, hits: dict[Entry, Hit]) -> tuple[Hit, ...]:
        """The hits, each with the later hit that updates it and with a caveat on the files that it names."""
        caveats = {}
        if naming := {e: self._stats(e.id).day for e in hits if _MAY_NAME_A_FILE.search(e.text)}:
            from memgit.recall.caveats import find_caveats  # Few hits name a file.

            caveats = find_caveats(self._index.listing, naming)
        annotated = []
        for entry, hit in hits.items():
            updated_by = next((other.id for other in self._updates.get(entry, ()) if other in hits), None)
            annotated.append(replace(hit, updated_by=updated_by, caveat=caveats.get(entry)))
        return tuple(annotated)

    @cached_property
    def _relations(self) -> "Relations":
        from memgit.judge.rules.relations import Relations

        return Relations(
            [*self._compared, *self._possible_updates],
            lambda entry: self._stats(entry.id).day,
            lambda entry_id: self._stats(entry_id).imported,
        )

    @cached_property
    def _judged(self) -> "_Judged":
        return _Judged(self._index)

    @cached_property
    def _compared(self) -> dict[Entry, Match]:
        """The best matches, which the rules read. Reading is slow, and a poor match updates no hit."""
        best = {entry: self._matches[entry] for entry in self._ranked()[: self._k + _SPARE_COMPARED]}
        return {entry: match for entry, match in best.items() if self._may_update(match.row)}

    @cached_property
    def _possible_updates(self) -> list[Entry]:
        """The entries that may update a hit without matching the query, as when it names the old value."""
        from memgit.recall.updates import search_terms

        best = self._confident(self._k)
        sought = {terms for entry in best for terms in search_terms(entry, self._matches[entry])}
        rows = {row for terms in sought for row in self._index.rows_with(terms, _ROWS_FOR_A_SEARCH)}
        rows = set(filter(self._may_update, rows))
        known = {match.row for match in self._compared.values()}
        matched = {row: entry for entry, row in self._rows.items()}
        found = [matched.get(row, entry) for row, entry in self._index.entries(sorted(rows - known))]
        # "Undid that" has no word of the question, so it is found by the line that it follows.
        following = {row + step for row in rows for step in range(1, _LINES_TO_UNDO + 1)} - rows - known
        later = (entry for _, entry in self._index.entries(sorted(following - matched.keys())))
        return [*found, *(entry for entry in later if lexicon.REVERSALS.occurs_in(entry.text))]

    def _may_update(self, row: int) -> bool:
        """Whether the row can update a hit. What is marked superseded, or only named by memory, cannot."""
        path = self._index.file_of(row).path
        return row not in self._superseded and path not in self._index.listing.layout.named


class _Judged:
    """Which entries a judge has found outdated: by a model's verdict, or by a value that a dream replaced."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._verdicts = StandingVerdicts(index.listing.snapshot)
        self.overrules = self._verdicts.overrules

    def outdating(self, entry: Entry) -> str | None:
        """The id of what outdates the entry, which is empty if that is no entry. None if nothing does."""
        stats = self._index.stats(entry.id)
        if stats.pinned:
            return None
        if verdict := self._verdict_on(entry.id):
            if verdict.rests_on_code:
                return ""
            return verdict.evidence if self._index.rows_of(verdict.evidence) else None
        if entry.file_kind != Kind.LOG and entry.path not in self._index.listing.layout.named:
            return None
        text, context = all_terms(entry.text), all_terms(" ".join(entry.context))
        for newer, day, value in (*self._index.old_values(text), *self._unmerged_old_values):
            if stats.day < day and value.is_given_by(text, context):
                return newer
        return None

    def _verdict_on(self, entry_id: str) -> Verdict | None:
        stats = self._index.stats(entry_id)
        return self._verdicts.outdating(entry_id, is_pinned=stats.pinned, confirmed=stats.confirmed)

    @cached_property
    def _unmerged_old_values(self) -> list[tuple[str, date, OldValue]]:
        """The values that an unmerged dream replaces, unless the owner has overruled its verdict."""
        verdicts = (v for v in self._verdicts.with_old_values() if v == self._verdict_on(v.entry))
        return [(v.evidence, v.evidence_day, v.old_value) for v in verdicts if v.old_value]
