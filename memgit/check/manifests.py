"""What a repository's manifests declare, and what its commits have taken out of them.

They declare scripts, targets, dependencies, runtime versions and the package manager.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from memgit.check.tree import Tree, describe_change
from memgit.judge.lines import CodeLine
from memgit.language.references import Target
from memgit.language.tooling import spellings
from memgit.lazy import regex
from memgit.memory.layout import Scope
from memgit.messages import one_line, shortened_list
from memgit.repo.log import FileChange, Uncommitted, literal_pathspec, mainline_commits, readable_blobs

Name = tuple[Target, str]
_Declared = Iterator[tuple[Target, str, object]]

LOCK_FILES = {
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv",
}
VENDORED = ("node_modules", "vendor", "site-packages", "dist", ".venv", "venv", ".next")

_TOOL_NAMES = {"nodejs": "node", "golang": "go"}
_MAKE_RULE = regex(r"(?m)^([^\s#:=][^#:=\n]*?)&?::?(?![:=])(.*(?:\n\t.*)*)")
_INCLUDE = regex(r"(?m)^ *(?:-?include|sinclude|import\??|mod\??) +([^#\n]+)")
_RECIPE = regex(r"(?m)^(?:@|alias |  | *task :?)?([\w:-]*\w)(?:(?: [^:\n]*)?:| do\b| =>)")


_MAX_BYTES = 500_000
_MAX_VERSIONS = 2_000
_MAX_PATHS = 200
_LONGEST_PROOF = 200
_SAMPLE = regex(r"(?i)(?:^|/)_*(?:examples?|samples?|demos?|fixtures?|testdata|templates?|third[-_]party)_*/")


@dataclass(frozen=True)
class Manifest:
    """One version of a file such as package.json, pyproject.toml, a makefile or a lock file."""

    path: str
    text: str = ""
    declared: dict[Name, str] = field(default_factory=dict)
    """Each name with its value: a command's body, or a range of versions in the manifest's own notation."""
    is_readable: bool = True

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path).removesuffix(".cargo").rstrip("/")

    @property
    def includes(self) -> list[str]:
        """The files from which a makefile or a justfile takes more targets."""
        names = (name.strip("'\"") for line in _INCLUDE.findall(self.text) for name in line.split())
        return [posixpath.normpath(posixpath.join(self.folder, name)) for name in names]

    def names(self, kind: Target) -> list[str]:
        return [name for its_kind, name in self.declared if its_kind is kind]

    def defines(self, kind: Target, name: str) -> bool:
        """Whether it declares the name, itself or through one of make's patterns or variables."""
        if (kind, name) in self.declared:
            return True
        wild = (re.sub(r"%|\$[({].*[)}]", "*", target) for target in self.names(Target.MAKE_TARGET))
        return kind is Target.MAKE_TARGET and any(
            fnmatchcase(name, target) for target in wild if "*" in target
        )

    def line_of(self, *words: str) -> tuple[int, str]:
        """The number and text of the first line that has most of the words."""
        lines = self.text.splitlines() or [posixpath.basename(self.path)]
        patterns = [re.compile(rf"(?i)(?<![\w/-]){re.escape(word)}(?![\w/-])") for word in words if word]
        counts = [sum(bool(pattern.search(line)) for pattern in patterns) for line in lines]
        best = counts.index(max(counts))
        return best + 1, lines[best].strip()


class ManifestChange(NamedTuple):
    """One change that took a name out of a manifest, or gave it another value."""

    name: Name
    before: Manifest
    after: Manifest
    commit: str | None
    """None if it is not committed."""
    day: date

    @property
    def value(self) -> str:
        """The value that the name had before."""
        return self.before.declared[self.name]

    @property
    def when(self) -> str:
        return describe_change(self.commit, self.day)

    @property
    def added_names(self) -> list[str]:
        """The names of the same kind that the same change added."""
        kind = self.name[0]
        return [name for name in self.after.names(kind) if (kind, name) not in self.before.declared]


