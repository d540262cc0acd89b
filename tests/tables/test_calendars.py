import numpy as np
import pandas as pd
import pytest

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.time_facts import UNREADABLE_DATE
from loo_advisor.tables.profiling import build_dataset
from loo_advisor.tables.reading import read_table
from tests.tables import synthetic
from tests.tables.synthetic import dataset_of, noise, profile_of, shuffled


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def saved_dataset(frame, folder, **given):
    frame.to_csv(folder / "table.csv", index=False)
    options = Options.parse({"target": "y", **given})
    return build_dataset(read_table(folder / "table.csv", options), options)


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
    ("name", "origin"),
    [
        ("order_date", "inferred"),
        ("pickup_datetime", "inferred"),
        ("last_review_date", "possible"),
        ("c4", "possible"),
        ("date_of_birth", None),
        ("signup_date", None),
    ],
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


def test_years_that_wrap_round_the_century_are_put_in_order(rng):
    assert dataset_of(noise(rng, 40).assign(year=np.arange(75, 115) % 100)).time.tolist() == list(range(40))


@pytest.mark.parametrize(("years", "kept"), [([82, 87], 1), ([78, 80, 85, 86, 90], 0.6), ([97, 98, 99, 0, 1], 0.7)])
def test_two_digit_years_order_a_short_or_unbalanced_panel(rng, years, kept):
    firm, wave = np.indices((40, len(years))).reshape(2, -1)
    frame = noise(rng, len(firm)).assign(firm_id=firm, year=np.array(years)[wave])
    rows = rng.random(len(firm)) <= kept
    dataset = dataset_of(frame[rows])
    assert dataset.profile.calendar.columns == ("year",)
    assert dataset.time.tolist() == wave[rows].tolist()


SPELLINGS = [
    *(("D", {"date": form}) for form in ("%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y%j", "%Y%m%d")),
    *(("h", {"timestamp": form}) for form in ("%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%d%H", "%y%m%d%H")),
    *(("MS", {"month": form}) for form in ("%m.%Y", "%m%Y", "%Y.%m", "%Y%m", "%y%m%d", "%d%m%y")),
    ("D", {"day": "%d", "month": "%m", "year": "%y"}),
    ("D", {"day": "%d", "month": "%b"}),
]


@pytest.mark.parametrize(("frequency", "forms"), SPELLINGS)
@pytest.mark.parametrize("declared", [False, True])
def test_dates_in_any_spelling_are_in_calendar_order(rng, tmp_path, frequency, forms, declared):
    moments = pd.date_range("1999-09-01", periods=200, freq=frequency)
    order = rng.permutation(200)
    frame = noise(rng, 200).assign(**{name: moments.strftime(form)[order] for name, form in forms.items()})
    dataset = saved_dataset(frame, tmp_path, time=list(forms) if declared else None)
    assert dataset.profile.calendar
    assert dataset.time.tolist() == order.tolist()


def test_six_digit_dates_need_no_name_but_codes_and_serial_numbers_are_none(rng):
    frame = noise(rng, 120)
    assert profile_of(frame.assign(c4=days(np.arange(120), "2023").strftime("%y%m%d").astype(int))).calendar
    district, ward = np.divmod(np.arange(120), 15)
    for codes in (110_101 + 100 * district + ward, 2_019_001 + np.arange(120), 230_101 + np.arange(120)):
        assert not profile_of(frame.assign(c4=codes)).time


@pytest.mark.parametrize("spell", ["Q{q}{year}", "{q}Q{short:02}", "Q{q}-{short:02}", "{year}.{q}", "{year}{q}"])
def test_quarters_are_read(rng, tmp_path, spell):
    quarters = pd.period_range("1995Q2", periods=40, freq="Q")
    texts = [spell.format(q=each.quarter, year=each.year, short=each.year % 100) for each in quarters]
    dataset = saved_dataset(noise(rng, 40).assign(period=texts), tmp_path)
    assert dataset.time.tolist() == list(range(40))
    assert dataset.profile.calendar.season == 4


@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_the_rows_tells_january_from_october_in_2020_point_1(rng, step):
    months = pd.date_range("2015-03", periods=60, freq="MS")
    frame = noise(rng, 60).assign(month=[float(f"{each.year}.{each.month}") for each in months])
    assert dataset_of(frame[::step]).time.tolist() == list(range(60))[::step]
    with pytest.raises(AdvisorError, match="--date-format"):
        dataset_of(shuffled(frame, rng), time="month")


