"""`wipe`: a change that took most of a file's entries away and put them nowhere, as a stale writer does."""

import posixpath
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from memgit import lexicon
from memgit.check.finding import Fault
from memgit.check.inspection import Ignores, Inspection
from memgit.check.tree import Tree
from memgit.language.genre import is_draft_or_report
from memgit.language.labels import marker_of
from memgit.language.reading import Reading, is_finished
from memgit.language.secrets import holds_secret
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.layout import Scope
from memgit.memory.matching import Matcher, pair_edited_entries
from memgit.memory.memory import Memory
from memgit.memory.text import READ_BYTES, UnreadableError
from memgit.messages import counted
from memgit.repo import log
from memgit.repo.filters import file_reader
from memgit.repo.log import Commit, FileChange, Uncommitted

_MARKDOWN = Scope(deep=("",)).pathspecs
_REPORTED_FOR = timedelta(days=7)
_OPENING_LINES = 5


_Files = Mapping[str, Callable[[], bytes | None]]

_RULE = "wipe"
_MIN_LOST = 4
_MIN_IN_DELETED_FILES = 10
_LONGEST_ALL_CLEAR = 12
_TROUBLE = lexicon.INACTIVE | lexicon.TROUBLE_HEADINGS | lexicon.PENDING
_REWORDED = 0.75
"""The share of an entry's pairs of words that must remain, if the entry is to count as rearranged."""


class Wipe(NamedTuple):
    """One file's loss of most of its entries."""

    before: Document
    after: Document | None
    """None if the file was deleted."""
    source: str
    """A commit that has the file as it was."""
    lost: int

    @property
    def is_deletion(self) -> bool:
        return self.after is None

    @property
    def message(self) -> str:
        what = "log" if self.before.kind == Kind.LOG else "file"
        fate = "deleted" if self.is_deletion else "overwritten" if what == "log" else "wiped"
        entries = counted(len(self.before.entries), "entry", "entries")
        return f"This {what} was {fate}: it lost {self.lost:,} of its {entries}, and no other file took them."

    @property
    def remedy(self) -> str:
        path = self.before.path
        command = (
            f"memgit restore --from {self.source[:12]} {shlex.quote('./' * path.startswith('-') + path)}"
        )
        return f"To bring them back and keep what is new, run `{command}`."


def find(inspection: Inspection) -> Iterator[Fault]:
    tree, memory = inspection.tree, inspection.memory
    changes = [change for change in tree.changes if change.path.lower().endswith(".md")]
    pending = _uncommitted_wipes(memory, changes, _untracked(tree)) if changes else []
    wipes = [wipe for wipe in pending if not _is_taken_out_of_git(memory, wipe)]
    if (head := memory.snapshot.commit) and not inspection.focus:
        recent = log.commits_since(memory.repository, head, memory.today - _REPORTED_FOR, _MARKDOWN)
        past = committed_wipes(memory, recent)
        wipes += [wipe for commit, wipe in past if not _seems_meant(memory, wipe, commit)]
    for wipe in wipes:
        yield Fault(wipe.before.path, 1, wipe.message, wipe.remedy, (wipe.before.path, wipe.source))


def committed_wipes(memory: Memory, commits: Iterable[Commit]) -> Iterator[tuple[Commit, Wipe]]:
    """The wipes that `commits` made, each after its commit, unless `memory` has the text again."""
    with file_reader(memory.repository, READ_BYTES) as read:
        for commit in commits:
            old = {c.path: partial(read, c.path, c.old) for c in commit.changes if c.old}
            new = {c.path: partial(read, c.path, c.new) for c in commit.changes if c.new}
            wipes = _Change(memory, old, new).wipes(commit.parents[0]) if old else []
            yield from ((commit, wipe) for wipe in wipes)


def missing_from(memory: Memory, before: Document, entries: Iterable[Entry]) -> list[Entry]:
    """Those of `entries` that `memory` lacks. A log does not make up for curated memory."""
    now = memory.document_or_new(before.path)
    return [
        entry
        for entry in lost_entries(entries, now.entries)
        if not holds_secret(before, entry.line, entry.end_line)
        and not any(copy.file_kind in (before.kind, Kind.STABLE) for copy in memory.by_id.get(entry.id, ()))
    ]


