import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.scratch import Scratch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

OUTSIDE_SETTINGS = (
    "GIT_",
    "GITHUB_",
    "GH_",
    "MEMGIT_",
    "CLAUDE",
    "CODEX_",
    "OPENCLAW_",
    "GEMINI_",
    "OPENAI_",
)


@pytest.fixture(autouse=True)
def sealed(tmp_path_factory, monkeypatch):
    """No test sees the developer's home, agents, git configuration or clock."""
    for name in list(os.environ):
        if name.startswith(OUTSIDE_SETTINGS) or name in ("NO_COLOR", "PRE_COMMIT", "XDG_CONFIG_HOME"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "false")
    monkeypatch.setenv("MEMGIT_NOW", "2026-03-01T12:00:00+00:00")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-03-01T12:00:00+00:00")


@pytest.fixture
def repo(tmp_path):
    return Scratch.init(tmp_path / "repo")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A folder for stand-ins. It is the whole PATH, with git, so that no real agent can run."""
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder
