"""Which memory files a snapshot has. A warm recall needs no more, and so imports no more."""

from functools import cached_property
from typing import TYPE_CHECKING

from memgit import __version__, clock
from memgit.memory.discovery import find_layout, follow_links, no_memory
from memgit.memory.layout import Layout
from memgit.memory.snapshot import Snapshot
from memgit.notices import warn
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.memory.memory import Memory

_HISTORY_FORMAT = 4


class Listing:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.repository = snapshot, snapshot.repository
        self.today = clock.now().date()
        self.layout, versions = follow_links(snapshot, *find_layout(snapshot))
        self.config = self.layout.config
        self.versions = {path: versions[path] for path in sorted(versions) if self.layout.kind_of(path)}
        """Each memory file's version, which changes when its content does."""

    def require_files(self) -> None:
        if not self.versions:
            raise no_memory(self.snapshot)

    @cached_property
    def memory(self) -> "Memory":
        from memgit.memory.memory import Memory

        return Memory(self.snapshot, self)


def history_signature(repository: Repository, layout: Layout) -> str:
    """All that a history depends on besides its commits and linked files."""
    boundary = (repository.common_dir / "shallow").read_text() if repository.is_shallow else ""
    return repr((__version__, _HISTORY_FORMAT, layout.roots, layout.symlinks, layout.config.paths, boundary))


def warn_if_shallow(repository: Repository) -> None:
    if repository.is_shallow:
        warn(
            "This clone is shallow, so entries look younger than they are. Run `git fetch --unshallow` "
            "(in a workflow, check out with `fetch-depth: 0`)."
        )
