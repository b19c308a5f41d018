"""Finding a snapshot's config and memory files, without parsing them. A warm recall needs no more."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from memgit import clock
from memgit.errors import InputError
from memgit.lazy import regex
from memgit.memory.agents import MEMORY_FOLDERS, NOTES, Agent, Load, agents_in_use
from memgit.memory.config import CONFIG_FILE, Config, parse_config
from memgit.memory.identity import is_cjk
from memgit.memory.kinds import Kind
from memgit.memory.layout import MARKDOWN_ENDINGS, SKILLS_LOCK, STABLE_NAMES, Layout, Scope, is_index
from memgit.memory.snapshot import Snapshot
from memgit.memory.text import TextFile, UnreadableError
from memgit.messages import shortened_list, warn
from memgit.repo.repository import Repository
from memgit.version import __version__

_HISTORY_FORMAT = 7

_USUAL_PLACES = (*MEMORY_FOLDERS, "MEMORY.md", "USER.md", "TOOLS.md", "AGENTS.md", "CLAUDE.md")
_IN_MEMORY_FOLDER = tuple(f"{folder}/" for folder in MEMORY_FOLDERS)
# Code has folders called `memory` too, so there only a log counts.
_WORKSPACE_FILES = tuple(
    "*/memory/20[0-9][0-9]*.md" if notes == "memory/*.md" else f"*/{notes}" for notes in ("MEMORY.md", *NOTES)
)
_NOTES_FOLDERS = "|".join(re.escape(notes.partition("/")[0]) for notes in NOTES)
_IN_WORKSPACE = regex(rf"/(?:(?:{_NOTES_FOLDERS})/|MEMORY\.md$).*")
_NOT_A_WORKSPACE = regex(
    r"(?:^|/)(?:examples?|samples?|tests?|fixtures|testdata|templates?|vendor|node_modules|backups?)(?:/|$)"
)
# A skill that has one of these beside it was published, and installed here.
_PUBLISHED_SKILL_FILES = ("_meta.json", ".clawhub/origin.json", "LICENSE*")

_LINK = regex(r"\]\(\s*(?:<([^>\n]{1,300})>|([^)\n]{1,300}?))(?:\s+\"[^\"\n]*\")?\s*\)")
_WIKILINK = regex(r"\[\[([^\]\[|#\n]{1,200})[^\]\[\n]{0,200}\]\]")
_CODE = regex(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`|<!--.*?-->")
_IMPORT = regex(r"(?<![^\s(*])@((?:\\ |[^\s#)*])+)")
_MAX_IMPORT_DEPTH = 5
_OUTSIDE = regex(r"^[/~]|[:\0]|(?:^|/)\.(?:\.|git)/")
_PLAIN_PATH = regex(r"(?<![^\s`'\"(\[*|:：（，、])~?[\w./-]+\.md(?![\w/-])")
_MAX_NAMED_FILES = 200
_MAX_PATH_LENGTH = 400
_OPENING_BYTES = 16


class Listing:
    """A snapshot's config, layout and memory files."""

    def __init__(self, source: "Snapshot | Listing", *, with_named: bool = False) -> None:
        """`with_named` adds the documents that memory names, which must not be checked or edited."""
        if isinstance(source, Listing):  # What it has found is not looked for again.
            snapshot, found = source.snapshot, (source.layout, source._in_scope)
        else:
            snapshot, found = source, _follow_links(source, *find_layout(source))
        self.snapshot: Snapshot = snapshot
        self.repository = snapshot.repository
        self.today = clock.now().date()
        layout, versions = _follow_names(snapshot, *found) if with_named else found
        self.layout: Layout = layout
        self.config = self.layout.config
        self._in_scope: dict[str, str] = versions
        paths = [path for path in sorted(versions) if self.layout.kind_of(path)]
        self.withheld = snapshot.withheld(paths)
        """The memory files that are left out because git stores them through a filter."""
        self.versions = {path: versions[path] for path in paths if path not in self.withheld}
        """Each memory file's version, which changes when its content does."""
        if self.withheld:
            warn(
                "Left out files under a git filter (%s), so as not to copy them as plain text: %s.",
                ", ".join(sorted(set(self.withheld.values()))),
                shortened_list([*self.withheld]),
            )

    @cached_property
    def agents(self) -> list[Agent]:
        """The agents that show a sign here. An `AGENTS.md` alone is the sign of none, since most read it."""
        return _agents_of(self.layout, self._in_scope)

    @cached_property
    def recalled(self) -> dict[str, str]:
        """The versions of the files that recall searches: all but the skills, which an agent finds itself."""
        return {path: version for path, version in self.versions.items() if not self.layout.is_skill(path)}

    def loaded_by(self, agent_name: str) -> dict[str, Load]:
        """Return the files here that an agent of the table loads, and when it loads each."""
        loads: dict[str, Load] = {}
        for path in self.versions:
            for reader in self.layout.readers(path):
                if reader.agent.name == agent_name and loads.get(path) != Load.ALWAYS:
                    loads[path] = reader.load
        return loads

    def untracked_workspaces(self) -> list[str]:
        """Return the subfolders that will be the workspace once git tracks their files."""
        if self.layout.home or any(_makes_a_workspace(self.layout, path) for path in self.versions):
            return []
        return _workspaces_of(self.repository.uncommitted(_WORKSPACE_FILES))

    def require_files(self) -> None:
        """Raise InputError if there is no memory file."""
        if not (self.versions or self.withheld):
            raise no_memory_error(self.snapshot)


