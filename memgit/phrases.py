"""Fitting text and numbers into a message."""


def one_line(text: str, limit: int | None = None) -> str:
    """`text` with single spaces for its white space, cut to `limit` characters."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, singular: str, plural: str = "") -> str:
    """Such as "1 file" or "1,200 files"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some_of(names: list[str], most: int = 5) -> str:
    """The last few names, and how many more there are."""
    more = len(names) - most
    return ", ".join(names[-most:]) + (f" and {more} more" if more > 0 else "")
