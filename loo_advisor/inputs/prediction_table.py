"""A table of predictions as a dataset, with the folds that it tells of and each model's held-out predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.advice.goal import goal_for, goal_of
from loo_advisor.concepts.schemes.given import FOLD_COLUMN
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.record import Task
from loo_advisor.core.words import quoted
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Forward, Partition
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import required
from loo_advisor.evaluate.scoring.assess import COMMONEST_CLASS
from loo_advisor.evaluate.scoring.losses import NAIVE_ERROR
from loo_advisor.evaluate.targets import Outputs
from loo_advisor.inputs.prediction_columns import (
    RUNS_ANSWER,
    RUNS_SETTINGS,
    PredictionReader,
    absent_classes,
    classes_named,
    is_written_by_run,
    model_columns,
    runs_settings,
)
from loo_advisor.inputs.prediction_folds import with_folds
from loo_advisor.inputs.prediction_lines import Lines, lines_of
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.sources import Source
from loo_advisor.inputs.table import TableInput, table_from
from loo_advisor.inputs.values import require_same_order
from loo_advisor.tables.columns import is_named, resolve_column, resolve_columns

_RUNS_BASELINES = ("baseline", "last_value", "seasonal", COMMONEST_CLASS)


@dataclass(frozen=True)
class PredictionTable:
    table: TableInput
    """With one row for each row that was predicted or trained on. Its folds are set where training rows are known."""
    models: dict[str, list[HeldOut]]
    baselines: dict[str, list[HeldOut]]
    """Those that `run` wrote, where the file lacks the rows that they were fitted on."""
    options: Options
    """As given, with the target and the fold column."""
    folds: Sequence[Folds]
    """Of each repeat. Unless they are also `table.given`, only their tested rows are known."""
    assumptions: list[str]


def load_predictions(request: Request, source: Source, values: Mapping[str, Any]) -> PredictionTable:
    """`values` holds predictions that are no columns of the source, by the name of their model."""
    options, is_from_run = source.options, is_written_by_run(source.table.frame)
    entries = options.predicted or (("predicted",) if is_from_run and not values else ())
    if not (entries or values) or not (options.target or is_from_run):
        raise AdvisorError("Name the actual values with --target, and the held-out predictions with --predicted.")
    target = resolve_column(options.target or "actual", source.table.frame.columns)
    columns = model_columns(entries, source.table.frame, target)
    for name, each in values.items():
        if isinstance(each, pd.Series | pd.DataFrame) and isinstance(source.given, pd.DataFrame | pd.Series):
            require_same_order(name, each.index, source.given.index)
    frame, given = _with_values(source.table.frame, target, values)
    columns |= given
    answers = [name for each in columns.values() for name in each]
    answers += [name for name in frame.columns if is_from_run and RUNS_ANSWER.fullmatch(name)]
    source.table.admit(roles=answers)
    source = replace(source, table=replace(source.table, notices=source.table.notices_for(answers)))

    known = np.flatnonzero(frame[target].notna())
    if not len(known):
        raise AdvisorError(f"The target {target!r} is empty in every row.")
    options = _with_runs_settings(options, settings := runs_settings(frame))
    roles = (target, *options.group, *options.time, *options.features, *options.drop, options.by or "", *settings)
    free = [name for name in frame.columns if name not in answers and not is_named(name, roles)]
    lines = lines_of(frame.iloc[known].reset_index(drop=True), free, target, options.cv)

    options = options.replace(target=target, predicted=entries)
    task = options.task or (None if options.metric else _task(frame, target, columns, answers))
    table = _one_line_a_row(request, replace(source, options=options.replace(task=task)), known, lines, answers)
    repeats = lines.by_repeat()
    if table.given and (len(table.given) > 1 or len(repeats) > 1):
        raise AdvisorError("With repeats, give a line for each prediction, and the columns row, repeat and fold.")
    cv = lines.fold_column and f"{FOLD_COLUMN.name}:{lines.fold_column}"
    table = replace(table, design=table.design.replace(options=table.options.replace(cv=cv)))
    naive = [name for name in _RUNS_BASELINES if is_from_run and f"{name}_predicted" in answers]
    folds = table.given
    if not folds:
        table, folds = with_folds(table, [Partition(each) for each, _ in repeats], train_on_the_rest=not naive)
    goal = goal_of(table.design)
    shows_a_forecast = goal.stated or table.given or isinstance(folds[0], Forward) or "last_value" in naive
    if goal.future and table.dataset.profile.entities and not shows_a_forecast:
        table = replace(table, design=table.design.replace(goal=goal_for("group", table.design.data, stated=False)))

    tested = known[lines.fold != UNTESTED]
    answered = frame.iloc[tested].set_axis(source.table.file_rows(tested))
    if labels := table.layout.target.class_labels:
        runs_chances = [name for name in answers if is_from_run and name.startswith("probability_")]
        each_model = [runs_chances] if runs_chances else columns.values()
        table = _with_classes(table, {label for own in each_model for label in absent_classes(answered, own, labels)})
    actual = table.layout.y[lines.row[lines.fold != UNTESTED]]
    reader = PredictionReader(answered, table.layout.target, actual, options.positive)
    if absent := [str(label) for label in reader.target.class_labels if label not in labels]:
        reader.assumptions.append(f"The predictions also name {quoted(absent)}, taken as a class that no row has.")

    def held_out(outputs: Outputs) -> list[HeldOut]:
        if is_from_run and NAIVE_ERROR in answered:
            outputs = outputs | {NAIVE_ERROR: answered[NAIVE_ERROR].to_numpy()}
        by_row = ({method: each[line] for method, each in outputs.items()} for _, line in repeats)
        return [HeldOut(each.scoring_fold, answers) for each, answers in zip(folds, by_row, strict=True)]

    models = {}
    for name, own in columns.items():
        is_runs = is_from_run and len(columns) == 1 and (own == ["predicted"] or own[0].startswith("probability_"))
        models[name] = held_out(reader.written_by_run() if is_runs else reader.outputs(own))
    baselines = {name: held_out(reader.written_by_run(f"{name}_")) for name in naive}
    return PredictionTable(table, models, baselines, options.replace(cv=cv), folds, reader.assumptions)


def _with_classes(table: TableInput, absent: set[Any]) -> TableInput:
    """The table with these classes, which no row has, in their sorted places among the target's."""
    if not absent:
        return table
    layout = table.layout
    classes = np.union1d(required(layout.classes), list(absent))
    return replace(table, layout=replace(layout, y=np.searchsorted(classes, layout.labels), classes=classes))


