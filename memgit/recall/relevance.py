"""How relevant each entry is to a question.

It is TF-IDF with saturating term frequency, over an entry, its context and its neighbours, times priors that
do not depend on the question. docs/benchmarks.md says how the weights were found.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from memgit import lexicon
from memgit.index.database import Index
from memgit.index.schema import FULL_WEIGHT, LABEL, POSITION_BITS, POSITION_MASK
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import is_cjk, word_count
from memgit.recall.question import LIGHT_TERMS, Question, synonyms

_SATURATION = 1.2
# A short note is to the point, while a short turn is mostly a greeting.
_NOTE_LENGTH_WEIGHT = 0.3
_TURN_LENGTH_WEIGHT = 0.2
# What one use of a term counts for, outside an entry's own text.
_RELATED_WEIGHT = 0.5
_CONTEXT_WEIGHT = 0.25
_SECTION_WEIGHT = 0.3
_ASKED_WEIGHT = 2.0
_SECTION_ASKED_WEIGHT = 0.4
_HELPFUL_WEIGHT = 0.5
# A Chinese, Japanese or Korean character is half a word, and says little outside the pair that it stands in.
_CHARACTER_WEIGHT = 0.5
_LONE_CHARACTER_COVERAGE = 0.3
_FILE_WEIGHT = 0.6
_LABEL_BONUS = 0.2
_SPEAKER_BONUS = 0.6
_PERIOD_BONUS = 2.0
_PERIOD_SLACK = timedelta(days=7)
# What a term counts for in the turns around it, by distance. An answer follows its question.
_NEIGHBOURS = {-2: 0.2, -1: 0.3, 1: 0.6, 2: 0.3}
# Added to the number of entries, or a word in both of two entries would count for nothing.
_PRIOR_ENTRIES = 20
_EVERYDAY_WEIGHT = 0.3
# A word that memory has never seen is a sign of a question that it cannot answer, and a name most of all.
_UNSEEN_WEIGHT = 1.3
_UNSEEN_NAME_WEIGHT = 2.0
_OTHER_SUBJECT_WEIGHT = 0.4
_LENT_COVERAGE = 0.8
_LEAST_COVERAGE = 0.05
_SECTION_COVERAGE = 0.6
# A score of this many times the rarest word's makes up for some of the question going unmatched.
# A turn scores higher for the same words, through its speaker and its neighbours.
_STRONG_NOTE = 1.2
_STRONG_TURN = 2.7
# A wording seldom covers all of what it finds, so their mean coverage is raised by this much.
_AGREEING = 1.07
# A word in more than this share of entries lends nothing: it would add time and no information.
_COMMON_SHARE = 0.1
# In a large memory, a word with more uses only adds to the entries that rarer words have found.
_MANY_USES = 2000

# The factors of an entry's prior.
_SHAPES = {Shape.PARAGRAPH: 0.8, Shape.CODE: 0.85}
_SHORT_TERMS, _SHORT = 3, 0.85
_OPENS_A_SECTION = 1.2
_HAS_A_NUMBER = 1.3
_HAS_A_LABEL = 1.15
_TELLS_OF_A_CHANGE = 1.2
_PER_HEADING, _USUAL_DEPTH = 0.85, 2
_HALF_CROWDED = 200


class Match(NamedTuple):
    """How well one row matches a question."""

    row: int
    relevance: float
    coverage: float
    """The share of the question's IDF that it matches."""
    confidence: float
    is_turn: bool
    """Whether it is part of a conversation."""
    in_period: bool
    """Whether it is from the time that the question names, so that what came later does not outdate it."""
    terms: frozenset[str]
    """The question's terms in its own text or context."""
    names: frozenset[str]
    """Those of them that say whom or what the question is about."""


class _Term(NamedTuple):
    """What the index has on one term."""

    idf: float
    own: Mapping[int, float]
    """Its weighted frequency in each row: in the text, the context and the taught questions."""
    spread: Mapping[int, float]
    """Its frequency in each row, with what neighbours lend."""
    labelled: frozenset[int]
    """The rows that have it in their label."""
    is_a_subject: bool
    """Whether some heading has it."""


