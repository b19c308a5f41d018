"""`memgit mcp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from memgit.agents.project import project_directory
from memgit.errors import InputError


@click.command("mcp")
@click.pass_obj
def command(directory: Path) -> None:
    """Serve recall, cite, remember and why to an MCP client, on stdin and stdout."""
    if not find_spec("mcp"):
        raise InputError(
            "The MCP server needs the `mcp` extra. In your clone of memgit, run: pip install '.[mcp]'"
        )
    from memgit.agents.mcp_server import build_server

    build_server(project_directory(directory)).run("stdio")
