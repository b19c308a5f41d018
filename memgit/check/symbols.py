"""The names that source files define, their defaults, and whether the code still uses a name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from memgit.check.manifests import LOCK_FILES, is_vendored
from memgit.check.tree import Tree
from memgit.judge.lines import CodeLine
from memgit.lazy import regex
from memgit.repo.log import Uncommitted, files_with, readable_blobs
from memgit.repo.repository import Repository

_SOURCE = """py pyi js jsx mjs cjs ts tsx mts cts vue svelte astro go rs rb erb php java kt kts gradle groovy
    scala swift c h cc cpp cxx hh hpp cs fs m mm dart ex exs erl clj hs ml elm lua pl r jl zig nix sh bash zsh
    ps1 sql tf proto graphql prisma yaml yml toml ini cfg conf example""".split()
_SETTINGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".example", ".tf")
_MAX_BYTES = 500_000
_MAX_GREPPED = 8
"""Git makes a pass for each word, so for more it is quicker to read the files."""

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
_COMMENT = regex(r"(?m)^[ \t]*(?://|# |/?\* ).*")
_TEST = regex(r"(?i)(?:^|[/._])(?:tests?|spec|examples?|fixtures|mocks?)[/._]")
_DEFAULT = regex(r"""(?x)
    (?: (?<![\w.]) (?P<typed>\w+) \??:\ [A-Za-z](?:[\w.|\ ]|\[[^\]\n]*\])*?
      | \b(?P<constant>[A-Z][A-Z0-9_]+) )
    \ =\ (?:[Ff]ield\((?:default=)?)? (?P<value>[^,;)\#\n]*)""")
_WORDS_ONLY = bytes(byte if chr(byte).isalnum() or chr(byte) == "_" else ord(" ") for byte in range(256))
_SETTING = regex(r"(?m)^[ \t]*+(\w+) ?[=:]")


def is_source(path: str) -> bool:
    return (
        path.rpartition(".")[2] in _SOURCE
        and path.rpartition("/")[2] not in LOCK_FILES
        and not is_vendored(path)
    )


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def used_in_code(tree: Tree, words: Collection[str], *, in_comments: bool = True) -> set[str]:
    """Those of `words` that a source file has, as committed or staged. All, if the clone lacks files."""
    unseen = set(words)
    for _, data in _sources_with(tree, words):
        if data is None:
            return set(words)
        code = data if in_comments else _COMMENT.sub("", data.decode("latin-1")).encode("latin-1")
        unseen -= _among(unseen, code)
    return set(words) - unseen


def defaults_in_code(tree: Tree, names: set[str]) -> dict[str, dict[str, CodeLine]]:
    """For each name, the defaults that it is declared with outside tests, each with its first line."""
    found: dict[str, dict[str, CodeLine]] = defaultdict(dict)
    for path, data in _sources_with(tree, names):
        text = data.decode(errors="replace") if data and not is_test(path) and _among(names, data) else ""
        for declared in _DEFAULT.finditer(text):
            name, value = declared["typed"] or declared["constant"], declared["value"].strip()
            if name in names and value not in ("None", "null", "undefined"):
                line = text.count("\n", 0, declared.start()) + 1
                found[name].setdefault(value, CodeLine.of(path, line, declared[0].strip(), is_there=True))
    return found


class Symbols:
    """The names that versions of source files define.

    Each version is read once. Given the `wanted` names, only the files that have one are parsed.
    """

    def __init__(self, repository: Repository, wanted: set[str] | None = None) -> None:
        self._repository, self._wanted = repository, wanted
        self._known: dict[str, frozenset[str]] = {}

    def of(self, files: dict[str, str]) -> dict[str, frozenset[str]]:
        """The names that each file defines. `files` maps paths to blob ids."""
        unread = {blob: path for path, blob in files.items() if blob not in self._known}
        self._known |= dict.fromkeys(unread, frozenset())
        for blob, data in readable_blobs(self._repository, unread, _MAX_BYTES):
            if len(data) < _MAX_BYTES and (self._wanted is None or _among(self._wanted, data)):
                self._known[blob] = frozenset(_defined(unread[blob], data.decode(errors="replace")))
        return {path: self._known[blob] for path, blob in files.items()}


def _sources_with(tree: Tree, words: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
    """The source files that may have one of `words`, by path. None for what the clone lacks."""
    if not words:
        return
    repository, pathspecs = tree.memory.repository, [f"*.{ending}" for ending in _SOURCE]
    state = tree.state if isinstance(tree.state, str) else Uncommitted.INDEX
    paths = files_with(repository, state, words, pathspecs) if len(words) <= _MAX_GREPPED else None
    tracked = tree.memory.snapshot.tracked(pathspecs) if paths != set() else {}
    blobs = {blob.id: p for p, blob in tracked.items() if (paths is None or p in paths) and is_source(p)}
    for blob, data in readable_blobs(repository, reversed(blobs), _MAX_BYTES):
        yield blobs.pop(blob), data
    yield from ((path, None) for path in blobs.values())


def _among(names: set[str], data: bytes) -> set[str]:
    """Those of `names` that stand in `data` as whole words. A package's name may have signs in it."""
    text = data.decode("latin-1")
    signed = (name for name in names if not name.isidentifier() and name in text)
    found = {name for name in signed if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)}
    return found | names.intersection(data.translate(_WORDS_ONLY).decode("latin-1").split())


def _defined(path: str, text: str) -> Iterator[str]:
    yield from map("".join, _SYMBOL.findall(text))
    if path.endswith(_SETTINGS):
        yield from _SETTING.findall(text)
