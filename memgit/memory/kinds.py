"""The kinds of memory, and the wording that marks an entry as a task or a status."""

import re
from enum import StrEnum
from functools import lru_cache

from memgit.memory.identity import normalise
from memgit.patterns import regex


class Kind(StrEnum):
    INSTRUCTION = "instruction"
    STABLE = "stable"
    OPERATIONAL = "operational"
    LOG = "log"

    @property
    def is_curated(self) -> bool:
        return self in (Kind.STABLE, Kind.OPERATIONAL)


_TASK = regex(r"\[[ xX]\](?:\s|$)|\W{0,3}(?:[⏳🚧☐⬜]|(?:TODO|WIP|To-?do)\**\s*[:：]|TODO\b)")
_TO_DO_HEADING = regex(
    r"""(?:(?:current|active|open|pending|outstanding|immediate|ongoing|today's)\ )+
        (?:tasks?|priorities|items|to-?dos?|next\ steps)
    |next\ steps?|next\ actions?|next\ up|up\ next|to[\ -]?dos?(?:\ list)?
    |pending|action\ items|follow-ups?|waiting\ on|pr[oó]ximos\ pass?os|pend[ie]+ntes|pend[eê]ncias
    |待\ 办(?:\ 事\ 项)?|下\ 一\ 步(?:\ 计\ 划|\ 行\ 动)?|次\ の\ ス\ テ\ ッ\ プ""",
    re.VERBOSE,
)
_STATE_HEADING = regex(
    r"""(?:(?:current|active|open|pending|outstanding|immediate|ongoing|today's)\ )+
        (?:status|state|focus|work|work\ focus|blockers|sprint)
    |status|(?:work\ )?in[\ -]progress|tasks|blockers|blocked
    |estado\ a[ct]+ual|status\ atual|tare[f]?as|en\ curso|em\ andamento
    |当\ 前\ (?:状\ 态|任\ 务)|进\ 行\ 中|現\ 在\ の\ 状\ [況態]""",
    re.VERBOSE,
)
_LASTING = regex(r"""(?ix)^\W*(?:always|never|must\ not|nunca|siempre|sempre)\b(?!\ (?:heard|got|had|\w+ed)\b)
    |\b(?:prefers|allergic\ to|must\ (?:always|never))\b""")
_ASIDE = regex(r"[(（].*|\s[-–—]\s.*|^\W*\d+[.)]|\bas of\b.*|\d{4}-\d\d-\d\d|[✅⏳❌]")
_CHECKLIST = regex(
    r"check\s?list|template|procedure|protocol|playbook|runbook|criteria|definition of done|清单|模板"
    r"|\b(?:before|after|every|each)\b",
    re.IGNORECASE,
)


def is_lasting(text: str) -> bool:
    """Whether it is a standing rule or a preference, which is no status wherever it stands."""
    return bool(_LASTING.search(text)) and not is_task(text)


def is_task(text: str) -> bool:
    """✅ alone makes no task: in a list of facts it means "yes" as often as "done"."""
    return bool(_TASK.match(text))


@lru_cache(maxsize=1 << 12)
def is_status_heading(title: str) -> bool:
    return is_to_do_heading(title) or _is_titled(_STATE_HEADING, title)


@lru_cache(maxsize=1 << 12)
def is_to_do_heading(title: str) -> bool:
    return _is_titled(_TO_DO_HEADING, title)


def _is_titled(wording: re.Pattern[str], title: str) -> bool:
    return len(title) < 100 and bool(wording.fullmatch(normalise(_ASIDE.sub("", title))))


@lru_cache(maxsize=1 << 12)
def is_checklist_heading(title: str) -> bool:
    """A checklist's boxes are steps to repeat, not tasks to finish."""
    return bool(_CHECKLIST.search(title))
