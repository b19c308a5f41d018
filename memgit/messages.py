"""Messages for users: showing warnings, and fitting text and numbers into a sentence."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_handlers: list[Callable[[str], None]] = []


def warn(message: str, *values: object) -> None:
    """Show a warning, filling the % fields of `message` with `values`.

    It goes to the `memgit` logger, unless it is given within `warnings_shown_by`.
    """
    text = message % values if values else message
    if _handlers:
        _handlers[-1](text)
    else:
        import logging  # It takes a twentieth of a warm recall's time.

        logging.getLogger("memgit").warning("%s", text)


@contextmanager
def warnings_shown_by(show: Callable[[str], None]) -> Iterator[None]:
    """Send each distinct warning within the block to `show`, once."""
    _handlers.append(cache(show))
    try:
        yield
    finally:
        _handlers.pop()


def one_line(text: str, limit: int | None = None) -> str:
    """Return `text` with single spaces for its white space, cut to `limit` characters."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, singular: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1 file" or "1,200 files"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def shortened_list(names: list[str], most: int = 5) -> str:
    """Return the last few names, joined by commas, and how many more there are."""
    more = len(names) - most
    return ", ".join(names[-most:]) + (f" and {more} more" if more > 0 else "")
