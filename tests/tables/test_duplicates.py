import numpy as np
import pandas as pd
import pytest

from loo_advisor.core.profile import DUPLICATE_SETS
from loo_advisor.tables import survey
from loo_advisor.tables.codes import encode
from tests.tables.synthetic import dataset_of, noise, profile_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_copies(rng, rows, columns=6):
    """A table in which a quarter of the rows are copies, and the original behind each row."""
    source = rng.permutation(np.r_[np.arange(rows), rng.integers(rows, size=rows // 3)])
    return noise(rng, rows, columns).iloc[source].reset_index(drop=True), source


def assert_sets(frame, source, exact):
    dataset = dataset_of(frame)
    assert (dataset.profile.copies.origin, dataset.profile.duplicates.exact) == ("inferred", exact)
    assert encode(dataset.groupings[DUPLICATE_SETS]).tolist() == encode(source).tolist()
    assert dataset.profile.duplicates.copies == len(source) - len(set(source))
    assert not dataset.profile.groups


@pytest.mark.parametrize("columns", [2, 6, 100])
def test_exact_copies_are_found_despite_their_own_ids(rng, columns):
    frame, source = with_copies(rng, 150, columns)
    assert_sets(frame.assign(id=np.arange(len(frame)), count=rng.integers(999, size=150)[source]), source, exact=True)


def test_copies_of_coarsely_measured_rows_are_found(rng):
    frame = (noise(rng, 150, 4) * 0.7).round(1)
    assert profile_of(pd.concat([frame, frame])).copies.count == 150


@pytest.mark.parametrize("jitter", [1e-6, 0.003, 0.03])
def test_copies_with_noise_are_found(rng, jitter):
    frame, source = with_copies(rng, 300)
    assert_sets(frame + rng.normal(0, jitter, frame.shape), source, exact=False)


def test_copies_with_noise_are_found_in_a_long_table(rng, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 500)
    frame, source = with_copies(rng, 15_000, 10)
    assert_sets(frame + rng.normal(0, 0.002, frame.shape), source, exact=False)


def test_copies_with_one_cell_changed_are_found(rng):
    frame, source = with_copies(rng, 300, 8)
    for row in np.flatnonzero(pd.Series(source).duplicated()):
        frame.iloc[row, rng.integers(9)] = 5 * rng.normal()
    assert_sets(frame, source, exact=False)


def test_a_rare_copy_is_only_a_question(rng):
    frame = noise(rng, 300, 6)
    duplicates = profile_of(pd.concat([frame, frame[:2]])).duplicates
    assert (duplicates.sets.origin, duplicates.copies) == ("possible", 2)


@pytest.mark.parametrize(
    ("rows", "columns", "values"),
    [(40, 3, 2), (2000, 6, 4), (2000, 12, 5), (5000, 25, 2), (1000, 38, 2), (1000, 90, 2)],
)
def test_correlated_discrete_columns_repeat_by_chance(rng, rows, columns, values):
    answers = rng.normal(size=(rows, 1)) + 0.4 * rng.normal(size=(rows, columns))
    frame = pd.DataFrame((answers + values / 2).clip(0, values - 1).astype(int)).rename(columns={0: "y"})
    assert frame.duplicated().mean() > 0.1
    assert not profile_of(frame).copies


def test_dummies_repeat_by_chance(rng):
    answers = pd.DataFrame(rng.integers(4, size=(3000, 7))).astype(str)
    assert not profile_of(pd.get_dummies(answers).assign(y=answers[0] == answers[1])).copies


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_close_rows_on_a_curve_or_a_surface_are_not_copies(rng, dimensions):
    values = np.sin(rng.normal(size=(3000, dimensions)) @ rng.normal(size=(dimensions, 8)))
    assert not profile_of(pd.DataFrame(values).assign(y=rng.normal(size=3000))).duplicates


def test_the_same_readings_at_another_time_are_not_copies(rng):
    frame, _ = with_copies(rng, 150)
    assert not profile_of(frame.assign(date=pd.date_range("2020", periods=len(frame)))).duplicates


def test_edited_copies_are_found_in_a_long_table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60_000, 8)), columns=[*"abcdefg", "y"])
    edited = frame[:3_000].assign(a=random.normal(size=3_000))
    assert profile_of(pd.concat([frame, edited], ignore_index=True), target="y").duplicates.copies == 3_000


