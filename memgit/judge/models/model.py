"""What every way of reaching a model has in common."""

from collections.abc import Callable

from memgit.errors import ServiceError

Model = Callable[[str], str]
"""From a brief to the answer. Raises ModelError."""

DEFAULT_SIZE = 60_000
"""The most characters in one brief."""
SMALLEST_SIZE = 6_000
TIMEOUT = 600
LONGEST_ANSWER = 1_000_000


class ModelError(ServiceError):
    """The model gave no answer."""
