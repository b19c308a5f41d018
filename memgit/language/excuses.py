"""Whether a text itself says that what it names is gone, may not be there, or is not wanted."""

import re
from collections.abc import Iterable, Sequence

from memgit.language import lexicon
from memgit.language.prose import clause_around
from memgit.language.references import Reference
from memgit.patterns import regex

_GONE = lexicon.GONE.choice
_THERE = r"(?:exists?|present|missing|absent|available|found|there|around|exist(?:e|ir))"
_IF = r"\b(?:if|when|whenever|where|once|unless|whether|should|in\ case|s[ie]|caso)\b"
# What follows such a word is another statement: "We no longer use cron, so see `jobs.yaml`".
_TURN = regex(
    r",?\ (?:so|but|and\ now|because|since|while)\ |,\ (?:see|use|run|now)\ |\ [—–]\ (?:see|use|run|now)\ "
)

_ANYWHERE = regex(r"""(?ix)
    \b(?: no\ longer | any\ ?more | formerly | previously | got\ rid\ of | stopped\ using | ya\ no
        | (?<!is\ )(?<!are\ )used\ to\ (?:be|live|hold|have|run|use|contain|do|handle|keep|sit)
        | (?:does|do|did|may|might)(?:\ not|n['’]t)\ (?:always\ )?exist | never\ existed | não\ existe )\b
    | 删除 | 删掉 | 移除 | 废弃 | 弃用 | 不再 | 不存在 | 已归档 | 重命名 | 改名 | [如若].{0,40}存在
    | 削除 | 廃止""")
_BEFORE = regex(rf"""(?ix)
    \b(?: {_GONE} | delete | remove | deleting | removing | removal\ of | deletion\ of | rename | replaces
        | supersedes | eliminamos | borramos | removemos | apagamos | eliminó | borró | removeu | apagou )\b
      (?: (?!\b(?:to|into|by|with|in|at|see|use|run|now|via|per|under|using|when|for)\b) [^→—–] ){{0,80}} $
    | \b(?: old | former | legacy | optional | was | instead\ of | rather\ than | not | there(?:\ is|'s)\ no
          | e\.g\. | for\ example | (?:re-?)?create | restore | bring\ back | {_IF}\ there\ is(?:\ an?)?
          | (?:never|don['’]t|do\ not)\ (?:use|run|call|look\ for) ) [\s:,`*\[(./]* (?:(?:file|script)\s`?)? $
    | {_IF}\ (?:it\ )?(?:is\ )?{_THERE}\b""")
# The rest of the reference, any that are listed with it, and a noun such as "script".
_REST = r"""^[\w()]* [\s`*\])]* (?:(?:,|and|or)\ `[^`]+`\s*)* (?:\w+\ ){0,2}? ,?\ ?"""
_AFTER = regex(rf"""(?ix) {_REST}
    (?: (?:(?:it|which|that|is|are|was|were|has|have|had|been|got|now|long|since|later|fue|foi|se)\ )+
        (?: {_GONE} | gone | missing | dead | history | split | folded | optional | opcional | untracked
          | (?:git-?)?ignored | not\ (?:tracked|committed|in\ git) )\b
      | [(:|—–-]?\ ?\**(?:{_GONE}|gone|optional|git-?ignored|untracked)\b
        (?: \**\s*(?:$|[),|(:—–\d-]) | \ (?:to|into|in|on|by|as|because|after)\b )
      | became\b | went\ away | is\ now\ (?:called\ |at\ |in\ )?` | (?:→|->)\ ?`?[\w.-]+[/.]\w )
    | {_IF}\ (?:(?:it|one|they|the\ file)(?:\ is|\ are|'s)?\ )?(?:still\ )?(?:{_THERE}|any)\b(?!\ [a-z])""")
_CONDITION_ENDS = regex(rf"(?ix) {_REST} (?:(?:is|are|not|still|ever|does)\ )* {_THERE}\b")
_NEXT_SENTENCE = regex(rf"(?ix) \W* (?:it|this|that|they) (?:\ \w+){{0,3}}? \ (?:{_GONE}|gone|no\ longer)\b")
_TITLE = regex(rf"""(?ix)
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


def is_excused(text: str, reference: Reference) -> bool:
    before, after = clause_around(text, reference.start, reference.end)
    before, near = _TURN.split(before)[-1], _TURN.split(after)[0]
    following = "".join(re.split(r"[.;]\s", text[reference.end :][:300], maxsplit=1)[1:])
    return bool(
        _ANYWHERE.search(f"{before} {near}")
        or _BEFORE.search(before)
        or _AFTER.search(after)
        or (re.search(f"(?i){_IF}", before) and _CONDITION_ENDS.match(after))
        or _NEXT_SENTENCE.match(following)
    )


def is_warned_against(text: str, reference: Reference, context: Sequence[str]) -> bool:
    """Whether its own clause denies or forbids it, or the title above it opens with a denial."""
    before, after = clause_around(text, reference.start, reference.end)
    clause, title = _PAUSE.split(_TURN.split(before)[-1])[-1], "".join(context[-1:])
    is_denied = lexicon.DENYING.occurs_in(clause) or lexicon.DENYING.opens(title) or "❌" in before
    return bool(_FORBIDDEN.match(after)) or (is_denied and not _ASKS_AFTER_ALL.search(f"{title} {clause}"))


def is_under_excuse(context: Iterable[str]) -> bool:
    """Whether a heading or a parent item says so of all that stands under it."""
    return any(_TITLE.search(title) for title in context if len(title) < _LONGEST_TITLE)
