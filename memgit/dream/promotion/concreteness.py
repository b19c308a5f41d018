"""Whether a line is about one thing that can be pointed at, as a platitude is not."""

import re

from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.lazy import regex

_COMMAND_OR_PATH = regex(r"`[^`]+`|(?<!\S)(?:--?|~?/)[a-z]|[A-Za-z]{2}[._][A-Za-z]{2}|\w/\w+/")
# A lone digit before a word only counts things, as in "2 mistakes".
_FIGURE = regex(r"\d[\d.:,]*\d|\d(?![\d ])\w|\d ?[%°]|[A-Za-z$€£]\d")
_NAME = regex(r"(?<=[\w,] )[A-Z]\w*[a-z]|[a-z][A-Z]|(?<=[a-z] )[A-Z]{2,5}s?\b|^[A-Z]{2,5} [a-z]")
_NAME_IN_UNSPACED_TEXT = regex(
    r"[\u3040-\u9fff] ?[A-Za-z]{2}|[A-Za-z]{2} ?[\u3040-\u9fff]|[\u30a1-\u30fc]{3}"
)
_STRESS = regex(r"\b[A-Z]{2,}\b")
_STRESSED_WORDS = lexicon.STOP_WORDS | lexicon.ABSOLUTES | lexicon.ORDERS
_OPENING_WORDS = 4
"""Enough to reach the subject of a statement, or the object of an order."""


def is_concrete(text: str) -> bool:
    """Whether it has a name, path, command or figure, or opens on a particular thing: "oil the belt"."""
    reading = Reading(text)
    calm = _STRESS.sub(_unstressed, reading.body)
    return bool(
        _COMMAND_OR_PATH.search(text)
        or any(pattern.search(calm) for pattern in (_FIGURE, _NAME, _NAME_IN_UNSPACED_TEXT))
        or any(word in lexicon.DEFINITE_ARTICLES for word in reading.words[:_OPENING_WORDS])
    )


def _unstressed(capitals: re.Match[str]) -> str:
    """`NOT` is no name, as `DNS` is."""
    word = capitals[0].lower()
    return word if word in _STRESSED_WORDS else capitals[0]
