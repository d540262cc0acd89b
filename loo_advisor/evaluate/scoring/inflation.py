"""How much to widen a variance over units, which takes the fitted models as fixed. The constants rest on simulation."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from loo_advisor.advice.units import FEWEST_ORIGINS
from loo_advisor.concepts.metrics import Metric
from loo_advisor.evaluate.arrays import distinct, sums_by
from loo_advisor.evaluate.scoring.aggregation import are_repeats
from loo_advisor.evaluate.scoring.stationarity import autocorrelation, effective_points
from loo_advisor.evaluate.scoring.tested import Estimate
from loo_advisor.evaluate.scoring.units import Units

LEAST = 1.2
FOR_SKEW = 5
"""Over the count of units, this is added for a metric without bounds: a few units mostly miss the large losses."""
PER_COVARIANCE = 1.5
"""More than 1, because the covariance is estimated with much noise."""
FEWEST_REPEATS = 5
OVER_TIME = 1.35
DOUBLED = 2.0
"""The limit if losses depend on the training units one at a time: a covariance cannot exceed the variance."""
MOST = 4.0
PER_NOISE_SHARE = {"regression": 4, "classification": 7}
"""For a difference. Noise counts for more among classes, where a little of it flips a prediction or a rank."""
NOISE_SHARE_OF_LABELS = 0.1
"""Assumed where classes come without probabilities. It lies between a linear model's and five neighbours'."""


def of_a_score(estimates: Sequence[Estimate], units: Units, metric: Metric, variance: float, count: float) -> float:
    """The factor for this variance over `count` effective units."""
    tested = estimates[0].tested
    if not units.are_exchangeable:
        return DOUBLED if units.time is None else OVER_TIME + _carried_over(estimates[0], units)
    least = LEAST if metric.is_bounded else LEAST + FOR_SKEW / count
    if tested.folds == 1:
        return least
    # An AUC's placements depend on the fold-mates themselves, which hides what those do to the model.
    if metric.formula != "auc" and len(estimates) >= FEWEST_REPEATS and are_repeats(estimates):
        covariance = _covariance_between_units(estimates, units)
        return min(MOST, least + PER_COVARIANCE * covariance / variance) if min(covariance, variance) > 0 else least

    share = _noise_share(estimates)
    factor = least * (1 + share) / (1 - share) if share < 1 else MOST
    leaves_one_out = tested.folds == distinct(units.memberships(tested.rows)[0])
    if leaves_one_out and units.kind == "row":  # it serves wide tables, where shrinkage hides the noise
        factor = max(factor, DOUBLED)
    return min(factor, MOST if leaves_one_out and not metric.is_bounded else DOUBLED)


def near_chance(factor: float, distance: float, folds: int) -> float:
    """The factor for a true AUC at this squared distance from chance, in standard errors.

    Without a signal, each model ranks by the noise in the other folds, however little its probabilities move.
    """
    return factor if folds == 1 else factor + max(0, DOUBLED - factor) / (1 + distance)


def of_a_difference(models: Sequence[Sequence[Estimate]], units: Units) -> float:
    """Equally good methods give unequal models on one table, and the more so the noisier they are."""
    if not units.are_exchangeable:
        return DOUBLED if units.time is None else OVER_TIME
    per_share = PER_NOISE_SHARE[models[0][0].tested.target.task]
    return min(DOUBLED, 1 + per_share * max(map(_noise_share, models)))


def _noise_share(estimates: Sequence[Estimate]) -> float:
    """The share of the squared error that is the model's own noise: −cov(prediction, residual) / mean(residual²).

    For least squares under leave-one-out it is about the mean leverage: the count of coefficients over that of rows.
    """
    found = []
    for tested in (each.tested for each in estimates):
        if tested.target.n_classes and "predict_proba" not in tested.outputs:
            return NOISE_SHARE_OF_LABELS
        predicted = tested.outputs.get("predict_proba", tested.outputs["predict"][:, None])
        residuals, shares = tested.target.columns - predicted, tested.shares
        covariance = (shares @ ((predicted - shares @ predicted) * residuals)).sum()
        squared_error = (shares @ residuals**2).sum()
        found.append(-covariance / squared_error if squared_error else 0)
    return float(np.clip(np.mean(found), 0, 1))


def _carried_over(estimate: Estimate, units: Units) -> float:
    """The variance of the next block's expected loss, given where the series ends, over that of the whole mean.

    The losses are taken as AR(1), and the block as the longest that gets an interval.
    """
    sums = sums_by(units.time_points(estimate.rows), estimate.influence)
    steps = 1 + np.arange(ceil(len(sums) / FEWEST_ORIGINS))
    return float(np.mean(autocorrelation(sums) ** steps) ** 2 * effective_points(sums))


def _covariance_between_units(estimates: Sequence[Estimate], units: Units) -> float:
    """What the units add to the variance by training each other's models.

    Fold-mates are missing from each other's training rows, so their losses move together from one repeat to the
    next. They are one pair in K, hence the number of folds.
    """
    [[unit]] = units.memberships(estimates[0].rows)
    value = np.mean([each.value for each in estimates])
    moves = np.array([np.bincount(unit, each.influence + each.leverage * (each.value - value)) for each in estimates])
    moves -= moves.mean(axis=0)
    products = 0.0
    for estimate, move in zip(estimates, moves, strict=True):
        fold_of_unit = np.zeros(len(move), dtype=np.intp)
        fold_of_unit[unit] = estimate.tested.fold
        by_fold = np.bincount(fold_of_unit, move)
        products += len(by_fold) * (by_fold @ by_fold - move @ move)
    return float(products / (len(estimates) - 1))
