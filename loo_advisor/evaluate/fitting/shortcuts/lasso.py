"""Lasso and elastic net.

Given the signs of its coefficients, a fold's fit solves a small linear system. Every fold starts with the signs of
the fit to all rows, and changes them until the optimality (KKT) conditions hold.
"""

import numpy as np

from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.fitting.shortcuts import early_stopping
from loo_advisor.evaluate.fitting.shortcuts.algebra import across
from loo_advisor.evaluate.fitting.shortcuts.batches import CACHED_CELLS, slices
from loo_advisor.evaluate.fitting.shortcuts.columns import Batch, CentredColumns
from loo_advisor.evaluate.fitting.shortcuts.cost import CELL_SECONDS, FLOP_SECONDS, Seconds
from loo_advisor.evaluate.fitting.shortcuts.problem import ShortcutProblem
from loo_advisor.evaluate.fitting.shortcuts.protocol import Solution, Understood, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import split_pipeline

_UNDERSTOOD = Understood(
    "alpha l1_ratio max_iter tol copy_X warm_start random_state selection",
    {"fit_intercept": (True,), "positive": (False,), "precompute": (False, True)},
)
MODELS = {"Lasso": _UNDERSTOOD, "ElasticNet": _UNDERSTOOD}
FULL_STEP_PASSES = 20
"""Dropping every wrong sign at once is quick but can cycle; later passes only take steps that lower the loss."""
MAX_PASSES = 100
"""Most folds need fewer than 10."""
ENTRY_SHARE = 0.15
"""Of the rows that the active columns leave spare. More entrants at once overshoot, and cost more passes."""
DAMPING = 1e-11
"""Of a column's sum of squares, towards the current fit: it settles duplicated columns and moves no optimum."""
SLACK = 1e-11
"""Of the largest that a column's gradient could be. The optimality conditions must hold to within this."""
NEAR_ENTRY = 1e-6
"""Relative. A column whose gradient is this close to the penalty might be in another, equally good fit."""
MAX_LEVERAGE = 1e4
"""A held-out row this far outside the training rows, in the columns that matter, has no unique prediction."""
MAX_ACTIVE_SHARE = 0.6
"""Of the training rows. A fit with more columns nearly interpolates, and coordinate descent stalls in some folds."""


def check(problem: ShortcutProblem) -> None:
    problem.require_partition()
    problem.require_complete_inputs()
    early_stopping.require_many_folds(problem)
    if not problem.model.alpha * problem.model.l1_ratio:
        raise Unsuitable("there is no L1 penalty; use Ridge or LinearRegression")


def seconds(problem: ShortcutProblem) -> Seconds:
    n, p = problem.n_rows, problem.width
    active = min(p, n / 3, 40)  # a guess, since only a fit can tell
    passes = 1.5 + 4 * min(1, p * problem.largest_fold / n)
    by_pass = (20 * p + 12 * active**2) * CELL_SECONDS + (active**3 + 2 * p * min(p, 2 * n)) * FLOP_SECONDS
    one_fit = n * p * CELL_SECONDS * (5 + 50 * min(1, p / n))
    setup = 2 * (one_fit + problem.refit_overhead_seconds) + n * p * (min(n, p) * FLOP_SECONDS + 10 * CELL_SECONDS)
    return Seconds(setup + problem.n_folds * passes * by_pass, one_fit)


def solve(problem: ShortcutProblem) -> Solution:
    columns = CentredColumns(problem.inputs, problem.target)
    start = columns.in_raw_units(split_pipeline(problem.fitted)[1].coef_)
    fits, converged = _Fits(problem, columns.whole(), start).run()
    active_share = np.count_nonzero(fits[0, :-1]) / (problem.n_rows - problem.largest_fold)
    if active_share * problem.model.l1_ratio > MAX_ACTIVE_SHARE:  # an L2 penalty steadies the solver
        raise Unsuitable("the fit keeps nearly as many inputs as there are rows, where the solver stops early")
    fitted = columns.values @ fits[0]
    early_stopping.require_near_fit(problem, fitted if converged[0] else fitted * np.nan)
    solution = problem.blank_solution()
    for batch in columns.batches(problem.folds):
        coefficients, trusted = _Fits(problem, batch, fits[0]).run()
        solution.record(batch.numbers, batch.rows, batch.predict(coefficients), trusted)
    early_stopping.require_near_refit(problem, fitted, solution)
    return solution


