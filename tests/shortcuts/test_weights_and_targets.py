"""Sample weights, class weights and several targets, against real refits."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import loo_advisor
from loo_advisor.concepts.metrics import require_metric
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.fitting.many_targets import predict_many_targets
from loo_advisor.evaluate.fitting.procedure import Procedure
from loo_advisor.evaluate.fitting.refit import weight_params
from loo_advisor.evaluate.fitting.shortcuts import attempt
from loo_advisor.evaluate.folds.base import Listed
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.models.candidates import Candidate
from loo_advisor.evaluate.scoring.aggregation import Scorer
from loo_advisor.evaluate.scoring.measures import Measure
from tests.shortcuts import awkward
from tests.shortcuts.awkward import five_folds, leave_one_out, origins, plain, small_groups
from tests.shortcuts.refits import DIRECT, ITERATIVE, worst_error

ROWS = 30
X, Y = plain(rows=ROWS)
WEIGHTS = np.random.default_rng(0).lognormal(size=ROWS)


def prepared(model):
    return Pipeline([("impute", SimpleImputer(strategy="median")), ("scale", StandardScaler()), ("model", model)])


def procedure_of(*estimators):
    candidates = [Candidate(str(number), estimator) for number, estimator in enumerate(estimators)]
    return Procedure(candidates, ["predict"], Scorer(Measure(require_metric("mse"))), SchemeSpec("kfold", 3))


@pytest.mark.parametrize("model", [Ridge(3), LinearRegression()], ids=str)
@pytest.mark.parametrize("scheme", [leave_one_out, small_groups, origins])
def test_weighted_ridge_matches_refits(model, scheme):
    for seed, table in enumerate([plain, awkward.awkward]):
        inputs, y = table(seed, ROWS)
        inputs, folds, weights = awkward.with_gaps(inputs), scheme(ROWS), WEIGHTS * (np.arange(ROWS) != 4)
        answer = attempt(prepared(model), inputs, y, folds, ["predict"], weights)
        assert answer.outputs, answer.reason
        assert worst_error(answer, prepared(model), inputs, y, folds, most=3, weights=weights) <= DIRECT


@pytest.mark.parametrize(
    ("class_weight", "weights", "classes"), [("balanced", None, 2), ("balanced", None, 3), ({0: 4}, WEIGHTS, 2)]
)
def test_weighted_logistic_matches_refits(class_weight, weights, classes):
    y, folds = np.minimum(plain(rows=ROWS, classes=5)[1], classes - 1), leave_one_out(ROWS)
    model = prepared(LogisticRegression(class_weight=class_weight))
    answer = attempt(model, X, y, folds, ["predict", "predict_proba"], weights)
    assert len(answer.unsettled) < 3
    converged = clone(model).set_params(model__solver="newton-cholesky", model__tol=1e-13)
    assert worst_error(answer, converged, X, y, folds, most=5, weights=weights) <= ITERATIVE


@pytest.mark.parametrize("model", [prepared(Ridge()), KNeighborsRegressor()], ids=["ridge", "knn"])
def test_several_targets_take_a_shortcut(model, capsys):
    targets, cv = np.column_stack([Y, Y**2, X[:, 0]]), ms.KFold(15)
    ours = loo_advisor.cross_val_predict(model, X, targets, cv=cv, verbose=1)
    assert "exact shortcut for 15 of 15" in capsys.readouterr().out
    assert ours == pytest.approx(ms.cross_val_predict(model, X, targets, cv=cv), abs=DIRECT)


def sliding(rows):
    return Listed(np.maximum(np.arange(rows) // 10 - 1, -1), [np.arange(8), np.arange(10, 18)])


@pytest.mark.parametrize(
    ("scheme", "columns", "weights"),
    [(small_groups, 5, None), (origins, 5, WEIGHTS), (five_folds, 60, WEIGHTS), (sliding, 5, None)],
)
def test_many_targets_are_those_of_one_refit_each(scheme, columns, weights):
    inputs, folds, model = awkward.with_gaps(plain(0, ROWS, columns)[0]), scheme(ROWS), prepared(Ridge())
    targets = np.random.default_rng(1).lognormal(size=(ROWS, 9))
    values = predict_many_targets(procedure_of(model), inputs, Layout(Y, weights=weights), folds, targets)
    for column, (train, test) in zip(range(9), reversed(list(folds)), strict=False):
        fit_params = {} if weights is None else {"model__sample_weight": weights[train]}
        expected = clone(model).fit(inputs[train], targets[train, column], **fit_params).predict(inputs[test])
        assert values[test, column] == pytest.approx(expected, abs=DIRECT)


@pytest.mark.parametrize(
    "estimators", [[Lasso()], [Ridge(1), Ridge(2)], [make_pipeline(SelectKBest(f_regression, k=2), Ridge())]]
)
def test_many_targets_need_a_linear_procedure(estimators):
    assert predict_many_targets(procedure_of(*estimators), X, Layout(Y), five_folds(ROWS), X) is None


class KnowsItsWeights(RegressorMixin, BaseEstimator):
    """Fails unless each row comes with its own weight, which is its first input."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y, sample_weight=None):
        assert np.array_equal(sample_weight, X[:, 0])
        self.fitted_ = True
        return self

    def predict(self, X):
        return np.full(len(X), float(self.level))


@pytest.mark.parametrize("use_shortcuts", [True, False])
@pytest.mark.parametrize(
    "estimators",
    [
        [make_pipeline(SimpleImputer(), KnowsItsWeights(level)) for level in (9, 0)],
        [ms.GridSearchCV(make_pipeline(KnowsItsWeights()), {"knowsitsweights__level": [9, 0]}, error_score="raise")],
        [TransformedTargetRegressor(make_pipeline(KnowsItsWeights()))],
    ],
    ids=["candidates", "search", "wrapper"],
)
def test_weights_reach_every_fit(estimators, use_shortcuts):
    procedure = replace(procedure_of(*estimators), use_shortcuts=use_shortcuts)
    inputs, layout = np.column_stack([WEIGHTS, X]), Layout(Y, weights=WEIGHTS)
    outputs, _ = procedure.predict_fold(inputs, layout, np.arange(5, ROWS), np.arange(5))
    assert not outputs["predict"].any()
    assert not procedure.fit(inputs, layout).model.predict(inputs).any()


@pytest.mark.parametrize("wrap", [prepared, CalibratedClassifierCV, lambda model: ms.GridSearchCV(model, {})])
def test_a_model_that_takes_no_weights_is_named(wrap):
    with pytest.raises(AdvisorError, match="KNeighborsClassifier cannot be fitted with sample weights"):
        weight_params(wrap(KNeighborsClassifier()), WEIGHTS)
