import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

from loo_advisor.concepts.fit_time import fit_seconds
from loo_advisor.concepts.models import RECIPES, most_levels
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.fitting.refit import refit
from loo_advisor.evaluate.models.preparation import input_size
from loo_advisor.evaluate.models.recipes import build_recipe

ROWS = 40
every_recipe = pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name, recipe in RECIPES.items() for task in recipe.tasks]
)


def quick(name, task, X, **options):
    pipeline = build_recipe(name, task, X, seed=0, **options)
    fewer = {"forest": {"model__n_estimators": 3}, "boosting": {"model__max_iter": 3}}
    return pipeline.set_params(**fewer.get(name, {}))


def target(task, rows=ROWS):
    return np.arange(rows) ** 1.5 if task == "regression" else np.resize(np.array(["no", "yes"], dtype=object), rows)


def every_kind_of_column():
    random = np.random.default_rng(0)
    days = pd.to_timedelta(random.integers(900, size=ROWS), unit="D")
    frame = pd.DataFrame(
        {
            "number": random.normal(size=ROWS),
            "colour": ["only here", *random.choice(["red", "blue"], ROWS - 1)],
            "born": pd.Timestamp("1990") + days,
            "seen": pd.Timestamp("2020", tz="UTC") + days[::-1],
            "stay": days / 7,
            "comment": [" ".join(random.choice(["good", "bad", "slow", "very", "room"], 6)) for _ in range(ROWS)],
        }
    )
    return frame.mask(random.random(frame.shape) < 0.1).assign(flag=random.random(ROWS) < 0.5)


@every_recipe
def test_every_kind_of_column_works_and_pickles_without_this_package(name, task):
    X, y = every_kind_of_column(), target(task)
    pipeline = quick(name, task, X, methods=["predict_proba"]).fit(X[5:], y[5:])
    saved = pickle.dumps(pipeline)
    assert (b"loo_advisor" in saved) == ((name, task) == ("pls", "classification"))  # that one is saved by value
    assert pickle.loads(saved).predict(X[:5]).tolist() == pipeline.predict(X[:5]).tolist()
    if task == "classification":
        assert pipeline.predict_proba(X[:5]).sum(axis=1) == pytest.approx(1)


@every_recipe
def test_sparse_and_tiny_inputs_work(name, task):
    wide = sparse.random(ROWS, 8, density=0.5, format="csr", random_state=0)
    wide.data[0] = np.nan
    for X in (wide, np.arange(6.0)[:, None] ** 2):
        rows = np.arange(X.shape[0])
        model = quick(name, task, X, methods=["predict_proba"], smallest_class=len(rows) // 2)
        predicted = refit(model, X, target(task, len(rows)), rows[1:], rows[:1], ["predict"], {}).outputs
        assert predicted["predict"].shape == (1,)


def test_ridge_equals_preparing_by_hand():
    X, y = every_kind_of_column()[["colour", "number", "born"]], target("regression")
    numbers = X[["number"]].assign(born=(X["born"] - pd.Timestamp("2000")).dt.days)
    numbers = numbers.fillna(numbers[5:].median())
    scaled = StandardScaler().fit(numbers[5:]).transform(numbers)
    design = np.column_stack([scaled, X["colour"] == "red", X["colour"] == "blue", X["colour"].isna()])
    expected = Ridge().fit(design[5:], y[5:]).predict(design[:5])
    assert quick("ridge", "regression", X).fit(X[5:], y[5:]).predict(X[:5]) == pytest.approx(expected)


def test_a_model_fitted_on_complete_rows_fills_later_gaps_with_the_mean():
    X, y = np.array([[0.0], [1.0], [8.0]]), np.array([0.0, 1.0, 8.0])
    assert quick("linear", "regression", X).fit(X, y).predict([[np.nan]]) == pytest.approx([3])


def test_columns_need_no_names():
    named, y = every_kind_of_column()[["colour", "number"]], target("regression")
    expected = quick("ridge", "regression", named).fit(named, y).predict(named)
    for X in (named.set_axis([7, 3], axis=1), named.to_numpy()):
        assert quick("ridge", "regression", X).fit(X, y).predict(X) == pytest.approx(expected)


def test_every_one_of_many_levels_counts_in_one_column():
    random = np.random.default_rng(0)
    effects, stores = random.normal(size=900), np.arange(9_000) % 900
    X, y = pd.DataFrame({"store": [f"S{store}" for store in stores]}), effects[stores] + random.normal(0, 0.2, 9_000)
    pipeline = quick("ridge", "regression", X).fit(X, y)
    assert pipeline[-1].n_features_in_ == 1 == input_size(X, outputs=1).width
    assert np.abs(pipeline.predict(X[:900]) - effects).max() < 0.3
    assert pipeline.predict(pd.DataFrame({"store": ["new"]})) == pytest.approx(y.mean(), abs=0.02)
    assert quick("ridge", "regression", X).fit(X, y).predict(X).tolist() == pipeline.predict(X).tolist()


@pytest.mark.parametrize(
    ("pieces", "motif"), [(["C", "CC", "O", "N", "c1ccccc1", "C(=O)"], "c1"), (list("ACDEGHKLMW"), "W")]
)
def test_sequences_are_read_by_their_letters(pieces, motif):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"sequence": ["".join(random.choice(pieces, 12)) for _ in range(300)]})
    y = X["sequence"].str.count(motif).to_numpy()
    assert quick("ridge", "regression", X).fit(X[50:], y[50:]).score(X[:50], y[:50]) > 0.6
    assert input_size(X, outputs=1).width <= most_levels(len(X))


