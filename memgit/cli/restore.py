"""The commands that take a decision back: `refusals` and `restore`."""

from pathlib import Path

import click

from memgit.agents.recovery import Recovered, recover
from memgit.cli.terminal import json_option, print_json, say
from memgit.dream.archive import list_archive, restore
from memgit.memory.refusals import list_refusals, withdraw_refusals
from memgit.messages import counted, one_line
from memgit.repo.repository import Repository


@click.command("refusals")
@click.option(
    "--withdraw", multiple=True, metavar="ID", help="Take back a refusal, by a change's id or a file's path."
)
@json_option
@click.pass_obj
def refusals_command(directory: Path, withdraw: tuple[str, ...], as_json: bool) -> None:
    """List what you refused in reviews, or take a refusal back.

    A dream does not propose a refused change again without newer evidence, and leaves a refused file alone.
    """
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


@click.command("restore")
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Show what is archived, with its ids.")
@click.option(
    "--from",
    "source",
    metavar="COMMIT",
    help="Restore from git instead: give files in place of ids, to bring back the entries "
    "that they have lost since COMMIT.",
)
@json_option
@click.pass_obj
def restore_command(
    directory: Path, ids: tuple[str, ...], only_list: bool, source: str | None, as_json: bool
) -> None:
    """Bring back entries that a dream archived.

    An ID is that of an entry, or of the change that removed it. This edits your files, for you to commit.
    No dream removes the entries again without newer evidence.
    """
    if only_list == bool(ids) or (only_list and source):
        raise click.UsageError("Give the ids to restore, or --list to see them.")
    repository = Repository.open(directory)
    if source:
        _print_recovered([recover(repository, source, path) for path in ids], as_json)
        return
    items = list_archive(repository) if only_list else restore(repository, ids)
    if as_json:
        print_json({"archived" if only_list else "restored": [item.as_json() for item in items]})
        return
    if not items:
        say("The archive is empty.")
    for item in items:
        lead = f"{item.day} {item.op} from" if only_list else "Restored to"
        say(f"[{next(iter(item.ids), item.change)}] {lead} {item.path}: {one_line(item.markdown, 80)}")


def _print_recovered(files: list[Recovered], as_json: bool) -> None:
    if as_json:
        print_json({"recovered": [file.as_json() for file in files]})
        return
    for file in files:
        say(f"Restored {counted(len(file.ids), 'entry', 'entries')} to {file.path}.")
