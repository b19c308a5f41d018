"""`memgit init`."""

import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import click

from memgit.agents.setup.detection import AGENTS
from memgit.agents.setup.plan import Setup, apply_setup, plan_setup
from memgit.cli.terminal import note, say
from memgit.judge.models.agent import Agent
from memgit.judge.models.clients import CLIENTS
from memgit.judge.models.settings import NO_AGENT, save_agent, saved_agent
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository

_SHARING = """\
memgit keeps short statements from your conversations, such as "Never deploy on Fridays."
They stay on this machine, where only a local dream sees them. Shared, they are committed
and pushed, so that the nightly dream on GitHub sees them too, as does anyone who can read
the repository."""

_DREAMING = """\
Rules alone find few outdated facts. With your agent as its judge, `memgit dream` sends entries
from memory, logs and instruction files to the agent's model provider, on your plan or key.
The answer is kept in this clone's git config, as memgit.agent."""


@click.command("init")
@click.option(
    "--phase",
    type=click.IntRange(0, 1),
    default=1,
    show_default=True,
    help="0 adds only a reasoning discipline; 1 also citations, hooks, MCP, pre-commit and workflows.",
)
@click.option(
    "--agent", "agents", type=click.Choice(list(AGENTS)), multiple=True, help="Skip detection. Repeatable."
)
@click.option(
    "--dream-agent",
    type=click.Choice([*CLIENTS, NO_AGENT]),
    metavar="NAME",
    help=f"Let dreams in this clone send memory to {', '.join(CLIENTS)}, or {NO_AGENT}.",
)
@click.option("--share-statements", is_flag=True, help="Commit statements from transcripts, for the Action.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, as when there is no terminal.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and stop.")
@click.pass_obj
def command(
    directory: Path,
    phase: int,
    agents: tuple[str, ...],
    dream_agent: str | None,
    share_statements: bool,
    yes: bool,
    dry_run: bool,
) -> None:
    """Connect this repository's agent to memgit.

    It only adds to your files, so it is safe to run again.
    """
    memory = Memory(WorkingTree(Repository.open(directory)))
    asks = sys.stdin.isatty() and not (yes or dry_run)
    if asks and phase and not (share_statements or memory.config.share_statements):
        note(_SHARING)
        share_statements = click.confirm("Share statements?", default=False, err=True)
    setup = plan_setup(memory, phase=phase, agents=agents, share_statements=share_statements)
    say(f"Agent: {', '.join(setup.agents)}. Memory files: {len(memory.versions)}.", bold=True)
    _show_changes(setup)
    writes = not dry_run and (not (asks and setup.changes) or click.confirm("Write these?", True, err=True))
    if not setup.changes:
        say("Nothing to add.")
    elif not writes:
        say("Nothing was written.")
    else:
        apply_setup(setup)
        say(f"Wrote {', '.join(change.path for change in setup.changes)}. Look them over and commit them.")
    if writes and asks and phase and not (dream_agent or saved_agent(memory.repository)):
        dream_agent = _ask_for_agent(setup.agents)
    if writes and dream_agent:
        save_agent(memory.repository, dream_agent)
        judge = "no model" if dream_agent == NO_AGENT else dream_agent
        say(f"Dreams in this clone use {judge}. To change that: memgit init --dream-agent NAME")
    elif phase and not saved_agent(memory.repository):
        say("No model judges dreams here. To let your agent: memgit init --dream-agent NAME")
    _show_steps(setup)


def _ask_for_agent(agents: Sequence[str]) -> str | None:
    """None if no agent that works here has its client installed."""
    installed = [name for name in agents if name in CLIENTS and Agent(name).path]
    if not installed:
        return None
    note(f"\n{_DREAMING}")
    if len(installed) == 1:
        return installed[0] if click.confirm(f"Dream with {installed[0]}?", err=True) else NO_AGENT
    return str(click.prompt("Dream with", NO_AGENT, type=click.Choice([*installed, NO_AGENT]), err=True))


def _show_changes(setup: Setup) -> None:
    for change in setup.changes:
        verb = "Create" if change.before is None else "Add to" if change.added else "Replace"
        say(f"\n{verb} {change.path}: {'; '.join(change.purposes)}", bold=True)
        if change.added:
            say(textwrap.indent(change.added.rstrip(), "    "), "green")
    say()


def _show_steps(setup: Setup) -> None:
    if setup.next_steps:
        say("\nLeft for you:", bold=True)
    for number, step in enumerate(setup.next_steps, 1):
        sentence, *commands = step.split("\n")
        say(f"{number}. {sentence}")
        for line in commands:
            say(f"     {line}", "cyan")
