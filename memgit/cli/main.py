"""The `memgit` command: finds a subcommand, and turns failures into messages and exit codes."""

import importlib
import os
from pathlib import Path
from typing import Any

import click

from memgit.cli.terminal import note, print_warning
from memgit.errors import MemgitError, ServiceError, disk_remedy
from memgit.messages import warnings_shown_by
from memgit.version import __version__

# Each is `command` in the module of its name, imported on use: recall runs before every prompt.
COMMANDS = (
    "recall", "why", "cite", "remember", "confirm", "pin",
    "dream", "review", "chat", "refusals", "restore",
    "check", "diff", "status", "tune",
    "init", "doctor", "ingest", "sync", "merge-file", "hook", "mcp", "action",
)  # fmt: skip
# As a shell reports them. Click would give 1, which means findings.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"memgit.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MemgitError as error:
            note(f"error: {error}", fg="red")
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(_PIPE_CLOSED)
        except OSError as error:
            note(f"error: {error}. {disk_remedy(error)}", fg="red")
            ctx.exit(ServiceError.exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "directory",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="Run as if started in DIR.",
)
@click.version_option(__version__, message="memgit %(version)s")
@click.pass_context
def memgit(ctx: click.Context, directory: Path) -> None:
    """Keep an AI agent's markdown memory true."""
    ctx.obj = directory
    if os.environ.get("NO_COLOR"):
        ctx.color = False
    ctx.with_resource(warnings_shown_by(print_warning))
