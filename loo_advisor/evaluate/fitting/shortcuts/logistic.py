"""Logistic regression with an L2 penalty or none, for two classes or more.

Every fold starts from the fit to all rows. Its exact gradient is two matrix products with the held-out rows masked,
and quasi-Newton steps from the Hessian without those rows converge in a handful of gradients.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import helmert
from scipy.special import softmax
from sklearn.utils.class_weight import compute_class_weight

from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.fitting.shortcuts import early_stopping
from loo_advisor.evaluate.fitting.shortcuts.algebra import Downdate, Whitening, WideWhitening, dot, times
from loo_advisor.evaluate.fitting.shortcuts.batches import batch_length, slices
from loo_advisor.evaluate.fitting.shortcuts.columns import Batch, CentredColumns
from loo_advisor.evaluate.fitting.shortcuts.cost import CELL_SECONDS, FLOP_SECONDS, Seconds
from loo_advisor.evaluate.fitting.shortcuts.problem import ShortcutProblem
from loo_advisor.evaluate.fitting.shortcuts.protocol import COLLINEAR, Solution, Understood, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.quasi_newton import minimise
from loo_advisor.evaluate.fitting.shortcuts.steps import split_pipeline

MODELS = {
    "LogisticRegression": Understood(
        "alpha C tol max_iter random_state verbose warm_start n_jobs intercept_scaling class_weight",
        {
            "penalty": ("deprecated", "l2", None),
            "l1_ratio": (0, None),
            # All but liblinear, which penalises the intercept.
            "solver": ("auto", "lbfgs", "newton-cd", "newton-cd-gram", "newton-cg", "newton-cholesky", "sag", "saga"),
            "fit_intercept": (True,),
            "dual": ("deprecated", False),
            "multi_class": ("deprecated", "auto"),
        },
    )
}
TOLERANCE = 1e-7
"""On how far the last step may move a held-out log-odds: a tenth of what is promised."""
STOPPING_MARGIN = 10.0
"""Near a tie, log-odds move four times as far as a probability; and other folds stop further off than those seen."""
WEAK_PENALTY = 1e-7
"""Of a column's sum of squares. A penalty below it cannot be relied on to stop a coefficient from running away."""
MAX_LOG_ODDS = 14.0
"""A training row beyond it has a residual under 1e-6, so a vanishing step no longer proves an optimum."""
MAX_HESSIAN_CELLS = 50_000_000
"""400 MB for the Hessian's square root, which has a block for each pair of classes."""


def check(problem: ShortcutProblem) -> None:
    problem.require_partition()
    early_stopping.require_many_folds(problem)
    if problem.weights is not None and problem.model.class_weight == "balanced":
        raise Unsuitable("no shortcut balances the classes of weighted rows")
    if not penalty(problem.model) and problem.width >= problem.n_rows:
        raise Unsuitable("without a penalty, more inputs than rows have no single best fit")
    if problem.n_rows * problem.width * (len(problem.classes) - 1) ** 2 > MAX_HESSIAN_CELLS:
        raise Unsuitable("the table is too large for the logistic shortcut")


def seconds(problem: ShortcutProblem) -> Seconds:
    n, scores = problem.n_rows, len(problem.classes) - 1
    p = (problem.width + 1) * scores
    gradient = n * (4 * p * FLOP_SECONDS + (2 if scores == 1 else 7 * scores) * CELL_SECONDS)
    rank = min(n * scores, p)
    steps = 2 + 20 * math.sqrt(min(1, p * problem.largest_fold / n) / 4)
    by_fold = steps * (gradient + p * (4 * rank * FLOP_SECONDS + (15 + 2 * steps) * CELL_SECONDS))
    one_fit = 15 * (1e-4 + n * (p + 30 * scores) * CELL_SECONDS)
    setup = 2 * (one_fit + problem.refit_overhead_seconds) + 3 * n * scores * p * rank * FLOP_SECONDS
    return Seconds(setup + problem.n_folds * by_fold, one_fit)


