"""Calendar days and periods in text, without their time of day."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from loo_advisor.tables.periods import MONTHS

Order = Literal["dmy", "mdy", "ymd"]
Days = NDArray[np.datetime64]

_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|de)\b|[月日]$")
_END_OF_RANGE = re.compile(r"(?<=^\d{4}-\d\d-\d\d) ?(?:[-/–]|to) ?\d{4}-\d\d-\d\d$")
_NUMERIC = re.compile(r"(\d{1,4})([-/.]|\. |[年月])(\d\d?)(?:\2|月)(\d{1,4})\.?")
_MONTH_NAME = re.compile(r"(?:(\d{1,4})[-/. ]*)?([^\W\d_]{3,10})[-/., ]*(?:(\d{1,4})[-/., ]+)?(\d{1,4})?")
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_PERIODS = (
    re.compile(rf"{_YEAR}[-/ :_.]?(?P<unit>[qhmw])(?P<number>\d\d?)(?:-(?P<weekday>[1-7]))?"),
    re.compile(rf"(?P<unit>[qhw])(?P<number>\d\d?)[-/ _.]?{_YEAR}"),
    re.compile(rf"(?P<number>[1-4])(?P<unit>q)[- ]?{_YEAR}"),
    re.compile(r"(?P<unit>q)(?P<number>[1-4])(?:[-/ ]| ?')(?P<year>\d\d)"),
    re.compile(r"(?P<number>[1-4])(?P<unit>q)[- ']?(?P<year>\d\d)"),
    re.compile(r"(?P<year>\d\d)[- ]?(?P<unit>q)(?P<number>[1-4])"),
    re.compile(rf"{_YEAR}(?P<unit>[-/年])(?P<number>\d\d?)"),
    re.compile(rf"(?P<number>\d\d?)(?P<unit>[-/]){_YEAR}"),
)
_SEASON = re.compile(rf"{_YEAR}[-/–](?:\d\d)?(?P<next>\d\d)")
_MONTHS_IN = {"q": 3, "h": 6}
_LATEST_SHORT_YEAR = 2050


@dataclass(frozen=True)
class _Written:
    year: str
    month: int
    day: int


def read_days(texts: Sequence[str], order: Order) -> Days:
    """The first day of what each text names, or NaT. `order` applies to dates such as 1/2/2020."""
    texts = [_FILLER.sub("", _END_OF_RANGE.sub("", text.lower())).strip(" ,") for text in texts]
    if seasons := _seasons(texts):
        written: list[_Written | None] = list(seasons)
    else:
        written = [_numeric(text, order) or _with_month_name(text) or _period(text) for text in texts]
        written = _without_swapped(texts, written)
    centuries = full_years({int(entry.year) for entry in written if entry and len(entry.year) == 2})
    return np.array([entry and _day(entry, centuries) for entry in written], "datetime64[D]")


def conventional_orders(texts: Iterable[str]) -> tuple[Order, ...]:
    """The orders in which people write dates that look like these, the likeliest first."""
    matches = [match for text in texts if (match := _NUMERIC.search(text)) and len(match[1]) <= 2]
    if not matches:
        return ("ymd",)
    orders: tuple[Order, ...] = ("dmy",) if all("." in match[2] for match in matches) else ("mdy", "dmy")
    if any(len(match[4]) > 2 for match in matches):
        return orders
    # Days take more values than years do, so 21-03-01 to 21-03-31 may well start with the year.
    firsts, lasts = ({int(match[place]) for match in matches} for place in (1, 4))
    year_may_lead = len(firsts) < len(lasts) or max(firsts) > 31
    return ("ymd", *orders) if year_may_lead else orders


def _numeric(text: str, order: Order) -> _Written | None:
    if not (match := _NUMERIC.fullmatch(text)):
        return None
    first, _, second, third = match.groups()
    parts = dict(zip("ymd" if len(first) == 4 else order, (first, second, third), strict=True))
    return _Written(parts["y"], int(parts["m"]), int(parts["d"]))


def _without_swapped(texts: Sequence[str], written: list[_Written | None]) -> list[_Written | None]:
    """A spreadsheet set to the other order converts 2/1/2023 to 2023-02-01 and leaves 13/1/2023 as it is."""
    year_first = {place: len(match[1]) == 4 for place, text in enumerate(texts) if (match := _NUMERIC.fullmatch(text))}
    converted = {place for place, leads in year_first.items() if leads}
    if len(converted) == len(year_first) or any((entry := written[place]) and entry.day > 12 for place in converted):
        return written
    return [None if place in converted else entry for place, entry in enumerate(written)]


def _with_month_name(text: str) -> _Written | None:
    if not (match := _MONTH_NAME.fullmatch(text)) or not (month := MONTHS.get(match[2])):
        return None
    match [number for number in (match[1], match[3], match[4]) if number]:
        case [year, day] if len(year) == 4:
            return _Written(year, month, int(day))
        case [day, year]:
            return _Written(year, month, int(day))
        case [year] if len(year) == 4 or text.endswith(f"-{year}"):  # Jan-20 is how spreadsheets show a month
            return _Written(year, month, 1)
    return None


def _period(text: str) -> _Written | None:
    if not (match := next(filter(None, (pattern.fullmatch(text) for pattern in _PERIODS)), None)):
        return None
    year, unit, number = match["year"], match["unit"], int(match["number"])
    if unit != "w":
        return _Written(year, (number - 1) * _MONTHS_IN.get(unit, 1) + 1, 1)
    try:
        day = date.fromisocalendar(int(year), number, int(match.groupdict().get("weekday") or 1))
    except ValueError:
        return None
    return _Written(str(day.year), day.month, day.day)


def _seasons(texts: Sequence[str]) -> list[_Written]:
    """Years written as 2011-12. One alone would be a month."""
    matches = [match for text in texts if (match := _SEASON.fullmatch(text))]
    if len(matches) == len(texts) > 1 and all(
        int(match["next"]) == (int(match["year"]) + 1) % 100 for match in matches
    ):
        return [_Written(match["year"], 1, 1) for match in matches]
    return []


def full_years(short_years: set[int]) -> dict[int, int]:
    """The full year of each two-digit one.

    Cuts the century at the widest gap, so that no fixed pivot falls inside a series.
    """
    if not short_years:
        return {}
    years = sorted(short_years)
    _, last = max(((after - year) % 100, year) for year, after in zip(years, years[1:] + years[:1], strict=True))
    latest = _LATEST_SHORT_YEAR - (_LATEST_SHORT_YEAR - last) % 100
    return {year: latest - (last - year) % 100 for year in years}


def _day(written: _Written, centuries: dict[int, int]) -> date | None:
    if len(written.year) not in (2, 4):
        return None
    year = int(written.year)
    try:
        return date(centuries[year] if len(written.year) == 2 else year, written.month, written.day)
    except ValueError:
        return None


def are_month_starts(moments: NDArray[Any]) -> bool:
    """Whether they are the first days of over a year's months. In the other order, all would lie in early January."""
    months = moments.astype("datetime64[M]")
    return bool((months == moments).all()) and len(np.unique(months)) > 12


def unevenness(times: NDArray[Any]) -> float:
    """The longest step between times, relative to the usual one. A wrong order of day and month makes it large."""
    steps = np.diff(np.unique(times[~np.isnan(times)])).astype(float)
    return float(steps.max() / np.median(steps)) if len(steps) else 1.0
