"""The rules around the model: lines that say they are to be kept, and lines that never are."""

import re

from memgit.dream.mining import cues
from memgit.dream.mining.cues import MARKERS
from memgit.dream.mining.features import opens_with
from memgit.dream.mining.notes import Note
from memgit.memory.entry import Shape
from memgit.memory.kinds import is_task
from memgit.patterns import regex

_FEWEST_WORDS = 3
_FEWEST_UNMARKED_WORDS = 6
_FEWEST_IN_A_WRITE_UP = 9
_MOST_CHARACTERS = 500
_LONGEST_MARKER = 4
_LONGEST_LIST = 10
_LONG_LOG = 50
_QUESTION = regex(r"[?？][\s*_)]*$|^\W*¿")
_WITHDRAWN = regex(r"(?i)~~|\b(?:retracted|obsolete|outdated|superseded|reverted)\W*$")
_PLACEHOLDER = regex(
    r"(?i)\W*(?:(?:none|nothing|n/a|nada|ningun[oa]|nenhuma?)(?:\W+\w+){0,4}\W*$|暂无|没有新|特になし"
    r"|no (?:new |major |significant |notable |key )*(?:lessons?|learnings?|decisions?|changes|updates)\b"
    r"|no (?:new|unread|urgent) \w+\W*$|nothing new\b)"
)
HASHTAG = regex(r"(?:^|\s)#([^\W\d]+)\s*$|^#([^\W\d]+)\s")
_NO_ORDER = regex(
    r"(?i)\W*(?:(?:never|always) (?:\w+(?<!e)ed|got|heard|had|was|saw|found|came|ran|did|mind)"
    r"|always (?:[$€]?\d+|with|on|in|at|the|an?|present|available|empty|true|false|null|zero"
    r"|nice|good|great|fun|happy|glad|lovely)"
    r"|no(?: \w+){1,3} (?:was|were)"
    r"|(?:don['’]?t|do not) (?:know|think|have|see|remember|understand))\b"
)
_IMPORTANT = regex(r"(?i)important|(?:key )?insight|importante|重要")
_NOT_KEPT = {"activity", "status", "outside"}
_ALREADY_FILED = regex(
    r"(?i)\b(?:updated|(?:added|saved|committed|logged|recorded|written|stored|burned) (?:in|into|to))"
    r" [^.;]{0,40}?\b(?:MEMORY|AGENTS|SOUL|USER|TOOLS|CLAUDE)\.md"
)
_SIGNAL = regex(r"(?i:reply|respond|answer)(?: with)? \W?(?:HEARTBEAT_OK|NO_REPLY)")
_PROMPTING = regex(r"(?i)^\W*you\b|\b(?:this message|these instructions)\b")
_ERRAND = regex(r"(?i)\W*(?:remember to|(?:don['’]?t|do not) forget)\b")
_PREFERS = regex(r"\W*(?:(?:The )?[A-Za-z]\w+ )(?:prefers|dislikes|hates|prefiere|prefere)\b")
_RESOLVE = regex(r"(?i)\W*we will\b")
_WHY = regex(r"(?i)\W*(?:why(?: (?:the|this) \w+)?|motivation|background)\W*")
_WAITING = regex(r"(?i)\W*(?:pending|waiting|awaiting)")
_APPOINTMENT = regex(r"(?i)(?:at )?\d\d?(?::\d\d| ?[ap]m)\b")
_LASTING = {"absolute", "condition", "recurrence", "reason"}
_STANDING = {"standing_order", "announcement"}


def is_unfit(note: Note) -> bool:
    """Whether it is no statement, is too long to be one fact, or says that it is in memory already."""
    return (
        note.entry.shape in (Shape.CODE, Shape.ROW)
        or (is_task(note.entry.text) and not note.entry.text.lower().startswith("[x]"))
        or (note.length < _FEWEST_WORDS and not (note.label and note.length))
        or (len(note.text) > _MOST_CHARACTERS and not note.is_remembered)
        or bool(_QUESTION.search(note.text) or _WITHDRAWN.search(note.text) or _PLACEHOLDER.match(note.body))
        or _is_a_title(note)
        or bool(_ALREADY_FILED.search(note.text) or _SIGNAL.search(note.text))
        or "plan" in note.label_cues
    )


def is_tentative(note: Note) -> bool:
    """Whether it is only an idea, or true only for now. `Never X: it might Y` is neither."""
    if (
        "passing" in note.wording
        or "doubt" in _opening(note)
        or _is_planned(note)
        or _NO_ORDER.match(note.body)
        or _NO_ORDER.match(note.label)
    ):
        return True
    is_resolved = _RESOLVE.match(note.body) and _title_marker(note)
    return bool(note.wording & {"doubt", "unfinished"}) and not (note.wording & _STANDING or is_resolved)


