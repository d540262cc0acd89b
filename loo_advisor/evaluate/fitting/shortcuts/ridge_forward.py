"""Ridge and least squares on an expanding window. Sums only grow here, so nothing is lost to subtraction."""

import numpy as np
from scipy.linalg.blas import dtrsm, dtrsv
from scipy.linalg.lapack import dpotrf

from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.fitting.shortcuts.algebra import dot, inverse_root
from loo_advisor.evaluate.fitting.shortcuts.columns import Prefixes
from loo_advisor.evaluate.fitting.shortcuts.cost import CELL_SECONDS, FLOP_SECONDS
from loo_advisor.evaluate.fitting.shortcuts.problem import ShortcutProblem
from loo_advisor.evaluate.fitting.shortcuts.protocol import Solution
from loo_advisor.evaluate.fitting.shortcuts.ridge_separate import separate_seconds, solve_separately
from loo_advisor.evaluate.fitting.shortcuts.ridge_system import RidgeModel, RidgeSystem
from loo_advisor.evaluate.folds.base import Folds, Forward
from loo_advisor.evaluate.folds.tallies import training_order

BLOCK_ROWS = 64
"""Longer blocks need fewer fresh inverses, but the square of their length in work."""
MAX_BLOCK_LEVERAGE = 1e5
"""Rows that are this far outside all earlier ones would cost the rest of their block its accuracy."""
_EARLIER = np.tri(BLOCK_ROWS, k=-1)


def forward_seconds(problem: ShortcutProblem, model: RidgeModel) -> float:
    n, p = problem.n_rows, problem.width + 1
    if _by_recursion(problem.folds) and model.is_fixed:
        return n * (p * (p + BLOCK_ROWS) * 10 * FLOP_SECONDS + 600 * CELL_SECONDS)
    return separate_seconds(problem)


def _by_recursion(folds: Folds) -> bool:
    """Updating row by row pays only if there are several origins to a block."""
    return len(folds) * BLOCK_ROWS > 4 * len(folds.fold_of_row)


def solve_forward(folds: Forward, system: RidgeSystem) -> Solution:
    if not (system.is_fixed and _by_recursion(folds)):
        values, trusted = solve_separately(system, folds, system.target[:, None])
        return Solution(values[:, 0], trusted)
    columns = system.columns
    order, counts = training_order(folds)
    whitened = system.whitening.whiten(columns.values)
    path, retained = _recursive_fits(system, whitened, order, counts)
    trusted = retained[counts] > system.least_retained
    if system.cutoff and columns.scaled.any():
        trusted &= system.keeps_rank(Prefixes.of(columns, order, counts), retained[counts])
    return Solution(dot(whitened, path.take(counts[folds.fold_of_row], axis=0)), trusted)


def _recursive_fits(system: RidgeSystem, whitened: Floats, order: Rows, counts: Rows) -> tuple[Floats, Floats]:
    """For each number of training rows: the whitened coefficients, and a lower bound on what the fit retains."""
    root, start = system.whitening.root, int(counts[0])
    joined = np.column_stack([whitened, system.target]).take(order, axis=0)
    sums = joined[:start].T @ joined[:start]
    sums[:-1, :-1] += (root.T * system.penalty) @ root
    path, retained = np.zeros(whitened.shape), np.zeros(len(order))
    while start <= counts[-1]:
        inverse = inverse_root(sums[:-1, :-1].copy())
        least = 0.0 if inverse is None else 1 / np.vdot(inverse, inverse)
        if inverse is not None and least > system.least_retained:
            fits = _block(inverse, sums[-1, :-1], joined[start : start + BLOCK_ROWS])
            stop = start + len(fits)
            path[start:stop], retained[start:stop] = fits, least
        else:
            stop = start + 1
        sums += joined[start:stop].T @ joined[start:stop]
        start = stop
    return path, retained


def _block(root: Floats, cross: Floats, joined: Floats) -> Floats:
    """The fit just before each row of `joined` = [X, y] is added to equations with the inverse A⁻¹ = root root'.

    With I + XA⁻¹X' = RR' and residuals r, row j moves the coefficients by (R⁻¹XA⁻¹)_j (R⁻¹r)_j.
    The block ends early at a row of extreme leverage, so that the next starts afresh from the summed equations.
    """
    rows, start = joined[:, :-1] @ root, cross @ root
    covariance = rows @ rows.T.copy()
    if covariance.trace() > MAX_BLOCK_LEVERAGE:
        count = 1 + np.count_nonzero(covariance.diagonal().cumsum()[:-1] <= MAX_BLOCK_LEVERAGE)
        rows, joined, covariance = rows[:count], joined[:count], covariance[:count, :count]
    covariance.flat[:: len(rows) + 1] += 1
    factor = dpotrf(covariance.T, lower=True, overwrite_a=True, clean=False)[0]
    innovations = dtrsv(factor, joined[:, -1] - rows @ start, lower=True)
    moves = dtrsm(1.0, factor, rows.T, side=1, lower=True, trans_a=True, overwrite_b=True)
    return np.asarray(((_EARLIER[: len(rows), : len(rows)] * innovations) @ moves.T + start) @ root.T)
