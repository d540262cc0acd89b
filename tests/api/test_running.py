"""Which scheme runs, what stands beside its score, and what is refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVR, LinearSVC
from sklearn.tree import DecisionTreeRegressor

import loo_advisor
from loo_advisor import AdvisorError
from loo_advisor.render.answer import plan_sentences
from tests.tables_for_tests import codes, grouped, independent, panel


def test_a_leaking_plan_gives_way_and_is_scored_beside_the_honest_one():
    frame, model = grouped(), KNeighborsRegressor(1)
    result = loo_advisor.run(frame, "y", group="patient", cv="loo", model=model, metric="mse")
    by_row = cross_val_predict(model, frame[["a", "b", "c"]], frame.y, cv=LeaveOneOut())
    assert (result.outcome.chosen, result.outcome.scheme.scheme) == ("instead of the plan", "logo")
    assert result.scores[0].planned == pytest.approx(((by_row - frame.y) ** 2).mean())
    assert result.score > 2 * result.scores[0].planned
    assert "LOO101" in codes(result.report, "error")


def test_ignoring_a_rule_does_not_let_its_leak_into_the_score():
    result = loo_advisor.run(grouped(), "y", group="patient", cv="loo", ignore="LOO101")
    assert result.outcome.scheme.scheme == "logo"


def test_a_forced_plan_runs_without_an_interval():
    result = loo_advisor.run(grouped(), "y", group="patient", cv="loo", force=True)
    assert (result.outcome.chosen, result.outcome.scheme.scheme, result.interval) == ("forced", "loo", None)


def test_a_plan_that_nobody_asked_for_gets_no_metric_or_cost_finding():
    assert not codes(loo_advisor.run(independent(12_000), "y", metric="r2").report)


def test_a_sound_plan_runs_with_its_metric_pooled_and_keeps_the_finding():
    result = loo_advisor.run(independent(), "y", cv="loo", metric="r2")
    assert (result.outcome.chosen, result.scores[0].aggregation) == ("as planned", "pooled")
    assert "LOO201" in codes(result.report)


def test_auc_is_never_pooled_over_leave_one_out():
    frame = independent(classes=2)
    assert loo_advisor.run(frame, "y", cv="loo", metric="auc").outcome.scheme.scheme == "trimmed-stratified-kfold"
    unasked = loo_advisor.run(frame, "y", cv="loo")
    assert unasked.outcome.scheme.scheme == "loo"
    assert codes(unasked.report) == {"LOO203"}
    assert [score.metric for score in unasked.scores] == ["accuracy", "log_loss"]


def test_a_panel_shows_both_uses():
    frame = panel()
    options = {"group": "store", "time": "week", "metric": "mse"}
    future = loo_advisor.run(frame, "y", **options)
    new_stores = loo_advisor.run(frame, "y", **options, unseen="group")
    assert future.outcome.scheme.scheme == "rolling"
    assert future.scores[0].new_groups == pytest.approx(new_stores.score)
    assert new_stores.scores[0].future == pytest.approx(future.score)
    by_origin = future.predictions.assign(loss=lambda p: (p.actual - p.predicted) ** 2).groupby("split").loss.mean()
    assert [part.value for part in future.outcome.breakdown.by_origin] == pytest.approx(list(by_origin))


def test_the_breakdown_names_the_worst_group_and_row():
    frame = grouped()
    frame.loc[frame.patient == "p004", "y"] += 40
    frame.loc[27, "y"] += 5
    result = loo_advisor.run(frame, "y", group="patient", metric="mse")
    assert result.outcome.breakdown.by_group[0].name == "p004"
    assert result.outcome.breakdown.worst_rows[0].row == 27
    assert any(each.code == "LOO502" and "p004" in each.message for each in result.report.findings)


def test_the_budget_ladder_is_walked_and_named():
    options = {"fit_seconds": 10, "engine": "refit", "metric": "mse"}
    result = loo_advisor.run(independent(200), "y", budget="60s", **options)
    assert result.outcome.scheme.splits == 5
    assert result.report.recommendation.economies == ("one repeat", "5 outer folds")
    with pytest.raises(AdvisorError, match="budget"):
        loo_advisor.run(independent(200), "y", budget="5s", **options)


class FailsWithoutRowZero(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        if X.index[0] != 0:
            raise RuntimeError("no convergence")
        return self

    def predict(self, X):
        return np.zeros(len(X))


def test_a_failed_fold_never_turns_into_a_score():
    with pytest.raises(AdvisorError, match="no convergence"):
        loo_advisor.run(independent(20), "y", model=FailsWithoutRowZero())


def test_each_fold_gets_a_fresh_clone_and_the_users_model_stays_unfitted():
    frame = independent(40)
    warm = RandomForestRegressor(5, warm_start=True).fit(frame[["a", "b", "c"]], frame.y)
    cold = RandomForestRegressor(5)
    scores = [loo_advisor.run(frame, "y", model=model, cv="kfold:3").score for model in (warm, cold)]
    assert scores[0] == scores[1]
    assert not hasattr(cold, "estimators_")


@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "pls", "knn", "svm", "forest", "boosting"])
def test_recipes_take_text_and_missing_values(model):
    frame = independent(60).assign(colour=np.tile(["red", "blue", None, "green"], 15))
    frame.loc[::7, "a"] = np.nan
    frame["y"] += 6 * (frame.colour == "red") + 4 * frame.b
    result = loo_advisor.run(frame, "y", model=model, cv="kfold:3", unseen="row")
    assert result.score < result.scores[0].baseline
    assert b"loo_advisor" not in pickle.dumps(result.final_model)


def test_own_pipeline_sees_the_columns_as_given():
    frame = independent().assign(code=np.tile(["01", "1", "002"], 20))
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["code"]), remainder="passthrough"), Ridge())
    result = loo_advisor.run(frame, "y", model=model, cv=KFold(4), unseen="row")
    expected = cross_val_predict(model, frame.drop(columns="y"), frame.y, cv=KFold(4))
    np.testing.assert_allclose(result.predictions.predicted, expected)


def test_every_kind_of_input_gives_one_score(tmp_path):
    import polars

    frame = grouped()
    X, y, ids = frame[["a", "b", "c"]], frame.y, frame.patient
    frame.to_csv(tmp_path / "visits.csv", index=False)
    options = {"model": Ridge(tol=1e-12), "metric": "mse"}
    expected = loo_advisor.run(frame, "y", group="patient", **options).score
    for data, target, group in [
        (tmp_path / "visits.csv", "y", "patient"),
        (polars.from_pandas(frame), "y", "patient"),
        (frame, frame.y, frame.patient),
        (X.set_axis(frame.index + 1000), y, ids),
        (X.to_numpy(), y.to_numpy(), ids.tolist()),
        (sparse.csr_matrix(X.to_numpy()), y.tolist(), ids.to_numpy()),
    ]:
        assert loo_advisor.run(data, target, group=group, **options).score == pytest.approx(expected)


def test_predictions_hold_probabilities_and_the_users_labels():
    frame = grouped(20, classes=2).assign(y=lambda f: f.y.map({0: "well", 1: "ill"}))
    predictions = loo_advisor.run(frame, "y", group="patient", repeats=2).predictions
    assert list(predictions)[-3:] == ["unseen", "group_columns", "positive"]
    assert list(predictions)[:-3] == [
        *("row", "repeat", "split", "patient", "actual", "predicted", "probability_ill", "probability_well")
    ]
    assert len(predictions) == 2 * len(frame)
    assert ((predictions.probability_ill > 0.5) == (predictions.predicted == "ill")).all()
    assert (predictions.actual == frame.y[predictions.row].to_numpy()).all()


def test_default_metrics_suit_a_model_without_probabilities():
    result = loo_advisor.run(independent(classes=2), "y", model=LinearSVC(), cv="stratified-kfold:3")
    assert [score.metric for score in result.scores] == ["auc", "accuracy"]


def test_inputs_that_give_the_target_away_are_left_out():
    frame = independent(200)
    honest = loo_advisor.run(frame, "y").score
    result = loo_advisor.run(frame.assign(in_cents=frame.y * 100), "y")
    assert result.score == pytest.approx(honest)
    assert "LOO106" in codes(result.report)


def test_a_missing_value_code_in_the_target_must_be_settled():
    frame = independent(200)
    frame.loc[::6, "y"] = -999
    with pytest.raises(AdvisorError, match="--na"):
        loo_advisor.run(frame, "y")
    assert loo_advisor.run(frame, "y", na=-999).score < 2


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"group": "pateint"}, "Did you mean 'patient'"),
        ({"y": 1.5}, {}, "constant|same|one value"),
        ({"y": "ill"}, {}, "one class"),
        ({}, {"metric": "rmes"}, "Did you mean 'rmse'"),
        ({}, {"model": "nowhere:model"}, "nowhere"),
        ({}, {"model": "forrest"}, "Did you mean 'forest'"),
        ({}, {"model": 3}, "estimator"),
        ({}, {"model": "logistic", "metric": "mse"}, "regression"),
        ({}, {"param": "alpah=1,2"}, "Did you mean 'alpha'"),
        ({}, {"param": "alpha=-1"}, "alpha"),
        ({}, {"cv": "rolling:5"}, "--time"),
        ({}, {"groups": "patient"}, "Did you mean 'group'"),
        ({}, {"group": [1, 2, 3]}, "3 values"),
        ({"patient": "p"}, {"group": "patient"}, "one group"),
        ({}, {"group": "patient", "drop": ["a", "b", "c"]}, "--features"),
    ],
)
def test_bad_input_names_its_cause(change, options, message):
    with pytest.raises(AdvisorError, match=message):
        loo_advisor.run(grouped().assign(**change), "y", **options)


def test_one_positive_row_is_refused_before_fitting():
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=60), "y": [0] * 59 + [1]})
    with pytest.raises(AdvisorError, match="one row only"):
        loo_advisor.run(frame, "y")


def test_the_default_auc_does_not_cost_a_backtest_its_origins():
    frame = independent(200, classes=2).assign(day=np.arange(200))
    frame.loc[120:160, "y"] = 0
    unasked, asked = (loo_advisor.run(frame, "y", time="day", metric=metric) for metric in (None, "auc"))
    assert (unasked.outcome.scheme.splits, unasked.scores[0].metric) == (10, "accuracy")
    assert asked.outcome.scheme.splits < 10


def test_a_lag_that_the_forecast_could_not_know_is_left_out():
    frame = independent(200).assign(day=np.arange(200), y=lambda f: f.y.cumsum())
    options, lagged = {"time": "day", "horizon": 5, "metric": "mae"}, frame.assign(lag=frame.y.shift())
    assert loo_advisor.run(lagged, "y", **options).score == pytest.approx(loo_advisor.run(frame, "y", **options).score)
    with pytest.raises(AdvisorError, match="Remove lag"):
        loo_advisor.run(lagged, "y", features="a,lag", **options)


def test_an_array_that_holds_its_target_is_refused():
    frame = independent()
    with pytest.raises(AdvisorError, match="Remove x3"):
        loo_advisor.run(frame.to_numpy(), frame.y.to_numpy())


def test_one_label_a_group_does_not_score_below_chance():
    ids, random = np.repeat(np.arange(20), 6), np.random.default_rng(0)
    runs = [
        loo_advisor.run(random.normal(size=(120, 4)), ids % 2, group=ids, metric="accuracy", repeats=1)
        for _ in range(12)
    ]
    assert np.mean([result.score for result in runs]) == pytest.approx(0.5, abs=0.04)
    as_asked = loo_advisor.run(random.normal(size=(120, 4)), ids % 2, group=ids, metric="accuracy", cv="logo")
    assert "LOO203" in codes(as_asked.report)
    assert as_asked.interval is None


@pytest.mark.parametrize("form", [list, pd.Series, lambda texts: CountVectorizer().fit_transform(texts)])
def test_copies_among_texts_and_sparse_rows_stay_together(form):
    random = np.random.default_rng(0)
    texts = [" ".join(f"word{number}" for number in random.choice(500, 15, replace=False)) for _ in range(60)] * 2
    X, y = form(texts), np.tile(random.permutation(60) % 2, 2)
    model = KNeighborsClassifier(1) if sparse.issparse(X) else make_pipeline(CountVectorizer(), KNeighborsClassifier(1))
    result = loo_advisor.run(X, y, model=model, metric="accuracy", repeats=1)
    assert result.score < 0.7 < result.scores[0].planned


def test_labels_reach_the_model_as_written():
    frame = independent(classes=2)
    result = loo_advisor.run(frame.assign(y=frame.y.astype(str)), "y", model=LinearSVC(), cv="stratified-kfold:3")
    assert list(result.final_model.classes_) == ["0", "1"]


def test_a_precomputed_kernel():
    frame = independent(40)
    X = frame[["a", "b", "c"]].to_numpy()
    result = loo_advisor.run(X @ X.T, frame.y, model=SVR(kernel="precomputed"), cv=KFold(4))
    expected = cross_val_predict(SVR(kernel="precomputed"), X @ X.T, frame.y, cv=KFold(4))
    np.testing.assert_allclose(result.predictions.predicted, expected)


def test_overlapping_holdouts_average_as_in_scikit_learn():
    frame, cv = independent(), ShuffleSplit(8, test_size=0.1, random_state=0)
    expected = -cross_val_score(
        Ridge(), frame[["a", "b", "c"]], frame.y, cv=cv, scoring="neg_mean_squared_error"
    ).mean()
    result = loo_advisor.run(frame, "y", model=Ridge(), cv=cv, metric="mse")
    assert (result.score, result.outcome.scheme.title) == (pytest.approx(expected), "8 holdouts")


@pytest.mark.parametrize(
    ("cv", "is_backtest"),
    [
        (TimeSeriesSplit(3, max_train_size=10), True),
        (ShuffleSplit(5, train_size=0.5, test_size=0.2, random_state=0), False),
    ],
)
def test_only_splits_that_follow_the_rows_are_a_backtest(cv, is_backtest):
    assert ("In the future" in repr(loo_advisor.run(independent(), "y", cv=cv))) == is_backtest


def test_the_final_model_predicts_from_the_stated_threshold():
    frame = independent(200, classes=2).assign(y=lambda frame: frame.y.map({0: "well", 1: "ill"}))
    model = loo_advisor.run(frame, "y", positive="ill", threshold=0.1, repeats=1).final_model
    inputs = frame[["a", "b", "c"]]
    chance = model.predict_proba(inputs)[:, list(model.classes_).index("ill")]
    assert ((model.predict(inputs) == "ill") == (chance >= 0.1)).all()


def test_a_bare_tree_model_takes_text_and_the_known_entity():
    frame = panel().assign(kind=lambda frame: np.where(frame.b > 0, "high", None))[["store", "week", "kind", "y"]]
    result = loo_advisor.run(frame, "y", model=DecisionTreeRegressor(max_depth=6), metric="r2")
    assert result.score > 0.8
    assert result.final_model.predict(frame[["store", "kind"]].assign(store="new")).shape == (len(frame),)


def test_weights_and_subgroups_may_be_values_and_are_no_inputs():
    frame = independent(90).assign(w=np.arange(90) % 3 + 1.0, arm=np.arange(90) % 2)
    named = loo_advisor.run(frame, "y", sample_weight="w", by="arm", drop="arm")
    inputs = frame[["a", "b", "c"]]
    for data in (inputs, inputs.to_numpy()):
        given = loo_advisor.run(data, frame.y, sample_weight=frame.w.to_numpy(), by=frame.arm)
        assert given.score == pytest.approx(named.score)
        assert [each.rows for each in given.outcome.by] == [45, 45]


@pytest.mark.parametrize(("by_row", "flatters"), [(1.0, True), (2.5, False)])
def test_a_leaking_slope_flatters_only_if_it_is_nearer_to_one(by_row, flatters):
    outcome = loo_advisor.run(grouped(), "y", group="patient").outcome
    slope = outcome.scores[0].replace(metric="calibration_slope", is_loss=False, value=1.6, planned=by_row)
    [sentence] = plan_sentences(outcome.replace(scores=(slope,)))
    assert ("would seem" in sentence) == flatters
