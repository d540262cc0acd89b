"""The metrics of predicted classes, with scikit-learn's conventions.

Each is a function of three counts for every class: its hits, its actual rows and its predicted rows. A row adds to
one of each, so its influence is the sum of three slopes.
"""

from typing import Any

import numpy as np

from loo_advisor.concepts.metrics import Metric
from loo_advisor.evaluate.arrays import Floats, sums_by
from loo_advisor.evaluate.scoring.tested import Estimate, Tested

STEP = 1e-20
"""Of the complex-step derivative, Im f(x + ih) / h, which is exact to rounding for any step this small."""


def confusion_estimate(metric: Metric, tested: Tested, positive: int) -> Estimate:
    y, predicted, weights = tested.target.y, tested.outputs["predict"], tested.weights
    classes, hit = tested.target.n_classes, y == predicted
    subject = 1 - positive if metric.of_negative_class else positive
    hits = sums_by(y, weights * hit, classes)
    counts = np.array([hits, sums_by(y, weights, classes), sums_by(predicted, weights, classes)])
    nudges = 1j * STEP * np.eye(counts.size).reshape(-1, *counts.shape) * (counts > 0)
    with np.errstate(all="ignore"):
        value = float(_value(metric, counts, subject))
        slopes = _value(metric, counts + nudges, subject).imag.reshape(counts.shape) / STEP
        influence = weights * (slopes[0, y] * hit + slopes[1, y] + slopes[2, predicted])
        if metric.average == "binary":
            evidence = weights * (_fraction(metric, hit & (y == subject), y == subject, predicted == subject)[1] > 0)
        else:
            evidence = _ratio(weights, counts[1, y])
    return Estimate(tested, value if np.isfinite(value) else np.nan, influence, _ratio(evidence, evidence.sum()))


def _value(metric: Metric, counts: Any, subject: int) -> Any:
    """The last two axes of `counts` are the kind of count and the class."""
    hits, actual, predicted = np.moveaxis(counts, -2, 0)
    rows = actual.sum(axis=-1)
    by_chance = (actual * predicted).sum(axis=-1)
    beyond_chance = hits.sum(axis=-1) * rows - by_chance
    match metric.function:
        case "balanced_accuracy_score":
            return _ratio(hits, actual).sum(axis=-1) / np.count_nonzero(actual, axis=-1)
        case "matthews_corrcoef":
            spreads = [each.sum(axis=-1) ** 2 - (each**2).sum(axis=-1) for each in (actual, predicted)]
            return _ratio(beyond_chance, np.sqrt(spreads[0] * spreads[1]))
        case "cohen_kappa_score":
            return beyond_chance / (rows**2 - by_chance)
        case "class_likelihood_ratios":
            recalls = hits / actual
            sensitivity, specificity = recalls[..., subject], recalls[..., 1 - subject]
            return (1 - sensitivity) / specificity if metric.is_loss else sensitivity / (1 - specificity)
    part, whole = _fraction(metric, hits, actual, predicted)
    match metric.average:
        case "binary":
            return _ratio(part, whole)[..., subject]
        case "micro":
            return part.sum(axis=-1) / whole.sum(axis=-1)
        case "macro":
            return _ratio(part, whole).sum(axis=-1) / np.count_nonzero(actual + predicted, axis=-1)
    return (_ratio(part, whole) * actual).sum(axis=-1) / rows


def _fraction(metric: Metric, hits: Any, actual: Any, predicted: Any) -> tuple[Any, Any]:
    """The numerator and the denominator of precision, recall, F1 or the Jaccard index."""
    either = 1.0 * actual + predicted
    wholes = {
        "precision_score": predicted,
        "recall_score": actual,
        "f1_score": either / 2,
        "jaccard_score": either - hits,
    }
    return hits, wholes[metric.function]


def _ratio(part: Any, whole: Any) -> Floats:
    """0 where the whole is."""
    return np.where(whole == 0, 0, part / np.where(whole == 0, 1, whole))
