"""`drift`: a symbol, default, command, version or package that the code does not bear out."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from memgit.check.finding import Fault, Patch
from memgit.check.inspection import Inspection
from memgit.check.manifest_drift import dropped_packages, wrong_commands, wrong_managers, wrong_versions
from memgit.check.mentions import Mention, Mismatch, tells_history, tells_of_work
from memgit.check.symbols import Symbols, defaults_in_code, is_source, is_test, used_in_code
from memgit.check.tree import describe_change
from memgit.judge.lines import CodeLine
from memgit.language.references import Target, find_identifiers, find_references
from memgit.language.tooling import find_defaults, literal_value
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.repo.log import changed_files, last_to_change

_MODULE_ENDINGS = ("", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".py")


class _Removal(NamedTuple):
    """A mention of a symbol that a file defined in an earlier commit."""

    mention: Mention
    commit: str
    path: str
    """The file that defined the name in `commit`."""


def find(inspection: Inspection) -> Iterator[Fault]:
    finders = (
        wrong_commands,
        wrong_versions,
        dropped_packages,
        wrong_managers,
        _wrong_defaults,
        _missing_symbols,
    )
    for find_mismatches in finders:
        for mismatch in find_mismatches(inspection):
            if _misleads(inspection.memory, mismatch):
                yield _fault(mismatch)


def _misleads(memory: Memory, mismatch: Mismatch) -> bool:
    """Whether the entry speaks of the present, and the owner has not confirmed it since the code changed."""
    mention, proof = mismatch.mention, mismatch.proof
    confirmed = memory.record(mention.entry.id).confirmed
    if confirmed and confirmed >= proof.day:
        return False
    return proof.day == date.min or not tells_history(memory, mention, proof.path, proof.day)


def _fault(mismatch: Mismatch) -> Fault:
    (entry, _, reference), patch = mismatch.mention, mismatch.patch
    advice = "`memgit check --fix` follows the rename" if patch and patch.is_sure else "Update the entry"
    return Fault(
        entry.path,
        mismatch.mention.line,
        mismatch.message,
        f"{advice}. If it still holds as it is: `memgit confirm {entry.id}`.",
        (reference.kind, reference.name.lower()),
        entry,
        once_a_file=mismatch.once_a_file,
        patch=patch,
        proof=mismatch.proof,
        gone=mismatch.gone,
    )


def _missing_symbols(inspection: Inspection) -> Iterator[Mismatch]:
    """The symbols that the code no longer has. Any use counts, since there are many ways to define one."""
    head = inspection.memory.snapshot.commit
    if not (inspection.reads_symbols and head):
        return
    mentions = _symbol_mentions(inspection)
    if inspection.focus or not any(inspection.describes_code(mention.entry) for mention in mentions):
        # With few changes or few names, what was removed is quicker to find than what the code still has.
        mentions = [removal.mention for removal in _removals(inspection, mentions, head)]
    used = used_in_code(inspection.tree, {mention.reference.name for mention in mentions})
    missing = [mention for mention in mentions if mention.reference.name not in used]
    removed = {removal.mention: removal for removal in _removals(inspection, missing, head)}
    for mention in missing:
        if mention not in removed:
            if mismatch := _unknown_import(inspection, mention):
                yield mismatch
        elif _is_beyond_doubt(inspection, removed[mention]):
            yield _removed_symbol(inspection, removed[mention], head)


def _symbol_mentions(inspection: Inspection) -> list[Mention]:
    """The symbols that entries name. In a file on this code, those in samples and plain words count too."""
    found = [mention for mention in inspection.mentions if mention.reference.kind is Target.SYMBOL]
    # An assistant's skills are about other programs.
    is_skill = inspection.memory.layout.is_skill
    found = [m for m in found if not is_skill(m.entry.path) or inspection.describes_code(m.entry)]
    for entry in filter(inspection.describes_code, inspection.entries):
        markdown = inspection.memory.markdown(entry)
        found += (Mention(entry, markdown, reference) for reference in find_identifiers(markdown))
    return list({(mention.entry, mention.reference.start): mention for mention in found}.values())


def _removals(inspection: Inspection, mentions: Sequence[Mention], head: str) -> Iterator[_Removal]:
    """The symbols that were defined, when they were written of, in a file that has changed since."""
    repository = inspection.memory.repository
    symbols = Symbols(repository, {mention.reference.name for mention in mentions})
    by_commit: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        for commit in _commits_behind(inspection, mention.entry) or [head]:
            by_commit[commit].append(mention)
    for commit, group in by_commit.items():
        committed = changed_files(repository, commit, head, added=False) if commit != head else []
        changes = [*inspection.tree.changes, *committed]
        had = symbols.of({c.path: c.old for c in changes if c.old and is_source(c.path)})
        defined_in = {name: path for path, names in had.items() for name in names}
        for mention in group:
            if path := defined_in.get(mention.reference.name):
                yield _Removal(mention, commit, path)


def _commits_behind(inspection: Inspection, entry: Entry) -> Collection[str]:
    """The commit that brought the entry and, in a file on this code, that of the file's oldest entry."""
    origins = {} if inspection.focus else inspection.memory.history.origins
    if not (own := origins.get(entry.id)) or not own.commit:
        return ()
    ids = inspection.memory.documents[entry.path].ids if inspection.describes_code(entry) else ()
    oldest = min((origins[one] for one in ids if one in origins), key=lambda origin: origin.day, default=own)
    return dict.fromkeys([oldest.commit or own.commit, own.commit])


