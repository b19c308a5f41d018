"""Calendar dates in running text, and which of them the text looks forward to."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from memgit.language import lexicon
from memgit.language.prose import blanked, clause_around, is_past_tense, without_asides
from memgit.patterns import regex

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
_MOST_WEIGHED = 20
_RECENTLY_DUE = timedelta(days=60)


@dataclass(frozen=True)
class Mention:
    """A date, and where it stands in a text. A range of days counts as its last."""

    start: int
    end: int
    date: date


def find_dates(text: str, written: date) -> list[Mention]:
    """The dates in `text`, in order. One with no year takes the year that puts it nearest to `written`."""
    return _mentions(text, _DAY_FORMS, written)


def find_times(text: str, written: date) -> list[Mention]:
    """The days, months and quarters in `text`. One with no year lies ahead, unless it has just gone by."""
    return _mentions(text, _DAY_FORMS + _PERIOD_FORMS, written - _RECENTLY_DUE + timedelta(days=183))


def find_deadline(text: str, written: date) -> Mention | None:
    """The last date that `text` was waiting for: a deadline, or an event still ahead when it was written."""
    if not re.search(r"\d", text) or is_settled(text := without_asides(text)):
        return None
    text = blanked(_ADDRESS, text)
    mentions = find_times(text, written)
    latest = sorted(mentions, key=lambda mention: mention.date, reverse=True)[:_MOST_WEIGHED]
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
    """Whether `text` names a deadline as such."""
    return bool(_DUE.search(text))


def is_still_ahead(text: str, written: date, today: date) -> bool:
    """Whether `text` waits for a date that has not passed. Until then it cannot be stale."""
    deadline = find_deadline(text, written)
    return deadline is not None and deadline.date >= today


def _is_awaited(text: str, mention: Mention, written: date) -> bool:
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


def _mentions(text: str, forms: tuple[str, ...], near: date) -> list[Mention]:
    if not re.search(r"\d", text):
        return []
    mentions: list[Mention] = []
    for mention in sorted(_candidates(text, forms, near), key=lambda found: (found.start, -found.end)):
        if not mentions or mention.start >= mentions[-1].end:
            mentions.append(mention)
    return mentions


def _candidates(text: str, forms: tuple[str, ...], near: date) -> Iterator[Mention]:
    for form in forms:
        for match in re.finditer(_START + form, text, re.IGNORECASE | re.VERBOSE):
            if day := _date_of(match.groupdict(), near):
                yield Mention(*match.span(), day)


def _date_of(parts: dict[str, str], near: date) -> date | None:
    if "day" not in parts:
        year = int(parts["year"])
        month = 3 * int(parts["quarter"]) if "quarter" in parts else _MONTHS.get(parts["month"].lower(), 12)
        return date(year, month, calendar.monthrange(year, month)[1])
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
