"""What a program can check of a model's words. Each check gives what is wrong, or None.

None reads for meaning: whether the evidence bears on the line is for the model and the owner to judge.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile

from memgit.language import lexicon
from memgit.language.clauses import Clause, Sentence, Word, keys
from memgit.language.dates import find_dates
from memgit.language.prose import without_markup
from memgit.language.reading import Reading
from memgit.language.relative_dates import find_relative_dates
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.patterns import regex

_MOST_NAMED = 4
_VERBATIM = regex(r"(?<=`)[^`]+(?=`(?:[^`]*`[^`]*`)*[^`]*$)|<[^<>\s][^<>]*>|!\[")
_QUANTITY = regex(r"(?<![\w.-])(\d[\d.,]*) ?([a-z]+)\b")
_ORDINARY = lexicon.STATES | lexicon.OUTCOMES | lexicon.NEWS | lexicon.QUALITIES | lexicon.FREQUENCIES
_ANY_DENIAL = lexicon.DENYING | lexicon.LIMITERS | lexicon.ENDING | lexicon.INACTIVE | lexicon.PENDING
_ANY_DOUBT = lexicon.HEDGES | lexicon.CONDITIONS | lexicon.PLANS
_ANY_LIMIT = lexicon.LIMITERS | lexicon.CONDITIONS | lexicon.SUBORDINATORS
_QUALIFIERS = (lexicon.NEGATIONS, lexicon.HEDGES, lexicon.PARTIAL, lexicon.LIMITERS)


class Sources:
    """The lines that a proposal quotes. Their headings, parents and dates lend words, but state nothing."""

    def __init__(self, memory: Memory, entries: Sequence[Entry]) -> None:
        self._memory = memory
        self.stated = Reading("\n".join(map(_statement_of, entries)))
        around = (part for e in entries for part in (e.path, *e.context, *e.header, *_dates(memory, e)))
        self.whole = Reading("\n".join([*(entry.text for entry in entries), *around]))

    def has(self, word: Word) -> bool:
        """Also as a part of something longer, as `4.6` is of `model-4.6`, but not of `14.6`."""
        if word.key in self.whole.vocabulary:
            return True
        written = re.escape(word.key.removeprefix("v") if word.kind == "version" else word.key)
        return bool(
            re.search(rf"(?<![a-uw-z\d])(?<!\d\.)(?<!\s-){written}(?![a-z\d]|\.\d)", self._lower_case)
        )

    def is_ordinary(self, word: Word) -> bool:
        """Whether it is no name despite its capital, since memory or the lexicon has it in lower case."""
        lower = word.written.lower()
        if lower in _ORDINARY or re.fullmatch("[A-Z][a-z]{3,}(?:ed|ing|ly)", word.written):
            return True
        in_prose = re.compile(rf"(?<= ){re.escape(lower)}(?=[ ,])")
        return any(in_prose.search(document.text) for document in self._memory.documents.values())

    @cached_property
    def _lower_case(self) -> str:
        return self.whole.text.casefold()


def unsupported(text: str, sources: Sources, old: str = "") -> str | None:
    """What `text` has that is neither in `sources` nor in the `old` line, or leaves out of what it takes."""
    new, before = Reading(text), Reading(old)
    gained = [word for key, word in new.content.items() if key not in before.vocabulary]
    if invented := [word for word in gained if _is_value(word, sources) and not sources.has(word)]:
        return f"the evidence lacks {_listing(invented)}"
    known = f"{sources.whole.text} {before.text}"
    if made_up := [part for part in _VERBATIM.findall(text) if not _is_spelt(part, known, sources, old)]:
        return f'the evidence lacks "{made_up[0]}"'
    taken = keys(gained) & sources.stated.content.keys()
    return _other_unit(new, sources.stated, before) or _unqualified(new, taken, sources.stated)


def misstated(text: str, sources: Sources) -> str | None:
    """What is wrong with `text` as a statement of its own, beside what `unsupported` finds."""
    new, stated = Reading(text), sources.stated
    if stated.vocabulary.isdisjoint(new.content):
        return "the text takes nothing from its evidence"
    if new.is_negative and not (stated.denials or _ANY_DENIAL.occurs_in(sources.whole.text)):
        return "the text denies something, and the evidence does not"
    if _ANY_LIMIT.occurs_in(new.text):
        return None
    return next(filter(None, (_widened(new, sentence) for sentence in stated.sentences)), None)


def takes_anything(text: str, old: str, sources: Sources) -> bool:
    """Whether some new word comes from the sources. A cut, or a new state such as "done", needs none."""
    gained = [word for key, word in Reading(text).content.items() if key not in Reading(old).vocabulary]
    return not gained or any(sources.has(word) or word.written.lower() in _ORDINARY for word in gained)


def left_out(old: str, text: str) -> str | None:
    """What `text` loses of `old`, where it is meant to say all the same things."""
    before, after = Reading(old), Reading(text)
    gone = [word for key, word in before.content.items() if key not in after.vocabulary]
    if gone:
        return f"it leaves out {_listing(gone)}"
    return lost_qualifier(old, text, (), was_named=False)


def lost_clause(old: str, text: str, told: Collection[str]) -> str | None:
    """A clause that `text` drops, though nothing takes its place and none of its words is `told`."""
    before, after = Reading(old), Reading(text)
    gone = [c for c in _apart_from(before, after) if keys(c.words).isdisjoint(told)]
    if len(gone) > len(_apart_from(after, before)):
        return (
            f"it leaves out {_listing(word for clause in gone for word in clause.words if word.is_content)}"
        )
    return None


def lost_words(old: str, text: str, told: Collection[str]) -> str | None:
    """Words that `text` drops beyond those that it replaces, and those among the `told`."""
    before, after = Reading(old), Reading(text)
    gained = len(after.content.keys() - before.content.keys())
    gone = [word for key, word in before.content.items() if key not in after.vocabulary and key not in told]
    # A name of several words is one thing, and a word such as "old" may go with the value that it describes.
    things = [word for word in gone if word.key not in _name_tails(before)]
    if sum(bool(word.kind) for word in things) > gained or len(things) > gained + 1:
        return f"it leaves out {_listing(gone)}"
    return None


def lost_qualifier(old: str, text: str, told: Collection[str], *, was_named: bool) -> str | None:
    """A "not", "maybe", "some" or "only" that `text` drops from a clause that it keeps.

    That may be the very part that is stale, if the clause is among what is `told`, and the model either
    `was_named` it in an edit or changes nothing else in the clause.
    """
    before, after = Reading(old), Reading(text)
    for clause, words in ((c, words) for c in before.clauses for words in _QUALIFIERS):
        is_any_lost = len(words.pattern.findall(after.text)) < len(words.pattern.findall(before.text))
        if not (is_any_lost and (qualifier := words.pattern.search(clause.text))):
            continue
        said = _keys_in(words.pattern.sub(" ", clause.text))
        heir = max(after.clauses, key=lambda other: len(said & keys(other.words)), default=None)
        if not heir or words.occurs_in(heir.text) or 2 * len(said & keys(heir.words)) < max(len(said), 1):
            continue
        is_all_that_changes = not any(word.kind and word.key not in before.content for word in heir.words)
        if said.isdisjoint(told) or not (was_named or is_all_that_changes):
            return f'it leaves out "{qualifier[0]}"'
    return None


def _is_value(word: Word, sources: Sources) -> bool:
    if word.kind == "name":
        return not sources.has(word) and not sources.is_ordinary(word)
    is_a_sign = not any(map(str.isalnum, word.key))
    return (bool(word.kind) and not is_a_sign) or word.written.lower() in lexicon.NUMBERS


def _is_spelt(code: str, known: str, sources: Sources, old: str) -> bool:
    """Code is copied whole, unless it is the old line's with some part from the evidence."""
    if without_markup(code) in known:
        return True
    words = Reading(code).content.values()
    kept = [word for word in words if word.key in _keys_in(" ".join(_VERBATIM.findall(old)))]
    return bool(kept) and all(word in kept or sources.has(word) for word in words)


