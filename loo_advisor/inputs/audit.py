"""What crosses a split that the user assigned: entities, copies and later times."""

import numpy as np

from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.concepts.axes import axes_of
from loo_advisor.core.audit import Audit, Overlap, TimeOverlap
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Grouping
from loo_advisor.evaluate.arrays import Mask
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Partition
from loo_advisor.evaluate.folds.overlap import out_of_time_order, sharing_a_code
from loo_advisor.evaluate.layout import Layout
from loo_advisor.tables.dataset import Dataset

SHOWN_IDS = 5
COUNTED_BY_ROW = ("entity", "copies", "time")
"""Where folds leak along another axis, no row is known to be clean."""
MOST_FOLDS_OVER_TIME = 100
"""Counting rows that are out of order takes a pass over the table for each fold."""


def audit_of(folds: Folds, dataset: Dataset, layout: Layout, design: Design) -> Audit:
    profile, time = dataset.profile, None
    if profile.time and (order := _time_order(folds, layout, design)):
        early, late = order
        time = TimeOverlap(columns=profile.time.columns, test_rows=int(early.sum()), training_rows=int(late.sum()))
    return Audit(
        test_rows=int((folds.fold_of_row != UNTESTED).sum()),
        validation_rows=0 if layout.validation is None else int(layout.validation.sum()),
        overlap=tuple(_overlap(folds, grouping, dataset, layout) for grouping in profile.groupings),
        time=time,
    )


def _overlap(folds: Folds, grouping: Grouping, dataset: Dataset, layout: Layout) -> Overlap:
    codes = dataset.groupings[grouping.column]
    rows = np.flatnonzero(sharing_a_code(folds, codes))
    firsts = np.sort(rows[np.unique(codes[rows], return_index=True)[1]])
    if grouping in dataset.profile.groups:
        examples = [str(label).removesuffix(".0") for label in dataset.labels(grouping).iloc[firsts[:SHOWN_IDS]]]
    else:
        examples = [f"row {row}" for row in dataset.file_rows[firsts[:SHOWN_IDS]]]
    overlap = Overlap(
        column=grouping.column,
        origin=grouping.origin,
        shared=len(firsts),
        test_rows=len(rows),
        examples=tuple(examples),
    )
    if layout.validation is None:
        return overlap
    others = np.flatnonzero(folds.fold_of_row == UNTESTED)
    validating = Partition(np.where(layout.validation[others], 0, UNTESTED))
    return overlap.replace(validation_rows=int(sharing_a_code(validating, codes[others]).sum()))


def _time_order(folds: Folds, layout: Layout, design: Design) -> tuple[Mask, Mask] | None:
    if layout.time is None or len(folds) > MOST_FOLDS_OVER_TIME:
        return None
    return out_of_time_order(folds, layout.time, layout.time < layout.points, design.spec.gap)


def leaking_rows(folds: Folds, dataset: Dataset, layout: Layout, design: Design) -> Mask:
    """The tested rows that the design's goal would not allow, by their entity, a copy or their time."""
    goal, profile = goal_of(design), dataset.profile
    uncounted = (axis for axis in axes_of(goal) if axis.name not in COUNTED_BY_ROW)
    leaking = np.full(len(layout), any(axis.leaks(design, folds_of(design)) for axis in uncounted))
    for grouping in (*(profile.entities if goal.new_groups else ()), *filter(None, [profile.copies])):
        leaking |= sharing_a_code(folds, dataset.groupings[grouping.column])
    if goal.future and (order := _time_order(folds, layout, design)):
        leaking |= order[0]
    return leaking
