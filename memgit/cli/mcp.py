"""`memgit mcp`."""

from pathlib import Path

import click

from memgit.agents.project import project_directory
from memgit.errors import InputError


@click.command("mcp")
@click.pass_obj
def command(directory: Path) -> None:
    """Serve recall, cite, remember and why to an MCP client, on stdin and stdout."""
    try:
        from memgit.agents.mcp_server import build_server
    except ImportError as error:
        raise InputError(
            f"The MCP server needs the `mcp` extra, with mcp 2.0 or later ({error}). "
            "In your clone of memgit, run: pip install '.[mcp]'"
        ) from None
    build_server(project_directory(directory)).run("stdio")
