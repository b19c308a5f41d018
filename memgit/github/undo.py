"""`undo`: reverse a change that was merged although its box was unticked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Self

from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.render import render
from memgit.dream.restore import RestorePlace
from memgit.dream.saved import moved_onto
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
    situation: RemoteState, verdicts: Iterable[PullRefusal], inputs: DreamInput, _: DraftPlan
) -> Iterator[Change]:
    memory, late = inputs.memory, [verdict for verdict in verdicts if verdict.pull.is_merged]
    archive = read_archive(memory.snapshot) if late else []
    branches = {pull: _MergedBranch.fetch(situation, pull) for pull in {verdict.pull for verdict in late}}
    for verdict in late:
        refused, branch = verdict.refusal.id, branches[verdict.pull]
        archived = [item for item in archive if item.change == refused]
        # The exact reverse while the lines around it stand; after that, the archive knows the place.
        splices = (branch and branch.reversal(refused, memory)) or tuple(_restoration(archived, memory))
        if splices:
            yield _undoing(verdict, splices, archived, memory)
        else:
            warn(
                "Change %s is unticked in merged pull request %d, but its lines have changed since, "
                "so there is nothing to undo. It will not be proposed again.",
                refused,
                verdict.pull.number,
            )


@dataclass(frozen=True)
class _MergedBranch:
    commit: str
    changes: tuple[Change, ...]
    base: Memory
    tip: Memory

    @classmethod
    def fetch(cls, situation: RemoteState, pull: PullRequest) -> Self | None:
        commit, offer = Checklist.of(pull).commit, situation.offer_in(pull)
        if not (commit and offer):
            return None
        repository = situation.remote.repository
        base, tip = (Memory(Revision(repository, revision)) for revision in (offer.base, commit))
        return cls(commit, offer.changes, base, tip)

    def reversal(self, change_id: str, memory: Memory) -> tuple[Splice, ...]:
        """How the branch would have differed without that change, moved onto `memory`."""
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


def _undoing(
    verdict: PullRefusal, splices: tuple[Splice, ...], archived: Sequence[Archived], memory: Memory
) -> Change:
    removed = [memory.documents[s.path].markdown(s.line, s.end_line) for s in splices if s.removes]
    evidence = [Evidence(item.file, 1) for item in archived] or [Evidence(splices[0].path, splices[0].line)]
    return Change(
        op="undo",
        path=splices[0].path,
        before="\n".join(removed) or None,
        after="\n".join(line for splice in splices for line in splice.lines) or None,
        reason=f"Pull request {verdict.pull.number} was merged before this unticked change left its branch.",
        evidence=tuple(evidence),
        subjects=(verdict.refusal.id,),
        splices=splices,
        deletes=tuple(item.file for item in archived),
    )


def _restoration(archived: Sequence[Archived], memory: Memory) -> Iterator[Splice]:
    for item in archived:
        place = RestorePlace(memory.document_or_new(item.path), item, archived)
        if not place.is_filled and (splice := place.splice()):
            yield splice


def _differences(old: Document, new: Document) -> Iterator[Splice]:
    """Records are left out: they follow their entries by themselves."""
    yield from _edited_fields(old, new)
    skipped, wanted = len(old.frontmatter.lines), new.lines[len(new.frontmatter.lines) :]
    matcher = SequenceMatcher(None, old.lines[skipped:], wanted, autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield Splice(old.path, skipped + start + 1, skipped + end, tuple(wanted[first:last]))


def _edited_fields(old: Document, new: Document) -> Iterator[Splice]:
    """A change may replace a line of the frontmatter, such as `description:`, but adds or removes none."""
    ours, theirs = old.frontmatter.owners_lines, new.frontmatter.owners_lines
    if len(ours) == len(theirs):
        for (number, line), wanted in zip(ours.items(), theirs.values(), strict=True):
            if line != wanted:
                yield Splice(old.path, number, number, (wanted,))
