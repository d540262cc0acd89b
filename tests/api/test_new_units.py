"""Regions, blocks, crossed bands and durations, against what their definitions say."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import loo_advisor
from tests.tables_for_tests import codes, crossed, grouped, independent, mapped, panel


def test_regions_are_buffered_and_cover_every_placed_row():
    frame = mapped()
    frame.loc[:4, "east"] = np.nan
    report = loo_advisor.check(frame, "y", coordinates="east,north", unseen="area")
    assert report.recommendation.scheme == "spatial-blocks"
    places, tested = frame[["east", "north"]].to_numpy(), []
    for train, test in report.splitter.split():
        assert cdist(places[train], places[test]).min() > report.table.buffer > 3
        tested += test.tolist()
    assert sorted(tested) == list(range(5, len(frame)))


def test_new_areas_are_a_priced_question_and_can_be_made_the_goal():
    options = {"coordinates": "east,north", "model": "knn", "metric": "r2"}
    asked = loo_advisor.run(mapped(), "y", **options)
    answered = loo_advisor.run(mapped(), "y", unseen="area", **options)
    assert asked.score > 0.9 and answered.score < 0.5
    assert asked.scores[0].new_areas == pytest.approx(answered.score)
    assert answered.scores[0].planned > 0.9
    assert loo_advisor.run(mapped(), "y", unseen="row", **options).scores[0].new_areas is None


@pytest.mark.parametrize("gap", [0, 7])
def test_blocks_are_unshuffled_folds_less_the_gap(gap):
    frame = independent(100)
    splits = loo_advisor.make_splitter(frame, "y", cv="blocked-kfold:5", gap=gap).split()
    for (train, test), (all_others, block) in zip(splits, KFold(5).split(frame), strict=True):
        assert test.tolist() == block.tolist()
        assert train.tolist() == [row for row in all_others if abs(row - block).min() > gap]


def test_blocks_of_a_file_sorted_by_class_hold_every_class():
    frame = independent(120, classes=3).sort_values("y")
    for _, test in loo_advisor.make_splitter(frame, "y", cv="blocked-kfold:4").split():
        assert frame.y.iloc[test].value_counts().tolist() == [10, 10, 10]


def test_a_users_purged_folds_are_sound_for_other_periods_only_with_their_gap():
    frame = independent(200).assign(day=pd.date_range("2024-01-01", periods=200))
    purged = [(train[abs(train[:, None] - test).min(axis=1) > 5], test) for train, test in KFold(5).split(frame)]
    assert not loo_advisor.check(frame, "y", cv=purged, unseen="block", gap=5).verdict.leaks
    assert loo_advisor.check(frame, "y", cv=purged, unseen="block", gap=6).verdict.leaks


def test_crossed_groups_are_both_new_and_every_row_is_tested_once():
    frame, model = crossed(), KNeighborsRegressor()
    result = loo_advisor.run(frame, "y", group=["drug", "protein"], model=model, metric="mse")
    assert (result.outcome.scheme.scheme, result.outcome.scheme.splits) == ("crossed-kfold", 25)
    splits = list(result.report.splitter.split())
    for train, test in splits:
        assert all(
            set(frame[column].iloc[train]).isdisjoint(frame[column].iloc[test]) for column in ("drug", "protein")
        )
    predicted = cross_val_predict(model, frame[["a", "b"]], frame.y, cv=splits)
    assert result.score == pytest.approx(((predicted - frame.y) ** 2).mean())


def test_an_id_in_either_column_of_a_pair_is_kept_from_both():
    random = np.random.default_rng(0)
    home, away = (np.char.add("team", random.integers(0, 30, 400).astype(str)) for _ in range(2))
    frame = independent(400).assign(home=home, away=away)
    splits = list(loo_advisor.make_splitter(frame, "y", group=["home", "away"]).split())
    assert sum(len(test) for _, test in splits) == len(frame)
    for train, test in splits:
        assert {*home[train], *away[train]}.isdisjoint({*home[test], *away[test]})


def test_crossed_groups_with_few_values_are_refused():
    assert "protein has 4" in loo_advisor.check(crossed(proteins=4), "y", group=["drug", "protein"]).refusal


@pytest.mark.parametrize("unseen", ["area", "block", "pair"])
def test_candidates_are_compared_on_the_same_axis(unseen):
    frame, options, inner = {
        "area": (mapped(200), {"coordinates": "east,north", "unseen": "area"}, "spatial-blocks"),
        "block": (independent(100), {"unseen": "block", "gap": 2}, "blocked-kfold"),
        "pair": (crossed(), {"group": ["drug", "protein"]}, "crossed-kfold"),
    }[unseen]
    outcome = loo_advisor.run(frame, "y", params={"alpha": [1, 100]}, **options).outcome
    assert outcome.inner_scheme == inner
    assert sum(outcome.selection.wins.values()) == outcome.scheme.splits


def test_durations_on_an_even_calendar_are_counts():
    counted, timed = (
        [(list(train), list(test)) for train, test in loo_advisor.make_splitter(panel(), "y", **reach).split()]
        for reach in ({"horizon": 4, "gap": 1}, {"horizon": "28D", "gap": "1w"})
    )
    assert counted == timed


def test_durations_on_uneven_dates_are_kept():
    seconds = np.sort(np.random.default_rng(0).uniform(0, 1, 600) ** 2) * 400 * 86_400
    frame = independent(600).assign(at=pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds.round(), "s"))
    report = loo_advisor.check(frame, "y", time="at", horizon="30D", gap="7D")
    splits = [(frame["at"].iloc[train], frame["at"].iloc[test]) for train, test in report.splitter.split()]
    assert len(splits) == report.recommendation.k >= 9
    for trained, tested in splits:
        assert pd.Timedelta("24D") < tested.max() - tested.min() < pd.Timedelta("30D")
        assert pd.Timedelta("7D") < tested.min() - trained.max() < pd.Timedelta("13D")


@pytest.mark.parametrize(("horizon", "cause"), [("30D", "dates or times"), ("3m", "duration such as"), (0, "horizon")])
def test_a_horizon_that_cannot_be_used_is_refused(horizon, cause):
    with pytest.raises(loo_advisor.AdvisorError, match=cause):
        loo_advisor.check(independent().assign(step=range(60)), "y", time="step", horizon=horizon)


def test_stratified_folds_of_a_quantity_share_out_its_tail():
    frame = independent(200).assign(y=lambda frame: np.exp(2 * frame.y))
    for _, test in loo_advisor.make_splitter(frame, "y", cv="stratified-kfold:5").split():
        assert (frame.y.iloc[test] > frame.y.quantile(0.9)).sum() == 4


def test_entities_with_dates_get_both_scores_whichever_is_the_goal():
    frame = grouped(20, 12).assign(seen=np.random.default_rng(0).permutation(pd.date_range("2024-01-01", periods=240)))
    by_group, by_time = (loo_advisor.run(frame, "y", **goal) for goal in ({"group": "patient"}, {"time": "seen"}))
    assert by_group.scores[0].future is not None
    assert by_time.scores[0].new_groups == pytest.approx(by_group.score, rel=0.1)


def test_folds_of_wildly_unequal_size_are_a_finding():
    frame = independent(400).assign(fold=[0] * 398 + [1, 2])
    assert "LOO501" in codes(loo_advisor.check(frame, "y", cv="column:fold", metric="mae"), "warning")
    assert "LOO501" not in codes(loo_advisor.check(frame.assign(fold=np.arange(400) % 3), "y", cv="column:fold"))


def test_a_near_perfect_score_names_the_inputs_that_carry_it():
    frame = independent(300).assign(y=lambda frame: np.where(frame.a * frame.b > 0, "same", "opposite"))
    frame[["a", "b"]] += np.sign(frame[["a", "b"]])
    carrying = loo_advisor.run(frame, "y", model="knn", repeats=1).outcome.report.design.carrying_inputs
    assert set(carrying) == {"a", "b"}
    assert loo_advisor.run(independent(), "y").outcome.report.design.carrying_inputs is None


def test_the_price_of_a_possible_entity_is_the_score_that_declaring_it_gives():
    random = np.random.default_rng(0)
    person = random.permutation(np.repeat(np.arange(8), 20))
    names = np.array(["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"])
    inputs = random.normal(size=(8, 4))[person] + 0.3 * random.normal(size=(160, 4))
    frame = pd.DataFrame(inputs, columns=list("abcd")).assign(name=names[person])
    frame["y"] = frame.a + 3 * random.normal(size=8)[person] + random.normal(size=160)
    asked, declared = (loo_advisor.run(frame, "y", metric="mse", group=group) for group in (None, "name"))
    assert "name" in asked.outcome.design.data.features
    assert asked.scores[0].new_groups == pytest.approx(declared.score)


def test_the_price_of_a_possible_time_axis_is_the_score_that_declaring_it_gives():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"year": random.integers(1990, 2020, 300), "x": random.normal(size=300)})
    frame["y"] = frame.x + (frame.year - 1990) / 5 + random.normal(size=300)
    asked, declared = (loo_advisor.run(frame, "y", metric="mse", time=time) for time in (None, "year"))
    assert "year" in asked.outcome.design.data.features
    assert asked.scores[0].future == pytest.approx(declared.score)


def test_a_second_possible_entity_is_priced_beside_the_first():
    random, drug, protein = np.random.default_rng(0), np.arange(600) // 20, np.arange(600) % 20
    frame = pd.DataFrame({"drug": [f"D{each}" for each in drug], "protein": [f"P{each}" for each in protein]})
    frame = frame.assign(size=random.normal(size=30)[drug], charge=random.normal(size=20)[protein])
    frame["y"] = random.normal(size=30)[drug] + 3 * random.normal(size=20)[protein] + 0.3 * random.normal(size=600)
    result = loo_advisor.run(frame, "y", metric="mae")
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["drug"]), (StandardScaler(), ["size", "charge"])), Ridge(tol=1e-9)
    )
    by_hand = cross_val_predict(model, frame, frame.y, groups=protein, cv=LeaveOneGroupOut())
    assert result.scores[0].new_groups == pytest.approx((by_hand - frame.y).abs().mean())
    assert "On a new protein it is" in repr(result) and "may be an entity" not in repr(result)


def test_a_refusal_names_the_class_that_has_one_row():
    frame = independent(60).assign(y=["a", "b"] * 29 + ["a", "odd"])
    with pytest.raises(loo_advisor.AdvisorError, match="In one row only: 'odd'"):
        loo_advisor.run(frame, "y")


def test_a_priced_future_does_not_use_an_input_that_looks_ahead():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"store": np.repeat(list("ABCDEFGHIJKL"), 40), "x": random.normal(size=480)})
    frame["date"] = np.tile(pd.date_range("2024-01-01", periods=40), 12)
    frame["y"] = random.normal(size=(12, 40)).cumsum(axis=1).ravel()
    frame["tomorrow"] = frame.groupby("store").y.shift(-1)
    asked = loo_advisor.run(frame, "y", unseen="group")
    without = loo_advisor.run(frame.drop(columns="tomorrow"), "y", unseen="future")
    assert asked.scores[0].future == pytest.approx(without.score)


def test_a_run_reports_on_the_folds_that_it_chose_itself():
    frame = independent(200).assign(patient=np.maximum(np.arange(200), 184))
    assert "The test folds hold from 1 to 185 rows" in repr(loo_advisor.run(frame, "y", group="patient"))


def test_the_gap_that_overlapping_labels_get_is_shown():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=600), "x": random.normal(size=600)})
    frame["y"] = np.convolve(random.normal(size=619), np.ones(20), "valid")
    assert "rolling origins with a gap of 19" in repr(loo_advisor.run(frame, "y"))
    [warning] = [each for each in loo_advisor.run(frame, "y", gap=2).report.findings if each.severity == "warning"]
    assert "--gap 19" in warning.fix


def test_blocks_are_cut_within_classes_only_where_those_come_in_runs():
    frame = independent(200).assign(y=np.random.default_rng(0).integers(2, size=200))
    for rows, plain in ((frame, KFold(5)), (frame.sort_values("y", ignore_index=True), None)):
        tests = [test for _, test in loo_advisor.make_splitter(rows, "y", cv="blocked-kfold:5").split()]
        if plain:
            assert [test.tolist() for test in tests] == [test.tolist() for _, test in plain.split(rows)]
        else:
            assert [rows.y[test].mean() for test in tests] == pytest.approx([rows.y.mean()] * 5, abs=0.03)


def test_blocks_of_drifting_inputs_score_noise_at_chance():
    random, scores = np.random.default_rng(0), []
    for _ in range(6):
        X, y = random.normal(size=(400, 4)).cumsum(axis=0), random.integers(2, size=400)
        scores.append(loo_advisor.run(X, y, unseen="block", model="knn", metric="accuracy").score)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.03)
