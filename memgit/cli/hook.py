"""`memgit hook`."""

from pathlib import Path

import click

from memgit.agents.hooks import PATIENCE, run_hook
from memgit.cli.terminal import note, say


class _NeverRefuses(click.Command):
    """A usage error would exit 2, which makes Claude Code reject the user's prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args in (["-h"], ["--help"]):
            return super().parse_args(ctx, args)
        return super().parse_args(ctx, ["--", *args[:1]])


@click.command("hook", cls=_NeverRefuses)
@click.argument("event", default="", metavar="EVENT")
@click.pass_obj
def command(directory: Path, event: str) -> None:
    """Answer a Claude Code hook. Always exits 0.

    EVENT is SessionStart, UserPromptSubmit, Stop or SessionEnd. Its JSON comes on stdin.
    """
    if event not in PATIENCE:
        note(f"memgit hook: {event!r} is not one of {', '.join(PATIENCE)}. Correct the hook's command.")
        return
    try:
        context, log = run_hook(event, directory)
        if context:
            say(context.rstrip())
    except (OSError, ValueError) as error:
        log = f"memgit hook: {error}"
    if log:
        note(log.rstrip())
