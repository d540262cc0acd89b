"""A split that the user brings is audited and scored as given; `split` writes one."""

import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor

import loo_advisor
from tests.tables_for_tests import codes, crossed, grouped, independent, mapped, panel

INPUTS = ["a", "b", "c"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Patients 0 to 3 have two of their six rows in the test file, and patients 16 to 19 all of theirs."""
    monkeypatch.chdir(tmp_path)
    frame = grouped(20, 6)
    is_test = ((frame.index < 24) & (frame.index % 6 < 2)) | (frame.index >= 96)
    frame[~is_test].to_csv("train.csv", index=False)
    frame[is_test].iloc[:, ::-1].rename(columns=str.upper).to_csv("test.csv", index=False, sep=";")
    return frame[~is_test], frame[is_test]


def error(model, train, test):
    return mean_absolute_error(test.y, model.fit(train[INPUTS], train.y).predict(test[INPUTS]))


def test_check_counts_what_crosses_the_split(files, cli):
    called = cli("check", "train.csv", "--test", "test.csv", "--target", "y", "--format", "json")
    [overlap] = called.reports[0]["overlap"]
    assert (overlap["column"], overlap["shared"], overlap["test_rows"]) == ("patient", 4, 8)
    assert overlap["examples"] == ["p000", "p001", "p002", "p003"]
    assert (called.exit_code, called.reports[0]["plan"]["splits"]) == (1, 1)
    assert "p002" in cli("check", "train.csv", "--test", "test.csv", "--target", "y").stdout


@pytest.mark.parametrize("declared", [{}, {"group": "patient"}])
def test_run_scores_it_as_given_and_without_the_leaking_rows(files, declared):
    train, test = files
    model = KNeighborsRegressor(3)
    result = loo_advisor.run("train.csv", "y", test="test.csv", model=model, metric="mae", **declared)
    assert result.score == pytest.approx(error(model, train, test))
    assert result.scores[0].without_leaks == pytest.approx(error(model, train, test[8:]))
    assert result.predictions.row.tolist() == list(range(len(test)))
    assert "LOO101" in codes(result.report, "warning") and not result.outcome.settled


def test_no_row_is_called_clean_while_its_neighbours_leak():
    frame = mapped()
    train, test = frame[::2], pd.concat([frame[1::2], frame[:40:2]])
    assert loo_advisor.run(train, "y", test=test).scores[0].without_leaks is not None
    assert loo_advisor.run(train, "y", test=test, unseen="area", force=True).scores[0].without_leaks is None


def test_true_in_one_table_is_1_in_the_other():
    frame = independent(100).assign(y=lambda table: table.y > table.y.median())
    train, test = frame[:70], frame[70:]
    expected = loo_advisor.run(train, "y", test=test).score
    assert loo_advisor.run(train, "y", test=test.astype({"y": int})).score == expected


def test_frames_serve_as_files_do(files):
    train, test = files
    result = loo_advisor.run(train, "y", test=test[8:], model=Ridge(), metric="mae")
    assert result.score == pytest.approx(error(Ridge(), train, test[8:]))
    assert not codes(result.report, "warning")


def test_copies_and_later_times_are_counted():
    frame = independent(100).assign(day=pd.date_range("2024-01-01", periods=100))
    report = loo_advisor.check(frame[:80], "y", test=frame[70:], time="day").to_dict()
    assert [(each["shared"], each["test_rows"]) for each in report["overlap"]] == [(10, 10)]
    assert (report["time_overlap"]["test_rows"], report["time_overlap"]["training_rows"]) == (10, 10)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.drop(columns="b"), "lacks b"),
        (lambda frame: frame.assign(extra=1), "lacks extra"),
        (lambda frame: frame.assign(a="high"), "'a' holds numbers in one table and text in the other"),
    ],
)
def test_tables_that_differ_are_refused(change, cause):
    with pytest.raises(loo_advisor.AdvisorError, match=cause):
        loo_advisor.check(independent(), "y", test=change(independent(seed=1)))


def test_validation_rows_are_not_trained_on_unless_they_choose():
    frame = independent(150).assign(role=np.tile(["train"] * 3 + ["val", "test"], 30))
    train, test, known = frame[frame.role == "train"], frame[frame.role == "test"], frame[frame.role != "test"]
    options = {"cv": "column:role", "model": Ridge(), "metric": "mae"}
    assert loo_advisor.run(frame, "y", **options).score == pytest.approx(error(Ridge(), train, test))
    grid = {"alpha": [0.1, 10, 1_000]}
    search = GridSearchCV(
        Ridge(), grid, cv=PredefinedSplit((known.role == "val") - 1), scoring="neg_mean_absolute_error"
    )
    assert loo_advisor.run(frame, "y", params=grid, **options).score == pytest.approx(error(search, known, test))


def test_a_guess_adds_a_score_to_assigned_folds_and_a_declaration_replaces_them():
    frame = grouped(20, 6).assign(fold=np.arange(120) % 3)
    guessed = loo_advisor.run(frame, "y", cv="column:fold", model="knn")
    declared = loo_advisor.run(frame, "y", cv="column:fold", model="knn", group="patient")
    assert (guessed.outcome.chosen, declared.outcome.chosen) == ("as planned", "instead of the plan")
    assert (guessed.score, guessed.scores[0].new_groups) == pytest.approx((declared.scores[0].planned, declared.score))


def written(cli, tmp_path, frame, *options):
    frame.to_csv(tmp_path / "table.csv", index=False)
    called = cli("split", tmp_path / "table.csv", "--target", "y", "-o", tmp_path / "out.csv", *options)
    assert called.exit_code == 0, called.stderr
    return pd.read_csv(tmp_path / "out.csv")


def parts(cli, tmp_path, frame, *options):
    table = written(cli, tmp_path, frame, "--parts", "70,15,15", *options)
    return [frame.iloc[table.row[table.part == name]] for name in ("train", "val", "test")]


def test_parts_by_row_have_their_shares_of_each_class(cli, tmp_path):
    for part, share in zip(parts(cli, tmp_path, independent(400, classes=2)), (0.7, 0.15, 0.15), strict=True):
        assert part.y.value_counts().tolist() == pytest.approx([200 * share] * 2, abs=1)


@pytest.mark.parametrize(
    ("frame", "columns"), [(grouped(40), ["patient"]), (grouped(3), ["patient"]), (crossed(), ["drug", "protein"])]
)
def test_parts_share_no_group(cli, tmp_path, frame, columns):
    made = parts(cli, tmp_path, frame, *(f"--group={column}" for column in columns))
    for column in columns:
        assert all(len(part) for part in made)
        assert sum(part[column].nunique() for part in made) == pd.concat(made)[column].nunique()


@pytest.mark.parametrize("unseen", ["future", "group-future"])
def test_parts_over_time_follow_each_other_after_the_gap(cli, tmp_path, unseen):
    train, val, test = parts(cli, tmp_path, panel(), "--gap", "2", "--unseen", unseen)
    assert val.week.min() - train.week.max() == test.week.min() - val.week.max() == pd.Timedelta("21D")
    assert set(train.store).isdisjoint(test.store) == (unseen == "group-future")


def test_parts_on_a_map_keep_their_distance(cli, tmp_path):
    train, _, test = parts(cli, tmp_path, mapped(), "--coordinates", "east,north", "--unseen", "area")
    assert np.hypot(*(train[axis].to_numpy()[:, None] - test[axis].to_numpy() for axis in ("east", "north"))).min() > 3


@pytest.mark.parametrize(
    ("sizes", "ill", "said"),
    [
        ([10] * 40, 6, []),
        ([10] * 40, 2, ["has no “ill”"]),
        ([900] + [10] * 10, 4, ["they have 90%, 5% and 5% of the rows"]),
    ],
)
def test_parts_say_where_they_fall_short(cli, tmp_path, sizes, ill, said):
    patient = pd.Series(range(len(sizes))).repeat(sizes).to_numpy()
    frame = independent(len(patient)).assign(patient=patient, y="well")
    frame.loc[(patient < ill) & (frame.index % 2 == 0), "y"] = "ill"
    frame.to_csv(tmp_path / "table.csv", index=False)
    options = "--target", "y", "--group", "patient", "--parts", "80,10,10", "-o", tmp_path / "out.csv"
    printed = " ".join(cli("split", tmp_path / "table.csv", *options).stdout.split())
    assert all(text in printed for text in said)
    assert printed.count("could not be met") + printed.count("No split was found") == len(said)


@pytest.mark.parametrize("shares", ["70,15", "100", "a,b", "70,0,30", "nan,nan"])
def test_shares_that_make_no_split_are_refused(cli, tmp_path, examples, shares):
    called = cli("split", examples / "visits.csv", "--parts", shares, "-o", tmp_path / "out.csv")
    assert called.exit_code == 2 and "add up to 100" in called.stderr


@pytest.mark.parametrize("frame", [grouped(10, 20, classes=2), grouped(40), independent(80, classes=2)])
def test_split_draws_the_folds_of_run_and_names_each_row(cli, tmp_path, frame):
    folds = written(cli, tmp_path, frame)
    predictions = loo_advisor.run(tmp_path / "table.csv", "y").predictions
    assert folds.fold[folds.repeat == 0].tolist() == predictions.split[predictions.repeat == 0].tolist()
    for key in {"patient"} & set(frame):
        assert folds[key].tolist() == frame[key].iloc[folds.row].tolist()


def test_a_second_target_is_refused(cli, examples):
    called = cli("run", examples / "visits.csv", "--target", "severity", "--target", "age")
    assert called.exit_code == 2 and "one column" in called.stderr


def test_the_final_model_has_not_seen_a_test_table(files):
    train, test = files
    result = loo_advisor.run("train.csv", "y", test="test.csv", model=KNeighborsRegressor(1), metric="mae")
    assert mean_absolute_error(test.y, result.final_model.predict(test[INPUTS])) == pytest.approx(result.score)
    assert result.final_model.predict(train[INPUTS]) == pytest.approx(train.y)


@pytest.mark.parametrize("declared", [[], ["--group", "patient"]])
def test_the_printed_command_repeats_a_run_on_leaking_folds(cli, examples, tmp_path, declared):
    frame = pd.read_csv(examples / "visits.csv")
    frame.assign(lot=np.arange(len(frame)) % 3).to_csv(tmp_path / "visits.csv", index=False)
    command = ["run", tmp_path / "visits.csv", "--target", "severity", "--cv", "column:lot", *declared]
    first = cli(*command, "--format", "json").json
    again = cli(*shlex.split(first["command"])[1:], "--format", "json").json
    assert again["scores"][0]["value"] == first["scores"][0]["value"]


def test_a_plan_over_budget_does_not_cost_the_recommendation_its_auc():
    X = np.random.default_rng(0).normal(size=(200, 2))
    result = loo_advisor.run(X, X[:, 0] ** 2 > X[:, 1], cv="loo", model="knn", engine="refit", fit_seconds=1, budget=90)
    assert (result.to_dict()["chosen"], result.scores[0].metric) == ("instead of the plan", "auc")
