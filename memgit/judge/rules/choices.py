"""What an instruction chooses, so that two which are worded alike can be seen to disagree."""

import re
from collections.abc import Iterator

from memgit.judge.rules.outdating import states_one_value
from memgit.language import lexicon
from memgit.language.labels import is_single_valued
from memgit.language.prose import plain
from memgit.language.reading import Reading
from memgit.language.terms import topic_terms
from memgit.language.values import is_naming, value_words
from memgit.lazy import regex
from memgit.memory.entry import Entry, Shape

Template = tuple[str, ...]
"""The words of an instruction, with a gap in place of what it chooses."""

_SENTENCE_END = regex(r"[.;!](?:\s+|$)")
_WORD = regex(r"\w+(?:['./:-]\w+)*")
_FORBIDS = regex(r"(?:you )?(?:never|do not|don't|must not|must never|should not|should never) (.+)")
_DEMANDS = regex(r"(?:you )?(?:(?:always|must|should|please) )*(.+)")
_LEAST_WORDS, _MOST_WORDS = 2, 25


def choices_in(entry: Entry) -> Iterator[tuple[Template, str]]:
    """Yield each choice that the entry's sentences make, as a template and what fills its gap.

    That is a yes or a no, a number, or one of several rival tools.
    """
    reading = Reading(entry)
    stated = reading.assignment if states_one_value(reading) else None
    if stated and is_single_valued(stated.head) and len(stated.name) > 1 and not is_naming(stated.value):
        yield ("=", *sorted(stated.name)), " ".join(sorted(value_words(stated.value)))
    for sentence in _SENTENCE_END.split(plain(entry.text).lower()) if entry.shape != Shape.ROW else ():
        text = " ".join(word for word in _WORD.findall(sentence) if word not in lexicon.ARTICLES)
        forbidden = _FORBIDS.fullmatch(text)
        if not (order := forbidden or _DEMANDS.fullmatch(text)):
            continue
        words = order[1].split()
        if not _LEAST_WORDS <= len(words) <= _MOST_WORDS:
            continue
        if not any(map(lexicon.DENYING.occurs_in, entry.context[-1:])):
            yield tuple(words), "no" if forbidden else "yes"
        for position, word in enumerate(words) if not forbidden else ():
            for gap in _gaps_for(word, len(words)):
                yield (*words[:position], gap, *words[position + 1 :]), word


def is_same_occasion(first: Entry, second: Entry, choice: str) -> bool:
    """Whether two instructions are for the same case, as their parents and headings tell.

    A number may be each section's own, so for a numeric `choice` the headings must agree.
    """
    if first.parents != second.parents:
        return False
    ours, theirs = (
        topic_terms(" ".join(heading.title for heading in entry.headings if heading.level > 1))
        for entry in (first, second)
    )
    if re.search(r"\d", choice):
        return ours <= theirs or theirs <= ours
    cases = topic_terms(" ".join(lexicon.CASE_HEADINGS))
    return ours & cases == theirs & cases


def _gaps_for(word: str, length: int) -> Iterator[str]:
    """Yield the gaps that `word` may fill in a sentence of `length` words."""
    if re.fullmatch(r"v?\d[\d.]*", word) and length > _LEAST_WORDS + 1:
        yield "#"
    yield from (f"#{n}" for n, group in enumerate(lexicon.RIVAL_CHOICES.groups) if word in group)
