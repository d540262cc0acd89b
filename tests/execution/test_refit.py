import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR

from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.fitting.bare_arrays import prepared
from loo_advisor.evaluate.fitting.refit import checked, refit, responses, take

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(30, 3)), RANDOM.normal(size=30)
FRAME = pd.DataFrame(X, columns=list("abc"), index=np.arange(30)[::-1]).assign(flag=Y > 0, count=np.arange(30))


def predict_with(model, X, methods, classes):
    return checked(responses(model, X, methods), len(X), classes)


def held_out(model, X, y, method="predict", classes=None, params=None):
    folds = KFold(3).split(y)
    answers = (refit(model, X, y, *rows, [method], params or {}) for rows in folds)
    return np.concatenate([checked(answer, len(y) // 3, classes)[method] for answer in answers])


@pytest.mark.parametrize(
    "container", [np.array, np.asfortranarray, np.ndarray.tolist, pd.DataFrame, pl.DataFrame, sparse.coo_matrix]
)
def test_take_goes_by_position(container):
    rows = take(container(X), np.array([4, 1]))
    assert np.array_equal(rows.toarray() if sparse.issparse(rows) else rows, X[[4, 1]])


@pytest.mark.parametrize(
    ("model", "inputs", "params"),
    [
        (Ridge(), FRAME, None),
        (Ridge(), X, {"sample_weight": list(np.arange(30.0))}),
        (SGDRegressor(warm_start=True, random_state=0).fit(X, Y), X, None),
        (SVR(kernel="precomputed"), X @ X.T, None),
    ],
)
def test_folds_equal_scikit_learns(model, inputs, params):
    expected = cross_val_predict(model, inputs, Y, cv=KFold(3), params=params)
    assert held_out(model, inputs, Y, params=params) == pytest.approx(expected, abs=1e-12)


@pytest.mark.filterwarnings("ignore:Number of classes")
@pytest.mark.parametrize("method", ["predict_proba", "predict_log_proba", "decision_function"])
def test_a_class_missing_from_training_keeps_its_column(method):
    labels = np.array(["b", *np.resize(list("acd"), 29)])
    expected = cross_val_predict(LogisticRegression(), X, labels, cv=KFold(3), method=method)
    assert held_out(LogisticRegression(), X, labels, method, np.unique(labels)) == pytest.approx(expected)


def test_columns_follow_the_order_of_the_classes():
    model = LogisticRegression().fit(X, np.where(Y > 0, "yes", "no"))
    score = model.decision_function(X)
    flipped = predict_with(model, X, ["predict_proba", "decision_function"], np.array(["yes", "no"]))
    assert np.array_equal(flipped["predict_proba"], model.predict_proba(X)[:, ::-1])
    assert np.array_equal(flipped["decision_function"], -score)
    widened = predict_with(model, X, ["decision_function"], np.array(["maybe", "no", "yes"]))["decision_function"]
    assert np.array_equal(widened.argmax(axis=1), np.where(score > 0, 2, 1))


class Answers:
    def __init__(self, answer):
        self.predict = lambda X: answer


def test_a_column_of_predictions_is_flattened():
    assert predict_with(Answers([[1], [2]]), X[:2], ["predict"], None)["predict"].tolist() == [1, 2]


@pytest.mark.parametrize("answer", [[1.0, np.nan], [1.0, np.inf], [1.0], 1.0, None])
def test_unusable_predictions_are_an_error(answer):
    with pytest.raises(AdvisorError, match="the model's predict gave"):
        predict_with(Answers(answer), X[:2], ["predict"], None)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), SelectKBest(f_regression, k=2), Ridge()),
        GridSearchCV(Ridge(), {"alpha": np.array([1.0, 9.0])}, cv=KFold(2)),
        HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=2),
    ],
)
def test_a_frame_of_numbers_is_converted_once_to_the_same_effect(model):
    converted = prepared(model, FRAME)
    assert isinstance(converted, np.ndarray)
    assert held_out(model, converted, Y) == pytest.approx(held_out(model, FRAME, Y), abs=1e-12)


class OwnRidge(Ridge):
    pass


@pytest.mark.parametrize(
    "model",
    [
        OwnRidge(),
        [Ridge(), OwnRidge()],
        make_pipeline(make_column_transformer((StandardScaler(), ["a"])), Ridge()),
        make_pipeline(FunctionTransformer(np.sum), Ridge()),
        make_pipeline(StandardScaler().set_output(transform="pandas"), Ridge()),
        HistGradientBoostingRegressor(monotonic_cst={"a": 1}),
        GridSearchCV(HistGradientBoostingRegressor(), {"categorical_features": [["count"]]}),
        GridSearchCV(Ridge(), {"alpha": [1]}, scoring=lambda model, X, y: X["a"].mean()),
    ],
)
def test_a_model_that_might_use_names_keeps_its_frame(model):
    assert prepared(model, FRAME) is FRAME


def test_a_frame_is_kept_for_text_and_for_pandas_output():
    text = FRAME.assign(a="x")
    assert prepared(Ridge(), text) is text
    with config_context(transform_output="pandas"):
        assert prepared(Ridge(), FRAME) is FRAME
