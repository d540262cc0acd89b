import bz2
import csv
import gzip
import io
import lzma
import os
import random
import tempfile
import threading
import zipfile
from datetime import time

import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.tables.columns import resolve_column
from loo_advisor.tables.reading import read_table
from loo_advisor.tables.table import TEXT


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def as_csv(frame, encoding="utf-8", **options):
    return frame.to_csv(index=False, **options).encode(encoding)


def as_arff(frame):
    names = "".join(f"@attribute '{name}' string\n" for name in frame)
    return f"% made by hand\n@relation r\n{names}@data\n".encode() + as_csv(
        frame, header=False, quotechar="'", na_rep="?"
    )


def zipped(**members):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def workbook(**sheets):
    def write(buffer):
        with pd.ExcelWriter(buffer) as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)

    return written(write)


SAVED_AS = {
    "csv": as_csv,
    "semicolons": lambda frame: as_csv(frame, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": lambda frame: as_csv(frame, sep="\t", na_rep="?", date_format="%m/%d/%Y"),
    "pipes": lambda frame: as_csv(frame, sep="|", na_rep=" ", date_format="%d %b %Y"),
    "spaces": lambda frame: as_csv(frame, sep=" ", na_rep="NA").replace(b" 2021", b"    2021"),
    "all quoted": lambda frame: as_csv(frame, quoting=csv.QUOTE_ALL),
    "space after comma": lambda frame: as_csv(frame, sep="|", quoting=csv.QUOTE_ALL).replace(b"|", b", "),
    "arff": as_arff,
    "aligned": lambda frame: frame.to_string(index=False, col_space=12).encode(),
    "CRLF": lambda frame: as_csv(frame, lineterminator="\r\n"),
    "CR": lambda frame: as_csv(frame, lineterminator="\r"),
    "BOM": lambda frame: as_csv(frame, "utf-8-sig"),
    "UTF-16": lambda frame: as_csv(frame, "utf-16", sep="\t"),
    "UTF-16 without BOM": lambda frame: as_csv(frame, "utf-16-le"),
    "cp1252": lambda frame: as_csv(frame, "cp1252"),
    "gzip": lambda frame: gzip.compress(as_csv(frame), mtime=0),
    "bzip2": lambda frame: bz2.compress(as_csv(frame)),
    "xz": lambda frame: lzma.compress(as_csv(frame)),
    "zstd": lambda frame: pa.compress(as_csv(frame), "zstd", asbytes=True),
    "zip": lambda frame: zipped(visits=as_csv(frame)),
    "parquet": lambda frame: written(frame.to_parquet),
    "feather": lambda frame: written(frame.to_feather),
    "excel": lambda frame: workbook(visits=frame),
    "json lines": lambda frame: frame.to_json(orient="records", lines=True, date_format="iso").encode(),
    "json array": lambda frame: frame.to_json(orient="records", indent=2, date_format="iso").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, visits, form):
    table = read(SAVED_AS[form](visits))
    assert_frame_equal(table.frame, visits)
    assert not table.doubts


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_damaged_file_gives_a_table_or_a_message(read, visits, form):
    content = SAVED_AS[form](visits)
    rng = random.Random(form)
    pieces = [b'"', b"\n", b",", b";", b"\t", b"\0", b"\xff", b" ", b"{", b"]", b"9" * 30, b"e999", b"-", b"\\ud800"]
    for _ in range(int(os.environ.get("DAMAGE_ROUNDS", 25))):
        damaged = bytearray(content)
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(damaged) + 1)
            piece = rng.choice([b"", rng.choice(pieces), rng.randbytes(1)])
            damaged[start : start + rng.choice([0, len(piece), len(piece), 40, len(damaged)])] = piece
        try:
            frame = read(bytes(damaged)).frame
        except AdvisorError as error:
            assert "table.data: " in str(error)
        else:
            assert len(frame) and frame.columns.is_unique
            assert all(dtype == TEXT or dtype.kind in "biufmM" for dtype in frame.dtypes)


@pytest.mark.parametrize("form", ["csv", "semicolons", "parquet", "excel", "json lines"])
def test_a_missing_value_code_matches_however_it_is_spelled(read, form):
    frame = pd.DataFrame({"a": [1.5, -200.0, 3.25], "b": [-200, 2, 3], "c": ["x", "y", "none given"]})
    table = read(SAVED_AS[form](frame), na=["-200", "none given"])
    assert table.frame.isna().to_numpy().nonzero()[1].tolist() == [1, 0, 2]


