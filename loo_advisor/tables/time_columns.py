"""Reads one column, or several together, as each row's place in time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.concepts import names
from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables import date_parts as parts
from loo_advisor.tables import packed_dates
from loo_advisor.tables.codes import MISSING, Codes, Floats, encode, levels, one_row_each, varies_within
from loo_advisor.tables.date_parts import Unit
from loo_advisor.tables.packed_dates import UnclearDatesError
from loo_advisor.tables.periods import label_numbers, month_numbers, period_numbers
from loo_advisor.tables.survey import Survey, as_floats

STEP_TOLERANCE = 0.11
"""February is 10% shorter than January."""
_FISCAL = frozenset({"fiscal", "fy", "financial", "academic", "school", "tax", "water", "crop", "season"})


@dataclass(frozen=True, eq=False)
class Times:
    columns: tuple[str, ...]
    """The coarsest first."""
    values: Floats
    """Each row's place in time, or NaN."""
    unit_seconds: float | None = None
    """The length of one unit of `values`, if it is known."""
    are_dates: bool = False
    """`values` are seconds from 1970."""

    @cached_property
    def ranks(self) -> Codes:
        steps = np.diff(self.values, prepend=-np.inf)
        # Most long tables are stored in order, and need no sorting.
        return np.cumsum(steps > 0) - 1 if (steps >= 0).all() else encode(self.values, sort=True)

    @cached_property
    def point_values(self) -> Floats:
        return self.values[one_row_each(self.ranks)]

    @cached_property
    def steps(self) -> Floats:
        return np.diff(self.point_values)

    @cached_property
    def regular(self) -> bool:
        if not len(self.steps):
            return False
        usual = np.quantile(self.steps, 0.5, method="lower")
        return bool((np.abs(self.steps - usual) <= STEP_TOLERANCE * usual).mean() >= parts.MOSTLY)


def dates(name: str, seconds: Floats) -> Times:
    return Times((name,), seconds, 1, are_dates=True)


def numbers_in(column: "pd.Series[Any]") -> Floats | None:
    """The column as numbers, if it is numbers or digits that were kept as text for their leading zeros."""
    if column.dtype.kind in "biuf":
        return as_floats(column)
    if not all(str(cell).isdecimal() for cell in column.head(100).dropna()):
        return None
    numbers = as_floats(pd.to_numeric(column.astype(object), errors="coerce"))
    return numbers if np.isnan(numbers).sum() == column.isna().sum() else None


