"""Finds what a sync must not spread: secrets, conflict markers, wipes, and text that skips a git filter."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from memgit.agents.sync.files import SyncedFiles
from memgit.check.finding import Fault
from memgit.check.inspection import Focus, Ignores, Inspection
from memgit.check.rules import load_rule
from memgit.check.rules.wipe import committed_wipes
from memgit.memory.document import Document
from memgit.memory.memory import Memory
from memgit.memory.text import READ_BYTES, UnreadableError
from memgit.repo import log
from memgit.repo.filters import Filters, file_reader, locked_filter_message
from memgit.repo.log import changed_files

_SECRET, _MARKER, _WIPE = "secret", "conflict-marker", "wipe"


class Guard:
    """Each method yields a message for each reason to stop the sync.

    Only what a change brings counts, so that an old fault does not stop every later sync.
    """

    def __init__(self, working: Memory, synced: SyncedFiles, *, allow_wipe: bool) -> None:
        self._working, self._synced = working, synced
        self._stops_wipes = not allow_wipe and working.config.rules[_WIPE] != "off"

    def wipes(self, base: str | None, tip: str) -> Iterator[str]:
        """Check for files that lost most of their entries in the commits that `tip` has and `base` lacks."""
        commits = log.commits_only_in(self._working.repository, tip, base) if self._stops_wipes else []
        for _, wipe in committed_wipes(self._working, commits):
            yield f"{wipe.before.path}: {wipe.message} {wipe.remedy} If meant: memgit sync --allow-wipe"

    def uncommitted(self, committed: Mapping[str, str], files: Mapping[str, bytes]) -> Iterator[str]:
        """Check `files` before they are committed. `committed` gives the blobs that they replace."""
        before, after = self._read(committed.items()), _documents(files.items())
        for rule in (_SECRET, _MARKER):
            yield from (
                f"{_describe(fault)} {fault.remedy}" for fault in self._new_faults(rule, before, after)
            )

    def outgoing(self, base: str | None, tip: str) -> Iterator[str]:
        """Check a push of `tip` onto `base`. It also sends a secret that a later commit took out again."""
        repository, head = self._working.repository, self._working.snapshot.commit
        net = changed_files(repository, base, tip)
        steps = [change for commit in log.commits_only_in(repository, tip, base) for change in commit.changes]
        before = self._read((change.path, change.old) for change in net)
        after = self._read((change.path, change.new) for change in net)
        intermediate = self._read({(c.path, c.new) for c in steps} - {(c.path, c.new) for c in net})
        pushed = log.merge_base(repository, head, base) if head and base else None
        undo = f"git reset --soft {pushed[:12]}" if pushed else "git update-ref -d HEAD"
        yield from self.wipes(base, tip) if base else ()
        written = sorted({change.path for change in steps if change.new})
        for path, name in Filters(repository, tip).locked(written).items():
            yield f"{path}: A push would publish it as plain text: {locked_filter_message(name)}."
        for fault in self._new_faults(_SECRET, before, after + intermediate):
            yield (
                f"{_describe(fault)} It is in a commit that is not pushed. "
                f"Undo those commits with `{undo}`, which keeps your files, and take it out."
            )
        yield from (
            f"{_describe(fault)} {fault.remedy}" for fault in self._new_faults(_MARKER, before, after)
        )

    def incoming(self, local: str | None, merged: str) -> Iterator[str]:
        """Check what the checkout would get by moving from `local` to `merged`."""
        changes = changed_files(self._working.repository, local, merged)
        before = self._read((change.path, change.old) for change in changes)
        after = self._read((change.path, change.new) for change in changes)
        for fault in self._new_faults(_MARKER, before, after):
            yield f"{_describe(fault)} It comes from the remote: mend it there."

    def _new_faults(
        self, rule: str, before: Sequence[Document], after: Sequence[Document]
    ) -> Iterator[Fault]:
        """Yield the faults of `rule` that `after` has and `before` lacks."""
        known = Counter(fault.key for fault in self._faults(rule, before))
        for fault in self._faults(rule, after):
            if known[fault.key] <= 0:
                yield fault
            if rule == _MARKER:  # All markers look alike, so each old one accounts for only one.
                known[fault.key] -= 1

    def _faults(self, rule: str, documents: Sequence[Document]) -> Iterator[Fault]:
        if self._working.config.rules[rule] == "off":
            return
        for document in documents:
            faults = load_rule(rule)(Inspection(self._working, Focus([document], [])))
            yield from (fault for fault in faults if not Ignores(document).cover(rule, fault.line))

    def _read(self, blobs: Iterable[tuple[str, str | None]]) -> list[Document]:
        """Parse the synced files among these pairs of a path and a blob's id."""
        wanted = sorted((path, blob) for path, blob in blobs if blob and self._synced.covers(path))
        with file_reader(self._working.repository, READ_BYTES) as read:
            return _documents((path, read(path, blob) or b"") for path, blob in wanted)


def _documents(files: Iterable[tuple[str, bytes]]) -> list[Document]:
    documents = []
    for path, data in files:
        with suppress(UnreadableError):
            documents.append(Document(path, data, quiet=True))
    return documents


def _describe(fault: Fault) -> str:
    return f"{fault.path}:{fault.line}: {fault.message}"
