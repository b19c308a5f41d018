"""Skeptical retrieval: rank by relevance × decay × boost, then withhold what is doubtful."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING

from memgit.errors import InputError
from memgit.index.database import EntryStats, Index
from memgit.index.schema import POSITION_BITS, POSITION_MASK
from memgit.judge.verdicts import StandingVerdicts, Verdict
from memgit.language import lexicon
from memgit.language.old_values import OldValue, all_terms
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.listing import Listing
from memgit.memory.snapshot import WorkingTree
from memgit.recall import priors
from memgit.recall.answer import Answer, Hit, Reason, Withheld
from memgit.recall.question import read_question
from memgit.recall.relevance import Match, best_matches
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.judge.rules.relations import Relations


class Judged:
    def __init__(self, index: Index, standing: Callable[[str], EntryStats]) -> None:
        self._index, self._standing = index, standing
        self._remembered = StandingVerdicts(index.listing.snapshot)
        self.overrules = self._remembered.overrules

    def outdating(self, entry: Entry) -> str | None:
        """The id of what outdates the entry, which is empty if that is no entry. None if nothing does."""
        standing = self._standing(entry.id)
        if standing.pinned:
            return None
        if verdict := self._verdict_on(entry.id):
            if verdict.rests_on_code:
                return ""
            return verdict.evidence if self._index.rows_of(verdict.evidence) else None
        if entry.file_kind != Kind.LOG and entry.path not in self._index.listing.layout.named:
            return None
        text, context = all_terms(entry.text), all_terms(" ".join(entry.context))
        for newer, day, value in (*self._index.old_values(text), *self._waiting_old_values):
            if standing.fresh < day and value.is_given_by(text, context):
                return newer
        return None

    def _verdict_on(self, entry_id: str) -> Verdict | None:
        standing = self._standing(entry_id)
        return self._remembered.outdating(entry_id, is_pinned=standing.pinned, confirmed=standing.confirmed)

    @cached_property
    def _waiting_old_values(self) -> list[tuple[str, date, OldValue]]:
        """Those of the mends that are not merged yet, and that the owner has not overruled."""
        standing = (v for v in self._remembered.with_old_values() if v == self._verdict_on(v.entry))
        return [(v.evidence, v.evidence_day, v.old_value) for v in standing if v.old_value]


# Most prompts have no confident hit, so the rules are imported only where they are used.

DEFAULT_HITS = 5
MOST_WORDINGS = 10

_SPARE_CANDIDATES = 75
# A later match counts against an earlier one if it is this relevant in comparison.
_RIVALLING = 0.4
_RIVALS_SOUGHT = 12
_LINES_TO_UNDO = 3
# Once one hit is confident, others need only a share of that confidence. In a small memory, a note that
# matches little is about something else. A large memory or a conversation tells one thing in many words.
_SUPPORTING_CLOSELY, _SUPPORTING_LOOSELY = 0.8, 0.4
_SPARE_COMPARED = 25
_SPARE_OVERTAKEN = 5
_AHEAD = 1.01
_MAY_NAME_A_FILE = regex(r"[\w.]/|\w\.[A-Za-z]")


def open_listing(repository: Repository, *, public: bool = False, with_named: bool = True) -> Listing:
    """The working tree's memory, which must have a file."""
    listing = Listing(WorkingTree(repository, public=public), with_named=with_named)
    listing.require_files()
    return listing


def recall(repository: Repository, query: str, k: int = DEFAULT_HITS, also: Iterable[str] = ()) -> Answer:
    if not query.strip():
        raise InputError("The query is empty. Ask a question, or give a few words.")
    wordings = [also] if isinstance(also, str) else [*also]
    return Index.use(open_listing(repository), lambda index: search(index, query, k, wordings))


