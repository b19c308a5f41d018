import time

import pytest

from tests.github.site import MEMORY, Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    with Site.serving(tmp_path) as site:
        for name, value in site.github.environment.items():
            monkeypatch.setenv(name, value)
        yield site


@pytest.fixture
def rotting(site):
    """A site whose memory needs three changes by 2026-02-01."""
    site.push("2026-01-01", {"MEMORY.md": MEMORY, "scripts/deploy.sh": "true\n"})
    site.push("2026-01-31", {"README.md": "Notes\n"})
    return site


@pytest.fixture
def opened(rotting):
    assert rotting.dream("2026-02-01")["status"] == "opened"
    return rotting


@pytest.fixture
def waits(monkeypatch):
    """The seconds that memgit would have slept."""
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds
