"""Exact cross-validation without refitting: what refitting the whole Pipeline in each fold gives, or no answer."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting.shortcuts import kernel_ridge, lasso, lda, logistic, neighbours, pls, ridge, ridge_cv
from loo_advisor.evaluate.fitting.shortcuts.inputs import ModelInputs
from loo_advisor.evaluate.fitting.shortcuts.problem import Family, ShortcutProblem
from loo_advisor.evaluate.fitting.shortcuts.protocol import COLLINEAR, FEW_FOLDS, Answer, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import class_name, require_understood, split_pipeline
from loo_advisor.evaluate.folds.base import Folds

__all__ = ["Answer", "attempt", "attempt_many_targets", "estimated_seconds", "ignores_row_order", "is_linear_in_target"]

_FAMILIES: tuple[Family, ...] = (ridge, ridge_cv, kernel_ridge, logistic, pls, lasso, neighbours, lda)
_BY_MODEL = {name: family for family in _FAMILIES for name in family.MODELS}
_TAKE_WEIGHTS = (ridge, logistic)
_FIT_TARGETS_APART = {*ridge.MODELS, *kernel_ridge.MODELS, *lasso.MODELS, "KNeighborsRegressor"}


def attempt(
    estimator: Any, X: Any, y: Any, folds: Folds, methods: Sequence[str], weights: Floats | None = None
) -> Answer:
    """The held-out output of each of `methods`, or the reason why the folds must be refitted."""

    def solve(target: Any, n_targets: int = 1) -> Answer:
        family, problem = _recognise(estimator, X, target, folds, weights, n_targets)
        problem.require_methods(methods)
        return problem.answer(family.solve(problem), methods)

    def solve_each() -> Answer:
        if np.ndim(y) != 2 or class_name(split_pipeline(estimator)[1]) not in _FIT_TARGETS_APART:
            return solve(y)
        answers = [solve(target, np.shape(y)[1]) for target in np.asarray(y).T]
        values = np.column_stack([answer.outputs["predict"] for answer in answers])
        return Answer({"predict": values}, np.unique(np.concatenate([answer.unsettled for answer in answers])))

    return _guarded(solve_each, folds)


def is_linear_in_target(estimator: Any, X: Any) -> bool:
    """It is ridge or least squares by a direct solver, behind steps that are known not to look at the target."""
    steps, model = split_pipeline(estimator)
    try:
        require_understood(model, ridge.MODELS)
        return ridge.is_direct(model) and not np.ndim(getattr(model, "alpha", 0)) and not ModelInputs(steps, X).sparse
    except Unsuitable:
        return False


def attempt_many_targets(estimator: Any, X: Any, targets: Floats, folds: Folds, weights: Floats | None) -> Answer:
    """For an estimator that is linear in the target: a column of predictions for each, from one solve a fold."""

    def solve() -> Answer:
        _, problem = _recognise(estimator, X, targets[:, 0], folds, weights)
        values, trusted = ridge.solve_many(problem, targets)
        return Answer({"predict": values}, np.flatnonzero(~(trusted & problem.regular)))

    return _guarded(solve, folds)


def estimated_seconds(estimator: Any, X: Any, y: Any, folds: Folds, weights: Floats | None = None) -> float:
    """The time on one core of `attempt`, and of the refits it is sure to leave; infinite if it is sure to step aside.

    This is a formula: no model is fitted.
    """
    try:
        family, problem = _recognise(estimator, X, y, folds, weights)
    except Unsuitable:
        return math.inf
    seconds = family.seconds(problem)
    refits = np.count_nonzero(~problem.regular) * (seconds.one_fit + problem.refit_overhead_seconds)
    return float(problem.reading_seconds + seconds.shortcut + refits)


def ignores_row_order(estimator: Any) -> bool:
    """It has a shortcut, and the order of its training rows cannot matter, as it does to ties among neighbours."""
    return _BY_MODEL.get(class_name(split_pipeline(estimator)[1])) not in (None, neighbours)


def _guarded(solve: Callable[[], Answer], folds: Folds) -> Answer:
    try:
        # Folds that fail a guard may divide by zero on the way; their values are never used.
        with np.errstate(all="ignore"):
            return solve()
    except (Unsuitable, np.linalg.LinAlgError) as error:
        return Answer({}, np.arange(len(folds)), str(error) if isinstance(error, Unsuitable) else COLLINEAR)


def _recognise(
    estimator: Any, X: Any, y: Any, folds: Folds, weights: Floats | None, n_targets: int = 1
) -> tuple[Family, ShortcutProblem]:
    model = split_pipeline(estimator)[1]
    if not (family := _BY_MODEL.get(class_name(model))):
        raise Unsuitable(f"there is no shortcut for {type(model).__name__}")
    require_understood(model, family.MODELS)
    if weights is not None and family not in _TAKE_WEIGHTS:
        raise Unsuitable(f"{type(model).__name__} has no shortcut with sample weights")
    problem = ShortcutProblem(estimator, X, y, folds, weights)
    family.check(problem)
    if not (served := np.count_nonzero(problem.regular)):
        raise Unsuitable("no fold has the classes, categories and ranges of the whole table")
    seconds = family.seconds(problem)
    if n_targets * seconds.shortcut > served * seconds.one_fit + (served - n_targets) * problem.refit_overhead_seconds:
        raise Unsuitable(FEW_FOLDS)
    return family, problem
