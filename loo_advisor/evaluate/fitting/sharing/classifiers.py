"""Logistic regression and LDA without scikit-learn's checks, which take most of the time of a small fit."""

import warnings
from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting.refit import Responses
from loo_advisor.evaluate.fitting.sharing.probe import probed
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath
from loo_advisor.evaluate.fitting.shortcuts import lda, logistic
from loo_advisor.evaluate.fitting.shortcuts.algebra import EPSILON
from loo_advisor.evaluate.fitting.shortcuts.problem import CLASS_MARGIN, METHODS, lead_of_best
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable

MAX_CONDITION = 1e5
"""Of the correlations within classes, and of a class mean over its spread. Scores are then accurate to about 1e-10."""


def _logistic(models: Sequence[Any], fold: FoldData) -> list[Responses]:
    """L-BFGS stops early, so only scikit-learn's own loss, start and tolerances lead to scikit-learn's model."""
    from sklearn._loss import HalfBinomialLoss, HalfMultinomialLoss

    train, test = fold.numbers()
    classes, labels = fold.labels()
    train, target = np.ascontiguousarray(train), labels.astype(float)
    weights = fold.class_weights(models[0].class_weight, classes)[labels]
    total = float(weights.sum())
    pointwise = HalfBinomialLoss() if len(classes) == 2 else HalfMultinomialLoss(n_classes=len(classes))
    shape = (train.shape[1] + 1,) if len(classes) == 2 else (len(classes), train.shape[1] + 1)

    def loss_and_gradient(flat: Floats, strength: float) -> tuple[float, Floats]:
        coefficients, gradient = flat.reshape(shape, order="F"), np.empty(shape, order="F")
        slopes = coefficients[..., :-1]
        losses, residuals = pointwise.loss_gradient(target, train @ slopes.T + coefficients[..., -1], weights)
        residuals /= total
        gradient[..., :-1], gradient[..., -1] = residuals.T @ train + strength * slopes, residuals.sum(axis=0)
        penalised = slopes.ravel(order="F")
        return losses.sum() / total + 0.5 * strength * (penalised @ penalised), gradient.ravel(order="F")

    answers = []
    for model in models:
        options = {"maxiter": model.max_iter, "maxls": 50, "gtol": model.tol, "ftol": 64 * EPSILON}
        strength = logistic.penalty(model, total)
        result = minimize(loss_and_gradient, np.zeros(prod(shape)), (strength,), "L-BFGS-B", jac=True, options=options)
        if result.status:
            message = f"lbfgs failed to converge: {result.message}. Scale the inputs, or raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=1)
        coefficients = result.x.reshape(-1, shape[-1], order="F")
        answers.append(_from_scores(test @ coefficients[:, :-1].T + coefficients[:, -1], classes, fold.methods))
    return answers


def _discriminants(models: Sequence[Any], fold: FoldData) -> list[Responses | None]:
    """With m_k a class mean less the overall one: score_k = (x - overall - m_k/2)'Σ⁻¹m_k + log prior_k."""
    [model] = models
    train, test = fold.numbers()
    classes, labels = fold.labels()
    rows, width = train.shape
    counts = np.bincount(labels)
    if not fold.may_round or len(classes) > rows - width:
        raise Unsuitable("only a real fit will do")
    means = np.eye(len(classes))[labels].T @ train / counts[:, None]
    deviations = train - means[labels]
    scatter = deviations.T @ deviations / (rows - lda.lost_degrees_per_class() * len(classes))
    spread = np.sqrt(scatter.diagonal())
    if not (MAX_CONDITION * spread > np.abs(means).max(axis=0)).all():
        return [None]
    spectrum, vectors = np.linalg.eigh(scatter / np.outer(spread, spread))
    cutoff = lda.CUTOFF_MARGIN * model.tol  # the solver drops weaker directions, and weaker discriminants
    if spectrum[0] <= max(spectrum[-1] / MAX_CONDITION, cutoff**2):
        return [None]
    priors, whitening = counts / rows, vectors / np.sqrt(spectrum) / spread[:, None]
    overall = priors @ means
    centres = (means - overall) @ whitening
    strengths = np.linalg.svd(np.sqrt(priors)[:, None] * centres, compute_uv=False)[: len(classes) - 1]
    scores = (test - overall) @ whitening @ centres.T - (centres**2).sum(axis=1) / 2 + np.log(priors)
    if strengths[-1] <= cutoff * strengths[0] or (lead_of_best(scores) < CLASS_MARGIN).any():
        return [None]
    scores = np.diff(scores) if len(classes) == 2 else scores
    return [_from_scores(scores, classes, fold.methods)._replace(is_exact=False)]


def _from_scores(scores: Floats, classes: NDArray[Any], methods: Sequence[str]) -> Responses:
    """`scores` has a column for each class, or a single one that rises with the second of two."""
    if len(classes) == 2:
        scores = scores[:, 0]
        chosen, second = (scores > 0).astype(np.intp), expit(scores)
        probabilities = np.column_stack([1 - second, second])
    else:
        chosen, odds = scores.argmax(axis=1), np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
    outputs = dict(zip(METHODS, (classes[chosen], probabilities, scores), strict=True))
    return Responses({method: outputs[method] for method in methods}, classes)


_LOGISTIC = logistic.MODELS["LogisticRegression"].where(solver=("lbfgs",), verbose=(0,))
_LDA = lda.MODELS["LinearDiscriminantAnalysis"].where(priors=(None,), n_components=(None,))
PATHS = {
    "LogisticRegression": SolutionPath(
        partial(probed, _logistic, class_weight="balanced"), "C alpha tol max_iter", _LOGISTIC, real_fits="each"
    ),
    "LinearDiscriminantAnalysis": SolutionPath(_discriminants, understood=_LDA, bears_rounding=True),
}
