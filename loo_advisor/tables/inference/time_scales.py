"""Every way in which the columns could be read as time, before any is believed."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Literal, Self

import numpy as np
import pandas as pd

from loo_advisor.concepts import names
from loo_advisor.core.time_facts import UNREADABLE_DATE
from loo_advisor.tables import date_parts as parts
from loo_advisor.tables import packed_dates
from loo_advisor.tables.codes import MISSING, Codes, Floats, levels, sizes
from loo_advisor.tables.date_parts import Unit
from loo_advisor.tables.packed_dates import UnclearDatesError
from loo_advisor.tables.periods import label_numbers, month_numbers, period_numbers
from loo_advisor.tables.survey import Survey, as_floats
from loo_advisor.tables.time_columns import Times, dates, joined, numbers_in, read_time_column, years_of

Form = Literal["date", "split date", "year", "short year", "counter"]

SHORT_YEARS = (50, 99)
"""The range in which two-digit numbers can pass for years without being named so."""
MOST_SCALES = 12
MOST_PARTS = 3
FEWEST_UNNAMED_DATES = 40
"""Without a name, numbers such as 230131 are dates only if there are this many, with no gap of over a week."""

_NEARLY = {parts.DAY_OF_YEAR: 365, parts.WEEK: 52, parts.MONTH: 12, parts.QUARTER: 4}
"""The parts of a year. Without a name, a column must reach this value to pass for one."""
_CLOCK_UNITS = frozenset({"ms", "s", "sec", "seconds", "min", "minutes", "h", "hr", "hours"})
_DAY_WORD_YEAR = re.compile(r"\d\d?\W+[^\W\d]{3,}\W+(?:19|20)\d\d\b")
_YEAR_IN_TEXT = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d\D+\d+\D+\d|^[^\W\d]{3,}\W\d\d$")


@dataclass(frozen=True, eq=False, kw_only=True)
class Scale(Times):
    form: Form
    named: bool
    """Its names speak of time and of nothing else."""
    frame: pd.DataFrame
    bounds_a_follow_up: bool = False
    """The outcome is a time to an event, so a date is likely to be when a follow-up began or ended."""

    @classmethod
    def of(cls, times: Times, form: Form, named: bool, frame: pd.DataFrame) -> Self:
        return cls(
            times.columns, times.values, times.unit_seconds, times.are_dates, form=form, named=named, frame=frame
        )

    @cached_property
    def sizes(self) -> Codes:
        return sizes(self.ranks)

    @property
    def points(self) -> int:
        return len(self.sizes)

    @cached_property
    def in_order(self) -> bool:
        """Sorted either way, but for a few rows or restarts, and for too long to be chance."""
        steps = np.diff(self.ranks[self.ranks != MISSING])
        rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
        return max(rising, falling) >= max(7, 19 * min(rising, falling)) and levels(self.ranks) > 2


@dataclass(frozen=True, eq=False)
class _PartColumn:
    name: str
    values: Floats
    named: bool


def time_scales(survey: Survey, excluded: Collection[str]) -> list[Scale]:
    columns = [
        name
        for name in survey.kinds
        if name not in excluded
        and (survey.distinct[name] > 1 or names.says_only(name, names.YEAR))  # one year still completes a date
        and survey.present[name] >= len(survey.sampled) / 2
    ]
    singles = list(islice((scale for name in columns if (scale := _single(survey, name))), MOST_SCALES))
    years = [scale for scale in singles if scale.form in ("year", "short year")]
    years = [year for year in years if year.columns[0] in survey.whole or survey.kinds[year.columns[0]] == "text"]
    return [*_split_dates(survey, columns, years[:MOST_PARTS]), *singles]


def date_columns(survey: Survey) -> dict[str, str]:
    """The columns that hold dates, each with the reason why it is no input: it would tell the model the neighbours."""
    found = dict.fromkeys(survey.of_kind("datetime"), "date")
    for name, kind in survey.kinds.items():
        if kind in ("number", "text") and survey.distinct[name] > parts.MONTH.greatest and _may_be_dates(survey, name):
            try:
                times = read_time_column(survey.sample[name], name)
            except UnclearDatesError:
                times = None
            if times is None:
                found[name] = UNREADABLE_DATE
            elif times.are_dates and _form_of(survey, name) == "date":
                found[name] = "date"
    return found


def _may_be_dates(survey: Survey, name: str) -> bool:
    if (name in survey.place and survey.bounds[name][0] < 1) or names.mentions(name, names.LIFE_EVENT):
        return False
    named = names.names_a_date(name) or names.says_only(name, names.CLOCK)
    if survey.kinds[name] == "number":
        return named
    cells = [str(cell) for cell in survey.sample[name].head(200).dropna().unique()[:20]]
    if names.names_a_date(name):
        return all(cell.isdecimal() or _YEAR_IN_TEXT.search(cell) for cell in cells) and bool(cells)
    shape = re.compile(r".*(?<!\d)(?:19|20)\d\d(?!\d)") if named else _DAY_WORD_YEAR
    return all(map(shape.match, cells)) and bool(cells)


def _single(survey: Survey, name: str) -> Scale | None:
    form = _form_of(survey, name)
    if form is None or names.mentions(name, names.LIFE_EVENT):
        return None
    if survey.kinds[name] != "datetime" and names.names_an_entity(name) and not names.mentions(name, names.CLOCK):
        return None
    column = survey.frame[name]
    try:
        times = read_time_column(column, name)
    except UnclearDatesError:
        return None
    if times and form == "short year" and not times.are_dates and np.nanmin(times.values) >= SHORT_YEARS[0]:
        times = dates(name, parts.month_start(times.values + 1900))
    if not times or (form == "date" and not times.are_dates):
        return None
    if form in ("counter", "short year"):
        form = "counter" if not times.are_dates else "short year" if name in survey.whole else "date"
    vocabulary = names.CLOCK | names.EVENT | {"at", "on", "of", "utc"} if form == "date" else names.CLOCK
    return Scale.of(times, form, names.says_only(name, vocabulary), survey.frame)


def _form_of(survey: Survey, name: str) -> Form | None:
    """What the sample could be."""
    if survey.kinds[name] == "duration":
        return "counter" if _names_a_clock(name) else None
    if survey.kinds[name] != "number":
        are_digits = survey.kinds[name] == "text" and names.mentions(name, names.CLOCK)
        is_date = survey.kinds[name] == "datetime" or (are_digits and numbers_in(survey.sample[name]) is not None)
        return "date" if is_date else "year" if _holds_labelled_years(survey, name) else None
    low, high = survey.bounds[name]
    if parts.YEARS[0] <= low and high <= parts.YEARS[1]:
        return "year"
    if name in survey.whole and SHORT_YEARS[0] <= low and high <= SHORT_YEARS[1]:
        return "short year"
    if low > 100 and high >= 10_000 and _is_packed_date(survey, name):
        return "date"
    return "counter" if _names_a_clock(name) else None


def _holds_labelled_years(survey: Survey, name: str) -> bool:
    """Such as FY2024."""
    years = label_numbers(survey.sample[name].dropna()) if names.mentions(name, names.YEAR) else None
    return years is not None and bool(parts.YEARS[0] <= years.min() and years.max() <= parts.YEARS[1])


def _names_a_clock(name: str) -> bool:
    """Such as week_no or "Time (s)"."""
    return names.mentions(name, names.CLOCK) and names.says_only(name, names.CLOCK | _CLOCK_UNITS)


def _is_packed_date(survey: Survey, name: str) -> bool:
    """Such as 19903 for a quarter, 19901130, 301190, or a Unix time."""
    low, high = survey.bounds[name]
    named = names.mentions(name, names.CLOCK) or names.names_a_date(name)
    if name in survey.whole and (layouts := packed_dates.layouts_between(low, high)):
        with suppress(UnclearDatesError):
            plain = [layout for layout in layouts if layout in packed_dates.PLAIN_LAYOUTS]
            if packed_dates.unpacked(survey.matrix[survey.place[name]], layouts if named else plain) is not None:
                return True
            if survey.distinct[name] >= FEWEST_UNNAMED_DATES and "YYYYjjj" not in layouts:
                seconds = packed_dates.unpacked(as_floats(survey.frame[name]), layouts)
                if seconds is not None and np.diff(np.unique(seconds[~np.isnan(seconds)])).max() <= parts.WEEK.seconds:
                    return True
    if not (per_second := packed_dates.unix_unit(low, high)):
        return False
    if (
        named
        or names.mentions(name, names.EVENT)
        or _has_a_daily_rhythm(survey.matrix[survey.place[name]] / per_second)
    ):
        return True
    return Times((name,), as_floats(survey.frame[name])).regular


def _has_a_daily_rhythm(seconds: Floats) -> bool:
    """Whether the numbers gather at a time of day far more than at a phase of any like period, as IDs do not."""
    days = np.unique(seconds[~np.isnan(seconds)] // parts.MINUTE.seconds) * parts.MINUTE.seconds / parts.DAY_SECONDS
    daily, *others = (abs(np.exp(2j * np.pi * days / period).sum()) for period in (1, *np.linspace(0.6, 0.9, 10)))
    return bool(daily > 3 * max(np.mean(others), np.sqrt(len(days))))


def _split_dates(survey: Survey, columns: list[str], years: list[Scale]) -> Iterator[Scale]:
    """Years with their months and days, or weeks, or quarters; and months with their days alone."""
    tops = {name: top for name in columns if (top := _greatest_part(survey, name))}
    days = [
        {parts.MONTH: month, parts.DAY: day}
        for month, day in product(_parts(survey, tops, parts.MONTH, 3), _parts(survey, tops, parts.DAY, 31))
        if month.name != day.name
    ]
    if not any(year.form == "year" or year.named for year in years):
        yield from (day for day in (_joined(survey, each) for each in days) if day.regular and _is_one_year(day))
    within = days + [{unit: part} for unit, nearly in _NEARLY.items() for part in _parts(survey, tops, unit, nearly)]
    for year, rest in product(years, within):
        [name], named = year.columns, all(part.named for part in rest.values())
        # Twelve firms by year look just like months. Only a name, or rows in that order, make them a date.
        if all(part.name != name for part in rest.values()) and (named or not year.named):
            is_a_set = _share_a_stem({parts.YEAR: name} | {unit: part.name for unit, part in rest.items()})
            with suppress(UnclearDatesError):  # the year alone is still in order
                date = _joined(survey, {parts.YEAR: _PartColumn(name, years_of(year), year.named or is_a_set), **rest})
                if named or parts.ticking(date.ranks.astype(float)) >= parts.MOSTLY:
                    yield date


def _share_a_stem(columns: dict[Unit, str]) -> bool:
    """Whether the names are those of a year, month and day with one thing added, as in arrival_year."""
    of_time = names.CLOCK.union({"of", "number"}, *(unit.words for unit in columns))
    stems = {tuple(word for word in names.words(name) if word not in of_time) for name in columns.values()}
    is_whole = len(columns) == 3 and len(stems) == 1
    return is_whole and all(names.mentions(name, unit.words) for unit, name in columns.items())


def _joined(survey: Survey, columns: dict[Unit, _PartColumn]) -> Scale:
    times = joined([part.name for part in columns.values()], {unit: part.values for unit, part in columns.items()})
    return Scale.of(times, "split date", all(part.named for part in columns.values()), survey.frame)


def _is_one_year(days: Scale) -> bool:
    """Months and days that come round again belong to several years, which nothing here tells apart."""
    if days.named:
        return bool(days.sizes.max() == 1 or (np.diff(days.ranks) >= 0).all())
    # In a grid of a few subjects by 31 trials, the 31st of a short month falls on the first of the next.
    return bool(
        days.sizes.max() == 1 and days.points > 2 * parts.DAY.greatest and np.median(days.steps) == parts.DAY_SECONDS
    )


def _greatest_part(survey: Survey, name: str) -> float | None:
    """The greatest value of a column that counts from 1 as the parts of a date do."""
    if survey.kinds[name] == "text":
        named = survey.distinct[name] <= 12 and (names.mentions(name, parts.MONTH.words) or survey.distinct[name] == 12)
        if named and month_numbers(survey.sample[name]) is not None:
            return 12
        is_named = any(names.mentions(name, unit.words) for unit in _NEARLY)  # such as Q3, M07 or "week 12"
        numbers = label_numbers(survey.sample[name].dropna()) if is_named else None
        return numbers.max() if numbers is not None and numbers.min() >= 1 else None
    if name not in survey.whole or survey.bounds[name][0] < 1 or survey.bounds[name][1] > 366:
        return None
    return survey.bounds[name][1]


def _parts(survey: Survey, tops: dict[str, float], part: Unit, nearly: int) -> list[_PartColumn]:
    """The columns that could be this part: those named so or, failing that, those with its range."""
    fitting = [
        name for name, top in tops.items() if top <= part.greatest and not names.mentions(name, names.LIFE_EVENT)
    ]
    # A day that stops at 7 is a weekday, and one that stops at 31 is no day of the year.
    named = [name for name in fitting if names.mentions(name, part.words) and tops[name] > part.greatest / 4]
    unnamed = (name for name in fitting if tops[name] >= nearly and not names.names_an_entity(name))
    found = []
    for name in named[:MOST_PARTS] or islice(unnamed, MOST_PARTS):
        column = survey.frame[name]
        read = as_floats if survey.kinds[name] != "text" else period_numbers if part is parts.MONTH else label_numbers
        if (values := read(column)) is not None:
            found.append(_PartColumn(name, values, bool(named)))
    return found
