"""Seeded random pipelines, searches and tables, against scikit-learn."""

import numpy as np
import pytest
from sklearn import model_selection as ms
from sklearn.base import clone

from loo_advisor.evaluate.fitting.sharing.protocol import FoldData
from loo_advisor.evaluate.fitting.sharing.search import share
from tests.shortcuts.awkward import awkward
from tests.shortcuts.grids import GRIDS
from tests.shortcuts.refits import assert_same, methods_of
from tests.shortcuts.test_paths import assert_as_alone

pytestmark = pytest.mark.filterwarnings("ignore")

SCORINGS = {
    False: [None, "neg_mean_squared_error", "neg_mean_absolute_error", "neg_median_absolute_error"],
    True: [None, "balanced_accuracy", "f1_macro", "roc_auc_ovr", "neg_log_loss"],
}
SETTINGS = {
    "class_weight": ["balanced", {0: 3.0}, {1: 0.0}],
    "criterion": ["entropy", "absolute_error", "poisson"],
    "max_features": [1, 0.5, None],
    "bootstrap": [False, True],
    "min_samples_leaf": [3],
    "ccp_alpha": [0.02],
    "kernel": ["linear", "poly", "sigmoid"],
    "decision_function_shape": ["ovo"],
    "shrinking": [False],
    "tol": [0.1],
}


def pick(rng, options):
    return options[rng.integers(len(options))]


def draw(seed):
    """A grid whose model has some unusual settings, and an awkward table with an awkward target."""
    rng, grid = np.random.default_rng([seed, 7]), GRIDS[seed % len(GRIDS)]
    pipeline = clone(grid.pipeline)
    model = pipeline[-1]
    changed = [name for name in SETTINGS if name in model.get_params() and rng.random() < 0.25]
    model.set_params(**{name: pick(rng, SETTINGS[name]) for name in changed})
    if hasattr(model, "shrinking"):
        model.max_iter = 2_000  # libsvm takes minutes on an outlier
    X, y = awkward(seed, grid.rows, grid.columns, grid.classes)
    X = pick(rng, [X, X, X.round(), np.sign(X).astype(int), np.asfortranarray(X), X.astype(np.float32)])
    if grid.classes:
        rare = np.where(np.arange(len(y)) < rng.integers(6, 10), 7, y)
        y = pick(rng, [y, rare, rare.astype(float), np.array(list("dcba"), dtype=object)[y]])
    else:
        y = pick(rng, [y, y.round().astype(int), 0.1 * (X[:, 0] > np.median(X[:, 0])), X[:, :2] @ [0.3, 0.7]])
    return rng, pipeline, grid, X, y


@pytest.mark.parametrize("seed", range(2 * len(GRIDS)))
def test_each_candidate_answers_as_it_does_alone(seed):
    rng, pipeline, grid, X, y = draw(seed)
    candidates = [clone(pipeline).set_params(**setting) for setting in ms.ParameterGrid(grid.parameters)]
    weights = rng.integers(3, size=len(y) - 5).astype(float) if rng.random() < 0.15 else None
    fold = FoldData(X[5:], y[5:], X[:5], methods_of(pipeline), weights, may_round=rng.random() < 0.8)
    assert_as_alone(candidates, fold, **({} if weights is None else {"model__sample_weight": weights}))


@pytest.mark.parametrize("seed", range(100, 100 + len(GRIDS)))
def test_a_search_names_the_real_winner(seed):
    rng, pipeline, grid, X, y = draw(seed)
    splitter = ms.StratifiedKFold if grid.classes else ms.KFold
    cv = pick(rng, [2, 3, splitter(2, shuffle=True, random_state=seed), ms.ShuffleSplit(2, random_state=seed)])
    search = ms.GridSearchCV(pipeline, grid.parameters, cv=cv, scoring=pick(rng, SCORINGS[bool(grid.classes)]))
    fits = share(search)
    for train in (np.arange(5, len(y)), 5 + rng.permutation(len(y) - 5)):
        answer = fits.predict(FoldData(X[train], y[train], X[:5], ["predict"])).get(0)
    if answer:  # the second time, from the splits that it kept
        real = clone(search).fit(X[train], y[train])
        assert answer.settings == real.best_params_
        assert_same(answer.outputs["predict"], real.predict(X[:5]), answer.is_exact)
