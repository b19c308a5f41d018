"""`dead-reference`: a path, link, pattern or drawn file that leads nowhere.

Most path-like words never named a file of this repository. So a path is dead only if history shows that it
was deleted, or if it plainly means a file here, and nothing that is here now answers to it.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from memgit.check.finding import Fault, Patch
from memgit.check.inspection import Inspection
from memgit.check.mentions import Mention, tells_history
from memgit.check.tree import Deletion, Renames, Tree, describe_change, matching, page_name
from memgit.judge.lines import CodeLine
from memgit.language.references import Target
from memgit.lazy import regex
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index
from memgit.memory.memory import Memory
from memgit.repo.log import contains

# Settings and data, which people take out of git and keep on their own machine.
_OFTEN_LOCAL = regex(
    r"(?i)(?:^|/)\.[^/]+$|\.local\b"
    r"|\.(?:jsonl?|ya?ml|toml|ini|cfg|conf|env|properties|plist|db|sqlite3?|csv|log|pem|key)$"
)


_ARCHIVE_FOLDER = regex(r"(?i)(?:^|/)[._]?(?:archive[ds]?|attic|old|deprecated|trash|backups?)/")
_PLAIN_NAME = regex(r"(?:[\w./-]|[(\[]\w+[)\]]/)*(?:\.[a-z]\w*|/)")
_TO_BE_MADE = regex(
    r"(?i)\b(?:creat|add|new|output|generat|writ|sav|plan|propos|suggest|template|deliver|future|todo)"
)
_PATHS = (Target.PATH, Target.LISTED)
_SERENA = ".serena/memories"
_MAX_DRAWN_FOLDERS = 20
"""How many folders are tried as the one that a drawing shows."""
_MIN_REAL_SHARE = 0.75
"""A drawing with a smaller share of real files may be a sketch of what is to come."""
_MAX_FOLDERS_OFF = 2
_LIKE_ENDINGS = (
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"),
    (".yml", ".yaml"),
    (".json", ".jsonc"),
    (".md", ".mdx", ".mdc"),
)
# Any folder may have these, so one in another folder is another file.
_COMMON_NAME = regex(
    r"(?i)(?:index|main|mod|lib|app|__\w+__|readme|skill|agents|claude|page|route|layout|package|types?"
    r"|utils?|config|settings|models?|tests?|conftest)\.\w+"
)


class DeadPath(NamedTuple):
    """A mention of a path that leads nowhere."""

    mention: Mention
    deletion: Deletion | None
    """None for a file that never was. For a pattern, that of the last file which it matched."""
    moved_to: str | None = None
    """Where the file went or, if it never was, the one that is plainly meant."""
    is_exact: bool = True
    """False if the text gives only the end of the path."""

    @property
    def is_archived(self) -> bool:
        """Whether the file was moved to an archive, so that what mentions it is probably over too."""
        was_archived = self.deletion and _ARCHIVE_FOLDER.search(self.deletion.path)
        return bool(self.moved_to and _ARCHIVE_FOLDER.search(self.moved_to) and not was_archived)

    @property
    def message(self) -> str:
        """What became of the file."""
        deletion, (_, _, kind, name, _) = self.deletion, self.mention.reference
        if not deletion and self.moved_to:
            return f"`{name}` is not in git, but `{self.moved_to}` is."
        if not deletion:
            what = {Target.LINK: "The link to `", Target.MEMORY: "`mem:"}.get(kind, "`")
            return f"{what}{name}` leads to no file in git."
        fate = f"moved to `{self.moved_to}`" if self.moved_to else "was deleted"
        when = describe_change(deletion.commit, deletion.day)
        if kind is Target.PATTERN:
            last = "its files" if self.moved_to else f"the last, `{deletion.path}`,"
            return f"`{name}` matches no file: {last} {fate} {when}."
        return f"`{deletion.path}` {fate} {when}."


class _Candidate(NamedTuple):
    """A mention of a path that is not there, which may yet be harmless."""

    mention: Mention
    places: list[str]
    """The paths that it could mean, likeliest first."""
    deletion: Deletion | None


def find(inspection: Inspection) -> Iterator[Fault]:
    dead_paths = sorted(find_dead_paths(inspection), key=lambda dead: dead.mention.line)
    yield from (_fault(dead, inspection) for dead in dead_paths if _misleads(dead, inspection.memory))


def find_dead_paths(inspection: Inspection) -> list[DeadPath]:
    """The dead paths in the inspection's entries. What git ignores is never dead."""
    search = _Search(inspection)
    candidates = [*search.named(), *search.drawn(), *search.patterns()]
    confirmed = [(candidate, dead) for candidate in candidates if (dead := search.confirm(candidate))]
    if not confirmed:
        return []
    places = {place for candidate, _ in confirmed for place in _likely_places(candidate)}
    ignored = inspection.memory.repository.ignored(places)
    return [dead for candidate, dead in confirmed if ignored.isdisjoint(_likely_places(candidate))]


