import os
import random

import numpy as np
import pandas as pd
import pytest

import loo_advisor
from loo_advisor.core.errors import AdvisorError

NAN = float("nan")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$15.82", "-$1,200.50", "$-3", "($4.25)"], [15.82, -1200.5, -3, -4.25]),
        (["1.234,5 €", "12,5 €", "−3 €", "7,25- €"], [1234.5, 12.5, -3, -7.25]),
        (["1\xa0234,5", "12 000", ",5"], [1234.5, 12000, 0.5]),
        (["CHF 1'234.50", "CHF 7.5", "8 CHF"], [1234.5, 7.5, 8]),
        (["Rs. 1,23,456.5", "Rs. 5", "₹6"], [123456.5, 5, 6]),
        (["1,234,567", "1,234", "12"], [1234567, 1234, 12]),
        (["1,234", "987", "2,500"], [1234, 987, 2500]),
        (["12%", "7.5 %", "0"], [0.12, 0.075, 0]),
        (["3.38e-005", "+1E3", "5."], [3.38e-5, 1000, 5]),
        (["1.234", "5.678", "9.000"], [1.234, 5.678, 9]),
        (["1", "?", " ", "NA", "None", "-", ".", "#DIV/0!", "2"], [1, *[NAN] * 7, 2]),
        (["TRUE", "false", ""], [1, 0, NAN]),
    ],
    ids=str,
)
def test_numbers_as_people_write_them(read_column, cells, values):
    table = read_column(cells)
    np.testing.assert_allclose(table.frame["x"], values, rtol=1e-15)
    assert not table.doubts


@pytest.mark.parametrize("seed", range(5))
def test_formatted_numbers_round_trip(read_column, seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=200) * 10.0 ** rng.integers(0, 9, 200)).round(2)
    for marks in (",.", ".,", " ,", "'."):
        cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
        assert read_column(cells).frame["x"].tolist() == values.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "12"],
        [*map(str, range(300)), "007"],
        ["12345678901234567890123", "12345678901234567890124", "1"],
        ["0x1F", "0x20", "0x21"],
        ["1.2.3", "1.2.4", "2.0.1"],
        ["10-19", "20-29", "30-39"],
        ["None", "Mild", "Severe"],
        ["NA", "DE", "FR"],
        ["May", "June", "July"],
        ["7590-VHVEG", "5575-GNVDE", "3668-QPYBK"],
        ["0", "1", "2", "3+"] * 5,
        [*map(str, range(100, 130)), "103b"],
        [*map(str, range(100, 200)), *(f"PC {number}" for number in range(9))],
    ],
    ids=lambda cells: cells[-1],
)
def test_codes_and_categories_stay_as_written(read_column, cells):
    table = read_column(cells)
    assert table.frame["x"].tolist() == cells
    assert not table.doubts


def test_a_padded_month_is_a_number(read):
    assert read("Month,id\n01,01\n02,02\n11,03\n").frame.to_dict("list") == {
        "Month": [1, 2, 11],
        "id": ["01", "02", "03"],
    }


def test_na_among_words_is_missing_and_reported(read_column):
    table = read_column(["yes", "NA", "no"])
    assert table.frame["x"].isna().tolist() == [False, True, False]
    assert table.notices_for(["x"]) == ("Read 'NA' as missing in 'x'.",)


def test_none_among_numbers_is_missing_and_reported(read_column):
    assert read_column(["1", "None", "NA", "2"]).notices_for(["x"]) == ("Read 'None' as missing in 'x'.",)


def test_na_beside_empty_cells_is_a_category_but_never_a_class(read_column):
    cells = ["good", "NA", "", "poor"]
    assert read_column(cells).frame["x"].count() == 3
    assert read_column(cells, target="x").frame["x"].count() == 2


def test_spellings_of_one_name_are_one_value(read_column):
    assert read_column(["Zoë", " Zoe\u0308 ", "Zoë\xa0"]).frame["x"].nunique() == 1


@pytest.mark.parametrize("rows", [20, 60_000])
def test_an_odd_cell_among_numbers_is_a_doubt_that_na_settles(read_column, rows):
    cells = [*(f"{number}.5" for number in range(rows)), "<0.5", "1.5"]
    assert f"'<0.5' (data row {rows + 1:,})" in read_column(cells).doubts["x"]
    settled = read_column(cells, na="<0.5")
    assert not settled.doubts
    assert settled.frame["x"].isna().sum() == 1


