"""Whether two entries say the same.

Sharing words proves nothing: "A replaced B" and "B replaced A" share all of theirs. So the words must come
in the same order, and only an opening phrase may move to the end.
"""

import re
from collections.abc import Callable

from memgit.judge.rules.vocabulary import pattern
from memgit.language.lexicon import IRREGULAR_FORMS
from memgit.language.reading import Reading
from memgit.language.terms import stem, without_accents
from memgit.memory.entry import Shape
from memgit.memory.identity import normalise
from memgit.patterns import regex

Wording = tuple[str, ...]

_UNSAID = frozenset("a an the always please must should that all still every each their is are be ✅".split())
_FRONTED = pattern(
    r"""((?:before|after|when(?:ever)?|while|during|unless|if|because|on|at|in|for|every|each)\ [^,]+(?=,\ )
    |(?:before|after|when|while)\ \w+ing(?=\ (?:always|never)\b)|(?:on|every)\ \w+days?),?\ (.+)"""
)
_SAID_ALIKE = {
    "don't": "not", "never": "not", "doesn't": "not", "isn't": "not", "aren't": "not", "mustn't": "not",
    "whenever": "when", "via": "through",
}  # fmt: skip
_REPHRASINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"^the (\w+) of (\w+) (is|are)\b", r"\2's \1 \3"),
    (r"(\w+) (?:that|which) (?:is|are) (\w+)\W*$", r"\2 \1"),
    (r"(\d) ([ap]m)\b", r"\1\2"),
    (
        r"^([\w ]+?) (?:is|are|must be) (?:always )?(\w+ed) by ([\w ]+)\W*$",
        lambda passive: f"{passive[3]} {stem(passive[2].lower())} {passive[1]}",
    ),
)
_MAY_REPHRASE = regex(r" (?:is|are|be|[apAP][mM])\b")
_LONGEST_REWORDED = 14
_MOST_CHARACTERS = 300


def wording(claim: Reading) -> Wording:
    """Equal for two entries that say the same in the same or nearly the same words."""
    if claim.entry.shape == Shape.CODE:
        return ("```", claim.entry.text)
    signs = [sign for sign in normalise(claim.entry.text).split()[:1] if sign in "✅❌⏳☐"]
    if len(claim.words) > _LONGEST_REWORDED or len(claim.body) > _MOST_CHARACTERS:
        return (*signs, *claim.words)
    text = without_accents(claim.body)
    for form, plainer in _REPHRASINGS if _MAY_REPHRASE.search(text) else ():
        text = re.sub(form, plainer, text, flags=re.IGNORECASE)
    if fronted := _FRONTED.fullmatch(text):  # "Before pushing, run the linter"
        text = f"{fronted[2]} {fronted[1]}"
    text = re.sub(r"(?<=\w )A\b", "a.name", text)  # As in "plan A".
    text = re.sub(r"\b(?:do|does) not\b", "not", normalise(text)).replace("not always", "not-always")
    words = [_SAID_ALIKE.get(word, word) for word in text.split() if word not in _UNSAID]
    return (*signs, *(word if _is_exact(word) else stem(word) for word in words))


def _is_exact(word: str) -> bool:
    """Endings are dropped, but not those of the past tense."""
    return (
        not word.isalpha()
        or IRREGULAR_FORMS.first_forms.get(word, word) != word
        or not word.endswith(("s", "ing", "e"))
    )


def same_subject(first: Reading, second: Reading) -> bool:
    """`Restart after each deploy` under Mailer and under Importer are two facts."""
    if first.entry.header != second.entry.header:
        return False
    about = [claim.subject or claim.scope for claim in (first, second)]
    if first.field or not (first.entry.stands_alone and second.entry.stands_alone):
        scopes_agree = first.scope <= second.scope or second.scope <= first.scope
        subjects_agree = first.subject == second.subject or about[0] == about[1]
        return subjects_agree and scopes_agree and (bool(about[0]) or _together(first, second))
    has_a_name = any(not term.isdigit() for term in first.specifics)
    names_its_own = has_a_name or not first.terms.isdisjoint(about[0] | about[1])
    return about[0] <= about[1] or about[1] <= about[0] or names_its_own


def _together(first: Reading, second: Reading) -> bool:
    """With no subject at all, only a label or a place can say that two short texts mean one thing."""
    same_place = (first.entry.path, first.entry.headings) == (second.entry.path, second.entry.headings)
    return same_place or first.field is not None or len(first.terms) > 1