class _Search:
    """Finds the candidates of each kind, and confirms or clears each."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection, self._memory, self._tree = inspection, inspection.memory, inspection.tree

    def named(self) -> Iterator[_Candidate]:
        """The paths and links that are not there."""
        places = {
            mention: paths
            for mention in self._inspection.mentions
            if (paths := self._places(mention)) and self._memory.versions.keys().isdisjoint(paths)
        }
        for candidate in self._with_deletions(places) if places else ():
            is_worth_a_look = candidate.deletion or self._should_exist(candidate.mention)
            if is_worth_a_look and not any(map(self._tree.has, candidate.places)):
                yield candidate

    def drawn(self) -> Iterator[_Candidate]:
        """What drawings show and is not there. A folder stands for all that is drawn in it."""
        mentions = (m for m in self._inspection.mentions if m.reference.kind is Target.DRAWN)
        for _, group in groupby(mentions, key=lambda mention: (mention.entry, mention.reference.via)):
            nodes = list(group)
            if (top := self._drawn_folder(nodes)) is None:
                continue
            paths = {node: posixpath.normpath(posixpath.join(top, node.reference.name)) for node in nodes}
            missing = {node: path for node, path in paths.items() if not self._tree.has(path)}
            deletions = self._tree.deletions.among(set(missing.values()))
            is_real = len(nodes) - len(missing) + len(deletions) >= _MIN_REAL_SHARE * len(nodes)
            for node, path in missing.items():
                is_inside = any(path.startswith(f"{folder}/") for folder in missing.values())
                if not is_inside and (path in deletions or (is_real and self._should_exist(node))):
                    yield _Candidate(node, [path], deletions.get(path))

    def patterns(self) -> Iterator[_Candidate]:
        """The patterns that once matched files and now match none."""
        for mention in (m for m in self._inspection.mentions if m.reference.kind is Target.PATTERN):
            places = _joined(self._inspection.start_folders(mention.entry), mention.reference.name)
            anywhere = [*places, f"**/{posixpath.normpath(mention.reference.name)}"]
            if not matching(places, self._tree.files):
                exact = self._tree.deletions.matching(places)
                if deletions := exact or self._tree.deletions.matching(anywhere):
                    yield _Candidate(mention, places if exact else anywhere, deletions[-1])

    def confirm(self, candidate: _Candidate) -> DeadPath | None:
        """The candidate as a dead path, or None if the entry may mean something that is there."""
        mention, places, deletion = candidate
        kind, name = mention.reference.kind, mention.reference.name
        if mention.may_be_absent or (kind is Target.WIKILINK and self._tree.has_page(name)):
            return None
        if deletion is None:
            return self._confirm_never_there(candidate)
        if kind is Target.PATTERN:
            return self._confirm_pattern(candidate, deletion)
        is_exact = deletion.path in places or kind is Target.WIKILINK
        # A package's own notes mean its own files, whatever other packages call theirs.
        folder = self._inspection.project_folder(mention.entry)
        within = folder if deletion.path.startswith(f"{folder}/") else ""
        has_namesake = kind in _PATHS and bool(self._tree.ending_in(name, within))
        if (has_namesake or not is_exact) and self._memory.written(mention.entry) > deletion.day:
            return None  # Written after the deletion, it means some other file.
        if has_namesake and not is_exact:
            return None
        moved_to = self._renames.present_path(deletion)
        return None if has_namesake and not moved_to else DeadPath(mention, deletion, moved_to, is_exact)

    def _confirm_pattern(self, candidate: _Candidate, deletion: Deletion) -> DeadPath | None:
        """Confirm a pattern that matches no file.

        One that matches in a deeper folder is dead only if its files went there since it was written.
        """
        mention, name = candidate.mention, posixpath.normpath(candidate.mention.reference.name)
        moved_to = self._renames.pattern(name, self._tree.deletions.matching(candidate.places))
        is_followed = (
            moved_to
            and f"**/{name}" not in candidate.places
            and self._memory.written(mention.entry) <= deletion.day
        )
        is_dead = is_followed or not matching([f"**/{name}"], self._tree.files)
        return DeadPath(mention, deletion, moved_to) if is_dead else None

    def _should_exist(self, mention: Mention) -> bool:
        """Whether it means a file of this repository, though git never had one by that name."""
        entry, (start, end, kind, name, _) = mention.entry, mention.reference
        if kind is Target.MEMORY:
            return _SERENA in entry.path and not name.startswith("global/")
        if kind is Target.LINK and ("\\" in mention.markdown[start:end] or not self._is_own_list(entry.path)):
            return False  # A backslash can be read in two ways.
        if kind is Target.LINK and name.endswith(".md"):
            return True
        is_placed = kind in (Target.LINK, Target.DRAWN) or (kind in _PATHS and "/" in name.strip("./"))
        return is_placed and bool(_PLAIN_NAME.fullmatch(name)) and self._inspection.describes_code(entry)

    def _is_own_list(self, path: str) -> bool:
        """Whether the file's links are to this repository. Elsewhere they are often pasted from others."""
        layout = self._memory.layout
        return is_index(path) or layout.is_always_loaded(path) or layout.kind_of(path) == Kind.INSTRUCTION

    def _confirm_never_there(self, candidate: _Candidate) -> DeadPath | None:
        """Confirm a path that git never had, unless it is yet to be made or belongs to another project."""
        mention, places, _ = candidate
        remark = mention.markdown[mention.reference.end :].partition("\n")[0]
        if mention.reference.kind is Target.DRAWN and _TO_BE_MADE.search(remark):
            return None
        if mention.reference.kind not in _PATHS:
            return DeadPath(mention, None, _find_near_miss(self._tree, places))
        name = posixpath.normpath(mention.reference.name)
        starts_elsewhere = not (name.startswith("../") or self._tree.ending_in(name.partition("/")[0]))
        if mention.is_in_code_sample or starts_elsewhere or self._tree.ending_in(name):
            return None
        meant = _find_near_miss(self._tree, places)
        return DeadPath(mention, None, meant) if meant or self._is_listed_as_there(candidate) else None

    def _is_listed_as_there(self, candidate: _Candidate) -> bool:
        """Whether it heads an item in a list of files, others of which exist, and its folder exists too."""
        mention, tree = candidate.mention, self._tree
        entry = mention.entry
        if entry.shape != Shape.ITEM or not entry.text.lstrip("`*").startswith(mention.reference.name):
            return False
        remarks = " ".join((*entry.context[-2:], entry.text.replace(mention.reference.name, "")))
        if _TO_BE_MADE.search(remarks):
            return False
        in_file = (other for other in self._inspection.mentions if other.entry.path == entry.path)
        beside = (other for other in in_file if other.entry.context == entry.context)
        others_exist = any(tree.has(place) for other in beside for place in self._places(other))
        return others_exist and any(tree.has(posixpath.dirname(place)) for place in candidate.places)

    def _places(self, mention: Mention) -> list[str]:
        """The paths that the mention could mean, likeliest first."""
        kind, name, roots = mention.reference.kind, mention.reference.name, self._memory.layout.roots
        beside = posixpath.dirname(mention.entry.path)
        if kind is Target.WIKILINK:
            return _joined([beside, *roots], f"{name.removesuffix('.md')}.md")
        folders = self._inspection.start_folders(mention.entry)
        if kind is Target.MEMORY:
            return _joined(folders, f"{_SERENA}/{name.removesuffix('.md')}.md")
        if kind is Target.LINK:
            return _joined(roots if name.startswith("/") else [beside, *folders], name.lstrip("/"))
        return _joined(folders, name) if kind in _PATHS else []

    def _with_deletions(self, places: dict[Mention, list[str]]) -> Iterator[_Candidate]:
        """Each mention as a candidate, with the deletion of the file that it means, if there is one."""
        deleted = self._tree.deletions
        names = {posixpath.basename(paths[0]) for paths in places.values()}
        if any(mention.reference.kind is Target.WIKILINK for mention in places):
            pages = set(map(page_name, names))
            names |= {name for name in deleted.names() if name.endswith(".md") and page_name(name) in pages}
        files: dict[str, list[Deletion]] = defaultdict(list)
        for namesake in deleted.files_named(names):
            files[page_name(namesake.path)].append(namesake)
        deletions = deleted.among(set().union(*places.values()))
        for mention, paths in places.items():
            exact = next((deletions[path] for path in paths if path in deletions), None)
            namesakes = files[page_name(paths[0])]
            yield _Candidate(mention, paths, exact or _deletion_by_ending(mention, namesakes))

    def _drawn_folder(self, nodes: Sequence[Mention]) -> str | None:
        """The folder that a drawing shows. Its label may be a path, the project's name, or missing."""
        label, names = nodes[0].reference.via, [posixpath.normpath(node.reference.name) for node in nodes]
        folders = self._inspection.start_folders(nodes[0].entry)
        labelled = (
            [top for top in _joined(folders, label) if self._tree.has(top)] if label.strip("./") else []
        )
        ending = posixpath.join(label.strip("./"), names[0])
        elsewhere = self._tree.ending_in(ending)[:_MAX_DRAWN_FOLDERS]
        tops = [*labelled, *folders, *(path.removesuffix(names[0]).rstrip("/") for path in elsewhere)]

        def known(top: str) -> int:
            paths = {posixpath.join(top, name) for name in names}
            there = set(filter(self._tree.has, paths))
            return len(there) + len(self._tree.deletions.among(paths - there))

        best = max(dict.fromkeys(tops), key=known)
        return best if best in labelled or known(best) >= max(2, len(names) / 2) else None

    @cached_property
    def _renames(self) -> Renames:
        return Renames(self._tree)


