"""Having GitHub sign the dream's commits. It does so for those that an app makes through its API."""

from contextlib import suppress

from memgit.errors import GitError
from memgit.github.client import GitHub
from memgit.github.transport import GitHubError
from memgit.notices import warn
from memgit.repo.objects import tree_of
from memgit.repo.remote import Remote
from memgit.repo.signing import sealed_commits


def signed_by_github(remote: Remote, github: GitHub, base: str, tip: str) -> str:
    """The same commits as GitHub made them, fetched.

    The files travel by git, under a ref that is no branch. So only each commit takes a request.
    """
    repository, ref = remote.repository, f"refs/memgit/signing/{tip}"
    remote.overwrite_ref(ref, tip)
    try:
        parent, is_verified = base, True
        for commit in sealed_commits(repository, base, tip):
            parent, is_verified = github.create_commit(commit.tree, parent, commit.message)
        github.move_ref(ref, parent)
        if remote.fetch_ref(ref) != parent or tree_of(repository, parent) != tree_of(repository, tip):
            raise GitHubError("GitHub's commits are not the dream's, so nothing was offered. Run this again.")
    finally:
        with suppress(GitError):
            remote.delete_ref(ref)
    if not is_verified:
        warn("GitHub did not sign the commits. It signs for a workflow's or an app's token, not a person's.")
    return parent
