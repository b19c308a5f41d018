"""Dates in running text: calendar dates, deadlines, and relative dates such as "yesterday"."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from memgit import lexicon
from memgit.language.prose import blanked, clause_around, is_past_tense, without_asides
from memgit.lazy import regex

_MONTHS = lexicon.MONTHS.numbers
_MONTH = f"(?P<month>{lexicon.MONTHS.choice})(?![a-zà-ÿ])"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|º)?"
_UNTIL_DAY = r"(?:(?:\ ?[-–]\ ?|\ to\ )(?P<last>[0-3]?\d)(?:st|nd|rd|th)?)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# A date that is part of a file name, a version or a longer number is no mention.
_START = r"(?<![A-Za-z0-9_/.#])(?<![A-Za-z]-)"
_END = r"(?![0-9_/%]|[A-SU-Za-z]|[.:]\d|\.[a-z]{2,4}\b|-[A-Za-z])"
_DAY_FORMS = (
    rf"{_YEAR} (?P<mark>[-/.]) (?P<month>[01]?\d) (?P=mark) (?P<day>[0-3]?\d) {_END}",
    rf"{_DAY} (?P<mark>[-/.]) (?P<month>[0-3]?\d) (?P=mark) {_YEAR} {_END}",
    rf"(?:{_YEAR}\ ?[年년]\ ?)? (?P<month>[01]?\d)\ ?[月월]\ ?(?P<day>[0-3]?\d)\ ?[日号號일]",
    rf"{_MONTH} \.?\s {_DAY} {_UNTIL_DAY} (?:,?\s{_YEAR})? {_END}",
    rf"{_DAY} [-/] {_MONTH} (?:[-/]{_YEAR}{_END})?",
    rf"(?<!:) {_DAY} {_UNTIL_DAY} \.?\s (?:of\s|de\s)? {_MONTH} (?:\.?,?\s(?:de\s)?{_YEAR}{_END})?",
)
_PERIOD_FORMS = (rf"{_MONTH} ,?\s (?:de\s)? {_YEAR} {_END}", rf"Q(?P<quarter>[1-4])\s{_YEAR} {_END}")

_DUE = regex(r"""(?ix)
    \b(?: due(?!\ to\b) | deadline | expires? | expiry | expiration | expiring | eta | no\ later\ than
        | scheduled\ for | planned\ for | prazo | vence | vencimento | fecha\ l[ií]mite | plazo | frist )\b
    | 截止 | 到期 | 締め?切 | 期限""")
_DUE_IN_PERIOD = regex(r"(?i)\b(?:by|until|before|target|planned|will)\b")
# "To be paid" and "paid accounts" settle nothing, and neither does the order "Complete the form".
_STILL_TO_DO = regex(r"(?i)(?:\b(?:be|not|yet|get|to) |[未待没需要])$")
_DESCRIBES = regex(r"(?i) (?!(?:on|in|at|by|last|early|late|already|yesterday|today|it|the|el|em)\b)[a-z]{4}")
_RECURS = regex(r"""(?ix)
    \b(?: every | each\ year | annual(?:ly)?\ on | annually | yearly | birthday | born | anniversary
        | cumpleaños | anivers[aá]rio | cada\ año | todo\ ano )\b | 每年 | 毎年 | 生日 | 誕生日""")
# Such a date stamps the entry, or starts something that goes on.
_STAMP = regex(r"""(?ix)
    \b(?: since | as\ of | effective | starting | from | after | updated | added | created | noted | learned
        | confirmed | verified | checked | decided | week\ of
        | desde | a\ partir\ de ) (?:\ on)? [\s:*(]* $""")
_ADDRESS = r"://\S+|\[\[[^\]]{0,200}\]\]"
_MOST_DEADLINES = 20
_RECENTLY_DUE = timedelta(days=60)

# Relative dates.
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


class DateMention(NamedTuple):
    """A date, and where it stands in a text. A range of days counts as its last."""

    start: int
    end: int
    date: date


class RelativeDate(NamedTuple):
    """Words such as "yesterday", where they stand in a text, and the day that they meant."""

    start: int
    end: int
    date: date
    wording: str | None
    """Words with the date that can replace the span. None where only the writer could be exact."""


def find_dates(text: str, written: date) -> list[DateMention]:
    """Return the dates in `text`, in order. One with no year takes the year nearest to `written`."""
    return _mentions(text, _DAY_FORMS, written)


def find_times(text: str, written: date) -> list[DateMention]:
    """Return the days, months and quarters in `text`. One with no year lies ahead, unless just gone by."""
    return _mentions(text, _DAY_FORMS + _PERIOD_FORMS, written - _RECENTLY_DUE + timedelta(days=183))


def find_deadline(text: str, written: date) -> DateMention | None:
    """Return the last date that `text` waited for: a deadline, or an event ahead when it was written."""
    if not re.search(r"\d", text) or is_settled(text := without_asides(text)):
        return None
    text = blanked(_ADDRESS, text)
    mentions = find_times(text, written)
    latest = sorted(mentions, key=lambda mention: mention.date, reverse=True)[:_MOST_DEADLINES]
    return next((mention for mention in latest if _is_awaited(text, mention, written)), None)


def is_settled(text: str) -> bool:
    """Whether `text` says that its matter is over."""
    for found in lexicon.SETTLED.pattern.finditer(text):
        before, word = text[: found.start()], found[0].lower()
        is_an_order = word in ("complete", "完成") and not re.search(r"(?:\bis|[:：已])\W*$", before)
        is_a_quality = word.isalpha() and _DESCRIBES.match(text, found.end())
        if not (is_an_order or is_a_quality or _STILL_TO_DO.search(before)):
            return True
    return "[x]" in text.lower()


def says_due(text: str) -> bool:
    """Whether `text` has a word such as "due" or "deadline"."""
    return bool(_DUE.search(text))


def is_still_ahead(text: str, written: date, today: date) -> bool:
    """Whether `text` waits for a date that has not passed. Until then it cannot be stale."""
    deadline = find_deadline(text, written)
    return deadline is not None and deadline.date >= today


def end_of_month(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def find_relative_dates(text: str, written: date) -> list[RelativeDate]:
    """Return the words in `text` that name a particular day by counting from `written`."""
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
        if _means_one_day(f"{before} {after}", match, (day - written).days):
            exact = wording and not match["owns"] and not re.search(r"(?i)\b(?:than|as)\s$", before)
            found.append(RelativeDate(*match.span(), day, _fitted(wording, match, before) if exact else None))
    return found


def _is_awaited(text: str, mention: DateMention, written: date) -> bool:
    """Whether the mention is of something to come, rather than a stamp, a past event or a yearly one."""
    before, after = clause_around(text, mention.start, mention.end)
    if _RECURS.search(before + after) or _STAMP.search(before):
        return False
    if _DUE.search(before[-40:]) or _DUE.match(after.lstrip(" *")):
        return not re.search(r"(?i)\b(?:was|were|had)\s(?:\w+\s)?(?:due|scheduled|planned|$)", before)
    if not find_dates(text[mention.start : mention.end], written):
        return mention.date > written and bool(_DUE_IN_PERIOD.search(before[-30:]))
    postponed = re.search(r"(?i)\b(?:to|for|until|by)\W*$", before)
    # One day's lead may be no more than the writer's time zone.
    return (mention.date - written).days > 1 and bool(postponed or not is_past_tense(before + after))


def _mentions(text: str, forms: tuple[str, ...], near: date) -> list[DateMention]:
    """Return the dates that `text` has in one of `forms`, in order. Of two that overlap, the first wins."""
    if not re.search(r"\d", text):
        return []
    matches = (m for form in forms for m in re.finditer(_START + form, text, re.IGNORECASE | re.VERBOSE))
    mentions: list[DateMention] = []
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if (not mentions or match.start() >= mentions[-1].end) and (day := _date_of(match.groupdict(), near)):
            mentions.append(DateMention(*match.span(), day))
    return mentions


def _date_of(parts: dict[str, str], near: date) -> date | None:
    """Return the real date nearest to `near` that a match's groups can mean, if there is one."""
    if "day" not in parts:
        year = int(parts["year"])
        month = 3 * int(parts["quarter"]) if "quarter" in parts else _MONTHS.get(parts["month"].lower(), 12)
        return end_of_month(year, month)
    if parts["month"] in ("may", "march") and not parts["year"]:
        return None  # The verbs.
    day = max(int(parts["day"]), int(parts.get("last") or 0))
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.get(parts["month"].lower(), 0)
    orders = {(month, day)}
    if next(iter(parts)) == "day" and parts.get("mark") in ("/", "-"):
        orders.add((day, month))  # 03/05/2026 is read both ways in the world.
    years = [int(parts["year"])] if parts["year"] else range(near.year - 1, near.year + 2)
    readings = [date(year, *order) for year in years for order in orders if _exists(year, *order)]
    return min(readings, key=lambda reading: (abs(reading - near), reading), default=None)


def _exists(year: int, month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]


def _means_one_day(clause: str, match: re.Match[str], days_ahead: int) -> bool:
    """Whether the match names a particular day, unlike "today" in a rule that holds on every day."""
    # "Sell today what is wanted tomorrow" sets the two against each other, and means no day.
    is_a_contrast = days_ahead >= 0 and _RELATIVE.search(clause) and not is_past_tense(clause)
    if is_a_contrast or _STANDING.search(clause):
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
    """Return the day meant, and words for it unless it is only roughly known."""
    if match["side"]:
        sign, span = (1 if match["side"].lower() == "next" else -1), match["span"].lower()
        if span in _WEEKDAYS:
            days = sign * (_WEEKDAYS.index(span) - written.weekday()) % 7 or 7
        else:
            days = 7 if span == "week" else 30
        return written + timedelta(sign * days), ""
    if number := match["count"]:
        count = int(number) if number.isdigit() else _NUMBERS.index(number.lower()) + 1
        length = {"day": 1, "week": 7, "month": 30}[match["unit"].lower()]
        day = written - timedelta(count * length)
        return day, f"on {day}" if length == 1 else ""
    days, frame = _DAYS.get((match["day"] or "today").lower(), _DAYS["today"])
    if part := match["part"] or match["part_of_today"]:
        frame = f"on the {part.lower()} of {{}}"
    day = written + timedelta(days)
    return day, frame.format(day)


def _fitted(wording: str, match: re.Match[str], before: str) -> str:
    """Adapt `wording` to the match's place: after a preposition, or at the start of a sentence."""
    if _PREPOSITION.search(before):
        wording = re.sub(r"^(?:on|em) ", "", wording)
    return wording[0].upper() + wording[1:] if match[0][0].isupper() else wording
