"""What scoring needs to know about an evaluation: its independent units, and what limits its intervals."""

from collections.abc import Sequence

import numpy as np

from loo_advisor.advice.folds import plan_leaks
from loo_advisor.advice.goal import goal_of
from loo_advisor.concepts.schemes.groups import tilts_by_group
from loo_advisor.core.design import Design
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout, required
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.units import Units
from loo_advisor.inputs.audit import leaking_rows
from loo_advisor.inputs.table import TableInput


def experiment_of(table: TableInput, design: Design, folds: Sequence[Folds], *, forced: bool = False) -> Experiment:
    """`design` is the one that these folds were drawn for."""
    return Experiment(
        table.layout,
        folds,
        _units(design, table.layout, folds),
        weight=(table.options.weight or "row") if table.dataset.profile.entities else None,
        forced=forced,
        biased="leaving out groups of one class biases the score" if tilts_by_group(design) else None,
    )


def _units(design: Design, layout: Layout, folds: Sequence[Folds]) -> Units:
    """Folds that leak are no backtest and hold no regions, whatever the goal."""
    goal, is_sound = goal_of(design), not (folds and plan_leaks(design))
    if "pair" in goal.axes:
        first, second = required(layout.pair).T
        return Units.pairs(first, second) if np.isin(first, second).any() else Units.crossed(first, second)
    if goal.future and is_sound:
        return Units.series(layout.ranks, layout.unit if goal.new_groups else None)
    if goal.axes & {"space", "block"} and is_sound and folds:
        codes = np.maximum(folds[0].fold_of_row, 0)
        return Units.regions(codes) if "space" in goal.axes else Units.blocks(codes)
    return Units.groups(layout.groups) if goal.unit else Units.rows()


def without_leaking_rows(table: TableInput, design: Design, repeats: Sequence[HeldOut]) -> dict[str, Sequence[HeldOut]]:
    masks = (~leaking_rows(folds, table.dataset, table.layout, design) for folds in table.given or ())
    clean = [held_out.only(mask) for held_out, mask in zip(repeats, masks, strict=True)]
    return {"without_leaks": clean} if 1 < len(clean[0].rows) < len(repeats[0].rows) else {}
