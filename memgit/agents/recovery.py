"""`restore --from`: brings back the entries that a file had in a commit, beside those that it has now."""

import posixpath
from dataclasses import asdict, dataclass
from functools import partial

from memgit.agents.sync.markdown import CannotMergeError, merge_markdown
from memgit.agents.sync.updating import update_live
from memgit.check.rules.wipe import missing_from
from memgit.errors import InputError
from memgit.files import path_inside
from memgit.memory.document import Document
from memgit.memory.edits import Splice, apply_splices
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision, WorkingTree
from memgit.repo.repository import Repository, write_lock


@dataclass(frozen=True)
class Recovered:
    path: str
    ids: tuple[str, ...]
    """The ids of the entries that came back."""

    def as_json(self) -> dict[str, object]:
        return asdict(self)


def recover(repository: Repository, revision: str, path: str) -> Recovered:
    """Put the entries that `path` has lost since `revision` back in the working tree.

    An entry that was reworded or moved since, or that holds a secret, is not restored.
    """
    path = posixpath.normpath(path)
    if not (before := Memory(Revision(repository, revision, public=False)).documents.get(path)):
        raise InputError(f"{revision} has no memory file {path}. Give its path from the repository's top.")
    with write_lock(repository):
        lost = missing_from(Memory(WorkingTree(repository)), before, before.entries)
        try:
            if lost:
                update_live(
                    path_inside(repository.root, path),
                    _without(before, lost),
                    before.file.data,
                    partial(_merge, path),
                )
        except CannotMergeError as error:
            raise InputError(
                f"Cannot restore to {path}. {error}. `git show {revision}:{path}` prints the old text."
            ) from None
    return Recovered(path, tuple(entry.id for entry in lost))


def _without(document: Document, entries: list[Entry]) -> bytes:
    """Return the file without `entries` and its frontmatter: a merge from that base adds them back."""
    spans = [(1, len(document.frontmatter.lines)), *((entry.line, entry.end_line) for entry in entries)]
    return apply_splices(document.file.data, [Splice(document.path, *span) for span in spans]).data


def _merge(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes:
    return merge_markdown(base or b"", ours or b"", theirs or b"", path=path, keep_both=True)
