"""A plan as commits: one for each kind of change, with the evidence in its message."""

from collections.abc import Sequence
from itertools import groupby

from memgit.dream.change import OPS, Change
from memgit.dream.plan import Plan
from memgit.markup import defused
from memgit.memory.refusals import Refusal
from memgit.messages import one_line
from memgit.repo.commits import commit_files

BRANCH = "memgit/dream"

_SUBJECTS = {
    "undo": "Undo refused changes",
    "supersede": "Replace outdated facts",
    "expire": "Archive finished and abandoned work",
    "merge": "Merge entries that say the same",
    "repair": "Repair moved paths and relative dates",
    "rewrite": "Reword entries",
    "promote": "Promote what the logs should not bury",
    "prune": "Archive entries that are never cited",
    "demote": "Move little-used sections out of the index",
    "count": "Update the counts and questions that recall uses",
}
_QUOTE_LENGTH = 160


def build_commits(plan: Plan, changes: Sequence[Change], refusals: Sequence[Refusal] = ()) -> str | None:
    """Commit any of the plan's changes, and new refusals, on its base. Moves no branch."""
    repository, tip = plan.memory.repository, plan.base
    done: list[Change] = []
    written: dict[str, bytes | None] = {}
    for op, members in groupby(sorted(changes, key=lambda c: OPS.index(c.op)), key=lambda c: c.op):
        group = list(members)
        done += group
        files = plan.files(done, refusals)
        # A file that an earlier step wrote may need no change once all the steps so far are taken together.
        files |= {path: _original(plan, path) for path in written if path not in files}
        step = {path: data for path, data in files.items() if path not in written or written[path] != data}
        tip, written = commit_files(repository, tip, step, _message(op, group)), files
    if refusals:
        body = "".join(f"- {refusal.op} {refusal.id}\n" for refusal in refusals)
        tip = commit_files(
            repository, tip, {r.path: r.as_bytes() for r in refusals}, f"Remember refusals\n\n{body}"
        )
    return None if tip == plan.base else tip


def _original(plan: Plan, path: str) -> bytes | None:
    document = plan.memory.documents.get(path)
    return document.file.data if document else plan.memory.bookkeeping.get(path)


def _message(op: str, changes: Sequence[Change]) -> str:
    lines = [_SUBJECTS[op]]
    for change in changes:
        lines += ["", f"{change.id} in {_inert(change.path)}{' (by a model)' if change.by_model else ''}"]
        lines += [
            f"  {side}: {_inert(text)[:_QUOTE_LENGTH]}"
            for side, text in (("was", change.before), ("now", change.after))
            if text
        ]
        places = ", ".join(f"{place.path}:{place.line}" for place in change.evidence)
        lines += [f"  why: {_inert(change.reason)}", f"  evidence: {_inert(places)}"]
    return "\n".join(lines) + "\n"


def _inert(text: str) -> str:
    """The text on one line, made unable to mention people, close issues or skip CI on GitHub."""
    return defused(one_line(text))
