"""One comment on a pull request, saying what it does to memory."""

from memgit import markup
from memgit.github.client import GitHub
from memgit.github.runner import PullEvent
from memgit.github.transport import ForbiddenError
from memgit.notices import warn
from memgit.repo.remote import Remote
from memgit.review.diff import Diff, diff
from memgit.review.markdown import as_markdown

MARKER = "<!-- memgit:review -->"


def review_pull(remote: Remote, github: GitHub, pull: PullEvent) -> Diff:
    """Compare the pull request with where it left its base, and comment if that concerns memory."""
    base = remote.fetch(pull.base_branch) or pull.base_branch
    result = diff(remote.deepen(pull.head_commit), f"{base}...{pull.head_commit}")
    try:
        # An earlier comment must not go on warning about what has since been put right.
        if result or github.own_comment(pull.number, MARKER):
            github.put_comment(pull.number, MARKER, as_markdown(result, markup.BODY_LIMIT - len(MARKER) - 1))
    except ForbiddenError:
        warn(
            "The token may not comment, so the review is only in this run's summary. "
            "That is usual for a fork; otherwise grant `pull-requests: write`."
        )
    return result
