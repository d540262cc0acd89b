"""Reduces real folds to the facts that rules need, by the rows that they put on each side."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from loo_advisor.core.design import FoldFacts
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.arrays import Mask, Rows
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Forward, GroupForward, Partition
from loo_advisor.evaluate.folds.neighbours import kept_apart
from loo_advisor.evaluate.folds.tallies import least_by_code, straddles, trains_on_every_level
from loo_advisor.evaluate.layout import Layout


def inspect_folds(
    repeats: Sequence[Folds], layout: Layout, groupings: Mapping[str, Rows], spec: SchemeSpec
) -> FoldFacts:
    sizes = np.concatenate([np.diff(folds.by_fold[1]) for folds in repeats])
    classes = layout.target.n_classes
    counts = True if layout.weights is None else layout.weights > 0
    varied = all(_distinct_per_fold(folds, layout.y, counts).min() >= max(classes, 2) for folds in repeats)
    parts = [part for folds in repeats for part in (folds.parts() if isinstance(folds, GroupForward) else [folds])]
    sides = [_sides(part, layout, groupings) for part in parts]
    split = {name for side in sides for name in side.split_groupings or ()}
    return FoldFacts(
        splits=len(sizes),
        smallest_test=int(sizes.min()),
        largest_test=int(sizes.max()),
        test_lacks_variety=float(not varied),
        single_group_tests=int(sizes.max()) > 1 and _tests_a_single_group(repeats, layout),
        smallest_train=min(side.smallest_train or 0 for side in sides),
        split_groupings=tuple(name for name in groupings if name in split),
        lead=min((side.lead for side in sides if side.lead is not None), default=None),
        lead_seconds=min((side.lead_seconds for side in sides if side.lead_seconds is not None), default=None),
        kept_apart=tuple(kept_apart(repeats[0], layout, spec)),
        train_lacks_class=bool(classes) and not all(trains_on_every_level(part, layout.y).all() for part in parts),
        rows_on_both_sides=max(side.rows_on_both_sides for side in sides),
    )


def follow_row_order(repeats: Sequence[Folds], layout: Layout) -> bool:
    """Every fold trains only on rows above those that it tests. A lone cut of all rows in two is just a holdout."""
    if len(repeats) == 1 and isinstance(repeats[0], Partition):
        return False
    by_position = Layout(layout.y, time=np.arange(len(layout)))
    return all((_sides(folds, by_position, {}).lead or 0) > 0 for folds in repeats)


def _tests_a_single_group(repeats: Sequence[Folds], layout: Layout) -> bool:
    """Crossed groups join all rows into one unit, which says nothing about the folds."""
    if layout.unit is None or (layout.pair is not None and not layout.unit.any()):
        return False
    return any(_distinct_per_fold(folds, layout.unit).min() == 1 for folds in repeats)


def _distinct_per_fold(folds: Folds, values: Rows, counts: Mask | bool = True) -> Rows:
    tested = (folds.fold_of_row != UNTESTED) & counts
    codes, distinct = pd.factorize(values[tested])
    pairs = pd.unique(folds.fold_of_row[tested] * len(distinct) + codes)
    return np.bincount(pairs // len(distinct), minlength=len(folds))


def _sides(folds: Folds, layout: Layout, groupings: Mapping[str, Rows]) -> FoldFacts:
    """Partitions and origins take time linear in the rows, however many folds there are."""
    if isinstance(folds, Forward):
        return _forward_sides(folds, layout, groupings)
    if isinstance(folds, Partition):
        return _partition_sides(folds, layout, groupings)
    return _listed_sides(folds, layout, groupings)


def _with_lead(facts: FoldFacts, layout: Layout, first_tested: Rows, last_trained: Rows) -> FoldFacts:
    """The arguments hold a time point for each fold."""
    facts = facts.replace(lead=int((first_tested - last_trained).min()))
    if layout.instant is None:
        return facts
    instants = np.append(layout.instants, layout.instants[-1])  # undated rows rank last
    return facts.replace(lead_seconds=float((instants[first_tested] - instants[last_trained]).min()))


def _first_tested(folds: Folds, time: Rows) -> Rows:
    order, edges = folds.by_fold
    return np.minimum.reduceat(time[order], edges[:-1])


def _forward_sides(folds: Forward, layout: Layout, groupings: Mapping[str, Rows]) -> FoldFacts:
    joins = folds.train_from
    split = [
        name for name, codes in groupings.items() if (least_by_code(codes, joins)[codes] <= folds.fold_of_row).any()
    ]
    facts = FoldFacts(
        smallest_train=int((joins == 0).sum()),
        split_groupings=tuple(split),
        rows_on_both_sides=int((joins <= folds.fold_of_row).sum()),
    )
    if (time := layout.time) is None:
        return facts
    latest = np.zeros(len(folds) + 1, dtype=np.intp)
    np.maximum.at(latest, joins, time)
    return _with_lead(facts, layout, _first_tested(folds, time), np.maximum.accumulate(latest)[:-1])


def _partition_sides(folds: Folds, layout: Layout, groupings: Mapping[str, Rows]) -> FoldFacts:
    facts = FoldFacts(
        smallest_train=len(layout) - int(np.diff(folds.by_fold[1]).max()),
        split_groupings=tuple(name for name, codes in groupings.items() if straddles(folds, codes).any()),
    )
    if (time := layout.time) is None:
        return facts
    # Every fold trains on the latest row, but for the one fold that tests it.
    own = folds.fold_of_row[time.argmax()]
    last_trained = np.full(len(folds), time.max())
    if own != UNTESTED:
        last_trained[own] = time[folds.fold_of_row != own].max(initial=0)
    return _with_lead(facts, layout, _first_tested(folds, time), last_trained)


def _listed_sides(folds: Folds, layout: Layout, groupings: Mapping[str, Rows]) -> FoldFacts:
    split: set[str] = set()
    sizes, last_trained, overlap = [], [], 0
    for train, test in folds:
        sizes.append(len(train))
        overlap = max(overlap, int(np.isin(test, train).sum()))
        for name, codes in groupings.items():
            if name not in split and np.isin(codes[test], codes[train]).any():
                split.add(name)
        last_trained.append(0 if layout.time is None else layout.time[train].max(initial=0))
    facts = FoldFacts(smallest_train=min(sizes), split_groupings=tuple(split), rows_on_both_sides=overlap)
    if layout.time is None:
        return facts
    return _with_lead(facts, layout, _first_tested(folds, layout.time), np.array(last_trained))
