"""The sound schemes for a design, the best first, and the cheaper ones to fall back on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from loo_advisor.advice.goal import Goal
from loo_advisor.advice.units import FEWEST_ORIGINS
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Grouping, Profile
from loo_advisor.core.schemes import INNER_FOLDS, SCHEMES, most_origins

# The cut-offs are judgement, informed by simulation; docs/choosing.md explains them.
FOLDS, FEWER_FOLDS, FEWER_INNER_FOLDS, REPEATS = 10, 5, 3, 5
LOO_ROWS = 50
UNSTABLE_LOO_ROWS = 20
WIDE_ROWS_PER_INPUT = 5
TRIMMED_ROWS = 100
REPEATED_ROWS = 1_000
TEN_FOLD_ROWS = 100_000
LOGO_GROUPS = 30
REPEATED_GROUPS = 200


@dataclass(frozen=True)
class Choice:
    scheme: str
    reason: str
    k: int | None = None
    repeats: int = 1
    inner_folds: int = INNER_FOLDS


def sound_choices(design: Design, data: Profile, goal: Goal) -> Iterator[Choice]:
    """Each keeps the unseen unit apart. Later ones have larger test folds, for a metric that needs them."""
    if goal.future and data.time:
        yield from _origins(design, data.time.points, goal)
    elif goal.unit:
        yield from _groups(design, data, goal, goal.unit)
    elif data.task == "classification":
        yield _stratified(data)
    else:
        yield from _rows(design, data)


def _row_folds(rows: int) -> tuple[int, int]:
    return (FOLDS if rows <= TEN_FOLD_ROWS else FEWER_FOLDS), (REPEATS if rows <= REPEATED_ROWS else 1)


def _rows(design: Design, data: Profile) -> Iterator[Choice]:
    unstable = any(model.unstable for model in design.plan.models) and data.rows >= UNSTABLE_LOO_ROWS
    if data.rows <= LOO_ROWS and not unstable:
        yield Choice("loo", "The rows are independent and few, so each fit should keep as many as it can.")
    elif data.rows > LOO_ROWS and (data.width or 0) * WIDE_ROWS_PER_INPUT >= data.rows:
        yield Choice("loo", "With so many inputs for the rows, leaving out a tenth would make the model worse.")
    folds, repeats = _row_folds(data.rows)
    reason = "The rows are independent, and k-fold is as accurate as leave-one-out for far fewer fits."
    if unstable and data.rows <= LOO_ROWS:
        reason = "This model is unstable, so repeated folds give a steadier score than leave-one-out."
    for k in range(min(folds, data.rows // 2), 1, -1):
        yield Choice("kfold", reason, k, repeats)


def _stratified(data: Profile) -> Choice:
    folds, repeats = _row_folds(data.rows)
    k = max(2, min(folds, *data.class_counts, data.rows // 2))
    if data.rows < TRIMMED_ROWS:
        reason = "With few rows, training folds need identical class counts, or the held-out class is penalised."
        return Choice("trimmed-stratified-kfold", reason, k, repeats)
    return Choice("stratified-kfold", "The rows are independent, and every fold should hold every class.", k, repeats)


def labels_by_group(data: Profile, unit: Grouping) -> bool:
    """Most groups hold one class. Leaving one out then tilts the training classes against every row that it tests."""
    return bool(data.class_counts) and 2 * unit.constant_target > unit.count


def tilts_by_group(design: Design) -> bool:
    data = design.data
    return bool(
        design.plan.scheme == "logo"
        and data
        and data.unit
        and data.unit.count < TRIMMED_ROWS
        and labels_by_group(data, data.unit)
    )


def _groups(design: Design, data: Profile, goal: Goal, unit: Grouping) -> Iterator[Choice]:
    classes = data.task == "classification"
    metrics = design.plan.known_metrics
    logo = Choice("logo", "Rows of one group resemble each other, and there are few groups.")
    # Where one group alone cannot show a class metric, folds of several groups serve any scoring code.
    prefers_folds = classes and unit.lacking_a_class and any(metric.without_variety != "fine" for metric in metrics)
    if unit.count <= LOGO_GROUPS and not prefers_folds and not labels_by_group(data, unit):
        yield logo
    folds, repeats = FOLDS, REPEATS if unit.count <= REPEATED_GROUPS else 1
    reason = "Rows of one group resemble each other, so each group stays on one side."
    if not goal.new_groups:
        (folds, repeats), reason = _row_folds(data.rows), "Copies of a row stay on one side."
    if classes:
        reason += " Every fold holds every class."
    for k in range(min(folds, unit.count // 2, *unit.per_class), 1, -1):
        yield Choice("stratified-group-kfold" if classes else "group-kfold", reason, k, repeats)
    yield logo


def _origins(design: Design, points: int, goal: Goal) -> Iterator[Choice]:
    horizon = design.options.horizon
    possible = most_origins(points, horizon)
    scheme, reason = "rolling", "A backtest: the model is refitted at each origin, on the past alone."
    if goal.new_groups:
        scheme, reason = "group-rolling", "A backtest: each fold trains on the past of other groups alone."
    if horizon and possible > FOLDS:
        yield Choice(scheme, reason, possible)
    for k in range(max(1, min(FOLDS, possible)), 0, -1):
        yield Choice(scheme, reason, k)


def economies(choice: Choice, data: Profile, *, tunes: bool) -> Iterator[tuple[str, Choice]]:
    """The budget ladder: each step is cheaper than the last, and none relaxes the unit, the gap or the nesting."""
    scheme = SCHEMES[choice.scheme]
    if scheme.name in ("loo", "logo"):
        units = data.unit.count if scheme.by_group and data.unit else data.rows
        name = "group-kfold" if scheme.by_group else "kfold"
        choice = replace(choice, scheme=name, k=min(FOLDS, units), reason="Leaving out one at a time is over budget.")
        if units > FOLDS:
            yield f"{FOLDS} folds instead of {units:,}", choice
    while scheme.forward and (choice.k or 0) > FEWEST_ORIGINS:
        choice = replace(choice, k=max(FEWEST_ORIGINS, (choice.k or 0) // 2))
        yield "fewer origins, evenly spaced", choice
    if choice.repeats > 1:
        yield "one repeat", (choice := replace(choice, repeats=1))
    if (choice.k or 0) > FEWER_FOLDS:
        yield f"{FEWER_FOLDS} outer folds", (choice := replace(choice, k=FEWER_FOLDS))
    if tunes and choice.inner_folds > FEWER_INNER_FOLDS:
        yield f"{FEWER_INNER_FOLDS} inner folds", (choice := replace(choice, inner_folds=FEWER_INNER_FOLDS))
    if scheme.forward:
        yield "one holdout", replace(choice, k=1)
    else:
        name = "group-holdout" if scheme.by_group else "holdout"
        yield "one holdout", replace(choice, scheme=name, k=None, reason="Only one split fits the budget.")
