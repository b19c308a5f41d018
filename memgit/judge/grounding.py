"""Holding each number, name, path and version in a model's text to the lines that it quotes.

The checks here, in `qualifiers` and in `losses` give what is wrong, or None. None of them reads for meaning:
whether the evidence bears on the line is for the model and the owner to judge.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from memgit.language import lexicon
from memgit.language.dates import find_dates, find_relative_dates
from memgit.language.prose import Word, without_markup
from memgit.language.reading import Reading
from memgit.language.values import in_plain_notation
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_MOST_NAMED = 4
_VERBATIM = regex(r"(?<=`)[^`]+(?=`(?:[^`]*`[^`]*`)*[^`]*$)|<[^<>\s][^<>]*>|!\[")
_ORDINARY = lexicon.STATES | lexicon.OUTCOMES | lexicon.NEWS | lexicon.QUALITIES | lexicon.FREQUENCIES


class Sources:
    """The lines that a proposal quotes. Their headings, parents and dates lend words, but state nothing."""

    def __init__(self, memory: Memory, entries: Sequence[Entry]) -> None:
        self._memory = memory
        self.stated = Reading("\n".join(map(_statement_of, entries)))
        texts = [text for entry in entries for text in (entry.text, in_plain_notation(entry.text))]
        around = (part for e in entries for part in (e.path, *e.context, *e.header, *_dates(memory, e)))
        self.whole = Reading("\n".join([*texts, *around]))

    def has(self, key: str) -> bool:
        """Also as a part of something longer, as `4.6` is of `model-4.6`, but not of `14.6`."""
        spelt = re.escape(re.sub(r"^v(?=\d)", "", key))
        whole = rf"(?<![a-uw-z\d])(?<!\d\.)(?<!\s-){spelt}(?![a-z\d]|\.\d)"
        return key in self.whole.vocabulary or bool(re.search(whole, self._lower_case))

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
    """A value or a piece of code in `text` that is neither in `sources` nor in the `old` line."""
    new, before = Reading(in_plain_notation(text)), Reading(f"{old}\n{in_plain_notation(old)}")
    gained = gained_words(new, before)
    if invented := [w for w in gained if _is_value(w, sources) and not _is_sourced(w, sources, before)]:
        return f"the evidence lacks {listing(invented)}"
    if made_up := [code for code in _VERBATIM.findall(text) if not _is_spelt(code, sources, old)]:
        return f'the evidence lacks "{made_up[0]}"'
    return _miscounted(new, Reading(in_plain_notation(sources.stated.text)), before)


def takes_anything(text: str, sources: Sources, old: str = "") -> bool:
    """Whether some new word comes from the sources. A cut, a tick or a state such as "done" needs none."""
    gained = gained_words(Reading(in_plain_notation(text.removeprefix("[x]"))), Reading(old))
    return bool(old and not gained) or any(
        _is_sourced(word, sources, Reading(old)) or (old and word.written.lower() in _ORDINARY)
        for word in gained
    )


def gained_words(new: Reading, old: Reading) -> list[Word]:
    return [word for key, word in new.content.items() if key not in old.vocabulary]


def listing(words: Iterable[Word]) -> str:
    names = list(dict.fromkeys(f'"{word.written}"' for word in words))
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")


def _is_value(word: Word, sources: Sources) -> bool:
    if word.kind == "name":
        return not (sources.has(word.key) or sources.is_ordinary(word))
    return bool(word.kind) and any(map(str.isalnum, word.key))


def _is_sourced(word: Word, sources: Sources, old: Reading) -> bool:
    """A path or an address may also be an old one with a new part."""
    paths = (other.key for other in old.content.values() if word.kind == other.kind == "path")
    return sources.has(word.key) or any(sources.has(_new_part(word.key, path)) for path in paths)


def _new_part(path: str, old: str) -> str:
    """`path` without the folders, host or port at either end that `old` has too."""
    ours, theirs = (re.split(r"([/:]+)", one) for one in (path, old))
    for end in (0, -1):
        while len(ours) > 1 and theirs and ours[end] == theirs[end]:
            del ours[end], theirs[end]
    return "".join(ours)


def _is_spelt(code: str, sources: Sources, old: str) -> bool:
    """Code is copied whole, unless it is the old line's with some part from the evidence."""
    if without_markup(code) in f"{sources.whole.text} {without_markup(old)}":
        return True
    before = Reading(" ".join(_VERBATIM.findall(old)))
    gained = gained_words(Reading(code), before)
    return bool(before.content) and all(_is_sourced(word, sources, before) for word in gained)


def _miscounted(new: Reading, source: Reading, old: Reading) -> str | None:
    """A number with another unit than the source's, or for a thing that the source gives another number."""
    known = _counts(source)
    for number, thing in _counts(new):
        others = [other for same, other in known if same.key == number.key]
        is_known = any(n.key == number.key and _is_alike(thing, t) for n, t in (*known, *_counts(old)))
        is_measured = _is_unit(thing) and any(map(_is_unit, others))
        if others and not is_known and (is_measured or any(other.key == thing.key for _, other in known)):
            ours, theirs = (f"{number.key} {_noun(word)}" for word in (thing, others[0]))
            return f'it has "{ours}" where the evidence has "{theirs}"'
    return None


def _counts(reading: Reading) -> list[tuple[Word, Word]]:
    pairs = (pair for clause in reading.clauses for pair in pairwise(clause.words))
    return [(n, word) for n, word in pairs if n.kind == "number" and (_is_unit(word) or word.key.isalpha())]


def _noun(word: Word) -> str:
    """The `h` of `2h` is written as one word with its number."""
    return word.written.lower().lstrip("0123456789.,")


def _is_unit(word: Word) -> bool:
    return _noun(word) in lexicon.UNITS


def _is_alike(first: Word, second: Word) -> bool:
    """Units that open with one letter pass for the same, as `h` and `hours` are."""
    return first.key == second.key or (_is_unit(first) and _noun(first)[:1] == _noun(second)[:1])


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
