"""The plan that the folds of a table of predictions tell of: a backtest, or each fold trained on the others."""

from dataclasses import replace

import numpy as np
import pandas as pd

from loo_advisor.advice.goal import goal_for
from loo_advisor.concepts.schemes.given import FOLD_COLUMN
from loo_advisor.concepts.schemes.groups import LeaveOneGroupOut
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Forward
from loo_advisor.evaluate.folds.inspection import inspect_folds
from loo_advisor.evaluate.folds.tallies import straddles
from loo_advisor.evaluate.layout import Layout
from loo_advisor.inputs.audit import audit_of
from loo_advisor.inputs.table import TableInput


def with_folds(table: TableInput, folds: list[Folds], *, train_on_the_rest: bool) -> tuple[TableInput, list[Folds]]:
    """The table with these folds as its plan, audited if their training rows are known; and the folds as scored."""
    design, layout, unit = table.design, table.layout, table.dataset.profile.unit
    plan = design.plan.replace(scheme=FOLD_COLUMN.name, assigned=True, repeats=len(folds), k=len(folds[0]))
    design = design.replace(plan=plan)
    if origins := _as_backtest(table, folds[0]) if len(folds) == 1 else None:
        unseen = table.options.unseen
        design = design.replace(goal=goal_for(unseen or "future", design.data, stated=bool(unseen)))
        return replace(table, design=design, given=[origins] if len(origins.train(0)) else None), [origins]
    if not (train_on_the_rest and all(len(each.train(0)) for each in folds)):
        return replace(table, design=design), folds
    facts = inspect_folds(folds, layout, table.dataset.groupings, design.spec)
    if unit and len(folds[0]) == unit.count and unit.column not in (facts.split_groupings or ()):
        plan = plan.replace(scheme=LeaveOneGroupOut.name)
    design = design.replace(plan=plan, folds=facts, audit=audit_of(folds[0], table.dataset, layout, design))
    return replace(table, design=design, given=folds), folds


def _as_backtest(table: TableInput, folds: Folds) -> Forward | None:
    """Folds that test one period after another, each trained on all that came before. Whole groups are no periods."""
    layout, unseen, (order, edges) = table.layout, table.options.unseen, folds.by_fold
    if not table.dataset.profile.calendar or len(folds) < 2 or unseen not in (None, "future", "group-future"):
        return None
    if unseen is None and table.dataset.profile.entities and not straddles(folds, layout.groups).any():
        return None
    first, last = (each.reduceat(layout.ranks[order], edges[:-1]) for each in (np.minimum, np.maximum))
    by_time = np.argsort(first, kind="stable")
    starts_anew = np.append(True, first[by_time][1:] > np.maximum.accumulate(last[by_time])[:-1])
    if unseen != "group-future" and not starts_anew.all() and _forecasts_again(layout, folds, first, last):
        starts_anew[:] = True
    # For new groups in the future, several folds share a period.
    if not (starts_anew[1:].any() if unseen == "group-future" else starts_anew.all()):
        return None
    origin = np.append((np.cumsum(starts_anew) - 1)[np.argsort(by_time)], UNTESTED)
    return Forward(origin[folds.fold_of_row], layout.ranks, first[by_time][starts_anew] - table.design.spec.gap)


def _forecasts_again(layout: Layout, folds: Folds, first: Rows, last: Rows) -> bool:
    """Whether folds are unbroken periods with starts of their own, which overlap only by testing the same values."""
    lines = pd.DataFrame({"time": layout.ranks, "fold": folds.fold_of_row, "y": layout.y})
    lines = lines[lines.fold != UNTESTED]
    are_periods = len(set(first)) == len(first) and (lines.groupby("fold").time.nunique() == last - first + 1).all()
    folds_of_a_value = lines.groupby(["time", "y"]).fold.transform("nunique")
    return bool(are_periods and (folds_of_a_value == lines.groupby("time").fold.transform("nunique")).all())
