import csv
import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from loo_advisor.core.errors import AdvisorError

HEADER = "site,dose,score\n"
ROWS = "".join(f"{'ABC'[number % 3]},{number + 1},{number * 2 + 0.5}\n" for number in range(12))
CLEAN = pd.DataFrame({"site": list("ABC") * 4, "dose": range(1, 13), "score": [n * 2 + 0.5 for n in range(12)]})


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Trial results, 2020\n\n" + HEADER + ROWS, "1 line above"),
        ("Trial results,,\n,,\n" + HEADER + ROWS, "1 line above"),
        ("Exported,2024-01-01,\nBy,Ann,\n,,\n" + HEADER + ROWS, "2 lines above"),
        ("# made by hand, twice\n# version 2\n" + HEADER + ROWS, "2 lines above"),
        ("sep=,\n" + HEADER + ROWS, "1 line above"),
        (",Measured,\n" + HEADER + ROWS, "above"),
        ("Where,What,What\n" + HEADER + ROWS, "heading above"),
        (HEADER + ",mg,points\n" + ROWS, "heading below"),
        (HEADER + ROWS + "Total,78,138\n", "totals"),
        (HEADER + ROWS + "Average,6.5,11.5\n", "totals"),
        (HEADER + ROWS + ",78,138\n", "totals"),
        (HEADER + ROWS + "\nSource: the registry, 2020\n* provisional\n", "note below"),
        (HEADER + ROWS + "Total,78,138\n,,\nDoses are in mg,,\n", "totals"),
        (HEADER + ROWS.replace("A,4,", HEADER + "A,4,"), "1 repeat of the header"),
        (
            "".join(f"|{line.replace(',', '|')}|\n" for line in (HEADER + "---,--:,---\n" + ROWS).split()),
            "heading below",
        ),
        (HEADER + ROWS + "\x1a", None),
        ("# " + HEADER + ROWS, None),
        (HEADER + ROWS.replace("A,4,", "# second batch\nA,4,"), None),
        (HEADER + ROWS.replace("A,4,", "\n,,\n   \nA,4,") + ",,\n,,\n", None),
        ((HEADER + ROWS).replace("\n", ",,\n"), None),
        (HEADER + ROWS.replace("\n", ",\n"), None),
        (HEADER.replace("\n", ",\n") + ROWS, None),
        ("".join(f",{line}\n" for line in (HEADER + ROWS).splitlines()), None),
        (" site , dose,score \n" + ROWS, None),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_what_surrounds_the_data_is_left_out_and_reported(read, text, notice):
    table = read(text)
    assert_frame_equal(table.frame, CLEAN, check_dtype=False)
    assert notice in " ".join(table.notices) if notice else not table.notices


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS.replace("A,4,", "Subtotal,9,9\nA,4,"), "row 4, 'Subtotal', looks like a row of totals"),
        (HEADER + ROWS.replace("A,4,", "Total,,99\nA,4,"), "looks like a row of totals"),
        (HEADER + ROWS + "Total,70,100\n", "looks like a row of totals"),
        (HEADER + ROWS.replace("A,4,", "A,B,4,"), "Line 5 has 4 fields where other rows have 3"),
        (HEADER + ROWS.replace("A,4,6.5", "A,4"), "Line 5 has 2 fields"),
        (HEADER + ROWS.replace("A,4,6.5", "New York") + "A,1,2\n", "Line 5 has 1 field"),
        (HEADER + ROWS + "A,1", "Line 14 has 2 fields"),
        (HEADER + ROWS.replace("A,10,18.5", 'A,10,"18.5'), "line 11 has a stray or unclosed quote"),
        ("place\n" + "".join(f"{n};{n}\n" for n in range(30)), "1 name, but .* --sep"),
        ("site,dose\n" + ROWS, "header has 2 names, but its rows have 3"),
        ("site,dose\n" + ROWS.replace("\n", ",1,2\n"), "2 names, but the rows below it have 5"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_an_ambiguous_layout_is_a_message(read, text, message):
    with pytest.raises(AdvisorError, match=message):
        read(text)


def test_an_unclosed_quote_far_down_swallows_no_rows(read):
    with pytest.raises(AdvisorError, match="line 1002"):
        read("y,note\n" + "1,fine\n" * 1000 + '2,"open\n' + "3,fine\n" * 10)


def test_a_line_break_inside_quotes_stays_in_its_cell(read):
    assert read('y,note\n1,"two\nlines"\n2,"a ""word"""\n3,c\n').frame["note"].tolist() == [
        "two\nlines",
        'a "word"',
        "c",
    ]


QUOTES = ['5" disk', 'say "hi", twice', '{"a":"b","c":1}', 'ends in 3"', 'two\n"lines"', "C:\\my dir,\\", "plain"]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("dialect", [{}, {"doublequote": False, "escapechar": "\\"}], ids=["doubled", "escaped"])
@pytest.mark.parametrize("rows_before", [0, 300])
def test_quotes_may_be_doubled_or_escaped(read, quoting, separator, dialect, rows_before):
    notes = ["plain"] * rows_before + QUOTES + ["a,;\tb\\"]
    frame = pd.DataFrame({"dose": np.arange(len(notes)) + 0.5, "note": notes, "y": 1})
    text = frame.to_csv(index=False, sep=separator, quoting=quoting, **dialect)
    assert read(text).frame.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("note", ['5" disk', 'a", b', 'a","b', 'ends 3"\nnext', "C:\\dir\\", r'{"a":"\"b\""}'])
@pytest.mark.parametrize("dialect", [{}, {"doublequote": False, "escapechar": "\\"}], ids=["doubled", "escaped"])
def test_a_lone_quote_that_either_dialect_could_parse(read, quoting, note, dialect):
    if dialect and '"' not in note:
        note += '"'  # without any, nothing shows that the backslashes are escaped
    frame = pd.DataFrame({"dose": np.arange(40) + 0.5, "note": ["plain"] * 30 + [note] + ["plain"] * 9})
    assert read(frame.to_csv(index=False, quoting=quoting, **dialect)).frame.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("separator", [",", " "])
def test_a_backslash_that_escapes_no_quote_stays(read, separator):
    lines = ['"item"|"path"|"y"', r'"5\" disk"|"C:\tmp"|\N', r'"tape"|"D:\new"|2', r'"3\""|"E:"|3']
    frame = read("\n".join(lines).replace("|", separator)).frame.fillna({"y": 0})
    assert frame.to_numpy().tolist() == [['5" disk', r"C:\tmp", 0], ["tape", r"D:\new", 2], ['3"', "E:", 3]]


@pytest.mark.parametrize("last", ["Total Energies,5,7", "Average,3,900", "D,78,138", ",3,4.5", "New York,,1"])
def test_a_last_row_of_data_is_kept(read, last):
    assert len(read(HEADER + ROWS + last).frame) == 13


def test_a_last_name_without_values_is_no_footnote(read):
    assert len(read("name,y\nJo Li,1\nAl Bo,2\nCy Da,\n").frame) == 3


def test_total_as_a_recurring_category_is_kept(read):
    assert len(read("sex,n\nF,10\nM,20\nTotal,14\nF,20\nM,30\nTotal,26\n").frame) == 6


@pytest.mark.parametrize("first", ["D,NA,NA", "D,,", "A,high,low", "D,high,3"])
def test_an_odd_first_row_of_data_is_kept(read, first):
    assert len(read(f"{HEADER}{first}\n{ROWS}").frame) == 13


@pytest.mark.parametrize("header", ['"a","b"', ',"a","b"', '"","a","b"'])
def test_row_names_get_a_name(read, header):
    frame = read(f'{header}\n"1",5,6\n"2",7,8\n"3",9,9\n').frame
    assert frame.to_dict("list") == {"Unnamed: 0": [1, 2, 3], "a": [5, 7, 9], "b": [6, 8, 9]}


def test_a_file_without_a_header_loses_no_row(read):
    table = read("5.1,3.5,1.4,setosa\n4.9,3.0,1.3,setosa\n6.4,3.2,4.5,virginica\n")
    assert table.frame["column1"].tolist() == [5.1, 4.9, 6.4]
    assert "column1 to column4" in table.notices[0]


@pytest.mark.parametrize(
    "names", ["id,0,1,2", "id,400.5,402.1,404.4", "id,2019,2020,2021", "id,1/22/20,1/23/20,1/24/20"]
)
def test_numbers_can_be_names(read, names):
    assert list(read(f"{names}\na,0.1,1.5,2.2\nb,0.3,0.7,1.1\nc,0.2,1.1,2.5\n").frame) == names.split(",")


def test_separators_inside_cells_do_not_mislead(read):
    rows = "".join(f"{n},rock 'n' roll,sp|P{n}|X,\"a;b\",2020-01-01 10:00\n" for n in range(30))
    assert read("n,genre,protein,pair,at\n" + rows).frame.shape == (30, 5)


def test_one_column(read):
    assert read("y\n1.5\n2.5\n3.5\n").frame["y"].tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(("sep", "character"), [(":", ":"), ("tab", "\t"), ("\\t", "\t")])
def test_a_given_separator_wins(read, sep, character):
    assert list(read(f"a;b{character}c\nx;y{character}1\nz;w{character}2\n", sep=sep).frame) == ["a;b", "c"]


@pytest.mark.parametrize("text", ["p,x,s\ne,x,y\ne,b,s\np,b,y\n", "1,2,3,a\n2,1,3,b\n3,3,1,a\n1,1,2,b\n"])
def test_a_first_row_of_categories_is_data(read, text):
    assert len(read(text).frame) == 4


@pytest.mark.parametrize(
    "text",
    [
        "city,male\nRome,male\nOslo,female\nRome,male\n",
        "milk,tea\nmilk,\n,tea\nmilk,tea\n",
        "city,sex\nRome,f\ncity,sex\nOslo,m\n",
    ],
)
def test_names_that_come_again_below_are_still_names(read, text):
    assert ",".join(read(text).frame) == text.partition("\n")[0]


def test_space_as_the_separator_covers_tabs(read):
    frame = read('18.5   8\t"ford torino"\n15.2\t\t6  "audi fox"\n16.1   4\t"saab 99"\n', sep="space").frame
    assert frame.iloc[1].tolist() == [15.2, 6, "audi fox"]


def sales_report(summarise, above=False):
    """Twelve rows in three regions, each with the rows that `summarise` makes of it."""
    rng = np.random.default_rng(0)
    lines = ["region,shop,units,price"]
    for region in ("North", "South", "West"):
        units, prices = rng.integers(1, 90, 4), rng.uniform(1, 9, 4).round(2)
        block = [f"{region},s{shop},{units[shop]},{prices[shop]}" for shop in range(4)]
        summary = summarise(region, units, prices)
        lines += [summary, *block] if above else [*block, summary]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        sales_report(lambda region, units, prices: f"Subtotal,,{units.sum()},{prices.sum():.2f}"),
        sales_report(lambda region, units, prices: f"{region} Total,,{units.sum()},") + "Grand Total,,500,\n",
        sales_report(lambda region, units, prices: f"{region},Total,{units.sum()},{prices.mean():.2f}"),
        sales_report(lambda region, units, prices: f"{region},All shops,{units.sum()},{prices.sum():.2f}", above=True),
        sales_report(lambda region, units, prices: f"Mean,,{units.mean():.2f},{prices.mean():.2f}"),
        sales_report(lambda region, units, prices: f",,{units.sum()},{prices.sum():.2f}"),
        sales_report(lambda region, units, prices: f"{region},,{units.sum()},{prices.sum():.2f}"),
        sales_report(lambda _, units, prices: f"Sum,,{units.sum()},\nAverage,,{units.mean()},{prices.mean():.2f}"),
    ],
    ids=range(8),
)
def test_subtotals_are_not_data(read, text):
    table = read(text)
    assert table.frame["shop"].tolist() == ["s0", "s1", "s2", "s3"] * 3
    assert "rows of totals" in table.notices[0]
    assert pd.read_csv(io.StringIO(text))["price"][table.positions].tolist() == table.frame["price"].tolist()


