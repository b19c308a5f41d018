"""Leaving a plan for review: its commits on the dream's branch, and what is noted of it under .git/."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import FileLock

from memgit.dream.change import OPS, Change, Dropped, read_change, write_change
from memgit.dream.dreamer.dreamer import Sent, Unexamined
from memgit.dream.plan import Plan
from memgit.errors import InputError
from memgit.files import write_atomically
from memgit.markup import defused
from memgit.memory.refusals import Refusal
from memgit.messages import one_line
from memgit.repo.branches import clear_stale_lock, has_foreign_commits, move_branch
from memgit.repo.commits import commit_files, signed_if_wanted
from memgit.repo.repository import Repository

_CHANGES_FILE = "dream.json"
_SHOWN_FILE = "suggested.json"
_SHOWN_FORMAT = 1

BRANCH = "memgit/dream"

_SUBJECTS = {
    "undo": "Undo refused changes",
    "supersede": "Replace outdated facts",
    "expire": "Archive finished and abandoned work",
    "merge": "Merge entries that say the same",
    "repair": "Repair what the checks found",
    "rewrite": "Reword entries",
    "promote": "Promote what the logs should not bury",
    "prune": "Archive entries that are never cited",
    "demote": "Move little-used sections out of the index",
    "count": "Update the counts and questions that recall uses",
}
_QUOTE_LENGTH = 160


@dataclass(frozen=True)
class Dream:
    branch: str
    commit: str | None
    """None if nothing was written."""
    changes: tuple[Change, ...]
    dropped: tuple[Dropped, ...] = ()
    has_more: bool = False
    suggestions: tuple[Change, ...] = ()
    """Offered, and not on the branch."""
    waiting_suggestions: int = 0
    """How many more wait in `review`: those that were shown before, or are past the limit."""
    sent: Sent | None = None
    """What went to a model, if one is in use."""
    unexamined: Unexamined | None = None
    """What no model has looked at, if none is in use."""

    @classmethod
    def of(cls, plan: Plan, commit: str | None = None) -> "Dream":
        return cls(
            BRANCH,
            commit,
            plan.changes,
            plan.dropped,
            plan.has_more,
            plan.suggestions,
            waiting_suggestions=len(plan.held_back),
            sent=plan.sent,
            unexamined=plan.unexamined,
        )

    @property
    def notes(self) -> list[str]:
        """What the owner should hear of a model's part in it, a line each."""
        return [*map(str, filter(None, (*self.dropped, self.sent, self.unexamined)))]

    def as_json(self) -> dict[str, Any]:
        return {
            "branch": self.branch,
            "commit": self.commit,
            "changes": [change.as_json() for change in self.changes],
            "suggestions": [change.as_json() for change in self.suggestions],
            "waiting_suggestions": self.waiting_suggestions,
            "dropped": [
                {"op": d.op, "path": d.path, "line": d.line, "reason": d.reason} for d in self.dropped
            ],
            "has_more": self.has_more,
            "sent": self.sent and asdict(self.sent),
        }


def finish_dream(plan: Plan, *, dry_run: bool) -> Dream:
    """The plan's changes, written unless this is a dry run, and those of its suggestions that are new."""
    plan = _with_only_new_suggestions(plan)
    if dry_run:
        return Dream.of(plan)
    dream = write_dream(plan)
    _note_shown(plan)
    return dream


def write_dream(plan: Plan) -> Dream:
    """Replace the dream branch with the plan's changes. With none, an outdated branch is deleted."""
    repository = plan.memory.repository
    with dream_branch(repository) as old:
        if old and has_foreign_commits(repository, plan.base, old):
            raise InputError(
                f"Branch {BRANCH} has commits that are not memgit's, and a dream would overwrite them. "
                f"Merge them, or keep them under another name: git branch -m {BRANCH} my-dream"
            )
        tip = build_commits(plan, plan.changes)
        if tip:
            tip = signed_if_wanted(repository, plan.base, tip)
            save_changes(repository, plan.base, tip, plan.reviewable)
        if tip != old:
            move_branch(repository, BRANCH, tip, old)
    return Dream.of(plan, tip)