def read_time_column(column: "pd.Series[Any]", name: str) -> Times | None:
    """The column taken for time, or None for text with no known order. Raises UnclearDatesError."""
    if column.dtype.kind == "M":
        return dates(name, (column.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if column.dtype.kind == "m":
        return Times((name,), as_floats(column.dt.total_seconds()), 1)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Times((name,), as_floats(column.cat.codes.where(column.notna())))
    numbers = numbers_in(column)
    if numbers is None and names.mentions(name, names.YEAR):  # such as FY2024
        numbers = label_numbers(column)
    if numbers is None:
        periods = period_numbers(column)
        return None if periods is None else Times((name,), periods)
    if not np.isnan(numbers).all() and (seconds := _as_dates(numbers, name)) is not None:
        return dates(name, seconds)
    unit = next((unit for unit in parts.UNITS if names.says_only(name, unit.words - {"date"})), None)
    return Times((name,), numbers, unit.seconds if unit else None)


def _as_dates(numbers: Floats, name: str) -> Floats | None:
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if parts.YEARS[0] <= low and high < parts.YEARS[1] + 1:
        return packed_dates.fractional_years(numbers)
    whole = not (numbers > np.floor(numbers)).any()
    if not whole and low > 1 and high < parts.WEEK.greatest + 1:
        return packed_dates.dotted_periods(numbers)
    if whole and names.mentions(name, names.YEAR) and _are_short_years(numbers):
        return parts.month_start(packed_dates.with_century(numbers))
    for reading in (packed_dates.unpadded, packed_dates.unpacked) if whole else ():
        if (seconds := reading(numbers)) is not None:
            return seconds
    per_second = packed_dates.unix_unit(low, high)
    return numbers / per_second if per_second else None


def _are_short_years(numbers: Floats) -> bool:
    """Not so for a count of years from 0 or 1, unless it jumps as 98, 99, 0, 1 do."""
    years = np.unique(numbers[~np.isnan(numbers)])
    wraps = np.diff(years).max(initial=0) > parts.CLEAR_GAP * (years[0] + 100 - years[-1])
    return bool(years[0] >= 0 and years[-1] <= 99 and (years[0] >= 10 or wraps))


def joined(columns: Sequence[str], values: Mapping[Unit, Floats]) -> Times:
    """The date in the parts that these columns hold. With no year, they are taken to lie within one."""
    if parts.YEAR not in values:
        is_leap = parts.DAY in values and ((values[parts.MONTH] == 2) & (values[parts.DAY] == 29)).any()
        year = np.full(len(next(iter(values.values()))), 1972.0 if is_leap else 1973.0)
        days = 7 * max(52, np.nanmax(values[parts.WEEK])) if parts.WEEK in values else 365 + is_leap
        seconds = parts.seconds_of({parts.YEAR: year, **values})
        return Times(tuple(columns), parts.unwrapped(seconds, days * parts.DAY_SECONDS, parts.DAY in values), 1)
    years, first = values[parts.YEAR], 1
    if parts.WEEK in values:
        years = parts.years_of_weeks(years, values[parts.WEEK])
    elif unit := next((unit for unit in (parts.MONTH, parts.QUARTER) if unit in values), None):
        first = parts.first_period(years, values[unit], unit)
        years = years + (values[unit] < first)
        year_is_fiscal, month_is_fiscal = (names.mentions(name, _FISCAL) for name in columns[:2])
        if unit is parts.MONTH and first == 1 and year_is_fiscal and not month_is_fiscal:
            raise UnclearDatesError
    return Times(tuple(columns), parts.seconds_of({**values, parts.YEAR: years}), 1, are_dates=first == 1)


def years_of(times: Times) -> Floats:
    return np.round(times.values / parts.YEAR_SECONDS) + 1970


def declared_times(survey: Survey, columns: Sequence[str]) -> Times:
    """The columns of --time in calendar order, in whichever order they were named."""
    read = {name: _declared_column(survey, name) for name in columns}
    units = _units_of(survey, read)
    dated = sorted((name for name in columns if read[name].are_dates), key=lambda name: len(read[name].steps))
    named = sorted((name for name in units if name not in dated), key=lambda name: parts.UNITS.index(units[name]))
    if dated:
        columns = [*dated, *named, *(name for name in columns if name not in dated and name not in named)]
    else:
        # A column such as "wave" keeps the place that it was given.
        coarsest_first = iter(named)
        columns = [next(coarsest_first) if name in named else name for name in columns]
        _refuse_recurring(survey, columns, units.get(columns[0]), read[columns[0]].ranks)

    values = {unit: years_of(read[name]) if unit is parts.YEAR else read[name].values for name, unit in units.items()}
    if len(values) == len(columns) and _make_a_date(list(map(units.__getitem__, columns))):
        try:
            return joined(columns, values)
        except UnclearDatesError:
            raise AdvisorError(
                f"The month in which {columns[0]!r} begins is not clear, so the order of {columns[1]!r} is not either. "
                f"Give a date or the calendar year as --time, or {columns[0]!r} alone."
            ) from None
    return read[columns[0]] if len(columns) == 1 else _in_sequence([read[name] for name in columns])


def _declared_column(survey: Survey, name: str) -> Times:
    column = survey.frame[name]
    try:
        if times := read_time_column(column, name):
            return times
        problem = "text with no known order"
    except UnclearDatesError:
        problem = "dates whose order is not clear"
    raise AdvisorError(
        f"The time column {name!r} holds {problem}, such as {str(column.dropna().iloc[0])!r}. "
        "If these are dates, give their --date-format; otherwise number the periods."
    )


def _units_of(survey: Survey, read: Mapping[str, Times]) -> dict[str, Unit]:
    """The part of a date that each column holds, going by its name or, beside a year, by its range."""
    units = {}
    for name, times in read.items():
        if times.are_dates:
            if np.array_equal(parts.month_start(years_of(times)), times.values, equal_nan=True):
                units[name] = parts.YEAR
        elif survey.kinds[name] == "text" and month_numbers(survey.sample[name]) is not None:
            units[name] = parts.MONTH
        elif survey.kinds[name] != "duration":
            fitting = (unit for unit in reversed(parts.UNITS[1:]) if _in_range(times, unit))
            # The finest: day_of_month is a day.
            if unit := next((unit for unit in fitting if names.mentions(name, unit.words)), None):
                units[name] = parts.DAY if unit is parts.DAY_OF_YEAR and _in_range(times, parts.DAY) else unit
    if parts.YEAR in units.values():
        for unit in (parts.MONTH, parts.DAY):
            for name, times in read.items():
                is_free = name not in units and unit not in units.values()
                if is_free and _in_range(times, unit) and levels(times.ranks) > unit.greatest / 2:
                    units[name] = unit
    return units


def _in_range(times: Times, unit: Unit) -> bool:
    return bool(len(times.point_values) and np.isin(times.point_values, range(unit.least, unit.greatest + 1)).all())


def _make_a_date(units: list[Unit]) -> bool:
    """Whether these parts, the coarsest first, leave none out and overlap nowhere."""
    within = [unit for unit in units if unit is not parts.YEAR and unit.seconds >= parts.DAY_SECONDS]
    usual = ([parts.QUARTER], [parts.MONTH], [parts.WEEK], [parts.DAY_OF_YEAR], [parts.MONTH, parts.DAY])
    has_year = units[0] is parts.YEAR
    return within in usual and (has_year or within[0] is not parts.DAY_OF_YEAR)


def _refuse_recurring(survey: Survey, columns: Sequence[str], unit: Unit | None, ranks: Codes) -> None:
    """A month comes round again each year, so on its own it is no time axis where the table spans several."""
    coarser = [each for each in parts.UNITS if unit and each.seconds > unit.seconds]
    for name in survey.kinds:
        if name not in columns and any(names.says_only(name, each.words) for each in coarser):
            dated = ranks != MISSING
            if varies_within(ranks[dated], survey.codes(name)[dated]).any():
                raise AdvisorError(
                    f"The same {columns[0]!r} comes in more than one {name!r}, so it does not put the rows in order "
                    f"of time. Add --time {name} or, if that is no part of the date, rename it."
                )


def _in_sequence(each: Sequence[Times]) -> Times:
    """Ordered by the first column, then by the next. Units are kept where the later ones only add a time of day."""
    ranks = each[0].ranks
    for part in each[1:]:
        lacking = (ranks == MISSING) | (part.ranks == MISSING)
        ranks = encode(np.where(lacking, np.nan, ranks * levels(part.ranks) + part.ranks), sort=True)
    columns = tuple(times.columns[0] for times in each)
    seconds = np.sum([times.values * (times.unit_seconds or np.nan) for times in each], axis=0)
    only_clocks = all(not part.are_dates and (part.unit_seconds or np.inf) < parts.DAY_SECONDS for part in each[1:])
    if only_clocks and np.array_equal(encode(seconds, sort=True), ranks):
        return Times(columns, seconds, 1, each[0].are_dates)
    return Times(columns, np.where(ranks == MISSING, np.nan, ranks))