class Project:
    """The repository's manifests, and the changes to them. Without `reads_history`, only uncommitted ones."""

    def __init__(self, tree: Tree, *, reads_history: bool) -> None:
        self._tree, self._memory, self._reads_history = tree, tree.memory, reads_history

    @cached_property
    def manifests(self) -> dict[str, Manifest]:
        """The manifests by path, the shallowest first."""
        tracked = self._memory.snapshot.tracked(pathspecs())
        blobs = {p: blob.id for p, blob in tracked.items() if blob.is_file and _is_manifest(p)}
        read = self._read(pair for pair in blobs.items() if pair[0] not in self._tree.deleted)
        manifests = {path: manifest for (path, _), manifest in read.items()}
        if self._tree.state is Uncommitted.WORKING_TREE:
            edited = Scope(files=tuple(change.path for change in self._edited_manifests if change.new))
            on_disk = self._memory.snapshot.read_scope(edited) if edited.files else {}
            manifests |= {path: _read_manifest(path, data) for path, data in on_disk.items()}
        return dict(sorted(manifests.items(), key=lambda item: (item[0].count("/"), item[0])))

    def above(self, folder: str) -> list[Manifest]:
        """The manifests in `folder` and in those that hold it, the nearest first."""
        holding = (manifest for manifest in self.manifests.values() if lies_in(folder, manifest.folder))
        return sorted(holding, key=lambda manifest: -len(manifest.folder))

    def declaring(self, name: Name, folder: str) -> list[Manifest]:
        """The manifests that declare the name for `folder`: those in it or, if none, the nearest above."""
        inside = [m for m in self.manifests.values() if name in m.declared and is_part_of(m, folder)]
        above = [manifest for manifest in self.above(folder) if name in manifest.declared]
        return inside or [manifest for manifest in above if manifest.folder == above[0].folder]

    def may_have_more(self, manifest: Manifest) -> bool:
        """Whether the manifest, or a file that it includes, cannot be read and so may declare anything."""
        return not manifest.is_readable or any(path not in self.manifests for path in manifest.includes)

    @cached_property
    def packages(self) -> dict[str, str]:
        """The name of each present dependency, by each of its spellings."""
        names = {name for manifest in self.manifests.values() for name in manifest.names(Target.DEPENDENCY)}
        return {spelling: name for name in sorted(names) for spelling in spellings(name)}

    def packages_named(self, name: str) -> list[str]:
        """The present dependencies that a text may mean by `name`."""
        return sorted(self.packages[spelling] for spelling in spellings(name) & self.packages.keys())

    def proof_of_removal(self, change: ManifestChange, message: str, replacement: str = "") -> CodeLine:
        """`message` as evidence, at the manifest's line for the replacement or for what the change added."""
        if change.added_names and not replacement:
            message += f" The same change added {shortened_list(change.added_names)}."
        now = self.manifests.get(change.before.path)
        line = now.line_of(*[replacement] if replacement else change.added_names[:1])[0] if now else 1
        return CodeLine.of(change.before.path, line, message, change.day, change.commit, is_there=bool(now))

    @cached_property
    def changes(self) -> dict[Name, list[ManifestChange]]:
        """The changes that took out each name or gave it another value, the latest first."""
        found = defaultdict(list)
        for change in (*self.uncommitted_changes(), *self._committed_changes()):
            found[change.name].append(change)
        return dict(found)

    def uncommitted_changes(self) -> Iterator[ManifestChange]:
        old = self._read((change.path, change.old) for change in self._edited_manifests if change.old)
        for (path, _), before in old.items():
            yield from _changes_between(
                before, self.manifests.get(path, Manifest(path)), None, self._memory.today
            )

    def _committed_changes(self) -> Iterator[ManifestChange]:
        tip = self._memory.snapshot.commit
        if not (tip and self._reads_history):
            return
        # Git is ten times as quick with the paths as with patterns for them.
        folders = self._tree.deletions.folders
        lost = (posixpath.join(folder, name) for folder, names in folders.items() for name in names)
        known = {
            *self.manifests,
            *(change.path for change in self._edited_manifests),
            *filter(_is_manifest, lost),
        }
        wanted = [*map(literal_pathspec, sorted(known))] if len(known) <= _MAX_PATHS else pathspecs()
        commits = mainline_commits(self._memory.repository, None, tip, wanted) if known else []
        edits = [(commit, c) for commit in reversed(commits) for c in commit.changes if _may_change_names(c)]
        del edits[_MAX_VERSIONS:]
        read = self._read((c.path, blob) for _, c in edits for blob in (c.old, c.new) if blob)
        for commit, (path, old, new) in edits:
            before, after = (read[path, blob] if blob else Manifest(path) for blob in (old, new))
            yield from _changes_between(before, after, commit.id, commit.day)

    @cached_property
    def _edited_manifests(self) -> Sequence[FileChange]:
        return [change for change in self._tree.changes if _is_manifest(change.path)]

    def _read(self, versions: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Manifest]:
        """The manifest for each pair of a path and a blob id."""
        wanted = list(dict.fromkeys(versions))
        blobs = {blob for path, blob in wanted if posixpath.basename(path) not in LOCK_FILES}
        read = readable_blobs(self._memory.repository, blobs, _MAX_BYTES)
        contents = {blob: data for blob, data in read if len(data) < _MAX_BYTES}
        return {(path, blob): _read_manifest(path, contents.get(blob)) for path, blob in wanted}


def is_vendored(path: str) -> bool:
    return not set(path.split("/")[:-1]).isdisjoint(VENDORED)


