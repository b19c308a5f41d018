"""The paths, links, symbols and commands that a text names, and whether it says that they are absent."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote

from memgit import lexicon
from memgit.language.prose import blanked, clause_around, without_asides
from memgit.lazy import regex


class Target(StrEnum):
    """The sort of thing that a reference names."""

    PATH = "path"
    LINK = "link"
    WIKILINK = "wikilink"
    MEMORY = "memory"
    """Serena's `mem:name`."""
    PATTERN = "pattern"
    LISTED = "listed path"
    """One choice of a brace list."""
    DRAWN = "drawn path"
    SYMBOL = "symbol"
    DEFAULT = "default"
    SCRIPT = "script"
    MAKE_TARGET = "make target"
    RECIPE = "recipe"
    DEPENDENCY = "dependency"
    RUNTIME = "runtime"
    MANAGER = "package manager"


class Reference(NamedTuple):
    """A name that the text points at. The span covers the name alone, with no anchor or line number.

    Of a listed or drawn path, it covers only the part that is its own.
    """

    start: int
    end: int
    kind: Target
    name: str
    via: str = ""
    """The words that run a command, a drawing's label, or the module that a symbol is imported from."""


_CUES = regex(r"[/`\[]|\.[A-Za-z]|\(\)|make |run |file|~~~|mem:|    ")
_CODE = r"(?s)(```|~~~).*?(?:\1|\Z)|`[^`\n]+`"
_URL = r"\b[a-zA-Z][a-zA-Z0-9+.-]{0,20}://[^\s)>`]+"
_LINK = regex(r"""(?mx) (?: \]\(\s? | ^\ {0,3}\[[^\]^\n]{1,200}\]:\ +(?=\S+\.\w+\s*$) )
    (?: <([^<>#\n]+) | (?:mdc:)? ((?:[^\s()#?<]|\(\w*\))+) )""")
_LINE_NUMBER = regex(r"(?::L?\d+(?:[-–,]L?\d+)*){1,2}$")
_WIKILINK = r"\[\[([^\[\]|#\n]{1,200}?)\\?(?:[|#][^\[\]\n]{0,200})?\]\]"
_MEMORY = r"(?<![\w:])mem:([\w-]+(?:[./][\w-]+)*+)(?![/*<{])"
# Outside code, Chinese and Japanese run up against a path with no space.
_LETTERS = r"A-Za-z0-9_\u00c0-\u052f"
_ROUTE = r"(?:\([\w-]+\)|\[\w+\])"
"""A web framework's folder, such as `(shop)` or `[id]`."""
_WORD = regex(rf"(?<![{_LETTERS}.@+/~$*{{}}>\\-])(?:/{_ROUTE}(?=/)|[{_LETTERS}.@+/~$*{{}}\\-])++")
# A blank to fill in, or a list of words in another script with slashes between them.
_GOES_ON = regex(r"[<\[]|(?<=/)[^\W_a-zA-Z0-9]+/")
_SPAN = regex(r"`([^`\n]+)`")
_FILE_NAME = regex(r".*[^./]\.[A-Za-z][A-Za-z0-9]{0,9}|\.[a-z][\w.-]+|(?:[A-Z][a-z]+)+file")
_NOT_LOCAL = regex(r"^[/~@-]|[*${}<>|\\=\"]|//|\.\.\.|YYYY")
_BRACES = regex(r"\{([\w./-]*(?:, ?[\w./-]*)+)\}")
# It starts at a folder, since `*.py` and `**/index.ts` speak of no place.
_PATH_PATTERN = rf"(?<![\w.@+/~$*{{}}>\\-])[\w.-]++/(?:[\w./*-]|{_ROUTE}|{_BRACES.pattern})++(?![<{{])"
_MOST_CHOICES = 64

_BRANCH = r"[ \t\xa0│|]*(?:[├└][─-]+|[|`+\\]--+(?= ))[ \xa0]*"
_NODE = regex(rf"(?m)^(?:(?P<branch>{_BRANCH})(?:[📁📂📄] )?|[ \t]*)(?P<name>[^\s│|#]+)(?P<remark>.*)")
_OUTLINE = regex(r"(?m)^([ \t]*)[\w./-]+/(?:[ \t]+(?:#|//|[←<]|[-–—] ).*)?\n\1[ \t]+[\w.-]+[/.]")
_REMARK = regex(r"\s*$|\s+(?:#|//|[←<(]|[-–—] )|\s\s")

