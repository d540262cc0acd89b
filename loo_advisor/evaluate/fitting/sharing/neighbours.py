"""k nearest neighbours: one query serves every k and both weightings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.fitting.refit import Responses
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath, rounded
from loo_advisor.evaluate.fitting.shortcuts.neighbours import LEAST_WEIGHED_DISTANCE, MODELS, TIE_MARGIN
from loo_advisor.evaluate.fitting.shortcuts.problem import CLASS_MARGIN, lead_of_best
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable

MAX_DIRECT_WORK = 300_000
"""Pairs of rows times the work on each, for one candidate. Beyond it scikit-learn's search is worth its checks."""
SORTING_WORK = 100
"""Putting a distance in order costs as much as this many columns."""
_POWERS = {"euclidean": 2, "l2": 2, "manhattan": 1, "cityblock": 1, "l1": 1}


def _regress(models: Sequence[Any], fold: FoldData) -> list[Responses | None]:
    target = fold.target(with_rounding=True)
    return [None if means is None else rounded(means[:, 0]) for means in _means(models, fold, target[:, None])]


def _classify(models: Sequence[Any], fold: FoldData) -> list[Responses | None]:
    classes, labels = fold.labels()
    answers: list[Responses | None] = []
    for model, shares in zip(models, _means(models, fold, np.eye(len(classes))[labels]), strict=True):
        is_counted = model.weights == "uniform"
        if shares is None or not (is_counted or lead_of_best(shares).min() > CLASS_MARGIN):
            answers.append(None)
        else:
            answers.append(fold.votes(shares, classes, is_exact=is_counted))
    return answers


def _means(models: Sequence[Any], fold: FoldData, values: Floats) -> list[Floats | None]:
    """For each model, the mean of `values` over each test row's neighbours; None if those are in doubt."""
    train, test = fold.numbers()
    most = min(max(model.n_neighbors or 0 for model in models), len(train) - 1)
    is_direct = len(train) * len(test) * (train.shape[1] + SORTING_WORK) <= MAX_DIRECT_WORK * len(models) ** 0.5
    if not most or not (is_direct or len(models) > 1):
        raise Unsuitable("real fits are as quick")
    nearest, distances = _query(train, test, most + 1, _POWERS.get(models[0].metric, models[0].p), is_direct)
    # scikit-learn may take a squared distance from squared lengths, and rounds in proportion to those.
    squares = distances**2
    magnitude = np.einsum("ij,ij->i", test, test) + squares
    is_clear = (squares[1:] - squares[:-1] > TIE_MARGIN * magnitude[1:]).all(axis=1).tolist()
    values = values[nearest[:most]]
    means = {"uniform": values.cumsum(axis=0) / np.arange(1.0, most + 1)[:, None, None]}
    is_weighed = fold.may_round and any(model.weights == "distance" for model in models)
    if is_weighed and (squares[0] > LEAST_WEIGHED_DISTANCE * magnitude[0]).all():
        weights = 1 / distances[:most, :, None]
        means["distance"] = (values * weights).cumsum(axis=0) / weights.cumsum(axis=0)
    asked = [(model.weights, model.n_neighbors or 0) for model in models]
    return [means[how][k - 1] if 0 < k <= most and is_clear[k - 1] and how in means else None for how, k in asked]


def _query(train: Floats, test: Floats, count: int, power: int, is_direct: bool) -> tuple[Rows, Floats]:
    """The nearest training rows and their distances: a line for each rank, with an entry for each test row."""
    if is_direct:
        distances = cdist(test, train, "euclidean" if power == 2 else "cityblock")
        nearest = distances.argsort(axis=1)[:, :count].T
        return nearest, distances[np.arange(len(test)), nearest]
    from sklearn.neighbors import NearestNeighbors

    distances, nearest = NearestNeighbors(n_neighbors=count, p=power).fit(train).kneighbors(test)
    return nearest.T, distances.T


_UNDERSTOOD = MODELS["KNeighborsRegressor"].where(metric=("minkowski", *_POWERS), p=(1, 2))
PATHS = {
    name: SolutionPath(solve, "n_neighbors weights algorithm leaf_size", _UNDERSTOOD, bears_rounding=True)
    for name, solve in (("KNeighborsClassifier", _classify), ("KNeighborsRegressor", _regress))
}
