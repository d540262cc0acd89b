"""Plain fits and predictions. Every call into a user's model passes through here, and hands it copies of the data."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import parallel_config
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import _safe_indexing, get_tags

from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.targets import Outputs

_FOR_UNSEEN_CLASS = {
    "predict_proba": 0.0,
    "predict_log_proba": np.finfo(float).min,
    "decision_function": np.finfo(float).min,
}
"""The column of a class that the training rows lack, as scikit-learn's `cross_val_predict` fills it."""


class Responses(NamedTuple):
    """What a model answered for some test rows."""

    outputs: Outputs
    """By method, in the model's own shape."""
    classes: Sequence[Any] | NDArray[Any] = ()
    """Those that it was trained on."""
    is_exact: bool = True
    """Otherwise its numbers may differ from a real fit's by rounding. Labels never do."""
    settings: Mapping[str, Any] = {}
    """What its search chose."""


def copy_of(data: Any) -> Any:
    """A copy in the same memory layout, so that sums over it round alike."""
    return data.copy() if isinstance(data, pd.DataFrame | pd.Series) or sparse.issparse(data) else deepcopy(data)


def take(X: Any, rows: Rows) -> Any:
    """These rows, by position."""
    if isinstance(X, np.ndarray) and X.flags.fnc and X.ndim == 2:
        return X.T.take(rows, axis=1).T  # stays by column, as a frame does
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.take(rows)
    if sparse.issparse(X):
        return X.tocsr()[rows]
    return None if X is None else _safe_indexing(X, rows)


def sides(estimator: Any, X: Any, train: Rows, test: Rows) -> tuple[Any, Any]:
    """A fold's training and test inputs. A precomputed kernel also loses the columns that it may not train on."""
    X_train, X_test = take(X, train), take(X, test)
    is_square = getattr(X, "shape", ())[1:2] == (_length(X),)
    if is_square and isinstance(estimator, BaseEstimator) and get_tags(estimator).input_tags.pairwise:
        return _safe_indexing(X_train, train, axis=1), _safe_indexing(X_test, train, axis=1)
    return X_train, X_test


def fit_on_copy(model: Any, X: Any, y: Any, fit_params: Mapping[str, Any] | None = None) -> Any:
    """`model`, fitted. A step that writes to its input would otherwise pass what it learned on to other folds."""
    data = [X] if y is None else [X, y]
    params = {name: copy_of(value) if hasattr(value, "shape") else value for name, value in (fit_params or {}).items()}
    model.fit(*map(copy_of, data), **params)
    return model


def transform_copies(step: Any, X_train: Any, y_train: Any, X_test: Any) -> tuple[Any, Any]:
    """Both sides after `step`, which is fitted as a Pipeline fits it."""
    X_train, y_train = copy_of(X_train), copy_of(y_train)
    if hasattr(step, "fit_transform"):
        return step.fit_transform(X_train, y_train), step.transform(copy_of(X_test))
    return step.fit(X_train, y_train).transform(X_train), step.transform(copy_of(X_test))


def responses(fitted: Any, X: Any, methods: Iterable[str]) -> Responses:
    with parallel_config(backend="sequential"):  # a forest's threads would add up its trees in any order
        outputs = {method: np.asarray(getattr(fitted, method)(copy_of(X))) for method in methods}
    return Responses(outputs, getattr(fitted, "classes_", ()))


def weight_params(estimator: Any, weights: Floats | None) -> dict[str, Floats]:
    """The argument of `fit` that takes these weights to the final model."""
    return {} if weights is None else {_weight_keyword(estimator): weights}


def _weight_keyword(estimator: Any) -> str:
    if steps := getattr(estimator, "steps", None):
        name, last = steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    parameters = signature(estimator.fit).parameters
    passes_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    wrapped = [part for name in ("estimator", "regressor") if hasattr(part := getattr(estimator, name, None), "fit")]
    # A wrapper such as CalibratedClassifierCV would take the weights, and fit its model without them.
    inner_keyword = _weight_keyword(wrapped[0]) if wrapped else "sample_weight"
    if passes_on:
        return inner_keyword
    if "sample_weight" not in parameters:
        raise AdvisorError(
            f"{type(estimator).__name__} cannot be fitted with sample weights. "
            "Choose a model that can, or leave out --sample-weight."
        )
    return "sample_weight"


def refit(
    estimator: Any, X: Any, y: Any, train: Rows, test: Rows, methods: Iterable[str], fit_params: Mapping[str, Any]
) -> Responses:
    """A fresh clone's answers for one fold. Fit parameters with an entry for every row are cut to the training rows."""
    X_train, X_test = sides(estimator, X, train, test)
    params = {name: take(value, train) if _length(value) == _length(X) else value for name, value in fit_params.items()}
    return responses(fit_on_copy(clone(estimator), X_train, take(y, train), params), X_test, methods)


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, list | tuple) else next(iter(getattr(value, "shape", ())), None)


def checked(answers: Responses, n_rows: int, classes: NDArray[Any] | None) -> Outputs:
    """Each method's answer in a form that can be scored, with a column for each of `classes` in that order.

    With two classes `decision_function` is one score a row, which rises with `classes[1]`.
    """
    predictions = {}
    for method, values in answers.outputs.items():
        if method in ("predict", "decision_function") and values.shape[1:] == (1,):
            values = values[:, 0]
        if values.shape[:1] != (n_rows,):
            raise AdvisorError(f"the model's {method} gave an array of shape {values.shape} for {n_rows} rows.")
        if values.dtype.kind == "f" and (np.isnan(values) if method != "predict" else ~np.isfinite(values)).any():
            raise AdvisorError(f"the model's {method} gave NaN or infinity.")
        if method in _FOR_UNSEEN_CLASS:
            values = aligned(values, method, np.asarray(answers.classes).tolist(), np.asarray(classes).tolist())
        predictions[method] = values
    return predictions


def aligned(values: NDArray[Any], method: str, seen: list[Any], classes: list[Any]) -> NDArray[Any]:
    """The columns that stand for the classes `seen`, spread over all `classes`."""
    if method == "decision_function" and len(seen) == 2:
        if values.ndim == 1:
            if len(classes) == 2:
                return values if seen == classes else -values
            values = np.column_stack([-values, values])
        elif len(classes) == 2:
            return aligned(values[:, 1] - values[:, 0], method, seen, classes)
    if values.shape[1:] != (len(seen),):
        raise AdvisorError(f"the model's {method} gave shape {values.shape}, not a column for each of {seen}.")
    if seen == classes:
        return values
    spread = np.full((len(values), len(classes)), _FOR_UNSEEN_CLASS[method])
    spread[:, [classes.index(label) for label in seen]] = values
    return spread
