"""Lasso and elastic net.

Given the signs of its coefficients, a fold's fit solves a small linear system. Every fold starts with the signs of
the fit to all rows, and changes them until the optimality (KKT) conditions hold.
"""

import numpy as np

from loo_advisor.evaluate.folds import Rows
from loo_advisor.evaluate.shortcuts import early_stopping
from loo_advisor.evaluate.shortcuts.columns import Batch, Columns
from loo_advisor.evaluate.shortcuts.problem import Problem
from loo_advisor.evaluate.shortcuts.protocol import (
    CELL_SECONDS,
    FLOP_SECONDS,
    Floats,
    Mask,
    Seconds,
    Solution,
    Understood,
    Unsuitable,
)
from loo_advisor.evaluate.shortcuts.steps import split_pipeline
from loo_advisor.evaluate.shortcuts.tallies import MAX_BATCH_CELLS, slices

_UNDERSTOOD = Understood(
    "alpha l1_ratio max_iter tol copy_X warm_start random_state selection",
    {"fit_intercept": (True,), "positive": (False,), "precompute": (False, True)},
)
MODELS = {"Lasso": _UNDERSTOOD, "ElasticNet": _UNDERSTOOD}
BOLD_ROUNDS = 6
"""Changing every wrong sign at once is quick but can cycle; later rounds only take steps that lower the loss."""
MAX_ROUNDS = 100
"""Most folds need fewer than 10."""
DAMPING = 1e-11
"""Of a column's sum of squares, towards the current fit: it settles duplicated columns and moves no optimum."""
SLACK = 1e-9
"""Relative. A column enters once its gradient exceeds the penalty by this much."""
NEAR_ENTRY = 1e-6
"""Relative. A column whose gradient is this close to the penalty might be in another, equally good fit."""
MAX_LEVERAGE = 1e4
"""A held-out row this far outside the training rows, in the columns that matter, has no unique prediction."""


def check(problem: Problem) -> None:
    problem.require_partition()
    problem.require_complete_inputs()
    early_stopping.require_many_folds(problem)
    if not problem.model.alpha * problem.model.l1_ratio:
        raise Unsuitable("there is no L1 penalty; use Ridge or LinearRegression")


def seconds(problem: Problem) -> Seconds:
    n, p = problem.n_rows, problem.width
    active = min(p, n / 3)  # a guess, since only a fit can tell
    rounds = 1.5 + 4 * min(1, p * problem.largest_fold / n)
    by_round = (20 * p + 12 * active**2) * CELL_SECONDS + (active**3 + 2 * p * min(p, 2 * n)) * FLOP_SECONDS
    one_fit = n * p * CELL_SECONDS * (5 + 50 * min(1, p / n))
    setup = 2 * (one_fit + problem.refit_overhead_seconds) + n * p * (min(n, p) * FLOP_SECONDS + 10 * CELL_SECONDS)
    return Seconds(setup + problem.n_folds * rounds * by_round, one_fit)


def solve(problem: Problem) -> Solution:
    columns = Columns(problem.inputs)
    totals = problem.target @ columns.extended
    start = columns.in_raw_units(split_pipeline(problem.fitted)[1].coef_)
    fits, converged = _Fits(problem, columns.whole(), totals, start).run()
    fitted = columns.values @ fits[0]
    early_stopping.require_near_fit(problem, fitted if converged[0] else fitted * np.nan)
    solution = problem.blank_solution()
    for batch in columns.batches(problem.folds):
        coefficients, trusted = _Fits(problem, batch, totals, fits[0]).run()
        solution.record(batch.numbers, batch.rows, batch.predict(coefficients), trusted)
    early_stopping.require_near_refit(problem, fitted, solution)
    return solution