def _other_unit(new: Reading, *sources: Reading) -> str | None:
    """Units that open with one letter pass for the same, as `h` and `hours` are."""
    known = sorted(pair for source in sources for pair in _quantities(source))
    for number, unit in _quantities(new):
        units = [other for same, other in known if same == number]
        if units and not any(other[0] == unit[0] for other in units):
            return f'it has "{number} {unit}" where the evidence has "{number} {units[0]}"'
    return None


def _quantities(reading: Reading) -> list[tuple[str, str]]:
    return [pair for pair in _QUANTITY.findall(reading.text.lower()) if pair[1] in lexicon.UNITS]


def _widened(new: Reading, sentence: Sentence) -> str | None:
    """Most of what the sentence claims, without its "only", "unless" or "if"."""
    for clause in sentence.clauses:
        if limiter := lexicon.LIMITERS.pattern.search(clause.text):
            claim = _keys_in(clause.text[: limiter.start()]) or _keys_in(clause.text[limiter.end() :])
        elif limiter := lexicon.CONDITIONS.pattern.search(clause.text):
            condition = _keys_in(clause.text[limiter.end() :])
            claim = keys(sentence.words) - condition if condition.isdisjoint(new.content) else frozenset()
        if limiter and 2 * len(claim & new.content.keys()) > len(claim):
            return f'it leaves out "{limiter[0]}"'
    return None