def best_matches(index: Index, wordings: Sequence[Question], limit: int) -> list[Match]:
    """The `limit` best matches for all the wordings of one question, taken together."""
    found: dict[str, _Term] = {}
    scorers = [_Scorer(index, question, found) for question in wordings]
    pooled: Mapping[int, float] = sum((Counter(s.scores) for s in scorers[1:]), Counter(scorers[0].scores))
    cut = min(sorted(pooled.values())[-limit:], default=0)
    # Ties at the cut go to the newest, whatever order the files were indexed in.
    rows = [row for row, score in pooled.items() if score >= cut]
    rows.sort(key=lambda row: (pooled[row], *_recency(index, row)), reverse=True)
    by_wording = [_demote_other_subjects([scorer.match(row) for row in rows[:limit]]) for scorer in scorers]
    agreement = _agreement(index, by_wording)
    return [_joined(matches, agreement) for matches in zip(*by_wording, strict=True)]


def crowding(size: int) -> float:
    """How large a memory of `size` entries is, from 0 to 1.

    In a small one nothing matches by chance, so the words alone decide, and priors count for little.
    """
    return size / (size + _HALF_CROWDED)


def entry_prior(entry: Entry, terms: int, *, opens_a_section: bool) -> float:
    """How likely an entry of that many `terms` is to be an answer, whatever the question. 1 is neutral.

    An answer tends to be a specific point near the top of its outline.
    """
    prior = _SHAPES.get(entry.shape, 1) * _PER_HEADING ** max(0, len(entry.headings) - _USUAL_DEPTH)
    for factor, holds in (
        (_SHORT, terms <= _SHORT_TERMS),
        (_OPENS_A_SECTION, opens_a_section),
        (_HAS_A_NUMBER, any(digit in entry.text for digit in "0123456789")),
        (_HAS_A_LABEL, LABEL.match(entry.text)),
        (_TELLS_OF_A_CHANGE, "→" in entry.text or lexicon.NEWS.occurs_in(entry.text)),
    ):
        prior *= factor if holds else 1
    return prior


def recency_prior(later_matches: int) -> float:
    """A factor that falls with the number of later matches, since those may have the last word."""
    return float((1 + later_matches / 2) ** -0.3)


