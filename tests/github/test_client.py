import time

import pytest

from memgit.errors import InputError
from memgit.github.client import GitHub
from memgit.github.transport import GitHubError, NotFoundError, RateLimitError, Settings, UnavailableError
from tests.github.stand_in import NOT_FOUND, PERSON, TOKEN, Answer

MARKER = "<!-- marker -->"


@pytest.fixture
def client(site):
    with GitHub(Settings.from_environment("")) as client:
        yield client


def test_pulls_come_from_every_page_and_only_from_this_repository(site, client):
    site.github.largest_page = 2
    for repository in ("acme/notes", "acme/fork", "other/notes", "acme/notes", "acme/notes", "acme/notes"):
        site.github.add_pull("topic", repository=repository)
    site.github.add_pull("other-topic")

    assert [pull.number for pull in client.pulls_from("topic")] == [1, 4, 5, 6]


def test_pull_from_a_deleted_fork_is_left_out(site, client):
    pull = site.github.add_pull("topic")
    site.github.fail("GET /pulls", Answer(200, [{**pull, "head": {"ref": "topic", "repo": None}}]))
    assert client.pulls_from("topic") == []


def test_next_page_on_another_server_is_not_followed(site, client):
    elsewhere = site.github.api_url.replace("127.0.0.1", "localhost")
    site.github.fail(
        "GET /pulls", Answer(200, [], {"Link": f'<{elsewhere}/repositories/1/pulls>; rel="next"'})
    )
    with pytest.raises(GitHubError, match="another server"):
        client.pulls_from("topic")
    assert len(site.github.requests) == 1


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Answer(502, b"<html>Bad gateway</html>"), [1, 2]),
        (None, [1, 2]),
        (Answer(429, headers={"Retry-After": "7"}), [7, 7]),
        (Answer(403, headers={"Retry-After": "3"}), [3, 3]),
        (Answer(403, {"message": "You have exceeded a secondary rate limit."}), [60, 120]),
    ],
)
def test_passing_faults_are_waited_out(site, client, waits, answer, expected):
    site.github.fail("GET /pulls", answer, times=2)
    assert client.pulls_from("topic") == []
    assert waits == expected


def spent_until(seconds):
    return Answer(
        403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + seconds}
    )


def test_spent_allowance_is_waited_for_only_if_it_returns_soon(site, client, waits):
    site.github.fail("GET /pulls", spent_until(200))
    site.github.fail("GET /pulls", spent_until(3000))
    with pytest.raises(RateLimitError):
        client.pulls_from("topic")
    assert waits == [pytest.approx(200, abs=30)]


def test_retries_are_bounded(site, client, waits):
    site.github.fail("GET /pulls", Answer(503), times=99)
    with pytest.raises(UnavailableError, match="503"):
        client.pulls_from("topic")
    assert waits == [1, 2, 4, 8]


@pytest.mark.parametrize(
    ("answer", "error", "remedy"),
    [
        (Answer(401, {"message": f"Bad credentials: {TOKEN}"}), GitHubError, "GITHUB_TOKEN"),
        (NOT_FOUND, NotFoundError, "GITHUB_REPOSITORY"),
        (Answer(200, b"<html>Sign in</html>"), GitHubError, "GITHUB_API_URL"),
    ],
)
def test_lasting_faults_name_a_remedy_and_never_the_token(site, client, waits, answer, error, remedy):
    site.github.fail("GET /pulls", answer)
    with pytest.raises(error, match=remedy) as raised:
        client.pulls_from("topic")
    assert TOKEN not in f"{raised.value} {client.settings}"
    assert not waits


@pytest.mark.parametrize("user", [None, {"login": "token-owner", "type": "User"}])
def test_comment_is_updated_in_place_and_a_planted_one_is_ignored(site, client, user):
    site.github.user = user or site.github.user
    site.github.largest_page = 1
    site.github.add_comment(1, f"{MARKER}\nplanted", PERSON)
    for text in ("first", "second", "second"):
        client.put_comment(1, MARKER, text)

    assert [comment["body"] for comment in site.github.comments] == [
        f"{MARKER}\nplanted",
        f"{MARKER}\nsecond",
    ]
    assert len(site.github.writes) == 2


def test_comment_that_was_posted_despite_an_error_is_not_posted_again(site, client, waits):
    site.github.intercept("POST .*", lambda serve: serve() and Answer(502))
    client.put_comment(1, MARKER, "text")
    assert len(site.github.comments) == 1


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:acme/my.notes.git",
        "https://github.com/acme/my.notes",
        "ssh://git@github.com/acme/my.notes",
    ],
)
def test_remote_names_the_repository_on_a_laptop(monkeypatch, url):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    link = Settings.from_environment(url).permalink("abc", "memory/a (b).md", 3)
    assert link == "https://github.com/acme/my.notes/blob/abc/memory/a%20%28b%29.md?plain=1#L3"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GITHUB_TOKEN", ""),
        ("GITHUB_TOKEN", "two\nlines"),
        ("GITHUB_REPOSITORY", ""),
        ("GITHUB_REPOSITORY", "notes"),
        ("GITHUB_API_URL", "git.example"),
    ],
)
def test_bad_setting_is_named(site, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name):
        Settings.from_environment("https://git.example/acme/notes")
