"""Limits on input, far above real use. A file past one is skipped with a warning."""

from memgit.notices import warn

FILE_BYTES = 16_000_000
LINE_CHARACTERS = 100_000
NESTING = 32
FRONTMATTER_BYTES = 2_000_000
YAML_ALIASES = 20


class UnreadableError(ValueError):
    """A file cannot be read as memory. The message gives the cause and the remedy."""


def warn_skipped(path: str, cause: object) -> None:
    warn("Skipped %s: %s.", path, cause)
