"""Checking a model's text against the lines that it quotes and the line that it replaces.

It may bring no value that those lack, and may lose neither a qualifier ("not", "maybe", "some", "only", "if")
nor the rest of the line. Each check returns what is wrong, or None. None of them reads for meaning: whether
the evidence bears on the line is for the model and the owner to judge.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile

from memgit import lexicon
from memgit.judge.proposal import UnsoundError
from memgit.language.dates import find_dates, find_relative_dates
from memgit.language.prose import Clause, Sentence, Word, blanked, keys, without_markup
from memgit.language.reading import Reading
from memgit.language.values import in_plain_notation
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_MOST_NAMED = 4
_VERBATIM = regex(r"(?<=`)[^`]+(?=`(?:[^`]*`[^`]*`)*[^`]*$)|<[^<>\s][^<>]*>|!\[")
_ORDINARY = lexicon.STATES | lexicon.OUTCOMES | lexicon.NEWS | lexicon.QUALITIES | lexicon.FREQUENCIES
_QUALIFIERS = (lexicon.NEGATIONS, lexicon.HEDGES, lexicon.PARTIAL, lexicon.LIMITERS)
# A text may say the same in other words: "disabled" for "not in use", or "before" for "only after".
_ANY_DENIAL = lexicon.DENYING | lexicon.LIMITERS | lexicon.ENDING | lexicon.INACTIVE | lexicon.PENDING
_ANY_DOUBT = lexicon.HEDGES | lexicon.CONDITIONS | lexicon.PLANS
_ANY_LIMIT = lexicon.LIMITERS | lexicon.CONDITIONS | lexicon.SUBORDINATORS


class Sources:
    """The lines that a proposal quotes.

    `stated` is what they say. `whole` adds their paths, headings and dates, whose words a text may use too.
    """

    def __init__(self, memory: Memory, entries: Sequence[Entry]) -> None:
        self._memory = memory
        self.stated = Reading("\n".join(map(_statement_of, entries)))
        texts = [text for entry in entries for text in (entry.text, in_plain_notation(entry.text))]
        around = (part for e in entries for part in (e.path, *e.context, *e.header, *_date_words(memory, e)))
        self.whole = Reading("\n".join([*texts, *around]))

    def has(self, key: str) -> bool:
        """Whether the sources hold the word, if only in a longer one: `4.6` in `model-4.6`, not in `14.6`."""
        spelt = re.escape(re.sub(r"^v(?=\d)", "", key))
        whole = rf"(?<![a-uw-z\d])(?<!\d\.)(?<!\s-){spelt}(?![a-z\d]|\.\d)"
        return key in self.whole.vocabulary or bool(re.search(whole, self._lower_case))

    def is_ordinary(self, word: Word) -> bool:
        """Whether a capitalised word is no name, since memory or the lexicon has it in lower case."""
        lower = word.written.lower()
        if lower in _ORDINARY or re.fullmatch("[A-Z][a-z]{3,}(?:ed|ing|ly)", word.written):
            return True
        in_prose = re.compile(rf"(?<= ){re.escape(lower)}(?=[ ,])")
        return any(in_prose.search(document.text) for document in self._memory.documents.values())

    @cached_property
    def _lower_case(self) -> str:
        return self.whole.text.casefold()


def verify_mend(old: str, text: str, sources: Sources, *, context: str = "", by_edits: bool) -> str | None:
    """Raise UnsoundError unless `text` may replace the `old` line. Returns any reason to only suggest it.

    `context`, such as the line's headings, may lend words. A part that is cut `by_edits` was named as stale
    by the model, so the owner may want it gone. A part that is missing from a whole new line was lost.
    """
    in_evidence, known = sources.whole.vocabulary, f"{old}\n{context}"
    _reject_for(
        _unsupported_value(text, sources, known)
        or _qualifier_lost_from_evidence(text, sources, known)
        or _qualifier_lost_from_line(old, text, in_evidence)
    )
    loss = _lost_clause(old, text, in_evidence)
    if not by_edits:
        _reject_for(loss or _lost_words(old, text, in_evidence))
    if loss:
        return f"{loss}, of which the evidence says nothing"
    return None if _uses_sources(text, sources, old) else "its new words are not in the evidence"


def verify_statement(text: str, sources: Sources) -> None:
    """Raise UnsoundError unless `text` passes as a new entry made from `sources`."""
    _reject_for(
        _unsupported_value(text, sources)
        or _qualifier_lost_from_evidence(text, sources)
        or _added_negation(text, sources)
        or (None if _uses_sources(text, sources) else "the text takes nothing from its evidence")
    )


def verify_kept(old: str, text: str) -> None:
    """Raise UnsoundError unless `text` has all that `old` says."""
    if gone := _gained_words(Reading(old), Reading(text)):
        raise UnsoundError(f"it leaves out {_quoted_list(gone)}")
    _reject_for(_qualifier_lost_from_line(old, text))


def _reject_for(problem: str | None) -> None:
    if problem:
        raise UnsoundError(problem)


def _gained_words(new: Reading, old: Reading) -> list[Word]:
    """The content words of `new` that `old` lacks."""
    return [word for key, word in new.content.items() if key not in old.vocabulary]


def _quoted_list(words: Iterable[Word]) -> str:
    names = list(dict.fromkeys(f'"{word.written}"' for word in words))
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")


def _uses_sources(text: str, sources: Sources, old: str = "") -> bool:
    """Whether some new word comes from the sources. A cut, a tick or a state such as "done" needs none."""
    gained = _gained_words(Reading(in_plain_notation(text.removeprefix("[x]"))), Reading(old))
    return bool(old and not gained) or any(
        _is_sourced(word, sources, Reading(old)) or (old and word.written.lower() in _ORDINARY)
        for word in gained
    )


def _unsupported_value(text: str, sources: Sources, old: str = "") -> str | None:
    """Find a value or a piece of code in `text` that is neither in `sources` nor in the `old` line."""
    new, before = Reading(in_plain_notation(text)), Reading(f"{old}\n{in_plain_notation(old)}")
    gained = _gained_words(new, before)
    if invented := [w for w in gained if _is_value(w, sources) and not _is_sourced(w, sources, before)]:
        return f"the evidence lacks {_quoted_list(invented)}"
    if made_up := [code for code in _VERBATIM.findall(text) if not _is_copied_code(code, sources, old)]:
        return f'the evidence lacks "{made_up[0]}"'
    return _wrong_count(new, Reading(in_plain_notation(sources.stated.text)), before)


def _is_value(word: Word, sources: Sources) -> bool:
    """Whether the word needs a source: a number, a path or the like, or a name that is new."""
    if word.kind == "name":
        return not (sources.has(word.key) or sources.is_ordinary(word))
    return bool(word.kind) and any(map(str.isalnum, word.key))


def _is_sourced(word: Word, sources: Sources, old: Reading) -> bool:
    """Whether the sources have the word, or the new part of a path or address that is otherwise old."""
    paths = (other.key for other in old.content.values() if word.kind == other.kind == "path")
    return sources.has(word.key) or any(sources.has(_new_part(word.key, path)) for path in paths)


def _new_part(path: str, old: str) -> str:
    """`path` without the folders, host or port at either end that `old` has too."""
    ours, theirs = (re.split(r"([/:]+)", one) for one in (path, old))
    for end in (0, -1):
        while len(ours) > 1 and theirs and ours[end] == theirs[end]:
            del ours[end], theirs[end]
    return "".join(ours)


def _is_copied_code(code: str, sources: Sources, old: str) -> bool:
    """Whether the code is copied whole, or is the old line's with some part from the evidence."""
    if without_markup(code) in f"{sources.whole.text} {without_markup(old)}":
        return True
    before = Reading(" ".join(_VERBATIM.findall(old)))
    gained = _gained_words(Reading(code), before)
    return bool(before.content) and all(_is_sourced(word, sources, before) for word in gained)


