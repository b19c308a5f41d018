import time

import pytest

from tests.github.site import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    with Site.serving(tmp_path) as site:
        for name, value in site.github.environment.items():
            monkeypatch.setenv(name, value)
        yield site


@pytest.fixture
def waits(monkeypatch):
    """The seconds that memgit would have slept."""
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds
