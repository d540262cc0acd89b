"""Searches, ours and scikit-learn's, against real nested refits."""

import warnings

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.stats import loguniform
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData
from loo_advisor.evaluate.fitting.sharing.search import share
from tests.shortcuts.awkward import as_mixed, plain
from tests.shortcuts.grids import GRIDS
from tests.shortcuts.refits import DIRECT

X, Y = plain(rows=36)
LABELS = np.where(Y > 0, "high", "low")
SCORINGS = {
    False: [None, "neg_mean_absolute_error", "neg_root_mean_squared_error", "neg_median_absolute_error"],
    True: [None, "balanced_accuracy", "f1_macro", "accuracy"],
}
KNN = ms.GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 4]}, cv=3)
ALPHAS = {"alpha": [0.1, 10, 30]}


def assert_same_choice(search, X, y):
    """Gives whether the search was served."""
    with warnings.catch_warnings(action="ignore"):
        answer = share(search).predict(FoldData(X[:-5], y[:-5], X[-5:], ["predict"])).get(0)
        if answer:
            real = clone(search).fit(X[:-5], y[:-5])
            assert str(answer.settings) == str(real.best_params_)
            ours, theirs = answer.outputs["predict"], real.predict(X[-5:])
            assert np.allclose(ours, theirs, DIRECT, DIRECT) if ours.dtype.kind == "f" else np.array_equal(ours, theirs)
    return bool(answer)


def search_of(grid, seed):
    cv = ms.KFold(3, shuffle=True, random_state=seed) if seed % 2 else 2
    return ms.GridSearchCV(grid.pipeline, grid.parameters, cv=cv, scoring=SCORINGS[bool(grid.classes)][seed % 4])


@pytest.mark.parametrize("grid", GRIDS[:21], ids=str)
def test_names_the_real_winner(grid):
    seed = GRIDS.index(grid)
    X, y = grid.table(seed)
    assert assert_same_choice(search_of(grid, seed), np.ascontiguousarray(X), y)


@pytest.mark.parametrize(
    ("search", "y"),
    [
        (clone(KNN).set_params(scoring="roc_auc"), LABELS),
        (clone(KNN).set_params(scoring=make_scorer(f1_score, pos_label="low")), LABELS),
        (clone(KNN).set_params(scoring=["accuracy", "neg_log_loss"], refit="neg_log_loss"), LABELS),
        (ms.GridSearchCV(SVC(), {"C": [0.1, 1], "kernel": ["rbf", "poly"]}, cv=2, scoring="roc_auc"), LABELS),
        (ms.GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [3, 99, 8]}, cv=2), Y),
        (ms.GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [3], "leaf_size": [9, 5]}, cv=2), Y),
        (ms.GridSearchCV(Ridge(), {"alpha": [1e-13, 1e-12, 1e-14]}, cv=3), Y),
        (ms.GridSearchCV(Ridge(), ALPHAS, cv=ms.TimeSeriesSplit(3)), Y + 1e12),
        (ms.GridSearchCV(Ridge(), ALPHAS, cv=2), np.column_stack([Y, Y**2])),
        (ms.GridSearchCV(SVR(), {"C": [0.1, 1], "kernel": ["rbf", "poly"]}, cv=2, n_jobs=2), Y),
        (ms.RandomizedSearchCV(Ridge(), {"alpha": loguniform(0.1, 99)}, n_iter=4, cv=2, random_state=3), Y),
        (
            ms.GridSearchCV(
                Pipeline([("scale", "passthrough"), ("model", SVC())]),
                [{"scale": [StandardScaler(), MinMaxScaler(), None]}, {"model": [LogisticRegression()]}],
                cv=2,
            ),
            LABELS,
        ),
    ],
)
def test_scorers_ties_and_grids_of_every_form(search, y):
    with parallel_config("threading"):
        assert assert_same_choice(search, X, y)


