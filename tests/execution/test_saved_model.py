"""A saved model predicts as the run did on its own file as pandas reads it, or raises naming the column."""

import io
import pickle
import subprocess
import sys
from itertools import combinations

import cloudpickle
import numpy as np
import pandas as pd
import pytest

import loo_advisor
from loo_advisor.core.options import Options
from loo_advisor.evaluate.models.recipes import build_recipe
from loo_advisor.evaluate.models.saving import for_users_table
from loo_advisor.tables.reading import read_table

ROWS = 36


def saved(tmp_path, cells, sep=",", na=(), recipe="ridge", task="regression"):
    """The model as handed over, what the run predicted, and the table as we and as pandas read it."""
    path, y = tmp_path / "table.csv", np.arange(ROWS) % len(cells)
    lines = [f"{row % 5}{sep}{cells[row % len(cells)]}" for row in range(ROWS)]
    path.write_text("\n".join([f"a{sep}c", *lines]), encoding="utf-8")
    X = read_table(str(path), Options(na=na)).frame
    model = build_recipe(recipe, task, X, seed=0).fit(X, y)
    handed = for_users_table(model, X, path, np.arange(ROWS), missing=("?", *na))
    return handed, model.predict(X), X, pd.read_csv(path, sep=sep)


@pytest.mark.parametrize(
    ("cells", "na"),
    [
        ([" red", " green", "blue "], ()),
        (["None", "mild", "severe"], ()),
        (["Ko\u0308ln", "Bonn"], ()),
        (["01", "02", "10"], ()),
        (["01", "02", ""], ()),
        (["1.5", "-200", "4"], ("-200",)),
        (["1.5", "?", "4"], ()),
        (["1.5", "-200", "?"], ("-200",)),
        (["red", "?", "blue"], ("?",)),
        (["2020-01-31", "2021-03-01", "2022-05-02"], ()),
        (["TRUE", "FALSE", ""], ()),
        (["2020-01-31T00:00+01:00", "2020-06-01T12:00+02:00", "2020-03-01T23:30-09:00"], ()),
        (["2020-01-31T00:00Z", "2020-06-01T12:00Z", ""], ()),
    ],
)
def test_it_predicts_the_same_however_the_file_is_read(tmp_path, cells, na):
    model, expected, ours, theirs = saved(tmp_path, cells, na=na)
    assert model.predict(theirs) == pytest.approx(expected)
    assert model.predict(ours) == pytest.approx(expected)
    assert [model.predict(theirs[row : row + 1])[0] for row in range(3)] == pytest.approx(expected[:3])


@pytest.mark.parametrize(
    "cells",
    [["31/01/2020", "01/03/2021"], ["1,5", "2,25"], ["None", "", "mild"], ["5%", "15%"]],
)
def test_what_cannot_be_recovered_names_the_column(tmp_path, cells):
    model, expected, ours, theirs = saved(tmp_path, cells, sep=";")
    assert model.predict(ours) == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"column 'c'.*loo_advisor\.read"):
        model.predict(theirs)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "3+", ""],
        ["01", "2.50", "3+", ""],
        ["red", "green", ""],
        ["true", "False", "maybe", ""],
        ["TRUE", "FALSE", ""],
        [" red", "7", ""],
        ["2020-01-31T00:00+01:00", "2020-06-01T12:00+02:00", "2020-02-01 08:00", ""],
        ["7", "", *(f"it was {number} out of 7 or 0" for number in range(20))],
    ],
)
def test_a_row_gets_the_same_prediction_in_any_file(tmp_path, cells):
    model, expected, *_ = saved(tmp_path, cells)
    header, *lines = (tmp_path / "table.csv").read_text().splitlines()
    for size in (1, 2, 3):
        for rows in combinations(range(min(len(cells), 4)), size):
            new = pd.read_csv(io.StringIO("\n".join([header, *(lines[row] for row in rows)])))
            assert model.predict(new) == pytest.approx(expected[list(rows)])


def test_zoned_dates_need_an_offset():
    texts = pd.DataFrame({"day": ["2020-01-01T00:00+01:00", "2020-01-01T00:00-05:00", "2020-01-02T00:00Z"]})
    X = texts.assign(day=pd.to_datetime(texts.day, format="ISO8601", utc=True).dt.tz_convert("Asia/Tokyo"))
    fitted = build_recipe("ridge", "regression", X, seed=0).fit(X, [0, 5, 1])
    model = for_users_table(fitted, X, texts, np.arange(3), ())
    assert model.predict(texts) == pytest.approx(fitted.predict(X))
    with pytest.raises(ValueError, match=r"'day'.*several ways"):
        model.predict(pd.DataFrame({"day": ["2020-01-01 00:00"]}))


def test_codes_and_thousands_in_a_frame():
    X = pd.DataFrame({"store": ["7", "12", "7", "12"], "price": [850, 1250, 990, 2100]})
    given = X.assign(store=[7, 12, 7, 12])
    fitted = build_recipe("ridge", "regression", X, seed=0).fit(X, [0, 5, 1, 7])
    model = for_users_table(fitted, X, given, np.arange(4), ())
    assert model.predict(given.assign(other=0)) == pytest.approx(fitted.predict(X))
    with pytest.raises(ValueError, match=r"'price'.*thousands"):
        model.predict(given.assign(price=[850, 1.25, 990, 2.1]))
    with pytest.raises(ValueError, match="'store': the table has no such column"):
        model.predict(given[["price"]])


def test_a_clean_file_gives_plain_scikit_learn(tmp_path):
    assert b"loo_advisor" not in pickle.dumps(saved(tmp_path, ["red", "green"])[0])


@pytest.mark.parametrize(
    ("cells", "recipe", "pickler"), [(["01", "02", "03"], "pls", cloudpickle), (["0", "1", "3+"], "logistic", pickle)]
)
def test_it_loads_without_this_package(tmp_path, cells, recipe, pickler):
    model, expected, *_ = saved(tmp_path, cells, recipe=recipe, task="classification")
    (tmp_path / "model.pkl").write_bytes(pickler.dumps(model))
    code = (
        "import pickle, sys, pandas; sys.modules['loo_advisor'] = None;"
        "print(*pickle.load(open('model.pkl', 'rb')).predict(pandas.read_csv('table.csv')))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.split() == list(map(str, expected))


def test_a_run_hands_over_a_model_for_its_own_file(tmp_path):
    path, level = tmp_path / "table.csv", np.arange(ROWS) % 3
    y = 10 * level + np.random.default_rng(0).normal(size=ROWS).round(2)
    path.write_text("code, y\n" + "".join(f"0{code}, {value}\n" for code, value in zip(level, y, strict=True)))
    result = loo_advisor.run(path, "y", unseen="row", features="code", metric="mae")
    predicted = result.final_model.predict(pd.read_csv(path))
    assert np.abs(predicted - y).mean() == pytest.approx(result.scores[0].training)


def test_a_stray_word_among_numbers_stays_text_in_another_column(tmp_path):
    notes = [f"seen again in week {row} today" for row in range(300)]
    frame = pd.DataFrame({"dose": (np.arange(300) % 7 + 0.5).astype(object), "note": notes, "y": np.arange(300) % 11})
    frame.loc[40, "dose"] = notes[40]
    frame.to_csv(tmp_path / "table.csv", index=False)
    model = loo_advisor.run(tmp_path / "table.csv", "y", features="dose,note", cv="kfold:3", unseen="row").final_model
    typed = model[0].transform(pd.read_csv(tmp_path / "table.csv"))
    assert (typed.note.tolist(), typed.dose.isna().sum()) == (notes, 1)
