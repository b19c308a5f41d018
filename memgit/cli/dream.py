"""`memgit dream`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from memgit.cli.review import print_change
from memgit.cli.terminal import asking_progress, byte_progress, json_option, note, print_json, progress, say
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.dreamer.sharing import take_journal
from memgit.dream.input import DreamInput
from memgit.dream.plan import Proposer, plan_dream, write_brief
from memgit.dream.run import Dream, finish_dream
from memgit.judge.models.agent import CLIENTS
from memgit.judge.models.model import DEFAULT_SIZE, LONGEST_ANSWER
from memgit.judge.models.settings import NO_AGENT, choose_brief_size, choose_budget, choose_model
from memgit.memory.text import TextFile, UnreadableError
from memgit.messages import counted
from memgit.repo.repository import Repository
from memgit.sources.ingest import ingest

if TYPE_CHECKING:
    from memgit.github.publish import Published

_OPTIONS = (
    click.option(
        "--agent",
        type=click.Choice([*CLIENTS, NO_AGENT]),
        metavar="NAME",
        help=f"Ask this installed agent too: {', '.join(CLIENTS)}, or {NO_AGENT} for no model.",
    ),
    click.option("--model-url", metavar="URL", help="Ask the model at this OpenAI-compatible endpoint too."),
    click.option(
        "--model", metavar="NAME", help="The model's name. An endpoint's key goes in MEMGIT_MODEL_KEY."
    ),
    click.option(
        "--model-command", metavar="COMMAND", help="Ask a command that reads the brief on stdin too."
    ),
    click.option("--brief", is_flag=True, help="Only print the brief, for a model to answer."),
    click.option(
        "--proposals", type=click.File("rb"), help="Take a model's answer from this file, or - for stdin."
    ),
    click.option(
        "--brief-size", type=int, metavar="N", help=f"Most characters in a brief.  [default: {DEFAULT_SIZE}]"
    ),
    click.option(
        "--budget", type=int, metavar="N", help="Most characters to send a model, even with nothing new."
    ),
    click.option("--reread", is_flag=True, help="Forget what a model has read and judged."),
)


def _dreamer_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and gives `command` a `dreamer` and `brief` in their place."""

    @wraps(command)
    def with_dreamer(
        *args: Any,
        agent: str | None,
        model_url: str | None,
        model: str | None,
        model_command: str | None,
        proposals: IO[bytes] | None,
        brief_size: int | None,
        budget: int | None,
        reread: bool,
        **others: Any,
    ) -> None:
        names_a_model = model_url or model or model_command or agent in CLIENTS
        if sum(map(bool, (names_a_model, others["brief"], proposals))) > 1:
            raise click.UsageError("Give only one of a model, --brief and --proposals.")
        chosen = None
        if not (others["brief"] or proposals):
            repository = Repository.open(click.get_current_context().obj)
            chosen = choose_model(model_url, model, model_command, agent, repository)
        dreamer = Dreamer(
            model=chosen,
            answer=read_answer(proposals) if proposals else None,
            brief_size=choose_brief_size(brief_size),
            budget=choose_budget(budget),
            reread=reread,
            is_trial=bool(proposals and others["dry_run"]),
            meter=asking_progress,
        )
        command(*args, dreamer=dreamer, **others)

    decorated: Callable[..., None] = with_dreamer
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _print_brief(repository: Repository, dreamer: Dreamer, *, shared: bool, as_json: bool) -> None:
    """If `shared`, without what the pull request's dreams have read."""
    if shared:
        from memgit.github.client import connect  # A local dream need not wait for httpx.

        with connect(repository) as (remote, _):
            take_journal(remote)
    brief = write_brief(repository, dreamer)
    if as_json:
        print_json({"brief": brief.text, "unread": brief.unread, "has_more": brief.has_more})
        return
    say(brief.text.rstrip("\n"))
    if not brief.unread:
        note("A model has read all of this before. --reread starts again.")
    elif brief.has_more:
        note("More is waiting for the next brief; --brief-size takes more at once.")


def read_answer(file: IO[bytes]) -> str:
    """In whatever encoding the shell wrote it. What is not text is no answer."""
    try:
        return TextFile(file.read(LONGEST_ANSWER)).text
    except UnreadableError:
        return ""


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
@_dreamer_options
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
        _print_brief(repository, replace(dreamer, only_teaches=limit == 0), shared=pr, as_json=as_json)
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
        _print_dream(dream)


def _with_progress(inputs: DreamInput, proposers: Sequence[Proposer]) -> Iterable[Proposer]:
    return progress(proposers, "Dreaming", size=len(inputs.memory.documents))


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


def _print_dream(dream: Dream) -> None:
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
