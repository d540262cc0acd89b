"""What predicting with no inputs scores on the same folds."""

import numpy as np

from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.folds.base import Folds, Forward
from loo_advisor.evaluate.folds.tallies import training_order, training_sums
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout


def training_mean(folds: Folds, layout: Layout) -> HeldOut:
    """The mean of each fold's training target or, for classes, its prior."""
    means = training_means(folds, layout, layout.target.columns)
    return HeldOut(folds.scoring_fold, layout.target.predictions(means))


def naive_forecast(folds: Folds, layout: Layout, time: Rows, season: Rows | None = None) -> HeldOut:
    """Each series' latest training target or, given each row's place in the season, the latest at that place.

    With no such target it is the series' latest, and for a series not seen yet the training mean.
    """
    means = training_means(folds, layout, layout.target.columns)
    training_ends = time - steps_ahead(folds, time)
    for each in [None] if season is None else [None, season]:
        latest, seen = _latest(layout, time, training_ends, each)
        means = np.where(seen[:, None], latest, means)
    return HeldOut(folds.scoring_fold, layout.target.predictions(means))


def steps_ahead(folds: Folds, time: Rows) -> Rows:
    """For each tested row, the time points since its fold's training ended."""
    if isinstance(folds, Forward):
        order, counts = training_order(folds)
        ends = np.maximum.accumulate(time[order])[counts - 1]
    else:
        ends = np.array([time[train].max() for train, _ in folds])
    return np.asarray(time - ends[folds.fold_of_row])


def naive_errors(layout: Layout, tested: Rows) -> Floats:
    """MASE's scale for each tested row: its series' mean absolute change over a season, before the first test.

    A series whose past is too short or never changes gets the mean over all series. A past too short for the
    season is scaled by the change from one time point to the next.
    """
    if (time := layout.time) is None:
        raise AdvisorError("mase compares with a naive forecast, so it needs a backtest. Give --time, or use mae.")
    start = int(time[tested].min(initial=time.max()))
    series = layout.series_codes
    for season in (layout.season, None):
        earlier, seen = _latest(layout, time, time - 1, season)
        if (past := seen & (time < start)).any():
            break
    changes = np.abs(layout.y - earlier[:, 0]) * past
    if not changes.any():
        raise AdvisorError(
            "mase is scaled by how the target changes before the first test period, and there is no such change. "
            "Use a backtest, or mae."
        )
    scales = np.bincount(series, changes) / np.maximum(1, np.bincount(series, past))
    return np.asarray(np.where(scales > 0, scales, changes[past].mean())[series[tested]])


def _latest(layout: Layout, time: Rows, until: Rows, season: Rows | None) -> tuple[Floats, Mask]:
    """For each row, its series' mean target at the latest time up to `until` with its place in the season, if any."""
    strand = layout.series_codes if season is None else layout.series_codes * (int(season.max()) + 1) + season
    offset = strand * (int(time.max()) + 1)
    cells, cell_of_row, sizes = np.unique(offset + time, return_inverse=True, return_counts=True)
    cell_means = np.column_stack([np.bincount(cell_of_row, column) / sizes for column in layout.target.columns.T])
    latest = np.searchsorted(cells, offset + until, side="right") - 1
    return cell_means[latest], (latest >= 0) & (cells[latest] >= offset)


def training_means(folds: Folds, layout: Layout, columns: Floats) -> Floats:
    """For each row, the columns' weighted means over the training rows of the fold that tests it."""
    weights = layout.row_weights
    sums = np.column_stack([training_sums(folds, weights * column) for column in columns.T])
    return np.asarray((sums / training_sums(folds, weights)[:, None])[folds.fold_of_row])
