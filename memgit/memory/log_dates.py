"""The dates that people and agents put in the names of files and folders."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from memgit.lazy import regex
from memgit.wordlist import WordList

_MONTHS = WordList("months").numbers
_GAP = r"[-_./, ]"
_YEAR = r"(?P<year>20\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|o)?"
_MONTH = r"(?P<month>\d\d?)"
_NAMED_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])"
_OF = rf"{_GAP}*(?:(?:of|del?){_GAP}+)?"
_WEEK = rf"(?<![a-z])(?:w|wk|week|semana){_GAP}?(?P<week>\d\d?)"
_QUARTER = r"(?<![a-z])q(?P<quarter>[1-4])"


def _forms(*sources: str) -> tuple[re.Pattern[str], ...]:
    return tuple(regex(rf"(?<!\d){source}") for source in sources)


_DAYS = _forms(
    rf"{_YEAR}{_GAP}?(?P<month>\d\d){_GAP}?(?P<day>\d\d)",
    rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
    rf"{_YEAR}[年년][ /]?{_MONTH}[月월][ /]?{_DAY}(?!\d)",
    rf"{_YEAR}{_GAP}*(?:\d\d?{_GAP})?{_NAMED_MONTH}{_GAP}*{_DAY}(?!\d)",
    rf"{_DAY}{_OF}{_NAMED_MONTH}{_OF}{_YEAR}(?!\d)",
    rf"{_NAMED_MONTH}{_GAP}*{_DAY}{_GAP}+{_YEAR}(?!\d)",
    rf"(?P<first>\d\d?){_GAP}(?P<second>\d\d?){_GAP}{_YEAR}(?!\d)",
    rf"(?P<first>[0-3]\d)(?P<second>[0-3]\d){_YEAR}(?!\d)",
)
_PERIODS = _forms(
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
_VAGUE = _forms(
    r"(?<![^/])\d\d[-_.]\d\d(?:[-_.]\d\d(?:[-_ ][^/]*)?)?(?:/|\.md$)",
    rf"(?<![^/]){_NAMED_MONTH}{_GAP}*{_DAY}(?:/|\.md$)",
    rf"(?<![^/]){_DAY}{_OF}{_NAMED_MONTH}(?:/|\.md$)",
    rf"{_MONTH}月{_DAY}[日号]",
    rf"(?<![^/]){_YEAR}/",
)
_HAN_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")


def is_dated(path: str, *, periods: bool = True) -> bool:
    """Whether the file's name or a folder's holds a day or, with `periods`, a week, month or quarter."""
    name = _plain(path)
    forms = (*_DAYS, *_PERIODS, *_VAGUE) if periods else _DAYS
    return any(map(str.isdigit, name)) and any(form.search(name) for form in forms)


def is_dated_by_folder(path: str) -> bool:
    """`2026-03-05/post.md` is, as against `2026/03/05.md`, whose own name ends the date."""
    folder, name = posixpath.split(path)
    return is_dated(f"{folder}/") and not is_dated(name) and date_in_name(path) == date_in_name(folder)


def date_in_name(path: str) -> date | None:
    """The first day of a period. `03-05-2026` is read with the day first."""
    return next(iter(_readings(path)), None)


def dates_in_names(paths: Iterable[str], known: Iterable[str], committed: date) -> dict[str, date | None]:
    """As `date_in_name`, but `03-05-2026` is read as its neighbours must be, or else by its commit."""
    readings = {path: _readings(path) for path in paths}
    if all(len(set(days)) < 2 for days in readings.values()):
        return {path: next(iter(days), None) for path, days in readings.items()}
    lead = sum(map(_day_comes_first, (*readings, *known)))

    def likeliest(days: tuple[date, ...]) -> date:
        return days[0] if lead > 0 else days[-1] if lead else min(days, key=lambda day: abs(committed - day))

    return {path: likeliest(days) if days else None for path, days in readings.items()}


def _day_comes_first(path: str) -> int:
    """1 if the name shows that it does, -1 if it shows that the month does, else 0."""
    parts = _parts(path)
    return (int(parts["first"]) > 12) - (int(parts["second"]) > 12) if "first" in parts else 0


@lru_cache(maxsize=1 << 14)
def _readings(path: str) -> tuple[date, ...]:
    return tuple(_days(_parts(path)))


def _parts(path: str) -> dict[str, str]:
    """Of the date that is nearest to the file's own name."""
    names = _plain(path).split("/")
    tails = ["/".join(names[start:]) for start in reversed(range(len(names)))]
    matches = (form.search(tail) for forms in (_DAYS, _PERIODS) for tail in tails for form in forms)
    return next((found.groupdict() for found in matches if found), {})


def _days(parts: dict[str, str]) -> Iterator[date]:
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


def _plain(path: str) -> str:
    """In lower case, and with the digits 0 to 9 only."""
    if path.isascii():
        return path.lower()
    name = unicodedata.normalize("NFKC", path).lower()
    return re.sub("[〇零一二三四五六七八九十]+(?=[年月日号])", _in_digits, name)


def _in_digits(numeral: re.Match[str]) -> str:
    tens, ten, units = numeral[0].translate(_HAN_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if ten else tens
