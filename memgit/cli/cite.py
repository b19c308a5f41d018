"""`memgit cite`."""

from pathlib import Path

import click

from memgit.cli.marking import ids_argument, mark_and_print
from memgit.cli.terminal import json_option


@click.command("cite")
@ids_argument
@json_option
@click.pass_obj
def command(directory: Path, ids: tuple[str, ...], as_json: bool) -> None:
    """Record that entries were used, which lifts them in recall.

    This adds a file to .memgit/inbox/. It counts at once; commit it like any other.
    """
    mark_and_print(directory, "cite", ids, as_json=as_json)
