"""Checking a repository, the commit that is being made, or the difference between two versions of memory."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse

from memgit.check.finding import Fault, Finding, Report, as_findings, severity, unmatched
from memgit.check.inspection import Focus, Inspection
from memgit.check.manifests import Project
from memgit.check.repairs import apply_repairs
from memgit.check.rules import REPAIRING_RULES, run_rules
from memgit.check.symbols import Symbols, is_source
from memgit.check.tree import Tree
from memgit.errors import InputError
from memgit.language.prose import plain
from memgit.language.terms import topic_terms
from memgit.language.tooling import names_a_tool, written_forms
from memgit.lazy import regex
from memgit.memory.config import CONFIG_FILE, RULES
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Overlay, Revision, Staged, WorkingTree
from memgit.memory.text import MAX_FILE_BYTES, TextFile, UnreadableError
from memgit.repo.branches import commits_being_merged, is_committing
from memgit.repo.filters import file_reader
from memgit.repo.repository import Repository

# These rules' findings come with time, and not with a commit.
_AGEING = ("stale", "past-due", "over-budget")
_COMPARING = ("superseded", "contradiction", "duplicate")
_AGAINST_CODE = ("dead-reference", "drift")

# How many characters of the other topic files are read in search of a copy or a rival of a new entry.
_MAX_SEARCHED = 30_000
_MAX_PHRASES = 100
_PATH_PATTERN = regex(r"/[\w.-]*+(?:\{[\w./-]*,|\*(?!\*[^/`])|(?<=/)\*)")

_Phrase = tuple[str, ...]


def check_repository(
    repository: Repository,
    *,
    staged: bool = False,
    strict: bool = False,
    fix: bool = False,
    public: bool = False,
) -> Report:
    """Check the working tree or, if `staged`, the commit that is being made.

    `fix` repairs the working tree. With `staged` it repairs only what the commit brings, and the
    findings stand until the repairs are staged. If `public`, files under a git filter are left out.
    """
    if staged:
        report = _check_index(repository, strict=strict)
        new = {finding.id for finding in report.findings if finding.new and finding.rule in REPAIRING_RULES}
        return replace(report, fixed=apply_repairs(repository, new)) if fix and new else report
    fixed = apply_repairs(repository) if fix else ()
    memory = Memory(WorkingTree(repository, public=public))
    memory.listing.require_files()
    return replace(_check_all(memory, strict=strict), fixed=fixed)


def new_findings(before: Memory, after: Memory) -> tuple[Finding, ...]:
    """The findings that `after` has and `before` has not."""
    faults = run_rules(Inspection(after))
    known = run_rules(Inspection(before), {fault.rule for fault in faults})
    return as_findings(after, unmatched(faults, known))


class _CommitScope:
    """The files and entries that one commit can affect. Plain words pick them, so that few are parsed."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._memory, self._changes = tree, tree.memory, tree.changes
        folders = {path[: slash.start()] for path in tree.deleted for slash in re.finditer("/", path)}
        self.gone = tree.deleted.union(filterfalse(tree.has, folders))
        """The files and folders that the commit deletes."""
        documents = tree.memory.documents
        self.documents = [documents[change.path] for change in tree.changes if change.path in documents]
        """The memory files that it writes."""

    @cached_property
    def watched(self) -> list[Document]:
        """The files in which rot does most harm: those always loaded, and those about work in hand."""
        documents, is_loaded = self._memory.documents.values(), self._memory.layout.is_always_loaded
        return [
            d for d in documents if d.kind == Kind.OPERATIONAL or (d.kind != Kind.LOG and is_loaded(d.path))
        ]

    @cached_property
    def written(self) -> set[Entry]:
        """The entries with a line that the commit adds."""
        blobs = {c.path: c.old for c in self._changes if c.old and c.path in self._memory.documents}
        with file_reader(self._memory.repository, MAX_FILE_BYTES) as read:
            old = {path: read(path, blob) or b"" for path, blob in blobs.items()}
        entries = []
        for document in self.documents:
            added = Counter(document.lines) - Counter(_lines(old.get(document.path, b"")))
            entries += [
                e for e in document.entries if any(map(added.get, document.lines[e.line - 1 : e.end_line]))
            ]
        return set(entries)

    @cached_property
    def naming_removed(self) -> set[Entry]:
        """The entries that mention a file, folder or name that the commit takes away."""
        names = {_phrase(posixpath.basename(path).removesuffix(".md")) for path in self.gone}
        names |= set(map(_phrase, self._removed_names()))
        documents = [d for d in self._files_with(names) if _has_phrase(d.text, names)]
        naming = {e for d in documents for e in d.entries if _has_phrase(self._memory.markdown(e), names)}
        return naming.union(self._with_patterns())

    def _with_patterns(self) -> Iterator[Entry]:
        """The entries with a pattern or a brace list that may stand for a deleted file."""
        folders = {folder for path in self.gone for folder in path.split("/")[:-1]}
        for document in self._files_with({(f"{folder.lower()}/",) for folder in folders}):
            for found in _PATH_PATTERN.finditer(document.text):
                last_words = re.split(r"[^\w.-]", document.text[: found.end()][-200:])[-6:]
                if not folders.isdisjoint(last_words):
                    line = document.text.count("\n", 0, found.start()) + 1
                    yield from document.between(line, line)

    @cached_property
    def similar(self) -> set[Entry]:
        """The entries that share enough words with the written ones to be copies or rivals of them."""
        if not self.written:
            return set()
        new_terms = frozenset().union(*(topic_terms(entry.text) for entry in self.written))
        openings = {_opening(entry) for entry in self.written if entry.file_kind != Kind.LOG}
        documents = dict.fromkeys([*self.watched, *self.documents])
        room = _MAX_SEARCHED
        for document in sorted(self._files_with(openings), key=lambda document: len(document.text)):
            if document not in documents and (room := room - len(document.text)) >= 0:
                documents[document] = None
        entries = [entry for document in documents if document.kind != Kind.LOG for entry in document.entries]
        read = ((entry, topic_terms(entry.text)) for entry in entries)
        alike = {entry for entry, terms in read if len(terms & new_terms) >= min(2, len(terms) / 3)}
        if any(map(_chooses_a_tool, self.written)):
            alike.update(filter(_chooses_a_tool, entries))
        return alike

    def _files_with(self, phrases: set[_Phrase]) -> Iterator[Document]:
        """The files other than logs that may have one of `phrases`. With many to look for, all of them."""
        for document in self._memory.documents.values() if phrases else ():
            if document.kind != Kind.LOG:
                has = document.text.lower().__contains__
                if len(phrases) > _MAX_PHRASES or any(all(map(has, phrase)) for phrase in phrases):
                    yield document

    def _removed_names(self) -> Iterator[str]:
        """The symbols, commands and packages that the commit takes out of the code and the manifests."""
        edited = [change for change in self._changes if change.old and is_source(change.path)]
        symbols = Symbols(self._memory.repository)
        had = symbols.of({change.path: change.old for change in edited if change.old})
        has = symbols.of({change.path: change.new for change in edited if change.new})
        yield from (name for path, names in had.items() for name in names.difference(has.get(path, ())))
        for change in Project(self._tree, reads_history=False).uncommitted_changes():
            yield from written_forms(change.name[1])