def pathspecs() -> list[str]:
    """Git pathspecs that select all manifests, and some other files. A plain `*` is the quickest for git."""
    return [f"*{pattern.lstrip('*')}" for pattern in (*LOCK_FILES, *(p for ps in _READERS for p in ps))]


def proof_of_value(
    manifest: Manifest, name: str, value: str, change: ManifestChange | None = None
) -> CodeLine:
    """The manifest's line for the name, as evidence. If no line shows both name and value, one is made."""
    line, text = manifest.line_of(name, value.lstrip("^>="))
    if name.lower() not in text.lower() or value.lstrip("^>=") not in text or len(text) > _LONGEST_PROOF:
        text = one_line(f"{name}: {value}", _LONGEST_PROOF)
    day, commit = (change.day, change.commit) if change else (date.min, None)
    return CodeLine.of(manifest.path, line, text, day, commit, is_there=True)


def lies_in(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def is_part_of(manifest: Manifest, folder: str) -> bool:
    """Whether the manifest lies in `folder`, and is not that of an example or a fixture there."""
    return lies_in(manifest.path, folder) and not _SAMPLE.search(manifest.path[len(folder) :])


def _is_manifest(path: str) -> bool:
    return (posixpath.basename(path) in LOCK_FILES or _reader_of(path) is not None) and not is_vendored(path)


def _read_manifest(path: str, data: bytes | None) -> Manifest:
    """Parse a manifest. A lock file needs no `data`, since its name tells the package manager."""
    if manager := LOCK_FILES.get(posixpath.basename(path)):
        return Manifest(path, declared={(Target.MANAGER, manager): ""})
    reader = _reader_of(path)
    if data is None or reader is None:
        return Manifest(path, is_readable=False)
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    try:
        declared = {(kind, name): str(value) for kind, name, value in reader(text) if value is not None}
    except (ValueError, RecursionError):
        return Manifest(path, text, is_readable=False)
    return Manifest(path, text, declared)


def _package_json(text: str) -> _Declared:
    data = json.loads(text)
    yield from _scripts(data)
    for group in ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies", "require"):
        yield from ((Target.DEPENDENCY, *pair) for pair in _table(data, group).items())
    for group in ("engines", "volta"):
        yield from ((Target.RUNTIME, *pair) for pair in _table(data, group).items())
    if isinstance(name := _table(data).get("name"), str):
        yield Target.DEPENDENCY, name, ""  # A workspace's own packages are there to be used.
    if pinned := re.match(r"(\w+)@([\d.]+)", str(_table(data).get("packageManager"))):
        yield from ((Target.MANAGER, pinned[1], ""), (Target.RUNTIME, pinned[1], pinned[2]))


def _pyproject(text: str) -> _Declared:
    data = _toml(text)
    project, poetry = _table(data, "project"), _table(data, "tool", "poetry")
    yield from _scripts(data)
    yield Target.RUNTIME, "python", project.get("requires-python")
    yield from (
        (Target.MANAGER, tool, "") for tool in ("uv", "poetry", "pdm") if tool in _table(data, "tool")
    )
    yield from _requirements(str(project.get("name") or poetry.get("name") or ""))
    for key, group in _nested(data):
        if key.endswith(("dependencies", "dependency-groups", "requires")) and group is not poetry:
            yield from _python_group(group)


def _python_group(group: object) -> _Declared:
    """The dependencies in a list of requirements, a table of such lists, or Poetry's table of names."""
    if isinstance(group, list):
        yield from _requirements("\n".join(item for item in group if isinstance(item, str)))
    for name, value in _table(group).items():
        if isinstance(value, list):
            yield from _python_group(value)
        else:
            yield Target.RUNTIME if name == "python" else Target.DEPENDENCY, name.lower(), _version_in(value)


def _requirements(text: str) -> _Declared:
    lines = (re.split(r"\s#|\s--|\\$", line)[0].strip() for line in text.splitlines())
    yield from filter(None, map(_requirement, lines))


@lru_cache(maxsize=1 << 12)
def _requirement(line: str) -> tuple[Target, str, str] | None:
    from packaging.requirements import InvalidRequirement, Requirement  # Few commits need it.

    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        return None
    return Target.DEPENDENCY, requirement.name.lower(), str(requirement.specifier)


def _cargo(text: str) -> _Declared:
    data = _toml(text)
    for package in (_table(data, "workspace", "package"), _table(data, "package")):
        for key, runtime, sign in (("rust-version", "rust", ">="), ("edition", "edition", "")):
            if isinstance(package.get(key), str):
                yield Target.RUNTIME, runtime, sign + package[key]
    binaries = data["bin"] if isinstance(data.get("bin"), list) else []
    crates = (_table(table).get("name") for table in (data.get("package"), *binaries))
    yield from ((Target.SCRIPT, name, "") for name in crates if isinstance(name, str))
    yield from ((Target.SCRIPT, *pair) for pair in _table(data, "alias").items())
    yield Target.RUNTIME, "rust", _table(data, "toolchain").get("channel")
    for key, group in _nested(data):
        for name, value in _table(group).items() if key.endswith("dependencies") else ():
            yield Target.DEPENDENCY, name, re.sub(r"^(?=\d)", "^", _version_in(value))


def _go_mod(text: str) -> _Declared:
    yield from ((Target.RUNTIME, "go", f">={version}") for version in re.findall(r"(?m)^go (\d[\d.]*)", text))
    required = re.findall(r"(?m)^(?:require|\t| +) ?([\w.-]+\.\w+/\S+) v(\d\S*)", text)
    yield from ((Target.DEPENDENCY, module, version) for module, version in required)


def _makefile(text: str) -> _Declared:
    for targets, body in _MAKE_RULE.findall(text.replace("\\\n", " ")):
        names = re.findall(r"(?:\$[({].*[)}]|\S)+", targets)
        yield from ((Target.MAKE_TARGET, name, body.strip()) for name in names if not name.startswith("."))
    if re.search(r"(?m)^\.DEFAULT *:|\$\(eval ", text):
        yield Target.MAKE_TARGET, "%", ""


def _recipes(text: str) -> _Declared:
    yield from ((Target.RECIPE, recipe, "") for recipe in _RECIPE.findall(text))


def _tool_versions(text: str) -> _Declared:
    """The runtimes in asdf's lines or in mise's table."""
    for tool, version in re.findall(r"""(?m)^(\w+)[ ="']+(\d[\d.]*)""", text):
        yield Target.RUNTIME, _TOOL_NAMES.get(tool, tool), version


def _pin_of(runtime: str) -> Callable[[str], _Declared]:
    """A reader for a file that holds only the runtime's version."""
    return lambda text: ((Target.RUNTIME, runtime, found) for found in re.findall(r"\Av?(\d[\d.]*)", text))


def _scripts(data: object) -> _Declared:
    for key, table in _nested(data):
        if key in ("scripts", "gui-scripts", "tasks"):
            yield from ((Target.SCRIPT, *pair) for pair in _table(table).items())


def _toml(text: str) -> dict[str, Any]:
    import tomllib  # Few commits need it.

    return tomllib.loads(text)


def _table(data: object, *keys: str) -> dict[str, Any]:
    """The table at those keys. Anything else counts as an empty one."""
    table = data if isinstance(data, dict) else {}
    return _table(table.get(keys[0]), *keys[1:]) if keys else table


def _nested(data: object) -> Iterator[tuple[str, object]]:
    """Each key and value, at any depth."""
    for key, value in _table(data).items():
        yield key, value
        yield from _nested(value)


def _version_in(value: object) -> str:
    return value if isinstance(value, str) else str(_table(value).get("version", ""))


_READERS: dict[tuple[str, ...], Callable[[str], _Declared]] = {
    ("package.json", "composer.json", "deno.json"): _package_json,
    ("pyproject.toml",): _pyproject,
    ("requirements*.txt",): _requirements,
    ("Cargo.toml", "rust-toolchain.toml", ".cargo/config.toml"): _cargo,
    ("go.mod",): _go_mod,
    ("Makefile", "makefile", "GNUmakefile", "Makefile.*", "*.mk", "*.make"): _makefile,
    ("justfile", "Justfile", "*.just", ".justfile", "Taskfile.yml", "Taskfile.yaml", "Rakefile"): _recipes,
    (".tool-versions", "mise.toml", ".mise.toml"): _tool_versions,
    (".nvmrc", ".node-version"): _pin_of("node"),
    (".python-version",): _pin_of("python"),
    (".go-version",): _pin_of("go"),
    ("rust-toolchain",): _pin_of("rust"),
}


def _reader_of(path: str) -> Callable[[str], _Declared] | None:
    return _reader_named("/".join(path.split("/")[-2 if ".cargo/" in path else -1 :]))


@lru_cache(maxsize=1 << 12)
def _reader_named(name: str) -> Callable[[str], _Declared] | None:
    return next((read for names, read in _READERS.items() if _any_of(names).match(name)), None)


@cache
def _any_of(names: tuple[str, ...]) -> re.Pattern[str]:
    """One pattern for all the file names, which is quicker than trying each on every deleted path."""
    return re.compile("|".join(map(translate, names)))


def _may_change_names(change: FileChange) -> bool:
    is_relocked = change.new and posixpath.basename(change.path) in LOCK_FILES
    return bool(change.old) and not is_relocked and _is_manifest(change.path)


def _changes_between(
    before: Manifest, after: Manifest, commit: str | None, day: date
) -> Iterator[ManifestChange]:
    for name, value in before.declared.items() if after.is_readable else ():
        if after.declared.get(name) != value:
            yield ManifestChange(name, before, after, commit, day)
