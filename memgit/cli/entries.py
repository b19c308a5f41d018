"""The commands about single entries: `why`, `cite`, `remember`, `confirm` and `pin`.

`why` and `remember` import their code when they are called, so that `cite`, which agents run often, is quick.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from memgit.cli.terminal import json_option, print_json, say
from memgit.memory.records import EventType
from memgit.messages import one_line
from memgit.recall.citing import mark
from memgit.repo.repository import Repository

_PAST_TENSE = {"cite": "Cited", "confirm": "Confirmed", "pin": "Pinned", "unpin": "Unpinned"}
_ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.command("why")
@click.argument("entry_id", metavar="ID")
@click.option("--query", help="Score the entry for this query, instead of for its own text.")
@json_option
@click.pass_obj
def why_command(directory: Path, entry_id: str, query: str | None, as_json: bool) -> None:
    """Show an entry's history, and how recall scores it.

    ID is the id that `recall` prints in brackets.
    """
    from memgit.recall.explain import why

    explanation = why(Repository.open(directory), entry_id, query)
    if as_json:
        print_json(explanation.as_json())
    else:
        say(explanation.describe())


@click.command("cite")
@_ids_argument
@json_option
@click.pass_obj
def cite_command(directory: Path, ids: tuple[str, ...], as_json: bool) -> None:
    """Record that entries were used, so that they rank higher.

    An ID is the id that `recall` prints in brackets. The record counts at once. It is a file in
    .memgit/inbox/, which you commit like any other.
    """
    _mark(directory, "cite", ids, as_json)


@click.command("remember")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@json_option
@click.pass_obj
def remember_command(directory: Path, words: tuple[str, ...], as_json: bool) -> None:
    """Write a fact, rule or decision to today's log.

    The line is marked, so that the next dream proposes to add it to long-term memory.
    """
    from memgit.sources.remember import remember

    remembered = remember(Repository.open(directory), " ".join(words))
    if as_json:
        print_json(remembered.as_json())
    else:
        say(remembered.describe())


@click.command("confirm")
@_ids_argument
@json_option
@click.pass_obj
def confirm_command(directory: Path, ids: tuple[str, ...], as_json: bool) -> None:
    """Record that entries are still true, which resets their age.

    An ID is the id that `recall` prints in brackets. The record counts at once. It is a file in
    .memgit/inbox/, which you commit like any other.
    """
    _mark(directory, "confirm", ids, as_json)


@click.command("pin")
@_ids_argument
@click.option("--undo", is_flag=True, help="Unpin the entries.")
@json_option
@click.pass_obj
def pin_command(directory: Path, ids: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Keep entries from decaying, expiring or being pruned.

    An ID is the id that `recall` prints in brackets. The pin counts at once. It is a file in
    .memgit/inbox/, which you commit like any other.
    """
    _mark(directory, "unpin" if undo else "pin", ids, as_json)


def _mark(directory: Path, kind: EventType, ids: Sequence[str], as_json: bool) -> None:
    entries = mark(Repository.open(directory), kind, ids)
    if as_json:
        print_json({"ids": [entry.id for entry in entries]})
        return
    for entry in entries:
        say(f"{_PAST_TENSE[kind]} [{entry.id}] {one_line(entry.text, 80)}")