class _Fits:
    """Minimises ½|y - Xβ|² + Σ l1_j |β_j| + ½ Σ l2_j β_j² for each fold; the intercept is last, and always in."""

    def __init__(self, problem: Problem, batch: Batch, totals: Floats, start: Floats) -> None:
        self.batch, self.columns = batch, batch.columns
        strength = problem.model.alpha * batch.count * self.columns.penalised
        self.l1 = problem.model.l1_ratio * strength * np.sqrt(batch.unit_squares)
        self.l2 = (1 - problem.model.l1_ratio) * strength * batch.unit_squares
        self.cross = batch.cross(totals, problem.target)
        self.coefficients = np.tile(start, (len(batch.rows), 1))
        self.signs = np.sign(self.coefficients) * self.columns.penalised
        self.pull = self._pull(np.arange(len(batch.rows)))
        self.leverage = np.zeros(len(batch.rows))

    def run(self) -> tuple[Floats, Mask]:
        busy = np.flatnonzero(self.batch.trusted)
        for count in range(MAX_ROUNDS):
            if not busy.size:
                break
            busy = busy[~self._improve(busy, bold=count < BOLD_ROUNDS)]
        trusted = self.batch.trusted.copy()
        trusted[busy] = False
        tight = np.abs(self.pull) >= self.l1 * (1 - NEAR_ENTRY)
        tied = np.flatnonzero(trusted & (tight & (self.signs == 0))[:, :-1].any(axis=1))
        self._newton_step(tied, tight[tied] | (self.signs[tied] != 0))
        return self.coefficients, trusted & (self.leverage < MAX_LEVERAGE)

    def _pull(self, folds: Rows) -> Floats:
        """Minus the gradient of the smooth part of the loss."""
        coefficients = self.coefficients[folds]
        return self.cross[folds] - self.batch.subset(folds).gram_times(coefficients) - self.l2[folds] * coefficients

    def _improve(self, folds: Rows, bold: bool) -> Mask:
        """One round for these folds; which of them are now optimal."""
        signs, current = self.signs[folds], self.coefficients[folds]
        step = self._newton_step(folds, (signs != 0) | ~self.columns.penalised)
        leaving = (current + step) * signs < 0
        if not bold:  # stop where the first coefficient reaches zero
            reached = np.where(leaving, -current / step, 1)
            step *= reached.min(axis=1, keepdims=True)
            leaving &= reached == reached.min(axis=1, keepdims=True)
        self.coefficients[folds] = np.where(leaving, 0, current + step)
        self.pull[folds] = pull = self._pull(folds)
        consistent = ~leaving.any(axis=1)
        entering = (signs == 0) & self.columns.penalised & (np.abs(pull) > self.l1[folds] * (1 + SLACK))
        entering &= (consistent | bold)[:, None]
        self.signs[folds] = np.where(entering, np.sign(pull), np.where(leaving, 0, signs))
        imbalance = np.abs(pull - self.l1[folds] * signs) > NEAR_ENTRY * self.l1[folds]
        return np.asarray(consistent & ~(entering | (imbalance & (signs != 0))).any(axis=1))

    def _newton_step(self, folds: Rows, active: Mask) -> Floats:
        """The step to the best fit on the `active` columns with the present signs. It also notes `leverage`."""
        steps = np.zeros(active.shape)
        if not folds.size:
            return steps
        columns, used = self.columns, np.flatnonzero(active.any(axis=0))
        gram = columns.values[:, used].T @ columns.values[:, used] if columns.is_wide else columns.gram[used][:, used]
        sizes = active.sum(axis=1)
        by_size = np.argsort(sizes)
        for part in slices(len(folds), max(1, MAX_BATCH_CELLS // 8 // int(sizes.max()) ** 2)):
            lines = by_size[part, None]
            places = np.argsort(~active[lines, used], axis=1, kind="stable")[:, : sizes[lines].max()]
            chosen, own = used[places], folds[lines]
            real = active[lines, chosen]  # shorter lines are padded with columns that must not move
            held = np.take_along_axis(self.batch.held[own[:, 0]], chosen[:, None], axis=2) * real[:, None]
            matrices = gram.take(places[..., None] * len(used) + places[:, None])
            matrices *= real[..., None] & real[:, None]
            matrices -= np.einsum("fgi,fgj->fij", held, held, optimize=held.shape[1] > 1)
            diagonal = np.arange(places.shape[1])
            matrices[:, diagonal, diagonal] += self.l2[own, chosen] + DAMPING * columns.squares[chosen]
            excess = (self.pull[own, chosen] - self.l1[own, chosen] * self.signs[own, chosen]) * real
            solved = np.linalg.solve(matrices, np.concatenate([excess[:, None], held], axis=1).swapaxes(1, 2))
            steps[lines, chosen] = solved[..., 0]
            self.leverage[own[:, 0]] = np.einsum("fgi,fig->fg", held, solved[..., 1:]).max(axis=1, initial=0)
        return steps
