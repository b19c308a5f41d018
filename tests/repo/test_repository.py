import os
import subprocess
import sys

import pytest

from memgit.errors import GitError
from memgit.repo.repository import Repository, run_with_gitpython
from tests.scratch import FAKE_TOKEN


@pytest.mark.parametrize("command", ["dream", "review", "status", "sync"])
def test_a_missing_git_is_explained(repo, tmp_path, command):
    done = subprocess.run(
        [sys.executable, "-m", "memgit", "-C", repo.root, command],
        env=os.environ | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (
        3,
        "error: git is not on the PATH. Install git 2.31 or later.\n",
    )


@pytest.mark.parametrize("user", [FAKE_TOKEN, f"ines:{FAKE_TOKEN}", f"ines@example.com:{FAKE_TOKEN}"])
def test_an_error_shows_an_address_without_its_credentials(repo, user):
    with pytest.raises(GitError, match=r"https://git\.example/notes") as failure:
        run_with_gitpython(Repository.open(repo.root), "merge", f"https://{user}@git.example/notes")
    assert FAKE_TOKEN not in str(failure.value)
