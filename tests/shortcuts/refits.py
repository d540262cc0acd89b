"""The contract, checked against scikit-learn's own refits."""

import warnings

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from loo_advisor.evaluate.fitting.shortcuts import attempt

DIRECT, ITERATIVE = 1e-8, 1e-6


def methods_of(estimator):
    return [name for name in ("predict", "predict_proba", "decision_function") if hasattr(estimator, name)]


def assert_same(ours, theirs, is_exact):
    assert ours.shape == theirs.shape
    assert ours.dtype == theirs.dtype or {ours.dtype.kind, theirs.dtype.kind} == {"O", "U"}
    if is_exact or ours.dtype.kind != "f":
        assert np.array_equal(ours, theirs)
    else:
        assert (np.abs(ours - theirs) <= DIRECT * np.maximum(1, np.abs(theirs))).all()


def _most_telling(numbers, X, folds):
    """The folds with the most extreme test rows first, since that is where a shortcut loses accuracy."""
    values = pd.DataFrame(X.toarray() if issparse(X) else X).select_dtypes("float")
    extremity = ((values - values.mean()) / values.std()).abs().max(axis=1).fillna(0).to_numpy()
    return sorted(numbers, key=lambda fold: -extremity[folds.test(fold)].max())


def worst_error(answer, estimator, X, y, folds, most=None, weights=None):
    """Over the folds that the shortcut settled, relative to max(1, |refit|). A wrong label counts as 1."""
    worst = 0.0
    for fold in _most_telling(np.setdiff1d(np.arange(len(folds)), answer.unsettled), X, folds)[:most]:
        train, test = folds.train(fold), folds.test(fold)
        with warnings.catch_warnings(action="ignore"):
            fit_params = {} if weights is None else {"model__sample_weight": weights[train]}
            fitted = clone(estimator).fit(_safe_indexing(X, train), y[train], **fit_params)
            for method, output in answer.outputs.items():
                expected = getattr(fitted, method)(_safe_indexing(X, test))
                assert output[test].shape == expected.shape
                if expected.dtype.kind == "f":
                    error = np.abs(output[test] - expected) / np.maximum(1, np.abs(expected))
                else:
                    error = output[test] != expected
                worst = np.maximum(worst, error.max())
    return worst


def assert_exact(estimator, X, y, folds, *, unsettled=0, converged=None):
    """The shortcut runs, leaves at most `unsettled` folds, and matches refits (of `converged`, if given)."""
    answer = attempt(estimator, X, y, folds, methods_of(estimator))
    assert answer.outputs, answer.reason
    assert len(answer.unsettled) <= unsettled
    if converged is None:
        assert worst_error(answer, estimator, X, y, folds) <= DIRECT
    else:
        assert worst_error(answer, converged, X, y, folds) <= ITERATIVE
    return answer