def find_layout(snapshot: Snapshot) -> tuple[Layout, dict[str, str]]:
    """Return the layout, without linked files yet, and the versions of the files in its scope."""
    config = _read_config(snapshot, "")
    root = posixpath.normpath(config.root).strip("/") if config else "."
    layout = _make_layout(snapshot, config, ("",) if root == "." else ("", root))
    versions = snapshot.list(layout.scope)
    holds_memory = any(_makes_a_workspace(layout, path) for path in versions)
    if root == "." and not holds_memory and (roots := _workspaces_of(snapshot.find(_WORKSPACE_FILES))):
        layout = _make_layout(snapshot, config or _read_config(snapshot, roots[0]), ("", *roots))
        versions = snapshot.list(layout.scope)
    foreign = tuple(sorted(_foreign_skills(snapshot, layout, versions)))
    return replace(layout, foreign_skills=foreign) if foreign else layout, versions


def link_targets(index: str, text: str, nearby: Iterable[str] = ()) -> Iterator[str]:
    """Yield the markdown paths that `index`, with this `text`, links to.

    A wikilink matches a file in `nearby` whatever its case, spaces, hyphens and underscores.
    """
    folder = posixpath.dirname(index)
    names = [unquote((bracketed or bare).split("#")[0]) for bracketed, bare in _LINK.findall(text)]
    if wikilinks := _WIKILINK.findall(text):
        siblings = {_loose_name(posixpath.basename(p)): p for p in nearby if posixpath.dirname(p) == folder}
        for name in (f"{link.strip().removesuffix('.md')}.md" for link in wikilinks):
            names.append(posixpath.basename(siblings.get(_loose_name(name), "")) or name)
    for name in names:
        path = posixpath.normpath(posixpath.join(folder, name))
        if path.lower().endswith(".md") and not _OUTSIDE.search(path):
            yield path


def history_signature(repository: Repository, layout: Layout) -> str:
    """Return a text that holds all that a history depends on, besides its commits and linked files."""
    boundary = (repository.common_dir / "shallow").read_text() if repository.is_shallow else ""
    places = (layout.roots, layout.symlinks, layout.foreign_skills, layout.config.paths)
    return repr((__version__, _HISTORY_FORMAT, places, boundary))


def warn_if_shallow(repository: Repository) -> None:
    if repository.is_shallow:
        warn(
            "This clone is shallow, so entries look younger than they are. Run `git fetch --unshallow` "
            "(in a workflow, check out with `fetch-depth: 0`)."
        )


def no_memory_error(snapshot: Snapshot) -> InputError:
    return InputError(
        f"Found no memory files in {snapshot.repository.root}. memgit reads MEMORY.md, AGENTS.md, "
        "CLAUDE.md, other agents' rules files, and markdown under memory/, memory-bank/ and .claude/memory/. "
        f"Create one. Or, in {CONFIG_FILE}, name your files under `paths` or their folder as `root`."
    )


def _read_config(snapshot: Snapshot, folder: str) -> Config | None:
    path = posixpath.join(folder, CONFIG_FILE)
    data = snapshot.read_scope(Scope(files=(path,))).get(path)
    return None if data is None else parse_config(path, data)


