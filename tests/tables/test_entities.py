import numpy as np
import pandas as pd
import pytest

import loo_advisor
from loo_advisor.concepts.names import names_an_id
from loo_advisor.tables import survey
from loo_advisor.tables.inference.weights import STRONG, WEIGHTS
from tests.tables import synthetic
from tests.tables.synthetic import WORDS, noise, profile_of, shuffled

SEEDS = range(30)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def held(profile):
    return [grouping.column for grouping in profile.entities]


def asked(profile):
    return [grouping.column for grouping in profile.groups if grouping.origin == "possible"]


def clustered(rng, owner):
    frame = noise(rng, len(owner))
    return frame.assign(y=2 * rng.normal(size=owner.max() + 1)[owner] + frame["y"])


@pytest.mark.parametrize(
    "make", [synthetic.survey, synthetic.survey_with_derived_columns, synthetic.experiment, synthetic.factorial]
)
def test_independent_rows_raise_no_alarm(make):
    for seed in SEEDS:
        profile = profile_of(make(np.random.default_rng(seed)))
        alarms = profile.entities, profile.calendar, profile.copies, profile.target_formulas, profile.missing_codes
        assert not any(alarms), seed


@pytest.mark.parametrize("make", [synthetic.clusters, synthetic.repeated_measures, synthetic.panel])
@pytest.mark.parametrize(("shuffle", "least"), [(False, 27), (True, 25)])
def test_unnamed_entities_are_mostly_found_and_nothing_else_is(make, shuffle, least):
    found = []
    for seed in SEEDS:
        frame = make(rng := np.random.default_rng(seed))
        found += held(profile_of(shuffled(frame, rng) if shuffle else frame))
    assert set(found) == {"g"}
    assert len(found) >= least


def test_a_repeated_id_needs_no_other_sign(rng):
    assert held(profile_of(noise(rng, 200).assign(userId=rng.integers(5000, 5050, 200)))) == ["userId"]


@pytest.mark.parametrize("name", ["school", "household", "n_patients", "region_id"])
def test_a_name_is_not_enough_against_the_values(rng, name):
    values = rng.integers(4, size=500) if name == "region_id" else rng.binomial(18, 0.6, 500)
    profile = profile_of(noise(rng, 500).assign(**{name: values}))
    assert not profile.entities
    assert name in profile.features


