"""`drift`: a symbol, default, command, version or package that the code does not bear out."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memgit.check.finding import Fault, Patch
from memgit.check.inspection import Inspection, Mention
from memgit.check.mentions import tells_of_work
from memgit.check.mismatches import Mismatches, drifted
from memgit.check.symbols import Symbols, defaults_in_code, is_source, is_test, used_in_code
from memgit.judge.lines import CodeLine
from memgit.language.references import Target, find_identifiers, find_references
from memgit.language.tooling import find_defaults, literal_value
from memgit.memory.entry import Entry
from memgit.repo.changes import changed_files, last_to_change

_MODULE_ENDINGS = ("", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".py")


class _Loss(NamedTuple):
    pointer: Mention
    commit: str
    path: str
    """The file that defined the name in `commit`."""


def find(inspection: Inspection) -> Iterator[Fault]:
    mismatches = Mismatches(inspection)
    yield from mismatches.commands()
    yield from mismatches.versions()
    yield from mismatches.dependencies()
    yield from mismatches.managers()
    yield from _wrong_defaults(inspection)
    if inspection.reads_symbols and inspection.memory.snapshot.commit:
        yield from _missing_symbols(inspection, inspection.memory.snapshot.commit)


def _missing_symbols(inspection: Inspection, head: str) -> Iterator[Fault]:
    """Any use keeps a symbol alive, since code has many ways to define one."""
    mentions = _mentions(inspection)
    if inspection.focus or not any(inspection.describes_code(pointer.entry) for pointer in mentions):
        # With few changes or few names, what was lost is quicker to find than what the code still has.
        mentions = [loss.pointer for loss in _losses(inspection, mentions, head)]
    alive = used_in_code(inspection.tree, {pointer.reference.name for pointer in mentions})
    missing = [pointer for pointer in mentions if pointer.reference.name not in alive]
    lost = {loss.pointer: loss for loss in _losses(inspection, missing, head)}
    for pointer in missing:
        if pointer not in lost:
            yield from filter(None, [_unknown_import(inspection, pointer)])
        elif _is_beyond_doubt(inspection, lost[pointer]):
            yield from filter(None, [_lost(inspection, lost[pointer], head)])


def _mentions(inspection: Inspection) -> list[Mention]:
    """A file on this code means its symbols also in samples and in plain words."""
    found = [pointer for pointer in inspection.pointers if pointer.reference.kind is Target.SYMBOL]
    # An assistant's skills are about other programs.
    is_skill = inspection.memory.layout.is_skill
    found = [p for p in found if not is_skill(p.entry.path) or inspection.describes_code(p.entry)]
    for entry in filter(inspection.describes_code, inspection.entries):
        markdown = inspection.memory.markdown(entry)
        found += (Mention(entry, markdown, reference) for reference in find_identifiers(markdown))
    return list({(pointer.entry, pointer.reference.start): pointer for pointer in found}.values())


def _losses(inspection: Inspection, pointers: Sequence[Mention], head: str) -> Iterator[_Loss]:
    """The symbols that were defined, when they were written of, in a file that has changed since."""
    repository = inspection.memory.repository
    symbols = Symbols(repository, {pointer.reference.name for pointer in pointers})
    by_commit: dict[str, list[Mention]] = defaultdict(list)
    for pointer in pointers:
        for commit in _commits_behind(inspection, pointer.entry) or [head]:
            by_commit[commit].append(pointer)
    for commit, mentions in by_commit.items():
        committed = changed_files(repository, commit, head, added=False) if commit != head else []
        changes = [*inspection.tree.changes, *committed]
        had = symbols.of({c.path: c.old for c in changes if c.old and is_source(c.path)})
        homes = {name: path for path, names in had.items() for name in names}
        yield from (_Loss(p, commit, homes[p.reference.name]) for p in mentions if p.reference.name in homes)


def _commits_behind(inspection: Inspection, entry: Entry) -> Collection[str]:
    """The commit that brought it and, in a file on this code, the one that brought the file's oldest part."""
    origins = {} if inspection.focus else inspection.memory.history.origins
    if not (own := origins.get(entry.id)) or not own.commit:
        return ()
    ids = inspection.memory.documents[entry.path].ids if inspection.describes_code(entry) else ()
    oldest = min((origins[one] for one in ids if one in origins), key=lambda origin: origin.day, default=own)
    return dict.fromkeys([oldest.commit or own.commit, own.commit])


def _is_beyond_doubt(inspection: Inspection, loss: _Loss) -> bool:
    """A symbol may be part of a story, or a namesake in other code."""
    entry, markdown, reference = loss.pointer
    if loss.pointer.is_excused or loss.pointer.is_warned_against or tells_of_work(inspection.memory, entry):
        return False
    if loss.pointer.is_in_program and is_test(loss.path):
        return False  # A sample's own variables are often those of the test that it was taken from.
    paths = (found.name for found in find_references(markdown) if found.kind in (Target.PATH, Target.LINK))
    if named := {posixpath.basename(path) for path in paths if is_source(path)}:
        return posixpath.basename(loss.path) in named
    # A deleted file takes many names with it, and some of them mean other things too.
    is_namesake = posixpath.basename(loss.path).startswith(f"{reference.name}.")
    is_code = markdown.startswith("(", reference.end) or loss.pointer.is_in_program
    return inspection.tree.has(loss.path) or is_namesake or is_code


def _lost(inspection: Inspection, loss: _Loss, head: str) -> Fault | None:
    memory, name = inspection.memory, loss.pointer.reference.name
    removal = last_to_change(memory.repository, name, loss.path, loss.commit, head)
    when = f"in {removal.commit[:7]} on {removal.day}" if removal else f"since {loss.commit[:7]}"
    message = f"The symbol `{name}` is gone: {loss.path} lost it {when}."
    day, commit = (removal.day, removal.commit) if removal else (memory.today, None)
    return drifted(
        memory, loss.pointer, message, CodeLine.of(loss.path, 1, message, day, commit), once_a_file=True
    )


def _unknown_import(inspection: Inspection, pointer: Mention) -> Fault | None:
    """A name that a sample imports from one of this repository's modules."""
    _, _, _, name, module = pointer.reference
    files = (path for end in _MODULE_ENDINGS if module for path in inspection.tree.ending_in(module + end))
    if not (path := next(files, None)) or pointer.is_excused or re.search("(?i)your|my|example|foo", name):
        return None
    message = f"`{name}` is imported from {path}, but no source file has that name."
    return drifted(inspection.memory, pointer, message, CodeLine.of(path, 1, message), once_a_file=True)


def _wrong_defaults(inspection: Inspection) -> Iterator[Fault]:
    """Defaults that none of the code's declarations of that name has."""
    markdown = inspection.memory.markdown
    stated = [
        (Mention(entry, markdown(entry), reference), value)
        for entry in filter(inspection.describes_code, inspection.entries)
        for reference, value in find_defaults(markdown(entry))
    ]
    declared = defaults_in_code(inspection.tree, {pointer.reference.name for pointer, _ in stated})
    for pointer, value in stated:
        start, end, _, name, _ = pointer.reference
        others = declared.get(name, {})
        if (
            others
            and not {literal_value(value), None} & set(map(literal_value, others))
            and not pointer.is_excused
        ):
            new, proof = next(iter(others.items()))
            message = f"The default of `{name}` is not {value}: {proof.path}:{proof.line} has {new}."
            patch = Patch(start, end, new, is_sure=False) if len(others) == 1 else None
            yield from filter(None, [drifted(inspection.memory, pointer, message, proof, patch)])
