"""How often, and how soon, to try a server again."""

ATTEMPTS = 5


def backoff(attempt: int) -> float:
    """Seconds to wait after the `attempt`th failure."""
    return 2.0 ** (attempt - 1)
