"""`memgit init`."""

import sys
import textwrap
from pathlib import Path

import click

from memgit.agents.setup.detection import AGENTS
from memgit.agents.setup.plan import Setup, apply_setup, plan_setup
from memgit.cli.terminal import note, say
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository

_SHARING = """\
memgit keeps short statements from your conversations, such as "Never deploy on Fridays."
They stay on this machine, where only a local dream sees them. Shared, they are committed
and pushed, so that the nightly dream on GitHub sees them too, as does anyone who can read
the repository."""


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
@click.option("--share-statements", is_flag=True, help="Commit statements from transcripts, for the Action.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, as when there is no terminal.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and stop.")
@click.pass_obj
def command(
    directory: Path, phase: int, agents: tuple[str, ...], share_statements: bool, yes: bool, dry_run: bool
) -> None:
    """Connect this repository's agent to memgit.

    It only adds to files, so it is safe to run again.
    """
    memory = Memory(WorkingTree(Repository.open(directory)))
    asks = sys.stdin.isatty() and not (yes or dry_run)
    if asks and phase and not (share_statements or memory.config.share_statements):
        note(_SHARING)
        share_statements = click.confirm("Share statements?", default=False, err=True)
    setup = plan_setup(memory, phase=phase, agents=agents, share_statements=share_statements)
    say(f"Agent: {', '.join(setup.agents)}. Memory files: {len(memory.versions)}.", bold=True)
    _show_changes(setup)
    if not setup.changes:
        say("Nothing to add.")
    elif dry_run or (asks and not click.confirm("Write these?", default=True, err=True)):
        say("Nothing was written.")
    else:
        apply_setup(setup)
        say(f"Wrote {', '.join(change.path for change in setup.changes)}. Look them over and commit them.")
    _show_steps(setup)


def _show_changes(setup: Setup) -> None:
    for change in setup.changes:
        verb = "Create" if change.before is None else "Add to"
        say(f"\n{verb} {change.path}: {'; '.join(change.purposes)}", bold=True)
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
