"""What a manifest declares: scripts, targets, dependencies, runtime versions and the package manager."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase, translate
from functools import cache, lru_cache
from typing import Any

from memgit.language.references import Target
from memgit.lazy import regex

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


def is_manifest(path: str) -> bool:
    return (posixpath.basename(path) in LOCK_FILES or _reader_of(path) is not None) and not is_vendored(path)


def is_vendored(path: str) -> bool:
    return not set(path.split("/")[:-1]).isdisjoint(VENDORED)


def pathspecs() -> list[str]:
    """Git pathspecs that select all manifests, and some other files. A plain `*` is the quickest for git."""
    return [f"*{pattern.lstrip('*')}" for pattern in (*LOCK_FILES, *(p for ps in _READERS for p in ps))]


def read_manifest(path: str, data: bytes | None) -> Manifest:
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
