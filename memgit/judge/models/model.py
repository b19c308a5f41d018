"""What every way of reaching a model has in common."""

from collections.abc import Callable

from memgit.errors import ServiceError

Model = Callable[[str], str]
"""From a prompt to the answer. Raises ModelError. Of memgit's own, `str()` is a name that is safe to show."""

DEFAULT_SIZE = 60_000
"""The most characters in one brief."""
SMALLEST_SIZE = 6_000
TIMEOUT = 600
LONGEST_ANSWER = 1_000_000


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
