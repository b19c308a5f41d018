"""The value that a mend took out of an entry, by which older lines that still give it are known."""

from collections.abc import Set
from typing import NamedTuple, Self

from memgit import lexicon
from memgit.language.terms import extra_terms, stems, terms
from memgit.memory.identity import stands_alone

_LONG_SUBJECT = 5
_MOST_OTHER_TERMS = 3


class OldValue(NamedTuple):
    """Each part is terms between spaces, as it is stored."""

    old: str
    new: str
    subject: str

    @classmethod
    def between(cls, before: str, after: str, heading: str = "") -> Self | None:
        """None if the mend took nothing out. With no `after`, all that the entry said is the old value."""
        was, now = all_terms(before), all_terms(after)
        title = "" if stands_alone(before) else heading
        subject = set(terms(before)) & now | set(terms(title))
        parts = (was - now, now - was, subject)
        return cls(*(" ".join(sorted(part)) for part in parts)) if parts[0] else None

    def is_given_by(self, text: Set[str], context: Set[str]) -> bool:
        """Whether a line with these terms gives it for the same subject, and does not tell of the change."""
        old, new, subject = (set(part.split()) for part in self)
        if not old <= text or (new and new <= text):
            return False
        told, telling = {*text, *context}, subject - stems(lexicon.EVERYDAY_WORDS)
        if len(telling) > 1:
            return len(telling & told) >= 2 + (len(telling) >= _LONG_SUBJECT)
        # A name alone is no subject: "Dana was born in Berlin" does not say where Dana lives.
        says_little_else = len(text - old - subject) <= _MOST_OTHER_TERMS and len(old | subject) > 1
        return subject <= told and (len(subject) > 1 or says_little_else)


def all_terms(text: str) -> set[str]:
    return {*terms(text), *extra_terms(text)}