def _misleads(dead: DeadPath, memory: Memory) -> bool:
    """Whether the mention would mislead an agent.

    A file that was moved is worth pointing to, even from a report on the past.
    """
    mention = dead.mention
    if not dead.deletion:
        return mention.reference.kind is Target.LINK or not mention.is_warned_against
    if dead.moved_to and not dead.is_archived:
        return True
    return not (
        mention.is_warned_against
        or (
            _OFTEN_LOCAL.search(dead.deletion.path)
            and _is_written_after(memory, mention.entry, dead.deletion)
        )
        or tells_history(memory, mention, dead.deletion.path, dead.deletion.day)
    )


def _is_written_after(memory: Memory, entry: Entry, deletion: Deletion) -> bool:
    written = memory.written(entry)
    if not deletion.commit or written != deletion.day:
        return written > deletion.day
    origin = memory.history.origins.get(entry.id)
    return not (origin and origin.commit) or contains(memory.repository, origin.commit, deletion.commit)


def _fault(dead: DeadPath, inspection: Inspection) -> Fault:
    entry, (_, _, kind, name, _), deletion = dead.mention.entry, dead.mention.reference, dead.deletion
    is_certain = bool(deletion) and (dead.is_exact or "/" in name)
    message, replacement = dead.message, _likely_replacement(dead, inspection)
    if replacement:
        message, dead = f"{message} `{replacement}` may be meant.", dead._replace(moved_to=replacement)
    patch = _patch(dead, inspection, is_sure=is_certain and not replacement)
    return Fault(
        entry.path,
        dead.mention.line,
        message,
        _remedy(dead, patch),
        deletion.path if deletion and kind is not Target.PATTERN else name,
        entry,
        lost_file=deletion.path if deletion else None,
        unsure=not is_certain,
        once_a_file=not (patch and patch.is_sure),  # A repair goes by its own finding.
        patch=patch,
        proof=CodeLine.of(deletion.path, 1, message, deletion.day, deletion.commit) if deletion else None,
        gone=name if is_certain and not dead.moved_to else "",
    )