def test_people_who_give_one_answer_throughout_are_not_copies(rng):
    answers = rng.integers(1, 6, (1000, 25))
    answers[:300] = answers[:300, :1]
    frame = pd.DataFrame(answers).assign(y=rng.integers(3, size=1000))
    assert not profile_of(frame).copies
    assert profile_of(pd.concat([frame[300:], frame[300:400]])).duplicates.copies == 100


def test_pasted_copies_of_coarse_rows_are_told_from_chance_by_their_lack_of_near_misses(rng):
    frame = pd.DataFrame(rng.integers(60, size=(4000, 3))).assign(team=rng.integers(5, size=4000), y=[0, 1] * 2000)
    assert not profile_of(frame).copies
    assert profile_of(pd.concat([frame, frame[:800]])).copies.count == len(frame.drop_duplicates())


def families_of(rng, kind, family):
    rows = len(family)
    if kind == "jittered":
        return pd.DataFrame(rng.normal(size=(40, 15))[family] + rng.normal(0, 0.25, (rows, 15)))
    if kind == "fingerprints":
        return pd.DataFrame((rng.random((40, 200)) < 0.15)[family] ^ (rng.random((rows, 200)) < 0.02)).astype(int)
    bases = np.where(rng.random((rows, 90)) < 0.02, 0, rng.integers(4, size=(40, 90))[family])
    return pd.DataFrame({"gene": ["".join(row) for row in np.array(list("ACGT"))[bases]]})


@pytest.mark.parametrize("kind", ["jittered", "fingerprints", "sequences"])
def test_tight_families_are_near_copies_if_they_share_their_outcome(rng, kind):
    family = rng.permutation(np.arange(200) // 5)
    frame = families_of(rng, kind, family)
    dataset = dataset_of(frame.assign(y=rng.normal(size=40)[family] + rng.normal(0, 0.1, 200)))
    assert dataset.profile.copies
    sets = pd.crosstab(dataset.groupings[DUPLICATE_SETS], family)
    assert min(sets.max().sum(), sets.max(axis=1).sum()) >= 190
    assert not profile_of(frame.assign(y=rng.normal(size=200))).copies


def test_a_few_well_separated_classes_are_no_families(rng):
    label = rng.integers(6, size=300)
    assert not profile_of(pd.DataFrame(9 * np.eye(8)[label] + rng.normal(size=(300, 8))).assign(y=label)).duplicates


def test_rows_of_nearly_one_size_that_differ_in_their_other_inputs_are_no_copies(rng):
    sizes = rng.uniform(1, 100, (150, 3))[np.arange(600) % 150] + rng.normal(0, 0.01, (600, 3))
    frame = pd.DataFrame(sizes, columns=list("abc")).assign(y=np.arange(600) % 2)
    assert profile_of(frame).copies
    assert not profile_of(frame.assign(y=rng.normal(size=600))).copies
    assert not profile_of(frame.assign(grade=np.arange(600) // 150)).copies


def test_copies_among_many_flags_are_possible(rng):
    flags = (
        pd.DataFrame(rng.random((500, 200)) < 0.05).astype(int).add_prefix("bit").assign(y=rng.integers(2, size=500))
    )
    assert not profile_of(flags).duplicates
    assert profile_of(pd.concat([flags, flags[:30]])).duplicates.copies == 30


def test_a_few_wild_values_do_not_make_the_other_rows_near_copies(rng):
    frame = pd.DataFrame(rng.integers(25, size=(1500, 2)), columns=list("ab"))
    frame = frame.assign(c=np.r_[1e7, rng.random(1499)], y=rng.integers(2, size=1500))
    assert not profile_of(frame).duplicates


def test_near_copies_count_only_across_entities(rng):
    frame, source = with_copies(rng, 300)
    frame += rng.normal(0, 0.003, frame.shape)
    assert not profile_of(frame.assign(patient=source % 40), group="patient").duplicates
    assert profile_of(frame.assign(patient=np.arange(400) // 2), group="patient").copies
