import numpy as np
import pandas as pd
import pytest

from tests.tables import synthetic
from tests.tables.synthetic import dataset_of, noise, profile_of, shuffled


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def days(offsets, start="2020"):
    return pd.Timestamp(start) + pd.to_timedelta(offsets, "D")


@pytest.mark.parametrize("make", [synthetic.series, synthetic.panel])
def test_an_unnamed_time_axis_is_found_in_shuffled_rows(make):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        assert profile_of(shuffled(make(rng), rng)).calendar.columns == ("w",), seed


@pytest.mark.parametrize(
    ("frequency", "parts"),
    [
        ("D", {"year": "%Y", "month": "%m", "day": "%d"}),
        ("B", {"c4": "%Y", "c5": "%m", "c6": "%d"}),
        ("D", {"Year": "%Y", "day_of_year": "%j"}),
        ("W", {"year": "%G", "week": "%V"}),
        ("MS", {"yr": "%Y", "mon": "%b"}),
    ],
)
def test_a_date_that_is_split_across_columns_is_put_together(rng, frequency, parts):
    dates = pd.date_range("1990-02-01", periods=500, freq=frequency)
    columns = {name: dates.strftime(form) for name, form in reversed(parts.items())}
    frame = noise(rng, 500).assign(
        **{name: text if name == "mon" else text.astype(int) for name, text in columns.items()}
    )
    dataset = dataset_of(frame)
    assert dataset.profile.calendar.columns == tuple(parts)
    assert dataset.time.tolist() == list(range(500))
    assert not dataset.profile.groups


def test_months_and_days_need_no_year(rng):
    dates = pd.date_range("2021-04-01", periods=120)
    assert profile_of(noise(rng, 120).assign(c5=dates.month, c6=dates.day)).calendar.columns == ("c5", "c6")


def test_months_and_days_of_several_years_are_no_time_axis(rng):
    dates = pd.date_range("2021-04-01", periods=800)
    assert not profile_of(noise(rng, 800).assign(month=dates.month, day=dates.day)).calendar


def test_twelve_firms_are_not_months(rng):
    firm, year = np.indices((12, 10)).reshape(2, -1)
    profile = profile_of(noise(rng, 120).assign(c4=firm + 1, c5=year + 81))
    assert (profile.entities[0].column, profile.calendar.columns) == ("c4", ("c5",))


def test_weekdays_and_hours_are_inputs_and_not_entities(rng):
    hours = pd.date_range("2020", periods=24 * 40, freq="h")
    frame = noise(rng, len(hours)).assign(c4=hours.normalize(), c5=hours.hour, c6=hours.day_name())
    profile = profile_of(frame.assign(y=frame["y"] + 3 * np.sin(hours.hour / 4) + hours.day_of_week))
    assert (profile.calendar.columns, profile.entities) == (("c4",), ())
    assert {"c5", "c6"} <= set(profile.features)


@pytest.mark.parametrize(("name", "spelling"), [("Hour", "H%H"), ("c5", "%H:00-%H:59")])
def test_hours_in_words_are_inputs_too(rng, name, spelling):
    hours = pd.date_range("2020", periods=24 * 40, freq="h")
    frame = noise(rng, len(hours)).assign(date=hours.normalize(), **{name: hours.strftime(spelling)})
    profile = profile_of(frame.assign(y=frame["y"] + 3 * np.sin(hours.hour / 4)))
    assert not profile.groups
    assert name in profile.features


@pytest.mark.parametrize(
    ("name", "origin"), [("order_date", "inferred"), ("c4", "possible"), ("date_of_birth", None), ("signup_date", None)]
)
def test_scattered_dates_are_judged_by_their_name(rng, name, origin):
    time = profile_of(noise(rng, 300).assign(**{name: days(rng.integers(3000, size=300))})).time
    assert (time and time.origin) == origin


@pytest.mark.parametrize(("name", "origin"), [("year", "possible"), ("year_built", None), ("c4", None)])
def test_scattered_years_are_a_question_at_most(rng, name, origin):
    time = profile_of(noise(rng, 300).assign(**{name: rng.integers(1950, 2000, 300)})).time
    assert (time and time.origin) == origin


@pytest.mark.parametrize(("name", "points", "is_time"), [("week", 6, False), ("age", 30, False), ("week", 52, True)])
def test_visit_numbers_and_ages_are_no_calendar_but_a_long_count_of_weeks_is(rng, name, points, is_time):
    subject, step = np.indices((15, points)).reshape(2, -1)
    profile = profile_of(noise(rng, len(step)).assign(subject=subject, **{name: step + 60 * (name == "age")}))
    assert profile.entities[0].column == "subject"
    assert bool(profile.time) == is_time


def test_a_date_that_is_fixed_for_each_entity_describes_it(rng):
    subject = np.arange(200) // 5
    assert not profile_of(noise(rng, 200).assign(subject=subject, c5=days(7 * subject))).calendar


def test_the_dates_of_orders_are_the_time_axis_of_their_customers(rng):
    order = np.arange(900) // 3
    columns = {"order_id": order, "customer_id": rng.integers(40, size=300)[order], "date": days(order // 2)}
    profile = profile_of(noise(rng, 900).assign(**columns))
    assert (profile.entities[0].column, profile.calendar.columns) == ("customer_id", ("date",))
    assert not profile.calendar.shared_calendar


def test_years_that_wrap_round_the_century_are_never_taken_as_they_sort(rng):
    assert not profile_of(noise(rng, 40).assign(year=np.arange(75, 115) % 100)).calendar


def test_the_declared_axis_wins(rng):
    frame = noise(rng, 50).assign(date=days(np.arange(50)), step=rng.permutation(50))
    assert profile_of(frame, time="step").time.columns == ("step",)
