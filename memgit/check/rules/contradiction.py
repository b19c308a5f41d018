"""`contradiction`: two values for one subject with neither clearly newer, or two instructions at odds."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

from memgit import lexicon
from memgit.check.finding import Fault, quoted, quoted_at
from memgit.check.inspection import Inspection
from memgit.check.mentions import Mention
from memgit.judge.rules.outdating import states_one_value
from memgit.language.genre import describes_a_file
from memgit.language.labels import is_single_valued
from memgit.language.prose import plain
from memgit.language.reading import Reading
from memgit.language.references import Target
from memgit.language.terms import topic_terms
from memgit.language.tooling import MANAGERS, find_managers, find_versions
from memgit.language.values import is_naming, value_words
from memgit.lazy import regex
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_REMEDY = "Remove the wrong one. If both hold, say in each what it is about."


Template = tuple[str, ...]
"""The words of an instruction, with a gap in place of what it chooses."""

_SENTENCE_END = regex(r"[.;!](?:\s+|$)")
_WORD = regex(r"\w+(?:['./:-]\w+)*")
_FORBIDS = regex(r"(?:you )?(?:never|do not|don't|must not|must never|should not|should never) (.+)")
_DEMANDS = regex(r"(?:you )?(?:(?:always|must|should|please) )*(.+)")
_LEAST_WORDS, _MOST_WORDS = 2, 25


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry, rival in _between_instructions(inspection):
        yield _fault(memory, entry, rival, "agents may load either")
    for entry in inspection.facts:
        if (other := _first_rival(inspection, entry)) and not describes_a_file(entry):
            yield _fault(memory, entry, other, "neither is clearly newer")


def _fault(memory: Memory, entry: Entry, rival: Entry, remark: str) -> Fault:
    message = f"{quoted(memory, entry)} disagrees with {quoted_at(memory, rival)}; {remark}."
    return Fault.of(entry, message, _REMEDY, rival)


def _first_rival(inspection: Inspection, entry: Entry) -> Entry | None:
    """A fact that contradicts the entry or, failing that, a line of an earlier log that does."""
    rivals, day = inspection.relations.contradictions(entry), inspection.memory.last_confirmed
    logged = [rival for rival in rivals if rival.file_kind == Kind.LOG and day(rival) < day(entry)]
    candidates = (*filter(inspection.is_fact, rivals), *logged)
    return next((rival for rival in candidates if not inspection.differ_in_scope(entry, rival)), None)


def _between_instructions(inspection: Inspection) -> Iterator[tuple[Entry, Entry]]:
    """The pairs of entries in two instruction files that disagree, each in both orders.

    Each file goes on instructing its agent, so it does not matter which was written later.
    """
    instructions = [entry for entry in inspection.facts if entry.file_kind == Kind.INSTRUCTION]
    if len({entry.path for entry in instructions}) < 2:
        return
    relations = inspection.relations
    pairs = [(entry, found.newer) for entry in instructions if (found := relations.replacement(entry))]
    by_subject: dict[Hashable, dict[str, dict[str, Entry]]] = defaultdict(lambda: defaultdict(dict))
    for entry in instructions:
        for about, choice in (*_choices_in(entry), *_tools_in(inspection, entry)):
            by_subject[about][entry.path].setdefault(choice, entry)
    for subject, files in by_subject.items():
        # A file that makes several choices is telling cases apart.
        decided = [choice for choices in files.values() if len(choices) == 1 for choice in choices.items()]
        for (ours, entry), (theirs, rival) in product(decided, repeat=2):
            if ours != theirs and (not isinstance(subject, tuple) or _is_same_occasion(entry, rival, ours)):
                pairs.append((entry, rival))
    for entry, rival in pairs:
        if inspection.are_competing_instructions(entry, rival):
            yield from ((entry, rival), (rival, entry))


def _tools_in(inspection: Inspection, entry: Entry) -> Iterator[tuple[str, str]]:
    """The package manager and the runtime versions that the entry chooses, each after its subject."""
    markdown = inspection.memory.markdown(entry)
    chosen = [(found, found.name) for found in find_managers(markdown) if found.via in ("", "install")]
    for reference, version, is_minimum, _ in find_versions(markdown):
        if reference.kind is Target.RUNTIME:
            places = 2 if reference.name in ("python", "go", "rust") else 1
            chosen.append((reference._replace(name=reference.name + "+" * is_minimum), str(version[:places])))
    for reference, choice in chosen:
        mention = Mention(entry, markdown, reference)
        if mention.is_affirmed:
            is_manager = reference.kind is Target.MANAGER
            yield " ".join(next(g for g in MANAGERS if choice in g)) if is_manager else reference.name, choice


def _choices_in(entry: Entry) -> Iterator[tuple[Template, str]]:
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


def _is_same_occasion(first: Entry, second: Entry, choice: str) -> bool:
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
