"""What every way of reaching a model has in common: its limits, its errors, and telling why it failed."""

import re
from collections.abc import Callable

from memgit.errors import ServiceError
from memgit.lazy import regex

Model = Callable[[str], str]
"""From a prompt to the answer. Raises ModelError. Of memgit's own, `str()` is a name that is safe to show."""

FIRST_BUDGET = 400_000
"""The most characters that a night sends, as the first one may."""
NIGHTLY_BUDGET = 60_000
"""The characters that each new log adds to a later night's budget."""
DEFAULT_SIZE = 120_000
"""The most characters in one brief. An audit finds more when it sees all the loaded files together."""
SMALLEST_SIZE = 6_000
TIMEOUT = 600
LONGEST_ANSWER = 1_000_000

_UNAVAILABLE = regex(
    r"(?i)api[ _-]?key|unauthori[sz]ed|authenticat|auth method|missing environment variable"
    r"|not (logged|signed) in|(log|sign) ?in again|run /login|(status|error|code)\W+40[1-3]\b"
    r"|quota|(usage|rate)[ _]limit|hit your \w* ?limit|credit balance"
    r"|econnrefused|enotfound|fetch failed|connection (error|refused|failed)|(unable to|could not) connect"
)


class ModelError(ServiceError):
    """The model gave no answer."""

    def __init__(self, message: str, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final
        """Whether another prompt tonight is pointless or costly, as after a refused key or a timeout."""


class TooLongError(ModelError):
    """The prompt or the answer did not fit, so a shorter prompt may succeed."""

    def __init__(self, message: str, *, fits: int | None = None) -> None:
        super().__init__(message)
        self.fits = fits
        """About how many characters a prompt may have, if that is known."""


def says_unavailable(complaint: str) -> bool:
    """Whether a failure's message blames the key, the login, the quota or the connection."""
    return bool(_UNAVAILABLE.search(complaint))


_TOO_LONG = regex(
    r"context[ _-](length|window|size|limit|overflow)|maximum (number of tokens|prompt|model length)"
    r"|(prompt|input|request|message|payload|entity|argument list)s? (is |was )?too (long|large)"
    r"|too many input tokens|(input|prompt) (token count|length)\b.{0,40}\bexceeds"
    r"|exceeds? (the )?(maximum|max|input|token)[\w ]{0,20}(length|limit|tokens)",
    re.IGNORECASE,
)
_WINDOW = regex(
    r"(?:context (?:length|size|window) (?:is |of |\()(?:only )?|n_ctx\W+|tokens > |tokens allowed \(?"
    r"|\b[Ll]imit )(\d{4,})"
)
# Scripts without spaces: Thai, Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Tokenizers split at least this finely: at spaces, in long numbers, and every few unspaced characters.
_PIECE = regex(rf"[{_UNSPACED}]{{1,4}}|\d{{1,3}}|[^\s\d{_UNSPACED}]+")
_SMALLEST_WINDOW = 256
"""A server that counts fewer tokens is not counting."""
_LONGEST_TOKEN = 5
"""Characters, on average over a text."""
_BYTES_A_TOKEN = 3.2
"""Usually."""
_PROMPTS_SHARE = 0.7
"""Of a window. The answer needs the rest."""


def says_too_long(complaint: str) -> bool:
    return bool(_TOO_LONG.search(complaint))


def window_named_in(complaint: str) -> int | None:
    found = _WINDOW.search(complaint)
    return int(found[1]) if found else None


def fewest_tokens(text: str) -> int:
    """A number of tokens that `text` exceeds for any model."""
    return min(len(_PIECE.findall(text)), len(text) // _LONGEST_TOKEN)


def fitting_size(prompt: str, window: int | None) -> int | None:
    """How many characters of a prompt like this one leave room for an answer in `window` tokens."""
    if not window:
        return None
    likely_tokens = max(len(prompt.encode(errors="replace")) / _BYTES_A_TOKEN, window)
    return int(len(prompt) * _PROMPTS_SHARE * window / likely_tokens)


def window_that_cut(counted: int, expected: int, *, is_ollama: bool) -> int | None:
    """The size of the window, if a server that `counted` a prompt's tokens has cut the prompt to fit.

    A deep cut leaves fewer tokens than `expected`. A slight one shows only by ending at a round number:
    Ollama keeps the whole window, one token less, or (from 0.30) half of it and two or three more.
    """
    if counted < _SMALLEST_WINDOW:
        return None
    for extra in (-1, 0, 2, 3):
        kept = counted - extra
        if kept.bit_count() == 1 or (is_ollama and not (kept % 1024 and kept % 1000)):
            return kept * 2 if extra > 0 else kept
    return counted if counted < expected else None