def solve(problem: ShortcutProblem) -> Solution:
    model = _LogisticModel(problem)
    fits, converged = model.fit(model.columns.whole())
    model.start = fits[:, 0]
    fitted = model.scores(model.columns.values @ model.start.T)
    on_training_rows = early_stopping.require_near_fit(problem, fitted if converged[0] else fitted * np.nan)
    solution = problem.blank_solution()
    for batch in model.columns.batches(problem.folds, model.start.size * (len(model.start) - 1) * 2):
        fits, converged = model.fit(batch)
        values = model.scores(np.stack([batch.predict(fit) for fit in fits], axis=-1))
        solution.record(batch.numbers, batch.rows, values, converged)
    on_held_out_rows = early_stopping.require_near_refit(problem, fitted, solution)
    solution.stopping_error = STOPPING_MARGIN * max(on_training_rows, on_held_out_rows)
    return solution


def penalty(model: Any, total_weight: float = 1) -> float:
    """For each unit of weight. scikit-learn 1.10 has `alpha`; earlier versions have `C`, and `penalty=None`."""
    if model.C != "deprecated" and getattr(model, "alpha", 1) != 1:
        raise Unsuitable("LogisticRegression has both C and alpha")
    if getattr(model, "penalty", "l2") is None:
        return 0.0
    return float(model.alpha / total_weight if model.C == "deprecated" else 1 / (model.C * total_weight))


def _row_weights(problem: ShortcutProblem) -> Floats:
    """In the fit to all rows."""
    by_class = compute_class_weight(problem.model.class_weight, classes=problem.classes, y=problem.y)
    weights: Floats = by_class[problem.labels] * (1 if problem.weights is None else problem.weights)
    if not (weights > 0).all():
        raise Unsuitable("some rows have no weight")
    return weights


