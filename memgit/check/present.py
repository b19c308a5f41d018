"""What a repository holds now, in the several ways that memory may name it."""

import os
import posixpath
import re
from functools import cached_property

from memgit.check.inspection import Inspection
from memgit.repo.changes import Uncommitted, tracked_paths


def page_name(path: str) -> str:
    """A file's name as wikilinks match it: without its folder, case or kind of separator."""
    return re.sub("[-_ ]+", "-", posixpath.basename(path).lower().removesuffix(".md"))


class Present:
    def __init__(self, inspection: Inspection) -> None:
        self._memory = inspection.memory
        self._on_disk = inspection.state is Uncommitted.WORKING_TREE
        # A sparse checkout has tracked files that are not on disk, and memory may be untracked.
        tracked = tracked_paths(self._memory.repository, inspection.state)
        self._files = set(tracked).difference(inspection.deleted).union(self._memory.versions)

    def has(self, path: str) -> bool:
        """Whether `path` is a file or a folder, or lies behind a symlink or in a submodule."""
        parts = path.split("/")
        if any("/".join(parts[:depth]) in self._files for depth in range(len(parts), 0, -1)):
            return True
        return path in self._folders or (
            self._on_disk and os.path.lexists(self._memory.repository.root / path)
        )

    def has_ending(self, ending: str) -> bool:
        """Whether the path of some file or folder ends so."""
        return f"/{posixpath.normpath(ending)}\0" in self._listing

    def has_page(self, name: str) -> bool:
        return page_name(name) in self._pages

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        level = self._files
        while level := {path.rpartition("/")[0] for path in level} - folders:
            folders |= level
        return folders

    @cached_property
    def _listing(self) -> str:
        return "\0".join([*self._files, *self._folders, ""])

    @cached_property
    def _pages(self) -> set[str]:
        titles = [document.frontmatter.field("name") for document in self._memory.documents.values()]
        return set(map(page_name, [*titles, *(path for path in self._files if path.endswith(".md"))]))