def lost_entries(entries: Iterable[Entry], others: Sequence[Entry]) -> list[Entry]:
    """Those of `entries` that none of `others` repeats, rewords, gives a new value or takes into its text."""
    matcher = Matcher(entries, others)
    pair_edited_entries(matcher)
    matcher.pair_equal(_label)
    pairs = {pair for other in others for pair in _word_pairs(other)} if matcher.old else set()
    words = ((entry, _word_pairs(entry)) for entry in matcher.old)
    return [entry for entry, own in words if not own or len(own & pairs) < _REWORDED * len(own)]


class _Change:
    """The files before and after one change, read only when needed."""

    def __init__(self, memory: Memory, old: _Files, new: _Files) -> None:
        self._memory, self._old, self._new = memory, old, new

    def wipes(self, source: str) -> list[Wipe]:
        layout = self._memory.layout
        paths = [
            path
            for path in self._old
            if layout.kind_of(path) and not (layout.is_skill(path) or self._is_exempt(path))
        ]
        wipes = [wipe for path in paths if (wipe := self._wipe_of(path, source))]
        # Deleting one small note is how an agent forgets a thing on purpose.
        is_bulk = sum(wipe.lost for wipe in wipes if wipe.is_deletion) >= _MIN_IN_DELETED_FILES
        return [w for w in wipes if is_bulk or not w.is_deletion or layout.is_always_loaded(w.before.path)]

    def _wipe_of(self, path: str, source: str) -> Wipe | None:
        before, after = self._document(self._old, path), self._document(self._new, path)
        if not (before and after) or set(before.lines) <= set(after.lines):
            return None
        lost = lost_entries(before.entries, after.entries)
        if not self._is_most(before, after, lost):
            return None
        lost = missing_from(self._memory, before, lost_entries(lost, self._gained_entries))
        if not _is_worth_restoring(lost, after):
            return None
        wipe = Wipe(before, after if path in self._new else None, source, len(lost))
        return wipe if self._is_most(before, after, lost) else None

    def _is_most(self, before: Document, after: Document, lost: Sequence[Entry]) -> bool:
        """Whether the lost entries are most of what the file should have kept.

        A log only grows. A dated report or a file read on demand may be written anew, but not collapse.
        """
        if before.kind == Kind.LOG and not is_draft_or_report(before.path):
            return len(lost) * 2 > len(before.entries)
        is_rewritten = len(after.entries) * 2 >= len(before.entries)
        if is_rewritten and not self._memory.layout.is_always_loaded(before.path):
            return False
        if before.kind == Kind.OPERATIONAL and after.entries:  # A status is there to be replaced.
            lost = [entry for entry in lost if entry.is_left_to_do]
        wanted = sum(not is_finished(entry) for entry in lost)
        return wanted >= _MIN_LOST and wanted * 2 > len(before.entries)

    @cached_property
    def _gained_entries(self) -> list[Entry]:
        """What any markdown file gained, such as the archive or a new topic file."""
        entries: list[Entry] = []
        for path in (path for path in self._new if path.lower().endswith(".md")):
            before, after = self._document(self._old, path), self._document(self._new, path)
            had = {entry.id for entry in before.entries} if before else set()
            entries += [entry for entry in after.entries if entry.id not in had] if after else []
        return entries

    def _is_exempt(self, path: str) -> bool:
        document = self._memory.documents.get(path)
        is_allowed = document and Ignores(document).cover(_RULE, 1)
        return bool(is_allowed or self._memory.snapshot.withheld([path]))

    def _document(self, files: _Files, path: str) -> Document | None:
        """The file as a document: an empty one if there is no such file, and None if it cannot be read."""
        with suppress(UnreadableError):
            if (data := files[path]() if path in files else b"") is not None:
                return Document(path, data, self._memory.layout.kind_of(path) or Kind.STABLE, quiet=True)
        return None


def _untracked(tree: Tree) -> set[str]:
    if tree.state is not Uncommitted.WORKING_TREE:
        return set()
    return set(tree.memory.repository.uncommitted(_MARKDOWN)) - {change.path for change in tree.changes}


def _is_taken_out_of_git(memory: Memory, wipe: Wipe) -> bool:
    """Whether the file was deleted only from git, which now ignores it."""
    return wipe.after is None and bool(memory.repository.ignored([wipe.before.path]))


