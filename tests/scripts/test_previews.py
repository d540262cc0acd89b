import json

import pandas as pd
import pytest

from loo_advisor.advice.engine import apply_rules
from loo_advisor.core.options import Options
from loo_advisor.scripts.previews import repeated_entity
from loo_advisor.scripts.scan import scan_file

READ = "import pandas as pd\nfrom sklearn import model_selection as ms, svm\ndf = pd.read_csv('absent.csv')"
BY_ROW = "print(ms.cross_val_score(svm.SVC(), df[['a']], df['y'], cv=ms.KFold(shuffle=True)).mean())"


def html(column, values):
    return pd.DataFrame({"a": range(len(values)), column: values})._repr_html_()


@pytest.mark.parametrize(
    ("column", "values", "repeats"),
    [
        ("subject", [2, 2, 2, 3, 3], True),
        ("Patient ID", ["P1", "P2", "P2", "P3", "P4"], True),
        ("file_name", ["night1.edf"] * 5, True),
        ("name", ["walk_S01_1", "walk_S01_2", "walk_S02_1"], True),
        ("subject", [1] * 40 + [2] * 40, True),
        ("subject", [1, 2, 3, 4, 5], False),
        ("subject", [float("nan")] * 5, False),
        ("subject", ["News"] * 5, False),
        ("patient", [1, 1, 0, 0, 1], False),
        ("name", ["Ann", "Ann", "Bo"], False),
        ("name", ["sample_1", "sample_2", "sample_3"], False),
        ("name", ["walk_S01_1", "walk_S02_1", "walk_S03_1"], False),
        ("file", [f"{'folder/' * 20}{number}.wav" for number in range(5)], False),
        ("patient_age", [61, 61, 61], False),
        ("colour", ["red"] * 5, False),
    ],
)
def test_what_pandas_shows(column, values, repeats):
    assert repeated_entity(html(column, values)) == (column if repeats else None)


@pytest.mark.parametrize("text", ["", "<b>subject</b>", "<table><thead><th>subject</th></thead><tr></table>"])
def test_other_output_shows_nothing(text):
    assert repeated_entity(text) is None


@pytest.mark.parametrize(
    ("shown", "then", "codes"),
    [
        ("df.head()", BY_ROW, ["LOO101"]),
        ("df", BY_ROW, ["LOO101"]),
        ("df.describe()", BY_ROW, []),
        ("df.head()", f"df = df.groupby('subject').mean()\n{BY_ROW}", []),
        ("df.head()", f"df = df[df['visit'] == 0]\n{BY_ROW}", []),
        ("df.head()", f"df = df[df['subject'] == 7]\n{BY_ROW}", []),
        ("df.head()", BY_ROW.replace("df['y']", "df['subject']"), []),
        ("df.head()", BY_ROW.replace("df['y']", "df.iloc[:, 0]"), []),
        ("df.head()", f"df['y'] = df['subject'].astype('category').cat.codes\n{BY_ROW}", []),
        ("df.head()", BY_ROW.replace("cv=ms.KFold(shuffle=True)", "groups=df.subject, cv=ms.GroupKFold()"), []),
    ],
)
def test_a_shown_subject_is_held_against_the_split(tmp_path, shown, then, codes):
    result = {"output_type": "execute_result", "data": {"text/html": html("subject", [7] * 5).splitlines(True)}}
    cells = [{"source": READ}, {"source": shown, "outputs": [result]}, {"source": then}]
    notebook = tmp_path / "study.ipynb"
    notebook.write_text(json.dumps({"cells": [{"cell_type": "code", **cell} for cell in cells]}), "utf-8")
    (design,) = scan_file(notebook, Options()).designs
    assert [finding.code for finding in apply_rules(design).findings] == codes
