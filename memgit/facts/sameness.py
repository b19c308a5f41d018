"""Whether two entries say the same.

Sharing words proves nothing: "A replaced B" and "B replaced A" share all of theirs. So wordings match only
phrase by phrase, and only whole phrases may change places.
"""

import re

from memgit.facts.claims import Claim
from memgit.facts.english import BASE_FORMS
from memgit.facts.terms import stem
from memgit.memory.entry import Shape
from memgit.memory.identity import normalise

Wording = tuple[str, ...]

_UNSAID = frozenset("a an the always please must should that all every each their is are be ✅".split())
_OPENS_A_PHRASE = frozenset("before after when whenever while during unless if because on at in for".split())
_SAID_ALIKE = {
    "don't": "not", "never": "not", "doesn't": "not", "isn't": "not", "aren't": "not", "mustn't": "not",
    "whenever": "when", "via": "through",
}  # fmt: skip
_LONGEST_REWORDED = 14


def wording(claim: Claim) -> Wording:
    """Equal for two entries that say the same in the same or nearly the same words."""
    if claim.entry.shape == Shape.CODE:
        return ("```", claim.entry.text)
    signs = [sign for sign in normalise(claim.entry.text).split()[:1] if sign in "✅❌⏳☐"]
    if len(claim.words) > _LONGEST_REWORDED:
        return (*signs, *claim.words)
    phrases = [_said(clause) for clause in re.split(r"[,;，；](?!\d)", claim.body)]
    # A fronted phrase ("Before pushing, run the linter") goes to the end.
    fronted = claim.words[:1] and claim.words[0] in _OPENS_A_PHRASE and len(phrases) > 1
    ordered = [*phrases[1:], phrases[0]] if fronted else phrases
    return (*signs, *(word for phrase in ordered for word in phrase))


def _said(clause: str) -> list[str]:
    """The words that carry meaning, with endings dropped but tense kept."""
    text = re.sub(r"\b(?:do|does) not\b", "not", normalise(clause)).replace("not always", "not-always")
    words = [_SAID_ALIKE.get(word, word) for word in text.split()]
    # A last "a" is a name, as in "plan A".
    kept = [word for word in words[:-1] if word not in _UNSAID] + words[-1:]
    return [word if _is_exact(word) else stem(word) for word in kept]


def _is_exact(word: str) -> bool:
    return not word.isalpha() or word in BASE_FORMS or not word.endswith(("s", "ing", "e"))


def same_subject(first: Claim, second: Claim) -> bool:
    """`Restart after each deploy` under Mailer and under Importer are two facts."""
    if first.entry.header != second.entry.header:
        return False
    about = [claim.subject or claim.scope for claim in (first, second)]
    if not (first.entry.stands_alone and second.entry.stands_alone):
        scopes_agree = not (first.scope and second.scope) or bool(first.scope & second.scope)
        return (
            first.subject == second.subject and scopes_agree and (bool(about[0]) or _together(first, second))
        )
    has_a_name = any(not term.isdigit() for term in first.specifics)
    names_its_own = has_a_name or not first.terms.isdisjoint(about[0] | about[1])
    return about[0] <= about[1] or about[1] <= about[0] or names_its_own


def _together(first: Claim, second: Claim) -> bool:
    """With no subject at all, only a label or a place can say that two short texts mean one thing."""
    same_place = (first.entry.path, first.entry.headings) == (second.entry.path, second.entry.headings)
    return same_place or first.field is not None or len(first.terms) > 1
