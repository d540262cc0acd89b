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


def last_value(folds: Forward, layout: Layout, entity: Rows | None) -> HeldOut:
    """Each entity's target at its last training time; the training mean for an entity not seen yet."""
    columns, points = _columns(layout), int(folds.time.max()) + 2
    entity_start = np.zeros(len(layout), dtype=np.intp) if entity is None else entity * points
    cells, cell_of_row = np.unique(entity_start + folds.time, return_inverse=True)
    cell_means = _sums(cell_of_row, columns) / np.bincount(cell_of_row)[:, None]
    latest = np.searchsorted(cells, entity_start + folds.train_stop[folds.fold_of_row]) - 1
    seen = (latest >= 0) & (cells[latest] >= entity_start)
    means = np.where(seen[:, None], cell_means[latest], _training_means(folds, columns)[folds.fold_of_row])
    return _as_predictions(folds, layout, means)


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
        running = _sums(folds.time, with_count).cumsum(axis=0)
        sums = running[np.minimum(folds.train_stop, len(running)) - 1]
    else:
        sums = np.array([with_count[train].sum(axis=0) for train, _ in folds])
    return np.asarray(sums[:, :-1] / sums[:, -1:])


def _as_predictions(folds: Folds, layout: Layout, means: Floats) -> HeldOut:
    if layout.classes is None:
        return HeldOut(folds.scoring_fold, {"predict": means[:, 0]})
    return HeldOut(folds.scoring_fold, {"predict": means.argmax(axis=1), "predict_proba": means})
