"""The commands that connect agents to memgit: `init`, and `doctor`, which checks the connection."""

import sys
import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memgit.agents.setup.additions import parts_for
from memgit.agents.setup.detection import AGENTS, choose_agents, workspace_of
from memgit.agents.setup.own_memory import own_memory
from memgit.agents.setup.plan import Setup, adopt_own_memory, apply_setup, next_steps, plan_setup
from memgit.agents.setup.undo import apply_undo, data_kept, plan_undo
from memgit.agents.sync.files import has_driver, install_driver
from memgit.cli.terminal import json_option, note, print_json, say
from memgit.errors import InputError
from memgit.judge.models.command import CLIENTS, Agent
from memgit.judge.models.settings import NO_AGENT, save_agent, saved_agent
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.messages import counted, warn
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.agents.doctor import Diagnosis

_ABOUT_SHARING = """\
memgit keeps short statements from your conversations, such as "Never deploy on Fridays."
They stay on this machine, where only a local dream sees them. Shared, they are committed
and pushed, so that the nightly dream on GitHub sees them too, as does anyone who can read
the repository."""

_ABOUT_TOOLS = """
The agent asks before each use of a tool that you have not allowed. memgit's own tools recall,
cite, add to today's log and prepare a dream. Accepting a dream's changes always needs your yes."""

_ABOUT_MERGING = """
Two branches that both add to memory often conflict. With memgit as a merge driver,
git merges memory entry by entry. It takes lines in .gitattributes and this clone's git config."""

_ABOUT_OWN_NOTES = """
Any notes that {own.agent} takes by itself go to {own.folder}.
In the repository, recall finds them and dreams tend them, and anyone who can read it can read them."""

_ABOUT_DREAM_AGENT = """\
Rules alone find few outdated facts. With your agent as its judge, `memgit dream` sends entries
from memory, logs and instruction files to the agent's model provider, on your plan or key.
The answer is kept in this clone's git config, as memgit.agent."""

_STATE_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command("init")
@click.option(
    "--phase",
    type=click.IntRange(0, 1),
    default=1,
    metavar="0|1",
    help="0 adds only instructions on how far to trust memory. 1, the default, also adds citations, hooks, "
    "the MCP server, a pre-commit check and GitHub workflows.",
)
@click.option(
    "--agent",
    "agents",
    type=click.Choice(list(AGENTS)),
    multiple=True,
    metavar="NAME",
    help=f"Connect this agent instead of the detected ones: {', '.join(AGENTS)}. Repeatable.",
)
@click.option(
    "--dream-agent",
    type=click.Choice([*CLIENTS, NO_AGENT]),
    metavar="NAME",
    help=f"Use this agent as the model for dreams in this clone, which sends memory to its provider: "
    f"{', '.join(CLIENTS)}, or {NO_AGENT} for no model. It is also the agent that gets connected, unless "
    "--agent or the repository's files name another.",
)
@click.option(
    "--share-statements",
    is_flag=True,
    help="Commit the statements that `ingest` finds in transcripts, so that dreams on GitHub see them.",
)
@click.option(
    "--allow-tools/--no-allow-tools",
    default=None,
    help="Let the agent use memgit's own tools without asking you each time. On by default.",
)
@click.option(
    "--own-memory/--no-own-memory",
    "moves_notes",
    default=None,
    help="Copy Claude Code's or Gemini CLI's own notes into the repository, and have it keep them there.",
)
@click.option("--merge-driver", is_flag=True, help="Have git merge memory entry by entry in this clone.")
@click.option(
    "--undo", is_flag=True, help="Remove what init added, for all agents or those given by --agent."
)
@click.option("--yes", "-y", is_flag=True, help="Ask no questions, and take the defaults.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and stop.")
@click.pass_obj
def init_command(
    directory: Path,
    phase: int,
    agents: tuple[str, ...],
    dream_agent: str | None,
    share_statements: bool,
    allow_tools: bool | None,
    moves_notes: bool | None,
    merge_driver: bool,
    undo: bool,
    yes: bool,
    dry_run: bool,
) -> None:
    """Connect this repository's agent to memgit.

    It shows what it would add to the agent's settings and instructions, and in a terminal it asks before it
    writes. It only adds to your files, so it is safe to run again.
    """
    memory = Memory(WorkingTree(Repository.open(directory)))
    asks = sys.stdin.isatty() and not (yes or dry_run)
    if undo:
        if dream_agent or share_statements or allow_tools or moves_notes or merge_driver or not phase:
            raise click.UsageError("--undo goes only with --agent, --yes and --dry-run.")
        _undo(memory, agents, asks, dry_run)
        return
    judge_before = saved_agent(memory.repository)
    chosen = choose_agents(memory, agents, likely=dream_agent or judge_before)
    names = [agent.name for agent in chosen]
    if asks and phase:
        if not (share_statements or memory.config.share_statements):
            share_statements = _ask(_ABOUT_SHARING, "Share statements?", default=False)
        allow_tools = _ask_to_allow(memory, names) if allow_tools is None else allow_tools
        merge_driver = merge_driver or _ask_to_merge(memory)
    setup = plan_setup(
        memory,
        phase=phase,
        agents=names,
        share_statements=share_statements,
        allow_tools=allow_tools is not False,
        merge_driver=merge_driver,
    )
    say(f"Agent: {', '.join(names)}. Memory files: {len(memory.versions)}.", bold=True)
    writes = _confirm_and_write(memory, setup, asks, dry_run)
    adds_driver = merge_driver and not has_driver(memory.repository)
    if writes and merge_driver:
        install_driver(memory.repository)
    adds_notes = False
    if (writes or dry_run) and (moves_notes or (phase and moves_notes is None)):
        adds_notes = _move_own_notes(memory, names, is_wanted=bool(moves_notes), asks=asks, dry_run=dry_run)
    _choose_dream_agent(
        memory.repository, names, dream_agent if writes else None, asks and writes, bool(phase)
    )
    judge = dream_agent or saved_agent(memory.repository)
    if not (setup.changes or adds_driver or adds_notes or judge != judge_before):
        say("Nothing to add.")
    _print_steps([*next_steps(memory, chosen, judge)] if phase else [])


