"""Finding the lines that may bear on an entry. This only searches; a judge says what they mean."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from memgit import lexicon
from memgit.judge.lines import day_of, sendable_lines
from memgit.language.genre import is_fact_list, is_loaded
from memgit.language.terms import extra_terms, terms
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.listing import link_targets
from memgit.memory.memory import Memory

_OUTCOMES = lexicon.DONE | lexicon.OUTCOMES
_LONGEST_EXCERPT = 300
_SATURATION, _LENGTH_EFFECT = 1.2, 0.5
_CONTEXT_WEIGHT = 0.45
# The best match by words alone is mostly the entry's own source, so each of these multiplies a score.
# They were fitted to labelled evidence and rounded; docs/benchmarks.md has the method.
_NEWER = 1.9
_LINKED = 3
_TELLS_OF_CHANGE = 1.5
_TELLS_AN_OUTCOME = 1.8
_UNDER_NEWS = 1.7
_LOADED = 1.4
_DRAFT_OR_INSTRUCTION = 0.5
_AGE_EXPONENT = -1 / 3
_SHARPNESS = 2
_MOST_MATCHES = 40
_BATCH = 200


class Match(NamedTuple):
    """A line that the search found for an entry."""

    line: Entry
    excerpt: str
    """The part of a long line that matched, or all of a short one."""
    score: float
    share: float
    """Its part in all that was found for the entry, from 0 to 1."""


class EvidenceSearch:
    """BM25 over every line of memory, weighted towards what is recent and what tells of a change."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.lines = [line for document in memory.without_skills for line in sendable_lines(document)]
        self._excerpts = [(line, excerpt) for line in self.lines for excerpt in _excerpts(line.text)]
        self._columns: dict[str, int] = {}
        self._by_term = _bm25(self._term_counts(self._excerpts, adds_terms=True)).T.tocsr()
        self._days = np.array([day_of(memory, line).toordinal() for line, _ in self._excerpts])
        self._paths = np.array([line.path for line, _ in self._excerpts], dtype=object)
        self._section_numbers: dict[object, int] = {}
        self._sections = np.array([self._section_of(line) for line, _ in self._excerpts])
        ages = memory.today.toordinal() - self._days
        self._priors = np.array([self._prior(*pair) for pair in self._excerpts]) * (1 + ages) ** _AGE_EXPONENT
        self._found: dict[Entry, list[Match]] = {}

    def matches(self, entries: Sequence[Entry]) -> dict[Entry, list[Match]]:
        """For each entry, its matches outside its own section, best first.

        The lines of one section were mostly written together, and would crowd out the rest.
        """
        new = [entry for entry in entries if entry not in self._found]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            queries = self._term_counts((entry, entry.text) for entry in batch)
            queries.data = np.minimum(queries.data, 1)
            scores = queries @ self._by_term
            for number, entry in enumerate(batch):
                span = slice(*scores.indptr[number : number + 2])
                self._found[entry] = self._best_matches(entry, scores.indices[span], scores.data[span])
        return {entry: self._found[entry] for entry in entries}

    def _best_matches(self, entry: Entry, rows: Any, scores: Any) -> list[Match]:
        is_newer = self._days[rows] > day_of(self._memory, entry).toordinal()
        scores = scores * self._priors[rows] * np.where(is_newer, _NEWER, 1)
        for path in set(link_targets(entry.path, entry.text)):
            scores[self._paths[rows] == path] *= _LINKED
        is_elsewhere = self._sections[rows] != self._section_of(entry)
        best = [n for n in np.lexsort((rows, -scores * is_elsewhere))[:_MOST_MATCHES] if is_elsewhere[n]]
        total = np.sum(scores[best] ** _SHARPNESS)
        found = [(self._excerpts[rows[n]], float(scores[n])) for n in best]
        return [Match(line, excerpt, score, score**_SHARPNESS / total) for (line, excerpt), score in found]

    def _section_of(self, line: Entry) -> int:
        """A number that is the same for all the lines of one section."""
        if line.shape == Shape.HEADING:
            opening = line.line
        elif line.shape == Shape.DESCRIPTION:
            opening = -1
        else:
            opening = max((heading.line for heading in line.headings), default=0)
        return self._section_numbers.setdefault((line.path, opening), len(self._section_numbers))

    def _prior(self, line: Entry, excerpt: str) -> float:
        """The factor on an excerpt's scores, whatever the query: how likely it is to be news."""
        memory = self._memory
        is_draft = line.file_kind.is_curated and not is_fact_list(memory.documents[line.path])
        prior = _TELLS_OF_CHANGE if lexicon.NEWS.occurs_in(excerpt) else 1.0
        prior *= _TELLS_AN_OUTCOME if _OUTCOMES.occurs_in(excerpt) else 1
        prior *= _UNDER_NEWS if line.context and _is_news(line.context[-1]) else 1
        prior *= _LOADED if is_loaded(memory, line.path) else 1
        return prior * (_DRAFT_OR_INSTRUCTION if is_draft or line.file_kind == Kind.INSTRUCTION else 1)

    def _term_counts(self, texts: Iterable[tuple[Entry, str]], *, adds_terms: bool = False) -> Any:
        """A sparse matrix with a row for each text. Unless it `adds_terms`, unknown terms are left out."""
        columns, counts, starts = list[int](), list[float](), [0]
        for line, text in texts:
            for term, count in _weighted_terms(line, text).items():
                if adds_terms or term in self._columns:
                    columns.append(self._columns.setdefault(term, len(self._columns)))
                    counts.append(count)
            starts.append(len(columns))
        shape = (len(starts) - 1, len(self._columns) or 1)
        return csr_array((counts, columns, starts), shape=shape, dtype=float)


def _bm25(counts: Any) -> Any:
    """Turn a sparse matrix of term counts into BM25 weights, in place."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log(1 + (counts.shape[0] - holders + 0.5) / (holders + 0.5))
    lengths = counts.sum(axis=1)
    relative = lengths * len(lengths) / (lengths.sum() or 1)
    damping = np.repeat(
        _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative), np.diff(counts.indptr)
    )
    counts.data = rarity[counts.indices] * counts.data / (counts.data + damping)
    return counts


def _weighted_terms(line: Entry, text: str) -> dict[str, float]:
    """How often the text has each term. A term of the line's two nearest titles counts for less."""
    weights: dict[str, float] = defaultdict(float)
    for term in (*terms(text), *extra_terms(text)):
        weights[term] += 1
    for term in _context_terms(line.context[-2:]):
        weights[term] += _CONTEXT_WEIGHT
    return weights


@lru_cache(maxsize=64)
def _context_terms(titles: tuple[str, ...]) -> Collection[str]:
    return dict.fromkeys(term for title in titles for term in terms(title[:100]))


@lru_cache(maxsize=64)
def _is_news(title: str) -> bool:
    return lexicon.NEWS.occurs_in(title) or _OUTCOMES.occurs_in(title)


def _excerpts(text: str) -> Iterator[str]:
    """A long line in parts, each of which ends with a sentence where it can."""
    while len(text) > _LONGEST_EXCERPT:
        ends = [found.end() for found in re.finditer(r"[.;!?] |[。；！？\n]", text[:_LONGEST_EXCERPT])]
        late_ends = [end for end in ends if end > _LONGEST_EXCERPT // 3]
        last_space = text.rfind(" ", _LONGEST_EXCERPT // 2, _LONGEST_EXCERPT) + 1
        cut = max(late_ends, default=last_space or _LONGEST_EXCERPT)
        yield text[:cut].strip()
        text = text[cut:]
    yield text.strip()