@pytest.mark.parametrize("form", ["parquet", "feather", "json lines"])
def test_long_ids_with_gaps_keep_their_digits(read, form):
    frame = pd.DataFrame({"id": pd.array([2**60 + 1, None, 2**60 + 2], "Int64"), "y": [1, 2, 3]})
    if form == "json lines":
        frame["id"] = frame["id"].astype(object)
    assert read(SAVED_AS[form](frame)).frame["id"].dropna().tolist() == [str(2**60 + 1), str(2**60 + 2)]


def test_a_late_first_accent_decides_the_encoding(read):
    content = "city,y\n" + "Oslo,1\n" * 200_000 + "Zürich,2\n"
    assert read(content.encode("cp1252")).frame["city"].iloc[-1] == "Zürich"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(("cp1252", words) for words in ("José Muñoz", "Peña Ibáñez", "Århus Køge", "Città", "£5k", "m²")),
        ("cp1251", "Москва Казань"),
        ("shift_jis", "東京 大阪"),
    ],
)
def test_a_short_file_in_a_legacy_code_page(read, encoding, words):
    content = "name,y\n" + "".join(f"{word},{number}\n" for number, word in enumerate(words.split() * 5))
    assert set(read(content.encode(encoding)).frame["name"]) == set(words.split())


@pytest.mark.parametrize(
    ("encoding", "words"), [("cp1252", "Zürich Köln"), ("cp1252", "café"), ("cp1251", "Москва"), ("gbk", "北京 上海")]
)
def test_figures_do_not_drown_the_few_words_that_show_a_code_page(read, encoding, words):
    places = words.split() * 100
    rows = "".join(f"S{row:02},2024-01-08,{row * 1.37:.2f},{row % 7},{place}\n" for row, place in enumerate(places))
    assert read(f"store,week,price,units,place\n{rows}".encode(encoding)).frame["place"].tolist() == places


def test_a_guessed_code_page_is_named_with_a_word_to_check(read):
    content = "name,größe\nMüller,1\nJosé,2\n"
    table = read(content.encode("mac_roman"))
    assert f"gives {table.frame.columns[1]!r}. If that is wrong, give its --encoding" in table.notices[0]
    with pytest.raises(AdvisorError, match="--encoding"):
        resolve_column("größe", table.frame)
    for sure in (read(content), read(content.encode("utf-16")), read(content.encode("mac_roman"), encoding="macroman")):
        assert (list(sure.frame), sure.notices) == (["name", "größe"], ())


def test_a_character_at_the_edge_of_a_block_is_not_cut(read):
    start = ("city,y\n" + "Oslo,1\n" * 140_000).ljust(2**20 - 1, "Z")
    assert read(start + "ürich,2\nKöln,3\n").frame["city"].iloc[-1] == "Köln"


@pytest.mark.parametrize("padding", range(3))
def test_a_character_that_is_cut_in_a_very_long_line_does_not_hide_utf8(read, padding):
    record = '{"word": "' + "東" * 999 + '"}'
    assert set(read(f"[{' ' * padding}{','.join([record] * 800)}]").frame["word"]) == {"東" * 999}


def test_arff_gives_names_categories_and_sparse_rows(read):
    header = "@RELATION r\n@ATTRIBUTE 'a b' REAL\n@attribute k{1,2,3}\n@attribute y {no, 'it\\'s, so'}\n@DATA\n"
    frame = read(header + "1.250, 3, no\n% a remark\n?,2,'it\\'s, so'\n{0 850, 1 2}\n{}\n").frame
    assert frame.fillna({"a b": -1}).to_dict("list") == {
        "a b": [1.25, -1, 850, 0],
        "k": ["3", "2", "2", "1"],
        "y": ["no", "it's, so", "no", "no"],
    }


def test_json_keys_that_are_dates_do_not_become_names(read):
    assert list(read('{"labs": {"1987-03-01": 1}}\n{"labs": {"1987-03-02": 2}}\n').frame) == ["labs"]


def test_a_given_encoding_wins(read):
    assert read("city,y\nŁódź,1\nKraków,2\n".encode("cp1250"), encoding="cp1250").frame["city"][0] == "Łódź"


def test_standard_input(monkeypatch, visits):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED_AS["gzip"](visits))))
    assert_frame_equal(read_table("-", Options()).frame, visits)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path, visits):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[as_csv(visits)], daemon=True).start()
    assert_frame_equal(read_table(pipe, Options()).frame, visits)


