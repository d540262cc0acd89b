import numpy as np
import pandas as pd
import pytest

from tests.tables.synthetic import noise, profile_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def amounts(rng):
    return pd.DataFrame(rng.uniform(20, 90, (200, 4)), columns=list("abcd"))


def formulas(frame, **options):
    return [found.formula for found in profile_of(frame, **options).target_formulas]


@pytest.mark.parametrize(
    ("expression", "formula"),
    [
        ("b", "a copy of b"),
        ("1.8 * b + 32", "a recoding of b"),
        ("log(b)", "a recoding of b"),
        ("exp(b / 30)", "a recoding of b"),
        ("b ** 2", "a recoding of b"),
        ("a + c", "a + c"),
        ("(a + c) / 2", "the mean of a and c"),
        ("d - a", "d - a"),
        ("a * b", "a × b"),
        ("c / b", "c / b"),
        ("100 * (c - b) / b", "the percent change from b to c"),
    ],
)
def test_a_formula_is_found_through_rounding_and_gaps(amounts, expression, formula):
    frame = amounts.assign(y=amounts.eval(expression)).round({"y": 3, **dict.fromkeys("abcd", 2)})
    frame.loc[::20, "b"] = np.nan
    assert formulas(frame) == [formula]


@pytest.mark.parametrize("expression", ["a + c", "a", "a * b / 50"])
def test_a_close_relation_with_real_noise_is_no_formula(rng, amounts, expression):
    assert not formulas(amounts.assign(y=amounts.eval(expression) + rng.normal(0, 0.3, 200)).round(2))


def test_a_mean_that_was_rounded_to_whole_numbers_is_found(amounts):
    frame = amounts.round()
    assert formulas(frame.assign(y=((frame["a"] + frame["b"]) / 2).round())) == ["the mean of a and b"]


def test_a_dropped_input_gives_nothing_away(amounts):
    assert not formulas(amounts.assign(y=amounts["a"] + amounts["b"]), drop="a")


def test_tiny_tables_of_small_numbers_match_no_formula(rng):
    for rows in [4, 6, 9, 14, 20] * 8:
        assert not formulas(pd.DataFrame(rng.integers(5, size=(rows, 25))).assign(y=np.arange(rows) % 4))


def test_a_target_that_is_mostly_zero_is_not_every_product_with_zero(rng, amounts):
    frame = amounts.assign(
        a=np.arange(200) % 70 == 0, y=np.where(np.arange(200) % 40 == 1, amounts["d"] / 9 + rng.random(200), 0)
    )
    assert not formulas(frame)


def test_relabelled_and_merged_classes_are_recodings(rng, amounts):
    grade = rng.integers(5, size=200)
    frame = amounts.assign(grade=grade, flag=(grade > 1) * 7, y=np.where(grade > 1, "pass", "fail"))
    assert formulas(frame) == ["a recoding of grade", "a recoding of flag"]


def test_an_attribute_of_a_few_patients_is_no_recoding_of_their_diagnosis(rng):
    patient = np.arange(300) // 50
    assert not formulas(noise(rng, 300).assign(patient=patient, age=40 + 3 * patient, y=patient % 2), group="patient")


def test_lags_are_found_within_each_entity_whatever_the_row_order(rng):
    store, week = np.indices((6, 40)).reshape(2, -1)
    frame = noise(rng, 240).assign(store=store, week=week)
    lags = {f"back{steps}": frame.groupby("store")["y"].shift(steps) for steps in (1, 7, -1)}
    profile = profile_of(frame.assign(**lags).iloc[rng.permutation(240)], group="store", time="week")
    assert [(lag.column, lag.steps) for lag in profile.target_lags] == [("back1", 1), ("back7", 7)]


def test_a_slow_target_is_not_lagged_by_every_slow_input():
    steps = np.arange(400)
    frame = pd.DataFrame({"t": steps, "zero": steps == 3, "other": (steps // 70) % 2, "y": (steps // 31) % 2})
    assert not profile_of(frame, time="t").target_lags


@pytest.mark.parametrize("code", [-200, -999.9, -1, 999, 9999, 99999])
@pytest.mark.parametrize("column", ["a", "y"])
def test_a_code_far_outside_the_values_is_found(rng, amounts, code, column):
    frame = amounts.assign(y=rng.uniform(20, 90, 200)).round(1)
    frame.loc[:11, column] = code
    assert [(each.column, each.code, each.rows) for each in profile_of(frame).missing_codes] == [(column, code, 12)]
    assert not profile_of(frame, na=str(code)).missing_codes


@pytest.mark.parametrize(
    "values",
    [
        [-1, 1],
        [-1, 0, 1],
        [199, 299, 499, 699, 999],
        [1, 10, 100, 1000],
        list(range(60, 100)),
        [0, *range(70, 110)],
        [-10, -5, 0, 5, 10],
    ],
)
def test_real_values_that_look_like_codes_are_not(rng, values):
    assert not profile_of(noise(rng, 400).assign(a=rng.choice(values, 400))).missing_codes
