"""The held-out predictions of a run's first repeat, reduced to what a figure can show."""

import numpy as np

from loo_advisor.evaluate.arrays import Rows
from loo_advisor.render.html.exhibits import Calibration, Confusion, Mark, PredictionFigures, Roc, Scatter
from loo_advisor.stages.assessed import Assessed

MOST_POINTS = 2_000
"""More would cover each other, and each costs 100 bytes."""
GRID = 80
MOST_CLASSES = 8
"""Columns of counts that fit beside their labels on half a page."""
ROC_STEPS = 80
MOST_BINS = 10
ROWS_PER_BIN = 15
"""With fewer, an observed share has a standard error of over 0.13."""
EVENTS_PER_BIN = 5
"""On average. With a rare outcome, more bins would mostly show zeros."""


def scatter(run: Assessed) -> Scatter:
    layout, held_out = run.table.layout, run.repeats[0]
    actual, predicted = layout.y[held_out.rows], held_out.outputs["predict"][held_out.rows]
    mark = _influential_row(run)
    marked = [float(v) for row in (*run.outcome.breakdown.worst_rows, mark) if row for v in (row.actual, row.predicted)]
    values = np.concatenate([actual, predicted, marked])
    low, high = float(values.min()), float(values.max())
    margin = max(0.05 * (high - low), 1e-9 * abs(high)) or 1.0
    limits = low - margin, high + margin
    if len(actual) <= MOST_POINTS:
        return Scatter(len(actual), limits, list(zip(actual.tolist(), predicted.tolist(), strict=True)), [], mark)
    density = np.histogram2d(predicted, actual, GRID, [limits, limits])[0]
    return Scatter(len(actual), limits, [], density.astype(int).tolist(), mark)


def _influential_row(run: Assessed) -> Mark | None:
    for unit in run.outcome.report.design.influence or ():
        if unit.row is not None:
            row = int(np.flatnonzero(run.table.dataset.file_rows == unit.row)[-1])  # a test file's rows come last
            held_out = next(each for each in run.repeats if row in each.rows)
            return Mark(unit.row, float(run.table.layout.y[row]), float(held_out.outputs["predict"][row]))
    return None


def _class_names(run: Assessed) -> list[str]:
    return [str(label) for label in run.table.layout.target.class_labels]


def confusion(run: Assessed) -> Confusion:
    layout, held_out = run.table.layout, run.repeats[0]
    names = _class_names(run)
    total = len(names)
    size = min(total, MOST_CLASSES)
    merged = total - size + 1 if total > size else 0
    own = np.sort(np.argsort(-np.bincount(layout.y, minlength=total), kind="stable")[: total - merged])
    place = np.full(total, size - 1)
    place[own] = np.arange(len(own))
    cells = place[layout.y[held_out.rows]] * size + place[_predicted(run)[held_out.rows]]
    counts = np.bincount(cells, minlength=size * size).reshape(size, size)
    shown = [names[code] for code in own] + (["all others"] if merged else [])
    return Confusion(shown, counts.tolist(), merged)


def calibration(run: Assessed) -> Calibration | None:
    layout, held_out, positive = run.table.layout, run.repeats[0], run.outcome.positive
    if "predict_proba" not in held_out.outputs:
        return None
    rows, chances = held_out.rows, held_out.outputs["predict_proba"]
    about = chances.argmax(axis=1)[rows] if positive is None else _class_names(run).index(positive)
    said, happened = chances[rows, about], layout.y[rows] == about
    # Bins by quantile, never by rank: equal probabilities must share a bin, or the order of the rows would show.
    events = int(min(happened.sum(), (~happened).sum())) if positive else len(rows)
    bins = int(np.clip(min(len(rows) // ROWS_PER_BIN, events // EVENTS_PER_BIN), 2, MOST_BINS))
    edges = np.quantile(said, np.arange(1, bins) / bins)
    place = np.unique(np.searchsorted(edges, said), return_inverse=True)[1]
    sizes = np.bincount(place)
    predicted, observed = ((np.bincount(place, values) / sizes).tolist() for values in (said, happened))
    return Calibration(positive, predicted, observed, sizes.tolist())


def roc(run: Assessed) -> Roc | None:
    layout, held_out, positive = run.table.layout, run.repeats[0], run.outcome.positive
    if positive is None or "predict_proba" not in held_out.outputs:
        return None
    about = _class_names(run).index(positive)
    said, is_event = held_out.outputs["predict_proba"][held_out.rows, about], layout.y[held_out.rows] == about
    if is_event.all() or not is_event.any():
        return None
    # Thresholds at the quantiles of each class keep the curve's shape, however rare either is.
    levels = np.linspace(0, 1, ROC_STEPS)
    cuts = np.unique([*(np.quantile(said[side], levels, method="lower") for side in (is_event, ~is_event))])[::-1]
    called = _predicted(run)[held_out.rows] == about
    false_alarms, hits = (
        [0.0, *(1 - np.searchsorted(np.sort(said[side]), cuts) / side.sum()).tolist()] for side in (~is_event, is_event)
    )
    point = float(called[~is_event].mean()), float(called[is_event].mean())
    return Roc(positive, int(is_event.sum()), len(said), false_alarms, hits, point)


def _predicted(run: Assessed) -> Rows:
    """The classes of the first repeat, at the stated threshold if there is one."""
    outputs, outcome = run.repeats[0].outputs, run.outcome
    if outcome.threshold is None:
        return outputs["predict"]
    about = _class_names(run).index(str(outcome.positive))
    return np.where(outputs["predict_proba"][:, about] >= outcome.threshold, about, 1 - about)


def prediction_figures(run: Assessed) -> PredictionFigures:
    if run.table.layout.target.class_labels:
        return PredictionFigures(None, confusion(run), calibration(run), roc(run))
    return PredictionFigures(scatter(run), None, None, None)
