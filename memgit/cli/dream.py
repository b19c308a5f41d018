"""`memgit dream`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memgit.cli.changes import print_change
from memgit.cli.dreamer_options import dreamer_options, print_brief
from memgit.cli.terminal import byte_progress, json_option, note, print_json, progress, say
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.night import Night
from memgit.dream.plan import Proposer, plan_dream
from memgit.dream.run import Dream, finish_dream
from memgit.phrases import counted
from memgit.repo.repository import Repository
from memgit.sources.ingest import ingest

if TYPE_CHECKING:
    from memgit.github.publish import Published


@click.command("dream")
@click.option("--dry-run", is_flag=True, help="Show the changes, and write nothing.")
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help="Most changes, the surest first. It lifts the cap of five promotions. "
    "With 0, it only counts citations and teaches recall.  [default: 20]",
)
@click.option("--transcripts", is_flag=True, help="First ingest this repository's transcripts.")
@click.option("--pr", is_flag=True, help="Dream on origin's branch, and keep one pull request on GitHub.")
@click.option("--sign-commits", is_flag=True, help="With --pr, have GitHub make and sign the commits.")
@dreamer_options
@json_option
@click.pass_obj
def command(
    directory: Path,
    dry_run: bool,
    limit: int | None,
    transcripts: bool,
    pr: bool,
    sign_commits: bool,
    dreamer: Dreamer,
    brief: bool,
    as_json: bool,
) -> None:
    """Propose changes to memory on the branch memgit/dream.

    The branch is built from HEAD. Your files and the index are not touched.
    """
    if sign_commits and not pr:
        raise click.UsageError("--sign-commits needs --pr. To sign with your own key, set commit.gpgSign.")
    repository = Repository.open(directory)
    if brief:
        print_brief(repository, replace(dreamer, only_teaches=limit == 0), shared=pr, as_json=as_json)
        return
    statements = ingest(repository, dry_run=dry_run, meter=byte_progress).statements if transcripts else ()
    if pr:
        from memgit.github.publish import (
            PublishOptions,
            publish_dream,  # A local dream need not wait for httpx.
        )

        wishes = PublishOptions(
            limit, statements, dry_run=dry_run, dreamer=dreamer, sign_commits=sign_commits
        )
        _print_published(publish_dream(repository, wishes), dry_run, as_json)
        return
    plan = plan_dream(
        repository,
        limit=limit,
        statements=statements,
        dreamer=dreamer,
        watch=_with_progress,
        watch_reading=partial(progress, label="Reading"),
    )
    dream = finish_dream(plan, dry_run=dry_run)
    _print_notes(dream)
    if as_json:
        print_json(dream.as_json())
    else:
        _print(dream)


def _with_progress(night: Night, proposers: Sequence[Proposer]) -> Iterable[Proposer]:
    return progress(proposers, "Dreaming", size=len(night.memory.documents))


def _print_published(published: "Published", dry_run: bool, as_json: bool) -> None:
    _print_notes(published.dream)
    if as_json:
        print_json(published.as_json())
        return
    if dry_run:
        for change in (*published.dream.changes, *published.dream.suggestions):
            print_change(change)
    say(published.news, bold=True)


def _print_notes(dream: Dream) -> None:
    for line in dream.notes:
        note(line)


def _print(dream: Dream) -> None:
    for change in (*dream.changes, *dream.suggestions):
        print_change(change)
    count = counted(len(dream.changes), "change")
    if not dream.changes:
        is_unsettled = dream.suggestions or (dream.sent and dream.sent.failed)
        say("No change was made." if is_unsettled else "Nothing to change.")
    elif dream.commit:
        say(f"{count} on branch {dream.branch}. Your files are as they were.", bold=True)
        say(f"Next: `memgit review` to decide on each, or `git merge {dream.branch}` to take them all.")
    else:
        say(f"{count}; nothing was written. Run without --dry-run to put them on a branch.", bold=True)
    if dream.has_more:
        say("More are waiting for the next dream; --limit takes more at once.")
    if dream.suggestions:
        suggestions = counted(len(dream.suggestions), "suggestion")
        say(f"{suggestions}, not made: `memgit review` asks about each.", bold=True)
    if waiting := dream.waiting_suggestions:
        other = "other " if dream.suggestions else ""
        say(f"{counted(waiting, f'{other}suggestion waits', f'{other}suggestions wait')} in `memgit review`.")
