"""What a text points at: paths, links, wikilinks, symbols, scripts and make targets."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote

from memgit.language.prose import blanked, without_asides
from memgit.patterns import regex


class Target(StrEnum):
    PATH = "path"
    LINK = "link"
    WIKILINK = "wikilink"
    SYMBOL = "symbol"
    SCRIPT = "script"
    MAKE_TARGET = "make target"
    RECIPE = "recipe"


class Reference(NamedTuple):
    """A name that the text points at. The span covers the name alone, with no anchor or line number."""

    start: int
    end: int
    kind: Target
    name: str


_CUES = regex(r"[/`\[]|\.[A-Za-z]|\(\)|make |run |file|~~~")
_CODE = r"(?s)(```|~~~).*?(?:\1|\Z)|`[^`\n]+`"
# A drawing of a folder gives names from that folder, wherever it may be.
_TREE_BRANCH = r"(?m)^[ \t]*[│├└].*"
_URL = r"\b[a-zA-Z][a-zA-Z0-9+.-]{0,20}://[^\s)>`]+"
_LINK = regex(r"""(?mx) (?: \]\(\s? | ^\ {0,3}\[[^\]^\n]{1,200}\]:\ +(?=\S+\.\w+\s*$) )
    (?: <([^<>#\n]+) | ((?:[^\s()#?<]|\(\w*\))+) )""")
_WIKILINK = r"\[\[([^\[\]|#\n]{1,200}?)\\?(?:[|#][^\[\]\n]{0,200})?\]\]"
# Outside code, Chinese and Japanese run up against a path with no space.
_LETTERS = r"A-Za-z0-9_\u00c0-\u052f"
_WORD = regex(rf"(?<![{_LETTERS}.@+/~$*{{}}>\\-])[{_LETTERS}.@+/~$*{{}}\\-]++")
_SPAN = regex(r"`([^`\n]+)`")
_FILE_NAME = regex(r".*[^./]\.[A-Za-z][A-Za-z0-9]{0,9}|\.[a-z][\w.-]+|(?:[A-Z][a-z]+)+file")
_NOT_LOCAL = regex(r"^[/~@-]|[*${}<>|\\=\"]|//|\.\.\.|YYYY")
_NAME = r"([A-Za-z0-9_][\w:./-]*\w|\w)"
_COMMANDS = (
    (Target.MAKE_TARGET, rf"\bmake\ (?:-[jsBk]\d*\ |-C\ \S+\ |\w+=\S*\ )*{_NAME}(?![\w=])"),
    (Target.RECIPE, rf"\b(?:just|task|rake)\ {_NAME}"),
    (Target.SCRIPT, rf"\b(?:npm\ run(?:-script)?|(?:pnpm|yarn|bun|composer)(?:\ run)?|deno\ task)\ {_NAME}"),
    (Target.SCRIPT, rf"\b(?:poetry|uv|pdm|hatch|pipenv)\ run\ {_NAME}"),
)
# In prose "make" is a verb, unless what follows is clearly no word.
_PROSE_COMMAND = regex(r"(?:npm|pnpm|yarn|bun) run |make \w+[-_:]\w|(?<=\b[Rr]un )make|(?<=\bwith )make")
_DESCRIBED = (
    (Target.MAKE_TARGET, rf"`{_NAME}`\s(?:[Mm]ake(?:file)?\s)?target\b|\btarget\s`{_NAME}`"),
    (Target.SCRIPT, rf"`{_NAME}`\s(?:npm\s|package\s)?script\b|\bscript\s`{_NAME}`"),
)
_SYMBOL = regex(r"(?:[A-Za-z_]\w*(?:\.|::|\#|->))*([A-Za-z_]\w{2,})(\([^()]*\))?")
_COMPOUND = regex(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


def find_references(text: str) -> list[Reference]:
    """Everything in `text` that might name something in the repository, in order.

    Most such names are not there and never were, so only history can tell which have died.
    """
    if not _CUES.search(text):
        return []
    text = without_asides(text) if "~~~" not in text else text
    prose = blanked(_CODE, text) if "`" in text or "~~~" in text else text
    text = blanked(_TREE_BRANCH, text) if "─" in text or "│" in text else text
    links = list(_links(prose))
    rest = (
        blanked(f"{_URL}|{_WIKILINK}|\\]\\([^)\n]{{0,500}}\\)", text)
        if "]" in text or "://" in text
        else text
    )
    taken = {link.start for link in links}
    paths = [path for path in _paths(rest) if path.start not in taken]
    return sorted([*links, *paths, *_commands(text, prose), *_symbols(text)], key=lambda found: found.start)


def _links(prose: str) -> Iterator[Reference]:
    if "]" not in prose:
        return
    for match in _LINK.finditer(prose):
        group = 1 if match[1] else 2
        if not re.search(r"^[a-zA-Z][\w+.-]*:|^//|^~|[*${}]", match[group]):
            yield Reference(*match.span(group), Target.LINK, unquote(match[group]).replace("\\", "/"))
    for match in re.finditer(_WIKILINK, prose):
        yield Reference(*match.span(1), Target.WIKILINK, match[1].strip())


def _paths(text: str) -> Iterator[Reference]:
    # A whole code span may be a path in any script. One with spaces may as well be a command.
    whole = r"`([^\s:#`]+|[\w.-]+/[\w ./-]+\.\w+)`"
    for match in re.finditer(whole, text):
        if _is_path(match[1]):
            yield Reference(*match.span(1), Target.PATH, match[1])
    for match in _WORD.finditer(blanked(r"`[^\s:#`]+`", text) if "`" in text else text):
        if "/" in match[0] or "." in match[0][:-1] or "file" in match[0]:
            word = match[0].rstrip(".").strip("*").rstrip(".")
            word = word[1:] if re.match(r"@.*\.md$", word) else word  # Claude Code's imports.
            start = match.start() + match[0].find(word)
            if _is_path(word) and text[match.end() : match.end() + 1] not in ("<", "["):
                yield Reference(start, start + len(word), Target.PATH, word)


def _is_path(word: str) -> bool:
    if _NOT_LOCAL.search(word) or not re.search(r"[^\W\d]", word):
        return False
    return "/" in word or bool(_FILE_NAME.fullmatch(word))


def _commands(text: str, prose: str) -> Iterator[Reference]:
    for kind, pattern in _COMMANDS:
        for match in re.finditer(pattern, text):
            in_code = prose[match.start()] == " "
            if in_code or _PROSE_COMMAND.match(text, match.start()):
                yield Reference(*match.span(1), kind, match[1])
    for kind, pattern in _DESCRIBED:
        for match in re.finditer(pattern, text):
            group = match.lastindex or 1
            yield Reference(*match.span(group), kind, match[group])


def _symbols(text: str) -> Iterator[Reference]:
    for span in _SPAN.finditer(text):
        match = _SYMBOL.fullmatch(text, *span.span(1))
        if match and (match[2] or _COMPOUND.search(match[1]) or re.fullmatch("[A-Z][a-z]{3,}", span[1])):
            yield Reference(*match.span(1), Target.SYMBOL, match[1])
    if "()" in text:
        for match in re.finditer(r"(?<![\w`.])([A-Za-z_]\w{2,})\(\)", blanked(_CODE, text)):
            yield Reference(*match.span(1), Target.SYMBOL, match[1])