_NAME = r"([A-Za-z0-9_][\w:./-]*\w|\w)"
_WHOLE = r"(?![\w=*<{$\[]|[:./-][\w*<{$\[])"
_NODE_FLAGS = (
    r"(?:(?:(?:--filter|-F|-C|--dir|--prefix|--cwd|--workspace|workspace)[ =]\S+|-[rsw]|--silent) )*"
)
_COMMANDS = (
    (Target.MAKE_TARGET, r"make(?: -[jsBk]\d*| -C \S+| \w+=\S*)*"),
    (Target.RECIPE, r"just|task|rake"),
    (Target.SCRIPT, rf"npm {_NODE_FLAGS}run(?:-script)?(?: -s| --silent)?|npm(?= (?:test|start)\b)"),
    (Target.SCRIPT, rf"(?:pnpm|yarn|bun) {_NODE_FLAGS}run|(?:pnpm|yarn|bun)(?: {_NODE_FLAGS}(?<= ))?"),
    (Target.SCRIPT, r"(?:poetry|uv|pdm|hatch|pipenv|composer) run|composer|deno task|cargo"),
    (Target.SCRIPT, r"cargo [a-z]+(?: --?[\w-]+)*? (?:--bin|-p|--package)"),
)
# In prose "make" is a verb, unless what follows is clearly no word.
_PROSE_COMMAND = regex(r"(?:npm|pnpm|yarn|bun) run |make \w+[-_:]\w|(?<=\b[Rr]un )make|(?<=\bwith )make")
_DESCRIBED = (
    (Target.MAKE_TARGET, rf"`{_NAME}`\s(?:[Mm]ake(?:file)?\s)?target\b|\btarget\s`{_NAME}`"),
    (Target.SCRIPT, rf"`{_NAME}`\s(?:npm\s|package\s)?script\b|\bscript\s`{_NAME}`"),
)
_SYMBOL = regex(r"(?:[A-Za-z_]\w*(?:\.|::|\#|->))*([A-Za-z_]\w{2,})(\([^()]*\))?")
_IDENTIFIER = regex(r"(?<![\w/@$-])[A-Za-z]\w{5,}+(?![/-]|\.[a-z]{1,4}\b(?!\())")
_IMPORT = regex(r"""(?mx) \bimport\ (?:type\ )?\{ (?P<names>[^{}]*) \}\ from\ ["'][@~]/(?P<module>[\w./-]+)
    | ^\ *from\ (?P<dotted>\w+(?:\.\w+)+)\ import\ (?P<listed>[\w,\ ]+)""")