def _make_layout(snapshot: Snapshot, config: Config | None, roots: tuple[str, ...]) -> Layout:
    """Return a layout with the symlinks as they are on disk, which is how the agent meets them."""
    top, symlinks = str(snapshot.repository.root), []
    for place in (posixpath.join(root, name) for root in roots for name in _USUAL_PLACES):
        written = os.path.normpath(os.path.join(top, place))
        real = os.path.realpath(written)
        if real != written and real.startswith(top + os.sep):
            target = real[len(top) + 1 :].replace(os.sep, "/")
            if ".git" not in target.lower().split("/") and target.lower() != place.lower():
                symlinks.append((place, target))
    return Layout(config or Config(), roots, symlinks=tuple(symlinks))


def _makes_a_workspace(layout: Layout, path: str) -> bool:
    """Return whether the file shows that the repository's top is an agent's workspace.

    Instructions, and notes in a tool's own folder, do not: a repository of code has those too.
    """
    if layout.kind_of(path) in (None, Kind.INSTRUCTION):
        return False
    is_usual = path.lower() in STABLE_NAMES or path.lower().startswith(_IN_MEMORY_FOLDER)
    return is_usual or all(not reader.files.matches(path) for reader in layout.readers(path))


def _workspaces_of(paths: Iterable[str]) -> list[str]:
    """Return the shallowest subfolders that these files, which match `_WORKSPACE_FILES`, make workspaces."""
    folders = {_IN_WORKSPACE.sub("", path) for path in paths if "/" in path}
    likely = [f for f in folders if not _NOT_A_WORKSPACE.search(f) and not f.lower().endswith(".md")]
    depth = min((folder.count("/") for folder in likely), default=0)
    return sorted(folder for folder in likely if folder.count("/") == depth)


def _agents_of(layout: Layout, paths: Iterable[str]) -> list[Agent]:
    """Return the agents that show a sign among `paths`, in any of the layout's workspaces."""
    others = [path for path in paths if layout.kind_of(path) != Kind.LOG]
    within = (p[len(root) :].lstrip("/") for root in layout.roots for p in others if p.startswith(root))
    return agents_in_use([*within])


def _foreign_skills(snapshot: Snapshot, layout: Layout, versions: Mapping[str, str]) -> Iterator[str]:
    """Yield the folders of skills that were installed from elsewhere, or that no agent here loads."""
    skills = [path for path in versions if path.endswith("/SKILL.md") and layout.is_skill(path)]
    if not skills:
        return
    in_use, installed = _agents_of(layout, versions), _installed_skills(snapshot, skills)
    for path in skills:
        is_loaded = any(not r.files.needs_sign or r.agent in in_use for r in layout.readers(path))
        if path in installed or not is_loaded:
            yield path.removesuffix("SKILL.md")


def _installed_skills(snapshot: Snapshot, skills: list[str]) -> set[str]:
    """Return the skills that memgit wrote, that the lock file names, or that look published."""
    folders = sorted({path.partition("skills/")[0] for path in skills})
    marks = snapshot.find(
        tuple(f"{folder}skills/*/{name}" for folder in folders for name in _PUBLISHED_SKILL_FILES)
    )
    published = {posixpath.dirname(path).removesuffix("/.clawhub") for path in marks}
    lock = b"".join(snapshot.read_scope(Scope(files=(SKILLS_LOCK,))).values())
    names = {path: path.split("/")[-2] for path in skills}
    return {
        path
        for path, name in names.items()
        if name.partition("-")[0] == "memgit"
        or os.fsencode(f'"{name}":') in lock
        or posixpath.dirname(path) in published
    }


def _follow_links(
    snapshot: Snapshot, layout: Layout, versions: dict[str, str]
) -> tuple[Layout, dict[str, str]]:
    """Add what an index links to, the topic files that lie beside it, and what instructions import."""
    importers = [path for path in versions if _can_import(layout, path)]
    opened = snapshot.read([*(p for p in versions if is_index(p) and layout.kind_of(p)), *importers])
    indexes = {path: content for path, content in opened.items() if is_index(path)}
    targets: set[str] = set()
    for index, content in indexes.items():
        with suppress(UnreadableError):  # Whoever reads it as memory says so.
            targets.update(link_targets(index, TextFile(content).text, versions))
    found = snapshot.list(Scope(files=tuple(sorted(targets - versions.keys())))) | versions
    folders = {posixpath.dirname(path) for path in indexes}
    beside = [p for p in versions if posixpath.dirname(p) in folders and p not in targets]
    unknown = snapshot.read(path for path in beside if path.endswith(".md") and not layout.kind_of(path))
    topics = {path for path, data in unknown.items() if _is_topic_file(data)}
    imports = _follow_imports(snapshot, {path: opened[path] for path in importers if path in opened}, found)
    linked = [
        p for p in sorted(targets | topics) if p in found and (not layout.kind_of(p) or layout.is_skill(p))
    ]
    return replace(layout, linked=tuple(linked), imports=imports) if linked or imports else layout, found