def _likely_replacement(dead: DeadPath, inspection: Inspection) -> str | None:
    """A file near a deleted one that may have taken its place, though git sees no rename."""
    if not dead.deletion or dead.moved_to or dead.mention.reference.kind is Target.PATTERN:
        return None
    return _find_near_miss(inspection.tree, [dead.deletion.path])


def _remedy(dead: DeadPath, patch: Patch | None) -> str:
    if dead.is_archived:
        return "Remove the entry or, if the archived file is still meant, point to that."
    if dead.moved_to and patch and patch.is_sure:
        return "Point to the new path: `memgit check --fix` does it."
    if dead.moved_to:
        return "Point to that path."
    if dead.deletion:
        return "Update or remove the entry, or say in it that the file is gone."
    return "Correct the path, or add the file to git."


def _patch(dead: DeadPath, inspection: Inspection, *, is_sure: bool) -> Patch | None:
    """The patch that writes the new path, or that takes a deleted file out of a drawing."""
    _, markdown, (start, end, kind, *_) = dead.mention
    if dead.moved_to and not dead.is_archived and (name := _new_name(dead, dead.moved_to, inspection)):
        return Patch(start, end, name, is_sure)
    if kind is Target.DRAWN and dead.deletion and not dead.moved_to:
        opening = markdown.rfind("\n", 0, start)
        nested = re.match(rf".*(?:\n[^\w.`\n]{{{start - opening},}}.*)*", markdown[start:])
        return Patch(opening, start + nested.end(), "", is_sure=False) if nested and opening > 0 else None
    return None