def test_the_role_of_a_column_decides_what_an_odd_cell_means(read_column):
    cells = ["0", "1"] * 20 + ["maybe"]
    assert "'maybe'" in read_column(cells).column_notices["x"]
    assert "'maybe'" in read_column(cells, target="X").doubts["x"]
    ids = [*map(str, range(50)), "spare"]
    assert read_column(ids, group="x").frame["x"].tolist() == ids


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["$5", "€6", "$7"], "unit at '€6'"),
        (["5%", "6", "7%"], "unit at '6'"),
        (["1.5", "inf"], "infinite in data row 2"),
    ],
)
def test_numbers_that_cannot_be_compared_are_a_doubt(read_column, cells, cause):
    assert cause in read_column(cells).doubts["x"]


def test_fraction_or_thousands_is_settled_by_an_option_or_another_column(read, read_column):
    assert "--decimal" in read_column(["1.234", "5.678"], ";").doubts["x"]
    assert "--decimal" in read_column(["1,234", "5,678"]).doubts["x"]
    for table, first in [
        (read_column(["1.234", "5.678"], ";", decimal="."), 1.234),
        (read_column(["1.234", "5.678"], ";", decimal=","), 1234),
        (read("x;z\n1.234;0,5\n5.678;1,5\n"), 1234),
        (read("x;z\n1.234;0.5\n5.678;1.5\n"), 1.234),
    ]:
        assert (table.frame["x"][0], table.doubts) == (first, {})


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%m/%d/%y"),
        *("%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%A, %d %B %Y", "%Y-%b-%d", "%Y年%m月%d日"),
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S UTC", "%d/%m/%Y %H.%M.%S", "%m/%d/%Y %I:%M:%S %p"),
        *("%a %b %d %H:%M:%S %Y", "%d%b%Y:%H:%M:%S", "%b %d, %Y, %I:%M:%S %p", "%d.%m.%Y %H:%M:%S,000"),
    ],
)
def test_dates_round_trip_in_any_spelling(read_column, spelling):
    moments = pd.date_range("1961-01-01", "2020-01-01", periods=500).floor("s" if "%S" in spelling else "D")
    table = read_column(moments.strftime(spelling))
    assert table.frame["x"].tolist() == moments.tolist()
    assert not table.doubts


@pytest.mark.parametrize(
    ("cells", "moments"),
    [
        (["0014-11-18 15:40:26", "0015-1-2 9:00:00"], ["0014-11-18T15:40:26", "0015-01-02T09:00"]),
        (["2014-7-1", "2014-10-12 6:30"], ["2014-07-01", "2014-10-12T06:30"]),
        (["1998 Q1", "1998Q4", "Q2 1999"], ["1998-01-01", "1998-10-01", "1999-04-01"]),
        (["1991 W06", "2020-W53"], ["1991-02-04", "2020-12-28"]),
        (["2020-03", "2020M04", "05/2020"], ["2020-03-01", "2020-04-01", "2020-05-01"]),
        (["Jan 2020", "2020 Feb", "Mar-20"], ["2020-01-01", "2020-02-01", "2020-03-01"]),
        (["2011-12", "2012-13"], ["2011-01-01", "2012-01-01"]),
        (["March 3rd, 2021", "1. Dezember 2021"], ["2021-03-03", "2021-12-01"]),
        (["01.02.2021", "01.03.2021"], ["2021-02-01", "2021-03-01"]),
        (["99/12/31", "98/01/15"], ["1999-12-31", "1998-01-15"]),
        (["2021-10-31 02:30+02:00", "2021-10-31 02:10+01:00", "?"], ["2021-10-31T00:30", "2021-10-31T01:10", "NaT"]),
        (["20210304T101500", "20210305T000000"], ["2021-03-04T10:15", "2021-03-05"]),
    ],
    ids=lambda value: value[0],
)
def test_unusual_dates_and_periods(read_column, cells, moments):
    table = read_column(cells)
    np.testing.assert_array_equal(table.frame["x"], np.array(moments, "datetime64[us]"))
    assert not table.doubts


@pytest.mark.parametrize("cells", [["18.00.00", "06.30.00"], ["18:00", "6:30"], ["6 PM", "6:30 a.m."]])
def test_times_of_day(read_column, cells):
    assert read_column(cells).frame["x"].tolist() == [pd.Timedelta("18h"), pd.Timedelta("6.5h")]


