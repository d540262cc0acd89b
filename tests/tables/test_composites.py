"""Entities that take several columns, declared or found."""

import numpy as np
import pandas as pd
import pytest

import loo_advisor
from loo_advisor.tables.codes import encode
from tests.tables.synthetic import WORDS, dataset_of, noise, profile_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def grid(**factors):
    return pd.MultiIndex.from_product(list(factors.values()), names=list(factors)).to_frame(index=False)


def sweeps(rng):
    """36 runs, each with a level of its own, measured at five loads."""
    frame = grid(width=[1.5, 2, 3], alloy=[0.1, 0.2, 0.4, 0.8], heat=[300, 350, 420], load=[1, 2, 4, 8, 16])
    return frame.assign(y=np.repeat(rng.normal(size=36), 5) + rng.normal(0, 0.1, 180))


def test_a_declared_combination_is_the_entity_and_its_parts_stay_inputs(rng):
    dataset = dataset_of(sweeps(rng), group="width+Alloy + heat")
    [grouping] = dataset.profile.declared
    assert (grouping.column, grouping.parts) == ("width+alloy+heat", ("width", "alloy", "heat"))
    assert encode(dataset.groupings[grouping.column]).tolist() == (np.arange(180) // 5).tolist()
    assert dataset.profile.features == ("width", "alloy", "heat", "load")
    assert dataset.labels(grouping)[0] == "1.5+0.1+300"


def test_a_real_column_with_a_plus_in_its_name_wins(rng):
    frame = noise(rng, 12).assign(a=[1, 2] * 6, b=[1, 2, 3] * 4, **{"a+b": np.arange(12) // 4})
    [grouping] = profile_of(frame, group="a+b").declared
    assert (grouping.parts, grouping.count) == ((), 3)


def test_a_swept_setting_is_left_out_of_the_key_and_the_finding_lists_the_parts(rng):
    [finding] = loo_advisor.check(sweeps(rng), "y").findings
    assert (finding.code, finding.severity, finding.columns) == ("LOO101", "warning", ("width", "alloy", "heat"))


def test_shuffled_replicates_with_equal_inputs_are_one_entity(rng):
    recipe = rng.permutation(np.repeat(np.arange(40), rng.integers(3, 9, 40)))
    frame = noise(rng, 40).iloc[recipe]
    dataset = dataset_of(frame.assign(y=frame["y"] + rng.normal(0, 0.1, len(recipe))))
    assert encode(dataset.groupings["x0+x1+x2"]).tolist() == encode(recipe).tolist()
    assert dataset.profile.entities[0].column == "x0+x1+x2"


def test_a_design_whose_runs_have_nothing_of_their_own_raises_no_question(rng):
    assert not profile_of(sweeps(rng).assign(y=rng.normal(size=180))).groups


@pytest.mark.parametrize("seed", range(5))
def test_answers_that_coincide_by_chance_are_no_key(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(1, 5, (900, 4))).add_prefix("q")
    assert not profile_of(frame.assign(y=frame.sum(axis=1) + rng.normal(size=900))).groups


def test_series_are_keyed_by_the_labels_that_have_one_row_a_date(rng):
    frame = grid(date=pd.date_range("2024", periods=50), region=WORDS[:3], line=[1, 2])
    frame = frame.assign(promotion=rng.integers(2, size=300), y=rng.normal(size=300))
    profile = profile_of(frame.sample(frac=0.9, random_state=0))
    assert (profile.entities[0].parts, profile.entity_inputs) == (("region", "line"), ("region", "line"))


@pytest.mark.parametrize(("spell", "shared"), [("N{}".format, True), (int, False)])
def test_two_groups_share_their_ids_only_if_the_overlap_means_something(rng, spell, shared):
    first, second = rng.integers(30, size=(2, 400))
    frame = noise(rng, 400).assign(a=list(map(spell, first)), b=list(map(spell, second)))
    dataset = dataset_of(frame, group=["a", "b"])
    assert (dataset.profile.pair.shared_ids, dataset.profile.pair.levels) == (shared, (30, 30))
    if shared:
        assert (dataset.pair[0] == dataset.pair[1]).tolist() == (first == second).tolist()


def test_a_pair_and_its_mirror_image_stay_together(rng):
    first, second = np.arange(0, 80, 2), np.arange(1, 80, 2)
    dataset = dataset_of(noise(rng, 80).assign(a=np.r_[first, second], b=np.r_[second, first]), group=["a", "b"])
    assert dataset.groupings[dataset.profile.unit.column].tolist() == [*range(40), *range(40)]


def test_nested_groups_are_no_pair(rng):
    frame = noise(rng, 60).assign(ward=np.arange(60) // 12, bed=np.arange(60) // 3 + 100)
    assert profile_of(frame, group=["ward", "bed"]).pair is None


def test_series_that_start_in_different_years_show_that_the_year_is_their_axis(rng):
    frame = grid(year=range(1990, 2010), flow=["in", "out"], origin=WORDS[:8], visa=WORDS[8:11])
    frame = frame[frame["year"] >= np.tile(rng.integers(1990, 2000, 48), 20)]
    profile = profile_of(frame.assign(y=rng.normal(size=len(frame))).sample(frac=1, random_state=0))
    assert (profile.calendar.columns, profile.entities[0].column) == (("year",), "flow+origin+visa")


def test_a_setting_and_its_complement_are_no_composite_key(rng):
    frame = grid(share=np.arange(30, 66) / 100, load=[1, 2, 4, 8, 16])
    frame = frame.assign(rest=1 - frame["share"], y=np.repeat(rng.normal(size=36), 5) + rng.normal(0, 0.1, 180))
    assert not any({"share", "rest"} <= set(grouping.parts) for grouping in profile_of(frame).groups)


def test_replicates_of_only_some_recipes_are_a_question(rng):
    recipes = pd.DataFrame(rng.integers(0, 40, (200, 3)) / 2, columns=list("abc")).assign(y=rng.normal(size=200))
    frame = recipes.iloc[rng.permutation(np.r_[:200, np.repeat(np.arange(25), 4)])]
    [grouping] = profile_of(frame.assign(y=frame["y"] + rng.normal(0, 0.1, 300))).groups
    assert (grouping.column, grouping.origin) == ("a+b+c", "possible")


def test_the_part_of_a_key_with_many_values_is_the_entity_and_the_key_a_question(rng):
    frame = grid(a=WORDS[:25], b=WORDS[25:37], year=range(2000, 2008))
    profile = profile_of(frame.assign(y=rng.normal(size=len(frame))).sample(frac=1, random_state=0))
    assert [(each.column, each.origin) for each in profile.groups] == [("a", "inferred"), ("a+b", "possible")]


def test_a_sweep_with_several_measurements_at_each_step_is_a_question(rng):
    frame = sweeps(rng).assign(**noise(rng, 180).drop(columns="y"))
    [grouping] = profile_of(frame).groups
    assert (grouping.parts, grouping.origin) == (("width", "alloy", "heat"), "possible")


def test_the_series_of_a_composite_key_show_that_unnamed_years_are_time(rng):
    frame = grid(c0=range(2003, 2015), c1=[3, 8, 21, 34, 55], c2=[4, 9, 17, 30, 41, 77])
    frame = frame[rng.random(len(frame)) < 0.9].assign(y=lambda t: rng.normal(size=len(t)))
    profile = profile_of(frame)
    assert profile.calendar.columns == ("c0",)
    assert [grouping.parts for grouping in profile.entities] == [("c1", "c2")]


def specimens(rng, count=40):
    """Specimens with four properties each, two of them whole numbers, under a few of many conditions."""
    owner = np.repeat(np.arange(count), rng.integers(4, 12, count))
    properties = {
        "a": rng.choice(np.arange(50, 900), count, replace=False),
        "b": rng.choice([300, 400, 500, 600, 700], count),
        "c": rng.gamma(3, 10, count).round(2),
        "d": rng.gamma(3, 1, count).round(2),
    }
    conditions = {name: rng.integers(1, 12, len(owner)) / 2 for name in "pqrs"}
    frame = pd.DataFrame(properties).iloc[owner].assign(**conditions)
    return frame.assign(y=rng.normal(size=count)[owner] + rng.normal(0, 0.2, len(owner))), owner


@pytest.mark.parametrize("shuffle", [False, True])
def test_properties_that_repeat_together_are_a_specimen_and_stay_inputs(rng, shuffle):
    frame, owner = specimens(rng)
    order = rng.permutation(len(frame)) if shuffle else np.arange(len(frame))
    dataset = dataset_of(frame.iloc[order])
    [grouping] = dataset.profile.groups
    assert (grouping.parts, grouping.origin) == (tuple("abcd"), "possible")
    assert encode(dataset.groupings[grouping.column]).tolist() == encode(owner[order]).tolist()
    assert dataset.profile.features == tuple("abcdpqrs")


def test_a_specimen_with_one_class_under_all_conditions_is_no_set_of_copies(rng):
    frame, owner = specimens(rng)
    profile = profile_of(frame.assign(y=rng.integers(2, size=40)[owner]))
    assert [grouping.parts for grouping in profile.groups] == [tuple("abcd")]


def test_specimens_with_nothing_of_their_own_raise_no_question(rng):
    frame, _ = specimens(rng)
    assert not profile_of(frame.assign(y=rng.normal(size=len(frame)))).groups


def test_amounts_that_are_all_zero_together_are_no_specimen(rng):
    is_active = rng.random(600) < 0.4
    frame = pd.DataFrame({name: is_active * rng.integers(1, 40, 600) for name in "abc"})
    assert not profile_of(
        frame.assign(**noise(rng, 600).drop(columns="y"), y=is_active + rng.normal(0, 0.2, 600))
    ).groups


def test_the_largest_factor_of_a_screen_is_the_entity(rng):
    frame = grid(a=WORDS[:4], b=WORDS[4:16], c=[20, 40, 60], d=WORDS[16:19]).sample(frac=1, random_state=0)
    frame["y"] = rng.normal(size=len(frame))
    assert [grouping.column for grouping in profile_of(frame).entities] == ["b"]
    assert not profile_of(frame.assign(b=rng.choice(WORDS[4:16], len(frame)))).entities


def test_a_grid_that_is_not_stored_by_sweep_is_a_question(rng):
    [grouping] = profile_of(sweeps(rng).sort_values("load", kind="stable")).groups
    assert (grouping.parts, grouping.origin) == (("width", "alloy", "heat"), "possible")


def test_coarse_properties_that_only_together_tell_a_specimen_are_found(rng):
    owner = rng.permutation(np.repeat(np.arange(90), 5))
    ratings = pd.DataFrame(rng.integers(1, 9, (90, 8))).add_prefix("r").assign(age=rng.integers(30, 65, 90))
    frame = ratings.iloc[owner].assign(**noise(rng, 450).set_axis(owner))
    dataset = dataset_of(frame.assign(y=rng.normal(size=90)[owner] + rng.normal(0, 0.3, 450)))
    [grouping] = dataset.profile.groups
    assert encode(dataset.groupings[grouping.column]).tolist() == encode(owner).tolist()


def test_series_with_many_gaps_are_found_and_rows_at_random_times_are_not(rng):
    frame = grid(a=WORDS[:30], b=WORDS[30:36], year=range(2000, 2015)).sample(frac=0.6, random_state=0)
    profile = profile_of(frame.assign(y=rng.normal(size=len(frame))))
    assert (profile.calendar.columns, profile.entities[0].column) == (("year",), "a")
    scattered = frame.assign(year=rng.integers(2000, 2015, len(frame)), y=rng.normal(size=len(frame)))
    assert not profile_of(scattered).entities


def test_a_few_numbered_series_of_unlike_length_are_entities(rng):
    frame = grid(c=[1, 2, 3], date=pd.date_range("2024", periods=100)).drop(index=range(170, 200))
    assert [grouping.column for grouping in profile_of(frame.assign(y=rng.normal(size=270))).entities] == ["c"]


def test_a_year_with_a_longer_name_is_the_axis_of_an_entitys_series(rng):
    frame = grid(farm_id=range(30), crop_year=range(2000, 2012), crop=WORDS[:4])
    frame = frame[(rng.random((30, 1, 4)) < 0.6).repeat(12, axis=1).ravel() & (rng.random(1440) < 0.9)]
    assert profile_of(frame.assign(y=rng.normal(size=len(frame)))).calendar.columns == ("crop_year",)