def _with_runs_settings(options: Options, settings: Mapping[str, str]) -> Options:
    """What the user gives wins."""
    written = Options.parse({RUNS_SETTINGS[column]: value for column, value in settings.items()})
    open_options = [name for name in RUNS_SETTINGS.values() if not getattr(options, name)]
    return options.replace(**{name: getattr(written, name) for name in open_options})


def _task(frame: pd.DataFrame, target: str, columns: Mapping[str, list[str]], answers: list[str]) -> Task | None:
    """What the predictions show of it. The target's own values may be whole numbers either way."""
    has_runs_chances = is_written_by_run(frame) and any(name.startswith("probability_") for name in answers)
    if has_runs_chances or any(len(each) > 1 for each in columns.values()):
        return "classification"
    actual, predicted = frame[target], frame[next(iter(columns.values()))[0]].dropna()
    if actual.dtype.kind not in "iuf" or predicted.dtype.kind != "f" or actual.nunique() <= 2:
        return None
    return None if predicted.between(0, 1).all() or (predicted % 1 == 0).all() else "regression"


def _with_values(
    frame: pd.DataFrame, target: str, values: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The frame with these predictions as columns, and each model's columns.

    Classes are in scikit-learn's order, unless the columns of a frame name them.
    """
    added: dict[str, Any] = {}
    columns = {}
    for name, given in values.items():
        array, labels = np.asarray(given), list(np.sort(frame[target].dropna().unique()))
        if array.shape[:1] != (len(frame),) or array.ndim > 2:
            raise AdvisorError(f"{name} has the shape {array.shape}, and the data has {len(frame):,} rows.")
        array = array.reshape(len(frame), -1)
        headings = [str(each) for each in getattr(given, "columns", ())]
        if set(classes_named(headings, labels)) >= set(range(len(labels))):
            labels = headings
        if array.shape[1] not in (1, len(labels)):
            raise AdvisorError(
                f"{name} has {array.shape[1]:,} columns, and the target has {len(labels):,} values. If the test set "
                "lacks a class, name the columns: pandas.DataFrame(probabilities, columns=model.classes_)."
            )
        columns[name] = [f"{name} {each}" for each in (labels if array.shape[1] > 1 else ["(given)"])]
        added |= dict(zip(columns[name], array.T, strict=True))
    return frame.assign(**added), columns


def _one_line_a_row(request: Request, source: Source, known: Rows, lines: Lines, answers: list[str]) -> TableInput:
    """The table without the predictions. Nothing is taken for an input unless it was named as one."""
    options, frame = source.options, source.table.frame
    later_lines = np.delete(known, np.unique(lines.row, return_index=True)[1])
    rows = np.delete(np.arange(len(frame)), later_lines)
    spent = {*answers, lines.fold_column, lines.repeat_column, lines.row_column} - {options.by, *options.group}
    positions = frame["row"].to_numpy()[rows] if is_written_by_run(frame) else source.table.file_rows(rows)
    frame = frame.iloc[rows][[name for name in frame.columns if name not in spent]].reset_index(drop=True)
    features = resolve_columns(options.features, frame.columns)
    others = tuple(name for name in frame.columns if name not in features and name != options.target)
    options = options.replace(cv=None, features=tuple(features), drop=others)
    labels = None if source.given_target is None else source.given_target.iloc[rows]
    table = replace(source.table, frame=frame, positions=positions)
    return table_from(request, replace(source, table=table, options=options, given_target=labels))