def search(index: Index, query: str, k: int = DEFAULT_HITS, also: Sequence[str] = ()) -> Answer:
    """At most `k` hits, and at most `k` of the withheld entries that would have stood among them.

    `also` holds other wordings of the same question.
    """
    if k < 1:
        raise InputError("The number of hits must be 1 or more.")
    if len(also) > MOST_WORDINGS:
        raise InputError(
            f"There are {len(also)} other wordings. Give at most {MOST_WORDINGS}; three are enough."
        )
    asked, *others = (read_question(words, index.listing.today) for words in dict.fromkeys([query, *also]))
    # The time that the question names holds for each of its wordings.
    wordings = [
        asked,
        *(other._replace(period=other.period or asked.period) for other in others if other.needed),
    ]
    matches = best_matches(index, wordings, k + _SPARE_CANDIDATES)
    return _Ranking(index, matches, k).answer(query)


def shown_context(entry: Entry) -> tuple[str, ...]:
    return (*entry.subject, *([" | ".join(entry.header)] if entry.header else []))


class _Ranking:
    def __init__(self, index: Index, matches: Sequence[Match], k: int) -> None:
        self._index, self._k, self._config = index, k, index.listing.config
        self._standing = cache(index.stats)
        entries = dict(index.entries([match.row for match in matches]))
        self._matches = {entries[match.row]: match for match in matches}
        self._rows = {entry: row for row, entry in entries.items()}
        self._hits = {entry: self._hit(entry, relevance) for entry, relevance in self._weighed().items()}
        self._updates: dict[Entry, list[Entry]] = {}
        self._retired = index.superseded_rows()
        self._best_confidence = max((m.confidence for m in matches if m.row not in self._retired), default=0)

    def _weighed(self) -> dict[Entry, float]:
        """Each match's relevance, with the priors of a note."""
        index, crowded = self._index, priors.crowding(self._index.size)
        dated = [(self._standing(entry.id).fresh, match.relevance) for entry, match in self._matches.items()]
        weighed = {}
        for entry, match in self._matches.items():
            file, position = index.files[match.row >> POSITION_BITS], match.row & POSITION_MASK
            prior = priors.entry_prior(
                entry, file.lengths[position], opens_a_section=not file.places[position]
            )
            if not (match.in_period or self._standing(entry.id).pinned):
                own, least = self._standing(entry.id).fresh, _RIVALLING * match.relevance
                prior *= priors.recency_prior(len([1 for day, its in dated if day > own and its >= least]))
            weighed[entry] = match.relevance * (1 if match.is_turn else prior**crowded)
        return weighed

    @cached_property
    def _compared(self) -> dict[Entry, Match]:
        """The matches that the rules read. That is slow, and a poor match updates no hit."""
        best = {entry: self._matches[entry] for entry in self._ranked()[: self._k + _SPARE_COMPARED]}
        return {entry: match for entry, match in best.items() if self._may_update(match.row)}

    def _may_update(self, row: int) -> bool:
        """What is marked as superseded vouches for nothing, nor does a document that memory only names."""
        path = self._index.files[row >> POSITION_BITS].path
        return row not in self._retired and path not in self._index.listing.layout.named

    @cached_property
    def _relations(self) -> "Relations":
        from memgit.judge.rules.relations import Relations

        return Relations(
            [*self._compared, *self._rivals],
            lambda entry: self._standing(entry.id).fresh,
            lambda entry_id: self._standing(entry_id).imported,
        )

    @cached_property
    def _judged(self) -> Judged:
        return Judged(self._index, self._standing)

    @cached_property
    def _rivals(self) -> list[Entry]:
        """What replaces a hit need not match the query, as when the query names the old value."""
        from memgit.recall.updates import leads

        best = [entry for entry in self._ranked()[: self._k] if not self._is_weak(entry)]
        sought = {terms for entry in best for terms in leads(entry, self._matches[entry])}
        rows = {row for terms in sought for row in self._index.rows_with(terms, _RIVALS_SOUGHT)}
        rows = set(filter(self._may_update, rows))
        known = {match.row for match in self._compared.values()}
        matched = {row: entry for entry, row in self._rows.items()}
        rivals = [matched.get(row, entry) for row, entry in self._index.entries(sorted(rows - known))]
        # "Undid that" has no word of the question, so it is found by the line that it follows.
        following = {row + step for row in rows for step in range(1, _LINES_TO_UNDO + 1)} - rows - known
        sequels = (entry for _, entry in self._index.entries(sorted(following - matched.keys())))
        return [*rivals, *(entry for entry in sequels if lexicon.REVERSALS.occurs_in(entry.text))]

    def answer(self, query: str) -> Answer:
        self._put_newest_first()
        kept: dict[Entry, Hit] = {}
        withheld: list[Withheld] = []
        for entry in self._ranked():
            if len(kept) == self._k:
                break
            if doubt := self._doubt(entry, kept):
                withheld.append(Withheld(**vars(self._hits[entry]), reason=doubt[0], by=doubt[1]))
            else:
                kept[entry] = self._hits[entry]
        withheld.sort(key=lambda hit: hit.reason == "weak")
        return Answer(query, self._annotated(kept), tuple(withheld[: self._k]))

    def _annotated(self, hits: dict[Entry, Hit]) -> tuple[Hit, ...]:
        caveats = {}
        if naming := {e: self._standing(e.id).fresh for e in hits if _MAY_NAME_A_FILE.search(e.text)}:
            from memgit.recall import caveats as named_files

            caveats = named_files.caveats(self._index.listing, naming)
        later = {
            entry: [other.id for other in self._updates.get(entry, ()) if other in hits] for entry in hits
        }
        return tuple(
            replace(hit, updated_by=next(iter(later[entry]), None), caveat=caveats.get(entry))
            for entry, hit in hits.items()
        )

    def _ranked(self) -> list[Entry]:
        return sorted(
            self._hits, key=lambda e: (-self._hits[e].score, e.file_kind == Kind.LOG, self._hits[e].age_days)
        )

    def _hit(self, entry: Entry, relevance: float) -> Hit:
        standing = self._standing(entry.id)
        age = (self._index.listing.today - standing.fresh).days
        decay = 1.0 if standing.pinned else self._config.decay.of(entry.kind).at(age)
        boost = self._config.boost.at(standing.citations)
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
            citations=standing.citations,
            context=shown_context(entry),
            coverage=self._matches[entry].coverage,
            confidence=self._matches[entry].confidence,
            pinned=standing.pinned,
            day=standing.fresh,
            matched=tuple(sorted(self._matches[entry].terms)),
        )

    def _put_newest_first(self) -> None:
        """What updates a hit takes its place, even if it has fewer of the question's words."""
        waiting = [
            entry for entry in self._ranked()[: self._k + _SPARE_OVERTAKEN] if not self._is_weak(entry)
        ]
        if not waiting:
            return
        from memgit.recall.updates import later_words

        seen = set(waiting)
        while waiting:
            entry = min(waiting, key=self._relations.recency)
            waiting.remove(entry)
            later = [
                *self._outdated_by(entry),
                *later_words(entry, self._matches, [*self._compared, *self._rivals], self._relations),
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
        match = self._matches[above]
        own = self._matches.setdefault(entry, match)
        self._matches[entry] = own._replace(confidence=max(own.confidence, match.confidence))
        unit = self._hit(entry, 1.0).score
        needed = _AHEAD * self._hits[above].score / unit if unit > self._config.withhold.stale else 0
        self._hits[entry] = self._hit(
            entry, max(needed, self._hits[entry].relevance if entry in self._hits else 0)
        )

    def _is_weak(self, entry: Entry) -> bool:
        match, weak = self._matches[entry], self._config.withhold.weak
        loosened = 1 if match.is_turn else priors.crowding(self._index.size)
        share = _SUPPORTING_CLOSELY + loosened * (_SUPPORTING_LOOSELY - _SUPPORTING_CLOSELY)
        return self._best_confidence < weak or match.confidence < weak * share

    def _doubt(self, entry: Entry, better: Collection[Entry]) -> tuple[Reason, str | None] | None:
        hit = self._hits[entry]
        if self._rows.get(entry) in self._retired:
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

            if not is_still_ahead(entry.text, self._standing(entry.id).fresh, self._index.listing.today):
                return "stale", None
        twins = self._relations.duplicates(entry)
        if twin := next((other for other in better if other.id == entry.id or other in twins), None):
            return "duplicate", twin.id
        return None
