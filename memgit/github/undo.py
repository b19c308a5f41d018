"""`undo`: reverse a change that was merged although its box was unticked."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from memgit.dream.archive import Archived, read_archive
from memgit.dream.change import Change, Evidence
from memgit.dream.night import Night
from memgit.dream.render import render
from memgit.dream.restore import restoring_splice
from memgit.dream.saved import moved_onto
from memgit.errors import GitError
from memgit.github.ballot import Ballot
from memgit.github.offer import Offer
from memgit.github.verdicts import Verdict
from memgit.memory.document import Document
from memgit.memory.edits import Splice
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Overlay, Revision
from memgit.repo.remote import Remote

logger = logging.getLogger(__name__)


def propose_undoing(remote: Remote, verdicts: Iterable[Verdict], night: Night) -> Iterator[Change]:
    memory = night.memory
    for verdict in (verdict for verdict in verdicts if verdict.pull.is_merged):
        refused, number = verdict.refusal.id, verdict.pull.number
        archived = [item for item in read_archive(memory.snapshot) if item.change == refused]
        # The exact reverse while the lines around it stand; after that, the archive knows the place.
        splices = _reversal(remote, verdict, memory) or tuple(_restoration(archived, memory))
        if not splices:
            logger.warning(
                "Change %s is unticked in merged pull request %d, but its lines have changed since, "
                "so there is nothing to undo. It will not be proposed again.",
                refused,
                number,
            )
            continue
        removed = [memory.documents[s.path].markdown(s.line, s.end_line) for s in splices if s.removes]
        yield Change(
            op="undo",
            path=splices[0].path,
            before="\n".join(removed) or None,
            after="\n".join(line for splice in splices for line in splice.lines) or None,
            reason=f"Pull request {number} was merged with this {verdict.refusal.op} in it, though unticked.",
            evidence=tuple(Evidence(item.file, 1) for item in archived)
            or (Evidence(splices[0].path, splices[0].line),),
            subjects=(refused,),
            splices=splices,
            deletes=tuple(item.file for item in archived),
        )


def _reversal(remote: Remote, verdict: Verdict, memory: Memory) -> tuple[Splice, ...]:
    """How the merged branch would have differed without the change, moved onto `memory`."""
    commit = Ballot.of(verdict.pull).commit
    assert commit
    try:
        repository = remote.deepen(commit)  # GitHub keeps a pull request's commits when its branch goes.
    except GitError:
        return ()
    offer = Offer.read(repository, commit)
    change = next((c for c in offer.changes if c.id == verdict.refusal.id), None) if offer else None
    if not offer or not change:
        return ()
    base, merged = Revision(repository, offer.base), Memory(Revision(repository, commit))
    without = Memory(Overlay(base, render(Memory(base), [c for c in offer.changes if c != change])))
    paths = dict.fromkeys([change.path, *(splice.path for splice in change.splices)])
    splices = [s for path in paths for s in _differences(_document(merged, path), _document(without, path))]
    inverse = replace(change, before=change.after, after=change.before, splices=tuple(splices), keeper=None)
    return next((moved.splices for moved in moved_onto(memory, commit, [inverse])), ())


def _restoration(archived: Iterable[Archived], memory: Memory) -> Iterator[Splice]:
    for item in archived:
        document = _document(memory, item.path)
        if item.op == "merge" or not set(item.ids) <= {entry.id for entry in document.entries}:
            yield restoring_splice(document, item)


def _differences(old: Document, new: Document) -> Iterator[Splice]:
    """Frontmatter is left out: the records follow their entries by themselves."""
    skipped, wanted = len(old.frontmatter.lines), new.lines[len(new.frontmatter.lines) :]
    matcher = SequenceMatcher(None, old.lines[skipped:], wanted, autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield Splice(old.path, skipped + start + 1, skipped + end, tuple(wanted[first:last]))


def _document(memory: Memory, path: str) -> Document:
    return memory.documents.get(path) or Document(path, b"")
