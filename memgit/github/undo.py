"""The op `undo`, which reverses a change that was merged although its box was unticked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Self

from memgit.dream.archive import RestorePlace
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.plan import moved_onto
from memgit.dream.render import render
from memgit.github.checklist import Checklist, PullRefusal
from memgit.github.client import PullRequest
from memgit.github.state import RemoteState
from memgit.memory.archive import Archived, read_archive
from memgit.memory.document import Document
from memgit.memory.edits import Splice
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Overlay, Revision
from memgit.messages import warn


def propose_undoing(
    state: RemoteState, refusals: Iterable[PullRefusal], inputs: DreamInput, _: DraftPlan
) -> Iterator[Change]:
    """An `undo` for each refused change that a merged pull request made, if its lines can be found."""
    memory, merged = inputs.memory, [refused for refused in refusals if refused.pull.is_merged]
    archive = read_archive(memory.snapshot) if merged else []
    branches = {pull: _MergedBranch.fetch(state, pull) for pull in {refused.pull for refused in merged}}
    for refused in merged:
        change_id, branch = refused.refusal.id, branches[refused.pull]
        archived = [item for item in archive if item.change == change_id]
        # The exact reverse while the lines around it stand; after that, the archive knows the place.
        splices = (branch and branch.reversal(change_id, memory)) or tuple(_restoration(archived, memory))
        if splices:
            yield _undo_change(refused, splices, archived, memory)
        else:
            warn(
                "Change %s is unticked in merged pull request %d, but its lines have changed since, "
                "so there is nothing to undo. It will not be proposed again.",
                change_id,
                refused.pull.number,
            )


@dataclass(frozen=True)
class _MergedBranch:
    """The changes of a merged dream, and the memory before and after them."""

    commit: str
    changes: tuple[Change, ...]
    base: Memory
    tip: Memory

    @classmethod
    def fetch(cls, state: RemoteState, pull: PullRequest) -> Self | None:
        commit, offer = Checklist.of(pull).commit, state.offer_in(pull)
        if not (commit and offer):
            return None
        repository = state.remote.repository
        base, tip = (Memory(Revision(repository, revision)) for revision in (offer.base, commit))
        return cls(commit, offer.changes, base, tip)

    def reversal(self, change_id: str, memory: Memory) -> tuple[Splice, ...]:
        """The splices that take one change out of the branch, moved onto `memory`, if they still fit."""
        if not (change := next((c for c in self.changes if c.id == change_id), None)):
            return ()
        others = [other for other in self.changes if other != change]
        without = Memory(Overlay(self.base.snapshot, render(self.base, others)))
        splices = tuple(
            splice
            for path in dict.fromkeys([change.path, *(splice.path for splice in change.splices)])
            for splice in _differences(self.tip.document_or_new(path), without.document_or_new(path))
        )
        inverse = replace(change, before=change.after, after=change.before, splices=splices, keeper=None)
        return next((moved.splices for moved in moved_onto(memory, self.commit, [inverse])), ())


def _undo_change(
    refused: PullRefusal, splices: tuple[Splice, ...], archived: Sequence[Archived], memory: Memory
) -> Change:
    removed = [memory.documents[s.path].markdown(s.line, s.end_line) for s in splices if s.removes]
    evidence = [Evidence(item.file, 1) for item in archived] or [Evidence(splices[0].path, splices[0].line)]
    return Change(
        op="undo",
        path=splices[0].path,
        before="\n".join(removed) or None,
        after="\n".join(line for splice in splices for line in splice.lines) or None,
        reason=f"Pull request {refused.pull.number} was merged before this unticked change left its branch.",
        evidence=tuple(evidence),
        subjects=(refused.refusal.id,),
        splices=splices,
        deletes=tuple(item.file for item in archived),
    )


def _restoration(archived: Sequence[Archived], memory: Memory) -> Iterator[Splice]:
    """The splices that put the archived blocks back where they are still missing."""
    for item in archived:
        place = RestorePlace(memory.document_or_new(item.path), item, archived)
        if not place.is_filled and (splice := place.splice()):
            yield splice


def _differences(old: Document, new: Document) -> Iterator[Splice]:
    """The splices that turn `old` into `new`, except for records, which follow their entries anyway."""
    yield from _edited_fields(old, new)
    skipped, wanted = len(old.frontmatter.lines), new.lines[len(new.frontmatter.lines) :]
    matcher = SequenceMatcher(None, old.lines[skipped:], wanted, autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield Splice(old.path, skipped + start + 1, skipped + end, tuple(wanted[first:last]))


def _edited_fields(old: Document, new: Document) -> Iterator[Splice]:
    """The splices for replaced frontmatter lines, such as `description:`. No change adds or removes one."""
    ours, theirs = old.frontmatter.owners_lines, new.frontmatter.owners_lines
    if len(ours) == len(theirs):
        for (number, line), wanted in zip(ours.items(), theirs.values(), strict=True):
            if line != wanted:
                yield Splice(old.path, number, number, (wanted,))
