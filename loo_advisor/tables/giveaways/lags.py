"""Inputs that hold the target of another time point, or a rolling statistic of it."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from loo_advisor.core.target_facts import TargetLag
from loo_advisor.tables.codes import Codes, Floats
from loo_advisor.tables.giveaways.rounding import rounding_of, spread_of
from loo_advisor.tables.giveaways.series import TargetSeries
from loo_advisor.tables.survey import Survey, as_floats, some_rows

LONGEST_LAG = 400
"""A year of days, or over two weeks of hours."""
PROBES = 200
MOST_COLUMNS = 100
MATCHES = 0.8
"""Rows that were deleted after the lag was made shift it for their neighbours."""
FEWEST_MATCHES = 8
LONGEST_WINDOW = 100
LONGEST_MEDIAN = 15
WINDOW_LAGS = np.arange(30, -16, -1)
"""Where a window may end. Of two that fit equally, the earlier is taken, which accuses the input of less."""
WINDOW_PROBES = 32
WINDOW_MATCHES = 0.9
"""More than for a lag, as there are many more windows to fit by chance."""
SCREENING_PROBES = 4
FEWEST_WINDOW_VALUES = 5
FEWEST_WINDOW_MATCHES = 10
SCREENING_CHANGES = 16


def target_lags(
    survey: Survey, series: TargetSeries, inputs: Sequence[str], clocks: Sequence[Floats]
) -> tuple[TargetLag, ...]:
    """A lag or a window may count the rows that have a target, or the steps of one of the `clocks`."""
    found: dict[str, TargetLag] = {}
    numbers = [name for name in inputs if name in survey.place]
    varied = [name for name in numbers if survey.distinct[name] >= FEWEST_WINDOW_VALUES][:MOST_COLUMNS]
    searches = {_shifts: _on_the_same_scale(survey, series.name, numbers), _windows: varied, _sliding_sums: varied}
    layouts = [series, *filter(None, map(series.with_gaps, clocks))]
    for (search, columns), layout in product(searches.items(), layouts):
        found |= {lag.column: lag for lag in search(survey, layout, [name for name in columns if name not in found])}
    return tuple(found.values())


def _shifts(survey: Survey, series: TargetSeries, columns: Sequence[str]) -> Iterator[TargetLag]:
    if not columns:
        return
    places = np.flatnonzero(~np.isnan(series.y))
    places, reach = places[some_rows(len(places), PROBES)], np.arange(1, min(LONGEST_LAG, series.longest) + 1)
    lags = np.r_[reach, -reach]
    then = series.before(places, lags)
    exists = ~np.isnan(then)
    # A match says little where the target stayed the same, or had its commonest value.
    telling = [exists & (then != series.y[places, None]), exists & (then != pd.Series(series.y).mode()[0])]
    for name in columns:
        values = as_floats(survey.frame[name].take(series.rows[places]))[:, None]
        equal, known = np.abs(values - then) <= 1e-6 * np.abs(values), ~np.isnan(values)
        if equal.sum(axis=0).max() < FEWEST_MATCHES:
            continue
        matches, tries = (
            np.array([(each & rows).sum(axis=0) for rows in (exists, *telling)]) for each in (equal, known)
        )
        are_enough = (matches.min(axis=0) >= FEWEST_MATCHES) & (4 * tries[0] >= known.sum())
        shares = (matches / tries.clip(min=1)).min(axis=0) * are_enough
        if shares[best := int(shares.argmax())] >= MATCHES:
            yield TargetLag(column=name, steps=series.time_points(places[equal[:, best]], int(lags[best])))


def _on_the_same_scale(survey: Survey, target: str, numbers: Sequence[str]) -> list[str]:
    """The inputs whose middle value lies in the target's range, and that have about as many different values."""
    low, high = survey.bounds[target]
    values = survey.distinct[target]
    return [
        name
        for name in numbers
        if values / 4 <= survey.distinct[name] <= 2 * values + 1
        and low <= survey.ordered[survey.place[name], survey.present[name] // 2] <= high
    ][:MOST_COLUMNS]


def _windows(survey: Survey, series: TargetSeries, columns: Sequence[str]) -> Iterator[TargetLag]:
    """Every statistic of every window is tried on a few rows, and on the others only if it fits most of those."""
    if not columns or series.longest < 3:
        return
    places = series.deep_places(WINDOW_PROBES, LONGEST_WINDOW)
    lags = WINDOW_LAGS[np.abs(WINDOW_LAGS) < series.longest]
    back = np.arange(min(LONGEST_WINDOW, series.longest))
    windows = series.before(places, (lags[:, None] + back).ravel()).reshape(len(places), len(lags), len(back))
    screened, fewest = _statistics(windows[:SCREENING_PROBES]), max(len(places) / 2, FEWEST_WINDOW_MATCHES)
    for name in columns:
        values = as_floats(survey.frame[name].take(series.rows[places]))
        is_copy = (values == series.y[places]).mean() >= WINDOW_MATCHES
        if is_copy or len(np.unique(values[~np.isnan(values)])) < FEWEST_WINDOW_VALUES:
            continue
        # Two slow series with one trend agree within a rounding that is as coarse as their steps.
        moves = values - as_floats(survey.frame[name].take(series.rows[places - 1]))
        usual_step = max(np.abs(np.nan_to_num(each)).mean() for each in (moves, series.changes[places]))
        slack = np.minimum(1.01 * rounding_of(values), min(0.02 * spread_of(values), usual_step / 2))
        values, slack = values[:, None, None, None], slack[:, None, None, None]
        hits = (np.abs(screened - values[:SCREENING_PROBES]) <= slack[:SCREENING_PROBES]).sum(axis=0, dtype=np.int8)
        if not len(ends := np.flatnonzero(hits.max(axis=(1, 2)) >= SCREENING_PROBES - 1)):
            continue
        misses = np.abs(_statistics(windows[:, ends]) - values)
        matches = (misses <= slack).sum(axis=0)
        matches[matches < np.maximum(WINDOW_MATCHES * (~np.isnan(misses)).sum(axis=0), fewest)] = 0
        end, statistic, width = np.unravel_index(matches.argmax(), matches.shape)
        equal = (misses <= slack)[:, end, statistic, width]
        if matches.any() and len(np.unique(values[equal])) >= FEWEST_WINDOW_VALUES:
            steps = series.time_points(places[equal], int(lags[ends[end]]))
            yield TargetLag(column=name, steps=steps, window=int(width) + 1)


def _sliding_sums(survey: Survey, series: TargetSeries, columns: Sequence[str]) -> Iterator[TargetLag]:
    """Sums and means whose windows hold targets that the table has since lost, so that none can be worked out again.

    From one step to the next, a sum still changes by the target that enters its window less the one that leaves.
    """
    if not columns or not np.isnan(series.y).any():
        return
    places = np.flatnonzero(~np.isnan(series.changes))
    places = np.random.default_rng(0).permutation(places)[:PROBES]
    grid = np.meshgrid(WINDOW_LAGS, np.arange(2, LONGEST_WINDOW + 1), [False, True], indexing="ij")
    lags, widths, is_mean = (each.ravel() for each in grid)
    divisors = np.where(is_mean, widths, 1)
    targets = series.before(places, np.arange(lags.min(), lags.max() + LONGEST_WINDOW + 1))
    entering = lags - lags.min()

    def expected(probes: slice, windows: Codes) -> Floats:
        enters, leaves = (targets[probes, entering[windows] + back] for back in (0, widths[windows]))
        return np.asarray((enters - leaves) / divisors[windows])

    first = slice(SCREENING_CHANGES)
    screened = expected(first, np.arange(len(lags)))
    for name in columns:
        now, before = (as_floats(survey.frame[name].take(series.rows[places - back])) for back in (0, 1))
        changes = now - before
        if np.isnan(changes).all():
            continue
        slack = np.minimum(1.01 * (rounding_of(now) + rounding_of(before)), 0.1 * spread_of(changes))[:, None]
        misses = np.abs(screened - changes[first, None])
        hits = (misses <= slack[first]).sum(axis=0)
        if not len(windows := np.flatnonzero(hits >= np.maximum(MATCHES * (~np.isnan(misses)).sum(axis=0), 2))):
            continue
        changes[np.abs(changes) <= slack[:, 0]] = np.nan  # a still input would match any quiet target
        misses = np.abs(expected(slice(None), windows) - changes[:, None])
        matches = (misses <= slack).sum(axis=0)
        matches[matches < np.maximum(WINDOW_MATCHES * (~np.isnan(misses)).sum(axis=0), FEWEST_WINDOW_MATCHES)] = 0
        equal, best = (misses <= slack)[:, matches.argmax()], windows[matches.argmax()]
        different_changes = np.unique(np.round(changes[equal] / (2 * np.nanmax(rounding_of(now)))))
        if matches.any() and len(different_changes) >= FEWEST_WINDOW_VALUES:
            yield TargetLag(column=name, steps=series.time_points(places[equal], lags[best]), window=int(widths[best]))


def _statistics(windows: Floats) -> Floats:
    """For windows that run back in time along the last axis: each statistic of their first 1, 2, 3... places.

    Gaps are passed over, as pandas does.
    """
    widths, latest, known = np.arange(1, windows.shape[-1] + 1), windows[..., :1], ~np.isnan(windows)
    counts, sums, changes = known.cumsum(axis=-1), np.nancumsum(windows, axis=-1), latest - windows
    squares = np.nancumsum(changes**2, axis=-1) - np.nancumsum(changes, axis=-1) ** 2 / counts
    decay = ((widths - 1) / (widths + 1)) ** (widths[:, None] - 1)
    medians = np.full_like(windows, np.nan)
    for width in widths[2:LONGEST_MEDIAN]:
        middles = (counts[..., width - 1, None] - [1, 0]) // 2
        medians[..., width - 1] = np.take_along_axis(np.sort(windows[..., :width]), middles, axis=-1).mean(axis=-1)
    each = [
        sums / counts,
        sums,
        medians,
        np.fmin.accumulate(windows, axis=-1),
        np.fmax.accumulate(windows, axis=-1),
        np.sqrt(squares / (counts - 1)),
        np.nan_to_num(windows) @ decay / (known @ decay),
        changes,
        changes / windows,
        100 * changes / windows,
    ]
    statistics: Floats = np.stack(each, axis=-2) + 0 * latest[..., None]
    statistics[..., 0] = np.nan  # a window of one is a plain lag
    return statistics