def test_temporary_copies_are_removed(read, visits, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    read(gzip.compress(SAVED_AS["UTF-16"](visits)))
    with pytest.raises(AdvisorError):
        read(gzip.compress(b"a,b\n1,2\n3,4,5\n6,7\n"))
    assert not list(scratch.iterdir())


def test_nested_json_objects_become_columns(read):
    frame = read('{"id": 1, "lab": {"ph": 7.1}}\n\n{"id": 2, "ok": true}\n').frame
    assert_frame_equal(frame, pd.DataFrame({"id": [1, 2], "lab.ph": [7.1, None], "ok": [None, 1.0]}))


def test_the_sheet_is_chosen_by_name_number_or_target(read, visits):
    content = workbook(codes=pd.DataFrame({"code": [1, 2], "meaning": ["a", "b"]}), Visits=visits)
    for options in ({"sheet": "visits"}, {"sheet": 2}, {"target": "weight"}):
        assert_frame_equal(read(content, **options).frame, visits)
    with pytest.raises(AdvisorError, match=r"several sheets: 'codes', 'Visits'.*--sheet"):
        read(content)
    with pytest.raises(AdvisorError, match="Did you mean 'Visits'"):
        read(content, sheet="vists")


def test_a_sheet_of_notes_is_passed_over(read, visits):
    assert_frame_equal(read(workbook(about=pd.DataFrame({"Notes": ["By Ann"]}), data=visits)).frame, visits)


def test_a_merged_cell_belongs_to_each_of_its_rows(read, visits):
    content = written(lambda buffer: visits.set_index(["patient", "day"]).to_excel(buffer, startrow=1, startcol=2))
    assert_frame_equal(read(content).frame, visits)


def test_a_number_in_a_workbook_is_never_taken_for_thousands(read):
    frame = pd.DataFrame({"text": ["1,5", "2,25", "3,5"], "x": [1.234, "?", 5.678], "at": [time(9), time(10), None]})
    table = read(workbook(data=frame))
    assert table.frame["x"].dropna().tolist() == [1.234, 5.678]
    assert table.frame["at"][1] == pd.Timedelta(hours=10)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "empty"),
        (b"a,b\n", {}, "no data rows"),
        (bytes(range(256)) * 9, {}, "not delimited text"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-12], {}, "compressed file"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", {}, "Git LFS pointer"),
        (zipped(train=b"a", test=b"b"), {}, "archive of 2 files: train, test"),
        (b'{"a": 1}\n{"a": 2,\n', {}, "Line 2 is not valid JSON"),
        (b'{"a": {"0": 1, "1": 2}}', {}, "one object for each row"),
        (b'{"a": ' + b"[" * 100_000, {}, "nested too deeply"),
        (b"a,b\n\xe9,1\n", {"encoding": "utf-8"}, "not utf-8.*--encoding"),
        (b"a,b\n\x8d,1\n", {"encoding": "cp1252"}, "not cp1252.*latin-1"),
        (b"@relation r\n@attribute a numeric\n", {}, "no @attribute lines followed by @data"),
        (b"a,b\n1,2\n", {"encoding": "klingon"}, "Unknown encoding"),
        (b"a,b\n1,2\n", {"sep": "::"}, "one character"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_named(read, content, options, message):
    with pytest.raises(AdvisorError, match=message):
        read(content, **options)


def test_a_path_that_is_no_file(tmp_path):
    (tmp_path / "visits.csv").touch()
    for path, message in [
        (tmp_path / "vists.csv", "Did you mean 'visits.csv'"),
        (tmp_path, "folder"),
        (f"file://{tmp_path}/visits.csv", "Download it first"),
    ]:
        with pytest.raises(AdvisorError, match=message):
            read_table(path, Options())


def test_arff_is_read_although_a_remark_has_lost_its_sign(read):
    header = "% about\nit's a remark, too\n\n@relation r\n@attribute a real\n@attribute y real\n@data\n"
    assert read(header + "1,2\n3,4\n").frame.to_dict("list") == {"a": [1, 3], "y": [2, 4]}


def test_arff_values_may_be_separated_by_spaces(tmp_path):
    head = "@relation r\n@attribute a real\n@attribute b string\n@attribute y real\n@data\n"
    (tmp_path / "t.arff").write_text(head + "1.5 'dark red' 2\n2.5  blue 3\n")
    assert loo_advisor.read(tmp_path / "t.arff").to_numpy().tolist() == [[1.5, "dark red", 2], [2.5, "blue", 3]]


def test_a_colon_among_numbers_is_missing_as_eurostat_writes_it(tmp_path):
    (tmp_path / "t.csv").write_text("geo,value\nAT,:\nBE,5.5\nCZ,4.25\n")
    assert loo_advisor.read(tmp_path / "t.csv", target="value").value.fillna(0).tolist() == [0, 5.5, 4.25]
