"""What predicting with no inputs scores on the same folds."""

import numpy as np
from numpy.typing import NDArray

from loo_advisor.evaluate.folds import Folds, Forward, Partition, Rows
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout

Floats = NDArray[np.float64]


def training_mean(folds: Folds, layout: Layout) -> HeldOut:
    """The mean of each fold's training target or, for classes, its prior."""
    return _as_predictions(folds, layout, _training_means(folds, _columns(layout))[folds.fold_of_row])


def last_value(folds: Folds, layout: Layout, entity: Rows | None) -> HeldOut:
    """Each entity's latest target when its fold's training ends; the training mean for an entity not seen yet."""
    assert layout.time is not None
    columns, points = _columns(layout), int(layout.time.max()) + 1
    entity_start = np.zeros(len(layout), dtype=np.intp) if entity is None else entity * points
    cells, cell_of_row = np.unique(entity_start + layout.time, return_inverse=True)
    cell_means = _sums(cell_of_row, columns) / np.bincount(cell_of_row)[:, None]
    training_ends = _last_training_times(folds, layout.time)[folds.fold_of_row]
    latest = np.searchsorted(cells, entity_start + training_ends, side="right") - 1
    seen = (latest >= 0) & (cells[latest] >= entity_start)
    means = np.where(seen[:, None], cell_means[latest], _training_means(folds, columns)[folds.fold_of_row])
    return _as_predictions(folds, layout, means)


def _joins_training(folds: Forward) -> tuple[Rows, Rows]:
    """The rows in the order in which they join the training set, and the place of each fold's last one."""
    order = np.argsort(folds.time, kind="stable")
    return order, np.searchsorted(folds.time[order], folds.train_stop) - 1


def _last_training_times(folds: Folds, time: Rows) -> Rows:
    if isinstance(folds, Forward):
        order, last = _joins_training(folds)
        return np.maximum.accumulate(time[order])[last]
    return np.array([time[train].max() for train, _ in folds])


def _columns(layout: Layout) -> Floats:
    """The columns whose means are the prediction: the target, or an indicator for each class."""
    if layout.classes is None:
        return layout.y[:, None]
    return np.asarray(layout.y[:, None] == np.arange(len(layout.classes)), dtype=float)


def _sums(codes: Rows, columns: Floats) -> Floats:
    return np.column_stack([np.bincount(codes, column) for column in columns.T]).astype(float, copy=False)


def _training_means(folds: Folds, columns: Floats) -> Floats:
    with_count = np.column_stack([columns, np.ones(len(columns))])
    if isinstance(folds, Partition):
        sums = with_count.sum(axis=0) - _sums(folds.fold_of_row + 1, with_count)[1:]
    elif isinstance(folds, Forward):
        order, last = _joins_training(folds)
        sums = with_count[order].cumsum(axis=0)[last]
    else:
        sums = np.array([with_count[train].sum(axis=0) for train, _ in folds])
    return np.asarray(sums[:, :-1] / sums[:, -1:])


def _as_predictions(folds: Folds, layout: Layout, means: Floats) -> HeldOut:
    if layout.classes is None:
        return HeldOut(folds.scoring_fold, {"predict": means[:, 0]})
    return HeldOut(folds.scoring_fold, {"predict": means.argmax(axis=1), "predict_proba": means})
