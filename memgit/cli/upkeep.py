"""The commands that a cron job runs: `ingest` and `sync`."""

from collections.abc import Sequence
from pathlib import Path

import click

from memgit.cli.terminal import byte_progress, json_option, note, print_json, say
from memgit.errors import InputError
from memgit.memory.layout import INBOX
from memgit.memory.records import Event
from memgit.messages import counted
from memgit.repo.repository import Repository
from memgit.sources.ingest import Ingested, ingest

_MOST_NAMED = 4


@click.command("ingest")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--dry-run", is_flag=True, help="Show exactly what would be written, and stop.")
@json_option
@click.pass_obj
def ingest_command(directory: Path, paths: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Collect citations and lasting statements from transcripts.

    A statement is a rule, decision or correction that you told the agent. A dream may add it to memory.

    A PATH is a transcript or a folder of them. Without one, it finds the agents' conversations in this
    repository. Reading a transcript again adds only what is new.
    """
    named = [directory / path for path in paths]
    ingested = ingest(Repository.open(directory), named, dry_run=dry_run, meter=byte_progress)
    if as_json:
        print_json(ingested.as_json())
    else:
        _print_ingested(ingested, dry_run)
    if not ingested.conversations and not paths:
        note("Found no conversation that was held in this repository. To read others, give their paths.")
    if ingested.unread:
        raise InputError("\n".join(ingested.unread))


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
    from memgit.agents.sync.run import sync  # It imports much that `ingest` need not wait for.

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


def _print_ingested(ingested: Ingested, dry_run: bool) -> None:
    _print_events(ingested.citations, INBOX, dry_run)
    _print_events(ingested.statements, INBOX if ingested.shared else ".git/memgit/statements", dry_run)
    counts = f"new citations: {len(ingested.citations)}, new statements: {len(ingested.statements)}"
    say(f"Conversations: {ingested.conversations}, {counts}.{' Nothing was written.' if dry_run else ''}")


def _print_events(events: Sequence[Event], folder: str, dry_run: bool) -> None:
    if dry_run:
        for event in events:
            say(f"{folder}/{event.key}.json", bold=True)
            say(f"  {event.as_bytes().decode().rstrip()}")
    elif events:
        say(f"Into {folder}/:", bold=True)
        for event in events:
            say(f"  {event.day}  {event.text or f'[{event.entry}] {event.count:+}'}")


def _describe_paths(paths: Sequence[str]) -> str:
    """Name the first few memory files, and count the rest."""
    named = [path for path in paths if not path.startswith(".memgit/")][:_MOST_NAMED]
    rest = len(paths) - len(named)
    if not named:
        return f"{counted(rest, 'file')} under .memgit/"
    return ", ".join(named) + (f" and {counted(rest, 'more file')}" if rest else "")