@click.command("doctor")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice([*AGENTS]),
    metavar="NAME",
    help="Check this agent instead of the detected ones. Repeatable.",
)
@click.option("--offline", is_flag=True, help="Do not contact the model or GitHub.")
@json_option
@click.pass_context
def doctor_command(ctx: click.Context, agents: tuple[str, ...], offline: bool, as_json: bool) -> None:
    """Check that your agent, model and nightly workflow all work.

    It checks that hooks fire, memory is loaded, the model answers and the GitHub workflow can run. It changes
    nothing, and exits 1 if it finds a problem. The model gets a test prompt with no memory in it.
    """
    from memgit.agents.doctor import diagnose  # It imports httpx, which `init` need not wait for.

    diagnosis = diagnose(Repository.open(ctx.obj), agents, offline=offline)
    if as_json:
        print_json(diagnosis.as_json())
    else:
        _print_diagnosis(diagnosis)
    ctx.exit(1 if diagnosis.problems else 0)


def _confirm_and_write(memory: Memory, setup: Setup, asks: bool, dry_run: bool) -> bool:
    """Show the changes, ask if need be, and write them. Return False if nothing may be written."""
    _print_changes(setup)
    if not setup.changes:
        return not dry_run
    if dry_run or (asks and not click.confirm("Write these?", default=True, err=True)):
        say("Nothing was written.")
        return False
    apply_setup(memory, setup)
    say(f"Wrote {', '.join(change.path for change in setup.changes)}. Look them over and commit them.")
    return True


def _undo(memory: Memory, agents: Sequence[str], asks: bool, dry_run: bool) -> None:
    plan = plan_undo(memory, agents)
    for change in plan.changes:
        verb = "Delete" if change.after is None else "Remove from"
        say(f"{verb} {change.path}: {'; '.join(change.purposes)}")
    for own in plan.own_memories:
        say(f"Give {own.agent} its usual folder back, with a copy of the notes in {own.place}/")
    for hook in plan.git_hooks:
        say(f"Uninstall pre-commit's hook {hook}, which fails without a config")
    has_work = bool(plan.changes or plan.own_memories)
    if dry_run or (asks and has_work and not click.confirm("Go ahead?", True, err=True)):
        say("Nothing was changed.")
        return
    apply_undo(memory, plan)
    say("Done. No memory was deleted." if has_work else "Nothing to remove.")
    if plan.is_complete:
        if kept := [*data_kept(Memory(WorkingTree(memory.repository)))]:
            say("\nKept, for you to delete if you wish:", bold=True)
            say("\n".join(f"  {line}" for line in kept))
        say("\nTo remove the program too: pipx uninstall memgit-autodream")
    _print_steps(plan.next_steps)


def _ask(explanation: str, question: str, *, default: bool) -> bool:
    note(explanation)
    return click.confirm(question, default=default, err=True)


