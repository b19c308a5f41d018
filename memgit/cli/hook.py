"""`memgit hook`."""

from pathlib import Path

import click

from memgit.agents.hooks import EVENTS, WAIT_SECONDS, default_agent, format_reply, run_hook
from memgit.cli.terminal import note, say


class _NeverRefuses(click.Command):
    """A usage error would exit 2, which makes the agent reject the user's prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            note(f"memgit hook: {error.format_message()} Correct the hook's command.")
            ctx.exit()


@click.command(
    "hook", cls=_NeverRefuses, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.argument("event", default="", metavar="EVENT")
@click.option("--agent", type=click.Choice(list(EVENTS)), help="Whose hook it is, if EVENT does not tell.")
@click.option("--plugin", is_flag=True, help="A plugin calls. If the settings call too, only one answers.")
@click.pass_obj
def command(directory: Path, event: str, agent: str | None, plugin: bool) -> None:
    """Answer an agent's hook. Always exits 0.

    EVENT is the agent's name for it, such as SessionStart or BeforeAgent. Its JSON comes on stdin.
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
