"""Shortcuts converge; scikit-learn's iterative solvers stop early. These checks keep the two the same model."""

import numpy as np
from scipy.special import softmax

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting.refit import refit, weight_params
from loo_advisor.evaluate.fitting.shortcuts.problem import ShortcutProblem
from loo_advisor.evaluate.fitting.shortcuts.protocol import FEW_FOLDS, Solution, Unsuitable

MIN_FOLDS = 20
"""With fewer, the fits that the checks need cancel the gain, and refits also share the solver's stopping error."""
NEAR_ON_TRAINING_ROWS = 0.01
"""In probability, or in standard deviations of the target. A default fit on scaled data is well inside it."""
NEAR_ON_HELD_OUT_ROWS = 0.05
"""Looser, because it is asked of the fold that is most sensitive."""
_REASON = "the solver stops well short of convergence here (scale the inputs, lower tol or raise max_iter)"


def require_many_folds(problem: ShortcutProblem) -> None:
    if problem.n_folds < MIN_FOLDS:
        raise Unsuitable(FEW_FOLDS)


def require_near_fit(problem: ShortcutProblem, converged: Floats) -> float:
    """How far the user's own estimator, fitted on all rows, is from the `converged` values. It must be near."""
    theirs = problem.fitted_values(_method(problem))
    return _distance(problem, converged, theirs, NEAR_ON_TRAINING_ROWS)


def require_near_refit(problem: ShortcutProblem, converged: Floats, solution: Solution) -> float:
    """The same for a refit of the fold that moves most: with separable or wide data, training rows hide the gap."""
    folds = problem.folds
    movement = np.abs(_comparable(problem, solution.values) - _comparable(problem, converged))
    movement = np.nan_to_num(movement).reshape(problem.n_rows, -1).max(axis=1)
    rows = np.flatnonzero(np.append(solution.trusted & problem.regular, False)[folds.fold_of_row])
    if not rows.size:
        return 0.0
    fold = int(folds.fold_of_row[rows[movement[rows].argmax()]])
    train, test, weights = folds.train(fold), folds.test(fold), weight_params(problem.estimator, problem.weights)
    [theirs] = refit(problem.estimator, problem.X, problem.y, train, test, [_method(problem)], weights).outputs.values()
    return _distance(problem, solution.values[test], theirs, NEAR_ON_HELD_OUT_ROWS)


def _method(problem: ShortcutProblem) -> str:
    return "predict_proba" if problem.is_classifier else "predict"


def _comparable(problem: ShortcutProblem, values: Floats) -> Floats:
    return np.asarray(softmax(values, axis=1)) if problem.is_classifier else values + problem.target_mean


def _distance(problem: ShortcutProblem, ours: Floats, theirs: Floats, limit: float) -> float:
    unit = 1.0 if problem.is_classifier else problem.target_spread
    distance = float(np.abs(_comparable(problem, ours) - theirs).max()) / unit
    if not distance <= limit:
        raise Unsuitable(_REASON)
    return distance
