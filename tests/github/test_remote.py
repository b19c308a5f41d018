import pytest

from memgit.errors import GitError, InputError
from memgit.repo.remote import BranchMovedError, Remote
from memgit.repo.repository import Repository
from tests.github.stand_in import TOKEN, Answer


@pytest.fixture
def commits(site):
    return [site.push(f"2026-01-0{day}", {"MEMORY.md": f"- Day {day}\n"}) for day in (1, 2, 3)]


def remote_of(clone):
    return Remote.of(Repository.open(clone.root))


def over_http(site):
    clone = site.checkout()
    clone.git("remote", "set-url", "origin", site.github.clone_url)
    return clone


def test_deepen_completes_a_shallow_clone(site, commits):
    clone = site.checkout()
    assert not remote_of(clone).deepen().is_shallow
    assert clone.git("rev-list", "--reverse", "HEAD").split() == commits


def test_fetch_brings_a_branch_that_the_clone_does_not_track(site, commits):
    remote = remote_of(site.checkout())
    site.origin.git("branch", "topic", commits[0])
    site.origin.git("branch", "other/refs/heads/gone", commits[0])

    assert remote.fetch("topic") == commits[0]
    assert remote.fetch("gone") is None
    assert remote.default_branch() == "main"


def test_push_replaces_only_what_it_expected(site, commits):
    remote = remote_of(site.laptop)
    remote.push(commits[2], "topic", expected=None)
    for stale in (None, commits[1]):
        with pytest.raises(BranchMovedError):
            remote.push(commits[0], "topic", expected=stale)
    assert site.github.tip("topic") == commits[2]

    remote.push(commits[0], "topic", expected=commits[2])
    assert site.github.tip("topic") == commits[0]


def test_token_replaces_a_persisted_one_and_is_not_stored(site, commits):
    clone = over_http(site)
    clone.git("config", f"http.{site.github.url}/.extraheader", "AUTHORIZATION: basic b2xk")
    config = clone.read(".git/config")

    remote_of(clone).with_token(site.github.url, TOKEN).push(commits[2], "topic", expected=None)

    assert site.github.tip("topic") == commits[2]
    assert clone.read(".git/config") == config


def test_token_is_not_sent_to_another_server(site, commits):
    remote = remote_of(over_http(site)).with_token("https://git.example", TOKEN)
    with pytest.raises(GitError, match="could not read Username"):
        remote.fetch("main")


def test_push_without_permission_names_it(site, commits):
    site.github.read_only = True
    with pytest.raises(GitError, match="contents: write"):
        remote_of(over_http(site)).with_token(site.github.url, TOKEN).push(commits[2], "topic", None)


def test_missing_origin_is_explained(repo):
    with pytest.raises(InputError, match="git remote add origin"):
        remote_of(repo)


@pytest.mark.parametrize("step", ["GET /info/refs", "POST /git-upload-pack", "POST /git-receive-pack"])
@pytest.mark.parametrize("answer", [Answer(502, b"Bad gateway"), None], ids=["502", "hang-up"])
def test_git_tries_again_when_the_server_fails(site, commits, waits, step, answer):
    remote = remote_of(over_http(site)).with_token(site.github.url, TOKEN)
    site.github.fail(step, answer, times=3)
    remote.push(remote.fetch("main"), "topic", expected=None)
    assert site.github.tip("topic") == commits[2]
    assert 1 in waits


def test_push_that_arrived_despite_an_error_is_no_failure(site, commits, waits):
    site.github.intercept("POST /git-receive-pack", lambda serve: serve() and Answer(502, b""))
    remote_of(over_http(site)).with_token(site.github.url, TOKEN).push(commits[2], "topic", expected=None)
    assert site.github.tip("topic") == commits[2]


def test_server_that_keeps_failing_is_blamed_and_not_the_token(site, commits, waits):
    site.github.fail("POST /git-receive-pack", Answer(502, b""), times=5)
    with pytest.raises(GitError, match="try again later") as raised:
        remote_of(over_http(site)).with_token(site.github.url, TOKEN).push(commits[2], "topic", None)
    assert "token" not in str(raised.value)
    assert [wait for wait in waits if wait >= 1] == [1, 2, 4, 8]