def test_pls_separates_a_class_that_lies_between_two_others():
    random = np.random.default_rng(0)
    y = np.resize(["low", "mid", "high"], 90)
    X = np.outer(np.resize([0, 1, 2], 90), random.normal(size=200)) + random.normal(size=(90, 200))
    assert quick("pls", "classification", X).fit(X[30:], y[30:]).score(X[:30], y[:30]) > 0.9


def test_text_that_would_not_fit_in_memory_is_refused():
    X = pd.DataFrame({f"code{place}": pd.Categorical(np.arange(20_000) % 500) for place in range(26)})
    with pytest.raises(AdvisorError, match=r"2\.1 GB.*--drop.*code0"):
        quick("ridge", "regression", X)


@pytest.mark.parametrize("ending", ["we would come again", "θα έρθουμε πάλι εδώ"])
def test_free_text_is_read_word_by_word(ending):
    y = target("classification")
    X = pd.DataFrame({"review": [f"visit {row}: {word} {ending}" for row, word in enumerate(y)]})
    assert quick("logistic", "classification", X).fit(X[10:], y[10:]).score(X[:10], y[:10]) == 1


@pytest.mark.parametrize("second", [lambda x: 3 - 2 * x, np.ones_like, lambda x: np.where(x > 0, "a", "b")])
def test_pls_on_one_direction_is_least_squares(second):
    x, y = np.resize([0.0, 1.0, 1.0], ROWS), target("regression")
    X = pd.DataFrame({"x": x, "same": second(x)})
    pipeline = quick("pls", "regression", X).fit(X, y)
    assert pipeline[-1].n_components == 1
    assert pipeline.predict(X) == pytest.approx(LinearRegression().fit(X[["x"]], y).predict(X[["x"]]))


def test_models_keep_their_defaults_on_ordinary_tables():
    X = np.random.default_rng(0).normal(size=(20, 3))
    for name in ("linear", "ridge", "pls", "knn", "svm"):
        model = quick(name, "regression", X)[-1]
        assert model.get_params() == type(model)().get_params()
    assert not hasattr(quick("svm", "classification", X), "predict_proba")


@pytest.mark.parametrize("name", ["ridge", "pls"])
def test_top_features_are_chosen_by_the_fit(name):
    X = np.random.default_rng(0).normal(size=(ROWS, 9))
    pipeline = quick(name, "regression", X, top_features=1)
    for column in (2, 7):
        assert pipeline.fit(X, np.sign(X[:, column]))["select"].get_support(indices=True).tolist() == [column]


@pytest.mark.parametrize(
    ("name", "X", "message"),
    [
        ("ridge", np.ones((5, 1)), "is for regression.*logistic, pls, knn, lda, svm, forest, boosting"),
        ("knn", np.ones((5, 0)), "No columns"),
        ("lda", sparse.eye(20_000), "3.2 GB"),
    ],
)
def test_what_cannot_work_is_refused(name, X, message):
    with pytest.raises(AdvisorError, match=message):
        build_recipe(name, "classification", X, seed=0)


@every_recipe
def test_more_rows_cost_more(name, task):
    for width in (1, 10, 10**12):
        costs = [fit_seconds(name, task, 10**power, width, classes=3) for power in range(13)]
        assert costs == sorted(set(costs))
        assert 0 < costs[0] < costs[-1] < np.inf