def _check_index(repository: Repository, *, strict: bool) -> Report:
    """Check what is staged. With nothing staged and no commit under way, as in CI, check all of memory."""
    tree = Tree(Memory(Staged(repository)))
    if tree.changes or is_committing(repository):
        return _check_commit(tree, strict=strict)
    return _check_all(tree.memory, strict=strict)


def _check_all(memory: Memory, *, strict: bool) -> Report:
    from memgit.judge.preload import preloading  # A commit's check must start fast, and reads few files.

    with preloading(memory):
        return Report(as_findings(memory, run_rules(Inspection(memory))), strict=strict)


def _check_commit(tree: Tree, *, strict: bool) -> Report:
    """The findings that the staged changes bring, and then the older ones that are quick to find."""
    memory, scope = tree.memory, _CommitScope(tree)
    faults = _faults_in_scope(tree, scope)
    new = [fault for fault in faults if not _predates(fault, scope)]
    for parent in filter(None, [memory.snapshot.commit, *commits_being_merged(memory.repository)]):
        if doubted := [f for f in new if _needs_checking_in(parent, f, memory, scope, strict=strict)]:
            revision = Revision(memory.repository, parent, public=False)
            new = unmatched(new, _faults_in_parent(revision, doubted, tree, scope))
    watched = Focus(scope.watched, [entry for document in scope.watched for entry in document.entries])
    aged = unmatched(run_rules(Inspection(memory, watched, tree=tree), _AGEING), faults)
    older = as_findings(memory, [*unmatched(faults, new), *aged], new=False)
    return Report(as_findings(memory, new) + older, of_change=True, strict=strict)


