"""`memgit pin`."""

from pathlib import Path

import click

from memgit.cli.marking import ids_argument, mark_and_print
from memgit.cli.terminal import json_option


@click.command("pin")
@ids_argument
@click.option("--undo", is_flag=True, help="Unpin them.")
@json_option
@click.pass_obj
def command(directory: Path, ids: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Keep entries from decaying, expiring or being pruned.

    This adds a file to .memgit/inbox/. It counts at once; commit it like any other.
    """
    mark_and_print(directory, "unpin" if undo else "pin", ids, as_json=as_json)