@pytest.mark.parametrize("seed", range(20))
def test_categories_named_like_totals_lose_no_row(read, seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(30, 200))
    frame = pd.DataFrame(rng.integers(0, 4, (rows, 8))).add_prefix("x")
    frame.insert(0, "grade", rng.choice(["Good", "Average", "Total loss", ""], rows, p=[0.7, 0.1, 0.1, 0.1]))
    assert len(read(frame.to_csv(index=False)).frame) == rows


@pytest.mark.parametrize("seed", range(10))
def test_rows_keep_the_numbers_that_pandas_gives_them(read, seed):
    rng = np.random.default_rng(seed)
    extras = ["", "   ", ",,", ",", "# next batch", HEADER.strip()]
    lines = [HEADER.strip(), *[",mg,points"] * (seed % 2)]
    for number in range(40):
        lines.append(f'"two\nlines",{number},1.5' if number == 30 else f"A,{number},2.5")
        lines += [rng.choice(extras)] if number > 20 and rng.random() < 0.5 else []
    text = "\n".join(lines)
    raw = pd.read_csv(io.StringIO(text), dtype=str)
    assert read(text).file_length == len(raw)
    assert raw["dose"][read(text).file_rows(np.arange(40))].tolist() == list(map(str, range(40)))


def test_rows_of_a_sheet_keep_their_numbers_too(read):
    frame = pd.DataFrame({"site": [None, "A", None, "B", "C"], "dose": ["mg", 1, None, 2, 3]})
    frame.to_excel(saved := io.BytesIO(), index=False)
    table = read(saved.getvalue())
    assert pd.read_excel(saved)["dose"][table.positions].tolist() == table.frame["dose"].tolist() == [1, 2, 3]


