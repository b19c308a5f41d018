"""Signed commits: with the user's key, or by GitHub."""

import subprocess

import pytest

from tests.github.site import BRANCH
from tests.github.stand_in import PERSON, Answer
from tests.scratch import set_day


@pytest.fixture
def key(tmp_path, monkeypatch):
    """Every git in the test signs with a new SSH key, and trusts that key for the test's user alone."""
    key, trusted, config = tmp_path / "key", tmp_path / "trusted", tmp_path / "gitconfig"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    trusted.write_text(f"test@example.com {key.with_suffix('.pub').read_text()}")
    config.write_text(
        f"[commit]\ngpgSign = true\n[user]\nsigningKey = {key.as_posix()}\n"
        f'[gpg]\nformat = ssh\n[gpg "ssh"]\nallowedSignersFile = {trusted.as_posix()}\n'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    return key


def signatures(repo, span):
    """Each commit's state of signature, and its committer."""
    return set(repo.git("log", "--format=%G? %ce", span).splitlines())


def committers(site):
    return set(site.origin.git("log", "--format=%cn", f"main..{BRANCH}").splitlines())


def test_dream_and_review_sign_with_the_users_key(rotting, key):
    repo = rotting.laptop
    set_day("2026-02-01")
    for _ in range(2):
        repo.run("dream")
    assert signatures(repo, f"main..{BRANCH}") == {"G test@example.com"}

    repo.run("review", "--all")
    assert signatures(repo, "origin/main..main") == {"G test@example.com"}
    assert BRANCH not in repo.git("branch")


def test_sync_signs_too(rotting, key):
    before = rotting.github.tip("main")
    rotting.laptop.git("branch", "-q", "-u", "origin/main")
    rotting.laptop.run("remember", "The shed key is under the pot.")
    rotting.laptop.run("sync")
    assert signatures(rotting.origin, f"{before}..main") == {"G test@example.com"}


def test_a_key_that_cannot_sign_costs_a_warning(rotting, key):
    key.unlink()
    set_day("2026-02-01")
    assert rotting.laptop.run("dream").stderr.count("commit.gpgSign is set") == 1
    assert signatures(rotting.laptop, f"main..{BRANCH}") == {"N memgit@memgit.invalid"}


@pytest.mark.parametrize("by_github", [False, True])
def test_a_signed_branch_is_memgits_until_a_person_amends_it(rotting, request, by_github):
    flags = ["--sign-commits"] * by_github
    if not by_github:
        request.getfixturevalue("key")
    rotting.dream("2026-02-01", *flags)
    assert committers(rotting) == {"GitHub" if by_github else "Test"}
    assert rotting.dream("2026-02-02", *flags)["status"] == "unchanged"

    rotting.set_box("keyboard")
    assert rotting.dream("2026-02-03", *flags)["commit"] == rotting.github.tip(BRANCH)
    assert "keyboard" in rotting.memory()

    rotting.commit_to_dream({"README.md": "Our notes\n"}, "--amend", "--no-edit")
    assert rotting.dream("2026-02-04", *flags)["status"] == "paused"


def test_github_signs_an_open_branch_anew_and_no_ref_is_left(opened, monkeypatch):
    tree = opened.origin.git("rev-parse", f"{BRANCH}^{{tree}}")
    assert opened.action(monkeypatch, sign_commits="true")[1]["status"] == "updated"
    assert committers(opened) == {"GitHub"}
    assert opened.origin.git("rev-parse", f"{BRANCH}^{{tree}}") == tree
    assert opened.origin.git("for-each-ref", "refs/memgit/signing") == ""


def test_a_change_that_github_signed_can_be_undone(rotting):
    rotting.dream("2026-02-01", "--sign-commits")
    rotting.set_box("keyboard")
    rotting.squash_merge()
    assert [change["op"] for change in rotting.dream("2026-02-02")["changes"]] == ["undo"]


def test_a_persons_token_is_told_that_github_did_not_sign(rotting):
    rotting.github.user = PERSON
    set_day("2026-02-01")
    assert "GitHub did not sign" in rotting.checkout().run("dream", "--pr", "--sign-commits").stderr


def test_a_failure_while_signing_pushes_nothing(rotting, waits):
    rotting.github.fail("POST /git/commits", Answer(500), times=5)
    set_day("2026-02-01")
    rotting.checkout().run("dream", "--pr", "--sign-commits", exit_code=3)
    assert rotting.origin.git("for-each-ref", "--format=%(refname)") == "refs/heads/main\n"