def _wrong_count(new: Reading, source: Reading, old: Reading) -> str | None:
    """Find a number with another unit than in the source, or for a thing that has another number there."""
    known = _counted_things(source)
    allowed = known + _counted_things(old)
    for number, thing in _counted_things(new):
        others = [other for same, other in known if same.key == number.key]
        is_known = any(n.key == number.key and _is_alike(thing, t) for n, t in allowed)
        is_measured = _is_unit(thing) and any(map(_is_unit, others))
        if others and not is_known and (is_measured or any(other.key == thing.key for _, other in known)):
            ours, theirs = (f"{number.key} {_noun(word)}" for word in (thing, others[0]))
            return f'it has "{ours}" where the evidence has "{theirs}"'
    return None


def _counted_things(reading: Reading) -> list[tuple[Word, Word]]:
    """Each number with the unit or word that follows it."""
    pairs = (pair for clause in reading.clauses for pair in pairwise(clause.words))
    return [(n, word) for n, word in pairs if n.kind == "number" and (_is_unit(word) or word.key.isalpha())]


def _noun(word: Word) -> str:
    """The word without a number before it, as the `h` of `2h`."""
    return word.written.lower().lstrip("0123456789.,")


def _is_unit(word: Word) -> bool:
    return _noun(word) in lexicon.UNITS