class _Scorer:
    """Scores the rows for one wording. The scorers of a question share their terms through `looked_up`."""

    def __init__(self, index: Index, question: Question, looked_up: dict[str, _Term]) -> None:
        self._index, self._question = index, question
        terms = (
            *question.needed,
            *(term for term in question.helpful if index.frequency(term) <= _MANY_USES),
        )
        looked_up |= {term: _look_up(index, term) for term in terms if term not in looked_up}
        self._found = {term: looked_up[term] for term in terms}
        self._weights = {
            term: found.idf
            * (_SATURATION + 1)
            * (_share_of_a_word(term) if term in question.needed else _HELPFUL_WEIGHT)
            for term, found in self._found.items()
        }
        self._crowding = crowding(index.size)
        self._importances = {
            term: self._importance(term) * _share_of_a_word(term) for term in question.needed
        }
        self._note_damping, self._turn_damping = (
            [_SATURATION * (1 - weight + weight * length / index.mean_length) for length in range(256)]
            for weight in (_NOTE_LENGTH_WEIGHT, _TURN_LENGTH_WEIGHT)
        )
        self._file_factors = self._weigh_files()
        self.scores = self._score_entries()

    def match(self, row: int) -> Match:
        question, file = self._question, self._index.file_of(row)
        score, is_turn = self.scores.get(row, 0), bool(file.turns)
        terms = frozenset(term for term, found in self._found.items() if row in found.own)
        names = frozenset(
            t for t in terms - LIGHT_TERMS if t in question.names or self._found[t].is_a_subject
        )
        shares = self._shares(row, terms)
        nearby = self._in_section(row, terms) if score and not is_turn else []
        coverage = self._coverage(shares)
        lent = dict.fromkeys(nearby, _SECTION_COVERAGE * self._crowding)
        confidence = (self._coverage(shares, lent) if lent else coverage) * self._strength(row, shares)
        # Without coverage, decay could put a new entry on half of the question above an old one on all of it.
        power = 0.5 if is_turn else 1 - self._crowding / 3
        relevance = (score + self._section_score(row, nearby)) * max(coverage, _LEAST_COVERAGE) ** power
        in_period = _in_period(question, file.day)
        return Match(row, relevance, coverage, min(1.0, confidence), is_turn, in_period, terms, names)

    def _strength(self, row: int, shares: Mapping[str, float]) -> float:
        """A factor for the confidence: 1, or more if several words score far above the rarest single one."""
        number, names = row >> POSITION_BITS, self._question.names
        strength = self.scores.get(row, 0) / _idf(self._index, 1)
        if self._index.files[number].turns:
            return max(1, strength / _STRONG_TURN)
        # A long name is one word: it matches strongly, and says nothing of what is asked about it.
        said = {term for term, share in shares.items() if share == 1} - LIGHT_TERMS
        if word_count([*said - names]) + bool(said & names) < 2:
            return 1
        return max(1, strength / self._file_factors[number] / _STRONG_NOTE)

    def _score_entries(self) -> dict[int, float]:
        """The TF-IDF score of each row that has a term."""
        index, found = self._index, self._found
        files = {
            number: (file.lengths, self._turn_damping if file.turns else self._note_damping, factor)
            for number, factor in self._file_factors.items()
            for file in [index.files[number]]
        }
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(found, key=lambda term: len(found[term].spread)):
            weight, spread = self._weights[term], found[term].spread
            only_adds = len(spread) > _MANY_USES and len(scores) > _MANY_USES // 4
            for row in scores.keys() & spread.keys() if only_adds else spread:
                frequency = spread[row]
                lengths, damping, factor = files[row >> POSITION_BITS]
                scores[row] += (
                    factor * weight * frequency / (frequency + damping[lengths[row & POSITION_MASK]])
                )
        labelled = frozenset().union(*(found[term].labelled for term in self._question.needed))
        for row in labelled & scores.keys():
            scores[row] *= 1 + (_SPEAKER_BONUS if index.files[row >> POSITION_BITS].turns else _LABEL_BONUS)
        for row in scores if index.has_dialogue else ():
            if turns := index.files[row >> POSITION_BITS].turns:
                scores[row] *= turns[row & POSITION_MASK] / FULL_WEIGHT
        return scores

    def _weigh_files(self) -> dict[int, float]:
        """A factor for each file: higher if it is about the question, or dates from the period it names."""
        files, by_file = self._index.files, defaultdict[int, float](float)
        for term in self._question.needed:
            uses = Counter([row >> POSITION_BITS for row in self._found[term].own])
            idf = math.log(1 + (len(files) - len(uses) + 0.5) / (len(uses) + 0.5))
            for number, count in uses.items():
                by_file[number] += idf * count / (count + _SATURATION)
        top = max(by_file.values(), default=1)
        return {
            number: (1 + _FILE_WEIGHT * by_file[number] / top)
            * (1 + _PERIOD_BONUS * _in_period(self._question, file.day))
            * file.prior**self._crowding
            for number, file in files.items()
        }

    def _in_section(self, row: int, terms: frozenset[str]) -> list[str]:
        """The needed terms that the row lacks, and that other entries of its section have."""
        section, lacking = self._index.section_of(row), (t for t in self._question.needed if t not in terms)
        return [term for term in lacking if not self._found[term].own.keys().isdisjoint(section)]

    def _section_score(self, row: int, nearby: Iterable[str]) -> float:
        """What the terms that only its section has add to the row's score."""
        number, frequency = row >> POSITION_BITS, _SECTION_WEIGHT * self._crowding
        damping = self._note_damping[self._index.files[number].lengths[row & POSITION_MASK]]
        weight = sum(self._weights[term] for term in nearby)
        return self._file_factors[number] * weight * frequency / (frequency + damping)

    def _importance(self, term: str) -> float:
        """How much of the question the term is."""
        found = self._found[term]
        if term in LIGHT_TERMS:
            return found.idf * _EVERYDAY_WEIGHT
        if found.own:
            return found.idf
        return found.idf * (_UNSEEN_NAME_WEIGHT if term in self._question.names else _UNSEEN_WEIGHT)

    def _shares(self, row: int, terms: frozenset[str]) -> dict[str, float]:
        """How fully the row has each needed term that it has at all."""
        shares = {
            t: 1 if t in terms else _LENT_COVERAGE for t in self._importances if row in self._found[t].spread
        }
        for character, pairs in self._question.pairs.items():
            if character in shares and terms.isdisjoint(pairs):
                shares[character] *= 1 - self._crowding * (1 - _LONE_CHARACTER_COVERAGE)
        return shares

    def _coverage(self, shares: Mapping[str, float], lent: Mapping[str, float] | None = None) -> float:
        """The share of the question that the terms cover.

        In a long prompt, it is enough to cover one clause, in two words or more.
        """
        importances, held = self._importances, {**(lent or {}), **shares}
        clauses = (clause for clause in self._question.clauses if len(clause & shares.keys()) > 1)
        return max(
            math.fsum([importances[t] * held[t] for t in part if t in held])
            / (math.fsum(map(importances.__getitem__, part)) or 1)
            for part in (importances, *clauses)
        )


def _agreement(index: Index, by_wording: Sequence[Sequence[Match]]) -> float:
    """A factor from 0 to 1 for the confidence, which is lower if the wordings do not all find something.

    In a large memory one wording may match by chance, but all of them seldom do.
    """
    surest = max((match.confidence for matches in by_wording for match in matches), default=0)
    if len(by_wording) == 1 or not surest:
        return 1
    mean = sum(max(match.coverage for match in matches) for matches in by_wording) / len(by_wording)
    return 1 - crowding(index.size) * max(0, 1 - _AGREEING * mean / surest)


def _joined(matches: Sequence[Match], agreement: float) -> Match:
    """One row's matches for several wordings, as one match."""
    return matches[0]._replace(
        relevance=sum(match.relevance for match in matches),
        coverage=max(match.coverage for match in matches),
        confidence=agreement * max(match.confidence for match in matches),
        in_period=any(match.in_period for match in matches),
        terms=frozenset().union(*(match.terms for match in matches)),
        names=frozenset().union(*(match.names for match in matches)),
    )


def _demote_other_subjects(matches: list[Match]) -> list[Match]:
    """Lower the relevance of the matches that lack the name which the question is about.

    A much-used name has a low IDF, but a note on the same point about someone else is no answer.
    """
    on_the_point = (m for m in matches if m.names and m.terms - m.names - LIGHT_TERMS and not m.is_turn)
    names = next((match.names for match in on_the_point), None)
    return [
        match._replace(relevance=match.relevance * _OTHER_SUBJECT_WEIGHT)
        if names and not match.is_turn and names.isdisjoint(match.terms)
        else match
        for match in matches
    ]


def _share_of_a_word(term: str) -> float:
    return _CHARACTER_WEIGHT if is_cjk(term[0]) else 1


def _idf(index: Index, holders: int) -> float:
    return math.log(1 + (index.size + _PRIOR_ENTRIES - holders + 0.5) / (holders + 0.5))


def _recency(index: Index, row: int) -> tuple[int, str, int]:
    """A key that sorts rows from old to new. Curated files count as the newest."""
    file = index.file_of(row)
    return file.day or date.max.toordinal(), file.path, row


def _in_period(question: Question, day: int) -> bool:
    return bool(day and question.period and question.period.holds(date.fromordinal(day), _PERIOD_SLACK))


def _look_up(index: Index, term: str) -> _Term:
    postings, (asked, sections_asked) = index.postings(term), index.question_rows(term)
    own: dict[int, float] = dict(Counter(postings.text))
    for related in index.related_terms(term):
        _add(own, index.postings(related).text, _RELATED_WEIGHT)
    in_text = set(own)
    _add(own, postings.context, _CONTEXT_WEIGHT)
    _add(own, asked, _ASKED_WEIGHT)
    for row in sections_asked:
        _add(own, index.rows_sharing_questions(row), _SECTION_ASKED_WEIGHT)
    # A heading's word counts as one use in its file, however many entries stand under it.
    holders = len(in_text) + len({row >> POSITION_BITS for row in postings.context if row not in in_text})
    holders += len({*asked, *sections_asked} - in_text)
    synonym_rows = {row for word in synonyms(term) for row in index.postings(word).text} - own.keys()
    _add(own, sorted(synonym_rows), _RELATED_WEIGHT)
    holders = holders or len(synonym_rows)
    lends = index.has_dialogue and holders <= _COMMON_SHARE * (index.size + 10 * _PRIOR_ENTRIES)
    spread = _spread(index, own, in_text.difference(postings.label)) if lends else own
    is_a_subject = bool(postings.context) and term not in lexicon.GENERAL_WORDS
    return _Term(_idf(index, max(holders, 1)), own, spread, frozenset(postings.label), is_a_subject)


def _add(frequencies: dict[int, float], rows: Iterable[int], weight: float) -> None:
    for row in rows:
        frequencies[row] = frequencies.get(row, 0) + weight


def _spread(index: Index, own: Mapping[int, float], lenders: Iterable[int]) -> dict[int, float]:
    """The frequencies, with what each of the `lenders` adds to the turns around it in a conversation."""
    spread = defaultdict(float, own)
    for row in sorted(lenders):
        turns = index.files[row >> POSITION_BITS].turns
        for distance, share in _NEIGHBOURS.items() if turns else ():
            if 0 <= (row & POSITION_MASK) + distance < len(turns):
                spread[row + distance] += share
    return spread
