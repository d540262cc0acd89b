"""Contiguous blocks, purged by a gap."""

import numpy as np

from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Listed, Partition, tested_only
from loo_advisor.evaluate.folds.drawer import Drawer, Random
from loo_advisor.evaluate.folds.neighbours import distance_along
from loo_advisor.evaluate.layout import Layout


def _block_of_row(layout: Layout, count: int) -> Rows:
    """Blocks never cut through a time point. A file that holds its classes in long runs is cut within each class.

    Where they alternate, that would leave only the other classes' neighbours in training, and score below chance.
    """
    if layout.time is not None:
        return np.where(layout.time < layout.points, layout.time * count // layout.points, UNTESTED)
    block = np.empty(len(layout), dtype=np.intp)
    classes = layout.class_codes
    if np.count_nonzero(np.diff(classes)) >= count * (classes.max() + 1):
        classes = np.zeros_like(classes)
    for label in np.unique(classes):
        rows = np.flatnonzero(classes == label)
        block[rows] = np.arange(len(rows)) * count // len(rows)
    return block


def _purged_blocks(spec: SchemeSpec, layout: Layout, random: Random) -> Folds:
    fold_of_row = tested_only(_block_of_row(layout, spec.k or 2))
    ordered = fold_of_row != UNTESTED
    if not spec.gap and ordered.all():
        return Partition(fold_of_row)
    place, gap = layout.order_and_gap(spec)
    distances = (distance_along(place[fold_of_row == fold], place) for fold in range(fold_of_row.max() + 1))
    return Listed(fold_of_row, [np.flatnonzero(ordered & (distance > gap)) for distance in distances])


DRAWERS = {"blocked-kfold": Drawer(_purged_blocks, lists_training_rows=True)}