def is_backstory(note: Note) -> bool:
    """What a write-up says under `Why` is how things stood before its change."""
    return bool(note.titles and _WHY.fullmatch(note.titles[0])) and "standing_order" not in note.wording


def is_fragment(note: Note) -> bool:
    """A few words with no value in them, as on a slide."""
    return note.length < _FEWEST_UNMARKED_WORDS and not has_a_value(note)


def has_a_value(note: Note) -> bool:
    """A number, path, address or piece of code."""
    return bool(re.search(r"[\d`=/@]", note.text))


def is_terse(note: Note) -> bool:
    """A short line of a long write-up leans on the lines around it."""
    return is_fragment(note) or (note.log_entries > _LONG_LOG and note.length < _FEWEST_IN_A_WRITE_UP)


def marker(note: Note) -> str | None:
    """What its writer called it, in a label, a hashtag, its opening words or the title above it."""
    if named := names_a_marker(note.label) or names_a_marker(_hashtag(note)):
        return None if _is_undecided(named, note) else named
    if is_tentative(note) or note.length < _FEWEST_WORDS or note.label_cues & _NOT_KEPT:
        return None
    # A long write-up is full of slogans. In a short log, a few words are there on purpose.
    if note.log_entries > _LONG_LOG and is_fragment(note):
        return None
    if named := _opening_marker(note):
        return named
    if _is_narrative(note):
        return None
    is_stressed = _IMPORTANT.fullmatch(note.label) and not _is_in_a_report(note)
    return "remember" if is_stressed else _title_marker(note)


def names_a_marker(title: str) -> str | None:
    named = cues.title_cues(title)
    if cues.title_length(title) > _LONGEST_MARKER or named & _NOT_KEPT:
        return None
    return next((name for name in MARKERS if name in named), None)


def _opening(note: Note) -> frozenset[str]:
    return cues.wording_cues(cues.first_clause(note.body)) | cues.wording_cues(note.label)


def _opening_marker(note: Note) -> str | None:
    """An order addressed to "you" is a prompt, and one in a heartbeat is its boilerplate."""
    opening = _opening(note)
    is_an_errand = _ERRAND.match(note.body) and not note.wording & _LASTING
    is_a_prompt = note.label.lower() in ("system", "assistant") or _PROMPTING.search(
        cues.first_clause(note.body)
    )
    if _is_in_a_report(note) or is_an_errand or is_a_prompt:
        return None
    if _PREFERS.match(note.body):
        return "preference"
    return "rule" if "standing_order" in opening else "remember" if "announcement" in opening else None


def _is_in_a_report(note: Note) -> bool:
    return bool(note.titles) and cues.title_cues(note.titles[0]) == {"status"}


def _title_marker(note: Note) -> str | None:
    """A long list under `Decisions` is a tally of small ones."""
    return names_a_marker(note.titles[0]) if note.titles and note.neighbours <= _LONGEST_LIST else None


def _hashtag(note: Note) -> str:
    found = HASHTAG.search(note.text)
    return found[1] or found[2] if found else ""


def _is_undecided(named: str, note: Note) -> bool:
    """`Decision: maybe later` and `Remember: call back tomorrow` carry a marker in vain."""
    opening = _opening(note)
    if _APPOINTMENT.match(note.body) and not note.is_remembered:
        return True
    if named == "lesson" or (opening & _STANDING and "passing" not in opening):
        return False
    if note.is_remembered:
        return "passing" in opening
    return bool(opening & {"passing", "doubt"}) or bool(_WAITING.match(note.body))


def _is_a_title(note: Note) -> bool:
    """A few bold words over a list of their own."""
    is_bold = note.text.startswith("**") and note.text.endswith("**") and not note.label
    return is_bold and note.entry.has_children and note.length < _FEWEST_UNMARKED_WORDS


def _is_planned(note: Note) -> bool:
    """Whether it stands under a plan, or in a file that is one and under nothing firmer."""
    if not note.titles or names_a_marker(note.titles[0]):
        return False
    return any("plan" in cues.title_cues(title) for title in (note.titles[0], note.titles[-1]))


def _is_narrative(note: Note) -> bool:
    """Even under `Decisions`, agents list what they did that day."""
    is_reasoned_change = "change" in note.wording and note.wording & {"reason", "universal", "contrast"}
    is_timeless = _opening(note) & {"copula", "obligation"} and "praise" not in note.wording
    if (
        "ruling" in note.wording
        or is_reasoned_change
        or (is_timeless and not opens_with("past_clause", note))
    ):
        return False
    return bool(
        note.wording & {"report", "praise"}
        or opens_with("past_verb", note)
        or opens_with("number", note)
        or opens_with("past_clause", note)
    )
