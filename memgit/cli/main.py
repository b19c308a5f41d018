"""The `memgit` command: finds a subcommand, and turns failures into messages and exit codes."""

import importlib
import os
from pathlib import Path
from typing import Any

import click

from memgit.cli.terminal import note
from memgit.errors import MemgitError, ServiceError, disk_remedy
from memgit.messages import warnings_shown_by
from memgit.version import __version__

# The commands of each module, in the order of `--help`. Command NAME is the function `NAME_command`.
_MODULES = {
    "recall": ("recall",),
    "entries": ("why", "cite", "remember", "confirm", "pin"),
    "dream": ("dream", "chat"),
    "review": ("review", "refusals", "restore"),
    "check": ("check", "diff"),
    "health": ("status", "tune"),
    "connect": ("init", "doctor"),
    "upkeep": ("ingest", "sync"),
    "plumbing": ("merge-file", "hook", "mcp"),
    "action": ("action",),
}
_MODULE_OF = {command: module for module, commands in _MODULES.items() for command in commands}
# The exit codes that a shell gives for these. Click would give 1, which means findings.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _LazyGroup(click.Group):
    """Imports a command's module only when it is used, because recall runs before every prompt."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        module = importlib.import_module(f"memgit.cli.{_MODULE_OF[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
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


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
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
    """Keep an AI agent's markdown memory true.

    Run it in the git repository that holds the memory. An entry is one list item, paragraph, table row or
    code block there. A dream is a set of proposed changes to the entries, for you to review.

    To begin, try `memgit status` or `memgit dream --dry-run`.
    """
    ctx.obj = directory
    if os.environ.get("NO_COLOR"):
        ctx.color = False
    ctx.with_resource(warnings_shown_by(lambda message: note(f"warning: {message}", fg="yellow")))
