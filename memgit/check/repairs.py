"""The repairs that need no judgement: following a moved path, and turning "yesterday" into its date."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from memgit.check.dead_paths import DeadPath, find_dead_paths
from memgit.check.inspection import Inspection
from memgit.check.rules.relative_date import find_drifting
from memgit.check.tree import Tree
from memgit.language.redaction import holds_secret
from memgit.language.references import Target
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory


class Place(NamedTuple):
    path: str
    line: int


@dataclass(frozen=True)
class Repair:
    """All the repairs of one entry. `markdown` replaces its own lines, and has as many."""

    entry: Entry
    markdown: str
    reason: str
    evidence: tuple[Place, ...]


class _Patch(NamedTuple):
    start: int
    end: int
    text: str
    line: int
    reason: str


def find_repairs(memory: Memory, entries: list[Entry] | None = None) -> list[Repair]:
    """Instruction files only get moved paths. What is ignored, or holds a secret, stays as it is."""
    inspection = Inspection(Tree(memory))
    if entries is not None:
        inspection.entries = entries
    patches: dict[Entry, list[_Patch]] = defaultdict(list)
    for rule, find in (("dead-reference", _moved_paths), ("relative-date", _relative_dates)):
        for entry, patch in find(inspection):
            if not inspection.ignores(rule, entry.path, patch.line):
                patches[entry].append(patch)
    patched = sorted(patches, key=lambda entry: (entry.path, entry.line))
    return [
        _repair(entry, memory.markdown(entry), sorted(patches[entry]))
        for entry in patched
        if not holds_secret(memory.documents[entry.path], entry.line, entry.end_line)
    ]


def _moved_paths(inspection: Inspection) -> Iterator[tuple[Entry, _Patch]]:
    for dead in find_dead_paths(inspection):
        if dead.is_exact and not dead.is_shelved and (name := _new_name(dead)):
            entry, _, reference = dead.pointer
            yield entry, _Patch(reference.start, reference.end, name, dead.pointer.line, dead.story)


def _new_name(dead: DeadPath) -> str | None:
    """The new path, written from where the old one was. None if it cannot stand in the text as it is."""
    if not (dead.grave and dead.moved_to) or not dead.moved_to.isprintable():
        return None
    entry, markdown, (start, end, kind, old) = dead.pointer
    if kind is Target.LINK:
        folder = "" if old.startswith("/") else posixpath.dirname(entry.path)
        path = posixpath.relpath(f"/{dead.moved_to}", f"/{folder}")
        path = "".join(quote(letter) if letter.isascii() else letter for letter in path)
    elif kind is Target.WIKILINK:
        path = posixpath.basename(dead.moved_to).removesuffix("" if old.endswith(".md") else ".md")
    else:
        base = dead.grave.path.removesuffix(posixpath.normpath(old))
        path = dead.moved_to.removeprefix("" if old.startswith("../") else base)
    stands_apart = kind is Target.WIKILINK or markdown[start - 1 : start] == markdown[end : end + 1] == "`"
    if set(path) & set("`|[]<>*") or (" " in path and not stands_apart):
        return None
    opening = next((mark for mark in ("./", "/") if old.startswith(mark) and not path.startswith("../")), "")
    return opening + path + "/" * old.endswith("/")


def _relative_dates(inspection: Inspection) -> Iterator[tuple[Entry, _Patch]]:
    for entry, line, words, meaning, is_sure in find_drifting(inspection):
        if is_sure and meaning.wording:
            reason = (
                f'"{words}" was written on {inspection.memory.written(entry)}, so it means {meaning.date}.'
            )
            yield entry, _Patch(meaning.start, meaning.end, meaning.wording, line, reason)


def _repair(entry: Entry, markdown: str, patches: list[_Patch]) -> Repair:
    untouched = len(markdown)
    for patch in reversed(patches):
        if patch.end <= untouched:
            markdown, untouched = markdown[: patch.start] + patch.text + markdown[patch.end :], patch.start
    reasons = dict.fromkeys(patch.reason for patch in patches)
    places = dict.fromkeys(Place(entry.path, patch.line) for patch in patches)
    return Repair(entry, markdown, " ".join(reasons), tuple(places))
