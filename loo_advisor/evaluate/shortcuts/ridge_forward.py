"""Ridge and least squares on an expanding window. Sums only grow here, so nothing is lost to subtraction."""

from bisect import bisect_left

import numpy as np

from loo_advisor.evaluate.folds import UNTESTED, Forward, Rows
from loo_advisor.evaluate.shortcuts.algebra import across, dot
from loo_advisor.evaluate.shortcuts.columns import Columns, Prefixes
from loo_advisor.evaluate.shortcuts.problem import Problem
from loo_advisor.evaluate.shortcuts.protocol import CELL_SECONDS, FLOP_SECONDS, Floats, Mask, Solution
from loo_advisor.evaluate.shortcuts.ridge_system import RidgeSystem
from loo_advisor.evaluate.shortcuts.tallies import MAX_BATCH_CELLS, batch_length, slices, training_order

BLOCK_ROWS = 48
"""Longer blocks need fewer fresh inverses, but the square of their length in work."""
MAX_BLOCK_LEVERAGE = 1e5
"""Rows that are this far outside all earlier ones would cost the rest of their block its accuracy."""


def forward_seconds(problem: Problem, varies: bool) -> float:
    n, p = problem.n_rows, problem.width + 1
    if _by_recursion(problem) and not varies:
        return n * (p * (p + BLOCK_ROWS) * 10 * FLOP_SECONDS + 600 * CELL_SECONDS)
    by_fold = 1e-5 + p * p * 60 * CELL_SECONDS + p**3 * 8 * FLOP_SECONDS
    return n * p * (3 * p * FLOP_SECONDS + 12 * CELL_SECONDS) + problem.n_folds * by_fold


def _by_recursion(problem: Problem) -> bool:
    return problem.n_folds * BLOCK_ROWS > 2 * problem.n_rows


def solve_forward(problem: Problem, folds: Forward, system: RidgeSystem) -> Solution:
    columns = system.columns
    order, counts = training_order(folds)
    whitened = system.whitening.whiten(columns.values.take(order, axis=0))
    if system.is_fixed and _by_recursion(problem):
        path, retained = _recursive_fits(system, whitened, system.target[order], counts)
        coefficients, trusted = system.whitening.restore(path), retained > system.least_retained
        if system.cutoff and columns.scaled.any():
            trusted &= system.keeps_rank(_prefixes(columns, order, counts), retained)
    else:
        coefficients, trusted = _separate_fits(system, whitened, order, counts)
    values = dot(columns.extended, coefficients.take(folds.fold_of_row, axis=0))
    return Solution(np.where(folds.fold_of_row == UNTESTED, 0, values), trusted)


def _prefixes(columns: Columns, order: Rows, counts: Rows) -> Prefixes:
    rows = columns.extended.take(order, axis=0)
    sums, squares = np.cumsum(rows, axis=0)[counts - 1], np.cumsum(rows**2, axis=0)[counts - 1]
    return Prefixes(columns, counts, sums, squares, columns.gaps.shifts_after(order, counts))


def _separate_fits(system: RidgeSystem, whitened: Floats, order: Rows, counts: Rows) -> tuple[Floats, Mask]:
    """Solve each fold's normal equations, from a running Gram matrix of [whitened inputs, M, y]."""
    columns, root = system.columns, system.whitening.root
    prefixes = _prefixes(columns, order, counts)
    penalties = system.penalties(prefixes)
    rows = np.column_stack([whitened, columns.gaps.missing[order], system.target[order]])
    rank, starts = root.shape[1], np.append(0, counts[:-1])
    solved, retained = np.empty((len(counts), rank)), np.empty(len(counts))
    running = np.zeros((rows.shape[1], rows.shape[1]))
    for part in slices(len(counts), batch_length(running.size)):
        added = (rows[start:stop] for start, stop in zip(starts[part], counts[part], strict=True))
        grams = running + np.cumsum([new.T @ new for new in added], axis=0)
        running = grams[-1]
        moved = prefixes.shift[part, :, None] * root[columns.gap_columns]
        lowered = grams[:, :rank] + moved.swapaxes(1, 2) @ grams[:, rank:-1]
        matrices = lowered[..., :rank] + lowered[..., rank:-1] @ moved + (root.T * penalties[part, None]) @ root
        retained[part] = np.linalg.eigvalsh(matrices)[:, 0]
        matrices[retained[part] <= system.least_retained] = np.eye(rank)
        solved[part] = np.linalg.solve(matrices, lowered[..., -1:])[..., 0]
    trusted = (retained > system.least_retained) & system.keeps_rank(prefixes, retained)
    return prefixes.lift(system.whitening.restore(solved)), trusted


