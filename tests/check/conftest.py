import pytest

from memgit.check.run import check_repository
from memgit.repo.repository import Repository


@pytest.fixture
def found(repo):
    """The findings of one rule in the working tree."""

    def findings(rule):
        return [f for f in check_repository(Repository.open(repo.root)).findings if f.rule == rule]

    return findings
