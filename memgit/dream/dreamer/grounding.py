"""Holding a model's words to their source. Each check gives the reason to drop a proposal, or None.

The checks read words, not meaning, so they are strict: a faithful text in other words is dropped too.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from memgit.dream.dreamer import words
from memgit.dream.dreamer.passage import Passage, Word, keys

_MOST_NAMED = 4
_EDGE = ""

Neighbours = frozenset[tuple[str, str]]


def unsupported(text: Passage, source: Passage, context: Passage) -> str | None:
    """`context`, such as the headings above the source, may lend words but states nothing."""
    if invented := _missing(text, source.vocabulary | context.vocabulary):
        return f"the evidence lacks {invented}"
    if source.vocabulary.isdisjoint(text.content):
        return "the text takes nothing from its evidence"
    checks = (_flipped, _swapped, _misplaced, _widened, _hardened)
    return next(filter(None, (check(text, source) for check in checks)), None)


def left_out(old: Passage, new: Passage, context: Passage) -> str | None:
    """What replacing `old` with `new`, under the headings in `context`, would lose."""
    lost = _missing(old, new.content.keys() | context.content.keys())
    return f"it leaves out {lost}" if lost else None


def _missing(passage: Passage, known: Collection[str]) -> str:
    return _listing(word for key, word in passage.content.items() if key not in known)


def _listing(some: Iterable[Word]) -> str:
    names = list(dict.fromkeys(f'"{word.written}"' for word in some))
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")


def _flipped(text: Passage, source: Passage) -> str | None:
    for denial in source.denials:
        head = next((word for word in denial if word.key not in source.affirmed), None)
        if head and head.key in text.affirmed - text.denied:
            return f"the evidence denies {_listing([head])}, and the text does not"
    for denial in text.denials:
        said = [word for word in denial if word.key in source.affirmed - source.denied]
        if said and not keys(denial) & (source.denied - source.affirmed):
            return f"the text denies {_listing(said)}, and the evidence does not"
    return None


def _swapped(text: Passage, source: Passage) -> str | None:
    """Two words that each stand where the source has the other."""
    new, old = _neighbours(text), _neighbours(source)
    moved = [key for key in new if key in old and not new[key] <= old[key]]
    for first, second in combinations(moved, 2):
        crossed = len(new[first] & old[second]), len(new[second] & old[first])
        fit_better = crossed[0] > len(new[first] & old[first]) and crossed[1] > len(new[second] & old[second])
        if fit_better and max(crossed) > 1 and not _are_listed(first, second, source):
            return f"it swaps {_listing([text.content[first]])} and {_listing([text.content[second]])}"
    return None


def _neighbours(passage: Passage) -> dict[str, Neighbours]:
    """For each content word, the word and the content word on either side of it in its clause."""
    found: dict[str, Neighbours] = {}
    for clause in passage.clauses:
        for name, run in (("word", clause), ("content", [word for word in clause if word.is_content])):
            padded = [_EDGE, *(word.key for word in run), _EDGE]
            for word, left, right in zip(run, padded, padded[2:], strict=False):
                if word.is_content:
                    sides = {(f"{name} {side}", key) for side, key in (("<", left), (">", right)) if key}
                    found[word.key] = found.get(word.key, frozenset()) | sides
    return found


def _are_listed(first: str, second: str, source: Passage) -> bool:
    """ "Ana and Ben" may become "Ben and Ana"."""
    is_alone = any(keys(clause) in ({first}, {second}) for clause in source.clauses)
    are_options = any(
        [word.key for word in clause[n : n + 3]] in ([first, "or", second], [second, "or", first])
        for clause in source.clauses
        for n in range(len(clause))
    )
    return is_alone or are_options


def _misplaced(text: Passage, source: Passage) -> str | None:
    """A value that is said of one thing, where the source gives that thing another."""
    for clause in text.clauses:
        for value in (word for word in clause if word.kind and word.key in source.content):
            said = keys(clause) - {value.key}
            own = max((keys(c) for c in source.clauses if value.key in keys(c)), key=lambda c: len(c & said))
            # A value that stands alone is one of a list, and shares the clause that follows.
            for rival, other in _rivals(value, said, source) if len(own) > 1 else ():
                if len(said & (rival - own)) > len(said & (own - rival)):
                    return f"it has {_listing([value])} where the evidence has {_listing([other])}"
    return None


def _rivals(value: Word, said: frozenset[str], source: Passage) -> Iterator[tuple[frozenset[str], Word]]:
    """The source's clauses that have another value of the same kind, with that value."""
    for clause in source.clauses:
        others = (word for word in clause if word.kind == value.kind and word.key not in said)
        if value.key not in keys(clause) and (other := next(others, None)):
            yield keys(clause), other


def _widened(text: Passage, source: Passage) -> str | None:
    """Much of a clause, without its "only" or "unless"."""
    for clause in source.clauses:
        position = next((n for n, word in enumerate(clause) if word.key in words.LIMITING), None)
        if position is not None and clause[position].key not in text.content:
            claim = keys(clause[:position]) or keys(clause[position + 1 :])
            if 2 * len(claim.intersection(text.content)) > len(claim):
                return f"it leaves out {_listing([clause[position]])}"
    return None


def _hardened(text: Passage, source: Passage) -> str | None:
    """A guess, a question or a condition that has become a fact."""
    if any(words.HEDGING.search(s) or words.CONDITIONAL.search(s) for s in text.sentences):
        return None
    parts = [part for sentence in source.sentences for part in _split_at_doubt(sentence)]
    sure = Passage(*parts[::2]).content.keys()
    doubted = [word for key, word in Passage(*parts[1::2]).content.items() if key not in sure]
    if taken := [word for word in doubted if word.key in text.content]:
        return f"the evidence is unsure of {_listing(taken)}, and the text is not"
    return None


def _split_at_doubt(sentence: str) -> tuple[str, str]:
    """What the sentence asserts, and what it does not."""
    doubt = words.HEDGING.search(sentence)
    start = len(sentence) if not doubt else 0 if doubt[0][0] in "?？" else doubt.start()
    return sentence[:start], sentence[start:]
