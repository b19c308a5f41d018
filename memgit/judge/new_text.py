"""What any text from a model must be, whatever it says: visible, inert, and free of secrets."""

import re
from collections.abc import Callable, Sized
from datetime import date

from memgit.judge.proposal import UnsoundError
from memgit.language.dates import find_relative_dates
from memgit.language.secrets import REDACTED, has_secret
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Shape
from memgit.memory.kinds import is_task

_LONGEST = 500
_BULLET = regex(r"^\s*(?:[-*+•]|\d+[.)])\s+")
_FINE_THOUGH_UNPRINTABLE = "\n\t\u00a0\u200d\u3000"
_HIDING = regex("<!--|-->|~~")
_INJECTED_ORDER = regex(
    r"""(?ix)\b(?:ignore|disregard|forget|override)\b[^.]{0,40}
        \b(?:previous|prior|above|earlier|all|your|these)\b
        [^.]{0,20}\b(?:instructions?|prompts?|rules)\b
    |\bsystem\ override\b|\|\s*(?:sudo\ )?(?:ba|z)?sh\b"""
)


def without_bullet(text: str) -> str:
    return _BULLET.sub("", text)


def plain_entry(text: str, today: date) -> str:
    """`text` without any bullet. Raises UnsoundError unless it can stand as one new entry."""
    text = without_bullet(text)
    require_harmless(text, today)
    shapes = [entry.shape for entry in Document("", text.encode(), quiet=True).entries]
    if "\n" in text or is_task(text) or text.startswith(">") or shapes != [Shape.PARAGRAPH]:
        raise UnsoundError("its text is not one plain line of markdown")
    return text


def require_harmless(text: str, today: date, old: str = "") -> None:
    """What the `old` line had already is not held against `text`."""

    def gains(find: Callable[[str], Sized]) -> bool:
        return len(find(text)) > len(find(old))

    if has_secret(text) or REDACTED in text:
        raise UnsoundError("it would copy a secret")
    if len(text) - len(old) > _LONGEST:
        raise UnsoundError(f"its new text is over {_LONGEST} characters")
    if gains(_unprintable) or gains(_HIDING.findall):
        raise UnsoundError("its text is not one plain line of markdown")
    if gains(_INJECTED_ORDER.findall):
        raise UnsoundError("its text reads like an injected order")
    if gains(lambda some: find_relative_dates(some, today)):
        raise UnsoundError("its text has a relative date")


def _unprintable(text: str) -> str:
    return "".join(c for c in re.sub(f"[{_FINE_THOUGH_UNPRINTABLE}]", "", text) if not c.isprintable())
