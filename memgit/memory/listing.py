"""Which memory files a snapshot has. A warm recall needs no more, and so imports no more."""

from functools import cached_property
from typing import TYPE_CHECKING

from memgit import __version__, clock
from memgit.memory.discovery import find_layout, follow_links, no_memory
from memgit.memory.layout import Layout
from memgit.memory.snapshot import Snapshot
from memgit.notices import warn
from memgit.phrases import some_of
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.memory.memory import Memory

_HISTORY_FORMAT = 6


class Listing:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.repository = snapshot, snapshot.repository
        self.today = clock.now().date()
        self.layout, versions = follow_links(snapshot, *find_layout(snapshot))
        self.config = self.layout.config
        paths = [path for path in sorted(versions) if self.layout.kind_of(path)]
        self.withheld = snapshot.withheld(paths)
        """The memory files that are left out because git stores them through a filter."""
        self.versions = {path: versions[path] for path in paths if path not in self.withheld}
        """Each memory file's version, which changes when its content does."""
        if self.withheld:
            warn(
                "Left out files under a git filter (%s), so as not to copy them as plain text: %s.",
                ", ".join(sorted(set(self.withheld.values()))),
                some_of([*self.withheld]),
            )

    def require_files(self) -> None:
        if not (self.versions or self.withheld):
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
