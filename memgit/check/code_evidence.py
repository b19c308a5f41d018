"""What the code says about memory's entries, as lines that a model can be shown and can quote."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from memgit.check.inspection import Inspection
from memgit.check.manifests import proof_of_value
from memgit.check.rules import run_rule
from memgit.check.symbols import is_source
from memgit.judge.lines import CodeLine, audited_lines, is_sendable, may_be_secret
from memgit.language.references import Target
from memgit.language.secrets import has_secret
from memgit.memory.entry import Entry, Shape
from memgit.memory.memory import Memory
from memgit.messages import one_line
from memgit.repo import log

_MAX_FOR_AN_ENTRY = 6
_LONGEST_SUBJECT = 120


class CodeEvidence:
    """The lines of the code that bear on each entry. Nothing is read before it is asked for."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        lines = (line for line in audited_lines(memory) if line.shape != Shape.DESCRIPTION)
        self._inspection = Inspection(memory, entries=lines)
        self._subject_of = cache(self._read_subject)

    def on(self, entry: Entry) -> Sequence[CodeLine]:
        """What the rules hold against the entry, then the manifests' lines on what it names."""
        return self._by_entry.get(entry, [])[:_MAX_FOR_AN_ENTRY]

    @cached_property
    def lines(self) -> list[CodeLine]:
        return [line for entry in self._by_entry for line in self.on(entry)]

    def in_file(self, path: str) -> list[CodeLine]:
        """The lines of a file that may be quoted. In a manifest that is any line."""
        manifest = self._inspection.project.manifests.get(path)
        own = enumerate(manifest.text.splitlines() if manifest else (), 1)
        written = (CodeLine.of(path, number, text.strip()) for number, text in own if re.search(r"\w", text))
        return [*(line for line in self.lines if line.path == path), *written]

    def covers(self, path: str) -> bool:
        """Whether it is a file of the code that a rule or a model may have quoted."""
        project, tree = self._inspection.project, self._inspection.tree
        if path in project.manifests or (is_source(path) and tree.has(path)):
            return True
        return any(line.path == path for line in self.lines)

    @cached_property
    def _by_entry(self) -> dict[Entry, list[CodeLine]]:
        found: dict[Entry, dict[tuple[str, str], CodeLine]] = defaultdict(dict)
        for entry, line in (*self._proofs(), *self._declarations()):
            if is_sendable(None, line):
                found[entry].setdefault((line.path, line.text), line)
        return {entry: list(lines.values()) for entry, lines in found.items()}

    def _proofs(self) -> Iterator[tuple[Entry, CodeLine]]:
        """What the rules found against entries, each with the subject of the commit that caused it."""
        for fault in (*run_rule("dead-reference", self._inspection), *run_rule("drift", self._inspection)):
            if fault.entry and (proof := fault.proof):
                yield fault.entry, replace(proof, text=proof.text + self._subject_of(proof.commit))

    def _declarations(self) -> Iterator[tuple[Entry, CodeLine]]:
        """The manifests' lines on the commands and the versioned tools that entries name, right or wrong."""
        inspection, project = self._inspection, self._inspection.project
        named = [(entry, reference.kind, reference.name) for entry, _, reference in inspection.mentions]
        for entry, markdown in inspection.project_entries:
            words = re.findall(r"@?[A-Za-z][\w./-]*\w", markdown) if re.search(r"\d", markdown) else ()
            named += ((entry, Target.RUNTIME, word.lower().removesuffix(".js")) for word in words)
            named += ((entry, Target.DEPENDENCY, name) for w in words for name in project.packages_named(w))
        declared = {name for m in project.manifests.values() for name, value in m.declared.items() if value}
        for entry, kind, name in dict.fromkeys(named):
            if (kind, name) in declared and inspection.describes_code(entry):
                for manifest in project.declaring((kind, name), inspection.project_folder(entry))[:1]:
                    yield entry, proof_of_value(manifest, name, manifest.declared[kind, name])

    def _read_subject(self, commit: str | None) -> str:
        subject = log.commit_message(self._memory.repository, commit).partition("\n")[0] if commit else ""
        is_fit = subject and not (has_secret(subject) or may_be_secret(subject))
        return f" (commit: {one_line(subject, _LONGEST_SUBJECT)})" if is_fit else ""
