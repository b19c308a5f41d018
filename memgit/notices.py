"""Warnings for users. They go to the `memgit` logger, unless a command shows them itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_shows: list[Callable[[str], None]] = []


def warn(message: str, *values: object) -> None:
    """`message` has a % field for each of `values`."""
    text = message % values if values else message
    if _shows:
        _shows[-1](text)
    else:
        import logging  # It takes a twentieth of a warm recall's time.

        logging.getLogger("memgit").warning("%s", text)


@contextmanager
def warnings_shown_by(show: Callable[[str], None]) -> Iterator[None]:
    """Each distinct warning goes to `show`, once."""
    _shows.append(cache(show))
    try:
        yield
    finally:
        _shows.pop()
