"""The commands that programs run: `merge-file` for git, and `hook` and `mcp` for agents.

The other two import their code only when they are called, because `hook` runs before every prompt.
"""

import sys
from pathlib import Path

import click

from memgit.agents.hooks import EVENTS, WAIT_SECONDS, default_agent, format_reply, project_directory, run_hook
from memgit.cli.terminal import note, say

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _HookCommand(click.Command):
    """A command that exits 0 after a usage error. Exit code 2 would make the agent reject the prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            note(f"memgit hook: {error.format_message()} Correct the hook's command.")
            ctx.exit()


@click.command("merge-file")
@click.argument("base", type=_EXISTING_FILE)
@click.argument("ours", type=_EXISTING_FILE)
@click.argument("theirs", type=_EXISTING_FILE)
@click.argument("path")
def merge_file_command(base: Path, ours: Path, theirs: Path, path: str) -> None:
    """Merge three versions of a memory file (run by git).

    `memgit init --merge-driver` sets this up. PATH is the file's path in the repository. The result is
    written to OURS. If both sides rewrote one entry, OURS stays as it is and the exit code is 1.
    """
    from memgit.agents.sync.files import merge_file

    merge_file(base, ours, theirs, path)


@click.command(
    "hook", cls=_HookCommand, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.argument("event", default="", metavar="EVENT")
@click.option(
    "--agent",
    type=click.Choice(list(EVENTS)),
    help="The calling agent, if several use this name for an event.",
)
@click.option(
    "--plugin",
    is_flag=True,
    help="Say that a plugin is calling. If the agent's settings have the same hook, only one answers.",
)
@click.pass_obj
def hook_command(directory: Path, event: str, agent: str | None, plugin: bool) -> None:
    """Answer a hook event (run by an agent).

    EVENT is the agent's name for it, such as SessionStart or BeforeAgent. The event's JSON comes on stdin.
    The exit code is always 0.
    """
    if event not in WAIT_SECONDS:
        note(f"memgit hook: {event!r} is not one of {', '.join(WAIT_SECONDS)}. Correct the hook's command.")
        return
    agent = agent or default_agent(event)
    try:
        context, log = run_hook(event, directory, agent, in_plugin=plugin)
    except (OSError, ValueError) as error:
        context, log = "", f"memgit hook: {error}"
    if reply := format_reply(agent, event, context.rstrip()):
        say(reply)
    if log:
        note(log.rstrip())


@click.command("mcp")
@click.pass_obj
def mcp_command(directory: Path) -> None:
    """Serve memgit's tools over MCP (run by an agent).

    The server talks on stdin and stdout. `memgit init` registers it with the agent.
    """
    from memgit.agents.mcp_server import build_server

    build_server(project_directory(directory)).serve(sys.stdin.buffer, sys.stdout.buffer)
