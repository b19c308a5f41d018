"""What the code says about memory's entries, as lines that a model can be shown and can quote."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from memgit.check.inspection import Inspection
from memgit.check.mismatches import Mismatches
from memgit.check.run import run_rule
from memgit.check.symbols import is_source
from memgit.check.tree import Tree
from memgit.judge.lines import CodeLine, audited_lines, is_sendable, may_be_secret
from memgit.language.secrets import has_secret
from memgit.memory.entry import Entry, Shape
from memgit.memory.memory import Memory
from memgit.messages import one_line
from memgit.repo import log

_MOST_FOR_AN_ENTRY = 6
_LONGEST_SUBJECT = 120


class CodeEvidence:
    """It reads nothing until it is asked."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._inspection = Inspection(Tree(memory))
        self._subject_of = cache(self._read_subject)

    def on(self, entry: Entry) -> Sequence[CodeLine]:
        """What the rules hold against the entry, then the manifests' lines on what it names."""
        return self._by_entry.get(entry, [])[:_MOST_FOR_AN_ENTRY]

    @cached_property
    def lines(self) -> list[CodeLine]:
        return [line for entry in self._by_entry for line in self.on(entry)]

    def in_file(self, path: str) -> list[CodeLine]:
        """Of a manifest, any line may be quoted."""
        manifest = self._inspection.project.manifests.get(path)
        own = enumerate(manifest.text.splitlines() if manifest else (), 1)
        written = (CodeLine.of(path, number, text.strip()) for number, text in own if re.search(r"\w", text))
        return [*(line for line in self.lines if line.path == path), *written]

    def covers(self, path: str) -> bool:
        """Whether it is a file of the code that a rule or a model may have quoted."""
        if path in self._inspection.project.manifests or (
            is_source(path) and self._inspection.tree.has(path)
        ):
            return True
        return any(line.path == path for line in self.lines)

    @cached_property
    def _by_entry(self) -> dict[Entry, list[CodeLine]]:
        found: dict[Entry, dict[tuple[str, str], CodeLine]] = defaultdict(dict)
        for entry, line in self._testimonies():
            if is_sendable(None, line):
                found[entry].setdefault((line.path, line.text), line)
        return {entry: list(lines.values()) for entry, lines in found.items()}

    def _testimonies(self) -> Iterator[tuple[Entry, CodeLine]]:
        inspection = self._inspection
        inspection.entries = [line for line in audited_lines(self._memory) if line.shape != Shape.DESCRIPTION]
        for fault in (*run_rule("dead-reference", inspection), *run_rule("drift", inspection)):
            if fault.entry and fault.proof:
                yield (
                    fault.entry,
                    replace(fault.proof, text=fault.proof.text + self._subject_of(fault.proof.commit)),
                )
        yield from Mismatches(inspection).declarations()

    def _read_subject(self, commit: str | None) -> str:
        subject = log.commit_message(self._memory.repository, commit).partition("\n")[0] if commit else ""
        is_fit = subject and not (has_secret(subject) or may_be_secret(subject))
        return f" (commit: {one_line(subject, _LONGEST_SUBJECT)})" if is_fit else ""
