"""Finding credentials in text, so that memgit never copies one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memgit.language.secret_labels import labelled_values
from memgit.language.secret_lists import listed_passwords
from memgit.language.secret_tables import table_values
from memgit.language.secret_values import is_dummy_password, vendor_tokens
from memgit.patterns import regex

REDACTED = "[secret]"

_CODE_BLOCK = regex(r"(?ms)^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t]*+\1|\Z)")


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
        secrets = (Secret(*found) for found in search(text))
        yield from (secret for secret in secrets if not _is_an_example(secret, text))


def _is_an_example(secret: Secret, text: str) -> bool:
    """Whether it is a dummy password within code. One that a block holds alone is there to be copied."""
    if secret.kind != "password" or not is_dummy_password(text[secret.start : secret.end]):
        return False
    is_alone = not text[: secret.start].rpartition("\n")[2].strip()
    return not is_alone and any(b.start() < secret.start < b.end() for b in _CODE_BLOCK.finditer(text))