def test_a_rare_broken_row_is_skipped_and_named(read):
    table = read(HEADER + ROWS * 50 + "7,1.5\n" + ROWS * 50)
    assert (len(table.frame), table.positions[600]) == (1200, 601)
    assert "Skipped 1 broken row. Line 602 has 2 fields" in table.notices[0]


def test_a_repeated_name_is_numbered_unless_it_has_a_role(read):
    text = "dose,dose.1,dose\n" + ROWS
    table = read(text)
    assert list(table.frame) == ["dose", "dose.1", "dose.2"]
    assert "'dose.2'" in table.notices[0]
    for role in ("target", "group", "drop"):
        with pytest.raises(AdvisorError, match="Columns 1 and 3 are both named 'dose'"):
            read(text, **{role: "dose"})
    assert len(read(text, target="dose", drop="dose.2").frame) == 12


@pytest.mark.parametrize("cell", ["a;b;c;d", "a|b", "a\tb", "a b c"])
def test_the_separator_also_splits_the_header(read, cell):
    assert read("tags,x,y\n" + f"{cell},1.5,2\n" * 20).frame["tags"][0] == cell


@pytest.mark.parametrize("justify", [str.rjust, str.ljust])
@pytest.mark.parametrize("title", ["", "Marriages by the years that they lasted\n"])
def test_aligned_columns_may_hold_spaces_and_gaps(read, justify, title):
    rows = [
        ("id", "school", "years on", "y"),
        *[("7", "12-15 years", "1.5", "Not yet"), ("11", "< 12 years", "", "Yes")] * 9,
    ]
    frame = read(title + "".join("".join(justify(cell, 14) for cell in row) + "\n" for row in rows)).frame
    assert tuple(frame) == rows[0]
    assert frame["school"][:2].tolist() == ["12-15 years", "< 12 years"]
    assert frame["years on"].isna().tolist() == [False, True] * 9


