"""What a heading or a parent item says of the entries under it."""

import re
from functools import lru_cache

from memgit.language import lexicon
from memgit.language.prose import without_markup
from memgit.language.terms import stems, topic_terms
from memgit.memory.identity import names_a_subject
from memgit.memory.kinds import is_status_heading
from memgit.patterns import regex

_STAMP = regex(
    r"\([^)]*\d[^)]*\)|\d{4}-\d\d-\d\d|~?\d\d?:\d\d(?: ?[AaPp][Mm])?(?: [A-Z]{2,4}\b)?|^\W*\d+[.)]\s"
)
_TITLE_OF_ALL = regex(r"(?i)(?:['’]s|term|agent|assistant) memory\b")
_TITLE_PROPER = regex(r"\W*(?:(?:open|future|possible|proposed|other) )?([\w ]+?)(?: \w)?\W*(?:$|[:(])")
_PASTED_CHAT = regex(r"Session: \d{4}-\d\d-\d\d \d\d:")  # OpenClaw's heading for one.


def without_stamp(title: str) -> str:
    """Without the date, time or number that it carries beside its subject."""
    return _STAMP.sub(" ", title)


@lru_cache(maxsize=1 << 12)
def subject_terms(title: str) -> frozenset[str]:
    """What it names. Empty for a title such as `Notes` or `Next steps`."""
    if not names_a_subject(title) or is_status_heading(title) or _TITLE_OF_ALL.search(title):
        return frozenset()
    words = re.findall(r"[\w'’-]+", re.sub(r"(?i)long term", "", without_stamp(title)))
    named = topic_terms(" ".join(word for word in words if word.lower() not in lexicon.GENERAL_WORDS))
    return named - stems(lexicon.KINDS_OF_SUBJECT) or named


@lru_cache(maxsize=1 << 12)
def is_aside(title: str) -> bool:
    """Whether nothing under it is claimed to be so now, as under `Ideas`."""
    proper = _TITLE_PROPER.match(without_markup(title[:80]).lower())
    return bool(proper and proper[1] in lexicon.ASIDE_HEADINGS) or bool(_PASTED_CHAT.match(title))
