"""Repairs made from the rules' patches: `--fix` and the dream write the sure ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from memgit.check.finding import Fault, Fixed
from memgit.check.inspection import Inspection
from memgit.check.rules import REPAIRING_RULES, run_rule
from memgit.files import path_inside, replace_if_unchanged
from memgit.language.secrets import holds_secret
from memgit.memory.edits import EditError, Splice, apply_splices
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.messages import warn
from memgit.repo.repository import Repository, write_lock


@dataclass(frozen=True)
class Repair:
    """All the patches of one entry. `markdown` is the entry's text with them applied."""

    entry: Entry
    markdown: str
    faults: tuple[Fault, ...]

    @property
    def reason(self) -> str:
        return " ".join(dict.fromkeys((f.patch and f.patch.reason) or f.message for f in self.faults))


def repairable_faults(memory: Memory, entries: list[Entry] | None = None) -> list[Fault]:
    """The faults of the repairing rules in `entries`, or in all of memory, with one for each mention."""
    inspection = Inspection(memory, entries=entries, reads_symbols=False)  # A lost symbol has no repair.
    return [fault for rule in REPAIRING_RULES for fault in run_rule(rule, inspection)]


def repairs_of(memory: Memory, faults: Iterable[Fault], *, sure: bool = True) -> Iterator[Repair]:
    """The repairs that the sure patches make or, if not `sure`, those that the others make.

    An entry that holds a secret stays as it is.
    """
    patched: dict[Entry, list[Fault]] = defaultdict(list)
    for fault in faults:
        if fault.entry and fault.patch and fault.patch.is_sure == sure:
            patched[fault.entry].append(fault)
    for entry in sorted(patched, key=lambda entry: (entry.path, entry.line)):
        if not holds_secret(memory.documents[entry.path], entry.line, entry.end_line):
            in_order = sorted(patched[entry], key=lambda fault: fault.line)
            yield Repair(entry, _patched(memory.markdown(entry), in_order), tuple(in_order))


def apply_repairs(repository: Repository, only: Collection[str | None] | None = None) -> tuple[Fixed, ...]:
    """Write the sure repairs to the working tree, for the ids in `only` or for all. Nothing is staged."""
    memory = Memory(WorkingTree(repository))
    found = repairs_of(memory, repairable_faults(memory))
    wanted = [repair for repair in found if only is None or repair.entry.id in only]
    fixed = []
    for path, group in groupby(wanted, key=lambda repair: repair.entry.path):
        repairs = list(group)
        data, file = memory.documents[path].file.data, path_inside(repository.root, path)
        try:
            edited = apply_splices(data, (Splice.replacing(r.entry, r.markdown) for r in repairs))
            with write_lock(repository):
                if not replace_if_unchanged(file, data, edited.data):
                    raise EditError("it changed meanwhile")
        except EditError as error:
            warn("Did not repair %s: %s. Edit it by hand, or run this again.", path, error)
            continue
        fixed += [Fixed(path, r.entry.line, memory.markdown(r.entry), r.markdown, r.reason) for r in repairs]
    return tuple(fixed)


def _patched(markdown: str, faults: list[Fault]) -> str:
    """The markdown with the patches applied. Of two that overlap, the later is kept."""
    untouched = len(markdown)
    for patch in sorted((fault.patch for fault in faults if fault.patch), reverse=True):
        if patch.end <= untouched:
            markdown, untouched = markdown[: patch.start] + patch.text + markdown[patch.end :], patch.start
    return markdown
