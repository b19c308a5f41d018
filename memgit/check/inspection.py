"""What a rule is given: the entries to look at, where it is turned off, and the work that rules share."""

import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from memgit.check.manifests import ManifestChange, Project, is_part_of, lies_in
from memgit.check.mentions import FILE_PATTERNS, Mention, find_mentions
from memgit.check.tree import Tree
from memgit.judge.rules.relations import Relations
from memgit.judge.verdicts import StandingVerdicts
from memgit.language.genre import is_fact_list, is_record, is_taken_as_true, states_nothing
from memgit.language.prose import blanked
from memgit.language.reading import is_under_done_heading
from memgit.lazy import regex
from memgit.memory.config import RULES
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import warn

_IGNORE_COMMENT = regex(r"<!--\s*memgit:\s*ignore(?P<file>-file)?\b(?P<rules>[a-z, -]*?)\s*(?::.*?)?-->")
# A blanket comment, written to quiet some warning, must not let a later credential through.
_UNLESS_NAMED = {"secret"}
_ASSISTANT_FILES = ("soul.md", "identity.md", "heartbeat.md")


class Focus(NamedTuple):
    """The part of a memory that one commit's check looks at."""

    documents: list[Document]
    """For the rules that judge whole files."""
    entries: Collection[Entry]


class Inspection:
    """One run of the rules over a memory. Everything is read on first use.

    With a `focus` it is a commit's check, which must be quick: it leaves out what only a search of all
    history would find. `entries` replaces the entries to look at, and leaves nothing else out. Several
    inspections of one memory can share a `tree`.
    """

    def __init__(
        self,
        memory: Memory,
        focus: Focus | None = None,
        *,
        entries: Iterable[Entry] | None = None,
        tree: Tree | None = None,
        reads_symbols: bool = True,
    ) -> None:
        self.memory, self.focus, self.reads_symbols = memory, focus, reads_symbols
        self.tree = tree or Tree(memory)
        self.documents = focus.documents if focus else list(memory.documents.values())
        self._entries = entries
        self._ignores: dict[str, Ignores] = {}

    @cached_property
    def entries(self) -> list[Entry]:
        """Every entry outside logs, with code blocks and historical records. Most rules want `statements`."""
        if self._entries is not None:
            return list(self._entries)
        if not self.focus:
            return list(self.memory.entries(Kind.INSTRUCTION, Kind.STABLE, Kind.OPERATIONAL))
        entries = (entry for entry in self.focus.entries if entry.file_kind != Kind.LOG)
        return sorted(entries, key=lambda entry: (entry.path, entry.line))

    @cached_property
    def statements(self) -> list[Entry]:
        """The entries other than code and records."""
        return [entry for entry in self.entries if entry.shape != Shape.CODE and not self._is_record(entry)]

    @cached_property
    def facts(self) -> list[Entry]:
        """The statements that claim to hold now, each on its own."""
        return [entry for entry in self.statements if self.is_fact(entry)]

    @cached_property
    def mentions(self) -> list[Mention]:
        """The paths, links, commands and symbols that the entries name."""
        return find_mentions(self.memory, self.entries, self.documents)

    @cached_property
    def project_entries(self) -> list[tuple[Entry, str]]:
        """The entries that may speak of the project's tools and packages, each with its markdown."""
        is_changing = any(self.project.uncommitted_changes())
        has_manifest = cache(lambda folder: (not self.focus or is_changing) and self.project.above(folder))
        one_of_each = {entry.path: entry for entry in self.entries}
        paths = {
            path
            for path, entry in one_of_each.items()
            if self.describes_code(entry) or has_manifest(self.project_folder(entry))
        }
        return [(entry, self.memory.markdown(entry)) for entry in self.entries if entry.path in paths]

    @cached_property
    def relations(self) -> Relations:
        """Which entries repeat, replace or contradict one another. Logs take part as evidence."""
        memory = self.memory
        entries = filter(self._states_facts, self.focus.entries if self.focus else memory.entries())
        cached_for = None if self.focus else memory.cached_for
        return Relations(entries, memory.last_confirmed, memory.is_imported, cached_for)

    @cached_property
    def project(self) -> Project:
        return Project(self.tree, reads_history=not self.focus)

    @cached_property
    def verdicts(self) -> StandingVerdicts:
        return StandingVerdicts(self.memory.snapshot)

    def ignores(self, rule: str, path: str, line: int) -> bool:
        """Whether a comment turns `rule` off there."""
        if path not in self._ignores:
            self._ignores[path] = Ignores(self.memory.document_or_new(path))
        return self._ignores[path].cover(rule, line)

    def is_fact(self, entry: Entry) -> bool:
        """Whether the entry claims to hold now, unlike a record, a document or a report of finished work."""
        if not self._states_facts(entry) or self._is_record(entry):
            return False
        return not (states_nothing(entry) or is_under_done_heading(entry))

    def project_folder(self, entry: Entry) -> str:
        """The folder that the entry's file speaks for, such as a package of a monorepo. The top is ""."""
        return self.memory.layout.base_of(entry.path)

    def start_folders(self, entry: Entry) -> list[str]:
        """The folders from which the entry's paths may start, likeliest first."""
        folder, beside = self.project_folder(entry), posixpath.dirname(entry.path)
        above = (folder[: slash.start()] for slash in reversed([*re.finditer("/", folder)]))
        return [folder, *above, *self.memory.layout.roots, beside]

    def describes_code(self, entry: Entry) -> bool:
        """Whether the names in the entry are this repository's. An assistant's notes are about others."""
        document = self.memory.documents[entry.path]
        is_current = document.kind == Kind.INSTRUCTION or is_taken_as_true(self.memory, document)
        return is_current and not self._is_an_assistants_memory

    def is_in_own_manifest(self, change: ManifestChange, entry: Entry) -> bool:
        """Whether the change is in a manifest of the project that the entry is about."""
        folder, manifest = self.project_folder(entry), change.before
        is_a_part = self.describes_code(entry) and is_part_of(manifest, folder)
        return lies_in(folder, manifest.folder) or (is_a_part and manifest.path in self.project.manifests)

    def concerns(self, change: ManifestChange, entry: Entry) -> bool:
        """Whether the change bears on the entry. One that was written later may mean another project."""
        is_earlier = not change.commit or self.memory.written(entry) <= change.day
        return is_earlier or (self.describes_code(entry) and self.is_in_own_manifest(change, entry))

    def are_competing_instructions(self, first: Entry, second: Entry) -> bool:
        """Whether they stand in two instruction files that hold for the same work."""
        are_instructions = first.file_kind == second.file_kind == Kind.INSTRUCTION
        return are_instructions and first.path != second.path and not self.differ_in_scope(first, second)

    def differ_in_scope(self, first: Entry, second: Entry) -> bool:
        """Whether they are instructions for different folders or files, which may well differ."""
        if Kind.INSTRUCTION not in (first.file_kind, second.file_kind):
            return False
        return self.scope_of(first) != self.scope_of(second)

    def scope_of(self, entry: Entry) -> tuple[str, str]:
        """The folder that the entry holds for, and the patterns to which its frontmatter limits it."""
        folder, frontmatter = self.project_folder(entry), self.memory.documents[entry.path].frontmatter
        is_limited = frontmatter.field("alwaysApply") != "true"
        limits = FILE_PATTERNS.findall("\n".join(frontmatter.lines)) if is_limited else []
        globs = sorted(set(re.findall(r"[^\s,\"'\[\]]+", " ".join(limits))) - {"-", "*", "**", "**/*"})
        return "" if folder in self.memory.layout.roots else folder, " ".join(globs)

    def _is_record(self, entry: Entry) -> bool:
        return self.memory.cached_for(entry, is_record)

    def _states_facts(self, entry: Entry) -> bool:
        """Whether the entry's file can be evidence, which a skill, a draft or a report cannot."""
        if entry.file_kind == Kind.LOG:
            return True
        if entry.file_kind == Kind.INSTRUCTION or entry.is_saved:
            return not self.memory.layout.is_skill(entry.path)
        return is_fact_list(self.memory.documents[entry.path])

    @cached_property
    def _is_an_assistants_memory(self) -> bool:
        return any(posixpath.basename(path).lower() in _ASSISTANT_FILES for path in self.memory.versions)