def test_undecidable_day_and_month_order_is_a_doubt_that_the_format_settles(read_column):
    cells = [f"{number}/1/2023 9:00" for number in range(1, 13)]
    assert "'2/1/2023 9:00' (data row 2)" in read_column(cells).doubts["x"]
    for date_format, last in [("%m/%d/%Y", "2023-12-01 9:00"), ("%d/%m/%Y", "2023-01-12 9:00")]:
        table = read_column(cells, date_format=date_format)
        assert (table.frame["x"].iloc[-1], table.doubts) == (pd.Timestamp(last), {})


def test_one_late_date_decides_the_order(read_column):
    table = read_column(["01/02/2023"] * 5000 + ["13/02/2023"])
    assert (table.frame["x"][0], table.doubts) == (pd.Timestamp("2023-02-01"), {})


@pytest.mark.parametrize(
    "cells",
    [
        ["13/01/2023", "14/01/2023", "01/15/2023"],
        ["2023-01-13", "2023-01-14", "2023-02-30"],
        ["21-03-01", "21-03-02", "21-03-15"],
        ["2023-01-02", "14/02/2023", "13/02/2023"],
    ],
)
def test_no_one_format_fits_so_there_is_a_doubt(read_column, cells):
    assert "x" in read_column(cells).doubts


def test_integers_become_dates_only_on_request(read_column):
    cells = ["20010304", "20010305"]
    assert read_column(cells).frame["x"].tolist() == [20010304, 20010305]
    assert read_column(cells, time="x", date_format="%Y%m%d").frame["x"][0] == pd.Timestamp("2001-03-04")
    with pytest.raises(AdvisorError, match="--date-format"):
        read_column(["1/2/2020", "1/3/2020"], date_format="%Q")


def test_a_date_can_be_a_missing_value_code(read_column):
    assert read_column(["1900-01-01", "2020-01-01"], na="1900-01-01").frame["x"].isna().tolist() == [True, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_pieces_is_typed_without_losing_a_row(read_column, seed):
    rng = random.Random(seed)
    pieces = [
        *("1", "0", "12", "234", "2020", "9" * 20, "٣", "e5", "e999", "inf", "Jan", "Q", "W", "T", "PM", "Z"),
        *("$", "€", "R$", "Rs.", "CHF ", "kr.", "zł", *".,.,-/:+()%' −"),
    ]
    for _ in range(int(os.environ.get("DAMAGE_ROUNDS", 100))):
        cells = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(2)]
        lead = rng.choice(["1.5", "1,5", "7", "1/2/2020", "2020-01-02 10:00", "9:30", "Jan 2020"])
        assert len(read_column([lead] * 3 + cells, sep="tab").frame) == 5


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_a_point_beside_bare_hundreds_separates_thousands(read_column, separator):
    cells = ["1.250", "2.100", "850", "999", "310"]
    assert read_column(cells, separator).frame["x"].tolist() == [1250, 2100, 850, 999, 310]
    assert read_column(cells, separator, decimal=".").frame["x"][0] == 1.25


def test_a_cap_among_fractions_does_not_make_them_thousands(read_column):
    assert read_column(["99.125", "100", "97.250", "100"], ",").frame["x"][0] == 99.125


def test_a_grade_is_not_a_negative_number(read_column):
    grades = ["1", "2-", "2", "3+", "3-"]
    assert read_column(grades).frame["x"].tolist() == grades
    assert read_column(["120", "35-", "1400"]).frame["x"].tolist() == [120, -35, 1400]


@pytest.mark.parametrize("odd", ["2100 - 2850", "30.6M", "16:44.7", "inf", "€5"])
def test_odd_cells_stop_a_role_but_not_an_input(read_column, odd):
    table = read_column([*(f"{'$' * (odd == '€5')}{number}.5" for number in range(40)), odd])
    assert table.frame["x"].isna().tolist() == [False] * 40 + [True]
    table.admit(inputs=["x"])
    assert "read as missing" in table.column_notices["x"]
    with pytest.raises(AdvisorError, match="data row 41"):
        table.admit(roles=["x"])


