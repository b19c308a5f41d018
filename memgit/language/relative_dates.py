"""Words like "yesterday" that meant one day when they were written, as against standing uses of them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from memgit.language import lexicon
from memgit.language.dates import find_dates
from memgit.language.prose import blanked, clause_around, is_past_tense, without_asides
from memgit.patterns import regex

_WEEKDAYS = [names[0] for names in lexicon.WEEKDAYS.groups]
_NUMBERS = ["a", *list(lexicon.NUMBERS)[1:]]
# Days from the day of writing, and how the word's language says "on that date".
_DAYS = {
    "the day before yesterday": (-2, "on {}"),
    "the day after tomorrow": (2, "on {}"),
    "yesterday": (-1, "on {}"),
    "last night": (-1, "on the night of {}"),
    "earlier today": (0, "on {}"),
    "later today": (0, "on {}"),
    "today": (0, "on {}"),
    "tonight": (0, "on the night of {}"),
    "tomorrow": (1, "on {}"),
    "anteayer": (-2, "el {}"),
    "ayer": (-1, "el {}"),
    "anteontem": (-2, "em {}"),
    "ontem": (-1, "em {}"),
    "amanhã": (1, "em {}"),
    "昨天": (-1, "{}"),
    "明天": (1, "{}"),
    "昨日": (-1, "{}"),
    "明日": (1, "{}"),
}
_PART_OF_DAY = "morning|afternoon|evening|night"
_RELATIVE = regex(rf"""(?ix) (?<![a-z0-9_/.-])
    (?: (?P<day>{"|".join(map(re.escape, _DAYS))}) (?:\ (?P<part>{_PART_OF_DAY}))?
      | this\ (?P<part_of_today>{_PART_OF_DAY})
      | (?P<count>\d{{1,3}}|{"|".join(_NUMBERS)})\ (?P<unit>day|week|month)s?\ ago
      | (?<!the\ )(?<!her\ )(?<!his\ )(?<!its\ )(?P<side>last|next)
        \ (?P<span>week|month|{"|".join(_WEEKDAYS)}) )
    (?P<owns>['’]s)? (?![a-z0-9_/-]|\.\w)""")
_CUES = ("day", "week", "month", *_PART_OF_DAY.split("|"), *_DAYS)
_QUOTED = r"""(?sx) ```.* | `[^`\n]*` | \[[^\]\n]{0,300}\]\([^)\n]{0,300}\)
    | "[^"\n]*" | “[^”\n]{0,300}” | 「[^」\n]{0,300}」 | (?<!\w)'[^'\n]*'(?!\w)"""
_STANDING = regex(r"""(?ix)
    \b(?: if | when(?:ever)? | unless | always | never | every | each | usually | e\.g | what | whether
        | anything | everything | instead\ of | such\ as | like | means? | si | siempre | sempre | nunca
        | you | your | can | should | must | may | might
        | cada | vs | versus | lists | shows | covers | includes | contains | counts
        | summari[sz]es | compares | reads | loads )\b | \? | 每 | 毎 | 如果 | 读
    | ^\W*(?: read | check | review | load | use | write | log | list | show | keep | compare | summari[sz]e
            | include | report | ask | plan | prepare | don't | do\ not | avoid | lee | leia | ler )\s""")
_AHEAD = regex(r"""(?ix)
    \b(?: will | is | are | due | going\ to | scheduled | planned | deadline | meeting | call | appointment
        | interview | starts | ends | expires | arrives | leaves | ships | launches | flies | goes | opens
        | closes | begins | vai | será | é | vence )\b | 'll | 要 | 将 | 会 | 予定""")
_PREPOSITION = regex(
    r"(?i)\b(?:since|until|till|by|from|before|after|of|for|to|on|due|de|desde|hasta|até)\s$"
)


@dataclass(frozen=True)
class RelativeDate:
    """`wording` can stand in place of the span. It is None where only the writer could be exact."""

    start: int
    end: int
    date: date
    wording: str | None


def find_relative_dates(text: str, written: date) -> list[RelativeDate]:
    """The words in `text` that name a particular day by counting from `written`."""
    lowered = text.lower()
    if not any(cue in lowered for cue in _CUES):
        return []
    prose = blanked(_QUOTED, without_asides(text))
    if not _RELATIVE.search(prose) or find_dates(prose, written):
        return []  # A date in the text says which day is meant.
    found = []
    for match in _RELATIVE.finditer(prose):
        before, after = clause_around(prose, *match.span())
        day, wording = _meaning(match, written)
        if _is_real(f"{before} {after}", match, (day - written).days):
            exact = wording and not match["owns"] and not re.search(r"(?i)\b(?:than|as)\s$", before)
            found.append(RelativeDate(*match.span(), day, _fitted(wording, match, before) if exact else None))
    return found


def _is_real(clause: str, match: re.Match[str], days_ahead: int) -> bool:
    # "Sell today what is wanted tomorrow" sets the two against each other, and means no day.
    if _STANDING.search(clause) or (
        days_ahead >= 0 and _RELATIVE.search(clause) and not is_past_tense(clause)
    ):
        return False
    if lexicon.COMMANDS.opens(clause) or re.match(r"\W*is\b", clause):  # "Tomorrow is another day."
        return False
    if days_ahead > 0:
        return bool(_AHEAD.search(clause)) and not match["owns"]
    if days_ahead < 0:
        return is_past_tense(clause) or match.string[match.start() - 6 : match.start()].lower() == "since "
    # "Today" mostly means "these days", unless something happened on it or falls due.
    if match["owns"] or re.search(r"(?i)\b(?:as of|still|so far|until|used|supported)\b", clause):
        return False
    present = re.search(r"(?i)\b(?:is|are|has|have|but)\b", clause)
    return bool(re.search(r"(?i)\b(?:due|will)\b", clause)) or (is_past_tense(clause) and not present)


def _meaning(match: re.Match[str], written: date) -> tuple[date, str]:
    """The day meant, and words for it unless it is only roughly known."""
    if match["side"]:
        sign, span = (1 if match["side"].lower() == "next" else -1), match["span"].lower()
        if span in _WEEKDAYS:
            days = sign * (_WEEKDAYS.index(span) - written.weekday()) % 7 or 7
        else:
            days = 7 if span == "week" else 30
        return written + timedelta(sign * days), ""
    if match["count"]:
        count = (
            int(match["count"]) if match["count"].isdigit() else _NUMBERS.index(match["count"].lower()) + 1
        )
        length = {"day": 1, "week": 7, "month": 30}[match["unit"].lower()]
        day = written - timedelta(count * length)
        return day, f"on {day}" if length == 1 else ""
    days, frame = _DAYS.get((match["day"] or "today").lower(), _DAYS["today"])
    if part := match["part"] or match["part_of_today"]:
        frame = f"on the {part.lower()} of {{}}"
    day = written + timedelta(days)
    return day, frame.format(day)


def _fitted(wording: str, match: re.Match[str], before: str) -> str:
    if _PREPOSITION.search(before):
        wording = re.sub(r"^(?:on|em) ", "", wording)
    return wording[0].upper() + wording[1:] if match[0][0].isupper() else wording