@contextmanager
def dream_branch(repository: Repository) -> Iterator[str | None]:
    """The branch's tip, while no other memgit may move it."""
    repository.private_dir.mkdir(exist_ok=True)
    with FileLock(repository.private_dir / "dream.lock"):
        # We hold the lock, so git's own lock on our branch can only be left from a run that was killed.
        clear_stale_lock(repository, BRANCH)
        yield repository.find(f"refs/heads/{BRANCH}")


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
        tip, written = commit_files(repository, tip, step, _commit_message(op, group)), files
    if refusals:
        body = "".join(f"- {refusal.op} {refusal.id}\n" for refusal in refusals)
        tip = commit_files(
            repository, tip, {r.path: r.as_bytes() for r in refusals}, f"Remember refusals\n\n{body}"
        )
    return None if tip == plan.base else tip


def save_changes(repository: Repository, base: str, tip: str, changes: Iterable[Change]) -> None:
    data = {"base": base, "tip": tip, "changes": [write_change(change) for change in changes]}
    write_atomically(repository.private_dir / _CHANGES_FILE, json.dumps(data).encode())


def load_changes(repository: Repository, tip: str) -> tuple[str, list[Change]] | None:
    """The base and the changes of the dream that made the commit `tip`, if it was dreamt here."""
    try:
        data = json.loads((repository.private_dir / _CHANGES_FILE).read_bytes())
        return (data["base"], [*map(read_change, data["changes"])]) if data["tip"] == tip else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


@dataclass(frozen=True)
class _Showing:
    dream: str
    """The commit and the day of the dream that showed it."""
    evidence_day: date


def _with_only_new_suggestions(plan: Plan) -> Plan:
    """The plan without the suggestions that an earlier dream showed, unless they have newer evidence."""
    shown = _read_shown(plan)

    def is_new(change: Change) -> bool:
        earlier, now = shown.get(_suggestion_key(change)), _showing(plan, change)
        return not earlier or earlier.dream == now.dream or earlier.evidence_day < now.evidence_day

    return plan.offering(filter(is_new, plan.all_suggestions))


def _note_shown(plan: Plan) -> None:
    """Remember the plan's suggestions as shown, and forget those that no longer wait."""
    earlier, waiting = _read_shown(plan), set(map(_suggestion_key, plan.held_back))
    shown = {key: showing for key, showing in earlier.items() if key in waiting}
    shown |= {_suggestion_key(change): _showing(plan, change) for change in plan.suggestions}
    if shown != earlier:
        rows = {key: {"dream": s.dream, "evidence_day": str(s.evidence_day)} for key, s in shown.items()}
        write_atomically(_shown_path(plan), json.dumps({"format": _SHOWN_FORMAT, "shown": rows}).encode())


def _suggestion_key(change: Change) -> str:
    """What identifies a suggestion, however a model words its new text."""
    return " ".join([change.path, *sorted(change.subjects or [change.id])])


def _showing(plan: Plan, change: Change) -> _Showing:
    return _Showing(f"{plan.base} {plan.memory.today}", change.newest_evidence or date.min)


def _read_shown(plan: Plan) -> dict[str, _Showing]:
    """The suggestions shown so far. If the file is lost or damaged, each is shown once more."""
    try:
        stored = json.loads(_shown_path(plan).read_bytes())
        rows = stored["shown"] if stored["format"] == _SHOWN_FORMAT else {}
        return {key: _Showing(r["dream"], date.fromisoformat(r["evidence_day"])) for key, r in rows.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _shown_path(plan: Plan) -> Path:
    return plan.memory.repository.private_dir / _SHOWN_FILE


def _original(plan: Plan, path: str) -> bytes | None:
    document = plan.memory.documents.get(path)
    return document.file.data if document else plan.memory.bookkeeping.get(path)


def _commit_message(op: str, changes: Sequence[Change]) -> str:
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
