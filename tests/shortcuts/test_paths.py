"""Shared steps and paths against each candidate fitted alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import NuSVC

from loo_advisor.evaluate.fitting.sharing import ensembles, tree
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData
from loo_advisor.evaluate.fitting.sharing.tree import SharedFits
from tests.shortcuts.awkward import plain
from tests.shortcuts.grids import GRIDS
from tests.shortcuts.refits import assert_same, methods_of

pytestmark = pytest.mark.filterwarnings("ignore")


def fold_of(X, y, seed, methods, **options):
    order = np.random.default_rng(seed).permutation(len(y))
    test, train = order[:7], order[7:]
    return FoldData(X[train], y[train], X[test], methods, **options)


def assert_as_alone(candidates, fold, **fit_params):
    """Gives the share of the candidates that were answered."""
    answers = SharedFits(dict(enumerate(candidates))).predict(fold)
    for number, answer in answers.items():
        alone = clone(candidates[number]).fit(fold.X_train, fold.y_train, **fit_params)
        assert answer.is_exact or fold.may_round
        for method, ours in answer.outputs.items():
            assert_same(ours, getattr(alone, method)(fold.X_test), answer.is_exact)
    return len(answers) / len(candidates)


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_gives_what_each_candidate_gives_alone(grid):
    first, candidates = 3 * GRIDS.index(grid), grid.candidates
    folds = [fold_of(*grid.table(seed), seed, methods_of(grid.pipeline)) for seed in range(first, first + 3)]
    assert np.mean([assert_as_alone(candidates, fold) for fold in folds]) > 0.5


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_the_path_replaces_the_fits_on_a_plain_table(grid, monkeypatch):
    fitted, fit_model = [], tree._fit_model
    monkeypatch.setattr(tree, "_fit_model", lambda model, fold: fitted.append(model) or fit_model(model, fold))
    fits = SharedFits(dict(enumerate(grid.candidates)))
    answers = fits.predict(fold_of(*plain(0, grid.rows, grid.columns, grid.classes), 0, ["predict"]))
    assert len(answers) == len(grid.candidates)
    assert len(fitted) <= len(answers) * (0.5 if tree.model_path(grid.steps[-1]) else 1)
    assert len(fits.stages) <= 2


@pytest.mark.parametrize("grid", [GRIDS[2], GRIDS[7], GRIDS[9], GRIDS[19]], ids=str)
def test_a_caller_that_cannot_bear_rounding_gets_the_same_bits(grid):
    fold = fold_of(*grid.table(1), 1, methods_of(grid.pipeline), may_round=False)
    assert assert_as_alone(grid.candidates, fold) == 1


@pytest.mark.parametrize("grid", [GRIDS[1], GRIDS[9], GRIDS[15], GRIDS[25]], ids=str)
@pytest.mark.parametrize("least", [0.0, 1.0])
def test_weights_reach_the_model(grid, least):
    fold = fold_of(*grid.table(1), 1, methods_of(grid.pipeline), weights=least + np.arange(grid.rows - 7) % 4)
    assert assert_as_alone(grid.candidates, fold, model__sample_weight=fold.weights) == 1


@pytest.mark.parametrize("noise", [1e-3, 1e-6, 1e-15])
def test_pls_serves_mixtures_for_as_long_as_more_than_rounding_is_left(noise):
    rng = np.random.default_rng(0)
    shares = rng.random((40, 3))
    spectra = shares @ rng.lognormal(size=(3, 200)) + noise * rng.normal(size=(40, 200))
    fold, models = fold_of(spectra, shares[:, 0], 0, ["predict"]), [PLSRegression(size) for size in range(1, 8)]
    assert_as_alone(models, fold)
    assert sum(map(bool, tree.model_path(models[0]).solve(models, fold))) == (7 if noise > 1e-9 else 3)


def test_huge_dual_coefficients_do_not_magnify_the_rounding_of_a_kernel():
    X, y = plain(rows=60, columns=80, classes=2)
    X[0, 3] = 2e5
    assert assert_as_alone([NuSVC()], fold_of(X, y, 0, ["decision_function"])) == 1


def test_small_forests_are_grown_without_real_fits(monkeypatch):
    monkeypatch.setattr(ensembles, "_truncate", None)
    models = [RandomForestClassifier(size, random_state=0) for size in (2, 3)]
    assert all(ensembles._forest(models, fold_of(*plain(classes=2), 0, ["predict"])))


class Doubler(TransformerMixin, BaseEstimator):
    """Writes to its input, and counts its fits."""

    fits = 0

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        Doubler.fits += 1
        return self

    def transform(self, X):
        X[self.column] *= 2
        return X


def test_any_step_is_fitted_once_and_cannot_change_what_others_see(monkeypatch):
    X, y = plain()
    fold = FoldData(pd.DataFrame(X[:30]), y[:30], pd.DataFrame(X[30:]), ["predict"])
    candidates = [make_pipeline(Doubler(column), Ridge(alpha, copy_X=False)) for column in (0, 1) for alpha in (9, 99)]
    monkeypatch.setattr(Doubler, "fits", 0)
    answers = SharedFits(dict(enumerate(candidates))).predict(fold)
    assert Doubler.fits == 2
    for number, candidate in enumerate(candidates):
        expected = candidate.fit(pd.DataFrame(X[:30].copy()), y[:30].copy()).predict(pd.DataFrame(X[30:].copy()))
        assert np.array_equal(answers[number].outputs["predict"], expected)


def test_a_candidate_that_fails_is_left_to_the_caller():
    X, y = plain(classes=2)
    models = [LogisticRegression(C=-1), LogisticRegression(), LogisticRegression(dual=True)]
    fits = SharedFits({number: make_pipeline(StandardScaler(), model) for number, model in enumerate(models)})
    assert list(fits.predict(fold_of(X, y, 0, ["predict"]))) == [1]