def _new_name(dead: DeadPath, moved_to: str, inspection: Inspection) -> str | None:
    """The new path, written from where the old one was. None if it cannot stand in the text as it is."""
    entry, markdown, (start, end, kind, old, _) = dead.mention
    base = _written_from(dead, inspection.project_folder(entry))
    if kind is Target.WIKILINK:
        path = posixpath.basename(moved_to).removesuffix("" if old.endswith(".md") else ".md")
    elif kind is Target.MEMORY:
        path = moved_to.partition("/memories/")[2].removesuffix("" if old.endswith(".md") else ".md")
    elif kind is Target.LINK:
        beside = posixpath.dirname(entry.path)
        is_from_its_file = not (dead.deletion or old.startswith("/")) or old.startswith("../")
        path = posixpath.relpath(f"/{moved_to}", f"/{beside if is_from_its_file else base}")
        path = "".join(quote(letter) if letter.isascii() else letter for letter in path)
    else:
        path = moved_to.removeprefix("" if old.startswith("../") else base)
    stands_apart = kind is Target.WIKILINK or markdown[start - 1 : start] == markdown[end : end + 1] == "`"
    # A route's folder, such as `[id]/`, is no link.
    signs = set(path if kind is Target.WIKILINK else re.sub(r"\[\w+\]/", "", path))
    is_unfit = signs.difference(old) & set("`|[]<>*") or (" " in path and not stands_apart)
    if is_unfit or not (path and path.isprintable()):
        return None
    opening = next((mark for mark in ("./", "/") if old.startswith(mark) and not path.startswith("../")), "")
    path = opening + path + "/" * old.endswith("/")
    return _own_part(path, old, markdown[start:end]) if kind in (Target.DRAWN, Target.LISTED) else path


