"""Held-out predictions as a table, with all that `score` needs to give the same figures."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.folds.base import UNTESTED, Partition
from loo_advisor.evaluate.scoring.aggregation import Repeats
from loo_advisor.evaluate.scoring.assess import baselines_of
from loo_advisor.evaluate.scoring.baselines import naive_errors
from loo_advisor.evaluate.scoring.losses import NAIVE_ERROR
from loo_advisor.evaluate.targets import Outputs, Target
from loo_advisor.inputs.prediction_columns import RUNS_SETTINGS
from loo_advisor.outputs.row_keys import label_column, name_beside, with_row_keys
from loo_advisor.stages.experiment import experiment_of
from loo_advisor.stages.running import FinishedRun
from loo_advisor.tables.columns import resolve_column


def prediction_table(run: FinishedRun) -> pd.DataFrame:
    """A line for each held-out prediction, by repeat and then by row."""
    layout, measures = run.table.layout, run.schedule.main.prepared.metrics.measures
    threshold = next((each.threshold for each in measures if each.threshold), None)
    scaled = any(each.metric.loss == "absolute_scaled_error" for each in measures)
    baselines = _baselines(run)
    parts, first_split = [], 0
    for repeat, (folds, held_out) in enumerate(zip(run.folds, run.repeats, strict=True)):
        rows = held_out.rows
        outputs = threshold.applied(held_out.outputs) if threshold else held_out.outputs
        answers = {"actual": layout.labels[rows]} | _answers(outputs, rows, layout.target)
        for name, repeats in baselines.items():
            own = repeats[repeat].outputs
            own = own if name == "baseline" else {"predict": own["predict"]}  # the others have no probabilities
            answers |= _answers(own, rows, layout.target, f"{name}_")
        if scaled:
            answers[NAIVE_ERROR] = naive_errors(layout, rows)
        place = {"repeat": np.full(len(rows), repeat), "split": first_split + folds.fold_of_row[rows]}
        place |= _unnamed_unit(run, rows)
        answers |= _settings(run, {"row", *place, *answers})
        parts.append(with_row_keys(run.table, rows, place, answers, _scored_by(run)))
        first_split += len(folds)
    return pd.concat(parts, ignore_index=True)


def _settings(run: FinishedRun, ours: Collection[str]) -> dict[str, str]:
    """What `score` would otherwise guess from the tested rows, and might guess differently."""
    profile, goal = run.table.dataset.profile, run.outcome.goal
    groups = [label_column(run.table, each) for each in profile.entities[:1]]
    roles = {
        "group": profile.pair.columns if profile.pair and "pair" in goal.axes else groups,
        "time": profile.calendar.columns if profile.calendar else (),
        "coordinates": _coordinates(run),
    }
    values = {role: ",".join(name_beside(name, ours) for name in names) for role, names in roles.items()}
    if "unit" in ours and "pair" not in goal.axes:
        values["group"] = "unit"
    if run.outcome.scored_with_leak and not _shows_training_rows(run) and not goal.new_groups:
        values["unseen"] = "row"  # the split was no backtest, and `score` could not find that out
    elif goal.axes or goal.stated:
        values["unseen"] = "group" if goal.axes == {"copies"} else goal.unseen
    values["positive"] = run.outcome.positive or ""
    return {column: values[option] for column, option in RUNS_SETTINGS.items() if values.get(option)}


def _scored_by(run: FinishedRun) -> list[str]:
    """The columns beside the group and the time that the scores rest on."""
    dataset, options = run.table.dataset, run.table.options
    named = [resolve_column(name, dataset.frame.columns) for name in (options.sample_weight, options.by) if name]
    return [*_coordinates(run), *named]


def _coordinates(run: FinishedRun) -> tuple[str, ...]:
    space = run.table.dataset.profile.space
    return space.columns if space and "space" in run.outcome.goal.axes else ()


def _unnamed_unit(run: FinishedRun, rows: Rows) -> dict[str, Rows]:
    """A number for what was held out whole, where no one column names it: a set of copies, or a composite key."""
    unit = run.outcome.goal.unit
    return {"unit": run.table.layout.groups[rows]} if unit and unit.column not in run.table.dataset.frame else {}


def _answers(outputs: Outputs, rows: Rows, target: Target, prefix: str = "") -> dict[str, Any]:
    answers = {"predicted": target.decoded(outputs["predict"][rows])}
    if "predict_proba" in outputs:
        chances = zip(target.class_labels, outputs["predict_proba"][rows].T, strict=True)
        answers |= {f"probability_{label}": column for label, column in chances}
    elif "decision_function" in outputs:
        answers["margin"] = outputs["decision_function"][rows]
    return {prefix + name: column for name, column in answers.items()}


def _shows_training_rows(run: FinishedRun) -> bool:
    return all(isinstance(each, Partition) and UNTESTED not in each.fold_of_row for each in run.folds)


def _baselines(run: FinishedRun) -> Mapping[str, Repeats]:
    """Empty where the table itself shows what each fold trained on."""
    if _shows_training_rows(run):
        return {}
    return baselines_of(experiment_of(run.table, run.outcome.design, run.folds), run.repeats)
