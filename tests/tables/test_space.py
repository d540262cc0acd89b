import numpy as np
import pytest

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.render.html.methods import run_methods
from tests.tables.synthetic import dataset_of, noise, profile_of


def field(seed=0, names=("lon", "lat"), waves=10):
    rng = np.random.default_rng(seed)
    east, north = rng.random((2, 400))
    y = np.sin(waves * east) * np.cos(waves * north) + rng.normal(0, 0.3, 400)
    return noise(rng, 400).assign(**{names[0]: 10 + east, names[1]: 50 + north, "y": y})


@pytest.mark.parametrize(
    "names",
    [
        ("Longitude", "Latitude"),
        ("pickup_lng", "pickup_lat"),
        ("decimalLongitude", "decimalLatitude"),
        ("easting", "northing"),
        ("x_coord", "y_coord"),
        ("X", "Y"),
    ],
)
def test_like_neighbours_are_a_question(names):
    [finding] = loo_advisor.check(field(names=names), "y").findings
    assert (finding.code, finding.severity, finding.columns) == ("LOO108", "note", names)


@pytest.mark.parametrize("names", [("accel_x", "accel_y"), ("x1", "y1"), ("long_term", "latency")])
def test_other_names_are_no_positions(names):
    assert profile_of(field(names=names)).space is None


def test_a_target_that_is_not_alike_among_neighbours_is_not_reported():
    for seed in range(20):
        frame = field(seed)
        explained = frame.assign(x0=frame["y"], y=frame["y"] + np.random.default_rng(seed + 99).normal(size=400))
        assert not profile_of(field(seed, waves=0)).space.dependent, seed
        assert not profile_of(explained).space.dependent, seed


def test_inputs_that_are_smooth_on_the_map_do_not_hide_like_neighbours():
    frame = field()
    frame = frame.assign(x0=np.sin(10 * (frame["lon"] - 10)) * np.cos(10 * (frame["lat"] - 50)))
    assert "Moran's I of the target" in profile_of(frame).space.evidence


def test_rows_at_one_station_are_not_each_others_neighbours():
    assert not profile_of(field(waves=0).iloc[np.arange(400) // 8]).space.dependent


@pytest.mark.parametrize(
    ("options", "severities"),
    [({"unseen": "row"}, []), ({"unseen": "area", "cv": "kfold:5"}, ["error"]), ({"cv": "spatial-blocks:5"}, [])],
)
def test_the_goal_and_the_plan_decide_the_finding(options, severities):
    findings = loo_advisor.check(field(), "y", **options).findings
    assert [finding.severity for finding in findings if finding.code == "LOO108"] == severities


def test_degrees_become_kilometres_in_either_order_and_across_the_date_line():
    frame = noise(np.random.default_rng(0), 4).assign(lat=[60, 60, 61, None], lon=[179.5, -179.5, 179.5, 0])
    dataset = dataset_of(frame, coordinates="lat,lon")
    first, east, north, unplaced = dataset.positions
    assert np.hypot(*(east - first)) == pytest.approx(55.6, rel=0.01)
    assert np.hypot(*(north - first)) == pytest.approx(111.2, rel=0.01)
    assert np.isnan(unplaced).all()
    assert (dataset.profile.space.columns, dataset.profile.space.unplaced) == (("lon", "lat"), 1)


def test_the_range_follows_the_size_of_the_patches():
    ranges = [dataset_of(field(names="ab", waves=waves), coordinates="a,b").spatial_range for waves in (10, 20)]
    # This field's correlation at distance d is the Bessel function J0(√2 waves d), whose first zero is at 2.405.
    assert ranges == pytest.approx([2.405 / np.sqrt(2) / waves for waves in (10, 20)], rel=0.25)


@pytest.mark.parametrize("coordinates", ["lat", "lat,name"])
def test_coordinates_are_two_numbers(coordinates):
    with pytest.raises(AdvisorError, match="two columns of numbers"):
        profile_of(field().assign(name="a"), coordinates=coordinates)


@pytest.mark.parametrize("options", [{"unseen": "area"}, {"cv": "spatial-blocks:5"}])
def test_rows_with_no_position_are_counted(options):
    frame = field()
    frame.loc[:119, "lat"] = np.nan
    result = loo_advisor.run(frame, "y", **options)
    assert "lon or lat is empty in 120 rows" in str(result)
    assert "left out 120 rows with no position" in run_methods(result.outcome)
    assert "120 rows" not in str(loo_advisor.check(frame, "y"))


def test_names_with_a_comma_survive_in_the_advice():
    frame = field(names=("longitude, deg", "latitude, deg"))
    [finding] = loo_advisor.check(frame, "y", unseen="area").findings
    assert "--coordinates 'longitude, deg' --coordinates 'latitude, deg'" in finding.fix


@pytest.mark.parametrize("names", [("Longitude (E)", "Latitude (N)"), ("LONGDD", "LATDD"), ("GPS_X", "GPS_Y")])
def test_coordinates_may_name_their_direction_or_their_source(names):
    assert profile_of(field(names=names)).space.columns == names


def test_x_and_y_beside_a_z_are_a_map_if_they_are_projected():
    frame = field(names=("X", "Y")).assign(Z=lambda rows: rows["x0"])
    assert not profile_of(frame).space
    assert profile_of(frame.assign(X=5_000 * frame["X"], Y=5_000 * frame["Y"])).space.dependent
