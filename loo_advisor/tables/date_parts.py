"""Puts a year, month, day and time of day together, in seconds from 1970 and in calendar order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loo_advisor.tables.codes import Floats, encode, levels

DAY_SECONDS = 86_400.0
YEAR_SECONDS = 365.2425 * DAY_SECONDS
YEARS = (1500, 2100)
MOSTLY = 0.6
"""The share of steps that must equal the usual one. Trading days, with their weekends and holidays, reach 0.75."""
CLEAR_GAP = 2.5
"""How many times wider than any other a gap must be to mark the two ends of a stretch of a cycle."""


@dataclass(frozen=True)
class Unit:
    words: frozenset[str]
    seconds: float
    least: int
    greatest: int


YEAR = Unit(frozenset({"year", "yr", "yyyy", "yy", "fy"}), YEAR_SECONDS, *YEARS)
QUARTER = Unit(frozenset({"quarter", "qtr", "q"}), YEAR_SECONDS / 4, 1, 4)
MONTH = Unit(frozenset({"month", "mo", "mon", "mm", "mnth"}), YEAR_SECONDS / 12, 1, 12)
WEEK = Unit(frozenset({"week", "wk"}), 7 * DAY_SECONDS, 1, 53)
DAY = Unit(frozenset({"day", "dd", "date", "dom", "dayof", "dayofmonth"}), DAY_SECONDS, 1, 31)
DAY_OF_YEAR = Unit(frozenset({"day", "doy", "yday", "julian"}), DAY_SECONDS, 1, 366)
HOUR = Unit(frozenset({"hour", "hr", "hh"}), 3_600, 0, 24)
MINUTE = Unit(frozenset({"minute", "min"}), 60, 0, 59)
SECOND = Unit(frozenset({"second", "sec"}), 1, 0, 60)
UNITS = (YEAR, QUARTER, MONTH, WEEK, DAY, DAY_OF_YEAR, HOUR, MINUTE, SECOND)
"""The coarsest first."""

_MONTHS = np.arange(12 * (YEARS[0] - 1972), 12 * (YEARS[1] - 1967))
_MONTH_STARTS = _MONTHS.astype("datetime64[M]").astype("datetime64[s]").astype(float)


def month_start(year: Floats, month: Floats | float = 1) -> Floats:
    places = 12 * (year - 1970) + month - 1 - _MONTHS[0]
    return np.where(np.isnan(places), np.nan, _MONTH_STARTS.take(np.fmax(places, 0).astype(int), mode="clip"))


def seconds_of(parts: Mapping[Unit, Floats]) -> Floats:
    """The start of the period that a year and its finer parts name. Weeks are ISO weeks."""
    year, month = parts[YEAR], parts[MONTH] if MONTH in parts else 3 * parts.get(QUARTER, 1) - 2
    seconds = month_start(year, month)
    if WEEK in parts:
        weekday = (seconds / DAY_SECONDS + 6) % 7  # of 4 January, which is always in week 1
        seconds += (3 - weekday) * DAY_SECONDS
    for unit in (WEEK, DAY, DAY_OF_YEAR):
        if unit in parts:
            seconds += (parts[unit] - 1) * unit.seconds
    if MONTH in parts and DAY in parts:  # 31 February must not overtake 1 March
        seconds = np.minimum(seconds, month_start(year, month + 1) - DAY_SECONDS)
    return seconds + sum(parts[unit] * unit.seconds for unit in (HOUR, MINUTE, SECOND) if unit in parts)


def ticking(counts: Floats) -> float:
    """The share of the changes from one row to the next that go on by one, or back by one, whichever is greater."""
    steps = np.diff(counts[~np.isnan(counts)])
    return float(max((steps == 1).sum(), (steps == -1).sum()) / max(np.count_nonzero(steps), 1))


def first_period(years: Floats, periods: Floats, unit: Unit) -> int:
    """The month or quarter with which the year begins: 7 for a fiscal year that runs from July to June."""
    counts = years * unit.greatest + periods - 1
    counts = counts[~np.isnan(counts)]
    if not len(counts):
        return 1
    runs = counts[np.diff(counts, prepend=-1) != 0]
    points, starts = pd.unique(runs), range(unit.greatest)

    def counted_from(start: int, values: Floats) -> Floats:
        return values - unit.greatest * (values % unit.greatest >= start)

    unbroken = [start for start in starts if np.ptp(counted_from(start, points)) < len(points)]
    if len(unbroken) == 1 and len(points) > unit.greatest:
        return unbroken[0] + 1
    shares = [ticking(counted_from(start, runs[:10_000])) for start in starts]
    return int(np.argmax(shares)) + 1 if max(shares) >= MOSTLY else 1


def years_of_weeks(years: Floats, weeks: Floats) -> Floats:
    """The year of each week. Beside a calendar year, 30 December can be in week 1, and 1 January in week 53."""
    counts = years * WEEK.greatest + weeks
    inner = pd.Series(np.where((weeks > 1) & (weeks < 52), counts, np.nan))
    if ticking(np.asarray(inner, dtype=np.float64)) < MOSTLY:
        return years
    neighbours = np.array([inner.ffill(), inner.bfill()])
    shift = np.where(weeks == 1, 1, -1)
    as_written, shifted = (np.fmin(*np.abs(counts + by * WEEK.greatest - neighbours)) for by in (0, shift))
    return np.asarray(years + shift * ((as_written > WEEK.greatest / 2) & (shifted <= 4)))


def unwrapped(places: Floats, cycle: float, are_days: bool) -> Floats:
    """Places in one turn of a cycle, such as September to June, with those past its end moved to the next turn."""
    ranks = encode(places, sort=True)
    points, steps = levels(ranks), np.diff(known := ranks[ranks >= 0])
    values = np.unique(places[ranks >= 0])
    if points < 3:
        return places
    # Rows that are stored in order cross every boundary between time points but the one where time starts.
    forward, backward = known[1:][steps % points == 1], known[:-1][-steps % points == 1]
    crossed = max(forward, backward, key=len)
    if len(crossed) >= MOSTLY * np.count_nonzero(steps) and np.abs(steps).max() > 1:
        first = np.bincount(crossed, minlength=points).argmin()
    else:
        gaps = np.diff(values, prepend=values[-1] - cycle)
        # Weeks 1, 2, 4 and 52 are visits. Only an unbroken run of weeks or months goes round the year.
        is_unbroken = np.sort(gaps)[-2] < 1.5 * gaps.min()
        has_end = gaps.max() > (CLEAR_GAP if are_days else 1.5) * np.sort(gaps)[-2]
        first = gaps.argmax() if has_end and (are_days or is_unbroken) else np.intp(0)
    return np.asarray(places + cycle * (places < values[first]))
