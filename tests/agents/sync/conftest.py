import pytest

from memgit.agents.sync import updating
from tests.agents.sync.clones import FILES, Clones


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    """Tests sync right after they write, and would otherwise wait for the writer every time."""
    monkeypatch.setattr(updating, "QUIET_SECONDS", 0)


@pytest.fixture
def clones(tmp_path):
    return Clones.holding(tmp_path, FILES)


@pytest.fixture
def agent(clones):
    return clones.agent
