"""Trees, forests and boosters.

An ensemble's trees are grown in turn from one stream of random numbers, so the largest holds the others. On a small
table a forest spends most of its time cloning and checking its trees, so here one tree is fitted again and again.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.utils import check_random_state

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting.refit import Responses, fit_on_copy, responses, weight_params
from loo_advisor.evaluate.fitting.sharing.probe import probed
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath, unfitted_copy
from loo_advisor.evaluate.fitting.shortcuts.protocol import Understood, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import class_name, require_understood

FEW_CELLS = 3_000
"""Up to here a tree is grown sooner than it is checked, so a forest gains nothing from threads."""

_GROWTH = (
    "max_depth min_samples_split min_samples_leaf min_weight_fraction_leaf max_features max_leaf_nodes "
    "min_impurity_decrease ccp_alpha random_state"
)
_PLAIN_SPLITS = {
    "criterion": ("gini", "entropy", "log_loss", "squared_error", "absolute_error"),
    "monotonic_cst": (None,),
    "categorical_features": (None,),
}
_TREE = Understood(f"{_GROWTH} splitter class_weight", _PLAIN_SPLITS)
_FOREST = Understood(f"{_GROWTH} n_estimators bootstrap n_jobs verbose warm_start", _PLAIN_SPLITS).where(
    class_weight=(None,), max_samples=(None,), oob_score=(False,)
)


def _read(model: Any, fold: FoldData) -> tuple[NDArray[Any], Callable[[Floats], Responses]]:
    """The target as trees take it, and the way from the values of their leaves to responses."""
    if not is_classifier(model):
        return fold.target(), lambda means: Responses({"predict": means[:, 0]})
    classes, labels = fold.labels()
    return fold.y_train if model.class_weight else labels, partial(fold.votes, classes=classes)


def _tree(models: Sequence[Any], fold: FoldData) -> list[Responses]:
    (train, test), (target, respond) = fold.numbers(np.float32), _read(models[0], fold)
    with config_context(skip_parameter_validation=True):
        trees = (unfitted_copy(model).fit(train, target, check_input=False) for model in models)
        return [respond(tree.tree_.predict(test)) for tree in trees]


def _grow(models: Sequence[Any], fold: FoldData) -> list[Responses]:
    """A forest draws a seed for each tree. That seed gives the tree's bootstrap sample and, afresh, its splits."""
    forest, sizes = models[0], {model.n_estimators for model in models}
    (train, test), (target, respond) = fold.numbers(np.float32), _read(forest, fold)
    tree = clone(forest.estimator).set_params(**{name: getattr(forest, name) for name in forest.estimator_params})
    tree.random_state = generator = np.random.RandomState(0)
    seeds = check_random_state(deepcopy(forest.random_state)).randint(np.iinfo(np.int32).max, size=max(sizes))
    rows, total, answers = len(train), 0, {}
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for size, seed in enumerate(seeds, start=1):
            generator.seed(seed)
            counts = np.bincount(generator.randint(rows, size=rows), minlength=rows) if forest.bootstrap else None
            generator.seed(seed)
            total = total + tree.fit(train, target, counts, check_input=False).tree_.predict(test)
            if size in sizes:
                answers[size] = respond(np.divide(total, size))
    return [answers[model.n_estimators] for model in models]


def _forest(models: Sequence[Any], fold: FoldData) -> Sequence[Responses]:
    with suppress(Unsuitable):
        require_understood(models[0], {class_name(models[0]): _FOREST})
        if effective_n_jobs(models[0].n_jobs) == 1 or fold.numbers(np.float32)[0].size <= FEW_CELLS:
            return probed(_grow, models, fold, n_estimators=2)
    return _truncate(models, fold)


def _truncate(
    models: Sequence[Any], fold: FoldData, size: str = "n_estimators", trees: str = "estimators_"
) -> list[Responses]:
    largest = clone(max(models, key=lambda model: getattr(model, size)))
    fit_on_copy(largest, fold.X_train, fold.y_train, weight_params(largest, fold.weights))
    answers = []
    for model in models:
        smaller, count = copy(largest), getattr(model, size)
        setattr(smaller, size, count)
        setattr(smaller, trees, getattr(largest, trees)[:count])
        answers.append(responses(smaller, fold.X_test, fold.methods))
    return answers


_BY_FAMILY = {
    "DecisionTree": SolutionPath(partial(probed, _tree), f"{_GROWTH} criterion", _TREE, real_fits="each"),
    "RandomForest": SolutionPath(_forest, "n_estimators", real_fits="one"),
    "ExtraTrees": SolutionPath(_forest, "n_estimators", real_fits="one"),
    "GradientBoosting": SolutionPath(_truncate, "n_estimators", real_fits="one"),
    "HistGradientBoosting": SolutionPath(
        partial(_truncate, size="max_iter", trees="_predictors"), "max_iter", real_fits="one"
    ),
}
PATHS = {family + kind: path for family, path in _BY_FAMILY.items() for kind in ("Regressor", "Classifier")}