def _is_topic_file(data: bytes) -> bool:
    if b"---" not in data[:_OPENING_BYTES].replace(b"\0", b""):
        return False
    from memgit.memory.document import Document  # A warm recall seldom needs it.

    try:
        document = Document("", data)
    except UnreadableError:
        return False
    return document.is_topic_file and bool(document.frontmatter.field("type"))


def _loose_name(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())


def _can_import(layout: Layout, path: str) -> bool:
    if layout.kind_of(path) != Kind.INSTRUCTION:
        return False
    return any(reader.agent.imports and reader.load != Load.AS_SKILL for reader in layout.readers(path))


def _follow_imports(
    snapshot: Snapshot, importers: Mapping[str, bytes], versions: dict[str, str]
) -> tuple[tuple[str, str], ...]:
    """Return each imported file with its importer, however indirect, and add those files to `versions`."""
    imports: list[tuple[str, str]] = []
    seen = set(importers)
    for _ in range(_MAX_IMPORT_DEPTH):
        named = [(target, path) for path, data in importers.items() for target in _import_targets(path, data)]
        if unlisted := {target for target, _ in named} - versions.keys():
            versions |= snapshot.list(Scope(files=tuple(sorted(unlisted))))
        imports += (pair for pair in named if pair[0] in versions)
        importers = snapshot.read(sorted({target for target, _ in imports} - seen))
        seen.update(importers)
    return tuple(sorted(set(imports)))


def _import_targets(importer: str, data: bytes) -> Iterator[str]:
    """Yield the prose files that `importer` loads with `@path`. An imported manifest is not memory."""
    if b"@" not in data:
        return
    with suppress(UnreadableError):
        for name in _IMPORT.findall(_CODE.sub("", TextFile(data).text)):
            written = name.replace("\\ ", " ").rstrip(".,;:!?")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), written))
            if path.lower().endswith((*MARKDOWN_ENDINGS, ".txt", "rules")) and not _OUTSIDE.search(path):
                yield path


def _follow_names(
    snapshot: Snapshot, layout: Layout, versions: dict[str, str]
) -> tuple[Layout, dict[str, str]]:
    """Add the markdown files that an always-loaded file names, as a plain path or as a link."""
    paths: set[str] = set()
    loaded = (p for p in versions if layout.kind_of(p) not in (None, Kind.LOG) and layout.is_always_loaded(p))
    for source, content in snapshot.read(loaded).items():
        with suppress(UnreadableError):
            text = TextFile(content).text
            paths.update(_named_paths(source, text, layout.roots), link_targets(source, text))
    unread = sorted(path for path in paths if not layout.kind_of(path))
    found = snapshot.list(Scope(files=tuple(unread))) if unread else {}
    # What git ignores is private, and may be named only to warn the agent off.
    ignored = snapshot.repository.ignored(found) if found else set()
    if not (named := tuple(sorted(found.keys() - ignored)[:_MAX_NAMED_FILES])):
        return layout, versions
    return replace(layout, linked=(*layout.linked, *named), named=named), found | versions


def _named_paths(source: str, text: str, roots: Iterable[str]) -> Iterator[str]:
    """Yield each place in the repository that a path in `text` may mean."""
    folders = {posixpath.dirname(source), *roots}
    for word in {word for word in text.split() if ".md" in word and "://" not in word}:
        # Chinese and Japanese run up against a path with no space.
        spaced = "".join(" " if is_cjk(sign) else sign for sign in word[:_MAX_PATH_LENGTH])
        for name in {*_PLAIN_PATH.findall(word[:_MAX_PATH_LENGTH]), *_PLAIN_PATH.findall(spaced)}:
            # Of a path from the top of a disk, any ending with a folder may be the part that is ours.
            parts = name.split("/")
            endings = [parts[n:] for n in range(1, len(parts) - 1)] if name[0] in "~/" else [parts]
            paths = (posixpath.normpath(posixpath.join(f, *ending)) for f in folders for ending in endings)
            yield from (path for path in paths if not _OUTSIDE.search(path))
