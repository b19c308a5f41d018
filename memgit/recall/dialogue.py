"""Logs that are conversations. Most turns are small talk, and an answer often lacks its question's words."""

import re
from collections import Counter
from collections.abc import Sequence

PLAIN = 100
"""The weight of an entry that is no turn of a conversation, in percent."""

_SIGNS = (
    (r"[a-z] [A-Z][a-z]|\d|\"", 1.25),  # A name, a number or a title.
    (
        r"(?i)\b(?:yesterday|today|tomorrow|ago|recently"
        r"|(?:last|next|this) (?:week|month|year|night|\w+day))",
        1.2,
    ),
    (r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b", 1.1),
    (r"[?？]", 0.85),
)
_AFTER_A_QUESTION = 1.1


def is_dialogue(labels: Sequence[str]) -> bool:
    """Whether a few speakers take turns, going by each entry's label."""
    turns = [count for _, count in Counter(filter(None, labels)).most_common(3) if count >= 3]
    return len(turns) >= 2 and sum(turns) >= 0.8 * len(labels)


def turn_weights(turns: Sequence[str]) -> bytes:
    """How likely each turn is to tell a fact, in percent."""
    weights = []
    for previous, text in zip(["", *turns], turns, strict=False):
        weight = 0.85 * PLAIN * (_AFTER_A_QUESTION if "?" in previous else 1)
        for sign, factor in _SIGNS:
            weight *= factor if re.search(sign, text) else 1
        weights.append(round(weight))
    return bytes(weights)
