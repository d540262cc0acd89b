"""What the user declares, what is left as inputs, and what cannot be scored at all."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.tables.profiling import build_dataset
from loo_advisor.tables.table import Table
from tests.tables.synthetic import dataset_of, noise, profile_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def reasons(profile):
    return {entry.column: entry.reason for entry in profile.left_out}


def test_five_points_are_independent_rows_with_one_input():
    profile = profile_of(pd.DataFrame({"x": [0, 1, 2, 3, 4], "y": [1, 2, 2, 4, 8]}))
    assert (profile.task, profile.features) == ("regression", ("x",))
    assert not (profile.groups or profile.time or profile.duplicates or profile.row_order or profile.target_formulas)


def test_rows_without_a_target_are_left_out_and_counted(rng):
    frame = noise(rng, 10)
    frame.loc[[2, 7], "y"] = np.nan
    dataset = dataset_of(frame)
    assert (dataset.profile.rows, dataset.profile.rows_without_target) == (8, 2)
    assert dataset.rows.tolist() == [0, 1, 3, 4, 5, 6, 8, 9]
    assert dataset.y.tolist() == frame["y"].dropna().tolist()


def test_a_table_needs_no_target(rng):
    dataset = dataset_of(noise(rng, 40).assign(patient=np.arange(40) // 4), target=None)
    assert dataset.y is None
    assert dataset.profile.entities[0].column == "patient"


@pytest.mark.parametrize(
    ("counts", "first", "task"),
    [
        ([20, 160, 1400, 2200, 880, 170, 5], 3, "regression"),
        ([400, 250, 120, 50, 20, 5], 0, "regression"),
        ([60, 70, 45], 0, "classification"),
        ([50, 50, 50], 1, "classification"),
        ([270, 900, 800, 270, 300, 600, 140, 700, 190], 1, "classification"),
        ([30, 70], 2, "classification"),
    ],
)
def test_whole_numbers_are_classes_only_if_they_look_like_codes(rng, counts, first, task):
    y = rng.permutation(np.repeat(first + np.arange(len(counts)), counts))
    assert profile_of(pd.DataFrame({"x": y + rng.normal(size=len(y)), "y": y})).task == task


def test_codes_whose_order_means_nothing_to_the_inputs_are_classes(rng):
    y = np.repeat([1, 2, 3], [50, 70, 45])
    assert profile_of(pd.DataFrame({"x": 3 * (y == 2) + rng.normal(size=len(y)), "y": y})).task == "classification"


def test_the_declared_task_comes_before_the_hint_and_the_hint_before_the_values():
    frame = pd.DataFrame({"x": range(6), "y": [0, 1, 1, 0, 1, 1]})
    assert profile_of(frame, "regression").task == "regression"
    assert profile_of(frame, "regression", task="classification").class_counts == (4, 2)


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        (["a"] * 4, {}, "one class"),
        ([2.5] * 4, {}, "constant"),
        ([None] * 4, {}, "empty in every row"),
        (["a", "b", "a", "b"], {"task": "regression"}, "holds text"),
        ([0.1, 0.7, 0.3, 0.9], {"task": "classification"}, "continuous"),
        (["a", "b", "c", "d"], {}, "its own value"),
        (pd.date_range("2020", periods=4), {}, "dates"),
        ([1, 2, 3, 4], {"group": "wieght"}, "Did you mean 'weight'"),
        ([1, 2, 3, 4], {"features": "weight,y"}, "is the target"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_the_cause(y, options, cause):
    with pytest.raises(AdvisorError, match=cause):
        profile_of(pd.DataFrame({"weight": [3, 1, 4, 1], "y": y}), **options)


def test_a_doubt_is_raised_only_when_its_column_matters(rng):
    table = Table(noise(rng, 20), doubts={"x0": "x0 is doubtful."})
    with pytest.raises(AdvisorError, match="x0 is doubtful"):
        build_dataset(table, Options(target="y"))
    assert build_dataset(table, Options(target="y", drop=("x0",))).profile.features == ("x1", "x2")


def test_a_doubt_about_the_inferred_time_axis_is_raised(rng):
    frame = noise(rng, 20).assign(when=pd.date_range("2020", periods=20))
    with pytest.raises(AdvisorError, match="Day or month"):
        build_dataset(Table(frame, doubts={"when": "Day or month first?"}), Options(target="y"))


def test_identifiers_are_left_out_and_their_look_alikes_are_not(rng):
    rows = 60
    frame = pd.DataFrame(
        {
            "c0": np.arange(rows),
            "Unnamed: 0": rng.permutation(500)[:rows],
            "customerID": rng.permutation(10**5)[:rows],
            "tag": [f"{number:x}z" for number in rng.integers(2**40, size=rows)],
            "born": pd.Timestamp("1950") + pd.to_timedelta(rng.integers(20_000, size=rows), "D"),
            "blank": np.nan,
            "salary": rng.permutation(10**5)[:rows],
            "index": rng.permutation(900)[:rows],
            "petal_width": rng.random(rows),
            "lipid": rng.permutation(900)[:rows],
            "review": [f"it took {number} days to come" for number in range(rows)],
            "y": rng.normal(size=rows),
        }
    )
    profile = profile_of(frame)
    assert profile.features == ("salary", "index", "petal_width", "lipid", "review")
    assert reasons(profile) == {
        "c0": "row number",
        "Unnamed: 0": "row number",
        "customerID": "identifier",
        "tag": "identifier",
        "born": "date",
        "blank": "empty",
    }


def test_a_count_that_is_the_only_input_stays(rng):
    assert profile_of(pd.DataFrame({"x": np.arange(50), "y": rng.normal(size=50)})).features == ("x",)


def test_listed_inputs_are_kept_and_the_identifiers_among_them_named(rng):
    frame = noise(rng, 40).assign(row_id=np.arange(40), site=np.arange(40) % 5)
    profile = profile_of(frame, group="site", features="x0,row_id,site")
    assert profile.features == ("x0", "row_id", "site")
    assert [(each.column, each.of, each.declared) for each in profile.identifiers] == [
        ("row_id", "row", False),
        ("site", "group", True),
    ]


def test_width_counts_categories_and_a_gap_makes_inputs_not_plain(rng):
    frame = noise(rng, 30)
    assert (profile_of(frame).width, profile_of(frame).plain_inputs) == (3, True)
    assert profile_of(frame.assign(colour=["red", "green", "blue"] * 10)).width == 6
    assert not profile_of(frame.assign(x0=[np.nan, *frame["x0"][1:]])).plain_inputs


def test_a_fold_column_is_no_input_and_minus_one_is_never_tested(rng):
    dataset = dataset_of(noise(rng, 6).assign(part=[7, 3, -1, 7, 3, -1]), cv="column:part")
    assert dataset.fold_column.tolist() == [1, 0, -1, 1, 0, -1]
    assert reasons(dataset.profile) == {"part": "fold column"}


@pytest.mark.parametrize(
    ("folds", "cause"), [([1, 1, 1, 1], "to train on"), ([-1] * 4, "tested"), ([1, 2, None, 1], "empty")]
)
def test_a_useless_fold_column_is_refused(rng, folds, cause):
    with pytest.raises(AdvisorError, match=cause):
        profile_of(noise(rng, 4).assign(part=folds), cv="column:part")


def test_class_codes_may_skip_a_number(rng):
    code = rng.choice([1, 2, 3, 5, 6, 7], 300)
    assert profile_of(noise(rng, 300).assign(x0=code % 2 + rng.random(300), y=code)).task == "classification"


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("accession", np.arange(5001, 5201), False),
        ("accession", np.random.default_rng(0).permutation(300)[:200] + 70_000, False),
        ("row", np.r_[1:121, 1:81], False),
        ("Unnamed: 0", [f"scan.{row % 20}" for row in range(200)], False),
        ("age", np.arange(1, 201), True),
        ("income", np.random.default_rng(0).choice(10**6, 200, replace=False), True),
    ],
)
def test_serial_numbers_are_no_inputs_wherever_they_start(rng, name, values, is_input):
    profile = profile_of(noise(rng, 200).assign(**{name: values}))
    assert (name in profile.features, profile.groups) == (is_input, ())


def test_dismissing_an_inference_makes_its_columns_inputs_again(rng):
    owner, year = np.divmod(np.arange(240), 8)
    frame = noise(rng, 240).assign(c=owner + 1, year=2001 + year)
    assert reasons(profile_of(frame, unseen="group")) == {"c": "group", "year": "time axis"}
    dismissed = dataset_of(frame, unseen="row")
    assert dismissed.recipe_inputs.equals(frame.drop(columns="y"))


def test_a_store_that_is_known_in_the_future_is_a_category(rng):
    store, week = np.divmod(np.arange(480), 40)
    frame = noise(rng, 480).assign(store=store + 1, date=pd.date_range("2024", periods=40, freq="7D")[week])
    frame["y"] += 10 * rng.normal(size=12)[store]
    assert loo_advisor.run(frame, "y", model="ridge", metric="r2").score > 0.95
    assert "store" not in profile_of(frame, unseen="group").features
    named = frame.assign(store=[f"S{each}" for each in store])
    assert loo_advisor.run(named, "y", model=Ridge(), metric="r2").score < 0.1  # it could not have taken text


@pytest.mark.parametrize(
    ("name", "values", "folds"),
    [
        ("part", ["Train", "val", "TEST"], [-1, -1, 0]),
        ("part", ["training set", "validation set", "training set"], [-1, 0, -1]),
        ("is_train", [1, 0, 1], [-1, 0, -1]),
        ("is_train", [1, -1, 1], [-1, 0, -1]),
        ("test", [True, False, False], [0, -1, -1]),
        ("fold", [0, 1, 2], [0, 1, 2]),
    ],
)
def test_a_ready_made_split_is_no_input_and_can_be_scored(rng, name, values, folds):
    frame = noise(rng, 30).assign(**{name: values * 10})
    found = dataset_of(frame)
    assert reasons(found.profile) == {name: "split column"}
    assert f"--cv column:{name}" in found.notices[0]
    assert dataset_of(frame, cv=f"column:{name}").fold_column.tolist() == folds * 10


def test_look_alikes_of_a_split_stay_inputs(rng):
    frame = noise(rng, 300).assign(mode=["train", "bus", "car"] * 100, test=rng.integers(2, size=300))
    assert not profile_of(frame.assign(y=frame["y"] + frame["test"])).left_out


def test_weights_are_no_input_whether_or_not_they_are_declared(rng):
    frame = noise(rng, 30).assign(sampleWeight=rng.random(30), weight=rng.random(30))
    assert "--sample-weight sampleWeight" in dataset_of(frame).notices[0]
    declared = dataset_of(frame, sample_weight="weight")
    assert declared.profile.features == ("x0", "x1", "x2")
    assert declared.weights.tolist() == frame["weight"].tolist()


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, -1, 1], "negative"), ([1, None, 1], "empty"), ([0] * 3, "is 0"), (list("abc"), "numbers")],
)
def test_unusable_weights_are_refused(rng, weights, cause):
    with pytest.raises(AdvisorError, match=cause):
        profile_of(noise(rng, 3).assign(w=weights), sample_weight="w")


def test_subgroups_are_named_in_order_with_empty_cells_last(rng):
    codes, names = dataset_of(noise(rng, 4).assign(stage=[10, None, 2, 10]), by="stage").by
    assert (codes.tolist(), names) == ([1, 2, 0, 1], ("2", "10", "(empty)"))


@pytest.mark.parametrize(
    ("pieces", "is_input"),
    [
        (["C", "N", "c1ccccc1", "C(=O)", "[nH]"], True),
        (list("ACDEFGHIKLMNPQRSTVWY"), True),
        (list("0123456789ABCDEF"), False),
    ],
)
def test_molecules_and_sequences_are_inputs_and_hashes_are_not(rng, pieces, is_input):
    frame = noise(rng, 80).assign(text=["".join(rng.choice(pieces, 14)) for _ in range(80)])
    assert ("text" in profile_of(frame).features) == is_input


def test_a_quantity_may_be_its_own_group_and_a_class_may_not(rng):
    frame = noise(rng, 40).assign(y=np.repeat(np.linspace(0, 0.7, 8), 5))
    dataset = dataset_of(frame, group="y", unseen="row")
    assert (dataset.profile.declared[0].count, dataset.profile.features) == (8, ("x0", "x1", "x2"))
    with pytest.raises(AdvisorError, match="held out whole cannot be learned"):
        profile_of(frame.assign(y=list("ab") * 20), group="y")


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("Partition", ["T", "V"], False),
        ("c", ["Training", "Internal validation", "External validation"], False),
        ("c", ["train.csv", "test.csv"], False),
        ("c", ["train", "bus", "test drive"], True),
        ("external", [0, 1], True),
    ],
)
def test_a_split_is_known_by_its_name_or_by_a_word_in_each_value(rng, name, values, is_input):
    assert (name in profile_of(noise(rng, 90).assign(**{name: rng.choice(values, 90)})).features) == is_input


def test_serial_numbers_with_a_slip_are_still_no_input(rng):
    assert "c" not in profile_of(noise(rng, 200).assign(c=rng.permutation(np.r_[500:699, 510]))).features
