"""The cues that a language gives, as regular expressions."""

import re
from dataclasses import dataclass

from memgit.lazy import regex

Pattern = re.Pattern[str]


@dataclass(frozen=True)
class Language:
    filler: Pattern
    """Opens a sentence and adds nothing: "Also," or "Oh, and"."""
    marker: Pattern
    """Says outright that the rest is to be kept: "Remember that". It is cut off."""
    reminder: Pattern
    """Marks an errand as often as a rule: "Remember to". It is cut off, and the rest needs `habit`."""
    habit: Pattern
    """Found in a sentence about what happens every time."""
    durable: Pattern
    """Starts a sentence that needs no marker."""
    passing: Pattern
    """Found in a sentence that is about the moment, or unsure."""
    dangling: Pattern
    """Found in a sentence that cannot be understood without the conversation."""


def any_of(*alternatives: str) -> Pattern:
    """One pattern for the alternatives, ignoring case. Without any, it matches nothing."""
    return regex("|".join(f"(?:{pattern})" for pattern in alternatives) or "(?!)", re.IGNORECASE)


def choice(listing: str) -> str:
    """A group that matches any of the comma-separated patterns."""
    return f"(?:{'|'.join(' '.join(pattern.split()) for pattern in listing.split(','))})"
