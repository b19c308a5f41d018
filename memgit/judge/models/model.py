"""What every way of reaching a model has in common."""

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
