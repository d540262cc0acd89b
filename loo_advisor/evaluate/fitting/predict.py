"""scikit-learn's `cross_val_predict`, by an exact shortcut where one applies."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, starmap
from typing import Any, Literal

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn import get_config, model_selection
from sklearn.base import is_classifier
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.parallel import Parallel, delayed

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import listed
from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.fitting import shortcuts
from loo_advisor.evaluate.fitting.bare_arrays import prepared, prepared_target
from loo_advisor.evaluate.fitting.refit import aligned, refit, weight_params
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData
from loo_advisor.evaluate.fitting.sharing.search import share
from loo_advisor.evaluate.fitting.sharing.tree import SharedFits
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Listed
from loo_advisor.evaluate.folds.index_pairs import compress
from loo_advisor.evaluate.folds.splitters import count_rows, draw_repeats
from loo_advisor.evaluate.folds.tallies import trains_on_every_level

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def cross_val_predict(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: Mapping[str, Any] | None = None,
    pre_dispatch: int | str | None = "2*n_jobs",
    method: str = "predict",
    engine: Literal["auto", "refit"] = "auto",
) -> Any:
    """Each row's prediction from the fold that holds it out, with the whole estimator refitted in every fold.

    The arguments are scikit-learn's. Forward splits are allowed too, and a row that no fold tests gets NaN.
    `engine="refit"` turns shortcuts off, and `verbose` says which engine ran, and why.

    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn.model_selection import LeaveOneOut
    >>> cross_val_predict(LinearRegression(), [[0], [1], [2], [3]], [0, 1, 2, 6], cv=LeaveOneOut()).round(2)
    array([-2.  ,  1.43,  3.71,  3.  ])
    """
    _check_arguments(X, y, method, engine)
    workers = {"n_jobs": n_jobs, "verbose": verbose, "pre_dispatch": pre_dispatch}
    if _has_own_output_shape(y, method):
        return model_selection.cross_val_predict(
            estimator, X, y, groups=groups, cv=cv, params=params, method=method, **workers
        )
    if cv is None or isinstance(cv, int | np.integer):
        cv = model_selection.check_cv(cv, y, classifier=is_classifier(estimator))
    cv, groups, fit_params = _route(estimator, cv, X, y, groups, params or {})
    folds = _one_repeat(cv, X, y, groups)
    classes: list[int] = []
    if method != "predict" and y is not None:
        y, classes = _encoded(estimator, y, folds)
    weights = _weights_among(fit_params, estimator, X)
    has_other_params = bool(fit_params) and weights is None
    if engine == "refit" or has_other_params:
        reason = "as asked" if engine == "refit" else "no shortcut takes these fit parameters"
        answer, fits = shortcuts.Answer({}, np.arange(len(folds)), reason), SharedFits({})
    else:
        answer = shortcuts.attempt(estimator, X, y, _in_any_order(estimator, folds), [method], weights)
        fits = share(estimator) if answer.unsettled.size else SharedFits({})
    if verbose:
        print(f"[loo-advisor] {_describe(answer, len(folds), fits)}")

    parts: list[tuple[Any, NDArray[Any]]] = [(slice(None), values) for values in answer.outputs.values()]
    if pending := answer.unsettled.tolist():
        data = prepared(estimator, X), prepared_target(estimator, y)
        predict = partial(_predict_fold, estimator, fits, *data, method, classes, fit_params, weights)
        splits = ((folds.train(fold), folds.test(fold)) for fold in pending)
        parts += zip(map(folds.test, pending), _each(predict, splits, workers), strict=True)
    return _assemble(parts, folds.fold_of_row != UNTESTED)


def _predict_fold(
    estimator: Any,
    fits: SharedFits,
    X: Any,
    y: Any,
    method: str,
    classes: list[int],
    fit_params: Mapping[str, Any],
    weights: Floats | None,
    train: Rows,
    test: Rows,
) -> NDArray[Any]:
    answers = fits.predict(FoldData.cut(estimator, X, y, train, test, [method], weights)) if fits.stages else {}
    answer = answers.get(0) or refit(estimator, X, y, train, test, [method], fit_params)
    if classes and 0 < len(answer.classes) < len(classes):
        return aligned(answer.outputs[method], method, list(answer.classes), classes)
    return answer.outputs[method]


def _each(work: Callable[..., Any], arguments: Iterable[Any], workers: Mapping[str, Any]) -> Iterable[Any]:
    """Handing a task to joblib takes as long as a path's solves, even with one worker."""
    if effective_n_jobs(workers["n_jobs"]) == 1 and not workers["verbose"]:
        return starmap(work, arguments)
    return list(Parallel(**workers)(starmap(delayed(work), arguments)))