_COMPOUND = regex(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")

# Words that say that what is named is gone, may not be there, or is not wanted.
_GONE = lexicon.GONE.choice
_THERE = r"(?:exists?|present|missing|absent|available|found|there|around|exist(?:e|ir))"
_IF = r"\b(?:if|when|whenever|where|once|unless|whether|should|in\ case|s[ie]|caso)\b"
# What follows such a word is another statement: "We no longer use cron, so see `jobs.yaml`".
_NEW_STATEMENT = regex(
    r",?\ (?:so|but|and\ now|because|since|while)\ |,\ (?:see|use|run|now)\ |\ [—–]\ (?:see|use|run|now)\ "
)

_ABSENT_ANYWHERE = regex(r"""(?ix)
    \b(?: no\ longer | any\ ?more | formerly | previously | got\ rid\ of | stopped\ using | ya\ no
        | (?<!is\ )(?<!are\ )used\ to\ (?:be|live|hold|have|run|use|contain|do|handle|keep|sit)
        | (?:does|do|did|may|might)(?:\ not|n['’]t)\ (?:always\ )?exist | never\ existed | não\ existe )\b
    | 删除 | 删掉 | 移除 | 废弃 | 弃用 | 不再 | 不存在 | 已归档 | 重命名 | 改名 | [如若].{0,40}存在
    | 削除 | 廃止""")
_ABSENT_BEFORE = regex(rf"""(?ix)
    \b(?: {_GONE} | delete | remove | deleting | removing | removal\ of | deletion\ of | rename | replaces
        | supersedes | eliminamos | borramos | removemos | apagamos | eliminó | borró | removeu | apagou )\b
      (?: (?!\b(?:to|into|by|with|in|at|see|use|run|now|via|per|under|using|when|for)\b) [^→—–] ){{0,80}} $
    | \b(?: old | former | legacy | optional | was | instead\ of | rather\ than | not | there(?:\ is|'s)\ no
          | e\.g\. | for\ example | (?:re-?)?create | restore | bring\ back | {_IF}\ there\ is(?:\ an?)?
          | (?:never|don['’]t|do\ not)\ (?:use|run|call|look\ for) ) [\s:,`*\[(./]* (?:(?:file|script)\s`?)? $
    | {_IF}\ (?:it\ )?(?:is\ )?{_THERE}\b""")
# The rest of the reference, any that are listed with it, and a noun such as "script".
_REST = r"""^[\w()]* [\s`*\])]* (?:(?:,|and|or)\ `[^`]+`\s*)* (?:\w+\ ){0,2}? ,?\ ?"""
_ABSENT_AFTER = regex(rf"""(?ix) {_REST}
    (?: (?:(?:it|which|that|is|are|was|were|has|have|had|been|got|now|long|since|later|fue|foi|se)\ )+
        (?: {_GONE} | gone | missing | dead | history | split | folded | optional | opcional | untracked
          | (?:git-?)?ignored | not\ (?:tracked|committed|in\ git) )\b
      | [(:|—–-]?\ ?\**(?:{_GONE}|gone|optional|git-?ignored|untracked)\b
        (?: \**\s*(?:$|[),|(:—–\d-]) | \ (?:to|into|in|on|by|as|because|after)\b )
      | became\b | went\ away | is\ now\ (?:called\ |at\ |in\ )?` | (?:→|->)\ ?`?[\w.-]+[/.]\w )
    | {_IF}\ (?:(?:it|one|they|the\ file)(?:\ is|\ are|'s)?\ )?(?:still\ )?(?:{_THERE}|any)\b(?!\ [a-z])""")
_CONDITION_ENDS = regex(rf"(?ix) {_REST} (?:(?:is|are|not|still|ever|does)\ )* {_THERE}\b")
_ABSENT_IN_NEXT_SENTENCE = regex(
    rf"(?ix) \W* (?:it|this|that|they) (?:\ \w+){{0,3}}? \ (?:{_GONE}|gone|no\ longer)\b"
)
_ABSENCE_TITLE = regex(rf"""(?ix)
    ^\W*(?:{_GONE}|old|former|optional)\b(?!\ (?:to|into|by)\b) | \b(?:{_GONE})[\W\d]*$
    | \b(?:change\ ?log|history|no\ longer)\b | 已删除 | 已废弃 | 已完成
    | ^\W*(?:recently\ )?(?:completed|done)\b | \bfiles\ (?:created|modified|changed)\b""")
_LONGEST_TITLE = 80
_PAUSE = regex(r"[;:(（，；：—–→]|,(?!\s*(?:or\s|and\s)?`)|\s-\s")
# A denial with one of these asks for the thing: "Never ship without `check.sh`".
_ASKS_AFTER_ALL = regex(
    r"(?i)\b(?:without|unless|until|before|except|outside|but|only|forget|skip|sin|sem)\b|忘"
)
_FORBIDDEN = regex(
    rf"(?ix) {_REST} (?:(?:must|should)(?:\ not|\ never|n['’]t)|(?:is|are)\ (?:forbidden|banned))\b"
)


def find_references(text: str) -> list[Reference]:
    """Return everything in `text` that might name something in the repository, in order.

    Most such names are not there and never were, so only history can tell which are dead.
    """
    if not _CUES.search(text):
        return []
    text = without_asides(text) if "~~~" not in text else text
    drawn = list(_drawn_paths(text)) if "\n" in text else []
    for node in drawn:
        text = f"{text[: node.start]}{' ' * (node.end - node.start)}{text[node.end :]}"
    text = blanked(r"(?m)^[ \t]*[│├└].*", text) if "─" in text or "│" in text else text
    prose = without_code(text)
    links = list(_links(prose))
    rest = text
    if "]" in text or "://" in text:
        rest = blanked(f"{_URL}|{_WIKILINK}|\\]\\([^)\n]{{0,500}}\\)", text)
    if "mem:" in rest:
        links += [Reference(*found.span(1), Target.MEMORY, found[1]) for found in re.finditer(_MEMORY, rest)]
        rest = blanked(_MEMORY, rest)
    taken = {link.start for link in links}
    paths = [path for path in (*_paths(rest), *_patterns(rest)) if path.start not in taken]
    found = [*links, *paths, *drawn, *_commands(text, prose), *_symbols(text)]
    return sorted(found, key=lambda reference: reference.start)


def find_identifiers(text: str) -> Iterator[Reference]:
    """Yield every word of `text` that is spelt as only code spells names, in a sample or in prose."""
    text = blanked(_URL, without_asides(text)) if "://" in text else without_asides(text)
    modules = dict(_imported(text)) if "import " in text else {}
    for found in _IDENTIFIER.finditer(text):
        if _COMPOUND.search(found[0]):
            yield Reference(*found.span(), Target.SYMBOL, found[0], modules.get(found[0], ""))


def without_code(text: str) -> str:
    """Return `text` with its code spans and fenced blocks blanked."""
    return blanked(_CODE, text) if "`" in text or "~~~" in text else text


def expand_braces(pattern: str) -> list[str]:
    """Return the paths that the brace lists in `pattern` stand for."""
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    opening, endings = pattern[: braces.start()], expand_braces(pattern[braces.end() :])
    paths = [opening + choice.strip() + end for choice in braces[1].split(",") for end in endings]
    return paths[:_MOST_CHOICES]


def is_said_to_be_absent(text: str, reference: Reference) -> bool:
    """Whether `text` itself says that what `reference` names is gone, or may not be there."""
    before, after = clause_around(text, reference.start, reference.end)
    before, near = _NEW_STATEMENT.split(before)[-1], _NEW_STATEMENT.split(after)[0]
    following = "".join(re.split(r"[.;]\s", text[reference.end :][:300], maxsplit=1)[1:])
    return bool(
        _ABSENT_ANYWHERE.search(f"{before} {near}")
        or _ABSENT_BEFORE.search(before)
        or _ABSENT_AFTER.search(after)
        or (re.search(f"(?i){_IF}", before) and _CONDITION_ENDS.match(after))
        or _ABSENT_IN_NEXT_SENTENCE.match(following)
    )


def is_warned_against(text: str, reference: Reference, context: Sequence[str]) -> bool:
    """Whether the reference's clause denies or forbids it, or the title above opens with a denial."""
    before, after = clause_around(text, reference.start, reference.end)
    clause, title = _PAUSE.split(_NEW_STATEMENT.split(before)[-1])[-1], "".join(context[-1:])
    is_denied = lexicon.DENYING.occurs_in(clause) or lexicon.DENYING.opens(title) or "❌" in before
    return bool(_FORBIDDEN.match(after)) or (is_denied and not _ASKS_AFTER_ALL.search(f"{title} {clause}"))


def is_under_absence_title(context: Iterable[str]) -> bool:
    """Whether a heading or a parent item says that what stands under it is gone, optional or history."""
    return any(_ABSENCE_TITLE.search(title) for title in context if len(title) < _LONGEST_TITLE)


def _imported(text: str) -> Iterator[tuple[str, str]]:
    """Yield each name that a sample imports from what may be its project's module, with the module's path."""
    for found in _IMPORT.finditer(text):
        module = found["module"] or found["dotted"].replace(".", "/")
        names = re.findall(r"(?<!\bas )\b\w+", found["names"] or found["listed"] or "")
        yield from ((name, module) for name in names)


def _links(prose: str) -> Iterator[Reference]:
    if "]" not in prose:
        return
    for match in _LINK.finditer(prose):
        group = 1 if match[1] else 2
        written, start = _LINE_NUMBER.sub("", match[group]), match.start(group)
        if written and not re.search(r"^[a-zA-Z][\w+.-]*:|^//|^~|[*${}]", written):
            # A backslash escapes a sign, or else parts folders as on Windows.
            name = re.sub(r"\\(?=[-_()\[\]])", "", unquote(written)).replace("\\", "/")
            yield Reference(start, start + len(written), Target.LINK, name)
    for match in re.finditer(_WIKILINK, prose):
        yield Reference(*match.span(1), Target.WIKILINK, match[1].strip())


def _paths(text: str) -> Iterator[Reference]:
    # A whole code span may be a path in any script. One with spaces may as well be a command.
    whole = r"`([^\s:#`]+|[\w.-]+/[\w ./-]+\.\w+)(?::[\w.,:–-]+|#[\w-]+)?`"
    for match in re.finditer(whole, text):
        if _is_path(match[1]):
            yield Reference(*match.span(1), Target.PATH, match[1])
    spans = r"`[^\s:#`]+(?::[\w.,:–-]+|#[\w-]+)?`"
    for match in _WORD.finditer(blanked(spans, text) if "`" in text else text):
        if "/" in match[0] or "." in match[0][:-1] or "file" in match[0]:
            word = match[0].rstrip(".").strip("*").rstrip(".")
            word = word[1:] if re.match(r"@(?:.*\.md|[\w.].*/.*\.\w+)$", word) else word  # An import.
            start = match.start() + match[0].find(word)
            if _is_path(word) and not _GOES_ON.match(text, match.end()):
                yield Reference(start, start + len(word), Target.PATH, word)


def _is_path(word: str) -> bool:
    if _NOT_LOCAL.search(word) or not re.search(r"[^\W\d]", word):
        return False
    return "/" in word or bool(_FILE_NAME.fullmatch(word))


def _patterns(text: str) -> Iterator[Reference]:
    """Yield each path that a brace list names, and each pattern with a star or several lists as a whole."""
    for match in re.finditer(_PATH_PATTERN, text) if "/" in text and ("*" in text or "{" in text) else ():
        word, start = match[0].rstrip("."), match.start()
        if text.count("`", 0, start) % 2 == 0:  # Outside code, stars at the end close an emphasis.
            word = word.rstrip("*")
        lists = list(_BRACES.finditer(word))
        if "*" in word or len(lists) > 1:
            yield Reference(start, start + len(word), Target.PATTERN, word)
        elif lists:
            before, after = word[: lists[0].start()], word[lists[0].end() :]
            for choice in regex(r"[^, ]+").finditer(word, *lists[0].span(1)):
                path = before + choice[0] + after
                if _is_path(path):
                    yield Reference(start + choice.start(), start + choice.end(), Target.LISTED, path)


def _drawn_paths(text: str) -> Iterator[Reference]:
    """Yield the files and folders of a drawn tree, each with its path from under the label at the top."""
    has_branches = bool(re.search(f"(?m)^{_BRANCH}", text))
    if not (has_branches or _OUTLINE.search(text)):
        return
    label, above = "", list[tuple[int, str]]()
    margin = len(text) - len(text.lstrip(" \t"))
    for node in _NODE.finditer(text):
        column, name = node.start("name") - node.start(), node["name"]
        if not node["branch"]:
            is_bare = bool(_REMARK.match(node["remark"])) and not name.startswith(("```", "~~~"))
            if column <= margin:
                label, above = name if is_bare else "", []
            if column <= margin or not (is_bare and label and _is_path(name)):
                continue
        above = [*(folder for folder in above if folder[0] < column), (column, name.rstrip("/,"))]
        path = posixpath.join(*(part for _, part in above))
        if not _NOT_LOCAL.search(path):
            end = node.start("name") + len(name.rstrip(","))
            yield Reference(node.start("name"), end, Target.DRAWN, path + "/" * name.endswith("/"), label)


def _commands(text: str, prose: str) -> Iterator[Reference]:
    for kind, runner in _COMMANDS:
        for match in re.finditer(rf"(?<![\w./-])({runner}) ?(?<= ){_NAME}{_WHOLE}", text):
            line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            in_code = prose[match.start()] == " " and not re.search(r"(?:^|\s)(?:#|//) [^`]*$", line)
            if in_code or _PROSE_COMMAND.match(text, match.start()):
                yield Reference(*match.span(2), kind, match[2], match[1].strip())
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
