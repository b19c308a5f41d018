"""`memgit remember`."""

from pathlib import Path

import click

from memgit.cli.terminal import json_option, print_json, say
from memgit.repo.repository import Repository
from memgit.sources.remember import remember


@click.command("remember")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@json_option
@click.pass_obj
def command(directory: Path, words: tuple[str, ...], as_json: bool) -> None:
    """Add a marked line to today's log, for the next dream to promote."""
    remembered = remember(Repository.open(directory), " ".join(words))
    if as_json:
        print_json(remembered.as_json())
    else:
        say(remembered.describe())