class _LogisticModel:
    """K classes have K - 1 free scores. Orthonormal contrasts keep the penalty, since the optimum sums to 0."""

    def __init__(self, problem: ShortcutProblem) -> None:
        self.problem = problem
        self.columns = columns = CentredColumns(problem.inputs)
        classes = len(problem.classes)
        self.contrasts: Floats = np.array([[0.0, 1.0]]) if classes == 2 else helmert(classes)
        self.observed = self.contrasts[:, problem.labels]
        self.strength = penalty(problem.model) * columns.penalised
        self.start = self._users_fit()
        self.weights = _row_weights(problem)

        probabilities = softmax(self.scores(columns.values @ self.start.T), axis=1)
        centred = self.contrasts.T - (probabilities @ self.contrasts.T)[:, None]
        variances, axes = np.linalg.eigh(np.einsum("nk,nka,nkb->nab", probabilities, centred, centred))
        variances = np.maximum(variances, 0) * self.weights[:, None]
        self.curvature_roots = (axes * np.sqrt(variances)[:, None]).swapaxes(1, 2)
        rows = _spread(self.curvature_roots, columns.values).reshape(-1, self.start.size)
        penalties = np.tile(self.strength * columns.unit_squares, classes - 1)
        self.whitening = (WideWhitening if columns.is_wide else Whitening)(rows, penalties)
        if self.whitening.null.size and problem.inputs.has_gaps:
            raise Unsuitable(COLLINEAR)

    def _users_fit(self) -> Floats:
        """Its coefficients in our terms: a line for each free score, the intercept last."""
        problem, columns = self.problem, self.columns
        theirs = split_pipeline(problem.fitted)[1].coef_
        scores = problem.fitted_values("decision_function").reshape(problem.n_rows, -1).mean(axis=0)
        coefficients = np.array([columns.in_raw_units(line) for line in theirs])
        coefficients[:, -1] = scores
        return coefficients if len(theirs) == 1 else self.contrasts @ coefficients

    def scores(self, free: Floats) -> Floats:
        return free @ self.contrasts

    def fit(self, batch: Batch) -> tuple[Floats, Mask]:
        """Coefficients by free score, fold and column; and which folds converged."""
        whitening, free = self.whitening, len(self.start)
        count, size = batch.rows.shape
        held = batch.held[..., : self.columns.width]
        roots = self.curvature_roots[batch.rows]
        by_score = whitening.whiten(_spread(np.broadcast_to(np.eye(free), roots.shape), held))
        removed = (roots @ by_score).reshape(count, size * free, by_score.shape[-1])
        downdate = Downdate(removed, whitening.least_retained)
        reach = np.sqrt(dot(by_score, by_score).sum(axis=2).max(axis=1, initial=1))
        penalties = self.strength * batch.unit_squares

        def coefficients(points: Floats) -> Floats:
            return (self.start + whitening.restore(points).reshape(count, free, -1)).swapaxes(0, 1)

        def gradient(points: Floats, busy: Mask) -> Floats:
            fits = coefficients(points)
            lifted = batch.lift(fits)
            sums = np.zeros_like(lifted)
            sums[:, busy] = self._loss_gradient(lifted[:, busy], batch.rows[busy])
            return whitening.whiten((batch.lower(sums) + penalties * fits).swapaxes(0, 1).reshape(count, -1))

        trusted = batch.trusted & downdate.trusted
        if size:
            trusted &= self.problem.regular[batch.numbers]
        # At the start the gradient over all rows is known, so the first step needs only the held-out ones.
        slopes = self._residuals(times(held, self.start.T).reshape(-1, free).T[:, None], batch.rows.ravel())
        first = np.einsum("fgsc,sfg->fc", by_score, slopes.reshape(free, count, size) * self.weights[batch.rows])
        points, converged = minimise(gradient, downdate.solve, downdate.solve(first), trusted, TOLERANCE / reach)
        fits = coefficients(points)
        return fits, converged & self._is_finite(batch.lift(fits), batch.rows)

    def _is_finite(self, coefficients: Floats, held: Rows) -> Mask:
        """With next to no penalty, classes that a fold can separate have no best fit, only a gradient that fades."""
        columns, finite = self.columns, np.ones(len(held), dtype=bool)
        weak = WEAK_PENALTY * self.weights.max() * columns.squares[: columns.width]
        if (self.strength * columns.unit_squares < weak)[:-1].any():
            for part, free in self._free_scores(coefficients):
                free[:, np.arange(free.shape[1])[:, None], held[part]] = 0
                finite[part] = np.linalg.norm(free, axis=0).max(axis=1) < MAX_LOG_ODDS / len(free) ** 0.5
        return finite

    def _free_scores(self, coefficients: Floats) -> Iterator[tuple[slice, Floats]]:
        """Of all rows, a few folds at a time."""
        extended = self.columns.extended
        for part in slices(coefficients.shape[1], batch_length(len(extended) * len(coefficients))):
            yield part, times(coefficients[:, part], extended.T)

    def _loss_gradient(self, coefficients: Floats, held: Rows) -> Floats:
        sums = np.empty_like(coefficients)
        for part, free in self._free_scores(coefficients):
            residuals = self._residuals(free, slice(None))
            residuals[:, np.arange(residuals.shape[1])[:, None], held[part]] = 0
            if self.problem.weights is not None or self.problem.model.class_weight:
                residuals *= self._fold_weights(held[part])
            sums[:, part] = times(residuals, self.columns.extended)
        return sums

    def _fold_weights(self, held: Rows) -> Floats:
        """Each row's weight in each fold. A balanced fit takes them from its own counts of the classes."""
        if self.problem.model.class_weight != "balanced":
            return self.weights
        labels, classes = self.problem.labels, np.arange(len(self.problem.classes))
        counts = np.bincount(labels) - (labels[held][..., None] == classes).sum(axis=1)
        return np.asarray((counts.mean(axis=1, keepdims=True) / counts)[:, labels])

    def _residuals(self, free: Floats, rows: Rows | slice) -> Floats:
        """Expected less observed contrasts, from free scores by score, fold and row, which it may overwrite."""
        if len(free) == 1:
            np.exp(np.negative(free, out=free), out=free)
            free += 1
            expected = np.reciprocal(free, out=free)
        else:
            scores = np.tensordot(self.contrasts.T, free, axes=1)
            scores -= scores.max(axis=0)
            expected = np.tensordot(self.contrasts, np.exp(scores, out=scores), axes=1)
            expected /= scores.sum(axis=0)
        expected -= self.observed[:, None, rows]
        return np.asarray(expected)


def _spread(mixes: Floats, rows: Floats) -> Floats:
    """Each row's Kronecker product with its own small matrix."""
    product = mixes[..., None] * rows[..., None, None, :]
    return product.reshape(*mixes.shape[:-1], mixes.shape[-1] * rows.shape[-1])
