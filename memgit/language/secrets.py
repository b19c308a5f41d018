"""Finding credentials in text, so that memgit never copies one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memgit.language.secret_labels import labelled_values
from memgit.language.secret_lists import listed_passwords
from memgit.language.secret_tables import table_values
from memgit.language.secret_values import vendor_tokens

REDACTED = "[secret]"


@dataclass(frozen=True, order=True)
class Secret:
    """Where a credential stands in a text. It does not hold the value."""

    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlaps."""
    secrets: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda found: found.start):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
        elif secret.end > secrets[-1].end:
            secrets[-1] = Secret(secrets[-1].start, secret.end, secrets[-1].kind)
    return secrets


def has_secret(text: str) -> bool:
    return any(_candidates(text))


def redact(text: str) -> str:
    """`text` with each credential replaced by `[secret]`, and as many lines as before."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        line_ends = re.findall(r"\r\n?|\n", text[secret.start : secret.end])
        pieces += [text[position : secret.start], REDACTED, *line_ends]
        position = secret.end
    return "".join([*pieces, text[position:]])


def _candidates(text: str) -> Iterator[Secret]:
    for search in (vendor_tokens, labelled_values, listed_passwords, table_values):
        yield from (Secret(*found) for found in search(text))
