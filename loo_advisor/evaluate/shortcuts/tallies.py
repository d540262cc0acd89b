"""Counts and sums over the training rows of every fold at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loo_advisor.evaluate.folds import UNTESTED, Folds, Forward, Rows
from loo_advisor.evaluate.shortcuts.protocol import Floats, Mask

CACHED_CELLS = 45_000
"""A few arrays of this many numbers fit a core's own cache."""
PRODUCT_FOLDS = 64
"""Matrix products run well below full speed on fewer rows than this."""
MAX_BATCH_CELLS = 1_000_000
"""Bounds the memory that batching adds, at 8 MB an array."""


def batch_length(cells_per_fold: int) -> int:
    return max(CACHED_CELLS // cells_per_fold, min(PRODUCT_FOLDS, MAX_BATCH_CELLS // cells_per_fold), 1)


def slices(count: int, length: int) -> Iterator[slice]:
    return (slice(start, start + length) for start in range(0, count, length))


def equal_folds(folds: Folds, cells_per_row: int, cells_per_fold: int = 0) -> Iterator[tuple[Rows, Rows]]:
    """Batches of folds of one size: their numbers, and their test rows with a line for each fold."""
    for numbers, rows in _by_size(folds):
        for part in slices(len(numbers), batch_length(rows.shape[1] * cells_per_row + cells_per_fold)):
            yield numbers[part], rows[part]


def _by_size(folds: Folds) -> Iterator[tuple[Rows, Rows]]:
    order, edges = folds.by_fold
    if len(folds) == len(order):  # leave-one-out, where sorting out the sizes would be a twentieth of a ridge's time
        yield np.arange(len(order)), order[:, None]
        return
    sizes = np.diff(edges)
    for size in np.flatnonzero(np.bincount(sizes)):
        numbers = np.flatnonzero(sizes == size)
        yield numbers, order[edges[numbers, None] + np.arange(size)]


def training_order(folds: Forward) -> tuple[Rows, Rows]:
    """The rows as they join the training set, and how many of them each fold trains on."""
    order = np.argsort(folds.time, kind="stable")
    return order, np.searchsorted(folds.time[order], folds.train_stop)


def training_sums(folds: Folds, values: NDArray[Any]) -> Floats:
    if isinstance(folds, Forward):
        order, counts = training_order(folds)
        return np.cumsum(values[order], dtype=np.float64)[counts - 1]
    sums: Floats = values.sum() - np.bincount(folds.fold_of_row - UNTESTED, weights=values)[1:]
    return sums


def trains_on_every_level(folds: Folds, codes: Rows) -> Mask:
    """For each fold: every code from 0 to the largest occurs among its training rows."""
    place = folds.time if isinstance(folds, Forward) else folds.fold_of_row
    first, last = np.full(codes.max() + 1, place.max()), np.full(codes.max() + 1, place.min())
    np.minimum.at(first, codes, place)
    if isinstance(folds, Forward):
        return np.asarray(folds.train_stop > first.max())
    np.maximum.at(last, codes, place)
    return ~np.isin(np.arange(len(folds)), first[first == last])


def keeps_mode(folds: Folds, codes: Rows) -> Mask:
    """For each fold: the most frequent code (not counting -1) is sure to be that of all rows."""
    counts = np.append(np.bincount(codes[codes >= 0]), 0)
    in_training = training_sums(folds, codes == counts.argmax())
    return np.asarray((in_training > np.sort(counts)[-2]) | (in_training == counts.max()))
