"""`memgit refusals`."""

from pathlib import Path

import click

from memgit.cli.terminal import json_option, print_json, say
from memgit.memory.refusals import list_refusals, withdraw_refusals
from memgit.messages import one_line
from memgit.repo.repository import Repository


@click.command("refusals")
@click.option("--withdraw", multiple=True, metavar="ID", help="Take back the refusal of this change or file.")
@json_option
@click.pass_obj
def command(directory: Path, withdraw: tuple[str, ...], as_json: bool) -> None:
    """List the changes and files that were refused, or take a refusal back."""
    repository = Repository.open(directory)
    refusals = withdraw_refusals(repository, withdraw) if withdraw else list_refusals(repository)
    if as_json:
        print_json({"refusals": [refusal.as_json() for refusal in refusals]})
        return
    if not refusals:
        say("Nothing has been refused.")
    for refusal in refusals:
        state = "withdrawn" if refusal.withdrawn else f"refused on {refusal.day}"
        say(f"{refusal.id} {refusal.op}, {state}: {one_line(refusal.summary, 80)}")
