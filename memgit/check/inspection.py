"""One run of the rules over a memory: which files to look at, and the work that rules share."""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from memgit.check.ignores import Ignores
from memgit.check.project import Project
from memgit.check.tree import Tree
from memgit.judge.rules.relations import Relations
from memgit.judge.verdicts import StandingVerdicts
from memgit.language.genre import is_fact_list, is_record, is_taken_as_true, states_nothing
from memgit.language.prose import opens_in_past_tense, plain
from memgit.language.references import (
    Reference,
    Target,
    find_references,
    is_said_to_be_absent,
    is_under_absence_title,
    is_warned_against,
)
from memgit.language.tasks import is_finished, is_under_done_heading
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind

_Found = tuple[int, int, str, str, str]
"""A `Reference`, as the cache holds it."""
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "fish", "powershell", "text", "txt", "plaintext")
_LIMITS = regex(r"(?m)^(?:globs|paths|applyTo):(.*(?:\n *- .*)*)")
_PERSONA = ("soul.md", "identity.md", "heartbeat.md")


class Mention(NamedTuple):
    """A reference in an entry. Its span counts in `markdown`, the entry as written."""

    entry: Entry
    markdown: str
    reference: Reference

    @property
    def line(self) -> int:
        return self.entry.line + self.markdown.count("\n", 0, self.reference.start)

    @property
    def is_excused(self) -> bool:
        # An instruction's sample of code is there to be copied.
        is_to_copy = self.entry.file_kind == Kind.INSTRUCTION and self.is_in_program
        if (is_record(self.entry) and not is_to_copy) or self._is_deed:
            return True
        return is_said_to_be_absent(*self._in_its_words) or is_under_absence_title(self.entry.context)

    @property
    def is_warned_against(self) -> bool:
        return is_warned_against(*self._in_its_words, self.entry.context)

    @property
    def is_in_program(self) -> bool:
        """Whether it stands in a sample of some language other than the shell's."""
        fence = re.match(r"\W*(?:```|~~~)\s*(\w+)", self.markdown.partition("\n")[0])
        return fence is not None and fence[1].lower() not in _SHELLS

    @property
    def _in_its_words(self) -> tuple[str, Reference]:
        """In a drawing or a program, the remarks on other lines are about other things."""
        start, end, kind, *_ = self.reference
        if kind is not Target.DRAWN and self.is_in_program:
            opening = self.markdown.rfind("\n", 0, start) + 1
            above = self.markdown[: opening - 1].rpartition("\n")[2]
            remarks = re.findall(
                r"(?m)(?:^|\s)(?://|#) (.*)", f"{above}\n{self.markdown[opening:].splitlines()[0]}"
            )
            words = " ".join(remarks) + " "
            return words + self.markdown[start:end], self.reference._replace(
                start=len(words), end=len(words) + end - start
            )
        if kind is not Target.DRAWN:
            return self.markdown, self.reference
        line = self.markdown[start:].partition("\n")[0].replace("#", ":")
        return line, self.reference._replace(start=0, end=end - start)

    @property
    def _is_deed(self) -> bool:
        """Whether the entry is finished work, such as "✅ Wrote `a.py`": history, like a log."""
        if not is_finished(self.entry):
            return False
        return self.entry.kind == Kind.OPERATIONAL or opens_in_past_tense(plain(self.entry.text))


class Focus(NamedTuple):
    """The part of a memory that one commit's check looks at."""

    documents: list[Document]
    """For the rules that judge whole files."""
    entries: Collection[Entry]


