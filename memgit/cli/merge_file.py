"""`memgit merge-file`."""

from pathlib import Path

import click

from memgit.agents.sync.files import merge_file

_VERSION = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("merge-file")
@click.argument("base", type=_VERSION)
@click.argument("ours", type=_VERSION)
@click.argument("theirs", type=_VERSION)
@click.argument("path")
def command(base: Path, ours: Path, theirs: Path, path: str) -> None:
    """Merge three versions of a memory file, as git's merge driver.

    PATH is the file's path in the repository. The result is written to OURS. If both sides rewrote one entry,
    OURS stays as it is and the exit code is 1.
    """
    merge_file(base, ours, theirs, path)