class Ignores:
    """The comments that turn rules off in one file, such as `<!-- memgit: ignore stale -->`."""

    def __init__(self, document: Document) -> None:
        self._by_line: dict[int, frozenset[str]] = {}
        for number, line in enumerate(document.lines if "memgit:" in document.text else (), 1):
            if "<!--" in line and (comment := _IGNORE_COMMENT.search(blanked("`[^`]+`", line))):
                rules = _named_rules(comment["rules"], f"{document.path}:{number}")
                alone = comment[0] == line.strip()
                whole_file = (1, len(document.lines))
                first, last = whole_file if comment["file"] else _covered_lines(document, number, alone)
                for covered in range(first, last + 1):
                    self._by_line[covered] = rules.union(self._by_line.get(covered, ()))

    def cover(self, rule: str, line: int) -> bool:
        return rule in self._by_line.get(line, ())


def _named_rules(names: str, place: str) -> frozenset[str]:
    """The rules that a comment turns off. One that names none turns off all that need not be named."""
    named = frozenset(names.replace(",", " ").split())
    if not named <= RULES.keys():
        warn("The comment at %s names an unknown rule. The rules are %s.", place, ", ".join(RULES))
    return named or frozenset(RULES.keys() - _UNLESS_NAMED)


def _covered_lines(document: Document, line: int, alone: bool) -> tuple[int, int]:
    """The lines of the section or entry that a comment is on or, if it is alone on its line, above."""
    if alone:
        below = enumerate(document.lines[line:], line + 1)
        line = next((number for number, text in below if text.strip()), line)
    spans = [(section.heading.line, section.end_line) for section in document.sections]
    spans = [span for span in spans if span[0] == line]
    spans += [(entry.line, entry.block_end) for entry in document.between(line, line)]
    return spans[0] if spans else (line, line)
