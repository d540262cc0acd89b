"""ROC AUC within each fold, for all folds at once, from DeLong's placements."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loo_advisor.concepts.metrics import Metric
from loo_advisor.evaluate.arrays import Floats, Mask, Rows, sums_by
from loo_advisor.evaluate.scoring.tested import Estimate, Tested
from loo_advisor.evaluate.targets import Outputs


def ranking(outputs: Outputs, positive: int) -> Floats:
    """For two classes: a score that rises with the positive one."""
    if "decision_function" in outputs:
        return outputs["decision_function"] * (1 if positive else -1)
    return outputs["predict_proba"][:, positive]


def tie_codes(scores: NDArray[Any], fold: Rows) -> Rows:
    """Each row's place in the order by fold and then by score. Ties share a place."""
    order = np.argsort(scores)
    order = order[np.argsort(fold[order], kind="stable")]
    codes = np.zeros_like(order)
    codes[order[1:]] = np.cumsum((np.diff(scores[order]) != 0) | (np.diff(fold[order]) != 0))
    return codes


def weight_below(ties: Rows, fold: Rows, weights: Floats) -> Floats:
    """For each row, the weight of the rows of its fold that score lower. A tie counts a half."""
    at_tie, in_fold = np.bincount(ties, weights), np.bincount(fold, weights)
    return np.asarray((np.cumsum(at_tie) - at_tie / 2)[ties] - (np.cumsum(in_fold) - in_fold)[fold])


def auc_estimate(metric: Metric, tested: Tested, positive: int) -> Estimate:
    """The mean over folds. NaN if any fold lacks a class."""
    fold, folds = tested.fold, tested.folds
    totals, aucs = np.zeros((2, folds))
    within, leverage = np.zeros((2, len(fold)))
    with np.errstate(all="ignore"):
        for ties, is_case, is_control in _contrasts(metric, tested, positive):
            cases, controls = tested.weights * is_case, tested.weights * is_control
            case_total, control_total = sums_by(fold, cases), sums_by(fold, controls)
            case_placements = weight_below(ties, fold, controls) / control_total[fold]
            control_placements = 1 - weight_below(ties, fold, cases) / case_total[fold]
            auc = np.bincount(fold, cases * case_placements) / case_total
            cases, controls = cases / case_total[fold], controls / control_total[fold]

            importance: Floats = np.ones(folds)
            if metric.average == "weighted":
                importance = case_total + control_total if "ovo" in metric.name else case_total
            totals += importance
            aucs += importance * auc
            deviations = cases * (case_placements - auc[fold]) + controls * (control_placements - auc[fold])
            within += importance[fold] * deviations
            leverage += importance[fold] * (cases + controls) / 2
        aucs, within, leverage = aucs / totals, within / (folds * totals[fold]), leverage / (folds * totals[fold])
    value = float(np.clip(aucs.mean(), 0, 1))
    # Placements sum to nothing in a fold, so the fold's own distance from the mean is shared among its rows.
    return Estimate(tested, value, within + leverage * (aucs[fold] - value), leverage)


def _contrasts(metric: Metric, tested: Tested, positive: int) -> Iterator[tuple[Rows, Mask, Mask]]:
    """The order of the scores, the cases and the controls of each AUC that is averaged."""
    y, classes = tested.target.y, tested.target.n_classes
    if classes == 2:
        yield tie_codes(ranking(tested.outputs, positive), tested.fold), y == positive, y != positive
        return
    ties = [tie_codes(column, tested.fold) for column in tested.outputs["predict_proba"].T]
    if "ovo" in metric.name:
        yield from ((ties[case], y == case, y == control) for case, control in permutations(range(classes), 2))
    else:
        yield from ((ties[case], y == case, y != case) for case in range(classes))
