"""Held-out predictions for many targets at once, as a permutation test needs them."""

from typing import Any

import numpy as np

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting import shortcuts
from loo_advisor.evaluate.fitting.procedure import Procedure
from loo_advisor.evaluate.fitting.refit import refit, weight_params
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.layout import Layout


def predict_many_targets(procedure: Procedure, X: Any, layout: Layout, folds: Folds, targets: Floats) -> Floats | None:
    """What the procedure would predict for each column of `targets`; None unless that is linear in the target.

    Entries of untested rows mean nothing.
    """
    estimator = procedure.candidates[0].estimator
    X = procedure.prepared(X)
    if procedure.why_refit() or not shortcuts.is_linear_in_target(estimator, X):
        return None
    answer = shortcuts.attempt_many_targets(estimator, X, targets, folds, layout.weights)
    values = answer.outputs.get("predict", np.zeros(targets.shape))
    fit_params = weight_params(estimator, layout.weights)
    for fold in answer.unsettled.tolist():
        test = folds.test(fold)
        answers = refit(estimator, X, targets, folds.train(fold), test, ["predict"], fit_params)
        values[test] = answers.outputs["predict"].reshape(len(test), -1)
    return values
