"""Which paths, links, patterns and drawn files in memory lead nowhere.

Most path-like words never named a file of this repository. So a path is dead only if history shows that it
was deleted, or if it plainly means a file here, and nothing that is here now answers to it.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from memgit.check.inspection import Inspection, Mention
from memgit.check.tree import Deletion, Renames, find_near_miss, matching, page_name
from memgit.language.references import Target
from memgit.lazy import regex
from memgit.memory.entry import Shape
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index

_SHELF = regex(r"(?i)(?:^|/)[._]?(?:archive[ds]?|attic|old|deprecated|trash|backups?)/")
_PLAIN_NAME = regex(r"(?:[\w./-]|[(\[]\w+[)\]]/)*(?:\.[a-z]\w*|/)")
_TO_BE_MADE = regex(
    r"(?i)\b(?:creat|add|new|output|generat|writ|sav|plan|propos|suggest|template|deliver|future|todo)"
)
_PATHS = (Target.PATH, Target.LISTED)
_SERENA = ".serena/memories"
_MOST_ANCHORS = 20
_LEAST_FAITHFUL = 0.75
"""A drawing with a smaller share of real files may be a sketch of what is to come."""


class DeadPath(NamedTuple):
    pointer: Mention
    grave: Deletion | None
    """None for a file that never was. For a pattern, that of the last file which it matched."""
    moved_to: str | None = None
    """Where the file went or, if it never was, the one that is plainly meant."""
    is_exact: bool = True
    """False if the text gives only the end of the path."""

    @property
    def is_shelved(self) -> bool:
        """Whether the file was put away rather than moved, so that what mentions it is probably over too."""
        was_shelved = self.grave and _SHELF.search(self.grave.path)
        return bool(self.moved_to and _SHELF.search(self.moved_to) and not was_shelved)

    @property
    def story(self) -> str:
        """What became of the file."""
        grave, (_, _, kind, name, _) = self.grave, self.pointer.reference
        if not grave and self.moved_to:
            return f"`{name}` is not in git, but `{self.moved_to}` is."
        if not grave:
            what = {Target.LINK: "The link to `", Target.MEMORY: "`mem:"}.get(kind, "`")
            return f"{what}{name}` leads to no file in git."
        fate = f"moved to `{self.moved_to}`" if self.moved_to else "was deleted"
        when = f"in {grave.commit[:7]} on {grave.day}" if grave.commit else "in this change"
        if kind is Target.PATTERN:
            last = "its files" if self.moved_to else f"the last, `{grave.path}`,"
            return f"`{name}` matches no file: {last} {fate} {when}."
        return f"`{grave.path}` {fate} {when}."


class _Suspect(NamedTuple):
    pointer: Mention
    places: list[str]
    """The paths that it could mean, likeliest first."""
    grave: Deletion | None


def find_dead_paths(inspection: Inspection) -> list[DeadPath]:
    search = _Search(inspection)
    suspects = [*search.named(), *search.drawn(), *search.patterns()]
    judged = [(suspect, dead) for suspect in suspects if (dead := search.judge(suspect))]
    if not judged:
        return []
    ignored = inspection.memory.repository.ignored(
        {p for suspect, _ in judged for p in _likely_places(suspect)}
    )
    return [dead for suspect, dead in judged if ignored.isdisjoint(_likely_places(suspect))]


def _likely_places(suspect: _Suspect) -> list[str]:
    if suspect.grave:
        return [suspect.grave.path + "/" * suspect.grave.is_folder]
    return [place + ending for place in suspect.places for ending in ("", "/")]


class _Search:
    def __init__(self, inspection: Inspection) -> None:
        self._inspection, self._memory, self._tree = inspection, inspection.memory, inspection.tree

    def named(self) -> Iterator[_Suspect]:
        """The paths and links that are not there."""
        places = {
            pointer: paths
            for pointer in self._inspection.pointers
            if (paths := self._places(pointer)) and self._memory.versions.keys().isdisjoint(paths)
        }
        for suspect in self._with_graves(places) if places else ():
            is_worth_a_look = suspect.grave or self._should_exist(suspect.pointer)
            if is_worth_a_look and not any(map(self._tree.has, suspect.places)):
                yield suspect

    def drawn(self) -> Iterator[_Suspect]:
        """What drawings show and is not there. A folder stands for all that is drawn in it."""
        pointers = (p for p in self._inspection.pointers if p.reference.kind is Target.DRAWN)
        for _, group in groupby(pointers, key=lambda pointer: (pointer.entry, pointer.reference.via)):
            nodes = list(group)
            if (top := self._top_of(nodes)) is None:
                continue
            paths = {node: posixpath.normpath(posixpath.join(top, node.reference.name)) for node in nodes}
            missing = {node: path for node, path in paths.items() if not self._tree.has(path)}
            graves = self._tree.graveyard.among(set(missing.values()))
            is_faithful = len(nodes) - len(missing) + len(graves) >= _LEAST_FAITHFUL * len(nodes)
            for node, path in missing.items():
                is_inside = any(path.startswith(f"{folder}/") for folder in missing.values())
                if not is_inside and (path in graves or (is_faithful and self._should_exist(node))):
                    yield _Suspect(node, [path], graves.get(path))

    def patterns(self) -> Iterator[_Suspect]:
        """The patterns that once matched files and now match none."""
        for pointer in (p for p in self._inspection.pointers if p.reference.kind is Target.PATTERN):
            places = _joined(self._inspection.folders_of(pointer.entry), pointer.reference.name)
            anywhere = [*places, f"**/{posixpath.normpath(pointer.reference.name)}"]
            if not matching(places, self._tree.files):
                exact = self._tree.graveyard.matching(places)
                if graves := exact or self._tree.graveyard.matching(anywhere):
                    yield _Suspect(pointer, places if exact else anywhere, graves[-1])

    def judge(self, suspect: _Suspect) -> DeadPath | None:
        pointer, places, grave = suspect
        kind, name = pointer.reference.kind, pointer.reference.name
        if pointer.is_excused or (kind is Target.WIKILINK and self._tree.has_page(name)):
            return None
        if grave is None:
            return self._never_there(suspect)
        if kind is Target.PATTERN:
            return self._unmatched(suspect, grave)
        is_exact = grave.path in places or kind is Target.WIKILINK
        # A package's own notes mean its own files, whatever other packages call theirs.
        home = self._inspection.home_of(pointer.entry)
        within = home if grave.path.startswith(f"{home}/") else ""
        has_namesake = kind in _PATHS and bool(self._tree.ending_in(name, within))
        if (has_namesake or not is_exact) and self._memory.written(pointer.entry) > grave.day:
            return None  # Written after the deletion, it means some other file.
        if has_namesake and not is_exact:
            return None
        moved_to = next(filter(self._tree.has, self._moves.trail(grave)), None)
        return None if has_namesake and not moved_to else DeadPath(pointer, grave, moved_to, is_exact)

    def _unmatched(self, suspect: _Suspect, grave: Deletion) -> DeadPath | None:
        """One that matches in a deeper folder is dead only if its files went there since it was written."""
        pointer, name = suspect.pointer, posixpath.normpath(suspect.pointer.reference.name)
        moved_to = self._moves.pattern(name, self._tree.graveyard.matching(suspect.places))
        is_followed = (
            moved_to
            and f"**/{name}" not in suspect.places
            and self._memory.written(pointer.entry) <= grave.day
        )
        return (
            DeadPath(pointer, grave, moved_to)
            if is_followed or not matching([f"**/{name}"], self._tree.files)
            else None
        )

    def _should_exist(self, pointer: Mention) -> bool:
        """Whether it means a file of this repository, though git never had one by that name."""
        entry, (start, end, kind, name, _) = pointer.entry, pointer.reference
        if kind is Target.MEMORY:
            return _SERENA in entry.path and not name.startswith("global/")
        if kind is Target.LINK and ("\\" in pointer.markdown[start:end] or not self._is_own_list(entry.path)):
            return False  # A backslash can be read in two ways.
        if kind is Target.LINK and name.endswith(".md"):
            return True
        is_placed = kind in (Target.LINK, Target.DRAWN) or (kind in _PATHS and "/" in name.strip("./"))
        return is_placed and bool(_PLAIN_NAME.fullmatch(name)) and self._inspection.describes_code(entry)

    def _is_own_list(self, path: str) -> bool:
        """Elsewhere a link to a page that never was is mostly pasted from another project."""
        layout = self._memory.layout
        return is_index(path) or layout.is_always_loaded(path) or layout.kind_of(path) == Kind.INSTRUCTION

    def _never_there(self, suspect: _Suspect) -> DeadPath | None:
        pointer, places, _ = suspect
        remark = pointer.markdown[pointer.reference.end :].partition("\n")[0]
        if pointer.reference.kind is Target.DRAWN and _TO_BE_MADE.search(remark):
            return None
        if pointer.reference.kind not in _PATHS:
            return DeadPath(pointer, None, find_near_miss(self._tree, places))
        name = posixpath.normpath(pointer.reference.name)
        starts_elsewhere = not (name.startswith("../") or self._tree.ending_in(name.partition("/")[0]))
        if pointer.is_in_program or starts_elsewhere or self._tree.ending_in(name):
            return None
        meant = find_near_miss(self._tree, places)
        return DeadPath(pointer, None, meant) if meant or self._is_listed_as_there(suspect) else None

    def _is_listed_as_there(self, suspect: _Suspect) -> bool:
        """Whether it heads an item in a list of files, others of which exist, and its folder exists too."""
        pointer, tree = suspect.pointer, self._tree
        entry = pointer.entry
        if entry.shape != Shape.ITEM or not entry.text.lstrip("`*").startswith(pointer.reference.name):
            return False
        if _TO_BE_MADE.search(
            " ".join((*entry.context[-2:], entry.text.replace(pointer.reference.name, "")))
        ):
            return False
        beside = (
            p
            for p in self._inspection.pointers
            if p.entry.path == entry.path and p.entry.context == entry.context
        )
        has_company = any(tree.has(place) for other in beside for place in self._places(other))
        return has_company and any(tree.has(posixpath.dirname(place)) for place in suspect.places)

    def _places(self, pointer: Mention) -> list[str]:
        kind, name, roots = pointer.reference.kind, pointer.reference.name, self._memory.layout.roots
        beside = posixpath.dirname(pointer.entry.path)
        if kind is Target.WIKILINK:
            return _joined([beside, *roots], f"{name.removesuffix('.md')}.md")
        folders = self._inspection.folders_of(pointer.entry)
        if kind is Target.MEMORY:
            return _joined(folders, f"{_SERENA}/{name.removesuffix('.md')}.md")
        if kind is Target.LINK:
            return _joined(roots if name.startswith("/") else [beside, *folders], name.lstrip("/"))
        return _joined(folders, name) if kind in _PATHS else []

    def _with_graves(self, places: dict[Mention, list[str]]) -> Iterator[_Suspect]:
        graveyard = self._tree.graveyard
        names = {posixpath.basename(paths[0]) for paths in places.values()}
        if any(pointer.reference.kind is Target.WIKILINK for pointer in places):
            pages = set(map(page_name, names))
            names |= {name for name in graveyard.names() if name.endswith(".md") and page_name(name) in pages}
        files: dict[str, list[Deletion]] = defaultdict(list)
        for namesake in graveyard.files_named(names):
            files[page_name(namesake.path)].append(namesake)
        graves = graveyard.among(set().union(*places.values()))
        for pointer, paths in places.items():
            exact = next((graves[path] for path in paths if path in graves), None)
            yield _Suspect(pointer, paths, exact or _partial(pointer, files[page_name(paths[0])]))

    def _top_of(self, nodes: Sequence[Mention]) -> str | None:
        """The folder that a drawing shows. Its label may be a path, the project's name, or missing."""
        label, names = nodes[0].reference.via, [posixpath.normpath(node.reference.name) for node in nodes]
        folders = self._inspection.folders_of(nodes[0].entry)
        labelled = (
            [top for top in _joined(folders, label) if self._tree.has(top)] if label.strip("./") else []
        )
        ending = posixpath.join(label.strip("./"), names[0])
        elsewhere = self._tree.ending_in(ending)[:_MOST_ANCHORS]
        tops = [*labelled, *folders, *(path.removesuffix(names[0]).rstrip("/") for path in elsewhere)]

        def known(top: str) -> int:
            paths = {posixpath.join(top, name) for name in names}
            there = set(filter(self._tree.has, paths))
            return len(there) + len(self._tree.graveyard.among(paths - there))

        best = max(dict.fromkeys(tops), key=known)
        return best if best in labelled or known(best) >= max(2, len(names) / 2) else None

    @cached_property
    def _moves(self) -> Renames:
        return Renames(self._tree)


def _joined(folders: Sequence[str], name: str) -> list[str]:
    """`name` from each of the folders, unless that leaves the repository."""
    places = dict.fromkeys(posixpath.normpath(posixpath.join(folder, name)) for folder in folders)
    return [place for place in places if not re.match(r"(?:\.\.?|\.git|)(?:/|$)", place)]


def _partial(pointer: Mention, namesakes: list[Deletion]) -> Deletion | None:
    """The one deleted file whose path ends as the text does."""
    if pointer.reference.kind is Target.WIKILINK:
        return max(namesakes, key=lambda grave: grave.day, default=None)
    matches = [grave for grave in namesakes if grave.path.endswith(f"/{pointer.reference.name}")]
    return matches[0] if len(matches) == 1 and pointer.reference.kind in _PATHS else None
