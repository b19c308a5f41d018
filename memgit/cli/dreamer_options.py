"""The options by which `dream` gets a model."""

from collections.abc import Callable
from functools import wraps
from typing import IO, Any

import click

from memgit.cli.terminal import asking_progress, note, print_json, say
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.dreamer.sharing import take_journal
from memgit.dream.plan import write_brief
from memgit.judge.models.clients import CLIENTS
from memgit.judge.models.model import DEFAULT_SIZE, LONGEST_ANSWER
from memgit.judge.models.settings import NO_AGENT, choose_brief_size, choose_budget, choose_model
from memgit.memory.limits import UnreadableError
from memgit.memory.text import TextFile
from memgit.repo.repository import Repository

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


def dreamer_options(command: Callable[..., None]) -> Callable[..., None]:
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


def print_brief(repository: Repository, dreamer: Dreamer, *, shared: bool, as_json: bool) -> None:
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