def _unqualified(new: Reading, taken: Collection[str], source: Reading) -> str | None:
    """A word that the source only denies, doubts or says of some, where `new` says it outright."""
    if not (new.denials or _ANY_DENIAL.occurs_in(new.text)):
        denials = [
            [*takewhile(_stays_in_clause, (w for w in c.words if w.is_denied))] for c in source.clauses
        ]
        if used := _taken_from(denials, source, new, taken):
            return f"the evidence denies {_listing(used)}, and the text does not"
    if not (new.is_hedged or _ANY_DOUBT.occurs_in(new.text)):
        doubts = [[word for word in sentence.words if word.is_hedged] for sentence in source.sentences]
        if used := _taken_from(doubts, source, new, taken, reaches_far=True):
            return f"the evidence is unsure of {_listing(used)}, and the text is not"
    if not lexicon.PARTIAL.occurs_in(new.text):
        parts = [
            [*dropwhile(lambda word: word.key not in lexicon.PARTIAL, c.words)][1:] for c in source.clauses
        ]
        if used := _taken_from(parts, source, new, taken, reaches_far=True):
            return f"the evidence says {_listing(used)} only of some, and the text does not"
    return None


def _stays_in_clause(word: Word) -> bool:
    """In "no errors since the move", the move is not denied."""
    return word.written.lower() not in lexicon.SUBORDINATORS


def _taken_from(
    scopes: Sequence[Sequence[Word]],
    source: Reading,
    new: Reading,
    taken: Collection[str],
    *,
    reaches_far: bool = False,
) -> list[Word]:
    """The `taken` words of a qualifier's scope, if `new` has its first word or most of it.

    For a qualifier that `reaches_far`, it is enough that nothing is taken from elsewhere.
    """
    inside = Counter(word.key for scope in scopes for word in scope)
    outright = Counter(word.key for clause in source.clauses for word in clause.words) - inside
    for scope in scopes:
        only_here = [word for word in scope if word.is_content and word.key not in outright]
        used = [word for word in only_here if word.key in taken]
        is_most = 2 * len(keys(only_here) & new.content.keys()) >= len(keys(only_here))
        if used and (used[0] is only_here[0] or is_most or (reaches_far and keys(used).issuperset(taken))):
            return used
    return []


def _apart_from(reading: Reading, other: Reading) -> list[Clause]:
    """Its clauses of which `other` has next to nothing."""
    said = ((clause, keys(clause.words)) for clause in reading.clauses)
    return [clause for clause, own in said if own and 3 * len(own & other.vocabulary) < len(own)]


def _name_tails(reading: Reading) -> set[str]:
    pairs = (pair for clause in reading.clauses for pair in pairwise(clause.words[1:]))
    return {second.key for first, second in pairs if first.kind == "name" and second.kind}


def _keys_in(text: str) -> frozenset[str]:
    return frozenset(Reading(text).content)


def _listing(some: Iterable[Word]) -> str:
    names = list(dict.fromkeys(f'"{word.written}"' for word in some))
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")


def _statement_of(entry: Entry) -> str:
    """In a log, `Force-push` under `Never` means the opposite once it stands alone."""
    title = entry.context[-1] if entry.context and entry.file_kind == Kind.LOG else ""
    is_prohibition = lexicon.DENYING.occurs_in(title) and not Reading(title).content
    return f"not {entry.text}" if is_prohibition and not lexicon.DENYING.occurs_in(entry.text) else entry.text


def _dates(memory: Memory, entry: Entry) -> Iterator[str]:
    """The day that it speaks from, and those that it speaks of."""
    written = memory.written(entry)
    days = [written] if entry.file_kind == Kind.LOG else []
    days += [found.date for found in find_dates(entry.text, written)]
    days += [found.date for found in find_relative_dates(entry.text, written)]
    for day in days:
        yield f"{day} {day:%B %b} {day.day} {day.year}"
