"""What a text points at: paths, links, wikilinks, symbols, scripts and make targets."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote

from memgit.facts.prose import blanked, clause_around, without_asides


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


_CUES = r"[/`\[]|\.[A-Za-z]|\(\)|make |run |file|~~~"
_CODE = r"(?s)(```|~~~).*?(?:\1|\Z)|`[^`\n]+`"
# A drawing of a folder gives names from that folder, wherever it may be.
_TREE_BRANCH = r"(?m)^[ \t]*[│├└].*"
_URL = r"\b[a-zA-Z][a-zA-Z0-9+.-]{0,20}://[^\s)>`]+"
_LINK = r"""(?mx) (?: \]\(\s? | ^\ {0,3}\[[^\]^\n]{1,200}\]:\ +(?=\S+\.\w+\s*$) )
    (?: <([^<>#\n]+) | ((?:[^\s()#?<]|\(\w*\))+) )"""
_WIKILINK = r"\[\[([^\[\]|#\n]{1,200}?)\\?(?:[|#][^\[\]\n]{0,200})?\]\]"
# Outside code, Chinese and Japanese run up against a path with no space.
_LETTERS = r"A-Za-z0-9_\u00c0-\u052f"
_WORD = rf"(?<![{_LETTERS}.@+/~$*{{}}>\\-])[{_LETTERS}.@+/~$*{{}}\\-]++"
_SPAN = r"`([^`\n]+)`"
_FILE_NAME = r".*[^./]\.[A-Za-z][A-Za-z0-9]{0,9}|\.[a-z][\w.-]+|(?:[A-Z][a-z]+)+file"
_NOT_LOCAL = r"^[/~@-]|[*${}<>|\\=\"]|//|\.\.\.|YYYY"
_NAME = r"([A-Za-z0-9_][\w:./-]*\w|\w)"
_COMMANDS = (
    (Target.MAKE_TARGET, rf"\bmake\ (?:-[jsBk]\d*\ |-C\ \S+\ |\w+=\S*\ )*{_NAME}(?![\w=])"),
    (Target.RECIPE, rf"\b(?:just|task|rake)\ {_NAME}"),
    (Target.SCRIPT, rf"\b(?:npm\ run(?:-script)?|(?:pnpm|yarn|bun|composer)(?:\ run)?|deno\ task)\ {_NAME}"),
    (Target.SCRIPT, rf"\b(?:poetry|uv|pdm|hatch|pipenv)\ run\ {_NAME}"),
)
# In prose "make" is a verb, unless what follows is clearly no word.
_PROSE_COMMAND = r"(?:npm|pnpm|yarn|bun) run |make \w+[-_:]\w"
_SYMBOL = r"(?:[A-Za-z_]\w*(?:\.|::|\#|->))*([A-Za-z_]\w{2,})(\([^()]*\))?"
_COMPOUND = r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}"

_GONE = r"""
    deleted | removed | dropped | retired | deprecated | obsolete | archived | renamed | moved | migrated
  | merged | replaced | superseded | consolidated | purged | killed | decommissioned | discontinued
  | abandoned | scrapped | gelöscht | entfernt | supprimée?s? | exclu[ií]d[oa]s?
  | (?:elimina|borra|removi|apaga|deleta|renombra|renomea|movi)d[oa]s? | obsolet[oa]s?"""
_OPTIONAL = r"""
    optional(?:ly)? | opcional | (?:git-?)ignored | untracked | not\ (?:tracked|committed|in\ git)
  | (?:if|when|where|once)\ (?:it\ is\ |it's\ )?(?:present|available|any|there\b(?!\ )|found)
  | (?:if|when|unless|whether)\b.{0,80}\b(?:exists?|present|missing|absent) | (?:may|might)\ not\ exist
  | s[ie]\b.{0,60}\bexist(?:e|ir)"""
_EXCUSED_ANYWHERE = rf"""(?ix)
    \b(?: {_OPTIONAL} | no\ longer | any\ ?more | formerly | previously | got\ rid\ of | ya\ no | não\ existe
        | (?<!is\ )(?<!are\ )used\ to\ (?:be|live|hold|have|run|use|contain|do|handle|keep|sit)
        | (?:does|do|did)(?:\ not|n['’]t)\ exist | never\ existed )\b
    | 删除 | 删掉 | 移除 | 废弃 | 弃用 | 不再 | 不存在 | 已归档 | 重命名 | 改名 | [如若].{{0,40}}存在
    | 削除 | 廃止"""
_EXCUSED_BEFORE = rf"""(?ix)
    \b(?: {_GONE} | delete | remove | deleting | removing | removal\ of | rename | replaces | supersedes
        | (?:re-?)?create | eliminamos | borramos | removemos | apagamos | eliminó | borró | removeu
        | apagou )\b
      (?: (?!\b(?:to|into|by|with|in|at|see|use|now|via|per|under|using|when)\b) [^→—–] ){{0,80}} $
    | \b(?: old | former | legacy | was | instead\ of | rather\ than | not | there\ is\ no | e\.g\.
          | for\ example | (?:never|don['’]t|do\ not)\ (?:use|run|call) ) [\s:,`*\[(]* (?:\w+\s[`*]*)? $"""
_EXCUSED_AFTER = rf"""(?ix)
    ^[\w()]* [\s`*\])]* (?:(?:,|and|or)\ `[^`]+`\s*)* (?:\w+\ ){{0,2}}? ,?\ ?
    (?: (?:(?:which|that|is|are|was|were|has|have|had|been|got|now|since|later|fue|foi|se)\ )+
        (?:{_GONE}|gone|missing|dead|history|split|folded|went\ away)\b
      | [(:|—–-]?\ ?\**(?:{_GONE}|gone)\b
        (?: \**\s*(?:$|[),|(:—–\d-]) | \ (?:to|into|in|on|by|as|because|after)\b )
      | became\b | went\ away | is\ now\ (?:called\ |at\ |in\ )?` | (?:→|->)\ ?`?[\w.-]+[/.]\w )"""


_EXCUSING_TITLE = rf"""(?ix)
    ^\W*(?:{_GONE}|old|former|legacy|optional)\b(?!\ (?:to|into|by)\b) | \b(?:{_GONE})[\W\d]*$
    | \b(?:change\ ?log|history|no\ longer)\b | 已删除 | 已废弃 | 已完成
    | ^\W*(?:recently\ )?(?:completed|done)\b | \bfiles\ (?:created|modified|changed)\b"""


def find_references(text: str) -> list[Reference]:
    """Everything in `text` that might name something in the repository, in order.

    Most such names are not there and never were, so only history can tell which have died.
    """
    if not re.search(_CUES, text):
        return []
    text = without_asides(text) if "~~~" not in text else text
    prose = blanked(_CODE, text) if "`" in text or "~~~" in text else text
    text = blanked(_TREE_BRANCH, text) if "─" in text or "│" in text else text
    links = list(_links(prose))
    rest = blanked(f"{_URL}|{_WIKILINK}|\\]\\([^)\n]*\\)", text) if "]" in text or "://" in text else text
    taken = {link.start for link in links}
    paths = [path for path in _paths(rest) if path.start not in taken]
    return sorted([*links, *paths, *_commands(text, prose), *_symbols(text)], key=lambda found: found.start)


def is_excused(text: str, reference: Reference) -> bool:
    """Whether `text` itself says that what it names is gone, or may not be there."""
    before, after = clause_around(text, reference.start, reference.end)
    if re.search(_EXCUSED_ANYWHERE, f"{before} {after}") or re.search(_EXCUSED_BEFORE, before):
        return True
    following = re.split(r"[.;]\s", text[reference.end :][:300], maxsplit=1)[1:]
    pronoun = rf"(?ix)\W*(?:it|this|that|they)(?:\ \w+){{0,3}}?\ (?:{_GONE}|gone|no\ longer)\b"
    return bool(re.search(_EXCUSED_AFTER, after) or re.match(pronoun, "".join(following)))


def is_under_excuse(context: Iterable[str]) -> bool:
    """Whether a heading or a parent item says so of all that stands under it."""
    return any(re.search(_EXCUSING_TITLE, title) for title in context if len(title) < 80)


def _links(prose: str) -> Iterator[Reference]:
    if "]" not in prose:
        return
    for match in re.finditer(_LINK, prose):
        group = 1 if match[1] else 2
        if not re.search(r"^[a-zA-Z][\w+.-]*:|^//|^~|[*${}]", match[group]):
            yield Reference(*match.span(group), Target.LINK, unquote(match[group]))
    for match in re.finditer(_WIKILINK, prose):
        yield Reference(*match.span(1), Target.WIKILINK, match[1].strip())


def _paths(text: str) -> Iterator[Reference]:
    # A whole code span may be a path in any script. One with spaces may as well be a command.
    whole = r"`([^\s:#`]+|[\w.-]+/[\w ./-]+\.\w+)`"
    for match in re.finditer(whole, text):
        if _is_path(match[1]):
            yield Reference(*match.span(1), Target.PATH, match[1])
    for match in re.finditer(_WORD, blanked(r"`[^\s:#`]+`", text) if "`" in text else text):
        if "/" in match[0] or "." in match[0][:-1] or "file" in match[0]:
            word = match[0].rstrip(".").strip("*").rstrip(".")
            word = word[1:] if re.match(r"@.*\.md$", word) else word  # Claude Code's imports.
            start = match.start() + match[0].find(word)
            if _is_path(word) and text[match.end() : match.end() + 1] not in ("<", "["):
                yield Reference(start, start + len(word), Target.PATH, word)


def _is_path(word: str) -> bool:
    if re.search(_NOT_LOCAL, word) or not re.search(r"[^\W\d]", word):
        return False
    return "/" in word or bool(re.fullmatch(_FILE_NAME, word))


def _commands(text: str, prose: str) -> Iterator[Reference]:
    for kind, pattern in _COMMANDS:
        for match in re.finditer(pattern, text):
            in_code = prose[match.start()] == " "
            if in_code or re.match(_PROSE_COMMAND, match[0]):
                yield Reference(*match.span(1), kind, match[1])


def _symbols(text: str) -> Iterator[Reference]:
    for span in re.finditer(_SPAN, text):
        match = re.compile(_SYMBOL).fullmatch(text, *span.span(1))
        if match and (match[2] or re.search(_COMPOUND, match[1]) or re.fullmatch("[A-Z][a-z]{3,}", span[1])):
            yield Reference(*match.span(1), Target.SYMBOL, match[1])
    if "()" in text:
        for match in re.finditer(r"(?<![\w`.])([A-Za-z_]\w{2,})\(\)", blanked(_CODE, text)):
            yield Reference(*match.span(1), Target.SYMBOL, match[1])
