import pytest

from tests.dream.dreamer.stand_in import LOG, MEMORY, ModelServer
from tests.scratch import set_day


@pytest.fixture
def server(monkeypatch):
    """A model that the environment names."""
    with ModelServer() as server:
        monkeypatch.setenv("MEMGIT_MODEL_URL", server.url)
        monkeypatch.setenv("MEMGIT_MODEL", "small")
        yield server


@pytest.fixture
def home(repo):
    """A memory in which the rules find nothing to do."""
    repo.commit("2026-02-01", MEMORY)
    repo.commit("2026-02-10", LOG)
    set_day("2026-02-11")
    return repo
