"""`memgit ingest`."""

from collections.abc import Sequence
from pathlib import Path

import click

from memgit.cli.terminal import byte_progress, json_option, note, print_json, say
from memgit.errors import InputError
from memgit.memory.layout import INBOX
from memgit.memory.records import Event
from memgit.repo.repository import Repository
from memgit.sources.ingest import Ingested, ingest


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
        print_json(_as_json(ingested))
    else:
        _print_ingested(ingested, dry_run)
    if not ingested.conversations and not paths:
        note("Found no conversation that was held in this repository. To read others, give their paths.")
    if ingested.unread:
        raise InputError("\n".join(ingested.unread))


def _as_json(ingested: Ingested) -> dict[str, object]:
    return {
        "conversations": ingested.conversations,
        "citations": [{"id": e.entry, "count": e.count, "date": e.day} for e in ingested.citations],
        "statements": [{"text": e.text, "origin": e.origin, "date": e.day} for e in ingested.statements],
        "shared": ingested.shared,
    }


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