def _faults_in_scope(tree: Tree, scope: _CommitScope) -> list[Fault]:
    """The faults in what the commit can affect. A rule with nothing to look at is not even loaded."""
    focus = Focus(scope.documents, scope.written | scope.naming_removed)
    only_logs = not scope.naming_removed and all(document.kind == Kind.LOG for document in scope.documents)
    rules = RULES.keys() - {"stale", *_COMPARING, *(_AGAINST_CODE if only_logs else ())}
    faults = run_rules(Inspection(tree.memory, focus, tree=tree), rules)
    if scope.written:
        compared = Focus([], scope.written | scope.similar)
        faults += run_rules(Inspection(tree.memory, compared, tree=tree), _COMPARING)
    return faults


def _predates(fault: Fault, scope: _CommitScope) -> bool:
    """Whether the fault is about entries and files that the commit leaves alone."""
    if fault.entry is None or fault.rule == "drift" or fault.lost_file in scope.gone:
        return False
    return scope.written.isdisjoint((fault.entry, fault.rival))


def _needs_checking_in(
    parent: str, fault: Fault, memory: Memory, scope: _CommitScope, *, strict: bool
) -> bool:
    """Whether the fault would stop the commit, and the parent may have it too.

    Checking the parent doubles the time, so it is not done for other faults.
    """
    if fault.rule == "over-budget" or not (strict or severity(memory, fault) == "error"):
        return False
    return parent != memory.snapshot.commit or fault.lost_file not in scope.gone


def _faults_in_parent(parent: Revision, faults: list[Fault], tree: Tree, scope: _CommitScope) -> list[Fault]:
    """The parent's faults of the same rules, in the same entries and in any that those may be edits of."""
    try:
        memory = Memory(parent)
    except InputError:  # The commit mends the config, and must not be stopped by the old one.
        memory = Memory(Overlay(parent, dict.fromkeys(parent.tracked([f":(glob)**/{CONFIG_FILE}"]))))
    involved = [entry for fault in faults for entry in (fault.entry, fault.rival) if entry]
    paths = {change.path for change in tree.changes} | {entry.path for entry in involved}
    documents = [document for path, document in memory.documents.items() if path in paths]
    entries: list[Entry] = []
    if involved:  # The faults of whole files need none parsed.
        kept = {entry.id for document in scope.documents for entry in document.entries}
        kept -= {entry.id for entry in involved}
        entries = [entry for document in documents for entry in document.entries if entry.id not in kept]
    return run_rules(Inspection(memory, Focus(documents, entries)), {fault.rule for fault in faults})


def _chooses_a_tool(entry: Entry) -> bool:
    return entry.file_kind == Kind.INSTRUCTION and names_a_tool(entry.text)


def _lines(data: bytes) -> list[str]:
    try:
        return TextFile(data).lines
    except UnreadableError:
        return []


def _phrase(text: str) -> _Phrase:
    return tuple(re.findall(r"[^\W_]+", text.lower().replace("%20", " ")))


def _has_phrase(text: str, phrases: set[_Phrase]) -> bool:
    words = _phrase(text)
    runs = (zip(*(words[n:] for n in range(length)), strict=False) for length in set(map(len, phrases)))
    return not all(map(phrases.isdisjoint, runs))


def _opening(entry: Entry) -> _Phrase:
    """The entry's label or first words, which a copy or a rival would have too."""
    return _phrase(plain(entry.text).partition(":")[0])[:3]
