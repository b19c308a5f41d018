"""What every way of reaching a model has in common: its limits, its errors, and telling why it failed."""

from collections.abc import Callable

from memgit.errors import ServiceError
from memgit.lazy import regex

Model = Callable[[str], str]
"""Answers a prompt, or raises ModelError. For memgit's own models, `str()` is a name that is safe to show."""

FIRST_BUDGET = 400_000
"""The most characters that a night sends, as the first one may."""
NIGHTLY_BUDGET = 60_000
"""The characters that each new log adds to a later night's budget."""
LARGEST_BRIEF = 120_000
"""The default for a brief's characters. An audit finds more when it sees all the loaded files together."""
SMALLEST_BRIEF = 6_000
TIMEOUT = 600
"""Seconds for one answer."""
LONGEST_ANSWER = 1_000_000
LONGEST_COMPLAINT = 300
"""The characters of a failure's message that an error quotes."""

_UNAVAILABLE = regex(
    r"(?i)api[ _-]?key|unauthori[sz]ed|authenticat|auth method|missing environment variable"
    r"|not (logged|signed) in|(log|sign) ?in again|run /login|(status|error|code)\W+40[1-3]\b"
    r"|quota|(usage|rate)[ _]limit|hit your \w* ?limit|credit balance"
    r"|econnrefused|enotfound|fetch failed|connection (error|refused|failed)|(unable to|could not) connect"
)
_TOO_LONG = regex(
    r"(?i)context[ _-](length|window|size|limit|overflow)|maximum (number of tokens|prompt|model length)"
    r"|(prompt|input|request|message|payload|entity|argument list)s? (is |was )?too (long|large)"
    r"|too many input tokens|(input|prompt) (token count|length)\b.{0,40}\bexceeds"
    r"|exceeds? (the )?(maximum|max|input|token)[\w ]{0,20}(length|limit|tokens)"
)
_WINDOW = regex(
    r"(?:context (?:length|size|window) (?:is |of |\()(?:only )?|n_ctx\W+|tokens > |tokens allowed \(?"
    r"|\b[Ll]imit )(\d{4,})"
)
_BYTES_PER_TOKEN = 3.2
"""For usual text."""
_PROMPTS_SHARE = 0.7
"""The share of a context window that a prompt may fill. The answer needs the rest."""


class ModelError(ServiceError):
    """The model gave no answer."""

    def __init__(self, message: str, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final
        """Whether another prompt tonight is pointless or costly, as after a refused key or a timeout."""


class NotStartedError(ModelError):
    """The model's program could not be run, so nothing was sent."""

    def __init__(self, message: str) -> None:
        super().__init__(message, is_final=True)


class TooLongError(ModelError):
    """The prompt or the answer did not fit, so a shorter prompt may succeed."""

    def __init__(self, message: str, *, fits: int | None = None) -> None:
        super().__init__(message)
        self.fits = fits
        """About how many characters a prompt may have, if that is known."""


def says_unavailable(complaint: str) -> bool:
    """Whether a failure's message blames the key, the login, the quota or the connection."""
    return bool(_UNAVAILABLE.search(complaint))


def says_too_long(complaint: str) -> bool:
    """Whether a failure's message blames the prompt's length."""
    return bool(_TOO_LONG.search(complaint))


def window_named_in(complaint: str) -> int | None:
    """The size of the context window, in tokens, if a failure's message gives it."""
    found = _WINDOW.search(complaint)
    return int(found[1]) if found else None


def fitting_size(prompt: str, window: int | None) -> int | None:
    """How many characters of a prompt like this one leave room for an answer in `window` tokens."""
    if not window:
        return None
    likely_tokens = max(len(prompt.encode(errors="replace")) / _BYTES_PER_TOKEN, window)
    return int(len(prompt) * _PROMPTS_SHARE * window / likely_tokens)
