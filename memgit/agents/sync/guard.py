"""What sync never spreads: secrets, conflict markers, wipes, and plain text that belongs under a filter."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from memgit.agents.sync.files import SyncedFiles
from memgit.check.finding import Fault
from memgit.check.inspection import Focus, Ignores, Inspection
from memgit.check.rules import load_rule
from memgit.check.wipes import committed_wipes
from memgit.memory.document import Document
from memgit.memory.memory import Memory
from memgit.memory.text import READ_BYTES, UnreadableError
from memgit.repo import log
from memgit.repo.changes import changed_files
from memgit.repo.filters import Filters, file_reader, locked_filter_message

_SECRET, _MARKER, _WIPE = "secret", "conflict-marker", "wipe"


class Guard:
    """Only what a change brings counts, so an old fault does not stop every later sync."""

    def __init__(self, working: Memory, contents: SyncedFiles, *, allow_wipe: bool) -> None:
        self._working, self._contents = working, contents
        self._stops_wipes = not allow_wipe and working.config.rules[_WIPE] != "off"

    def wipes(self, base: str | None, tip: str) -> Iterator[str]:
        """Those of the commits that `tip` has and `base` lacks."""
        commits = log.commits_only_in(self._working.repository, tip, base) if self._stops_wipes else []
        for _, wipe in committed_wipes(self._working, commits):
            yield f"{wipe.before.path}: {wipe.message} {wipe.remedy} If meant: memgit sync --allow-wipe"

    def uncommitted(self, committed: Mapping[str, str], files: Mapping[str, bytes]) -> Iterator[str]:
        """`committed` gives the blobs that `files` take the place of."""
        before, after = self._read(committed.items()), _documents(files.items())
        for rule in (_SECRET, _MARKER):
            yield from (f"{_place(fault)} {fault.remedy}" for fault in self._brought(rule, before, after))

    def outgoing(self, base: str | None, tip: str) -> Iterator[str]:
        """A push also sends a secret that a later commit took out again."""
        repository, head = self._working.repository, self._working.snapshot.commit
        net = changed_files(repository, base, tip)
        steps = [change for commit in log.commits_only_in(repository, tip, base) for change in commit.changes]
        before = self._read((change.path, change.old) for change in net)
        after = self._read((change.path, change.new) for change in net)
        passing = self._read({(c.path, c.new) for c in steps} - {(c.path, c.new) for c in net})
        pushed = log.merge_base(repository, head, base) if head and base else None
        undo = f"git reset --soft {pushed[:12]}" if pushed else "git update-ref -d HEAD"
        yield from self.wipes(base, tip) if base else ()
        written = sorted({change.path for change in steps if change.new})
        for path, name in Filters(repository, tip).locked(written).items():
            yield f"{path}: A push would publish it as plain text: {locked_filter_message(name)}."
        for fault in self._brought(_SECRET, before, after + passing):
            yield (
                f"{_place(fault)} It is in a commit that is not pushed. "
                f"Undo those commits with `{undo}`, which keeps your files, and take it out."
            )
        yield from (f"{_place(fault)} {fault.remedy}" for fault in self._brought(_MARKER, before, after))

    def incoming(self, local: str | None, merged: str) -> Iterator[str]:
        changes = changed_files(self._working.repository, local, merged)
        before = self._read((change.path, change.old) for change in changes)
        after = self._read((change.path, change.new) for change in changes)
        for fault in self._brought(_MARKER, before, after):
            yield f"{_place(fault)} It comes from the remote: mend it there."

    def _brought(self, rule: str, before: Sequence[Document], after: Sequence[Document]) -> Iterator[Fault]:
        known = Counter(fault.key for fault in self._faults(rule, before))
        for fault in self._faults(rule, after):
            if known[fault.key] <= 0:
                yield fault
            if rule == _MARKER:  # All markers look alike, so each excuses only one.
                known[fault.key] -= 1

    def _faults(self, rule: str, documents: Sequence[Document]) -> Iterator[Fault]:
        if self._working.config.rules[rule] == "off":
            return
        for document in documents:
            faults = load_rule(rule)(Inspection(self._working, Focus([document], [])))
            yield from (fault for fault in faults if not Ignores(document).cover(rule, fault.line))

    def _read(self, blobs: Iterable[tuple[str, str | None]]) -> list[Document]:
        wanted = sorted((path, blob) for path, blob in blobs if blob and self._contents.covers(path))
        with file_reader(self._working.repository, READ_BYTES) as read:
            return _documents((path, read(path, blob) or b"") for path, blob in wanted)


def _documents(files: Iterable[tuple[str, bytes]]) -> list[Document]:
    documents = []
    for path, data in files:
        with suppress(UnreadableError):
            documents.append(Document(path, data, quiet=True))
    return documents


def _place(fault: Fault) -> str:
    return f"{fault.path}:{fault.line}: {fault.message}"