def _recursive_fits(system: RidgeSystem, rows: Floats, target: Floats, counts: Rows) -> tuple[Floats, Floats]:
    """Each fold's whitened coefficients, and a lower bound on what it retains."""
    root = system.whitening.root
    penalty = (root.T * system.penalty) @ root

    def gram(count: int) -> Floats:
        return np.asarray(penalty + rows[:count].T @ rows[:count])

    def is_sound(count: int) -> bool:
        least = max(system.least_retained * len(penalty), 1 / MAX_BLOCK_LEVERAGE * BLOCK_ROWS / len(rows))
        return bool(np.linalg.eigvalsh(gram(count))[0] > least)

    path, retained = np.zeros((len(rows) + 1, len(penalty))), np.zeros(len(rows) + 1)
    first = 0 if is_sound(counts[0]) else bisect_left(counts.tolist(), True, key=is_sound)
    if first < len(counts):
        start = int(counts[first])
        matrix, vector = gram(start), target[:start] @ rows[:start]
        length = BLOCK_ROWS * max(1, MAX_BATCH_CELLS // 4 // (len(penalty) + BLOCK_ROWS) ** 2)
        for begin in range(start, int(counts[-1]) + 1, length):
            new, values = rows[begin : begin + length], target[begin : begin + length]
            fits, bounds = _blocks(matrix, vector, new, values)
            path[begin : begin + len(new)], retained[begin : begin + len(new)] = fits, bounds
            matrix, vector = matrix + new.T @ new, vector + values @ new
    return path[counts], retained[counts]


def _blocks(matrix: Floats, vector: Floats, rows: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The fit just before each of `rows` joins, starting from the normal equations `matrix` β = `vector`.

    Each block X starts afresh from its summed equations A. With I + XA⁻¹X' = RR' and residuals r,
    row j moves the coefficients by (R⁻¹XA⁻¹)_j (R⁻¹r)_j.
    """
    count, padding = len(rows), -len(rows) % BLOCK_ROWS
    blocks = np.pad(rows, ((0, padding), (0, 0))).reshape(-1, BLOCK_ROWS, rows.shape[1])
    targets = np.pad(target, (0, padding)).reshape(-1, BLOCK_ROWS)
    turned = blocks.swapaxes(1, 2)
    inverses = np.linalg.inv(np.cumsum(np.concatenate([matrix[None], turned[:-1] @ blocks[:-1]]), axis=0))
    starts = across(inverses, np.cumsum(np.vstack([vector, across(turned[:-1], targets[:-1])]), axis=0))
    gains = blocks @ inverses
    covariance = gains @ turned + np.eye(BLOCK_ROWS)
    factors = np.linalg.cholesky(covariance)
    solved = np.concatenate([gains, (targets - across(blocks, starts))[..., None]], axis=2)
    for row in range(BLOCK_ROWS):  # forward substitution, for all blocks at once
        solved[:, row] -= (factors[:, row, None, :row] @ solved[:, :row])[:, 0]
        solved[:, row] /= factors[:, row, row, None]
    moves = solved[:, :-1, :-1] * solved[:, :-1, -1:]
    fits = np.cumsum(np.concatenate([starts[:, None], moves], axis=1), axis=1)
    tame = np.maximum.accumulate(covariance.diagonal(axis1=1, axis2=2), axis=1) < MAX_BLOCK_LEVERAGE
    return fits.reshape(-1, rows.shape[1])[:count], (tame / inverses.trace(axis1=1, axis2=2)[:, None]).ravel()[:count]