def _is_alike(first: Word, second: Word) -> bool:
    """Whether two words name the same thing. Units with one first letter do, as `h` and `hours`."""
    return first.key == second.key or (_is_unit(first) and _noun(first)[:1] == _noun(second)[:1])


def _statement_of(entry: Entry) -> str:
    """What the entry says on its own. In a log, `Force-push` under the title `Never` is `not Force-push`."""
    title = entry.context[-1] if entry.context and entry.file_kind == Kind.LOG else ""
    is_prohibition = lexicon.DENYING.occurs_in(title) and not Reading(title).content
    return f"not {entry.text}" if is_prohibition and not lexicon.DENYING.occurs_in(entry.text) else entry.text


def _date_words(memory: Memory, entry: Entry) -> Iterator[str]:
    """The day of a log's entry and the days that any entry mentions, each in several spellings."""
    written = memory.written(entry)
    days = [written] if entry.file_kind == Kind.LOG else []
    days += [found.date for found in find_dates(entry.text, written)]
    days += [found.date for found in find_relative_dates(entry.text, written)]
    for day in days:
        yield f"{day} {day:%B %b} {day.day} {day.year}"


def _qualifier_lost_from_evidence(text: str, sources: Sources, old: str = "") -> str | None:
    """Find a qualifier that `text` lacks, though it governs new words that `text` takes from `sources`."""
    new, source = Reading(text), sources.stated
    taken = keys(_gained_words(new, Reading(old))) & source.content.keys()
    denied = _taken_from_scope([*map(_denied_words, source.clauses)], source, new, taken)
    if denied and not (new.denials or _ANY_DENIAL.occurs_in(new.text)):
        return f"the evidence denies {_quoted_list(denied)}, and the text does not"
    doubts = [[word for word in sentence.words if word.is_hedged] for sentence in source.sentences]
    doubted = _taken_from_scope(doubts, source, new, taken, reaches_far=True)
    if doubted and not (new.is_hedged or _ANY_DOUBT.occurs_in(new.text)):
        return f"the evidence is unsure of {_quoted_list(doubted)}, and the text is not"
    of_some = [*map(_words_after_partial, source.clauses)]
    partial = _taken_from_scope(of_some, source, new, taken, reaches_far=True)
    if partial and not lexicon.PARTIAL.occurs_in(new.text):
        return f"the evidence says {_quoted_list(partial)} only of some, and the text does not"
    limited = () if _ANY_LIMIT.occurs_in(new.text) else source.sentences
    return next(filter(None, (_lost_limit(new, sentence, taken) for sentence in limited)), None)


def _qualifier_lost_from_line(old: str, text: str, in_evidence: Collection[str] = ()) -> str | None:
    """Find a qualifier that `text` drops from a clause of `old` that it keeps.

    The qualifier may be what is stale, if the rest of the clause is `in_evidence` and keeps its values.
    """
    before, after = Reading(old), Reading(text)
    for words in _QUALIFIERS:
        is_any_lost = len(words.pattern.findall(after.text)) < len(words.pattern.findall(before.text))
        for clause in (c for c in before.clauses if is_any_lost and words.pattern.search(c.text)):
            said = _keys_in(words.pattern.sub(" ", clause.text))
            successor = max(after.clauses, key=lambda other: len(said & keys(other.words)), default=clause)
            kept = said & keys(successor.words)
            if words.pattern.search(successor.text) or 2 * len(kept) < max(len(said), 1):
                continue
            is_revalued = _has_other_value(clause, after, said) and _has_other_value(successor, before)
            if is_revalued or kept.isdisjoint(in_evidence):
                return f'it leaves out "{words.pattern.findall(clause.text)[0]}"'
    return None


def _added_negation(text: str, sources: Sources) -> str | None:
    """Find a negation in `text` for which the sources have none."""
    is_denied = sources.stated.denials or _ANY_DENIAL.occurs_in(sources.whole.text)
    if Reading(text).is_negative and not is_denied:
        return "the text denies something, and the evidence does not"
    return None


def _has_other_value(clause: Clause, other: Reading, among: Collection[str] | None = None) -> bool:
    """Whether the clause has a value, `among` those keys if given, that `other` lacks."""
    values = (word.key for word in clause.words if word.kind and (among is None or word.key in among))
    return any(key not in other.content for key in values)


def _denied_words(clause: Clause) -> list[Word]:
    """The words that the clause denies. In "no errors since the move", the move is not one."""
    covered = (word for word in clause.words if word.is_denied)
    return [*takewhile(lambda word: word.written.lower() not in lexicon.SUBORDINATORS, covered)]


def _words_after_partial(clause: Clause) -> list[Word]:
    """The words after the clause's "some", "most" or the like."""
    return [*dropwhile(lambda word: word.key not in lexicon.PARTIAL, clause.words)][1:]


def _taken_from_scope(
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


def _lost_limit(new: Reading, sentence: Sentence, taken: Collection[str]) -> str | None:
    """Find an "only", "unless" or "if" that `new` lacks, though it has most of what the sentence claims."""
    for clause in sentence.clauses:
        said = blanked(r"\([^()]*\)", clause.text)  # One in brackets governs nothing outside them.
        if limiter := lexicon.LIMITERS.pattern.search(said):
            limit = said[limiter.end() :].strip(" .。")
            claim = (_keys_in(said[: limiter.start()]) or _keys_in(limit)) if limit else frozenset()
        elif limiter := lexicon.CONDITIONS.pattern.search(said):
            condition = _keys_in(said[limiter.end() :])
            claim = keys(sentence.words) - condition if condition.isdisjoint(new.content) else frozenset()
        if limiter and not claim.isdisjoint(taken) and 2 * len(claim & new.content.keys()) > len(claim):
            return f'it leaves out "{limiter[0]}"'
    return None


def _keys_in(text: str) -> frozenset[str]:
    return frozenset(Reading(text).content)


def _lost_clause(old: str, text: str, in_evidence: Collection[str]) -> str | None:
    """Find a clause of `old` that goes with nothing in its place, and has no word `in_evidence`."""
    before, after = Reading(old), Reading(text)
    gone = [c for c in _clauses_missing_from(before, after) if keys(c.words).isdisjoint(in_evidence)]
    if len(gone) <= len(_clauses_missing_from(after, before)):
        return None
    return f"it leaves out {_quoted_list(w for clause in gone for w in clause.words if w.is_content)}"


def _lost_words(old: str, text: str, in_evidence: Collection[str]) -> str | None:
    """Find that more words of `old` go than are replaced, not counting those `in_evidence`."""
    before, after = Reading(old), Reading(text)
    gained = len(_gained_words(after, before))
    gone = [word for word in _gained_words(before, after) if word.key not in in_evidence]
    # A name of several words is one thing, and a word such as "old" may go with the value that it describes.
    pairs = (pair for clause in before.clauses for pair in pairwise(clause.words[1:]))
    tails = {second.key for first, second in pairs if first.kind == "name" and second.kind}
    things = [word for word in gone if word.key not in tails]
    if sum(bool(word.kind) for word in things) > gained or len(things) > gained + 1:
        return f"it leaves out {_quoted_list(gone)}"
    return None


def _clauses_missing_from(reading: Reading, other: Reading) -> list[Clause]:
    """The clauses of `reading` of which `other` has under a third of the words."""
    return [c for c in reading.clauses if 3 * len(keys(c.words) & other.vocabulary) < len(keys(c.words))]