def _is_beyond_doubt(inspection: Inspection, removal: _Removal) -> bool:
    """Whether the mention surely means the removed symbol, and is no history or namesake in other code."""
    entry, markdown, reference = removal.mention
    if not removal.mention.is_affirmed or tells_of_work(inspection.memory, entry):
        return False
    if removal.mention.is_in_code_sample and is_test(removal.path):
        return False  # A sample's own variables are often those of the test that it was taken from.
    paths = (found.name for found in find_references(markdown) if found.kind in (Target.PATH, Target.LINK))
    if named := {posixpath.basename(path) for path in paths if is_source(path)}:
        return posixpath.basename(removal.path) in named
    # A deleted file takes many names with it, and some of them mean other things too.
    is_namesake = posixpath.basename(removal.path).startswith(f"{reference.name}.")
    is_code = markdown.startswith("(", reference.end) or removal.mention.is_in_code_sample
    return inspection.tree.has(removal.path) or is_namesake or is_code


def _removed_symbol(inspection: Inspection, removal: _Removal, head: str) -> Mismatch:
    memory, name = inspection.memory, removal.mention.reference.name
    last = last_to_change(memory.repository, name, removal.path, removal.commit, head)
    when = describe_change(last.commit, last.day) if last else f"since {removal.commit[:7]}"
    message = f"The symbol `{name}` is gone: {removal.path} lost it {when}."
    day, commit = (last.day, last.commit) if last else (memory.today, None)
    proof = CodeLine.of(removal.path, 1, message, day, commit)
    return Mismatch(removal.mention, message, proof, once_a_file=True)


def _unknown_import(inspection: Inspection, mention: Mention) -> Mismatch | None:
    """The mismatch for a name that a sample imports from one of this repository's modules."""
    _, _, _, name, module = mention.reference
    files = (path for end in _MODULE_ENDINGS if module for path in inspection.tree.ending_in(module + end))
    if not (path := next(files, None)) or mention.may_be_absent or re.search("(?i)your|my|example|foo", name):
        return None
    message = f"`{name}` is imported from {path}, but no source file has that name."
    return Mismatch(mention, message, CodeLine.of(path, 1, message), once_a_file=True)


def _wrong_defaults(inspection: Inspection) -> Iterator[Mismatch]:
    """The stated defaults that none of the code's declarations of that name has."""
    markdown = inspection.memory.markdown
    stated = [
        (Mention(entry, markdown(entry), reference), value)
        for entry in filter(inspection.describes_code, inspection.entries)
        for reference, value in find_defaults(markdown(entry))
    ]
    declared = defaults_in_code(inspection.tree, {mention.reference.name for mention, _ in stated})
    for mention, value in stated:
        start, end, _, name, _ = mention.reference
        others = declared.get(name, {})
        may_agree = {literal_value(value), None} & set(map(literal_value, others))
        if others and not may_agree and not mention.may_be_absent:
            new, proof = next(iter(others.items()))
            message = f"The default of `{name}` is not {value}: {proof.path}:{proof.line} has {new}."
            patch = Patch(start, end, new, is_sure=False) if len(others) == 1 else None
            yield Mismatch(mention, message, proof, patch)
