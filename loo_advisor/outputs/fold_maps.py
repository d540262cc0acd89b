"""Real folds reduced to fold maps: a few folds across a sample of rows, each cell exactly what happens to that row."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from loo_advisor.advice.folds import infeasible
from loo_advisor.concepts.axes import leaks
from loo_advisor.concepts.schemes import SCHEMES
from loo_advisor.concepts.schemes.spatial import SpatialBlocks
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.profile import DUPLICATE_SETS
from loo_advisor.core.report import Verdict
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.core.words import short_name
from loo_advisor.evaluate.arrays import Mask, Rows, evenly
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, GroupForward
from loo_advisor.evaluate.folds.neighbours import distance_along, distance_to_nearest, kept_apart
from loo_advisor.evaluate.folds.tallies import straddles
from loo_advisor.inputs.rows import row_names
from loo_advisor.inputs.table import TableInput
from loo_advisor.render.html.exhibits import FoldMap, FoldMaps, NoMap, RowAxis, Side, Strip

if TYPE_CHECKING:
    from loo_advisor.stages.assessed import Assessed

MOST_ROWS = 80
"""Each then gets over four pixels, so a single tested row can be seen."""
REGION = "region"
MOST_FOLDS = 10
MOST_GROUPS = 10
MOST_GROUPS_OVER_TIME = 4
"""Where time matters too, each group needs enough rows to show the origins."""
MOST_DRAWING_STEPS = 10**9
"""scikit-learn passes over all rows for each fold that it draws; this many steps take a few seconds."""


def checked_maps(table: TableInput, verdict: Verdict) -> FoldMaps:
    return _maps(table, verdict, _planned(table, verdict.design), _other_recommended(table, verdict))


def run_maps(run: "Assessed") -> FoldMaps:
    table, outcome, verdict, folds = run.table, run.outcome, run.outcome.report, run.folds
    if outcome.ran_the_plan:
        own = folds[0] if folds else NoMap("The table does not show which rows the model was trained on.")
        advised = _other_recommended(table, verdict) if outcome.scheme.fits or verdict.leaks else None
        return _maps(table, verdict, own, advised, len(folds))
    plan: Folds | NoMap | None = run.leaking_folds
    if plan is None and (verdict.design.plan.stated or verdict.leaks):
        plan = _planned(table, verdict.design)
    return _maps(table, verdict, plan, folds[0], len(folds))


def _planned(table: TableInput, design: Design) -> Folds | NoMap:
    if table.given:
        return table.given[0]
    if reason := infeasible(design):
        return NoMap(f"These folds cannot be drawn. {reason}")
    return _first_repeat(table, design.spec)


def _other_recommended(table: TableInput, verdict: Verdict) -> Folds | NoMap | None:
    """None where the recommendation is the plan."""
    if not (recommended := verdict.recommended):
        return NoMap(f"No scheme is sound here. {verdict.refusal}")
    is_the_plan = not table.given and recommended.spec == verdict.design.spec
    return None if is_the_plan else _first_repeat(table, recommended.spec)


def _first_repeat(table: TableInput, spec: SchemeSpec) -> Folds | NoMap:
    if not SCHEMES[spec.name].forward and (spec.k or 1) * len(table.layout) > MOST_DRAWING_STEPS:
        return NoMap(f"{spec.k:,} folds are too many to draw.")
    return table.draw(replace(spec, repeats=1))[0]


def _maps(
    table: TableInput, verdict: Verdict, plan: Folds | NoMap | None, recommended: Folds | NoMap | None, repeats: int = 1
) -> FoldMaps:
    mapper = _Mapper(table, verdict, plan if isinstance(plan, Folds) else None)
    left, right = (mapper.map(each) if isinstance(each, Folds) else each for each in (plan, recommended))
    advice, own = verdict.recommendation, table.given or ()
    repeats = max(repeats, verdict.design.plan.repeats, advice.repeats if advice and right else 1, len(own))
    return FoldMaps(mapper.axis(), left, right, repeated=repeats > 1)


class _Mapper:
    def __init__(self, table: TableInput, verdict: Verdict, plan: Folds | None) -> None:
        design, goal = verdict.design, verdict.goal
        self.table = table
        self.kept_whole = {
            name: codes
            for name, codes in table.dataset.groupings.items()
            if leaks(design, FoldFacts(split_groupings=(name,)), goal)
        }
        self.goal, self.spec, layout = goal, design.spec, table.layout
        self.time = layout.time if goal.axes & {"time", "block"} else None
        if layout.pair is not None and "pair" in goal.axes and design.data and design.data.pair:
            first = design.data.pair.columns[0]
            self.kept_whole = {first: table.dataset.groupings[first]}
        if "space" in goal.axes:
            regions = table.draw(replace(design.spec, name=SpatialBlocks.name, k=MOST_GROUPS))[0]
            self.kept_whole = {REGION: regions.fold_of_row + 1}
        # Order by the grouping that the plan splits, or the leak might not be seen.
        split = [name for name, codes in self.kept_whole.items() if plan and straddles(plan, codes).any()]
        self.grouping = next(iter([*split, *self.kept_whole]), None)
        self.rows = self._sample(plan)

    def _sample(self, plan: Folds | None) -> Rows:
        order = np.arange(len(self.table.layout)) if self.time is None else np.argsort(self.time, kind="stable")
        if self.grouping is None:
            return evenly(order, MOST_ROWS)
        codes = self.kept_whole[self.grouping]
        sizes = np.bincount(codes)
        interest = (sizes > 1).astype(np.intp) + (straddles(plan, codes) if plan else 0)
        most = MOST_GROUPS if self.time is None else MOST_GROUPS_OVER_TIME
        groups = np.empty(0, dtype=np.intp)
        for level in (2, 1, 0):
            groups = np.append(groups, evenly(np.flatnonzero(interest == level), most - len(groups)))
        ordered = codes[order]
        return np.concatenate([evenly(order[ordered == group], MOST_ROWS // len(groups)) for group in np.sort(groups)])

    def axis(self) -> RowAxis:
        profile, names, rows = self.table.dataset.profile, row_names(self.table.dataset), self.rows
        time = short_name(", ".join(profile.time.columns)) if profile.time and self.time is not None else None
        if self.grouping is None:
            places = sorted({int(share * len(rows)) for share in (0.14, 0.5, 0.86)})
            ticks = {at + 0.5: names.time(rows[at]) if time else f"row {names.position[rows[at]]}" for at in places}
            return RowAxis(len(rows), f"ordered by {time}" if time else "in the order given", ticks, [])
        borders = np.flatnonzero(np.diff(self.kept_whole[self.grouping][rows])) + 1
        ticks = {}
        if profile.entities and self.grouping == profile.entities[0].column:
            spans = zip([0, *borders], [*borders, len(rows)], strict=True)
            ticks = {(start + stop) / 2: names.group(rows[start]) for start, stop in spans}
        grouping = "set of duplicates" if self.grouping == DUPLICATE_SETS else short_name(self.grouping)
        order = f"in a block for each {grouping}" + (f", ordered by {time} within it" if time else "")
        return RowAxis(len(rows), order, ticks, borders.tolist())

    def map(self, folds: Folds) -> FoldMap:
        count = int(folds.fold_of_row.max()) + 1
        shown = list(range(min(count, MOST_FOLDS)))
        if count > MOST_FOLDS:  # those that test the rows drawn, from left to right
            testing = [fold for fold in dict.fromkeys(folds.fold_of_row[self.rows].tolist()) if fold != UNTESTED]
            shown = evenly(np.array(testing), MOST_FOLDS).tolist() or shown
        if isinstance(folds, GroupForward):  # by origin, so that the window is seen to grow
            shown.sort()
        layout = self.table.layout
        reach = layout.order_and_gap(self.spec)[1]
        if "block" in self.goal.axes and "block" not in kept_apart(folds, layout, self.spec):
            reach = max(reach, 1)
        return FoldMap([self._strip(folds, fold, reach) for fold in shown], count)

    def _too_close(self, tested: Mask, reach: float) -> Mask:
        """The rows that a fold which tests these must not train on."""
        layout, axes = self.table.layout, self.goal.axes
        close = np.zeros(len(tested), dtype=bool)
        if layout.positions is not None and "space" in axes:
            placed = ~np.isnan(layout.positions.sum(axis=1))
            buffer = self.table.buffer
            distances = distance_to_nearest(layout.positions[tested & placed], layout.positions[placed], buffer)
            close[placed] = distances <= buffer
            return close
        for codes in self.kept_whole.values():
            close |= np.isin(codes, codes[tested], kind="table")
        if layout.pair is not None and "pair" in axes:
            close |= np.isin(layout.pair, layout.pair[tested]).any(axis=1)
        place = layout.order_and_gap(self.spec)[0]
        if "time" in axes:
            close |= place >= place[tested].min() - reach
        if "block" in axes:
            close |= distance_along(place[tested], place) <= reach
        return close

    def _strip(self, folds: Folds, fold: int, reach: float) -> Strip:
        tested, trains = folds.fold_of_row == fold, np.zeros(len(folds.fold_of_row), dtype=bool)
        trains[folds.train(fold)] = True
        leaking, rows = trains & (tested | self._too_close(tested, reach)), self.rows
        sides = np.select([leaking[rows], tested[rows], trains[rows]], [Side.LEAKS, Side.TESTED, Side.TRAINS])
        return Strip(fold, [Side(side) for side in sides], int(leaking.sum()))
