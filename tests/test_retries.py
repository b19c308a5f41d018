"""The retry policy that the clients of GitHub, of a model and of a git remote share."""

import time

import pytest

from memgit.retries import Retries


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@pytest.mark.parametrize(
    ("status", "retry_after", "expected"),
    [
        (503, "", [1, 2, 4, 8]),
        (429, "", [1, 2, 4, 8]),
        (429, "soon", [1, 2, 4, 8]),
        (429, "7", [7, 7, 7, 7]),
        (503, "7", [7, 7, 7, 7]),
        (429, "301", []),
        (404, "7", []),
        (307, "", []),
    ],
)
def test_how_long_each_failure_is_waited_for(waits, status, retry_after, expected):
    retries = Retries("The server is busy")
    while retries.after_response(status, {"retry-after": retry_after}):
        pass
    assert waits == expected


def test_failures_of_all_kinds_count_against_one_limit(waits):
    retries = Retries("The server is busy")
    tried_again = [(retries.after_fault(), retries.after_response(502, {})) for _ in range(3)]
    assert tried_again == [(True, True), (True, True), (False, False)]


def test_a_write_that_may_have_taken_effect_is_not_repeated(waits):
    retries = Retries("The server is busy", repeatable=False)
    assert not retries.after_fault()
    assert not retries.after_response(502, {"retry-after": "1"})
    assert retries.after_response(429, {})