def _check_arguments(X: Any, y: Any, method: str, engine: str) -> None:
    if method not in METHODS:
        raise AdvisorError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if engine not in ("auto", "refit"):
        raise AdvisorError(f"engine must be 'auto' or 'refit', not {engine!r}.")
    if y is not None and count_rows(y) != count_rows(X):
        raise AdvisorError(f"X has {count_rows(X):,} rows but y has {count_rows(y):,}.")


def _has_own_output_shape(y: Any, method: str) -> bool:
    """For a table of targets, only each estimator knows the layout of its answer; and no shortcut applies."""
    return np.ndim(y) == 2 and (method != "predict" or np.shape(y)[1] == 1 or hasattr(y, "tocsr"))


def _route(
    estimator: Any, cv: Any, X: Any, y: Any, groups: Any, params: Mapping[str, Any]
) -> tuple[Any, Any, Mapping[str, Any]]:
    """The splits, the groups and the fit parameters, as scikit-learn's metadata routing shares them out."""
    if not (get_config()["enable_metadata_routing"] and params):
        return cv, groups, params
    router = MetadataRouter(owner="cross_val_predict")
    router.add(splitter=cv, method_mapping=MethodMapping().add(caller="fit", callee="split"))
    router.add(estimator=estimator, method_mapping=MethodMapping().add(caller="fit", callee="fit"))
    routed = process_routing(router, "fit", **params)
    for_split = {**({} if groups is None else {"groups": groups}), **routed.splitter.split}
    if for_split.keys() - {"groups"}:
        return cv.split(X, y, **for_split), None, routed.estimator.fit
    return cv, for_split.get("groups"), routed.estimator.fit


def _one_repeat(cv: Any, X: Any, y: Any, groups: Any) -> Folds:
    folds, *more = islice(draw_repeats(cv, X, y, groups, keep_order=True), 2)
    if more:
        raise AdvisorError(
            "cross_val_predict only works for partitions, and this cv tests some rows more than once. "
            "Pass one repeat at a time, or use loo_advisor.run."
        )
    return folds


def _in_any_order(estimator: Any, folds: Folds) -> Folds:
    """The same folds as a shortcut needs them, if only the order of their training rows stood in its way."""
    if isinstance(folds, Listed) and shortcuts.ignores_row_order(estimator):
        return next(compress(folds, len(folds.fold_of_row), keep_order=False))
    return folds


def _encoded(estimator: Any, y: Any, folds: Folds) -> tuple[Rows, list[int]]:
    """Each row's class as a number, which is what scikit-learn fits on for scores by class; and all those numbers."""
    classes, labels = np.unique(np.asarray(y), return_inverse=True)
    if not trains_on_every_level(folds, labels).all():
        warnings.warn(
            f"Some training folds lack a class, so {type(estimator).__name__} gives it no chance there. "
            "Use stratified folds, or merge rare classes.",
            RuntimeWarning,
            stacklevel=3,
        )
    return labels, list(range(len(classes)))


def _weights_among(fit_params: Mapping[str, Any], estimator: Any, X: Any) -> Floats | None:
    """The final model's sample weights, if they are the only fit parameter."""
    if len(fit_params) == 1 and not get_config()["enable_metadata_routing"]:
        with suppress(AdvisorError, TypeError, ValueError):
            weights: Floats = np.asarray(next(iter(fit_params.values())), dtype=float)
            if weights.shape == (count_rows(X),) and weight_params(estimator, weights).keys() == fit_params.keys():
                return weights
    return None


def _describe(answer: shortcuts.Answer, n_folds: int, fits: SharedFits) -> str:
    if not answer.reason:
        return f"exact shortcut for {n_folds - len(answer.unsettled):,} of {n_folds:,} folds"
    served = [type(stage.estimators[0]).__name__ for stage in fits.all_stages() if stage.path]
    paths = f"; each fold tries the fast path for {listed(served)}" if served else ""
    return f"refitting {n_folds:,} folds: {answer.reason}{paths}"


def _assemble(parts: list[tuple[Any, NDArray[Any]]], tested: Mask) -> NDArray[Any]:
    """Later parts overwrite earlier ones. Labels become floats or objects if there must be room for NaN."""
    result = np.zeros((len(tested), *parts[0][1].shape[1:]), np.result_type(*{values.dtype for _, values in parts}))
    for rows, values in parts:
        result[rows] = values
    if not tested.all():
        result = result.astype(np.result_type(result, np.float32) if result.dtype.kind in "iuf" else object)
        result[~tested] = np.nan
    return result