@pytest.mark.parametrize(
    "search",
    [
        ms.GridSearchCV(Ridge(), ALPHAS, scoring=lambda model, X, y: model.coef_[0]),
        ms.GridSearchCV(Ridge(), ALPHAS, refit=lambda results: 1),
        ms.GridSearchCV(Ridge(), ALPHAS, cv=ms.LeaveOneOut()),
        ms.GridSearchCV(RandomForestRegressor(), {"n_estimators": [1, 2]}),
    ],
    ids=["own scorer", "own choice", "no score", "unseeded"],
)
def test_leaves_to_the_real_search(search):
    assert not assert_same_choice(search, X, Y)


@pytest.mark.parametrize("seed", range(6))
def test_losses_that_are_all_rounding_are_left_to_real_fits(seed):
    inputs = plain(seed)[0]
    search = ms.GridSearchCV(Ridge(), {"alpha": [1e-13, 1e-14, 0]}, cv=2, scoring="neg_mean_absolute_error")
    assert assert_same_choice(search, inputs, inputs[:, :2] @ [0.3, 0.7])


def test_a_search_behind_a_step_in_cross_val_predict(monkeypatch):
    model, frame, labels = make_pipeline(StandardScaler(), KNN), pd.DataFrame(X), pd.Series(LABELS)
    expected = ms.cross_val_predict(model, frame, labels, cv=3, method="predict_proba")
    monkeypatch.delattr(ms._search.BaseSearchCV, "_format_results")
    assert np.array_equal(loo_advisor.cross_val_predict(model, frame, labels, cv=3, method="predict_proba"), expected)


def test_failures_follow_error_score():
    search = ms.GridSearchCV(Ridge(), {"alpha": [-1, 1]}, cv=2)
    with pytest.warns(FitFailedWarning):
        predicted = loo_advisor.cross_val_predict(search, X, Y, cv=2)
    assert predicted == pytest.approx(ms.cross_val_predict(Ridge(), X, Y, cv=2))
    with pytest.raises(ValueError, match="alpha"):
        loo_advisor.cross_val_predict(search.set_params(error_score="raise"), X, Y, cv=2)


@pytest.mark.parametrize(
    ("X", "y", "options"),
    [
        (X, Y, {"model": "ridge", "params": ALPHAS, "top_features": [2, 4]}),
        (as_mixed(X), Y, {"model": ["ridge", "knn"], "metric": "mae"}),
        (X.round(), Y.round(), {"model": "knn", "params": {"n_neighbors": [1, 2, 3]}, "metric": "mae"}),
        (X, LABELS, {"model": ["logistic", "lda"], "params": {"C": [0.1, 1]}, "metric": "roc_auc"}),
        (X, Y, {"model": ms.GridSearchCV(Ridge(), ALPHAS, cv=2), "group": np.arange(36) // 3, "cv": "group-kfold:3"}),
    ],
)
def test_run_has_the_winners_and_score_of_refits(X, y, options):
    options = {"cv": "kfold:3", "inner_folds": 2, "repeats": 1, "force": True} | options
    ours, theirs = (loo_advisor.run(X, y, engine=engine, **options) for engine in ("auto", "refit"))
    assert (ours.selection.wins, ours.selection.final) == (theirs.selection.wins, theirs.selection.final)
    assert ours.selection.unnested == pytest.approx(theirs.selection.unnested, rel=DIRECT)
    assert ours.score == pytest.approx(theirs.score, rel=DIRECT)


@pytest.mark.parametrize("score", [-np.inf, np.inf, np.nan])
def test_a_search_without_a_finite_score_names_no_winner(score):
    search = ms.GridSearchCV(Ridge(), ALPHAS, cv=2, scoring=lambda model, X, y: score)
    with pytest.raises(AdvisorError, match="can choose no candidate"):
        loo_advisor.run(X, Y, model=search, cv=3, metric="mae")
    with pytest.raises(AdvisorError, match="none can be chosen"):
        loo_advisor.run(X, Y, model="ridge", params=ALPHAS, cv=3, metric=lambda actual, predicted: score)
