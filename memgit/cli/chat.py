"""`memgit chat`."""

import sys
from pathlib import Path

import click

from memgit.agents.chat import SHELL, Chat
from memgit.cli.dream import read_answer
from memgit.cli.terminal import say
from memgit.repo.repository import Repository


@click.command("chat")
@click.option("--page", type=click.IntRange(1), metavar="N", help="Print this page.")
@click.option("--answer", "prompt", metavar="PROMPT", help="Take the answer to this prompt from stdin.")
@click.option("--stop", is_flag=True, help="Finish the dream with the answers so far.")
@click.option("--review", is_flag=True, help="Print what waits for the owner instead.")
@click.pass_obj
def command(directory: Path, page: int | None, prompt: str | None, stop: bool, review: bool) -> None:
    """Dream with the agent that runs this as the model.

    It prints a prompt, page by page, and says what to run next. Run it again to resume.
    """
    if review and (prompt or stop):
        raise click.UsageError("--review goes only with --page. `memgit review` records the owner's answers.")
    chat = Chat(Repository.open(directory), SHELL)
    if review:
        say(chat.review(page or 1))
    else:
        answer = read_answer(sys.stdin.buffer) if prompt else ""
        say(chat.dream(page=page or 0, prompt=prompt or "", answer=answer, stop=stop))
