"""Ridge for every alpha from one eigendecomposition, and PLS for every number of components from one pass."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

import numpy as np

from loo_advisor.evaluate.fitting.refit import Responses
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath, rounded
from loo_advisor.evaluate.fitting.shortcuts import pls, ridge
from loo_advisor.evaluate.fitting.shortcuts.algebra import EPSILON
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable

MAX_CONDITION = 1e6
"""How much a solve may magnify rounding. Predictions are then accurate to about 1e-10."""
NEAR_ZERO = 1e4 * EPSILON
"""scikit-learn's PLS adds EPSILON to the length of its weights, and stops at a residual near it."""
RANK_PER_ALPHA = 40
"""Eigenvectors cost less than real fits up to a rank of this much for each alpha; with ten alphas, at any rank."""


def _ridge(models: Sequence[Any], fold: FoldData) -> list[Responses | None]:
    """With X'X = VΛV', the coefficients are V (Λ + α)⁻¹ V'X'y. A wide table takes XX' instead."""
    (train, test), target = fold.numbers(), fold.target(with_rounding=True)
    alphas = np.array([model.alpha for model in models], dtype=float)
    if alphas.ndim > 1 or (len(models) < 10 and min(train.shape) > RANK_PER_ALPHA * len(models)):
        raise Unsuitable("real fits are as quick")
    mean, target_mean = train.sum(axis=0) / len(train), target.sum() / len(train)
    train, test, target = train - mean, test - mean, target - target_mean
    if train.shape[1] < len(train):
        gram, cross = train.T @ train, target @ train
    else:
        gram, cross, test = train @ train.T, target, test @ train.T
        gram += gram.trace() / len(gram) ** 2  # fills the direction that centring emptied
    spectrum, vectors = np.linalg.eigh(gram)
    least_alpha = (spectrum[-1] - MAX_CONDITION * spectrum[0]) / (MAX_CONDITION - 1)
    penalised = spectrum + np.where(accurate := alphas > least_alpha, alphas, np.inf)[:, None]
    predictions = (cross @ vectors / penalised) @ (test @ vectors).T + target_mean
    return [rounded(values) if is_so else None for values, is_so in zip(predictions, accurate.tolist(), strict=True)]


def _partial_least_squares(models: Sequence[Any], fold: FoldData) -> list[Responses | None]:
    """NIPALS on one target. Keeping its weights and scores orthogonal does the work of deflating the table."""
    (train, test), target = fold.numbers(), fold.target(with_rounding=True)
    count, sizes = len(train), [model.n_components for model in models]
    rows = np.vstack([train, test])
    rows -= train.mean(axis=0)
    train, residual = rows[:count], target - target.mean()
    squares, spread = np.einsum("ij,ij->j", train, train), target.std()
    if models[0].scale:
        rows /= np.sqrt(np.where(squares > 0, squares / (count - 1), 1))
    norm, unit = np.sqrt(np.vdot(train, train)), spread if models[0].scale else 1
    most = min(max(sizes), count - 1, train.shape[1])
    weights, scores = np.zeros((most, train.shape[1])), np.zeros((most, len(rows)))
    predictions = [np.full(len(test), target.mean())]
    for weight, score in zip(weights, scores, strict=True):
        direction = residual @ train
        direction -= weights @ direction @ weights
        covariance, left = sqrt(direction @ direction), sqrt(residual @ residual)
        is_clear_of_zero = left > NEAR_ZERO * unit and covariance * unit > NEAR_ZERO * left**2
        if not (is_clear_of_zero and covariance > pls.MIN_PROGRESS * norm * left):
            break
        weight[:] = direction / covariance
        projected = rows @ weight
        projected -= scores[:, :count] @ projected[:count] @ scores
        score[:] = projected / sqrt(projected[:count] @ projected[:count])
        fitted = score * (residual @ score[:count])
        # Rounding turns the component by about EPSILON * norm * left / covariance.
        if norm * left * np.abs(fitted).max() > MAX_CONDITION * spread * covariance:
            break
        residual = residual - fitted[:count]
        predictions.append(predictions[-1] + fitted[count:])
    return [rounded(predictions[size]) if size < len(predictions) else None for size in sizes]


_RIDGE = ridge.MODELS["Ridge"].where(fit_intercept=(True,), solver=ridge.DIRECT_SOLVERS)
PATHS = {
    "Ridge": SolutionPath(_ridge, "alpha", _RIDGE),
    "PLSRegression": SolutionPath(_partial_least_squares, "n_components", pls.MODELS["PLSRegression"]),
}