def test_a_printed_data_frame(read):
    frame = pd.DataFrame({"city": ["New York", "Oslo", "Rome"] * 4, "x": np.arange(12) * 10.5, "y": range(12)})
    for index in (False, True):
        assert read(frame.to_string(index=index)).frame[list(frame)].to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (HEADER + ROWS, "found"),
        ("name,mail\nAnn,ann@example.org\nBo,bo@example.com\n", "found"),
        ("Cy,cy@example.org\nAnn,ann@example.org\nBo,bo@example.com\n", "none"),
        ("Cy,P-7\nAnn,P-8\nBo,P-11\n", "none"),
        ("first test batch\n1,2.5\n3,1.5\n2,3.5\n", "none"),
        ("spam\tCall now to win a prize\nham\tOk\nspam\tYou won\nham\tSee you\n", "none"),
        ("gene1,label\n" + "".join(f"gene{number},{'ab'[number % 2]}\n" for number in range(2, 12)), "found"),
        ("Cy,asthma\nAnn,gout\nBo,flu\n", "assumed"),
    ],
)
def test_a_table_says_how_sure_its_header_is(read, text, header):
    assert read(text).header == header


def test_a_late_cell_may_be_longer_than_a_block(read):
    assert len(read(HEADER + ROWS * 30 + "x" * 3_000_000 + ",1,2.5\n" + ROWS).frame) == 373


@pytest.mark.parametrize("separator", [" ", ","])
def test_names_in_a_comment_are_read_as_numpy_writes_them(read, separator):
    frame = read("# " + (HEADER + ROWS).replace(",", separator)).frame
    assert_frame_equal(frame, CLEAN, check_dtype=False)


def test_a_comment_with_more_words_than_columns_holds_no_names(read):
    frame = read("# Site, dose, score, in this order.\n" + ROWS).frame
    assert (frame.shape, frame.columns[0]) == ((12, 3), "column1")


def test_a_long_block_of_comments_does_not_hide_the_separator(read):
    comments = "".join(f"# {'word ' * (line % 9)}\n" for line in range(150))
    assert_frame_equal(read(comments + HEADER + ROWS * 9).frame[:12], CLEAN, check_dtype=False)


def test_quotes_that_enclose_nothing_are_text_between_tabs(read):
    notes = ['"Open and never closed', "plain", 'a "word" inside', '"Quoted" and more']
    table = read("y\tnote\n" + "".join(f"{number}\t{note}\n" for number, note in enumerate(notes)))
    assert table.frame["note"].tolist() == notes
    assert "read as text" in table.notices[0]
