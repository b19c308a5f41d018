"""Finding a snapshot's config, its workspace and the files that its index links to."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from memgit.errors import InputError
from memgit.memory.config import CONFIG_FILE, Config
from memgit.memory.layout import MEMORY_FOLDERS, Layout, Scope, is_index
from memgit.memory.limits import UnreadableError
from memgit.memory.snapshot import Snapshot
from memgit.memory.text import TextFile
from memgit.patterns import regex

_LINK = regex(r"\]\(\s*(?:<([^>\n]{1,300})>|([^)\n]{1,300}?))(?:\s+\"[^\"\n]*\")?\s*\)")
_WIKILINK = regex(r"\[\[([^\]\[|#\n]{1,200})[^\]\[\n]{0,200}\]\]")
_USUAL_PLACES = (*MEMORY_FOLDERS, "MEMORY.md", "USER.md", "TOOLS.md")
_OPENING_BYTES = 16
_WORKSPACE_SIGNS = (
    ":(glob)**/MEMORY.md",
    ":(glob)**/memory/20[0-9][0-9]*.md",
    ":(glob)**/memory-bank/*.md",
)
_IN_WORKSPACE = regex(r"/(?:\.claude/|memory/|memory-bank/|MEMORY\.md$).*")
_NOT_A_WORKSPACE = regex(
    r"(?:^|/)(?:examples?|samples?|tests?|fixtures|testdata|templates?|vendor|node_modules|backups?)(?:/|$)"
)


def find_layout(snapshot: Snapshot) -> tuple[Layout, dict[str, str]]:
    """The layout, without linked files yet, and the versions of the files in its scope."""
    config = _read_config(snapshot, "")
    root = posixpath.normpath(config.root).strip("/") if config else "."
    layout = _layout(snapshot, config, ("",) if root == "." else ("", root))
    versions = snapshot.list(layout.scope)
    holds_memory = any((kind := layout.kind_of(path)) and kind != "instruction" for path in versions)
    if root == "." and not holds_memory and (roots := _workspaces(snapshot)):
        layout = _layout(snapshot, config or _read_config(snapshot, roots[0]), ("", *roots))
        versions = snapshot.list(layout.scope)
    return layout, versions


def follow_links(
    snapshot: Snapshot, layout: Layout, versions: dict[str, str]
) -> tuple[Layout, dict[str, str]]:
    """Adds the markdown files that an index links to, and the topic files that lie beside it."""
    indexes = snapshot.read(path for path in versions if is_index(path) and layout.kind_of(path))
    targets: set[str] = set()
    for index, content in indexes.items():
        with suppress(UnreadableError):  # Whoever reads it as memory says so.
            targets.update(link_targets(index, TextFile(content).text, versions))
    found = snapshot.list(Scope(files=tuple(sorted(targets - versions.keys())))) | versions
    folders = {posixpath.dirname(path) for path in indexes}
    beside = [p for p in versions if posixpath.dirname(p) in folders and p not in targets]
    topics = {
        path
        for path, data in snapshot.read(
            p for p in beside if p.endswith(".md") and not layout.kind_of(p)
        ).items()
        if _is_topic_file(data)
    }
    linked = [path for path in sorted(targets | topics) if path in found and not layout.kind_of(path)]
    return replace(layout, linked=tuple(linked)) if linked else layout, found


def link_targets(index: str, text: str, nearby: Iterable[str] = ()) -> Iterator[str]:
    """The markdown paths that `index`, with this `text`, links to. Wikilinks match `nearby` files loosely."""
    folder = posixpath.dirname(index)
    names = [unquote((bracketed or bare).split("#")[0]) for bracketed, bare in _LINK.findall(text)]
    if wikilinks := _WIKILINK.findall(text):
        siblings = {_loose(posixpath.basename(p)): p for p in nearby if posixpath.dirname(p) == folder}
        for name in (f"{link.strip().removesuffix('.md')}.md" for link in wikilinks):
            names.append(posixpath.basename(siblings.get(_loose(name), "")) or name)
    for name in names:
        path = posixpath.normpath(posixpath.join(folder, name))
        if path.lower().endswith(".md") and not re.search(r"^[/~]|[:\0]|(?:^|/)\.(?:\.|git)/", path):
            yield path


def no_memory(snapshot: Snapshot) -> InputError:
    return InputError(
        f"Found no memory files in {snapshot.repository.root}. memgit reads MEMORY.md, AGENTS.md, "
        "CLAUDE.md and markdown under memory/, memory-bank/ and .claude/memory/. Create one, or name yours "
        f"under `paths` in {CONFIG_FILE}."
    )


def _layout(snapshot: Snapshot, config: Config | None, roots: tuple[str, ...]) -> Layout:
    """Symlinks are taken as they are on disk, which is how the agent meets them."""
    top, symlinks = str(snapshot.repository.root), []
    for place in (posixpath.join(root, name) for root in roots for name in _USUAL_PLACES):
        written = os.path.normpath(os.path.join(top, place))
        real = os.path.realpath(written)
        if real != written and real.startswith(top + os.sep):
            target = real[len(top) + 1 :].replace(os.sep, "/")
            if ".git" not in target.lower().split("/") and target.lower() != place.lower():
                symlinks.append((place, target))
    return Layout(config or Config(), roots, symlinks=tuple(symlinks))


def _read_config(snapshot: Snapshot, folder: str) -> Config | None:
    for path, data in snapshot.read_scope(Scope(files=(posixpath.join(folder, CONFIG_FILE),))).items():
        from memgit.memory.config_file import parse_config  # Most repositories have no config.

        return parse_config(path, data)
    return None


def _workspaces(snapshot: Snapshot) -> list[str]:
    """The shallowest subfolders that hold tracked memory."""
    folders = {_IN_WORKSPACE.sub("", path) for path in snapshot.tracked(_WORKSPACE_SIGNS) if "/" in path}
    likely = [f for f in folders if not _NOT_A_WORKSPACE.search(f) and not f.lower().endswith(".md")]
    depth = min((folder.count("/") for folder in likely), default=0)
    return sorted(folder for folder in likely if folder.count("/") == depth)


def _is_topic_file(data: bytes) -> bool:
    if b"---" not in data[:_OPENING_BYTES].replace(b"\0", b""):
        return False
    from memgit.memory.document import Document  # A warm recall seldom needs it.

    try:
        document = Document("", data)
    except UnreadableError:
        return False
    return document.is_topic_file and bool(document.frontmatter.field("type"))


def _loose(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())