class Inspection:
    """With a focus it must be quick, and leaves out what only a search of all history would find."""

    def __init__(self, tree: Tree, focus: Focus | None = None, *, reads_symbols: bool = True) -> None:
        self.reads_symbols = reads_symbols
        self.tree, self.memory, self.focus = tree, tree.memory, focus
        self.documents = focus.documents if focus else list(self.memory.documents.values())
        self._ignores: dict[str, Ignores] = {}
        self._references = cache(lambda document: dict(document.cached(_references_by_line)))

    @cached_property
    def entries(self) -> list[Entry]:
        """The entries that an agent takes as true now. Logs are history."""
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

    def is_fact(self, entry: Entry) -> bool:
        """False for records, for documents and for accounts of finished work."""
        if not self._vouches(entry) or self._is_record(entry):
            return False
        return not (states_nothing(entry) or is_under_done_heading(entry))

    def _is_record(self, entry: Entry) -> bool:
        return self.memory.cached_for(entry, is_record)

    def _vouches(self, entry: Entry) -> bool:
        if entry.file_kind == Kind.LOG:
            return True
        if entry.file_kind == Kind.INSTRUCTION or entry.is_saved:
            return not self.memory.layout.is_skill(entry.path)
        return is_fact_list(self.memory.documents[entry.path])

    def home_of(self, entry: Entry) -> str:
        """The folder that its file speaks for, such as a package of a monorepo. The top is ""."""
        return self.memory.layout.base_of(entry.path)

    def folders_of(self, entry: Entry) -> list[str]:
        """The folders from which its paths may start, likeliest first."""
        home, beside = self.home_of(entry), posixpath.dirname(entry.path)
        above = (home[: slash.start()] for slash in reversed([*re.finditer("/", home)]))
        return [home, *above, *self.memory.layout.roots, beside]

    def describes_code(self, entry: Entry) -> bool:
        """Whether the names in it are this repository's. An assistant's notes are about many others."""
        document = self.memory.documents[entry.path]
        is_current = document.kind == Kind.INSTRUCTION or is_taken_as_true(self.memory, document)
        return is_current and not self._is_an_assistants

    def are_rival_orders(self, first: Entry, second: Entry) -> bool:
        """Whether they stand in two instruction files that hold for the same work."""
        are_orders = first.file_kind == second.file_kind == Kind.INSTRUCTION and first.path != second.path
        return are_orders and not self.are_apart(first, second)

    def are_apart(self, first: Entry, second: Entry) -> bool:
        """Whether they are instructions for different folders or files, which may well differ."""
        if Kind.INSTRUCTION not in (first.file_kind, second.file_kind):
            return False
        return self.scope_of(first) != self.scope_of(second)

    def scope_of(self, entry: Entry) -> tuple[str, str]:
        """Its folder, and the files to which its frontmatter limits it."""
        home, frontmatter = self.home_of(entry), self.memory.documents[entry.path].frontmatter
        limits = (
            _LIMITS.findall("\n".join(frontmatter.lines))
            if frontmatter.field("alwaysApply") != "true"
            else []
        )
        globs = sorted(set(re.findall(r"[^\s,\"'\[\]]+", " ".join(limits))) - {"-", "*", "**", "**/*"})
        return "" if home in self.memory.layout.roots else home, " ".join(globs)

    @cached_property
    def _is_an_assistants(self) -> bool:
        return any(posixpath.basename(path).lower() in _PERSONA for path in self.memory.versions)

    @cached_property
    def pointers(self) -> list[Mention]:
        found = [pointer for entry in self.entries for pointer in self._pointers_in(entry)]
        return found + [pointer for document in self.documents for pointer in _limits_of(document)]

    def _pointers_in(self, entry: Entry) -> list[Mention]:
        document = self.memory.documents[entry.path]
        if document.cache:
            found = self._references(document).get(entry.line, [])
        else:
            found = _references_in(document, entry)
        text = self.memory.markdown(entry) if found else ""
        references = (Reference(start, end, Target(kind), *names) for start, end, kind, *names in found)
        return [Mention(entry, text, reference) for reference in references]

    @cached_property
    def relations(self) -> Relations:
        """Logs take part as evidence. A draft or report vouches for nothing."""
        memory = self.memory
        entries = filter(self._vouches, self.focus.entries if self.focus else memory.entries())
        cached_for = None if self.focus else memory.cached_for
        return Relations(entries, memory.last_confirmed, memory.is_imported, cached_for)

    @cached_property
    def project(self) -> Project:
        return Project(self.tree, reads_history=not self.focus)

    @cached_property
    def remembered(self) -> StandingVerdicts:
        return StandingVerdicts(self.memory.snapshot)

    def ignores(self, rule: str, path: str, line: int) -> bool:
        """Whether the config or a comment turns `rule` off there."""
        if path not in self._ignores:
            self._ignores[path] = Ignores(self.memory.document_or_new(path))
        return self.memory.config.rules[rule] == "off" or self._ignores[path].cover(rule, line)


def _limits_of(document: Document) -> Iterator[Mention]:
    """The patterns in a rule's frontmatter. If they match nothing, the rule is never loaded."""
    text = "\n".join(document.frontmatter.lines) if document.kind == Kind.INSTRUCTION else ""
    for found in _LIMITS.finditer(text):
        first, last = (text.count("\n", 0, position) + 1 for position in found.span())
        entry = Entry(document.path, first, last, found[0], Shape.DESCRIPTION, document.kind)
        yield from (Mention(entry, found[0], reference) for reference in find_references(found[0]))


def _references_in(document: Document, entry: Entry) -> list[_Found]:
    references = find_references(document.markdown(entry.line, entry.end_line))
    return [(start, end, kind.value, name, via) for start, end, kind, name, via in references]


def _references_by_line(document: Document) -> list[tuple[int, list[_Found]]]:
    return [(entry.line, found) for entry in document.entries if (found := _references_in(document, entry))]
