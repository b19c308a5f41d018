"""`memgit mcp`."""

import sys
from pathlib import Path

import click

from memgit.agents.hooks import project_directory
from memgit.agents.mcp_server import build_server


@click.command("mcp")
@click.pass_obj
def command(directory: Path) -> None:
    """Serve memgit's tools to an MCP client, on stdin and stdout."""
    build_server(project_directory(directory)).serve(sys.stdin.buffer, sys.stdout.buffer)