@pytest.mark.parametrize("columns", [{"patient_id": list("aabbcc")}, {"subject": np.arange(12) // 3}])
def test_a_few_named_entities_are_found_in_a_tiny_table(rng, columns):
    frame = pd.DataFrame(columns)
    assert held(profile_of(frame.join(noise(rng, len(frame))))) == list(columns)


def test_rare_repeats_are_only_a_question(rng):
    profile = profile_of(noise(rng, 300).assign(id=np.r_[np.arange(298), 5, 9]))
    assert (held(profile), asked(profile)) == ([], ["id"])


@pytest.mark.parametrize(("schools", "main"), [(12, "school"), (4, "pupil")])
def test_the_main_level_is_the_coarsest_with_ten_units(rng, schools, main):
    pupil = np.arange(360) // 3
    profile = profile_of(clustered(rng, pupil).assign(pupil=pupil, school=pupil * schools // 120))
    assert held(profile) == [main]
    assert "pupil" in [grouping.column for grouping in profile.groups]
    assert "pupil" not in profile.features


def test_what_is_declared_wins_and_a_coarser_level_is_a_question(rng):
    pupil = np.arange(360) // 3
    profile = profile_of(clustered(rng, pupil).assign(pupil=pupil, school=pupil // 10), group="pupil")
    assert (held(profile), asked(profile), profile.linked) == (["pupil"], ["school"], None)


def test_of_crossed_entities_one_is_held_and_the_other_asked_about(rng):
    rater, film = np.indices((30, 12)).reshape(2, -1)
    profile = profile_of(clustered(rng, rater).assign(rater_id=rater, film_id=film))
    assert (held(profile), asked(profile)) == (["rater_id"], ["film_id"])
    assert (profile.features, profile.entity_inputs) == (("x0", "x1", "x2", "film_id"), ("film_id",))


def test_an_attribute_is_an_input_and_a_second_name_is_not(rng):
    owner = np.arange(240) // 6
    columns = {"patient": owner, "age": rng.integers(20, 90, 40)[owner], "alias": np.array(synthetic.WORDS)[owner]}
    profile = profile_of(clustered(rng, owner).assign(**columns))
    assert [grouping.column for grouping in profile.groups] == ["patient"]
    assert profile.features == ("x0", "x1", "x2", "age")


def test_dropping_the_id_does_not_hide_the_entity(rng):
    owner = np.arange(100) // 5
    assert held(profile_of(clustered(rng, owner).assign(patient=owner), drop="patient")) == ["patient"]


def test_the_classes_under_another_name_are_a_giveaway_and_no_entity(rng):
    label = np.arange(500) // 20
    frame = noise(rng, 500).assign(x0=lambda rows: rows["x0"] + label, code=[f"K{each}" for each in label])
    profile = profile_of(frame.assign(y=np.array(synthetic.WORDS)[label]))
    assert not profile.groups
    assert profile.target_formulas[0].columns == ("code",)


@pytest.mark.parametrize(
    "spelling",
    [
        "rec_R01_S{owner:02}_{take}",
        "{owner}-{take}",
        "data/p{owner}/clip{row}.wav",
        "img{row}_subject{owner}.png",
        "S{owner}T{take}",
        "C:\\scans\\P{owner}\\img{row}.png",
        "/srv/study/data/raw/v2/train/all/p{owner}/slice_{row}.png",
    ],
)
def test_an_entity_is_found_inside_a_row_id_and_its_pattern_confirms_it(rng, spelling):
    owner = np.arange(150) // 6
    ids = [spelling.format(owner=owner[row], take=row % 6, row=row) for row in range(150)]
    frame = clustered(rng, owner).assign(file=ids).iloc[rng.permutation(150)]
    [grouping] = profile_of(frame).entities
    assert (grouping.column, grouping.count, grouping.largest) == ("file", 25, 6)
    assert profile_of(frame, group="file", group_pattern=grouping.pattern).groups[0].count == 25


@pytest.mark.parametrize("spelling", ["{random}-{row:x}", "INV-{tens}-{units}0{random}", "A{random}_{row}"])
def test_prefixes_of_meaningless_ids_are_no_entity(rng, spelling):
    ids = [
        spelling.format(random=rng.integers(100, 300), row=row, tens=row // 10, units=row % 10) for row in range(900)
    ]
    assert not profile_of(noise(rng, 900).assign(ref=sorted(ids))).groups


@pytest.mark.parametrize("in_a_file_name", [True, False])
def test_a_number_that_restarts_in_each_class_is_no_entity(rng, in_a_file_name):
    kind, number = np.repeat(["cat", "dog", "fox"], 50), np.arange(150) % 50
    column = [f"{a}_{b}.jpg" for a, b in zip(kind, number, strict=True)] if in_a_file_name else number
    assert not profile_of(noise(rng, 150).assign(c=column, y=kind)).entities


@pytest.mark.parametrize("spelling", [int, "u{}".format, None])
def test_sampling_does_not_hide_small_entities(rng, monkeypatch, spelling):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 500)
    rows = rng.permutation(60_000)
    ids = [spelling(row // 3) if spelling else f"u{row // 3}_{row % 3}" for row in rows]
    [grouping] = profile_of(clustered(rng, rows // 3).assign(c=ids)).entities
    assert (grouping.column, grouping.count) == ("c", 20_000)


def test_sampling_does_not_hide_one_repeat_of_an_id(rng):
    assert asked(profile_of(noise(rng, 40_000).assign(id=np.r_[np.arange(39_999), 31_234]))) == ["id"]


def test_a_wide_table_of_counts_raises_no_alarm_but_shows_its_entity(rng):
    frame = (
        pd.DataFrame(rng.poisson(rng.uniform(1, 30, 600), (60, 600))).add_prefix("gene").assign(y=rng.normal(size=60))
    )
    assert not profile_of(frame).groups
    frame.insert(300, "c", np.arange(60) // 3)
    assert held(profile_of(frame)) == ["c"]


def test_a_column_that_changes_in_long_blocks_is_no_attribute():
    levels = [["low", "mid", "high", "top"]] * 2 + [["2", "3", "4", "5more"]] + [["a", "b", "c"]] * 3
    frame = pd.MultiIndex.from_product(levels, names=list("abcdef")).to_frame(index=False)
    assert not profile_of(frame.assign(y=(frame["d"] == "a") | (frame["f"] == "b"))).groups


@pytest.mark.parametrize("steps", [range(1, 13), [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000]])
def test_a_sorted_setting_that_the_target_follows_is_an_input(rng, steps):
    step = np.arange(72) // 6
    frame = noise(rng, 72).assign(c=np.array(steps)[step], y=step + rng.normal(size=72))
    profile = profile_of(frame if steps[0] else frame.assign(d=np.arange(72) % 6))
    assert not profile.entities
    assert "c" in profile.features


def test_resemblance_alone_makes_no_entity():
    assert WEIGHTS["alike"] + WEIGHTS["an attribute"] + WEIGHTS["three attributes"] < STRONG


@pytest.mark.parametrize("effect", [0, 2])
def test_a_category_with_attributes_is_a_question_only_if_it_changes_the_score(rng, effect):
    model = rng.integers(48, size=600)
    columns = {f"a{place}": rng.normal(size=48)[model] for place in range(3)}
    frame = noise(rng, 600).assign(model=np.array(synthetic.WORDS)[model], **columns)
    profile = profile_of(frame.assign(y=frame["y"] + effect * rng.normal(size=48)[model]))
    assert (held(profile), asked(profile)) == ([], ["model"] * bool(effect))
    assert "model" in profile.features


def test_the_probe_estimates_the_share_of_error_that_an_entity_hides(rng):
    """A school explains 4 of 5 parts of the variance, and the pupils are no help."""
    school, pupil = rng.integers(60, size=1200), np.arange(1200) // 4
    frame = clustered(rng, school).assign(school_id=school, pupil_id=pupil)
    prices = {each.column: each.optimism for each in profile_of(frame, group="pupil_id").groups}
    assert prices["school_id"] == pytest.approx(0.75, abs=0.1)
    assert profile_of(frame, group="school_id").groups[1].optimism == 0


@pytest.mark.parametrize("spelling", ["{:.1f}kg", "{:.0f} cm", "${:.1f}k", "{:.0f}%"])
def test_a_measurement_with_its_unit_is_no_entity(rng, spelling):
    size = rng.uniform(10, 40, 900)
    frame = noise(rng, 900).assign(c=list(map(spelling.format, size)), x0=size + rng.normal(size=900))
    assert not profile_of(frame).groups


def test_a_column_with_one_dominant_value_is_no_entity(rng):
    owner = np.r_[np.zeros(700, int), np.arange(300) // 10]
    assert not profile_of(clustered(rng, owner).assign(source=[f"N{each}" for each in owner])).entities


@pytest.mark.parametrize("declared", [None, "patient"])
@pytest.mark.parametrize(
    "respell", [str.lower, lambda text: text.replace(" ", "\xa0"), lambda text: f"P {text[2:]:0>4}"]
)
def test_spellings_do_not_split_an_entity(rng, respell, declared):
    owner = np.arange(120) // 6
    ids = [respell(f"P {each}") if row % 2 else f"P {each}" for row, each in enumerate(owner)]
    dataset = synthetic.dataset_of(clustered(rng, owner).assign(patient=ids), group=declared)
    assert dataset.profile.entities[0].count == 20
    assert "was taken for" in dataset.notices[0]


def test_an_id_on_the_first_row_of_each_block_is_a_question(rng):
    owner = np.arange(120) // 6
    frame = clustered(rng, owner).assign(patient=pd.Series(owner).drop_duplicates())
    [finding] = loo_advisor.check(frame, "y").findings
    assert (finding.code, finding.severity, finding.columns) == ("LOO101", "note", ("patient",))
    assert "20 values, 6 rows each; written only on the first row" in finding.message


def test_an_unbalanced_panel_is_found_where_the_date_takes_two_columns(rng):
    step, owner = np.indices((36, 20)).reshape(2, -1)
    frame = clustered(rng, owner).assign(
        year=2015 + step // 12, month=1 + step % 12, g=np.array(synthetic.WORDS)[owner]
    )
    assert held(profile_of(frame[rng.random(720) < 0.2 + owner / 25])) == ["g"]


@pytest.mark.parametrize(("name", "unlabelled"), [("branch_id", 0), ("branch", 2)])
def test_a_few_words_among_the_numbers_of_an_inferred_entity_do_not_stop_the_check(rng, name, unlabelled):
    owner = np.arange(300) // 10
    frame = clustered(rng, owner).assign(**{name: ["Depot", "Depot", *map(str, owner[2:])]})
    assert [(each.column, each.unlabelled) for each in profile_of(frame).entities] == [(name, unlabelled)]


def test_many_text_labels_in_runs_with_an_attribute_are_an_entity(rng):
    owner = np.repeat(np.arange(30), rng.integers(4, 20, 30))
    frame = clustered(rng, owner).assign(g=np.array(synthetic.WORDS)[owner], h=rng.normal(size=30)[owner])
    assert held(profile_of(frame)) == ["g"]
    assert not held(profile_of(frame.iloc[rng.permutation(len(frame))]))


def test_a_month_that_cannot_be_read_is_no_entity_and_a_numbered_centre_is(rng):
    centre, month = rng.integers(60, size=1200), np.arange(1200) // 50
    labels = [f"{('sty', 'lut', 'kwi', 'cze', 'lip', 'sie')[each % 6]}-9{each // 6}" for each in month]
    frame = clustered(rng, centre).assign(RDATE=labels, x0=month + rng.normal(size=1200), HOSPNUM=centre + 1)
    assert [grouping.column for grouping in profile_of(frame).groups] == ["HOSPNUM"]


@pytest.mark.parametrize(("spread", "questions"), [(0.2, ["g"]), (2, [])])
def test_a_few_labels_that_the_other_columns_pin_down_are_a_question(rng, spread, questions):
    owner = rng.permutation(np.arange(160) % 8)
    frame = noise(rng, 8).iloc[owner].reset_index(drop=True) + spread * noise(rng, 160)
    profile = profile_of(frame.assign(g=np.array(synthetic.WORDS)[owner]))
    assert (held(profile), asked(profile)) == ([], questions)


def test_the_town_of_a_named_entity_is_only_a_question(rng):
    clinic = np.arange(400) // 5
    profile = profile_of(clustered(rng, clinic // 4).assign(clinic_id=clinic, town=clinic // 4))
    assert (held(profile), asked(profile)) == (["clinic_id"], ["town"])


def test_an_amount_with_a_word_among_its_numbers_is_no_entity(rng):
    years = rng.geometric(0.15, 600).clip(max=25) - 1
    frame = noise(rng, 600).assign(g=np.where(years, years.astype(str), "R"), x0=years + rng.normal(size=600))
    assert not profile_of(frame).groups


def test_a_number_within_each_site_is_not_the_level_above_the_patient(rng):
    number = np.concatenate([np.arange(count) + 1 for count in (12, 15, 11, 18, 14, 13)])
    owner = np.repeat(np.arange(len(number)), 4)
    frame = clustered(rng, owner).assign(patient=owner + 1, site=(number == 1).cumsum()[owner], id=number[owner])
    assert held(profile_of(frame)) == ["patient"]


def test_serial_numbers_that_two_cohorts_share_are_no_entity(rng):
    ids = [f"{cohort}-{number:03}" for cohort, count in (("AB", 50), ("CD", 160)) for number in range(count)]
    first = np.arange(210) < 50
    frame = noise(rng, 210).assign(case_id=ids, scanner=np.where(first, "old", rng.choice(["new", "newer"], 210)))
    assert not profile_of(frame.assign(x0=np.r_[:50, :160] + frame["x0"])).groups


def test_labels_in_batches_are_entities_and_sorted_ones_a_category(rng):
    batch = np.repeat(np.arange(14), rng.integers(4, 30, 14))
    frame = noise(rng, len(batch)).assign(
        g=rng.permutation(WORDS)[batch], y=lambda t: t["y"] + 2 * rng.normal(size=14)[batch]
    )
    assert [grouping.column for grouping in profile_of(frame).entities] == ["g"]
    assert not profile_of(frame.sort_values("g")).entities
    assert not profile_of(frame[["g", "y"]]).entities


def test_a_few_dozen_codes_of_unlike_sizes_are_a_classification(rng):
    square = rng.choice(24, 2_000, p=rng.dirichlet(np.full(24, 8)))
    frame = noise(rng, 2_000).assign(
        g=[f"Q{each}" for each in square], y=lambda t: t["y"] + rng.normal(size=24)[square]
    )
    assert [(grouping.column, grouping.origin) for grouping in profile_of(frame).groups] == [("g", "possible")]


def test_a_text_comes_before_the_number_that_goes_with_it(rng):
    owner = rng.integers(40, size=600)
    frame = noise(rng, 40).iloc[owner].assign(g=rng.permutation(WORDS)[owner], n=owner + 1, y=rng.normal(size=600))
    assert [grouping.column for grouping in profile_of(frame.rename(columns={"n": "z"})).entities] == ["g"]


@pytest.mark.parametrize(
    ("name", "is_id"), [("loanid", True), ("vendorid", True), ("lipid", False), ("carotid", False)]
)
def test_a_word_that_ends_in_id_is_not_always_an_id(name, is_id):
    assert names_an_id(name) == is_id


def test_a_label_with_many_measured_properties_is_an_entity_in_any_order(rng):
    material = rng.integers(15, size=400)
    frame = clustered(rng, material).assign(g=np.array(WORDS)[material])
    properties = {f"p{place}": rng.normal(size=15)[material] for place in range(6)}
    assert held(profile_of(frame.assign(**properties))) == ["g"]
    assert not held(profile_of(frame.assign(**properties).drop(columns=["p0", "p1"])))


def test_a_long_number_is_an_amount_if_its_attributes_rise_with_it(rng):
    district, wealth = rng.integers(60, size=1500), rng.normal(size=60)
    frame = clustered(rng, district).assign(a=(wealth + rng.normal(size=60))[district])
    assert not held(profile_of(frame.assign(c=(60_000 + 9_000 * wealth).astype(int)[district])))
    assert held(profile_of(frame.assign(c=rng.integers(40_000, 90_000, 60)[district]))) == ["c"]


def test_a_rating_that_each_block_of_rows_shares_is_no_numbering(rng):
    owner = np.arange(480) // 6
    assert not held(profile_of(clustered(rng, owner).assign(c=rng.integers(1, 11, 80)[owner])))


def test_an_evenly_spread_number_that_only_sorts_the_file_is_no_entity(rng):
    assert not held(profile_of(noise(rng, 2000).assign(c=np.sort(rng.integers(100, size=2000)))))


def test_a_numbering_may_lack_its_first_numbers(rng):
    owner = np.repeat(np.arange(13), [25, 55, 40] * 4 + [30])
    frame = noise(rng, len(owner)).assign(c=owner + 3, y=lambda rows: rows["y"] + 3 * (owner % 2))
    assert held(profile_of(frame)) == ["c"]


def test_two_values_and_a_few_strays_are_no_entity(rng):
    day, station = np.divmod(np.arange(600), 2)
    snow = np.where(station, "M", np.where(day < 290, "none", np.array(["some", "trace"])[day % 2]))
    frame = clustered(rng, station).assign(date=pd.date_range("2020", periods=300)[day], station=station, snow=snow)
    assert held(profile_of(frame)) == ["station"]


@pytest.mark.parametrize("spelling", ["{number}{word}", "[{number}]"])
def test_codes_that_start_with_a_number_are_no_quantities(rng, spelling):
    owner = np.repeat(np.arange(25), rng.integers(4, 30, 25))
    codes = [spelling.format(number=10 + each, word=WORDS[each]) for each in owner]
    assert held(profile_of(clustered(rng, owner).assign(c=codes))) == ["c"]


def test_a_few_codes_with_a_long_series_each_are_entities(rng):
    owner = np.repeat(np.arange(4), [160, 150, 170, 60])
    frame = clustered(rng, owner).assign(c=[f"B{each}" for each in owner], x0=owner + rng.normal(size=540))
    assert held(profile_of(frame.assign(cycle=frame.groupby("c").cumcount()))) == ["c"]


def test_a_number_that_describes_a_text_yields_to_it(rng):
    town = rng.permutation(np.r_[rng.integers(40, size=900), np.zeros(300, int)])
    numbers = rng.choice(np.arange(20_001, 90_000, 5), 40, replace=False)
    frame = clustered(rng, town).assign(g=rng.permutation(WORDS)[town], c=numbers[town], a=rng.normal(size=40)[town])
    assert held(profile_of(frame)) == ["g"]


def test_a_prefix_that_only_restates_a_category_is_no_entity():
    rng = np.random.default_rng(0)
    kind = rng.integers(30, size=900)
    frame = noise(rng, 900).assign(ref=[f"{each}-{row}" for row, each in enumerate(kind)])
    frame = frame.assign(x0=frame["x0"] + 2 * rng.normal(size=30)[kind], size=rng.normal(size=30)[kind])
    assert [group.column for group in profile_of(frame).groups if group.pattern] == ["ref"]
    names = np.array(["".join(rng.choice(list("abcdefgh"), 8)) for _ in range(30)])
    assert not [group for group in profile_of(frame.assign(product_type=names[kind])).groups if group.pattern]
