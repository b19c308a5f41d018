"""What `cite`, `confirm` and `pin` share."""

from collections.abc import Sequence
from pathlib import Path

import click

from memgit.cli.terminal import print_json, say
from memgit.memory.records import EventType
from memgit.messages import one_line
from memgit.recall.citing import mark
from memgit.repo.repository import Repository

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)

_DONE = {"cite": "Cited", "confirm": "Confirmed", "pin": "Pinned", "unpin": "Unpinned"}


def mark_and_print(directory: Path, kind: EventType, ids: Sequence[str], *, as_json: bool) -> None:
    entries = mark(Repository.open(directory), kind, ids)
    if as_json:
        print_json({"ids": [entry.id for entry in entries]})
        return
    for entry in entries:
        say(f"{_DONE[kind]} [{entry.id}] {one_line(entry.text, 80)}")
