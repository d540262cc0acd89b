"""What users' own estimators bring along: frozen parts, inner loops, other libraries' parameters and threads."""

from threading import Lock

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneOut, RepeatedKFold, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.models.estimators import cv_owners, fresh_copy, model_settings, search_size
from loo_advisor.evaluate.models.prefitted import prefitted_parts
from loo_advisor.inputs.parameters import parse_params


def sample(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    return X, X[:, 0] + random.normal(size=rows)


X, y = sample(60)
PLAN = {"cv": "kfold:3", "metric": "mse", "unseen": "row"}
PREFITTED = {
    "tree": lambda X, y: FrozenEstimator(DecisionTreeRegressor().fit(X, y)),
    "unseeded forest": lambda X, y: FrozenEstimator(RandomForestRegressor(20).fit(X, y)),
    "pipeline": lambda X, y: FrozenEstimator(make_pipeline(StandardScaler(), Ridge()).fit(X, y)),
    "selector": lambda X, y: make_pipeline(FrozenEstimator(SelectKBest(f_regression, k=3).fit(X, y)), Ridge()),
    "bound method": lambda X, y: make_pipeline(FunctionTransformer(PCA(2).fit(X).transform), Ridge()),
    "closure": lambda X, y: make_pipeline(through_a_lambda(PCA(2).fit(X)), Ridge()),
    "after a lock": lambda X, y: make_pipeline(holding(Lock()), FrozenEstimator(Ridge().fit(X, y))),
    "in a grid": lambda X, y: GridSearchCV(make_pipeline(Ridge()), {"ridge": [FrozenEstimator(Ridge().fit(X, y))]}),
}


def through_a_lambda(fitted):
    return FunctionTransformer(lambda X: fitted.transform(X))


def holding(lock):
    return FunctionTransformer(lambda X: lock and X)


@pytest.mark.parametrize("kind", PREFITTED)
def test_a_part_fitted_on_some_of_the_rows_is_refused(kind):
    with pytest.raises(AdvisorError, match=r"holds a fitted .* --ignore LOO405"):
        loo_advisor.run(X, y, model=PREFITTED[kind](X[:20], y[:20]), **PLAN)


@pytest.mark.parametrize("consent", [{"ignore": "LOO405"}, {"ignore": "held-out-rows-in-fit"}, {"force": True}])
def test_a_pretrained_part_is_scored_as_it_is_once_the_user_vouches_for_it(consent):
    pretrained = PREFITTED["pipeline"](*sample(60, seed=1))
    result = loo_advisor.run(X, y, model=pretrained, **PLAN, **consent)
    assert result.score == pytest.approx(np.mean((pretrained.predict(X) - y) ** 2))
    assert any("frozen step" in notice for notice in result.to_dict()["report"]["notices"])


@pytest.mark.parametrize("step", [PolynomialFeatures(), make_pipeline(Normalizer(), FunctionTransformer(np.tanh))])
def test_a_frozen_step_that_learns_nothing_is_harmless(step):
    frozen, plain = (make_pipeline(each, Ridge()) for each in (FrozenEstimator(step.fit(X)), step))
    scores = [loo_advisor.run(X, y, model=model, **PLAN).score for model in (frozen, plain)]
    assert scores[0] == pytest.approx(scores[1])


def test_a_fit_is_found_whatever_its_attributes_are_called():
    class Quiet(BaseEstimator):
        def fit(self, X):
            self._mean = X.mean()
            return self

    class Declares(Quiet):
        def __sklearn_is_fitted__(self):
            return hasattr(self, "_mean")

    assert prefitted_parts(FrozenEstimator(make_pipeline(Quiet().fit(X), Normalizer()))) == ["Pipeline"]
    assert prefitted_parts(through_a_lambda(Declares().fit(X))) == ["Declares"]
    assert not prefitted_parts(through_a_lambda(Declares()))


def test_a_model_that_cloning_resets_is_not_prefitted():
    class Untidy(Ridge):
        def __init__(self, alpha=1.0):
            super().__init__(alpha)
            self.coef_, self.history_ = None, []

    assert not prefitted_parts(make_pipeline(StandardScaler(), Untidy()).fit(X, y))


def search(model, cv):
    return GridSearchCV(model, {"alpha": [1, 10]}, cv=cv, scoring="neg_mean_squared_error")


@pytest.mark.parametrize(("cv", "splits"), [(LeaveOneOut(), 16_000), (RepeatedKFold(n_splits=4, n_repeats=3), 12)])
def test_an_inner_loop_is_counted_as_what_it_is(cv, splits):
    report = loo_advisor.check(*sample(20_000), model=search(Ridge(), cv), cv=5, metric="mse")
    assert report.to_dict()["plan"]["fits"] == 5 * (2 * splits + 1)


def test_an_inner_leave_one_out_is_priced_without_being_run():
    class Counted(Ridge):
        fits = 0

        def fit(self, X, y):
            Counted.fits += 1
            return super().fit(X, y)

    with pytest.raises(AdvisorError, match="budget"):
        loo_advisor.run(*sample(5_000), model=search(Counted(), LeaveOneOut()), metric="mse", budget=1)
    assert Counted.fits < 50


def test_a_search_in_an_imbalanced_learn_pipeline_is_seen():
    imblearn = pytest.importorskip("imblearn")
    plan = {"group": np.arange(60) // 6, "cv": "group-kfold:3", "metric": "mse"}
    scores = [
        loo_advisor.run(X, y, model=make(StandardScaler(), search(Ridge(), GroupKFold(2))), **plan).score
        for make in (make_pipeline, imblearn.pipeline.make_pipeline)
    ]
    assert scores[0] == pytest.approx(scores[1])
    resampled = imblearn.pipeline.make_pipeline(imblearn.over_sampling.RandomOverSampler(), search(Ridge(), 3))
    assert search_size(resampled) == 2
    assert not list(cv_owners(resampled))  # our splits would number other rows than it gets


class ListsOnlyWhatIsSet(RegressorMixin, BaseEstimator):
    """As CatBoost does."""

    def __init__(self, shift=None):
        self.shift = shift

    def get_params(self, deep=True):
        return {} if self.shift is None else {"shift": self.shift}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def fit(self, X, y):
        self.mean_ = y.mean() + (self.shift or 0)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def test_a_parameter_that_only_the_constructor_shows_is_tuned():
    model = make_pipeline(StandardScaler(), ListsOnlyWhatIsSet())
    assert loo_advisor.run(X, y, model=model, params={"shift": [5, 0]}, **PLAN).final_model[-1].shift == 0


def test_lightgbm_takes_its_further_parameters_and_one_thread():
    lightgbm = pytest.importorskip("lightgbm")
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1)
    used = loo_advisor.run(X, y, model=model, params={"max_bin": [20, 30]}, **PLAN).final_model.booster_.params
    assert (used["max_bin"] in (20, 30), used["num_threads"]) == (True, 1)
    assert fresh_copy(make_pipeline(lightgbm.LGBMRegressor(nthread=4)), 0)[-1].get_params()["nthread"] == 1
    with pytest.raises(AdvisorError, match="Did you mean 'n_estimators'"):
        loo_advisor.run(X, y, model=model, params={"n_estimator": [2, 3]}, **PLAN)


def test_settings_are_plain_text():
    settings = model_settings(make_pipeline(StandardScaler(), RidgeCV(alphas=(1, 2))))
    assert (settings["steps"], settings["alphas"]) == ("StandardScaler, RidgeCV", "(1, 2)")


def test_ranges_of_parameters():
    assert parse_params(["k=-1..1, 5", "k=7 .. 7", "path=a..b"]) == {"k": [-1, 0, 1, 5, 7], "path": ["a..b"]}
    for wrong in ("5..1", "0.1..0.5", "1..1000000000"):
        with pytest.raises(AdvisorError, match="whole numbers"):
            parse_params([f"k={wrong}"])


def test_calibration_and_a_single_inner_split_run_under_time_and_groups():
    assert loo_advisor.run(X, y > 0, model="svm", time=np.arange(60), cv="rolling:2", metric="log_loss").score < 1
    tuned = TunedThresholdClassifierCV(LogisticRegression(), cv=0.3, refit=False)
    assert loo_advisor.run(X, y > 0, model=tuned, group=np.arange(60) // 6, cv="group-kfold:2").score > 0.6


@pytest.mark.parametrize("command", [loo_advisor.check, loo_advisor.run])
def test_a_generator_of_inner_splits_is_named(command):
    model = make_pipeline(StandardScaler(), GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=LeaveOneOut().split(X)))
    with pytest.raises(AdvisorError, match="cv of GridSearchCV is a generator"):
        command(X, y, model=model, **PLAN)
