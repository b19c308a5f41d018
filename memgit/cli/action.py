"""`memgit action`: what action.yml runs. All that it prints is a workflow command with escaped text."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import click

from memgit import markup
from memgit.check.command import check_repository
from memgit.check.finding import annotations
from memgit.cli.terminal import say
from memgit.diff.formats import as_markdown
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.errors import MemgitError
from memgit.github import action as runner
from memgit.github.action import review_pull
from memgit.github.client import connect
from memgit.github.publish import PublishOptions, publish_dream
from memgit.github.summaries import check_summary, dream_summary
from memgit.judge.models.agent import CLIENTS, Agent
from memgit.judge.models.command import Command
from memgit.judge.models.settings import NO_AGENT, choose_brief_size, choose_budget, choose_model
from memgit.messages import warnings_shown_by
from memgit.repo.remote import stored_headers_removed
from memgit.repo.repository import Repository


@click.command("action", hidden=True)
@click.option("--mode", envvar="INPUT_MODE", type=click.Choice(["dream", "review", "check"]), default="dream")
@click.option("--limit", envvar="INPUT_LIMIT", type=click.IntRange(0))
@click.option("--strict", envvar="INPUT_STRICT", type=bool, default=False)
@click.option("--sign-commits", envvar="INPUT_SIGN_COMMITS", type=bool, default=False)
@click.option("--agent", envvar="INPUT_AGENT", type=click.Choice([*CLIENTS, NO_AGENT]))
@click.option("--model-command", envvar="INPUT_MODEL_COMMAND")
@click.option("--model-url", envvar="MEMGIT_MODEL_URL")
@click.option("--brief-size", envvar="INPUT_BRIEF_SIZE", type=int)
@click.option("--budget", envvar="INPUT_BUDGET", type=int)
@click.option("--token-on-stdin", is_flag=True)
@click.pass_obj
def action_command(
    directory: Path,
    mode: str,
    limit: int | None,
    strict: bool,
    sign_commits: bool,
    agent: str | None,
    model_command: str | None,
    model_url: str | None,
    brief_size: int | None,
    budget: int | None,
    token_on_stdin: bool,
) -> None:
    """Run as the GitHub Action, whose inputs are the options."""
    if token_on_stdin:
        os.environ["GITHUB_TOKEN"] = sys.stdin.read().strip()
    with _annotated():
        repository = Repository.open(directory)
        if mode == "dream":
            model = choose_model(model_url, command=model_command, agent=agent)
            if isinstance(model, Command):
                model = replace(model, is_confined=True)
            dreamer = Dreamer(model, brief_size=choose_brief_size(brief_size), budget=choose_budget(budget))
            _dream(repository, PublishOptions(limit, dreamer=dreamer, sign_commits=sign_commits))
        elif mode == "review":
            _review(repository)
        else:
            _check(repository, strict)


def _dream(repository: Repository, wishes: PublishOptions) -> None:
    runs_a_program = isinstance(wishes.dreamer.model, Agent | Command)
    with stored_headers_removed(repository) if runs_a_program else nullcontext():
        published = publish_dream(repository, wishes)
    for line in published.dream.notes:
        say(markup.annotation("notice", line, title="memgit"))
    pull = published.pull
    runner.set_outputs(
        {
            "status": published.status,
            "changes": len(published.dream.changes),
            "pull-request-number": pull.number if pull else "",
            "pull-request-url": pull.url if pull else "",
        }
    )
    runner.add_summary(dream_summary(published))
    say(markup.annotation("notice", published.news, title="memgit"))


def _review(repository: Repository) -> None:
    pull = runner.pull_event()
    with connect(repository, for_event=True) as (remote, github):
        diff = review_pull(remote, github, pull)
    runner.set_outputs({"changes": len(diff.changes), "findings": len(diff.findings)})
    runner.add_summary(as_markdown(diff, runner.SUMMARY_LIMIT))
    for line in annotations(diff.findings):
        say(line)


def _check(repository: Repository, strict: bool) -> None:
    if repository.is_shallow:
        with connect(repository) as (remote, _):
            repository = remote.deepen()
    report = check_repository(repository, strict=strict, public=True)
    runner.set_outputs({"findings": len(report.findings)})
    runner.add_summary(check_summary(report))
    for line in annotations(report.findings):
        say(line)
    if report.failures:
        click.get_current_context().exit(1)


def _annotate(message: str) -> None:
    say(markup.annotation("warning", message, title="memgit"))


@contextmanager
def _annotated() -> Iterator[None]:
    """Show warnings and errors on the run's page. Printed raw, a file's name could act as a command."""
    try:
        with warnings_shown_by(_annotate):
            yield
    except MemgitError as error:
        say(markup.annotation("error", str(error), title="memgit"))
        runner.add_summary(f"**memgit failed.** {markup.prose(str(error))}")
        click.get_current_context().exit(error.exit_code)
