import pytest

from tests.github.site import Site
from tests.release import stored


@pytest.fixture
def released(repo):
    """The repository that the release left."""
    return stored.unpack(repo)


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The same on GitHub, with the pull request that the release opened."""
    with Site.serving(tmp_path) as site:
        for name, value in site.github.environment.items():
            monkeypatch.setenv(name, value)
        yield stored.publish(site)
