"""Relevance: TF-IDF with saturating term frequency, over an entry, its context and its neighbours."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from memgit.language import lexicon
from memgit.memory.identity import length
from memgit.recall.dialogue import PLAIN
from memgit.recall.index import Index
from memgit.recall.question import LIGHT_TERMS, Question
from memgit.recall.schema import POSITION_BITS, POSITION_MASK
from memgit.recall.thesaurus import synonyms

SATURATION = 1.2
# A short note is to the point, while a short turn is mostly a greeting.
NOTE_LENGTH_WEIGHT = 0.5
TURN_LENGTH_WEIGHT = 0.2
RELATIVE_WEIGHT = 0.5
HELPFUL_WEIGHT = 0.5
FILE_WEIGHT = 0.3
LABEL_BONUS = 0.3
SPEAKER_BONUS = 0.6
PERIOD_BONUS = 2.0
PERIOD_SLACK = timedelta(days=7)
# What a term counts for in the turns around it, by distance. An answer follows its question.
NEIGHBOURS = {-2: 0.2, -1: 0.3, 1: 0.6, 2: 0.3}
# Added to the number of entries, or a word in both of two entries would count for nothing.
PRIOR_ENTRIES = 20
LIGHT_WEIGHT = 0.3
OTHER_SUBJECT_WEIGHT = 0.4
LENT_COVERAGE = 0.8
LEAST_COVERAGE = 0.05
# A score of this many times the rarest word's makes up for some of the question going unmatched.
# A turn scores higher for the same words, through its speaker and its neighbours.
STRONG_NOTE = 1.25
STRONG_TURN = 2.7
# A word in more than this share of entries lends nothing: it would add time and no information.
COMMON = 0.1
# In a large memory, a word with more uses only adds to the entries that rarer words have found.
MANY = 2000


class Match(NamedTuple):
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
    idf: float
    own: Mapping[int, float]
    spread: Mapping[int, float]
    """Its frequency in each row, with what neighbours lend."""
    labelled: frozenset[int]
    is_a_subject: bool
    """Whether some heading has it."""


def best_matches(index: Index, question: Question, most: int) -> list[Match]:
    helpful = [term for term in question.helpful if index.uses(term) <= MANY]
    found = {term: _look_up(index, term) for term in (*question.needed, *helpful)}
    scores = _entry_scores(index, question, found)
    for row in frozenset().union(*(found[term].labelled for term in question.needed)) & scores.keys():
        scores[row] *= 1 + (SPEAKER_BONUS if index.files[row >> POSITION_BITS].turns else LABEL_BONUS)
    for row in scores if index.has_dialogue else ():
        if turns := index.files[row >> POSITION_BITS].turns:
            scores[row] *= turns[row & POSITION_MASK] / PLAIN
    cut = min(sorted(scores.values())[-most:], default=0)
    # Ties at the cut go to the newest, whatever order the files were indexed in.
    rows = [row for row, score in scores.items() if score >= cut]
    rows.sort(key=lambda row: (scores[row], *_recency(index, row)), reverse=True)
    return _own_subject_first([_match(index, question, found, row, scores[row]) for row in rows[:most]])


def _own_subject_first(matches: list[Match]) -> list[Match]:
    """A much-used name has a low IDF, but a note on the same point about someone else is no answer."""
    on_the_point = (m for m in matches if m.names and m.terms - m.names - LIGHT_TERMS and not m.is_turn)
    names = next((match.names for match in on_the_point), None)
    return [
        match._replace(relevance=match.relevance * OTHER_SUBJECT_WEIGHT)
        if names and not match.is_turn and names.isdisjoint(match.terms)
        else match
        for match in matches
    ]


def _match(index: Index, question: Question, found: Mapping[str, _Term], row: int, score: float) -> Match:
    coverage = _coverage(index, question, found, row)
    is_turn = bool(index.files[row >> POSITION_BITS].turns)
    terms = frozenset(term for term in found if row in found[term].own)
    is_one_word = not is_turn and length(list(terms.intersection(question.needed) - LIGHT_TERMS)) < 2
    strength = 0 if is_one_word else score / _idf(index, 1)
    return Match(
        row,
        # Or decay could put a new entry on half of the question above an old one on all of it.
        relevance=score * max(coverage, LEAST_COVERAGE) ** (0.5 if is_turn else 1),
        coverage=coverage,
        confidence=min(1.0, coverage * max(1.0, strength / (STRONG_TURN if is_turn else STRONG_NOTE))),
        is_turn=is_turn,
        in_period=_in_period(question, index.files[row >> POSITION_BITS].day),
        terms=terms,
        names=frozenset(t for t in terms - LIGHT_TERMS if t in question.names or found[t].is_a_subject),
    )


def _idf(index: Index, holders: int) -> float:
    return math.log(1 + (index.size + PRIOR_ENTRIES - holders + 0.5) / (holders + 0.5))


def _recency(index: Index, row: int) -> tuple[int, str, int]:
    file = index.files[row >> POSITION_BITS]
    return file.day or date.max.toordinal(), file.path, row


def _look_up(index: Index, term: str) -> _Term:
    postings = index.postings(term)
    own: dict[int, float] = dict(Counter(postings.text))
    for row in (row for relative in index.relatives(term) for row in index.postings(relative).text):
        own[row] = own.get(row, 0) + RELATIVE_WEIGHT
    in_text = set(own)
    for row in postings.context:
        own[row] = own.get(row, 0) + 1
    # A heading's word counts as one use in its file, however many entries stand under it.
    holders = len(in_text) + len({row >> POSITION_BITS for row in postings.context if row not in in_text})
    stand_ins = {row for word in synonyms(term) for row in index.postings(word).text} - own.keys()
    own |= dict.fromkeys(sorted(stand_ins), RELATIVE_WEIGHT)
    holders = holders or len(stand_ins)
    lends = index.has_dialogue and holders <= COMMON * (index.size + 10 * PRIOR_ENTRIES)
    spread = _spread(index, own, in_text.difference(postings.label)) if lends else own
    is_a_subject = bool(postings.context) and term not in lexicon.GENERAL_WORDS
    return _Term(_idf(index, max(holders, 1)), own, spread, frozenset(postings.label), is_a_subject)


def _spread(index: Index, own: Mapping[int, float], lenders: Iterable[int]) -> dict[int, float]:
    spread = defaultdict(float, own)
    for row in sorted(row for row in lenders if index.files[row >> POSITION_BITS].turns):
        file, position = index.files[row >> POSITION_BITS], row & POSITION_MASK
        sections = file.sections
        for distance, share in NEIGHBOURS.items():
            if (
                0 <= position + distance < len(sections)
                and sections[position + distance] == sections[position]
            ):
                spread[row + distance] += share
    return spread


def _entry_scores(index: Index, question: Question, found: Mapping[str, _Term]) -> dict[int, float]:
    for_notes, for_turns = (
        [SATURATION * (1 - weight + weight * length / index.mean_length) for length in range(256)]
        for weight in (NOTE_LENGTH_WEIGHT, TURN_LENGTH_WEIGHT)
    )
    factors = _file_factors(index, question, found)
    files = {
        number: (file.lengths, for_turns if file.turns else for_notes, factors[number])
        for number, file in index.files.items()
    }
    scores: dict[int, float] = defaultdict(float)
    for term, hits in sorted(found.items(), key=lambda item: len(item[1].spread)):
        weight = hits.idf * (SATURATION + 1) * (1 if term in question.needed else HELPFUL_WEIGHT)
        only_adds = len(hits.spread) > MANY and len(scores) > MANY // 4
        for row in scores.keys() & hits.spread.keys() if only_adds else hits.spread:
            frequency = hits.spread[row]
            lengths, damping, factor = files[row >> POSITION_BITS]
            scores[row] += factor * weight * frequency / (frequency + damping[lengths[row & POSITION_MASK]])
    return scores


def _file_factors(index: Index, question: Question, found: Mapping[str, _Term]) -> dict[int, float]:
    """An entry gains from a file that is about the question, or that dates from the period it names."""
    by_file: dict[int, float] = defaultdict(float)
    for term in question.needed:
        uses = Counter([row >> POSITION_BITS for row in found[term].own])
        idf = math.log(1 + (len(index.files) - len(uses) + 0.5) / (len(uses) + 0.5))
        for number, count in uses.items():
            by_file[number] += idf * count / (count + SATURATION)
    top = max(by_file.values(), default=1)
    return {
        number: (1 + FILE_WEIGHT * by_file[number] / top)
        * (1 + PERIOD_BONUS * _in_period(question, file.day))
        for number, file in index.files.items()
    }


def _in_period(question: Question, day: int) -> bool:
    return bool(day and question.period and question.period.holds(date.fromordinal(day), PERIOD_SLACK))


def _coverage(index: Index, question: Question, found: Mapping[str, _Term], row: int) -> float:
    """Of the whole question or, in a long prompt, of one clause that it matches in two words or more."""
    shares = {
        t: 1 if row in found[t].own else LENT_COVERAGE for t in question.needed if row in found[t].spread
    }
    matched = set(shares)

    def covered(part: Collection[str]) -> float:
        mass = {term: found[term].idf * (LIGHT_WEIGHT if term in LIGHT_TERMS else 1) for term in part}
        return math.fsum(mass[t] * shares[t] for t in matched if t in mass) / (math.fsum(mass.values()) or 1)

    return max(map(covered, [question.needed, *(c for c in question.clauses if len(c & matched) > 1)]))
