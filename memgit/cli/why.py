"""`memgit why`."""

from pathlib import Path

import click

from memgit.cli.terminal import json_option, print_json, say
from memgit.recall.explain import why
from memgit.repo.repository import Repository


@click.command("why")
@click.argument("entry_id", metavar="ID")
@click.option("--query", help="Give the relevance for this query, not for the entry's own text.")
@json_option
@click.pass_obj
def command(directory: Path, entry_id: str, query: str | None, as_json: bool) -> None:
    """Show an entry's history and each factor of its score."""
    explanation = why(Repository.open(directory), entry_id, query)
    if as_json:
        print_json(explanation.as_json())
    else:
        say(explanation.describe())
