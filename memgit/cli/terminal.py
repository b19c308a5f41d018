"""Printing and progress bars. All output passes through here, so that memory cannot drive the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

import click

from memgit.lazy import regex

T = TypeVar("T")

# Wider than markup's: a terminal also acts on the controls that count as white space, such as a return.
_CONTROLS = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MANY_ITEMS = 50
_MANY_BYTES = 5_000_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def styled(text: str, fg: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Return `text` with its control characters made harmless, then coloured."""
    harmless = text if text.isprintable() else _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))
    if fg or bold or dim:
        return click.style(harmless, fg=fg, bold=bold or None, dim=dim or None)
    return harmless


def say(text: str = "", fg: str | None = None, *, bold: bool = False, dim: bool = False) -> None:
    """Print a result on stdout."""
    click.echo(styled(text, fg, bold=bold, dim=dim))


def note(text: str, fg: str | None = None) -> None:
    """Print progress, a warning or an error on stderr."""
    click.echo(styled(text, fg), err=True)


def print_json(value: object) -> None:
    """Print `value` as one line of JSON, with control characters escaped."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    if not text.isprintable():
        text = re.sub(f"{_CONTROLS.pattern}|[\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)
    click.echo(text)


def progress(items: Sequence[T], label: str, size: int = 0) -> Iterable[T]:
    """Return `items`, with a progress bar if stderr is a terminal and they, or `size`, are many."""
    if max(len(items), size) < _MANY_ITEMS or not sys.stderr.isatty():
        return items

    def with_bar() -> Iterator[T]:
        with click.progressbar(items, label=label, file=sys.stderr) as bar:
            yield from bar

    return with_bar()


def byte_progress(total: int) -> AbstractContextManager[Callable[[int], object]]:
    return _meter(total, "Reading transcripts", is_long=total >= _MANY_BYTES)


def asking_progress(characters: int) -> AbstractContextManager[Callable[[int], object]]:
    return _meter(characters, "Asking the model", is_long=True)


@contextmanager
def _meter(total: int, label: str, *, is_long: bool) -> Iterator[Callable[[int], object]]:
    """Yield the function that advances a progress bar. It shows only for long work, and on a terminal."""
    hidden = not (is_long and sys.stderr.isatty())
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield bar.update
        bar.update(max(0, total - bar.pos))