def _ask_to_allow(memory: Memory, agents: Sequence[str]) -> bool:
    """Return whether to allow memgit's tools. Ask only if an agent lacks the permission."""
    parts = (part for agent in agents for part in parts_for(memory, agent))
    is_missing = any(part.name == "permissions" and not part.supplier for part in parts)
    return not is_missing or _ask(_ABOUT_TOOLS, "Allow them?", default=True)


def _ask_to_merge(memory: Memory) -> bool:
    """Return whether to set up the merge driver. Ask only if it is missing and there is memory for it."""
    agents_write = any(memory.layout.kind_of(path) != Kind.INSTRUCTION for path in memory.versions)
    is_missing = agents_write and not has_driver(memory.repository)
    return is_missing and _ask(_ABOUT_MERGING, "Set that up?", default=False)


def _move_own_notes(
    memory: Memory, agents: Sequence[str], *, is_wanted: bool, asks: bool, dry_run: bool
) -> bool:
    """Bring each agent's own notes into the repository, if the user wants that. Return whether any come.

    Without their word only an empty folder is linked, and git ignores it.
    """
    any_come = False
    for own in filter(None, (own_memory(workspace_of(memory.listing), agent) for agent in agents)):
        if own.is_inside and not (is_wanted and own.is_kept_from_git):
            continue
        if asks and not is_wanted:
            if not _ask(_ABOUT_OWN_NOTES.format(own=own), f"Bring them into {own.place}/?", default=False):
                continue
        elif not (is_wanted or own.can_move_unasked):
            continue
        if dry_run:
            say(f"{own.agent} would keep its own notes in {own.place}/.")
            any_come = True
            continue
        try:
            adopt_own_memory(memory, own, for_git=is_wanted or asks)
        except (InputError, OSError) as error:
            if is_wanted:
                raise
            warn("Left the notes of %s where they are. %s", own.agent, error)
            continue
        caution = "" if own.is_kept_from_git else " Read them before you commit them."
        say(f"{own.agent} now keeps its own notes in {own.place}/.{caution}")
        any_come = True
    return any_come


def _choose_dream_agent(
    repository: Repository, agents: Sequence[str], judge: str | None, asks: bool, phase: bool
) -> None:
    """Save the agent that dreams use as their model, after asking for one if there is none yet."""
    if asks and phase and not (judge or saved_agent(repository)):
        judge = _ask_for_agent(agents)
    if judge:
        save_agent(repository, judge)
        name = "no model" if judge == NO_AGENT else judge
        say(f"Dreams in this clone use {name}. To change that: memgit init --dream-agent NAME")
        if judge in CLIENTS and not Agent(judge).path:
            warn("%s is not on the PATH, so dreams have no model until you install it.", judge)
    elif phase and not saved_agent(repository):
        say("No model judges dreams here. To let your agent: memgit init --dream-agent NAME")


def _ask_for_agent(agents: Sequence[str]) -> str | None:
    """Ask which agent dreams may use. Return None without asking if none of `agents` is installed."""
    installed = [name for name in agents if name in CLIENTS and Agent(name).path]
    if not installed:
        return None
    note(f"\n{_ABOUT_DREAM_AGENT}")
    if len(installed) == 1:
        return installed[0] if click.confirm(f"Dream with {installed[0]}?", err=True) else NO_AGENT
    return str(click.prompt("Dream with", NO_AGENT, type=click.Choice([*installed, NO_AGENT]), err=True))


def _print_changes(setup: Setup) -> None:
    for change in setup.changes:
        verb = "Create" if change.before is None else "Add to" if change.added else "Replace"
        say(f"\n{verb} {change.path}: {'; '.join(change.purposes)}", bold=True)
        if change.added and not change.path.endswith("SKILL.md"):  # Skills run to pages.
            say(textwrap.indent(change.added.rstrip(), "    "), "green")
    say()


def _print_steps(steps: Sequence[str]) -> None:
    if steps:
        say("\nLeft for you:", bold=True)
    for number, step in enumerate(steps, 1):
        sentence, *commands = step.split("\n")
        say(f"{number}. {sentence}")
        for line in commands:
            say(f"     {line}", "cyan")


def _print_diagnosis(diagnosis: "Diagnosis") -> None:
    for agent, checks in groupby(diagnosis.checks, lambda check: check.agent):
        say(agent or "repository", bold=True)
        for check in checks:
            say(f"  {check.state:8}{check.name:9}{check.message}", _STATE_COLOURS.get(check.state))
            if check.remedy:
                say(f"{'':19}{check.remedy}", dim=True)
        say()
    problems = len(diagnosis.problems)
    say(f"{counted(problems, 'problem')}." if problems else "No problem found.", bold=True)
