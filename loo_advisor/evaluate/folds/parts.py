"""One division of the rows into training, validation and test parts, which keeps the goal's axes apart."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from loo_advisor.core.goal import Axes, AxisName
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.folds.dealing import cut, deal
from loo_advisor.evaluate.folds.drawer import Random
from loo_advisor.evaluate.folds.drawing.spatial import regions
from loo_advisor.evaluate.folds.neighbours import distance_along, distance_to_nearest
from loo_advisor.evaluate.layout import Layout, required

UNUSED = -1
REGIONS = 20
"""Each then holds about 5% of the rows, which is how closely the shares are met."""
DRAWS = 10
"""Tries at keeping every class in every part, where rows are left out after the deal."""


def draw_parts(shares: Sequence[float], axes: Axes, spec: SchemeSpec, layout: Layout) -> Rows:
    """Each row's part, from 0 for training. Where several axes or members put it in different parts, it is UNUSED."""
    random, wanted = Random(spec.seed), np.array(shares, dtype=float)
    if len(axes) > 1 or "pair" in axes:  # a row is kept only if two divisions agree, which squares the shares
        wanted = np.sqrt(wanted)
    wanted /= wanted.sum()
    if not axes:
        strata = layout.target.strata(len(wanted))
        return deal(np.arange(len(layout)), wanted, strata, random, are_classes=layout.target.n_classes > 0)
    draws = []
    for _ in range(DRAWS if len(axes) > 1 or axes & {"pair", "space"} else 1):
        first, *others = (part for axis in sorted(axes) for part in _DIVIDERS[axis](wanted, spec, layout, random))
        part = np.where(np.all([first == other for other in others], axis=0), first, UNUSED)
        absent = absent_classes(part, len(wanted), layout)
        if not absent.any():
            return part
        draws.append(((absent.all(axis=1).sum(), absent[0].sum(), absent.sum()), part))
    return min(draws, key=lambda draw: draw[0])[1]


def absent_classes(part: Rows, parts: int, layout: Layout) -> Mask:
    """By part and class code, whether the part has no such row."""
    absent, used = np.ones((parts, layout.class_codes.max() + 1), dtype=bool), part != UNUSED
    absent[part[used], layout.class_codes[used]] = False
    return absent


def _purged(part: Rows, is_near: Callable[[Rows, Rows], Mask]) -> Rows:
    """Without the rows that lie near a later part, since a model is judged on that after learning from them."""
    for number in range(part.max(), 0, -1):
        earlier, later = np.flatnonzero((part >= 0) & (part < number)), np.flatnonzero(part == number)
        if len(later):
            part[earlier[is_near(later, earlier)]] = UNUSED
    return part


def _by_entity(shares: Floats, spec: SchemeSpec, layout: Layout, random: Random) -> Iterator[Rows]:
    yield deal(layout.groups, shares, layout.class_codes, random)


def _by_order(shares: Floats, spec: SchemeSpec, layout: Layout, random: Random) -> Iterator[Rows]:
    order, (place, gap) = layout.order, layout.order_and_gap(spec)
    part_of_step = cut(np.bincount(order)[: layout.points or None], shares)
    part = np.append(part_of_step, UNUSED)[order]  # undated rows rank last
    yield _purged(part, lambda later, earlier: distance_along(place[later], place[earlier]) <= gap)


def _by_region(shares: Floats, spec: SchemeSpec, layout: Layout, random: Random) -> Iterator[Rows]:
    positions, placed = required(layout.positions), layout.placed
    part = np.full(len(layout), UNUSED)
    part[placed] = deal(regions(positions[placed], REGIONS, random), shares, layout.class_codes[placed], random)
    yield _purged(part, lambda later, earlier: distance_to_nearest(positions[later], positions[earlier]) <= spec.buffer)


def _by_member(shares: Floats, spec: SchemeSpec, layout: Layout, random: Random) -> Iterator[Rows]:
    members = required(layout.pair)
    side = np.zeros(members.max() + 1, dtype=np.intp)
    side[members[:, 1]] = 1
    yield from deal(members.ravel(), shares, side[members.ravel()], random).reshape(members.shape).T


_DIVIDERS: dict[AxisName, Callable[[Floats, SchemeSpec, Layout, Random], Iterator[Rows]]] = {
    "entity": _by_entity,
    "time": _by_order,
    "block": _by_order,
    "space": _by_region,
    "pair": _by_member,
}
