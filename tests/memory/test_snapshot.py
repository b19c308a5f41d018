"""Every command sees the same files under the same names, whether or not the disk ignores case."""

import os
from pathlib import Path

import pytest

from memgit.memory.listing import Listing
from memgit.memory.snapshot import Revision, Staged, WorkingTree
from memgit.repo.repository import Repository

FACT = "- Releases are deployed from the harbour office.\n"


@pytest.fixture(params=["this disk", "a disk that ignores case"])
def disk(request, monkeypatch):
    """The second is imitated, by looking each name up as macOS and Windows do."""
    if request.param == "this disk":
        return

    def as_stored(path):
        found = Path()
        for part in Path(path).parts:
            names = os.listdir(found) if found.is_dir() else []
            found /= next((name for name in names if name.lower() == part.lower()), part)
        return found

    for name in ("lstat", "scandir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, real=real: real(as_stored(path)))


def listed(repo):
    repository = Repository.open(repo.root)
    return [[*Listing(snapshot(repository)).versions] for snapshot in (WorkingTree, Staged, Revision)]


@pytest.mark.parametrize("link", ["memory/Deploy.md", "Memory/deploy.md"])
def test_a_link_in_other_letters_does_not_load_its_file_twice(repo, disk, link):
    repo.commit("2026-03-01", {"MEMORY.md": f"- [Deploying]({link})\n", "memory/deploy.md": FACT})
    assert listed(repo) == [["MEMORY.md", "memory/deploy.md"]] * 3


@pytest.mark.parametrize("path", ["Memory/deploy.md", ".Claude/MEMORY/deploy.md", ".Claude/CLAUDE.md"])
def test_a_folder_in_other_letters_is_memory_under_its_own_name(repo, disk, path):
    repo.commit("2026-03-01", {path: FACT})
    assert listed(repo) == [[path]] * 3


def test_recall_and_check_see_the_folder_that_a_dream_edits(repo):
    repo.commit("2026-01-01", {"Memory/deploy.md": FACT * 2})
    assert [finding["path"] for finding in repo.json("check")["findings"]] == ["Memory/deploy.md"]
    assert repo.top("harbour office")["path"] == "Memory/deploy.md"
    assert [change["path"] for change in repo.dream()] == ["Memory/deploy.md"]