def _seems_meant(memory: Memory, wipe: Wipe, commit: Commit) -> bool:
    """Whether anything shows that the commit took the text away on purpose."""
    return (
        _is_taken_out_of_git(memory, wipe)
        or _new_text_announces(wipe)
        or _points_to_a_successor(memory, wipe, commit)
        or _message_announces(wipe, log.commit_message(memory.repository, commit.id))
    )


def _message_announces(wipe: Wipe, message: str) -> bool:
    """Whether the commit's message announces the loss, in its subject or on a line that names the file."""
    subject, name = message.partition("\n")[0], posixpath.basename(wipe.before.path)
    about_it = [line for line in message.splitlines() if name in line]
    removals = [subject, *about_it] if wipe.after is None else about_it
    is_slimming = any(map(lexicon.SLIMMING.occurs_in, (subject, *about_it)))
    return is_slimming or any(map(lexicon.TAKING_OUT.occurs_in, removals))


def _new_text_announces(wipe: Wipe) -> bool:
    """Whether the new text opens by saying that the file was shortened."""
    if wipe.after is None or wipe.before.kind == Kind.LOG:
        return False
    opening = set(wipe.after.lines[:_OPENING_LINES]).difference(wipe.before.lines)
    return any(map(lexicon.SLIMMING.occurs_in, opening))


def _points_to_a_successor(memory: Memory, wipe: Wipe, commit: Commit) -> bool:
    """Whether a new line names a file that the same commit wrote. A log mentions such files anyway."""
    if wipe.after is None or wipe.before.kind == Kind.LOG:
        return False
    new_text = "\n".join(set(wipe.after.lines).difference(wipe.before.lines))
    written = (change.path for change in commit.changes if change.new and change.path != wipe.before.path)
    return any(
        posixpath.basename(path) in new_text for path in written if memory.layout.kind_of(path) != Kind.LOG
    )


def _uncommitted_wipes(memory: Memory, changes: Sequence[FileChange], added: Iterable[str]) -> list[Wipe]:
    """The wipes that `changes` make since the last commit. `added` are files that git does not track yet."""
    snapshot = memory.snapshot
    if not (snapshot.commit and any(change.old for change in changes)):
        return []

    def current(path: str) -> bytes | None:
        document = memory.documents.get(path)
        return document.file.data if document else snapshot.read_scope(Scope(files=(path,))).get(path)

    with file_reader(memory.repository, READ_BYTES) as read:
        old = {c.path: partial(read, c.path, c.old) for c in changes if c.old}
        new = {path: partial(current, path) for path in (*added, *(c.path for c in changes if c.new))}
        return _Change(memory, old, new).wipes(snapshot.commit)


def _is_worth_restoring(lost: Iterable[Entry], after: Document) -> bool:
    """Whether any of it is more than an all-clear, and has a term that the new text does not restate."""
    others = [Reading(entry).terms_in_context for entry in after.entries]
    return any(
        not _is_an_all_clear(reading) and not any(reading.terms <= other for other in others)
        for reading in map(Reading, lost)
    )


def _is_an_all_clear(reading: Reading) -> bool:
    """Whether it is a heartbeat's short note in a log, and tells of no trouble."""
    entry = reading.entry
    if entry.file_kind != Kind.LOG or entry.is_left_to_do or reading.length > _LONGEST_ALL_CLEAR:
        return False
    titles = (reading.lead.label, *reading.titles)
    if not any(map(lexicon.HEARTBEATS.occurs_in, (reading.body.replace("_", " "), *titles))):
        return False
    is_calm = lexicon.NEGATIONS.opens(reading.body) or not _TROUBLE.occurs_in(reading.body)
    return is_calm and not any(map(marker_of, titles))


def _label(entry: Entry) -> tuple[str, ...] | None:
    """What the entry gives a value for. A log's labels, such as `Decision`, say nothing of that."""
    label, colon, _ = entry.text.replace("：", ": ").partition(": ")
    is_labelled = colon and not entry.stands_alone and entry.file_kind != Kind.LOG
    return (*entry.subject, normalise(label)) if is_labelled else None


def _word_pairs(entry: Entry) -> set[tuple[str, str]]:
    return set(pairwise(normalise(entry.text).split()))
