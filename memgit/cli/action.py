"""`memgit action`: what action.yml runs. All that it prints is a workflow command with escaped text."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from memgit import markup
from memgit.check.finding import Finding, annotations
from memgit.cli.terminal import say
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.errors import MemgitError
from memgit.github.action import (
    add_summary,
    run_check,
    run_dream,
    run_review,
)
from memgit.github.publish import PublishOptions
from memgit.judge.models.command import CLIENTS, Command
from memgit.judge.models.settings import NO_AGENT, choose_brief_size, choose_budget, choose_model
from memgit.messages import warnings_shown_by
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
            options = PublishOptions(limit, dreamer=dreamer, sign_commits=sign_commits)
            published = run_dream(repository, options)
            for line in (*published.dream.notes, published.news):
                say(markup.annotation("notice", line, title="memgit"))
        elif mode == "review":
            _print_findings(run_review(repository).findings)
        else:
            report = run_check(repository, strict=strict)
            _print_findings(report.findings)
            if report.failures:
                click.get_current_context().exit(1)


def _print_findings(findings: Sequence[Finding]) -> None:
    for line in annotations(findings):
        say(line)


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
        add_summary(f"**memgit failed.** {markup.prose(str(error))}")
        click.get_current_context().exit(error.exit_code)
