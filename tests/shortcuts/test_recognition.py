"""What has a shortcut, and what is refitted."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVR

from loo_advisor.evaluate.fitting.shortcuts import attempt, estimated_seconds
from loo_advisor.evaluate.folds.base import UNTESTED, Listed, Partition
from loo_advisor.evaluate.models.recipes import build_recipe
from tests.shortcuts.awkward import as_mixed, five_folds, leave_one_out, origins, plain, small_groups, with_gaps
from tests.shortcuts.refits import DIRECT, assert_exact, methods_of, worst_error

ROWS = 40
X, Y = plain(rows=ROWS)
LABELS = (Y > 0).astype(int)
LOO = leave_one_out(ROWS)


class Shrunk(Ridge):
    def predict(self, X):
        return super().predict(X) / 2


def reason(estimator, X=X, y=Y, folds=LOO):
    aside = attempt(estimator, X, y, folds, ["predict"])
    assert estimated_seconds(estimator, X, y, folds) == math.inf
    return aside.reason


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (SVR(), "no shortcut for SVR"),
        (Shrunk(), "no shortcut for Shrunk"),
        (type("Ridge", (Ridge,), {"__module__": "mine"})(), "no shortcut for Ridge"),
        (GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 2]}), "GridSearchCV"),
        (make_pipeline(StandardScaler(), MinMaxScaler(), Ridge()), "through MinMaxScaler"),
        (make_pipeline(StandardScaler(), PolynomialFeatures(), Ridge()), "through PolynomialFeatures"),
        (make_pipeline(FunctionTransformer(lambda X: X - X.mean(axis=0)), Ridge()), "this FunctionTransformer"),
        (make_pipeline(ColumnTransformer([], remainder="passthrough"), PolynomialFeatures(), Ridge()), "combines"),
        (make_pipeline(StandardScaler(), SimpleImputer(), Ridge()), "order"),
        (make_pipeline(OneHotEncoder(min_frequency=2), Ridge()), "min_frequency"),
        (make_pipeline(SimpleImputer(add_indicator=True), Ridge()), "add_indicator"),
        (make_pipeline(SimpleImputer(missing_values=0), Ridge()), "missing_values"),
        (make_pipeline(ColumnTransformer([("some", "passthrough", lambda X: [0])]), Ridge()), "by a function"),
        (make_pipeline(ColumnTransformer([("some", "passthrough", [17])]), Ridge()), "lacks"),
        (make_pipeline(StandardScaler(), Ridge(fit_intercept=False)), "intercept"),
        (make_pipeline(StandardScaler(), KernelRidge()), "different kernel"),
        (Ridge(positive=True), "positive"),
        (Ridge(alpha=-1), "invalid"),
        (Ridge(alpha=np.ones(1)), "single number"),
        (RidgeCV(cv=3), "cv"),
        (RidgeCV([0, 1]), "invalid"),
        (Lasso(0), "no L1"),
        (PLSRegression(6), "more components"),
        (KNeighborsRegressor(p=1), "this p"),
        (KNeighborsRegressor(ROWS), "too few"),
        (LogisticRegression(solver="liblinear"), "solver"),
        (LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"), "no shortcut covers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_steps_aside_for_what_it_does_not_understand(estimator, words):
    assert words in reason(estimator, y=LABELS)


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        (X.astype(np.float32), Y, "float32"),
        (with_gaps(X), Y, "missing values"),
        (np.where(X > 2, np.inf, X), Y, "not finite"),
        (as_mixed(X), Y, "not numbers"),
        (pd.DataFrame({"day": pd.date_range("2020-01-01", periods=ROWS)}), Y, "not numbers"),
        (np.ma.masked_greater(X, 2), Y, "MaskedArray"),
        (X, None, "one value a row"),
        (X, np.full(ROWS, 0.1), "constant"),
        (X, np.append(Y[1:], np.nan), "not finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_steps_aside_for_data_that_it_does_not_handle(X, y, words):
    assert words in reason(Ridge(), X, y)


def test_steps_aside_for_other_folds_and_methods():
    assert "neither" in reason(Ridge(), folds=Listed(np.arange(ROWS) % 2, [np.arange(1, 9, 2), np.arange(0, 9, 2)]))
    assert "forward" in reason(PLSRegression(), folds=origins(ROWS))
    assert "classes" in reason(LogisticRegression(), y=Y)
    assert "predict_proba" in attempt(Ridge(), X, Y, LOO, ["predict_proba"]).reason


def test_steps_aside_where_refits_are_cheaper():
    assert "few folds" in reason(LogisticRegression(), y=LABELS, folds=five_folds(ROWS))
    many, target = plain(rows=20_000, columns=3)
    assert "few folds" in reason(KNeighborsRegressor(), many, target, five_folds(len(many)))
    assert "few folds" in reason(Ridge(), many, target, Partition(np.where(target > 1, 0, UNTESTED)))


@pytest.mark.parametrize("table", [pd.DataFrame(X), pl.DataFrame(X), X.tolist(), np.asfortranarray(X)], ids=type)
def test_reads_any_kind_of_numeric_table(table):
    nested = Pipeline([("front", make_pipeline(StandardScaler())), ("nothing", "passthrough"), ("model", Ridge())])
    assert worst_error(attempt(nested, table, Y, LOO, ["predict"]), nested, X, Y, LOO, most=3) <= DIRECT


@pytest.mark.parametrize("table", [pd.DataFrame(X), as_mixed(X)], ids=["numbers", "mixed"])
@pytest.mark.parametrize("name", ["linear", "ridge", "lasso", "pls", "knn", "logistic", "lda"])
def test_built_in_recipes_have_a_shortcut(name, table):
    task, y = ("classification", LABELS) if name in ("logistic", "lda") else ("regression", Y)
    recipe = build_recipe(name, task, table, seed=0)
    answer = attempt(recipe, table, y, LOO, methods_of(recipe))
    assert answer.outputs, answer.reason
    assert len(answer.unsettled) <= 1
    assert worst_error(answer, recipe, table, y, LOO, most=3) <= (0.02 if name in ("logistic", "lasso") else DIRECT)


@pytest.mark.parametrize("scheme", [leave_one_out, small_groups, five_folds, origins])
def test_the_default_recipe_on_a_mixed_table_with_gaps(scheme):
    frame = as_mixed(with_gaps(X))
    assert_exact(build_recipe("ridge", "regression", frame, seed=0), frame, Y, scheme(ROWS))


def test_wide_least_squares_depends_on_the_scaler():
    assert "more inputs than rows" in reason(make_pipeline(StandardScaler(), LinearRegression()), *plain(columns=60))