def test_an_unclear_mark_stops_an_input_only_if_more_than_its_scale_depends_on_it(read_column):
    table = read_column(["239,554", "205,917"])
    table.admit(inputs=["x"])
    assert "only its scale" in table.column_notices["x"]
    with pytest.raises(AdvisorError, match="--decimal"):
        read_column(["1,250", "3", "2,500"]).admit(inputs=["x"])


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["Yes", "yes", "Yes", "No", "NO", "No"], ["No", "Yes"]),
        (["Y", "y", "Y", "N"], ["N", "Y"]),
        (["stage 1", "stage\xa01", "stage 1", "stage  2"], ["stage  2", "stage 1"]),
        (["1", "01", "1", "02", "3"], ["02", "1", "3"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
    ],
)
def test_spellings_of_a_class_are_joined_in_the_target(read_column, cells, classes):
    table = read_column(cells, target="x")
    assert sorted(set(table.frame["x"])) == classes
    assert any("was taken for" in notice for notice in table.notices_for(["x"])) == (len(classes) < len(set(cells)))


def test_short_classes_that_differ_in_case_are_a_question(read_column):
    assert "both 'CO' and 'Co'" in read_column(["Co", "Co", "CO", "Fe", "Ni"], target="x").doubts["x"]


@pytest.mark.parametrize("unit", ["kg", " km/h", " °C"])
def test_numbers_with_one_unit_are_numbers(read_column, unit):
    cells = [f"{number}.5{unit}" for number in range(20)]
    table = read_column([*cells, "NA"])
    np.testing.assert_array_equal(table.frame["x"], [*np.arange(20) + 0.5, NAN])
    assert unit.strip() in table.column_notices["x"]
    assert read_column([*cells, f"3m{unit.strip()}"]).frame["x"][0] == cells[0]
    assert read_column(cells, group="x").frame["x"].tolist() == cells


@pytest.mark.parametrize("date_format", ["%m/%d/%Y", "%d/%m/%Y"])
def test_the_first_days_of_months_show_their_order_after_a_year(read_column, date_format):
    months = pd.date_range("1998-01-01", periods=13, freq="MS")
    table = read_column(months.strftime(date_format))
    assert (table.frame["x"].tolist(), table.doubts) == (months.tolist(), {})
    assert "--date-format" in read_column(months[:12].strftime(date_format)).doubts["x"]


@pytest.mark.parametrize("between", ["/", " - ", " to "])
def test_a_range_of_dates_is_its_first_day(read_column, between):
    weeks = pd.period_range("2004-01-05", periods=5, freq="W")
    assert read_column([str(week).replace("/", between) for week in weeks]).frame["x"].tolist() == list(
        weeks.start_time
    )


def test_only_the_columns_in_use_get_notices(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.normal(size=60).round(2) for name in "xy"})
    frame["code"], frame["smoker"] = rng.choice(["0", "1", "3+"], 60), rng.choice(["yes", "no", "NA"], 60)
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    for features in (["x"], ["x", "code"], ["smoker"]):
        notices = " ".join(loo_advisor.check(path, "y", features=features).to_dict()["notices"])
        assert {name for name in ("code", "smoker") if repr(name) in notices} == set(features) - {"x"}
    assert len(loo_advisor.read(path).attrs["notices"]) == 2


def test_an_impossible_date_stops_only_a_time_that_was_named(tmp_path):
    days = [*pd.date_range("2020-01-01", periods=200).strftime("%m/%d/%Y"), "11/31/2020"]
    frame = pd.DataFrame(
        {"date": days, "x": np.arange(201) % 7, "y": np.random.default_rng(0).normal(size=201).cumsum()}
    )
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    assert "'11/31/2020'" in " ".join(loo_advisor.check(path, "y").to_dict()["notices"])
    with pytest.raises(AdvisorError, match="11/31/2020"):
        loo_advisor.check(path, "y", time="date")


def test_a_notice_in_the_training_file_does_not_excuse_a_doubt_in_the_test_file(tmp_path):
    for name, cells in {"train": [*(f"{n}.5" for n in range(39)), "<0.5"], "test": ["1,250", "3", "2,500"] * 5}.items():
        pd.DataFrame({"x": cells, "y": np.arange(len(cells)) * 7 % 11}).to_csv(tmp_path / name, sep="\t", index=False)
    with pytest.raises(AdvisorError, match="'x'"):
        loo_advisor.check(tmp_path / "train", "y", test=tmp_path / "test", features="x", task="regression")
