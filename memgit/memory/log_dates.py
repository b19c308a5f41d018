"""The dates that people and agents put in the names of files and folders."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from memgit import lexicon
from memgit.lazy import regex

_MONTHS = lexicon.MONTHS.numbers
_GAP = r"[-_./, ]"
_YEAR = r"(?P<year>20\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|o)?"
_MONTH = r"(?P<month>\d\d?)"
_NAMED_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])"
_OF = rf"{_GAP}*(?:(?:of|del?){_GAP}+)?"
_WEEK = rf"(?<![a-z])(?:w|wk|week|semana){_GAP}?(?P<week>\d\d?)"
_QUARTER = r"(?<![a-z])q(?P<quarter>[1-4])"


def _patterns(*sources: str) -> tuple[re.Pattern[str], ...]:
    return tuple(regex(rf"(?<!\d){source}") for source in sources)


_DAY_FORMS = _patterns(
    rf"{_YEAR}{_GAP}?(?P<month>\d\d){_GAP}?(?P<day>\d\d)",
    rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
    rf"{_YEAR}[年년][ /]?{_MONTH}[月월][ /]?{_DAY}(?!\d)",
    rf"{_YEAR}{_GAP}*(?:\d\d?{_GAP})?{_NAMED_MONTH}{_GAP}*{_DAY}(?!\d)",
    rf"{_DAY}{_OF}{_NAMED_MONTH}{_OF}{_YEAR}(?!\d)",
    rf"{_NAMED_MONTH}{_GAP}*{_DAY}{_GAP}+{_YEAR}(?!\d)",
    rf"(?P<first>\d\d?){_GAP}(?P<second>\d\d?){_GAP}{_YEAR}(?!\d)",
    rf"(?P<first>[0-3]\d)(?P<second>[0-3]\d){_YEAR}(?!\d)",
)
_PERIOD_FORMS = _patterns(
    rf"{_YEAR}{_GAP}?{_WEEK}(?!\d)",
    rf"{_WEEK}{_OF}{_YEAR}(?!\d)",
    rf"{_YEAR}年第?(?P<week>\d\d?)[周週]",
    rf"{_YEAR}{_GAP}?{_QUARTER}(?!\d)",
    rf"{_QUARTER}{_OF}{_YEAR}(?!\d)",
    rf"{_YEAR}[-_./](?P<month>0[1-9]|1[0-2])(?!\d)",
    rf"{_YEAR}[年년][ /]?{_MONTH}[月월]",
    rf"{_YEAR}{_GAP}*{_NAMED_MONTH}",
    rf"{_NAMED_MONTH}{_OF}{_YEAR}(?!\d)",
)
# These leave the year or its place unsaid, so only git can date them.
_VAGUE_FORMS = _patterns(
    r"(?<![^/])\d\d[-_.]\d\d(?:[-_.]\d\d(?:[-_ ][^/]*)?)?(?:/|\.md$)",
    rf"(?<![^/]){_NAMED_MONTH}{_GAP}*{_DAY}(?:/|\.md$)",
    rf"(?<![^/]){_DAY}{_OF}{_NAMED_MONTH}(?:/|\.md$)",
    rf"{_MONTH}月{_DAY}[日号]",
    rf"(?<![^/]){_YEAR}/",
)
_HAN_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")


def is_dated(path: str, *, periods: bool = True) -> bool:
    """Return whether the path holds a day or, with `periods`, a week, month or quarter."""
    name = _normalised(path)
    forms = (*_DAY_FORMS, *_PERIOD_FORMS, *_VAGUE_FORMS) if periods else _DAY_FORMS
    return any(map(str.isdigit, name)) and any(form.search(name) for form in forms)


def is_dated_by_folder(path: str) -> bool:
    """Return whether a folder alone dates the file, as in `2026-03-05/post.md` but not `2026/03/05.md`."""
    folder, name = posixpath.split(path)
    return is_dated(f"{folder}/") and not is_dated(name) and date_in_name(path) == date_in_name(folder)


def date_in_name(path: str) -> date | None:
    """Return the day in the path, or the first day of its period. `03-05-2026` is read with the day first."""
    return next(iter(_possible_days(path)), None)


def dates_in_names(paths: Iterable[str], known: Iterable[str], committed: date) -> dict[str, date | None]:
    """Return the day in each of `paths`, as `date_in_name` does, but settle the order of day and month.

    `03-05-2026` is read in the order that the other names show, those in `known` included. If they show none,
    it is the day that is nearer to `committed`.
    """
    readings = {path: _possible_days(path) for path in paths}
    if all(len(set(days)) < 2 for days in readings.values()):
        return {path: next(iter(days), None) for path, days in readings.items()}
    day_first_votes = sum(map(_day_comes_first, (*readings, *known)))

    def likeliest(days: tuple[date, ...]) -> date:
        if day_first_votes:
            return days[0] if day_first_votes > 0 else days[-1]
        return min(days, key=lambda day: abs(committed - day))

    return {path: likeliest(days) if days else None for path, days in readings.items()}


def _day_comes_first(path: str) -> int:
    """Return 1 if the name shows that the day comes first, -1 if it shows that the month does, else 0."""
    parts = _date_fields(path)
    return (int(parts["first"]) > 12) - (int(parts["second"]) > 12) if "first" in parts else 0


@lru_cache(maxsize=1 << 14)
def _possible_days(path: str) -> tuple[date, ...]:
    return tuple(_days_from(_date_fields(path)))


def _date_fields(path: str) -> dict[str, str]:
    """Return the named fields of the date that is nearest to the file's own name."""
    names = _normalised(path).split("/")
    tails = ["/".join(names[start:]) for start in reversed(range(len(names)))]
    matches = (form.search(tail) for forms in (_DAY_FORMS, _PERIOD_FORMS) for tail in tails for form in forms)
    return next((found.groupdict() for found in matches if found), {})


def _days_from(parts: dict[str, str]) -> Iterator[date]:
    numbers = {name: _MONTHS.get(value) or int(value) for name, value in parts.items()}
    match numbers:
        case {"week": week, "year": year}:
            with suppress(ValueError):
                yield date.fromisocalendar(year, week, 1)
        case {"quarter": quarter, "year": year}:
            yield date(year, 3 * quarter - 2, 1)
        case {"first": first, "second": second, "year": year}:
            for day, month in ((first, second), (second, first)):
                with suppress(ValueError):
                    yield date(year, month, day)
        case {"month": month, "year": year}:
            with suppress(ValueError):
                yield date(year, month, numbers.get("day", 1))


def _normalised(path: str) -> str:
    """Return the path in lower case, with its numerals as the digits 0 to 9."""
    if path.isascii():
        return path.lower()
    name = unicodedata.normalize("NFKC", path).lower()
    return re.sub("[〇零一二三四五六七八九十]+(?=[年月日号])", _in_digits, name)


def _in_digits(numeral: re.Match[str]) -> str:
    tens, ten, units = numeral[0].translate(_HAN_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if ten else tens
