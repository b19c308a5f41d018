"""What a text says of a project's tools: their versions, its package manager, packages and defaults."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memgit.language.prose import blanked, clause_around, without_asides
from memgit.language.references import Reference, Target, without_code
from memgit.lazy import regex

Version = tuple[int, ...]

MANAGERS = (("npm", "pnpm", "yarn", "bun"), ("uv", "poetry", "pdm", "pipenv"))
"""The package managers, in groups of which a project uses one each."""

_RUNTIMES = {
    "node": r"(?i)node(?:\.?js)? (?:[89]|[1-9]\d)\b",
    "python": r"(?i)c?python [23]\.\d",
    "go": r"(?:Go|go|[Gg]olang) 1\.\d",
    "rust": r"(?i)(?:rustc?|msrv) 1\.\d",
    "edition": r"(?i)(?:rust|edition) 20\d\d",
    **{manager: rf"(?i){manager} \d" for manager in MANAGERS[0]},
}
_ALSO_CALLED = {"node": ("nodejs",), "go": ("golang",), "rust": ("rustc", "msrv"), "edition": ("rust",)}
_VERSIONED = regex(r"""(?x) (?<![\w./@-])
    (?P<name> (?:[A-Z][a-z]{1,20}\ (?=[A-Z]))? @?[A-Za-z][\w./-]{0,80}? )
    (?: [*`]{0,3} (?:\ [Vv]ersion)? [*`]{0,3} (?: :[*`]{0,3}\ | \ \(| \ *\|\ * | \ (?:is\ )? ) [*`]{0,3}
      | (?=[@=>~]) )
    (?P<sign> (?: [@^~] | [=~]= | (?:>=|≥)\ ? ){0,2} v? )
    (?P<number> \d{1,4} (?:\.\d{1,3}){0,2}+ ) (?:\.x)? (?![\w%/]|[.,:]\d|-[a-z])""")
_MORE_VERSIONS = r"(?:,|[-–]| or| and| to) ?\d"
_OR_LATER = regex(rf"(?i)[*`]*(?:\+| (?:or|and) (?:later|newer|higher|above|up|greater)|{_MORE_VERSIONS})")
_AT_LEAST = regex(r"(?i)\b(?:at least|minimum|min|msrv)\b")
# After a bare number, a noun makes it a count: "Next 3 steps".
_COUNTED = regex(r" (?!(?:with|and|or|for|on|in|is|as|via|plus|app|project|runtime|features?)\b)[a-z]")
_OTHER_VERSION = regex(r"""(?ix) \b(?: since | added | introduced | before | after | until | prior | older
    | below | from | if | when | unless | once | upgrad\w+ | migrat\w+ | bump\w* | compat\w+ | bugs?
    | broke\w* | breaks? | fails? | deprecat\w+ | also | e\.g | example | will | planned | ci | tested
    | docker\w* | not | unsupported | eol )\b""")
_MANAGER = "|".join(manager for group in MANAGERS for manager in group)
_MANAGER_COMMAND = regex(rf"""(?x) (?<![\w./-]) ({_MANAGER})
    \ (install|i|ci|add|sync|run|test|start|dev|build|lint)\b (?![^`\n]*\ (?:-g|--global))""")
_MANAGER_CHOICE = regex(rf"""(?ix)
    (?: \buses? | \busing | \bmanaged\ (?:with|by) | package\ manager(?:\ is)?\W*? ) \ [*`]* ({_MANAGER})
    (?![\w./-]*\w) (?!\ (?:link|pack|publish|audit|view|version|registry|packages?|scripts?|tool|pip)\b)""")
_PACKAGE = regex(r"`(@?[a-zA-Z][\w./-]+)`|(?<![\w./@`-])([A-Za-z][\w.-]*\w)(?![\w/`])")
_LITERAL = r"""-?\d[\d_]*(?:\.\d+)?|[Tt]rue|[Ff]alse|"[^"\n]*"|'[^'\n]*'"""
_DEFAULT = regex(rf"""(?x) `(\w*[a-zA-Z][_A-Z]\w+)` \**\ ?[(:,–—-]?\ ? [Dd]efaults? (?:\ to|\ is|:)? \ `?
    ({_LITERAL}) (?=`|\)|[.,;](?!\d)|$)""")
_WITHOUT_SIGNS = str.maketrans("", "", "-_. @/")
_BOUND = regex(r"(\^|~[=>]?|[<>=!]=?=?)? *v?(\d+(?:\.\d+)*)[\w.*+-]*")


class StatedVersion(NamedTuple):
    """A version that a text gives. The reference names the tool, and spans the number."""

    reference: Reference
    version: Version
    is_minimum: bool
    is_alone: bool
    """Whether it stands alone, and does not open a list or a range."""


class VersionRange(NamedTuple):
    """The versions that a manifest allows: from `least`, and as far as `most` to its number of places."""

    least: Version
    most: Version

    @property
    def is_pinned(self) -> bool:
        return self.least == self.most

    def holds(self, version: Version) -> bool:
        """Whether it allows some version that starts with `version`."""
        places = min(len(version), len(self.least))
        return version[:places] >= self.least[:places] and version[: len(self.most)] <= self.most


def ranges_in(notation: str) -> list[VersionRange]:
    """Parse a version range of npm, Cargo, Poetry or PEP 440. `latest` or a URL gives none."""
    if not re.match(r"[\s\^~<>=!v]*\d", notation):
        return []
    return [_range_in(re.sub(" - ", " <=", re.sub(r"^(?=.* - )", ">=", one))) for one in notation.split("||")]


def find_versions(text: str) -> Iterator[StatedVersion]:
    """Yield each name that is given a version as the one in use. Most will be no package's name."""
    text = blanked(r"\w+://\S+", without_asides(text))
    for found in _VERSIONED.finditer(text) if re.search(r"\d", text) else ():
        name, number, following = found["name"], found["number"], text[found.end() :]
        before, after = clause_around(text, *found.span())
        is_a_count = not found["sign"] and "." not in number and _COUNTED.match(following)
        if is_a_count or _OTHER_VERSION.search(f"{before} {after}"):
            continue
        said = f"{name.split()[-1]} {number}"
        runtime = next((runtime for runtime, form in _RUNTIMES.items() if re.match(form, said)), None)
        kind, wording = Target.RUNTIME if runtime else Target.DEPENDENCY, text[found.start() : found.end()]
        is_minimum = re.search("[>≥]", found["sign"]) or _OR_LATER.match(following)
        is_minimum = is_minimum or _AT_LEAST.search(f"{before} {name}")
        reference = Reference(*found.span("number"), kind, runtime or name, wording)
        yield StatedVersion(
            reference, _numbers(number), bool(is_minimum), not re.match(_MORE_VERSIONS, following)
        )


def find_managers(text: str) -> Iterator[Reference]:
    """Yield each package manager that the text runs or chooses. `via` is the subcommand, if any."""
    text = without_asides(text)
    prose = without_code(text)
    commands = [found for found in _MANAGER_COMMAND.finditer(text) if prose[found.start()] == " "]
    yield from (Reference(*found.span(1), Target.MANAGER, found[1], found[2]) for found in commands)
    for found in _MANAGER_CHOICE.finditer(text):
        if not re.match(r" [a-z-]", text[found.end() :]) or prose[found.start(1)] != " ":
            yield Reference(*found.span(1), Target.MANAGER, found[1].lower())


def find_packages(text: str) -> Iterator[Reference]:
    """Yield the words that may name a package: code spans, and words with a capital or a hyphen.

    The capital that opens a sentence does not count. Nor does a plain name beside an address, which is mostly
    that of a product to read about.
    """
    text = without_asides(text)
    prose = without_code(text)
    for found in _PACKAGE.finditer(text):
        if found[1]:
            yield Reference(*found.span(1), Target.DEPENDENCY, found[1], "`")
        elif prose[found.start()] != " " and re.search("[A-Z-]", found[2]) and "://" not in text:
            opens = re.search(r"(?:^|[.!?\n])[\W\d]*$", text[max(0, found.start() - 9) : found.start()])
            if not opens or re.search("[A-Z-]", found[2][1:]):
                yield Reference(*found.span(2), Target.DEPENDENCY, found[2])


def find_defaults(text: str) -> Iterator[tuple[Reference, str]]:
    """Yield each setting that is given a default, with that value. The reference spans the value."""
    for found in _DEFAULT.finditer(without_asides(text)) if "efault" in text else ():
        yield Reference(*found.span(2), Target.DEFAULT, found[1]), found[2]


def literal_value(written: str) -> str | float | None:
    """Return the value of a literal, however it is written. None if it is no literal."""
    if not re.fullmatch(_LITERAL, written):
        return None
    text = written.strip("'\"").lower()
    return float(text.replace("_", "")) if re.fullmatch(r"-?\d[\d_]*(?:\.\d+)?", text) else text


def names_a_tool(text: str) -> bool:
    """Whether `text` has the name of a runtime or a package manager."""
    return bool(re.search(rf"(?i)\b(?:{'|'.join(_RUNTIMES)}|{_MANAGER})\b", text))


def written_forms(tool: str) -> set[str]:
    """Return the words by which a text may name a manifest's tool or package."""
    return {tool, *spellings(tool), *_ALSO_CALLED.get(tool, ())}


def spellings(package: str) -> set[str]:
    """Return the keys by which a text's name for a package matches a manifest's: `Next.js` is `next`."""
    name = re.sub(r"/v\d+$", "", package.lower())
    names = {name}
    if re.match(r"[\w-]+\.\w+/", name):  # A Go module's path opens with its host.
        names |= {name.rpartition("/")[2], name.partition("/")[2]}
    return {re.sub(r"\.js$|[-_. @/]", "", one) for one in names}


def may_name(text: str, keys: Iterable[str]) -> bool:
    """Whether `text` may have a word with one of these spellings. Of this quick test, only False is sure."""
    return any(map(text.lower().translate(_WITHOUT_SIGNS).__contains__, keys))


def _range_in(notation: str) -> VersionRange:
    least: Version = ()
    most: Version = ()
    for sign, number in _BOUND.findall(notation):
        version = _numbers(number)
        if sign.startswith("<"):
            places = _numbers(re.sub(r"(?:\.0)+$", "", number))
            most = version if "=" in sign else (*places[:-1], places[-1] - 1)
        elif sign != "!=":
            significant = next((n for n, part in enumerate(version, 1) if part), len(version))
            fixed = {"^": significant, "~": 2, "~=": len(version) - 1}.get(sign, len(version))
            least, most = version, most if sign.startswith(">") else version[:fixed]
    return VersionRange(least, most)


def _numbers(number: str) -> Version:
    return tuple(map(int, number.split(".")))
