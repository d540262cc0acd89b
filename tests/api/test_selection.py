"""Any choice among candidates is nested on the unseen unit."""

from collections import Counter

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_selection import RFECV, SelectFromModel
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import loo_advisor
from tests.tables_for_tests import codes, grouped, independent, panel

NEIGHBOURS = [1, 8, 20]


def nested_by_hand(frame, make_search, inner):
    X, y, ids = frame[["a", "b", "c"]].to_numpy(), frame.y.to_numpy(), frame.patient.to_numpy()
    predicted, searches = np.empty(len(y)), []
    for train, test in LeaveOneGroupOut().split(X, y, ids):
        searches.append(make_search(list(inner.split(X[train], y[train], ids[train]))).fit(X[train], y[train]))
        predicted[test] = searches[-1].predict(X[test])
    return predicted, searches


def knn_search(cv):
    return GridSearchCV(KNeighborsRegressor(), {"n_neighbors": NEIGHBOURS}, cv=cv, scoring="neg_mean_squared_error")


@pytest.mark.parametrize("engine", ["auto", "refit"])
def test_parameters_are_chosen_by_group_inside_each_fold(engine):
    frame = grouped(11)  # five inner folds of two groups, so the mean over folds is the mean over groups
    options = {"model": KNeighborsRegressor(), "params": {"n_neighbors": NEIGHBOURS}, "engine": engine}
    result = loo_advisor.run(frame, "y", group="patient", metric="mse", **options)
    predicted, searches = nested_by_hand(frame, knn_search, GroupKFold(5, shuffle=True, random_state=0))
    np.testing.assert_allclose(result.predictions.predicted, predicted)
    wins = Counter(f"KNeighborsRegressor n_neighbors={search.best_params_['n_neighbors']}" for search in searches)
    assert result.selection.wins == wins
    assert result.selection.final.endswith(f"={result.final_model.n_neighbors}")
    assert result.outcome.scheme.fits == 11 * (3 * 5 + 1)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("given", "inner"), [(3, GroupKFold(3, shuffle=True, random_state=0)), (GroupKFold(4), GroupKFold(4))]
)
def test_a_users_search_is_handed_group_splits_and_still_reported(given, inner, routing):
    frame = grouped(8)
    with sklearn.config_context(enable_metadata_routing=routing):
        result = loo_advisor.run(frame, "y", group="patient", model=knn_search(given), metric="mse")
    np.testing.assert_allclose(result.predictions.predicted, nested_by_hand(frame, knn_search, inner)[0])
    assert "LOO404" in codes(result.report, "warning")


def test_the_hidden_leave_one_out_of_ridge_cv_is_replaced():
    frame, alphas = grouped(8), [0.01, 10, 1000]
    result = loo_advisor.run(frame, "y", group="patient", model=make_pipeline(StandardScaler(), RidgeCV(alphas)))

    def by_hand(cv):
        return make_pipeline(StandardScaler(), RidgeCV(alphas, cv=cv, scoring="neg_mean_squared_error"))

    predicted, _ = nested_by_hand(frame, by_hand, GroupKFold(5, shuffle=True, random_state=0))
    np.testing.assert_allclose(result.predictions.predicted, predicted)
    assert "LOO404" in codes(result.report)


def test_a_search_on_independent_rows_is_left_as_it_is():
    frame, search = independent(), knn_search(KFold(3))
    search.param_grid = {"n_neighbors": [1, 8]}
    result = loo_advisor.run(frame, "y", model=search, cv=KFold(4))
    expected = cross_val_predict(search, frame[["a", "b", "c"]], frame.y, cv=KFold(4))
    np.testing.assert_allclose(result.predictions.predicted, expected)
    assert not codes(result.report, "warning")


def test_a_search_that_scores_r2_on_single_rows_does_not_just_pick_the_first():
    search = GridSearchCV(Ridge(), {"alpha": [1e6, 0.1]}, cv=LeaveOneOut())
    result = loo_advisor.run(independent(24), "y", model=search, cv="kfold:2")
    assert result.selection.final.endswith("alpha=0.1")
    assert "LOO201" in codes(result.report, "error")


class RefusesThePast(RegressorMixin, BaseEstimator):
    """Fails if it is asked about a time that is not well after all that it was trained on."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y):
        self.latest_ = X.step.max()
        return self

    def predict(self, X):
        assert X.step.min() > self.latest_ + 2 or len(X) == 400
        return np.full(len(X), float(self.level))


def test_time_and_the_gap_reach_the_inner_loop():
    frame = panel().assign(step=lambda f: f.week.rank(method="dense"))
    result = loo_advisor.run(
        frame,
        "y",
        time="week",
        gap=2,
        features="step",
        model=RefusesThePast(),
        params={"level": [99, 0]},
        cv="rolling:3",
    )
    assert result.selection.wins == {"RefusesThePast level=0": 3}


def test_features_are_screened_inside_each_fold():
    random = np.random.default_rng(0)
    result = loo_advisor.run(
        random.normal(size=(60, 500)), np.tile([0, 1], 30), top_features=[5, 10], metric="accuracy", repeats=1
    )
    assert result.score < 0.7 < result.scores[0].training
    assert sum(result.selection.wins.values()) == 10


def test_a_parameter_applies_to_the_models_that_have_it():
    result = loo_advisor.run(independent(), "y", model=["ridge", "knn"], param="alpha=1,1e6", cv="kfold:3")
    assert result.outcome.scheme.fits == 3 * (3 * 5 + 1)
    assert result.selection.final == "ridge alpha=1"


def test_forward_splits_with_no_time_column_keep_the_inner_loop_forward():
    frame = independent(400).assign(step=lambda f: np.arange(400) + f.a / 10)
    options = {"features": "step", "model": RefusesThePast(), "params": {"level": [99, 0]}}
    result = loo_advisor.run(frame, "y", cv=TimeSeriesSplit(2, gap=2), **options)
    assert result.selection.wins == {"RefusesThePast level=0": 2}


def test_a_sound_inner_splitter_is_kept():
    frame = independent(120).assign(day=np.arange(120))
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 10, 100]}, cv=TimeSeriesSplit(3, gap=5, max_train_size=8))
    result = loo_advisor.run(frame, "y", time="day", cv=TimeSeriesSplit(4), model=search, metric="mse")
    scores = cross_val_score(
        search, frame[["a", "b", "c"]], frame.y, cv=TimeSeriesSplit(4), scoring="neg_mean_squared_error"
    )
    assert result.score == pytest.approx(-scores.mean())


def test_inner_origins_start_late_enough_for_the_gap_and_the_classes():
    frame = independent(120).assign(day=np.arange(120))
    assert loo_advisor.run(frame, "y", time="day", gap=25, param="alpha=1,10").selection
    assert loo_advisor.run(frame.assign(y=frame.day % 60 > 40), "y", time="day", param="C=1,10").selection


def test_the_final_model_keeps_no_index_pairs():
    model = make_pipeline(SelectFromModel(RidgeCV(store_cv_results=True)), RidgeCV(cv=3))
    result = loo_advisor.run(grouped(), "y", group="patient", model=model)
    assert (result.final_model[0].estimator.cv, result.final_model[1].cv) == (None, 3)


def test_any_inner_loop_that_would_score_nan_is_found_and_mended():
    model = make_pipeline(SelectFromModel(RidgeCV(), threshold=0), RFECV(Ridge(), cv=LeaveOneOut()))
    result = loo_advisor.run(independent(24), "y", model=model, cv="kfold:2")
    assert "LOO201" in codes(result.report)
    assert np.isfinite(result.final_model[-1].cv_results_["mean_test_score"]).all()
