"""The names that a source file or a build file defines."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress

from memgit.language.references import Target
from memgit.patterns import regex
from memgit.repo.changes import readable_blobs
from memgit.repo.repository import Repository

Name = tuple[Target, str]

_SOURCE = """py pyi js jsx mjs cjs ts tsx vue svelte go rs rb php java kt scala swift c h cc cpp hpp cs m dart
    ex exs lua pl r jl zig sh bash zsh ps1 sql tf proto graphql prisma yaml yml toml ini cfg conf
    example""".split()
_SETTINGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".example", ".tf")
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile", "*.mk")
_RECIPE_FILES = ("justfile", "Justfile", ".justfile", "Taskfile.yml", "Taskfile.yaml", "Rakefile")
_MANIFESTS = ("package.json", "composer.json", "deno.json", "pyproject.toml")
_VENDORED = ("node_modules", "vendor", "site-packages", "dist", ".venv", "venv", ".next")
_LARGEST = 500_000

_SYMBOL = regex(r"""(?mx)
  # Only modifiers may come first, so that a string or a comment defines nothing.
    ^[ \t]*+ (?:[\w()]++\ ){0,4}? (?:\#(?=define))?
      (?: def | defp | class | function\*? | fn | func(?:\ \([^)\n]*\))? | fun | sub | type
        | struct | enum | trait | interface | module | model | message | record
        | define | (?i:table(?:\ if\ not\ exists)?) ) \ +(?:self\.)? (\w+)
  # A variable counts at the top level or in capitals. Local ones have names that any program might use.
  | (?: ^(?:(?:export|pub|const|let|var|val|static)\ )*
      | ^[ \t]*+ (?:(?:\w++\ ){0,3}(?:export|const|let|var|val|static)\ )? (?=[A-Z][A-Z0-9_]+\b) )
    (\w+) \ ?(?: =(?!=) | :(?!:) )
  | ^[ \t]*+ (?:[\w<>\[\],*&?]++\ ){0,5} \*?(\w+) \([^()\n]*\) [^\n;(){}]{0,80} \s{0,20}\{
  | (?i:\b(?:get)?env(?:iron)?(?:\.get)?) (?:\.|[(\[]["']) ([A-Z]\w+)""")
_SETTING = regex(r"(?m)^[ \t]*+(\w+) ?[=:]")
_MAKE_RULE = regex(r"(?m)^([\w./ -]+):(?![:]?=)")
_RECIPE = regex(r"(?m)^(?:@|alias |  | *task :?)?([\w:-]*\w)(?:(?: [^:\n]*)?:| do\b| =>)")
_SCRIPT_TABLES = ("scripts", "tasks")


def pathspecs(kinds: Iterable[Target]) -> list[str]:
    """The files that can define names of these kinds."""
    patterns = {
        Target.SYMBOL: [f"*.{extension}" for extension in _SOURCE],
        Target.MAKE_TARGET: _MAKEFILES,
        Target.RECIPE: _RECIPE_FILES,
        Target.SCRIPT: _MANIFESTS,
    }
    wanted = [f":(glob)**/{pattern}" for kind in kinds for pattern in patterns[kind]]
    return [*wanted, *(f":(glob,exclude)**/{folder}/**" for folder in _VENDORED)]


def defines_names(path: str) -> bool:
    *folders, name = path.split("/")
    is_known = name in _MAKEFILES + _RECIPE_FILES + _MANIFESTS or name.rpartition(".")[2] in (*_SOURCE, "mk")
    return is_known and set(folders).isdisjoint(_VENDORED)


class Definitions:
    """Reads each version of a file once."""

    KINDS = (Target.SYMBOL, Target.MAKE_TARGET, Target.RECIPE, Target.SCRIPT)

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._known: dict[str, frozenset[Name]] = {}

    def of(self, files: dict[str, str]) -> dict[str, frozenset[Name]]:
        """The names in each of `files`, which maps paths to blob ids."""
        unread = {blob: path for path, blob in files.items() if blob not in self._known}
        self._known |= dict.fromkeys(unread, frozenset())
        for blob, data in readable_blobs(self._repository, unread, _LARGEST):
            if len(data) < _LARGEST:
                self._known[blob] = frozenset(_defined(unread[blob], data.decode(errors="replace")))
        return {path: self._known[blob] for path, blob in files.items()}


def _defined(path: str, text: str) -> Iterator[Name]:
    name = posixpath.basename(path)
    if name in _MAKEFILES or name.endswith(".mk"):
        rules = (rule.split() for rule in _MAKE_RULE.findall(text))
        yield from ((Target.MAKE_TARGET, target) for targets in rules for target in targets)
    elif name in _RECIPE_FILES:
        yield from ((Target.RECIPE, recipe) for recipe in _RECIPE.findall(text))
    elif name in _MANIFESTS:
        with suppress(ValueError, RecursionError):
            import tomllib  # Few commits change a manifest, and the hook runs on all.

            data = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
            yield from ((Target.SCRIPT, script) for script in _scripts(data))
    else:
        yield from ((Target.SYMBOL, "".join(groups)) for groups in _SYMBOL.findall(text))
        if name.endswith(_SETTINGS):
            yield from ((Target.SYMBOL, setting) for setting in _SETTING.findall(text))


def _scripts(data: object) -> Iterator[str]:
    for key, value in data.items() if isinstance(data, dict) else ():
        yield from value if key in _SCRIPT_TABLES and isinstance(value, dict) else _scripts(value)
