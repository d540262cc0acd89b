"""A table's time axis, and the facts about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.concepts.schemes.rolling import first_window
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Origin
from loo_advisor.core.time_facts import TimeAxis
from loo_advisor.core.words import counted, listed
from loo_advisor.tables.codes import MISSING, Codes, Floats, encode, levels, sizes
from loo_advisor.tables.date_parts import DAY, MONTH, WEEK, YEAR
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.time_columns import Times, declared_times

MOST_CLASS_GAPS = 100
"""A profile keeps only the longest, which are the ones that can hold a whole test block."""
SHARED_STEPS = 0.75
"""On a shared calendar, an entity's next row is at the table's next time point at least this often."""


@dataclass(frozen=True, eq=False)
class Calendar:
    times: Times
    origin: Origin
    frame: pd.DataFrame
    signs: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.times.columns

    @property
    def ranks(self) -> Codes:
        """MISSING where a row has no time."""
        return self.times.ranks

    @property
    def regular(self) -> bool:
        return self.times.regular

    @property
    def undated_last(self) -> Codes:
        """Undated rows get the rank after the last point, where rolling origins neither train nor test on them."""
        return np.where(self.ranks == MISSING, levels(self.ranks), self.ranks)

    @cached_property
    def instants(self) -> Floats | None:
        """Each time point in seconds, from 1970 if it is a date. None where the axis has no units."""
        unit = self.times.unit_seconds
        return self.times.point_values * unit if unit else None

    def point_name(self, rank: int) -> str:
        """The time point as a person would write it, such as 2014-02 or "wave 3"."""
        if not self.times.are_dates:
            row = int((self.ranks == rank).argmax())
            cells = (str(self.frame[name].iloc[row]) for name in self.columns)
            return "-".join(cell.removeprefix("0 days ").removesuffix(".0") for cell in cells)
        return str(self._dates[rank]).replace("T", " ")

    @cached_property
    def _dates(self) -> NDArray[np.datetime64]:
        """In the coarsest unit that tells them apart and, for a time of day, shows it."""
        moments = np.round(self.times.point_values * 1e6).astype("datetime64[us]")
        are_fractions = all(self.frame[name].dtype.kind == "f" for name in self.columns) and self.times.regular
        for unit in ("Y", "M", "D", "m", "s", "ms"):
            rounded = moments.astype(f"datetime64[{unit}]")
            if (rounded == moments).all() or (are_fractions and unit not in "YM" and np.diff(rounded).all()):
                return rounded
        return moments


def declared_calendar(survey: Survey, columns: Sequence[str]) -> Calendar:
    times = declared_times(survey, columns)
    if not levels(times.ranks):
        raise AdvisorError(f"No row has a time in {listed(columns)}.")
    return Calendar(times, "declared", survey.frame)


def describe_time(calendar: Calendar, entities: Codes | None, classes: Codes | None) -> TimeAxis:
    dated = calendar.ranks != MISSING
    ranks = calendar.ranks[dated]
    rows = sizes(ranks)
    axis = TimeAxis(
        columns=calendar.columns,
        origin=calendar.origin,
        evidence=", ".join((counted(len(rows), "time point"), *calendar.signs)),
        points=len(rows),
        smallest=int(rows.min()),
        largest=int(rows.max()),
        undated=int((~dated).sum()),
        in_order=bool((np.diff(ranks) >= 0).all()),
        regular=calendar.regular,
        shared_calendar=entities is not None and share_a_calendar(entities[dated], ranks),
    )
    if (instants := calendar.instants) is not None and len(instants) > 1:
        step = _usual_step(instants)
        season = _season(instants, step) if calendar.regular else None
        axis = axis.replace(step_seconds=step, span_seconds=float(np.ptp(instants)), season=season)
    if classes is None:
        return axis
    seen_by, gaps = _class_history(classes[dated], ranks)
    return axis.replace(
        all_classes_after=seen_by if levels(encode(classes[dated])) == levels(classes) else len(rows), class_gaps=gaps
    )


def _usual_step(instants: Floats) -> float:
    steps = np.diff(instants)
    step = float(np.quantile(steps, 0.5, method="lower"))
    months = round(step / MONTH.seconds)
    is_fixed = months % 12 and np.ptp(steps) == 0  # every 30 days is not every month
    is_close = months and abs(step - months * MONTH.seconds) < 1.5 * DAY.seconds
    return months * MONTH.seconds if is_close and not is_fixed else step


def _season(instants: Floats, step: float) -> int | None:
    """The time points in a day, week or year. They are counted, so that a week of trading days has five."""
    if DAY.seconds < step < WEEK.seconds:
        return None
    period = _period(step)
    starts = np.flatnonzero(instants + period - step / 2 <= instants[-1])[:10_000]
    counts = np.searchsorted(instants, instants[starts] + period - step / 2) - starts
    return int(np.median(counts)) if len(counts) and np.median(counts) >= 2 else None


def _period(step: float) -> float:
    return next((unit.seconds for unit in (DAY, WEEK, YEAR) if unit.seconds >= 1.9 * step), np.inf)


def places_in_season(instants: Floats, step: float) -> Codes:
    """Each time point's hour, weekday, week or month, from 0. Steps that the table skips are counted too."""
    steps = np.cumsum(np.round(np.diff(instants, prepend=instants[0]) / step))
    return np.asarray(steps % round(_period(step) / step), dtype=np.intp)


def _timelines(owners: Codes, ranks: Codes) -> tuple[Codes, Codes]:
    """The distinct (owner, time point) pairs, sorted."""
    points = levels(ranks)
    return np.divmod(np.sort(pd.unique(owners * points + ranks)), points)


def share_a_calendar(entities: Codes, ranks: Codes) -> bool:
    owners, times = _timelines(entities, ranks)
    steps = np.diff(times)[np.diff(owners) == 0]
    several_at_a_time = len(times) >= 1.5 * levels(ranks)
    return bool(several_at_a_time and len(steps) >= len(times) / 3 and (steps == 1).mean() >= SHARED_STEPS)


def _class_history(classes: Codes, ranks: Codes) -> tuple[int, tuple[tuple[int, int], ...]]:
    """How many time points it takes to see every class, and the longest later stretches that lack one."""
    points = levels(ranks)
    owners, times = _timelines(classes, ranks)
    first = np.append(True, np.diff(owners) != 0)
    last = np.roll(first, -1)
    starts = np.concatenate([np.where(first, 0, np.roll(times, 1) + 1), times[last] + 1]).clip(min=first_window(points))
    stops = np.concatenate([times, np.full(last.sum(), points)])
    longest = np.argsort(starts - stops, kind="stable")[:MOST_CLASS_GAPS]
    gaps = {(int(starts[gap]), int(stops[gap])) for gap in longest if starts[gap] < stops[gap]}
    return int(times[first].max()) + 1, tuple(sorted(gaps))