@pytest.mark.parametrize(("first", "name"), [(7, "fiscal_year"), (4, "year"), (10, "year")])
@pytest.mark.parametrize("in_order", [True, False])
def test_a_fiscal_year_begins_where_its_months_show(rng, first, name, in_order):
    months = pd.date_range("2001-01", periods=96, freq="MS")
    order = np.arange(96) if in_order else rng.permutation(96)
    frame = noise(rng, 96).assign(**{name: months.year + (months.month >= first), "month": months.month})
    assert dataset_of(frame.iloc[order], time=[name, "month"]).time.tolist() == order.tolist()


def test_the_months_of_a_fiscal_year_with_no_known_beginning_are_not_ordered(rng):
    months = pd.date_range("2001-07", periods=240, freq="MS")
    frame = shuffled(noise(rng, 240).assign(fiscal_year=months.year + (months.month >= 7), month=months.month), rng)
    assert profile_of(frame).time.columns == ("fiscal_year",)
    with pytest.raises(AdvisorError, match="begins is not clear"):
        profile_of(frame, time=["fiscal_year", "month"])


def test_iso_weeks_beside_calendar_years_stay_in_order(rng):
    dates = pd.date_range("2019-06-03", periods=700)
    frame = noise(rng, 700).assign(year=dates.year, week=dates.isocalendar().week.to_numpy(int))
    assert dataset_of(frame, time=["year", "week"]).time.tolist() == (np.arange(700) // 7).tolist()


@pytest.mark.parametrize("name", ["date", "c4"])
def test_a_date_that_cannot_be_read_is_no_input(rng, name):
    texts = [f"{day} {month} 2020" for month in ("sty", "lut", "kwi", "cze") for day in range(1, 29)]
    profile = profile_of(noise(rng, len(texts)).assign(**{name: texts}))
    assert [(each.column, each.reason) for each in profile.left_out] == [(name, UNREADABLE_DATE)]


def test_a_second_date_in_numbers_is_no_input(rng):
    frame = noise(rng, 60).assign(date=days(np.arange(60)))
    shipped = days(np.arange(60) + rng.integers(9, size=60)).strftime("%Y%m%d").astype(int)
    assert profile_of(frame.assign(ship_date=shipped)).features == ("x0", "x1", "x2")


def test_evenly_spaced_settings_are_no_years(rng):
    assert not profile_of(noise(rng, 200).assign(temperature=np.repeat(np.arange(1900, 2000, 5), 10))).time


def test_the_declared_axis_wins(rng):
    frame = noise(rng, 50).assign(date=days(np.arange(50)), step=rng.permutation(50))
    assert profile_of(frame, time="step").time.columns == ("step",)


@pytest.mark.parametrize(("years", "origin"), [(3, "inferred"), (80, "possible")])
def test_scattered_dates_are_a_log_unless_they_span_a_lifetime(rng, years, origin):
    frame = noise(rng, 200).assign(release_date=days(rng.integers(365 * years, size=200), "1940"))
    assert profile_of(frame).time.origin == origin


def test_a_named_year_month_and_day_date_events_within_one_year(rng):
    when = days(rng.integers(200, size=300))
    frame = noise(rng, 300).assign(Year=when.year, Month=when.month, DayofMonth=when.day)
    assert profile_of(frame).calendar.columns == ("Year", "Month", "DayofMonth")


def test_dates_that_each_entity_has_once_are_the_axis_whatever_their_name(rng):
    firm, year = np.divmod(np.arange(240), 4)
    frame = noise(rng, 240).assign(firm=firm, ending=days(365 * year + 30 * rng.integers(12, size=60)[firm]))
    assert profile_of(frame).calendar.columns == ("ending",)


@pytest.mark.parametrize("week", ["weekofyear", "week_of_year"])
def test_a_week_of_the_year_completes_the_date_however_it_is_spelled(rng, week):
    calendar = pd.date_range("2001-01-01", periods=400, freq="7D").isocalendar().astype(int)
    towns = pd.concat([calendar.assign(town="a"), calendar[150:].assign(town="b")], ignore_index=True)
    frame = towns.drop(columns="day").rename(columns={"week": week}).assign(y=rng.normal(size=len(towns)))
    dataset = dataset_of(frame)
    assert [each.column for each in dataset.profile.entities] == ["town"]
    assert dataset.profile.calendar.columns == ("year", week)


def test_a_due_date_yields_to_the_date_of_the_event(rng):
    seconds = rng.integers(300 * 86_400, size=3_000)
    approved = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(seconds, "s"))
    frame = noise(rng, 3_000).assign(customer_id=np.arange(3_000) // 4, approveddate=approved)
    frame["duedate"] = approved.dt.floor("D") + pd.Timedelta(days=30)
    assert profile_of(frame).calendar.columns == ("approveddate",)


def test_unnamed_numbers_are_unix_times_only_with_a_daily_rhythm(rng):
    days = 86_400 * rng.integers(17_000, 17_300, 2_000)
    by_day, any_time = rng.normal(50_000, 10_000, 2_000).astype(int), rng.integers(86_400, size=2_000)
    assert profile_of(noise(rng, 2_000).assign(c=days + by_day)).calendar.columns == ("c",)
    assert not profile_of(noise(rng, 2_000).assign(c=days + any_time)).time


@pytest.mark.parametrize(
    ("name", "rows", "is_axis"),
    [("c", 3000, True), ("c", 300, False), ("bought_at", 300, True), ("ScheduledDay", 300, True)],
)
def test_a_date_in_no_order_is_a_log_if_it_is_crowded_or_named_as_a_stamp(rng, name, rows, is_axis):
    assert bool(profile_of(noise(rng, rows).assign(**{name: days(rng.integers(300, size=rows))})).calendar) == is_axis


def test_the_parts_of_a_date_may_share_a_stem(rng):
    dates = pd.DatetimeIndex(days(rng.integers(900, size=600)))
    frame = noise(rng, 600).assign(arrival_year=dates.year, arrival_month=dates.month, arrival_day=dates.day)
    assert profile_of(frame).calendar.columns == ("arrival_year", "arrival_month", "arrival_day")
    assert not profile_of(frame.rename(columns={"arrival_year": "model_year"})).calendar


@pytest.mark.parametrize("clock", [np.arange(300) / 10, pd.to_timedelta(np.arange(300) * 10, "s")])
def test_a_clock_with_a_unit_is_the_axis_of_one_recording_but_not_of_many(rng, clock):
    frame = noise(rng, 300).assign(**{"Time (s)": clock})
    assert profile_of(frame).calendar.columns == ("Time (s)",)
    assert not profile_of(noise(rng, 3000).assign(run_id=np.arange(3000) // 300, time_s=np.tile(clock, 10))).calendar


def test_a_date_beside_a_follow_up_is_only_a_question(rng):
    frame = noise(rng, 300).assign(date=days(rng.integers(900, size=300)), y=rng.integers(2, size=300))
    assert profile_of(frame).calendar
    profile = profile_of(frame.assign(survival_days=rng.exponential(400, 300).round()))
    assert profile.time.origin == "possible"


def test_dates_that_either_reading_puts_in_one_order_do_not_stop_a_check(rng, tmp_path):
    stamps = pd.date_range("2015-07-03", periods=200, freq="h").strftime("%m/%d/%Y %H:%M")
    dataset = saved_dataset(noise(rng, 200).assign(date=stamps), tmp_path)
    assert dataset.time.tolist() == list(range(200))
    assert "Either puts the rows in the same order" in dataset.notices[0]


@pytest.mark.parametrize(
    ("frequency", "parts"),
    [
        ("D", {"year": "y{0.year}", "month": "m{0.month}", "day": "d{0.day}"}),
        ("QS", {"fiscal_year": "FY{0.year}", "quarter": "Q{0.quarter}"}),
        ("QS", {"year": "{0.year}", "quarter": "Q{0.quarter}"}),
    ],
)
def test_the_parts_of_a_date_may_be_numbered_labels(rng, tmp_path, frequency, parts):
    dates = pd.date_range("1990", periods=800 if frequency == "D" else 80, freq=frequency).to_series()
    dates = dates.sample(frac=1, random_state=0)
    frame = noise(rng, len(dates)).assign(**{name: dates.map(form.format).to_numpy() for name, form in parts.items()})
    calendar = saved_dataset(frame, tmp_path).profile.calendar
    assert (calendar.columns, calendar.points, calendar.regular) == (tuple(parts), len(dates), True)