def _written_from(dead: DeadPath, folder: str) -> str:
    """The folder from which the old path was written, with its slash."""
    old = posixpath.normpath(dead.mention.reference.name).lstrip("/")
    if not dead.deletion:
        return f"{folder}/" if folder else ""
    if dead.mention.reference.kind is Target.PATTERN:
        return dead.deletion.path.partition(re.split(r"[*{]", old)[0])[0]
    return dead.deletion.path.removesuffix(old)


def _own_part(path: str, old: str, written: str) -> str | None:
    """What takes the place of `written`, if the rest of the old path still holds."""
    before, _, after = old.rpartition(written)
    is_in_place = path.startswith(before) and path.endswith(after)
    part = path[len(before) : len(path) - len(after)]
    return part if is_in_place and part.count("/") == written.count("/") else None


def _find_near_miss(tree: Tree, places: Sequence[str]) -> str | None:
    """The one file or folder that missing `places` plainly mean: spelt alike, or a folder or two away."""
    name = posixpath.basename(places[0])
    stem, ending = posixpath.splitext(name)
    endings = next((like for like in _LIKE_ENDINGS if ending in like), (ending,))
    stems = {stem, stem.lower(), stem.replace("-", "_"), stem.replace("_", "-")}
    respelt = {posixpath.join(posixpath.dirname(p), s + e) for p in places for s in stems for e in endings}
    found = sorted(filter(tree.has, respelt - set(places)))
    if not found:
        namesakes = tree.ending_in(name)
        is_distinct = bool(ending) and len(namesakes) == 1 and not _COMMON_NAME.fullmatch(name)
        found = [one for one in namesakes if any(_is_near(p, one, is_distinct=is_distinct) for p in places)]
    return found[0] if len(found) == 1 else None


def _likely_places(candidate: _Candidate) -> list[str]:
    """The paths to ask git about, to learn whether it ignores what the candidate means."""
    if candidate.deletion:
        return [candidate.deletion.path + "/" * candidate.deletion.is_folder]
    return [place + ending for place in candidate.places for ending in ("", "/")]


def _is_near(written: str, real: str, *, is_distinct: bool) -> bool:
    """Whether the written path only leaves out folders or, if no other file has its name, mistakes some."""
    ours, theirs = written.split("/")[:-1], real.split("/")[:-1]
    shared = sum(block.size for block in SequenceMatcher(None, ours, theirs).get_matching_blocks())
    wrong, left_out = len(ours) - shared, len(theirs) - shared
    return shared > 0 and left_out <= _MAX_FOLDERS_OFF and wrong <= (_MAX_FOLDERS_OFF if is_distinct else 0)


def _joined(folders: Sequence[str], name: str) -> list[str]:
    """`name` from each of the folders, unless that leaves the repository."""
    places = dict.fromkeys(posixpath.normpath(posixpath.join(folder, name)) for folder in folders)
    return [place for place in places if not re.match(r"(?:\.\.?|\.git|)(?:/|$)", place)]


def _deletion_by_ending(mention: Mention, namesakes: list[Deletion]) -> Deletion | None:
    """The one deleted file whose path ends as the text does."""
    if mention.reference.kind is Target.WIKILINK:
        return max(namesakes, key=lambda deletion: deletion.day, default=None)
    matches = [deletion for deletion in namesakes if deletion.path.endswith(f"/{mention.reference.name}")]
    return matches[0] if len(matches) == 1 and mention.reference.kind in _PATHS else None
