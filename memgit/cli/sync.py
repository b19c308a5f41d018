"""`memgit sync`."""

from collections.abc import Sequence
from pathlib import Path

import click

from memgit.agents.sync.run import sync
from memgit.cli.terminal import json_option, print_json, say
from memgit.messages import counted
from memgit.repo.repository import Repository

_MOST_NAMED = 4


@click.command("sync")
@click.option(
    "--keep-both", is_flag=True, help="If both sides rewrote one entry, keep both instead of stopping."
)
@click.option("--allow-wipe", is_flag=True, help="Sync even if a file has lost most of its entries.")
@json_option
@click.pass_obj
def sync_command(directory: Path, keep_both: bool, allow_wipe: bool, as_json: bool) -> None:
    """Commit memory, merge what the remote has, and push.

    It commits and pushes memory and memgit's own files, and nothing else. Where both sides changed a
    file, it merges entry by entry. If it cannot, it leaves your files as they were.
    """
    synced = sync(Repository.open(directory), keep_both=keep_both, allow_wipe=allow_wipe)
    if as_json:
        print_json(synced.as_json())
        return
    if synced.committed:
        say(f"Committed {_describe_paths(synced.committed)}.")
    if synced.pulled:
        say(f"Pulled {_describe_paths(synced.pulled)}.")
    if synced.pushed:
        say(f"Pushed to {synced.upstream}.")
    if not (synced.committed or synced.pulled or synced.pushed):
        say("Nothing to sync.")
    if synced.held_back:
        say("Commits that change more than memory wait for your own `git push`.", dim=True)


def _describe_paths(paths: Sequence[str]) -> str:
    """Name the first few memory files, and count the rest."""
    named = [path for path in paths if not path.startswith(".memgit/")][:_MOST_NAMED]
    rest = len(paths) - len(named)
    if not named:
        return f"{counted(rest, 'file')} under .memgit/"
    return ", ".join(named) + (f" and {counted(rest, 'more file')}" if rest else "")