class _Fits:
    """Minimises ½|y - Xβ|² + Σ l1_j |β_j| + ½ Σ l2_j β_j² for each fold; the intercept is last, and always in."""

    def __init__(self, problem: ShortcutProblem, batch: Batch, start: Floats) -> None:
        self.batch, self.columns = batch, batch.columns
        strength = problem.model.alpha * batch.count * self.columns.penalised
        self.l1 = problem.model.l1_ratio * strength * np.sqrt(batch.unit_squares)
        self.l2 = (1 - problem.model.l1_ratio) * strength * batch.unit_squares
        self.cross = batch.cross(problem.target)
        self.coefficients = np.tile(start, (len(batch.rows), 1))
        self.signs = np.tile((np.sign(start) * self.columns.penalised).astype(np.int8), (len(batch.rows), 1))
        self.slack = SLACK * problem.target_spread * np.sqrt(self.columns.squares * self.columns.n_rows)
        self.leverage = np.zeros(len(batch.rows))

    def run(self) -> tuple[Floats, Mask]:
        busy = self.batch.trusted.copy()
        for count in range(MAX_PASSES):
            if not (folds := np.flatnonzero(busy)).size:
                break
            if (consistent := folds[self._step(folds, full_step=count < FULL_STEP_PASSES)]).size:
                busy[consistent] = ~self._admit(consistent)
        return self.coefficients, self.batch.trusted & ~busy & (self.leverage < MAX_LEVERAGE)

    def _step(self, folds: Rows, full_step: bool) -> Mask:
        """Move towards the best fit with the present signs, and say which folds got there with no sign changing."""
        used, step = self._newton_step(folds, self.signs[folds] != 0)
        cells = np.ix_(folds, used)
        signs, current = self.signs[cells], self.coefficients[cells]
        leaving = (current + step) * signs < 0
        if not full_step:  # stop where the first coefficient reaches zero
            reached = np.where(leaving, -current / step, 1)
            step *= reached.min(axis=1, keepdims=True)
            leaving &= reached == reached.min(axis=1, keepdims=True)
        self.coefficients[cells], self.signs[cells] = np.where(leaving, 0, current + step), signs * ~leaving
        return np.asarray(~leaving.any(axis=1))

    def _admit(self, folds: Rows) -> Mask:
        """Let in the columns whose gradient exceeds their penalty, and say which folds are optimal as they are."""
        coefficients, signs, l1 = self.coefficients[folds], self.signs[folds], self.l1[folds]
        slope = self.cross[folds] - self.batch.subset(folds).gram_times(coefficients) - self.l2[folds] * coefficients
        active = (signs != 0) | ~self.columns.penalised
        violated = np.where(active, np.abs(slope - l1 * signs), np.abs(slope) - l1) > self.slack
        optimal, entering = ~violated.any(axis=1), violated & ~active
        ratio = np.abs(slope) / l1
        tight = active | (ratio > 1 - NEAR_ENTRY)
        if (tied := optimal & (tight & ~active).any(axis=1)).any():
            self._newton_step(folds[tied], tight[tied])  # only for the leverage among all that could be in the fit

        room = np.maximum((self.batch.count - active.sum(axis=1)) * ENTRY_SHARE, 1).astype(np.intp)
        crowded = np.flatnonzero(entering.sum(axis=1) > room)
        ranked = -np.sort(np.where(entering[crowded], -ratio[crowded], 0), axis=1)
        entering[crowded] &= ratio[crowded] >= np.take_along_axis(ranked, room[crowded, None] - 1, axis=1)
        lines, entrants = np.nonzero(entering)
        self.signs[folds[lines], entrants] = np.sign(slope[lines, entrants])
        return np.asarray(optimal)

    def _newton_step(self, folds: Rows, active: Mask) -> tuple[Rows, Floats]:
        """The columns that any fold uses, and each fold's step on them. It also notes the held-out `leverage`."""
        columns = self.columns
        active[:, -1] = True
        used = np.flatnonzero(active.any(axis=0))
        active, steps = active[:, used], np.zeros((len(folds), len(used)))
        gram = np.zeros((len(used) + 1,) * 2)  # shorter lines are padded with columns that point at the extra zeros
        if columns.is_wide:
            values = columns.values[:, used]
            gram[:-1, :-1] = values.T @ values
        else:
            gram[:-1, :-1] = columns.gram[np.ix_(used, used)]
        sizes = active.sum(axis=1)
        by_size = np.argsort(sizes)
        for part in slices(len(folds), max(1, 2 * CACHED_CELLS // int(sizes.max()) ** 2)):
            lines = by_size[part]
            places = np.argsort(~active[lines], axis=1, kind="stable")[:, : sizes[lines].max()]
            real = active[lines[:, None], places]
            padded = np.where(real, places, len(used))
            matrices = gram.take(padded[..., None] * len(gram) + padded[:, None])
            steps[lines[:, None], places] = self._solve(folds[lines], used[places], real, matrices)
        return used, steps

    def _solve(self, folds: Rows, chosen: Rows, real: Mask, grams: Floats) -> Floats:
        cells = folds[:, None], chosen
        held = self.batch.held.swapaxes(1, 2)[cells] * real[..., None]
        grams -= np.einsum("fig,fjg->fij", held, held) if held.shape[2] == 1 else held @ held.swapaxes(1, 2)
        current, diagonal = self.coefficients[cells], np.arange(chosen.shape[1])
        grams[:, diagonal, diagonal] += self.l2[cells]
        excess = (self.cross[cells] - across(grams, current) - self.l1[cells] * self.signs[cells]) * real
        grams[:, diagonal, diagonal] += DAMPING * self.columns.squares[chosen]
        solved = np.linalg.solve(grams, np.concatenate([excess[..., None], held], axis=2))
        self.leverage[folds] = np.einsum("fig,fig->fg", held, solved[..., 1:]).max(axis=1, initial=0)
        return np.asarray(solved[..., 0], dtype=np.float64)
