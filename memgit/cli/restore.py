"""`memgit restore`."""

from pathlib import Path

import click

from memgit.agents.recovery import Recovered, recover
from memgit.cli.terminal import json_option, print_json, say
from memgit.dream.restore import list_archive, restore
from memgit.messages import counted, one_line
from memgit.repo.repository import Repository


@click.command("restore")
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Show what is archived.")
@click.option(
    "--from",
    "source",
    metavar="COMMIT",
    help="Take paths instead of ids, and bring back what they lost since.",
)
@json_option
@click.pass_obj
def command(
    directory: Path, ids: tuple[str, ...], only_list: bool, source: str | None, as_json: bool
) -> None:
    """Bring archived entries back, by an entry's id or a change's.

    This edits your files, for you to commit. No dream removes them again without newer evidence.
    """
    if only_list == bool(ids) or (only_list and source):
        raise click.UsageError("Give the ids to restore, or --list to see them.")
    repository = Repository.open(directory)
    if source:
        _report([recover(repository, source, path) for path in ids], as_json)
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


def _report(files: list[Recovered], as_json: bool) -> None:
    if as_json:
        print_json({"recovered": [file.as_json() for file in files]})
        return
    for file in files:
        say(f"Restored {counted(len(file.ids), 'entry', 'entries')} to {file.path}.")
