"""How close folds let training rows come to tested ones: on the map, in order, or through a member of a pair."""

from collections.abc import Iterator

import numpy as np

from loo_advisor.core.goal import AxisName
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.arrays import Floats, Rows, evenly
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.layout import Layout

MOST_FOLDS = 25
MOST_TESTED_ROWS = 200
"""With `MOST_FOLDS`: a share of neighbours is judged on this sample."""
MOST_NEIGHBOURS_TRAINED = 0.4
"""Shuffled folds train on the neighbour of half of their test rows or more; regions and blocks, only at the edges."""


def distance_to_nearest(sources: Floats, points: Floats, limit: float = np.inf) -> Floats:
    """From each point to the nearest source; infinite beyond `limit`."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(sources).query(points, distance_upper_bound=np.nextafter(limit, np.inf) + 1e-9)[0])


def distance_along(sources: Floats, points: Floats) -> Floats:
    """The same on a line."""
    stops = np.concatenate([[-np.inf], np.sort(sources), [np.inf]])
    after = np.searchsorted(stops, points).clip(1, len(stops) - 1)
    return np.asarray(np.minimum(stops[after] - points, points - stops[after - 1]))


def kept_apart(folds: Folds, layout: Layout, spec: SchemeSpec) -> Iterator[AxisName]:
    """The axes, of those that the layout has, along which these folds keep neighbours on one side."""
    if layout.positions is not None and _keeps_places_apart(folds, layout.positions, layout.placed):
        yield "space"
    if layout.ordered and _keeps_stretches_apart(folds, layout, spec):
        yield "block"
    if (pair := layout.pair) is not None and not any(np.isin(pair[test], pair[train]).any() for train, test in folds):
        yield "pair"


def _some_splits(folds: Folds) -> Iterator[tuple[Rows, Rows]]:
    return ((folds.train(fold), folds.test(fold)) for fold in evenly(np.arange(len(folds)), MOST_FOLDS))


def _keeps_places_apart(folds: Folds, positions: Floats, placed: Rows) -> bool:
    from scipy.spatial import KDTree

    if len(placed) < 2:
        return True
    has_place = np.zeros(len(positions), dtype=bool)
    has_place[placed] = True
    tree, trained = KDTree(positions[placed], balanced_tree=False), []
    for train, test in _some_splits(folds):
        if len(tested := test[has_place[test]]):
            tested = evenly(tested, MOST_TESTED_ROWS)
            first, second = placed[tree.query(positions[tested], k=2)[1]].T
            trained += np.isin(np.where(first == tested, second, first), train).tolist()
    return sum(trained) <= MOST_NEIGHBOURS_TRAINED * len(trained)


def _keeps_stretches_apart(folds: Folds, layout: Layout, spec: SchemeSpec) -> bool:
    place, gap = layout.order_and_gap(spec)
    step, adjacent, tested = layout.order.astype(float), 0, 0
    for train, test in _some_splits(folds):
        if (distance_along(place[train], place[test]) <= gap).any():
            return False
        adjacent += int((distance_along(step[train], step[test]) <= 1).sum())
        tested += len(test)
    return adjacent <= MOST_NEIGHBOURS_TRAINED * tested
