"""Which paths, links and wikilinks in memory lead nowhere.

Most path-like words never named a file of this repository. So a path is dead only if history
shows that it was deleted, and nothing that is here now answers to it.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memgit.check.graveyard import Grave, Graveyard
from memgit.check.inspection import Inspection, Pointer
from memgit.check.moves import Moves
from memgit.check.tree import Tree, page_name
from memgit.language.references import Target
from memgit.memory.layout import is_index
from memgit.patterns import regex

_SHELF = regex(r"(?i)(?:^|/)[._]?(?:archive[ds]?|attic|old|deprecated|trash|backups?)/")


class DeadPath(NamedTuple):
    pointer: Pointer
    grave: Grave | None
    """None for a link to a file that never was."""
    moved_to: str | None = None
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
        grave, name = self.grave, self.pointer.reference.name
        if not grave:
            return f"The link to `{name}` leads to no file in git."
        fate = f"moved to `{self.moved_to}`" if self.moved_to else "was deleted"
        when = f"in {grave.commit[:7]} on {grave.day}" if grave.commit else "in this change"
        return f"`{grave.path}` {fate} {when}."


class _Suspect(NamedTuple):
    pointer: Pointer
    places: list[str]
    """The paths that it could mean, likeliest first."""
    grave: Grave | None


def find_dead_paths(inspection: Inspection) -> list[DeadPath]:
    memory = inspection.memory
    open_places = {
        pointer: places
        for pointer in inspection.pointers
        if (places := _places(pointer, memory.layout.roots)) and not any(p in memory.versions for p in places)
    }
    if not open_places:
        return []
    graveyard = _graveyard(inspection)
    suspects = [s for s in _suspects(open_places, graveyard) if not s.pointer.is_excused]
    tree, moves = inspection.tree, Moves(inspection.tree, graveyard)
    suspects = [s for s in suspects if not any(map(tree.has, s.places))]
    if not suspects:
        return []
    ignored = memory.repository.ignored({place for s in suspects for place in _likely_places(s)})
    judged = (_judge(s, tree, moves) for s in suspects if ignored.isdisjoint(_likely_places(s)))
    return [dead for dead in judged if dead]


def _places(pointer: Pointer, roots: Iterable[str]) -> list[str]:
    kind, name = pointer.reference.kind, pointer.reference.name
    folder = posixpath.dirname(pointer.entry.path)
    if kind is Target.WIKILINK:
        name, folders = f"{name.removesuffix('.md')}.md", [folder, *roots]
    elif kind is Target.LINK:
        name, folders = name.lstrip("/"), [*roots] if name.startswith("/") else [folder, *roots]
    elif kind is Target.PATH:
        folders = [*roots, folder]
    else:
        return []
    places = (posixpath.normpath(posixpath.join(start, name)) for start in dict.fromkeys(folders))
    return [place for place in places if place.partition("/")[0] not in (".", "..", ".git", "")]


def _likely_places(suspect: _Suspect) -> list[str]:
    if suspect.grave:
        return [suspect.grave.path + "/" * suspect.grave.is_folder]
    return suspect.places[:1]


def _graveyard(inspection: Inspection) -> Graveyard:
    memory = inspection.memory
    tip = memory.snapshot.commit
    graveyard = Graveyard.at(memory.repository, tip)
    graveyard.bury(inspection.tree.deleted, None, memory.today)
    return graveyard


def _suspects(places: dict[Pointer, list[str]], graveyard: Graveyard) -> Iterator[_Suspect]:
    names = {posixpath.basename(paths[0]) for paths in places.values()}
    if any(pointer.reference.kind is Target.WIKILINK for pointer in places):
        pages = set(map(page_name, names))
        names |= {name for name in graveyard.markdown_names() if page_name(name) in pages}
    files: dict[str, list[Grave]] = defaultdict(list)
    for namesake in graveyard.files_named(names):
        files[page_name(namesake.path)].append(namesake)
    folders = {grave.path: grave for grave in graveyard.folders_among(set().union(*places.values()))}
    for pointer, paths in places.items():
        exact = (graveyard.file(path) or folders.get(path) for path in paths)
        grave = next(filter(None, exact), None) or _partial(pointer, files[page_name(paths[0])])
        if grave or (pointer.reference.kind is Target.LINK and paths[0].endswith(".md")):
            yield _Suspect(pointer, paths, grave)


def _partial(pointer: Pointer, namesakes: list[Grave]) -> Grave | None:
    """The one deleted file whose path ends as the text does."""
    if pointer.reference.kind is Target.WIKILINK:
        return max(namesakes, key=lambda grave: grave.day, default=None)
    matches = [grave for grave in namesakes if grave.path.endswith(f"/{pointer.reference.name}")]
    return matches[0] if len(matches) == 1 and pointer.reference.kind is Target.PATH else None


def _judge(suspect: _Suspect, tree: Tree, moves: Moves) -> DeadPath | None:
    pointer, places, grave = suspect
    kind, name = pointer.reference.kind, pointer.reference.name
    if kind is Target.WIKILINK and tree.has_page(name):
        return None
    if grave is None:  # Elsewhere such a link is mostly pasted from another project.
        is_own = is_index(pointer.entry.path) or tree.memory.layout.is_always_loaded(pointer.entry.path)
        return DeadPath(pointer, None) if is_own else None
    is_exact = grave.path in places or kind is Target.WIKILINK
    has_namesake = kind is Target.PATH and tree.has_ending(name)
    if (has_namesake or not is_exact) and tree.memory.written(pointer.entry) > grave.day:
        return None  # Written after the deletion, it means some other file.
    if has_namesake and not is_exact:
        return None
    moved_to = next(filter(tree.has, moves.trail(grave)), None)
    return None if has_namesake and not moved_to else DeadPath(pointer, grave, moved_to, is_exact)
