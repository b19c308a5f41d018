"""`memgit doctor`."""

from itertools import groupby

import click

from memgit.agents.doctor import Diagnosis, diagnose
from memgit.agents.setup.detection import AGENTS
from memgit.cli.terminal import json_option, print_json, say
from memgit.messages import counted
from memgit.repo.repository import Repository

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command("doctor")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice([*AGENTS]),
    metavar="NAME",
    help="Check this agent, not those that are detected.",
)
@click.option("--offline", is_flag=True, help="Ask no model, and not GitHub.")
@json_option
@click.pass_context
def command(ctx: click.Context, agents: tuple[str, ...], offline: bool, as_json: bool) -> None:
    """Check that hooks fire, memory is loaded, the model answers and the workflow can run.

    It changes nothing, and exits 1 if it finds a problem. The model gets a test prompt with no memory in it.
    """
    diagnosis = diagnose(Repository.open(ctx.obj), agents, offline=offline)
    if as_json:
        print_json(diagnosis.as_json())
    else:
        _print(diagnosis)
    ctx.exit(1 if diagnosis.problems else 0)


def _print(diagnosis: Diagnosis) -> None:
    for agent, checks in groupby(diagnosis.checks, lambda check: check.agent):
        say(agent or "repository", bold=True)
        for check in checks:
            say(f"  {check.state:8}{check.name:9}{check.message}", _COLOURS.get(check.state))
            if check.remedy:
                say(f"{'':19}{check.remedy}", dim=True)
        say()
    problems = len(diagnosis.problems)
    say(f"{counted(problems, 'problem')}." if problems else "No problem found.", bold=True)
