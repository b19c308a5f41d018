"""The commands that dream: `dream`, and `chat`, in which the calling agent is the model."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from memgit.agents.chat import SHELL, Chat
from memgit.cli.review import print_change
from memgit.cli.terminal import asking_progress, byte_progress, json_option, note, print_json, progress, say
from memgit.dream.branch import Dream, finish_dream
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.input import DreamInput
from memgit.dream.plan import Proposer, plan_dream, write_brief
from memgit.judge.journal import Journal, pull_state
from memgit.judge.models import LARGEST_BRIEF, LONGEST_ANSWER, NIGHTLY_BUDGET
from memgit.judge.models.command import CLIENTS
from memgit.judge.models.settings import NO_AGENT, choose_brief_size, choose_budget, choose_model
from memgit.memory.text import TextFile, UnreadableError
from memgit.messages import counted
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
    help="Make up to N changes, the surest first (20 by default). If given, rules may promote more than five "
    "lines. With 0, only count citations and have the model write search questions for recall.",
)
@click.option("--transcripts", is_flag=True, help="Run `memgit ingest` first.")
@click.option(
    "--pr", is_flag=True, help="Dream on origin's branch instead, and open or update a GitHub pull request."
)
@click.option("--sign-commits", is_flag=True, help="With --pr, have GitHub make and sign the commits.")
@click.option(
    "--agent",
    type=click.Choice([*CLIENTS, NO_AGENT]),
    metavar="NAME",
    help=f"Use this installed agent as the model: {', '.join(CLIENTS)}. With {NO_AGENT}, use only rules.",
)
@click.option("--model-url", metavar="URL", help="Use the model at this OpenAI-compatible endpoint.")
@click.option(
    "--model",
    "model_name",
    metavar="NAME",
    help="The model's name, for --model-url or --agent. An endpoint's key goes in MEMGIT_MODEL_KEY.",
)
@click.option(
    "--model-command",
    metavar="COMMAND",
    help="Use this command as the model. It reads a prompt on stdin and prints the answer.",
)
@click.option("--brief", is_flag=True, help="Only print the brief: a prompt for you to give to any model.")
@click.option(
    "--proposals",
    type=click.File("rb"),
    help="Read the model's answer to --brief from this file (- is stdin).",
)
@click.option(
    "--brief-size",
    type=int,
    metavar="N",
    help=f"Limit a prompt to N characters ({LARGEST_BRIEF:,} by default; {NIGHTLY_BUDGET:,} for --brief).",
)
@click.option(
    "--budget",
    type=int,
    metavar="N",
    help="Send the model up to N characters in all, even if memory has nothing new.",
)
@click.option("--reread", is_flag=True, help="Forget what a model has read and judged, and start again.")
@json_option
@click.pass_obj
def dream_command(
    directory: Path,
    dry_run: bool,
    limit: int | None,
    transcripts: bool,
    pr: bool,
    sign_commits: bool,
    agent: str | None,
    model_url: str | None,
    model_name: str | None,
    model_command: str | None,
    brief: bool,
    proposals: IO[bytes] | None,
    brief_size: int | None,
    budget: int | None,
    reread: bool,
    as_json: bool,
) -> None:
    """Propose changes to memory, on the branch memgit/dream.

    A dream corrects outdated facts, merges duplicates, archives finished tasks and promotes lasting lines
    from logs. Rules alone find only the surest of these; a model finds many more.

    The branch is built from HEAD, and your files are not touched. Decide on it with `memgit review`.
    """
    names_a_model = model_url or model_name or model_command or agent in CLIENTS
    if sum(map(bool, (names_a_model, brief, proposals))) > 1:
        raise click.UsageError("Give only one of a model, --brief and --proposals.")
    if sign_commits and not pr:
        raise click.UsageError("--sign-commits needs --pr. To sign with your own key, set commit.gpgSign.")
    repository = Repository.open(directory)
    is_by_hand = brief or proposals
    dreamer = Dreamer(
        model=None if is_by_hand else choose_model(model_url, model_name, model_command, agent, repository),
        answer=_read_answer(proposals) if proposals else None,
        brief_size=choose_brief_size(brief_size),
        budget=choose_budget(budget),
        reread=reread,
        is_trial=bool(proposals and dry_run),
        meter=asking_progress,
    )
    if brief:
        _print_brief(repository, replace(dreamer, only_teaches=limit == 0), shared=pr, as_json=as_json)
        return
    statements = ingest(repository, dry_run=dry_run, meter=byte_progress).statements if transcripts else ()
    if pr:
        # A local dream need not wait for httpx to be imported.
        from memgit.github.publish import PublishOptions, publish_dream

        options = PublishOptions(
            limit, statements, dry_run=dry_run, dreamer=dreamer, sign_commits=sign_commits
        )
        _print_published(publish_dream(repository, options), dry_run, as_json)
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


@click.command("chat")
@click.option(
    "--page", type=click.IntRange(1), metavar="N", help="Print page N of the prompt, or of the review."
)
@click.option(
    "--answer", "prompt", metavar="PROMPT", help="Read the answer to the prompt of this name from stdin."
)
@click.option("--stop", is_flag=True, help="Finish the dream with the answers so far.")
@click.option("--review", is_flag=True, help="Print the changes that wait for review, instead of a prompt.")
@click.pass_obj
def chat_command(directory: Path, page: int | None, prompt: str | None, stop: bool, review: bool) -> None:
    """Dream inside an agent's chat, with that agent as the model.

    This command is for the agent to run. It prints a prompt, page by page, and says what to run next.
    Run it with no options to begin or resume.
    """
    if review and (prompt or stop):
        raise click.UsageError("--review goes only with --page. `memgit review` records the owner's answers.")
    chat = Chat(Repository.open(directory), SHELL)
    if review:
        say(chat.review(page or 1))
    else:
        answer = _read_answer(sys.stdin.buffer) if prompt else ""
        say(chat.dream(page=page or 0, prompt=prompt or "", answer=answer, stop=stop))


def _read_answer(file: IO[bytes]) -> str:
    """Read a model's answer, in whatever encoding the shell wrote it. Return "" if it is not text."""
    try:
        return TextFile(file.read(LONGEST_ANSWER)).text
    except UnreadableError:
        return ""


def _print_brief(repository: Repository, dreamer: Dreamer, *, shared: bool, as_json: bool) -> None:
    """Print the brief. If `shared`, it leaves out what the pull request's dreams have read already."""
    if shared:
        from memgit.github.client import connect  # A local dream need not wait for httpx.

        with connect(repository) as (remote, _):
            pull_state(remote, Journal)
    brief = write_brief(repository, dreamer)
    if as_json:
        print_json({"brief": brief.text, "unread": brief.unread, "has_more": brief.has_more})
        return
    say(brief.text.rstrip("\n"))
    if not brief.unread:
        note("A model has read all of this before. --reread starts again.")
    elif brief.has_more:
        note("More is waiting for the next brief; --brief-size takes more at once.")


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
