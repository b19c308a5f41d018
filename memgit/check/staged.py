"""Checking the commit that is being made: which findings it brings, and which were there before."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse

from memgit.check.finding import Report
from memgit.check.inspection import Focus, Inspection
from memgit.check.project import Project
from memgit.check.run import Raised, as_findings, check, run_rules, severity, unmatched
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
from memgit.memory.snapshot import Overlay, Revision, Staged
from memgit.memory.text import MAX_FILE_BYTES, TextFile, UnreadableError
from memgit.repo.branches import commits_being_merged, is_committing
from memgit.repo.filters import file_reader
from memgit.repo.repository import Repository

# How much of the other topic files is read in search of a copy or a rival of a new entry.
_MOST_SEARCHED = 30_000
_MOST_SOUGHT = 100
_SEVERAL = regex(r"/[\w.-]*+(?:\{[\w./-]*,|\*(?!\*[^/`])|(?<=/)\*)")

Phrase = tuple[str, ...]


class CommitScope:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._memory, self._changes = tree, tree.memory, tree.changes
        folders = {path[: slash.start()] for path in tree.deleted for slash in re.finditer("/", path)}
        self.gone = tree.deleted.union(filterfalse(tree.has, folders))
        """The files and folders that the commit deletes."""
        self.documents = [
            tree.memory.documents[c.path] for c in tree.changes if c.path in tree.memory.documents
        ]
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
    def bereft(self) -> set[Entry]:
        """The entries that mention a file, folder or name that the commit takes away."""
        names = {_phrase(posixpath.basename(path).removesuffix(".md")) for path in self.gone}
        names |= set(map(_phrase, self._lost_names()))
        documents = [d for d in self._holding(names) if _mentions(d.text, names)]
        naming = {e for d in documents for e in d.entries if _mentions(self._memory.markdown(e), names)}
        return naming.union(self._covering())

    def _covering(self) -> Iterator[Entry]:
        """The entries with a pattern or a brace list that may stand for a deleted file."""
        folders = {folder for path in self.gone for folder in path.split("/")[:-1]}
        for document in self._holding({(f"{folder.lower()}/",) for folder in folders}):
            for found in _SEVERAL.finditer(document.text):
                if not folders.isdisjoint(re.split(r"[^\w.-]", document.text[: found.end()][-200:])[-6:]):
                    line = document.text.count("\n", 0, found.start()) + 1
                    yield from document.between(line, line)

    @cached_property
    def akin(self) -> set[Entry]:
        """The entries that share enough words with the written ones to be copies or rivals of them."""
        if not self.written:
            return set()
        fresh = frozenset().union(*(topic_terms(entry.text) for entry in self.written))
        openings = {_opening(entry) for entry in self.written if entry.file_kind != Kind.LOG}
        documents = dict.fromkeys([*self.watched, *self.documents])
        room = _MOST_SEARCHED
        for document in sorted(self._holding(openings), key=lambda document: len(document.text)):
            if document not in documents and (room := room - len(document.text)) >= 0:
                documents[document] = None
        read = (
            (entry, topic_terms(entry.text)) for d in documents if d.kind != Kind.LOG for entry in d.entries
        )
        alike = {entry for entry, terms in read if len(terms & fresh) >= min(2, len(terms) / 3)}
        if any(map(_chooses_a_tool, self.written)):
            alike.update(
                entry
                for d in documents
                if d.kind != Kind.LOG
                for entry in d.entries
                if _chooses_a_tool(entry)
            )
        return alike

    def _holding(self, phrases: set[Phrase]) -> Iterator[Document]:
        """The files other than logs that may have one of `phrases`. With many to look for, all of them."""
        for document in self._memory.documents.values() if phrases else ():
            if document.kind != Kind.LOG:
                has = document.text.lower().__contains__
                if len(phrases) > _MOST_SOUGHT or any(all(map(has, phrase)) for phrase in phrases):
                    yield document

    def _lost_names(self) -> Iterator[str]:
        edited = [change for change in self._changes if change.old and is_source(change.path)]
        symbols = Symbols(self._memory.repository)
        had = symbols.of({change.path: change.old for change in edited if change.old})
        has = symbols.of({change.path: change.new for change in edited if change.new})
        yield from (name for path, names in had.items() for name in names.difference(has.get(path, ())))
        for withdrawal in Project(self._tree, reads_history=False).uncommitted_withdrawals():
            yield from written_forms(withdrawal.name[1])


def _chooses_a_tool(entry: Entry) -> bool:
    return entry.file_kind == Kind.INSTRUCTION and names_a_tool(entry.text)


def _lines(data: bytes) -> list[str]:
    try:
        return TextFile(data).lines
    except UnreadableError:
        return []


def _phrase(text: str) -> Phrase:
    return tuple(re.findall(r"[^\W_]+", text.lower().replace("%20", " ")))


def _mentions(text: str, phrases: set[Phrase]) -> bool:
    words = _phrase(text)
    runs = (zip(*(words[n:] for n in range(length)), strict=False) for length in set(map(len, phrases)))
    return not all(map(phrases.isdisjoint, runs))


def _opening(entry: Entry) -> Phrase:
    """Its label or first words, which a copy or a rival has too."""
    return _phrase(plain(entry.text).partition(":")[0])[:3]


# Time brings these, not a commit.
_AGEING = ("stale", "past-due", "over-budget")
_COMPARING = ("superseded", "contradiction", "duplicate")
_AGAINST_CODE = ("dead-reference", "drift")


def check_staged(repository: Repository, *, strict: bool = False) -> Report:
    """Judge the index. With nothing staged and no commit under way, as in CI, that is all of memory."""
    memory = Memory(Staged(repository))
    tree = Tree(memory)
    if not tree.changes and not is_committing(repository):
        return check(memory, strict=strict)
    reach = CommitScope(tree)
    raised = list(_in_reach(tree, reach))
    new = [one for one in raised if not _predates(one, reach)]
    for parent in filter(None, [memory.snapshot.commit, *commits_being_merged(repository)]):
        # Looking at the parent doubles the time, so it is done only for what would stop the commit.
        doubted = [one for one in new if _may_be_in(parent, one, memory, reach, strict=strict)]
        if doubted:
            new = unmatched(new, _in_parent(Revision(repository, parent, public=False), doubted, tree, reach))
    watched = Focus(reach.watched, [e for document in reach.watched for e in document.entries])
    aged = unmatched(run_rules(Inspection(tree, watched), _AGEING), raised)
    older = as_findings(memory, [*unmatched(raised, new), *aged], new=False)
    return Report(as_findings(memory, new) + older, of_change=True, strict=strict)


def _in_reach(tree: Tree, reach: CommitScope) -> Iterator[Raised]:
    """A rule that has nothing to look at is not run, which spares loading it."""
    entries = reach.written | reach.bereft
    is_idle = not reach.bereft and all(document.kind == Kind.LOG for document in reach.documents)
    rules = RULES.keys() - {"stale", *_COMPARING, *(_AGAINST_CODE if is_idle else ())}
    yield from run_rules(Inspection(tree, Focus(reach.documents, entries)), rules)
    if reach.written:
        yield from run_rules(Inspection(tree, Focus([], reach.written | reach.akin)), _COMPARING)


def _predates(raised: Raised, reach: CommitScope) -> bool:
    """Whether the fault is about entries and files that the commit leaves alone."""
    fault = raised.fault
    if fault.entry is None or raised.rule == "drift" or fault.lost_file in reach.gone:
        return False
    return reach.written.isdisjoint((fault.entry, fault.rival))


def _may_be_in(parent: str, raised: Raised, memory: Memory, reach: CommitScope, *, strict: bool) -> bool:
    if raised.rule == "over-budget" or not (strict or severity(memory, raised) == "error"):
        return False
    return parent != memory.snapshot.commit or raised.fault.lost_file not in reach.gone


def _in_parent(parent: Revision, raised: list[Raised], tree: Tree, reach: CommitScope) -> list[Raised]:
    """The faults of the same rules in the same entries, and in any that those may be edits of."""
    try:
        memory = Memory(parent)
    except InputError:  # The commit mends the config, and must not be stopped by the old one.
        memory = Memory(Overlay(parent, dict.fromkeys(parent.tracked([f":(glob)**/{CONFIG_FILE}"]))))
    involved = [entry for _, fault in raised for entry in (fault.entry, fault.rival) if entry]
    paths = {change.path for change in tree.changes} | {entry.path for entry in involved}
    documents = [document for path, document in memory.documents.items() if path in paths]
    kept = {entry.id for document in reach.documents if involved for entry in document.entries}
    kept -= {entry.id for entry in involved}
    entries = [
        entry for document in documents if involved for entry in document.entries if entry.id not in kept
    ]
    return run_rules(Inspection(Tree(memory), Focus(documents, entries)), {rule for rule, _ in raised})
