import subprocess
import sys
from pathlib import Path

from benchmarks.generated import Writer, commits
from memgit.memory.document import Document

ROOT = Path(__file__).parents[2]


def test_the_made_up_memory_has_the_size_and_shape_that_the_docs_give():
    files = {path: text for _, written in commits(Writer(), 100) for path, text in written.items()}
    entries = [entry for path, text in files.items() for entry in Document(path, text.encode()).entries]
    logged = [entry for entry in entries if entry.path.startswith("memory/2025-")]

    assert len(files) == 102
    assert len(logged) == 55 * 43
    assert sum("/drafts/" in entry.path for entry in entries) == 40 * 43
    assert any(entry.parent for entry in logged)


def test_a_given_repository_is_measured_and_left_as_it_was(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "- The kiln is in the yard\n"})
    head = repo.git("rev-parse", "HEAD")

    command = [sys.executable, "-m", "benchmarks.large", repo.root]
    table = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout

    assert "| dream after one new log |" in table
    assert repo.git("rev-parse", "HEAD") == head
    assert not (repo.root / ".git/memgit").exists()
