"""Scripts among other files: imports, saved data, tables, configs, and files that cannot be read."""

import json
import random
import statistics
from datetime import date, timedelta
from pathlib import Path

import pytest

from loo_advisor.advice.optimism import luck
from loo_advisor.core.options import Options
from loo_advisor.core.paths import shown_path
from loo_advisor.scripts.project import MOST_MODULES, Project
from loo_advisor.scripts.scan import scan_file

IMPORTS = """import numpy as np, pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, train_test_split
from sklearn.svm import SVC, SVR
"""
SELECT = IMPORTS + "def prepare(X, y):\n    return SelectKBest().fit_transform(X, y)\n"
STUDY = IMPORTS + "X, y = np.load('X.npy'), np.load('y.npy')\nprint(cross_val_score(SVC(), prepare(X, y), y).mean())\n"


def findings(called):
    return [finding for report in called.json["reports"] for finding in report["findings"]]


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("from features import prepare", {"lab/features.py": SELECT}),
        ("from features import *", {"features.py": SELECT}),
        ("from .features import prepare", {"lab/features.py": SELECT}),
        ("import kit.steps; prepare = kit.steps.prepare", {"src/kit/steps.py": SELECT}),
        ("from kit import prepare", {"kit/__init__.py": "from .steps import prepare", "kit/steps.py": SELECT}),
        ("import sys; sys.path.append('../tools'); from steps import prepare", {"tools/steps.py": SELECT}),
        ("import sys; sys.path.append('/home/lab/tools'); from steps import prepare", {"kit/tools/steps.py": SELECT}),
        ("from a import prepare", {"a.py": "from b import *", "b.py": "from a import *\n" + SELECT}),
    ],
)
def test_a_leak_is_found_through_the_projects_imports(project, line, files):
    [finding] = findings(project({"lab/study.py": f"{line}\n{STUDY}", **files}, "lab/study.py", "--format", "json"))
    assert finding["code"] == "LOO402"
    assert Path(finding["related"][0]["location"]["path"]) == Path(list(files)[-1])


def test_an_imported_module_is_not_run_and_may_ignore_a_finding(project):
    module = "open('trace', 'w')\n" + SELECT.replace("y)\n", "y)  # loo-advisor: ignore[LOO402]\n")
    called = project({"study.py": "from features import prepare\n" + STUDY, "features.py": module}, "study.py")
    assert called.stdout == "Checked 1 evaluation in 1 file: no findings.\n"
    assert not Path("trace").exists()


def test_a_step_that_is_not_seen_is_not_passed(project):
    study = "from elsewhere import prepare\n" + STUDY.replace("prepare(X, y)", "prepare(X)")
    [report] = project({"study.py": study}, "study.py", "--format", "json").json["reports"]
    assert "LOO402" in {each["code"] for each in report["not_checked"]}


def test_one_cause_is_one_finding_with_its_evaluations(project):
    study = "from features import prepare\n" + STUDY + STUDY.splitlines()[-1].replace("SVC", "SVR")
    [finding] = findings(project({"a.py": study, "b.py": study, "features.py": SELECT}, ".", "--format", "json"))
    assert [each["location"]["line"] for each in finding["related"] if each["label"] == "also affects"] == [8]


def test_a_target_among_the_inputs_is_one_finding_for_all_models(project):
    study = (
        "import pandas as pd\nfrom sklearn.svm import SVC, SVR\nfrom sklearn.model_selection import train_test_split\n"
        "table = pd.read_csv('t.csv')\nA, B, a, b = train_test_split(table, table['y'])\n"
        "print(SVC().fit(A, a).score(B, b))\nprint(SVR().fit(A, a).score(B, b))\n"
    )
    assert [each["code"] for each in findings(project({"a.py": study}, ".", "--format", "json"))] == ["LOO106"]


def test_a_ring_of_imports_is_followed_only_so_far(tmp_path):
    size = 4 * MOST_MODULES
    for number in range(size):
        (tmp_path / f"m{number}.py").write_text(f"import m{(number + 1) % size} as m\nfit = m.fit\n")
    shared = Project()
    scan_file(tmp_path / "m0.py", Options(), shared)
    assert 1 < shared.read.cache_info().misses <= MOST_MODULES


def test_what_cannot_be_read_is_a_notice_unless_it_is_named(project):
    cells = [
        {"cell_type": "code", "source": text} for text in ('!echo "1) go"\n%time !ls\n' + SELECT, "to do: x y", STUDY)
    ]
    files = {"broken.py": "if x\n", "old.py": SELECT + STUDY.replace("print(", "print 'score', (")}
    called = project({**files, "n.ipynb": json.dumps({"cells": cells})}, ".", "--format", "json")
    assert called.exit_code == 1
    assert [finding["location"]["path"] for finding in findings(called)] == ["n.ipynb", "old.py"]
    notices = [notice for report in called.json["reports"] for notice in report["notices"]]
    assert [notice.partition(": ")[0] for notice in notices] == ["broken.py:1", "n.ipynb:cell 2:1"]
    assert project({}, "broken.py").exit_code == 2


@pytest.mark.parametrize("broken", ["to do: x y\n", "def f():\n    return (\n", "if x:\n    y =\nelse:\n    z = 1\n"])
def test_the_statements_that_parse_are_checked(project, broken):
    files = {"study.py": SELECT + broken + STUDY}
    whole = findings(project({"study.py": SELECT + "\n" * broken.count("\n") + STUDY}, ".", "--format", "json"))
    in_folder, named = (project(files, path, "--format", "json") for path in (".", "study.py"))
    assert findings(in_folder) == findings(named) == whole != []
    assert (in_folder.exit_code, named.exit_code) == (1, 2)
    assert "does not parse" in in_folder.json["reports"][0]["notices"][0]
    assert "Only the statements that parse were checked" in named.stderr


def test_a_script_that_partly_parses_keeps_its_other_notices(project):
    files = {"features.py": "to do: x y\n" + SELECT, "study.py": "to do: x y\nfrom features import prepare\n" + STUDY}
    [notice] = project(files, "study.py", "--format", "json").json["reports"][0]["notices"]
    assert notice.startswith("features.py was only partly followed")


def test_an_imported_module_is_followed_as_far_as_it_parses(project):
    files = {"features.py": "to do: x y\n" + SELECT, "study.py": "from features import prepare\n" + STUDY}
    called = project(files, "study.py", "--format", "json")
    assert [each["code"] for each in findings(called)] == ["LOO402"]
    assert "only partly followed" in called.json["reports"][0]["notices"][0]


@pytest.mark.parametrize(
    ("module", "statement"),
    [
        ("lab/lab/features.py", "from lab.features import prepare"),
        ("features.py", "import importlib\nprepare = importlib.import_module('features').prepare"),
    ],
)
def test_less_usual_imports_are_followed(project, module, statement):
    called = project({module: SELECT, "study.py": f"{statement}\n{STUDY}"}, "study.py", "--format", "json")
    assert [each["code"] for each in findings(called)] == ["LOO402"]


@pytest.mark.parametrize(("others", "severity"), [("a", "error"), ("ab", "note")])
def test_a_lone_row_among_several_classes_is_a_note(project, others, severity):
    draw = random.Random(0)
    rows = "".join(f"{draw.random()},{draw.choice(others)}\n" for _ in range(100))
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\nprint(cross_val_score(SVC(), t[['x']], t['y'], cv=KFold()).mean())\n"
    called = project({"t.csv": f"x,y\n{rows}0.5,z\n", "s.py": script}, "s.py", "--format", "json")
    assert [each["severity"] for each in findings(called) if each["code"] == "LOO204"] == [severity]


def test_a_fit_in_another_file_points_to_the_split(project):
    helper = IMPORTS + "def fitted(X, y):\n    return SVC().fit(X, y)\n"
    study = "from helper import *\nX, y = np.load('X.npy'), np.load('y.npy')\nfor a, b in KFold().split(X):\n"
    files = {"helper.py": helper, "study.py": study + "    print(fitted(X, y).score(X[b], y[b]))\n"}
    [finding] = findings(project(files, "study.py", "--format", "json"))
    places = [finding["location"], finding["related"][0]["location"]]
    assert [(place["path"], place["line"]) for place in places] == [("helper.py", 6), ("study.py", 3)]


def test_what_parses_in_a_cell_is_checked(project):
    cells = [{"cell_type": "code", "source": "to do: x y\n" + SELECT + STUDY}]
    called = project({"n.ipynb": json.dumps({"cells": cells})}, "n.ipynb", "--format", "json")
    assert (called.exit_code, [each["code"] for each in findings(called)]) == (1, ["LOO402"])
    assert called.json["reports"][0]["notices"][0].startswith("n.ipynb:cell 1:1: does not parse")


def test_a_run_with_no_evaluation_says_so(project):
    assert project({"a.py": "x = 1\n"}, "a.py").stdout.startswith("Nothing was checked")


def test_the_nearest_config_applies(project):
    files = {"a/study.py": SELECT + STUDY, "b/study.py": SELECT + STUDY}
    files["a/pyproject.toml"] = '[tool.loo-advisor]\nignore = ["LOO402"]\n'
    [finding] = findings(project(files, ".", "--format", "json"))
    assert Path(finding["location"]["path"]) == Path("b/study.py")


TABLE = "a,unit,b,y\n" + "".join(f"{n * 7 % 11},{n % 10},{n * 5 % 13},{n * 3 % 17}.5\n" for n in range(60))


@pytest.mark.parametrize(("inputs", "codes"), [("t.iloc[:, 2:]", ["LOO106"]), ("t.values[:, :1]", [])])
def test_columns_that_are_picked_by_position_get_their_names(project, inputs, codes):
    study = IMPORTS + f"t = pd.read_csv('t.csv')\nprint(cross_val_score(SVR(), {inputs}, t.values[:, -1]))\n"
    called = project({"study.py": study, "t.csv": TABLE}, "study.py", "--format", "json", "--select", "LOO106")
    assert called.json["reports"][0]["dataset"]["target"] == "y"
    assert [finding["code"] for finding in findings(called)] == codes


@pytest.mark.parametrize(
    ("cv", "code"),
    [("cv=KFold(shuffle=True)", 1), ("cv=GroupKFold(), groups=t.b", 1), ("cv=GroupKFold(), groups=t.unit", 0)],
)
def test_a_script_is_held_to_the_design_of_its_table(project, cv, code):
    study = IMPORTS + f"t = pd.read_csv('t.csv')\nprint(cross_val_score(SVR(), t[['a']], t.y, {cv}))\n"
    config = '[tool.loo-advisor.designs.main]\ndata = "t.csv"\ntarget = "y"\ngroup = "unit"\n'
    files = {"study.py": study, "t.csv": TABLE, "pyproject.toml": config}
    assert project(files, "study.py", "--select", "LOO101").exit_code == code


@pytest.mark.parametrize(("column", "code"), [("crop", 0), ("patient", 1)])
def test_classes_of_an_unnamed_target_are_not_taken_for_entities(project, column, code):
    generator = random.Random(0)
    levels = sorted([*range(22)] * 20)
    rows = [f"{k},{generator.gauss(k, 0.1):.3f},{generator.gauss(k % 5, 0.1):.3f}" for k in levels]
    study = IMPORTS + "t = pd.read_csv('t.csv')\nprint(cross_val_score(SVR(), t[['a', 'b']], t[input()]))\n"
    files = {"study.py": study, "t.csv": "\n".join([f"{column},a,b", *rows])}
    assert project(files, "study.py", "--select", "LOO101").exit_code == code


def test_a_path_on_another_drive_is_shown_in_full(monkeypatch, tmp_path):
    def across_drives(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", across_drives)
        shown = shown_path(tmp_path / "a.py")
    assert shown == tmp_path / "a.py"


@pytest.mark.parametrize(
    ("written", "is_found"),
    [
        ("'/content/drive/study/data/visits.csv'", True),
        (r"r'C:\Users\me\data\visits.csv'", True),
        (r"r'data\visits.csv', header=0", True),
        ("'../input/a-study/visits.csv'", True),
        ("'visits.csv'", True),
        ("os.environ['HOME'] + '/data/visits.csv'", True),
        ("'raw/data/visits.csv'", False),
        ("Path(__file__).parent / 'raw/data/visits.csv'", False),
    ],
)
def test_a_path_on_the_authors_machine_means_the_projects_table(project, written, is_found):
    script = (
        f"{IMPORTS}import os\nfrom pathlib import Path\nt = pd.read_csv({written})\n"
        "print(cross_val_score(SVR(), t[['dose']], t['y'], cv=KFold(shuffle=True)).mean())\n"
    )
    files = {"study.py": script, "data/visits.csv": "patient,dose,y\n" + VISITS}
    codes = [finding["code"] for finding in findings(project(files, "study.py", "--format", "json"))]
    assert ("LOO101" in codes) == is_found


PICK = """\
print(max(SVC().fit(Xa, ya).score(Xb, yb), SVC(C=2).fit(Xa, ya).score(Xb, yb), SVC(C=4).fit(Xa, ya).score(Xb, yb)))
"""
SPLIT = "Xa, Xb, ya, yb = train_test_split(X, y, test_size={}, random_state=0)\n"
SWEEP = "print(max(SVC(C=C).fit(Xa, ya).score(Xb, yb) for C in np.logspace(-3, 3, 999)))\n"
KEEP = "print(cross_val_score(SVC(), SelectKBest(k={}).fit_transform(X, y), y).mean())\n"


def test_a_choice_is_not_reported_again_at_its_caller(project):
    helper = IMPORTS + "def pick(Xa, X_test, ya, yb):\n    " + PICK.replace("Xb", "X_test")
    main = IMPORTS + "from helper import pick\nX, y = np.load('X.npy'), np.load('y.npy')\n" + SPLIT.format(0.2)
    files = {"helper.py": helper, "main.py": main + "pick(Xa, Xb, ya, yb)\n"}
    for name in files:
        assert [each["code"] for each in findings(project(files, name, "--format", "json"))] == ["LOO401"]
    assert len(findings(project(files, ".", "--format", "json"))) == 1


@pytest.mark.parametrize(
    ("rows", "positives", "code", "severity"),
    [
        (4000, 0.5, SPLIT.format(0.5) + PICK, "note"),
        (4000, 0.5, SPLIT.format(0.02) + PICK, "error"),
        (4000, 0.05, SPLIT.format(0.5) + PICK, "error"),
        (4000, 0.5, SPLIT.format(0.5) + SWEEP, "error"),
        (4000, 0.5, "X = X.dropna()\n" + SPLIT.format(0.5) + PICK, "error"),
        (4000, 0.5, "X = X.dropna()\n" + KEEP.format(2), "error"),
        (4000, 0.5, KEEP.format(2), "note"),
        (100, 0.5, KEEP.format(2), "error"),
        (100, 0.5, KEEP.format(4), "note"),
        (100, 0.5, "X['e'] = X.a * X.b\n" + KEEP.format(4), "error"),
        (100, 0.5, "X = pd.get_dummies(X)\n" + KEEP.format(4), "error"),
        (100, 0.5, "X = np.hstack([X, X ** 2])\n" + KEEP.format(4), "error"),
    ],
)
def test_a_slight_choice_is_a_note(project, rows, positives, code, severity):
    draw = random.Random(0).random
    lines = [f"{draw()},{draw()},{draw()},{draw()},{int(draw() < positives)}" for _ in range(rows)]
    script = IMPORTS + "t = pd.read_csv('t.csv')\nX, y = t.drop(columns='y'), t['y']\n" + code
    called = project({"t.csv": "\n".join(["a,b,c,d,y", *lines]), "s.py": script}, "s.py", "--format", "json")
    assert {each["severity"] for each in findings(called) if each["code"] in ("LOO401", "LOO402")} == {severity}


@pytest.mark.parametrize("candidates", [2, 5, 100])
def test_the_winners_luck_agrees_with_a_simulation(candidates):
    draw = random.Random(0).gauss
    winners = [max(draw(0, 0.5**0.5) for _ in range(candidates)) for _ in range(4000)]
    assert luck(candidates) == pytest.approx(statistics.mean(winners), abs=0.04)


VISITS = "".join(f"p{row // 8},{row * 7 % 13},{row // 8 * 5 + row % 3}.5\n" for row in range(160))
SHUFFLED = "print(cross_val_score(SVR(), t[{}], t['outcome'], cv=KFold(shuffle=True)).mean())\n"


@pytest.mark.parametrize(
    ("header", "reading"),
    [
        ("patient,dose,y\n", "t = pd.read_csv('t.csv').rename(columns={'y': 'outcome', 'dose': 'mg'})"),
        ("patient,dose,y\n", "t = pd.read_csv('t.csv'); t.columns = ['who', 'mg', 'outcome']"),
        ("patient,dose,y\n", "t = pd.read_csv('t.csv'); t.columns = t.columns.str.strip()"),
        ("", "t = pd.read_csv('t.csv', header=None, names=['who', 'mg', 'outcome'])"),
    ],
)
def test_a_table_is_inspected_under_the_scripts_own_names(project, header, reading):
    files = {"t.csv": header + VISITS, "s.py": f"{IMPORTS}{reading}\n{SHUFFLED.format(['mg'])}"}
    called = project(files, "s.py", "--format", "json")
    assert [each["code"] for each in findings(called) if each["severity"] != "note"] == ["LOO101"]


@pytest.mark.parametrize(
    ("entity", "is_input", "severity"),
    [("store", False, "warning"), ("store", True, "note"), ("patient", True, "warning")],
)
def test_an_entity_that_the_model_is_given_is_a_question_unless_it_is_a_person(project, entity, is_input, severity):
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\n{SHUFFLED.format(['dose', entity][: 1 + is_input])}"
    called = project({"t.csv": f"{entity},dose,outcome\n{VISITS}", "s.py": script}, "s.py", "--format", "json")
    assert [each["severity"] for each in findings(called) if each["code"] == "LOO101"] == [severity]


@pytest.mark.parametrize(("inputs", "severity"), [(["dose"], "note"), (["dose", "date"], "warning")])
def test_dates_are_a_question_unless_the_model_is_given_them(project, inputs, severity):
    days = (date(2020, 1, 1) + timedelta(row) for row in range(160))
    rows = "".join(f"{day},{row * 7 % 13},{row + row % 3}.5\n" for row, day in enumerate(days))
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\n{SHUFFLED.format(inputs)}"
    called = project({"t.csv": f"date,dose,outcome\n{rows}", "s.py": script}, "s.py", "--format", "json")
    assert [each["severity"] for each in findings(called) if each["code"] == "LOO102"] == [severity]


@pytest.mark.parametrize(
    "cleaning",
    ["if 'note' in t.columns:\n    t = t.drop(columns='note')", "t = t.drop(index=0)", "t = t.drop_duplicates()"],
)
def test_a_table_is_inspected_after_light_cleaning(project, cleaning):
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\n{cleaning}\n{SHUFFLED.format(['dose'])}"
    rows = VISITS.replace("\n", ",a\n")
    called = project({"t.csv": f"patient,dose,outcome,note\n{rows}", "s.py": script}, "s.py", "--format", "json")
    assert [each["code"] for each in findings(called) if each["severity"] != "note"] == ["LOO101"]


@pytest.mark.parametrize(
    ("split", "codes"),
    [
        ("a = t.sample(frac=0.8); b = t.drop(a.index)", ["LOO101"]),
        ("drawn = np.random.rand(len(t)) < 0.8; a, b = t[drawn], t[~drawn]", ["LOO101"]),
        ("t = t.sample(frac=1); a, b = t[:100], t[100:]", ["LOO101"]),
        ("a, b = t[:100], t[100:]", []),
        ("t = t.groupby('patient').head(1).sample(frac=1); a, b = t[:20], t[20:]", []),
        ("t = t.sample(frac=1); held = t.patient.isin([1, 2]); a, b = t[~held], t[held]", []),
    ],
)
def test_a_random_split_by_hand_is_held_to_its_table(project, split, codes):
    scoring = "print(SVR().fit(a[['dose']], a['outcome']).score(b[['dose']], b['outcome']))"
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\n{split}\n{scoring}\n"
    called = project({"t.csv": f"patient,dose,outcome\n{VISITS}", "s.py": script}, "s.py", "--format", "json")
    assert [each["code"] for each in findings(called) if each["severity"] != "note"] == codes


@pytest.mark.parametrize(
    ("jitter", "cleaning", "severities"), [(0, "", ["warning"]), (1e-4, "", ["note"]), (0, ".drop_duplicates()", [])]
)
def test_only_exact_copies_that_the_script_keeps_fail(project, jitter, cleaning, severities):
    draw = random.Random(0)
    rows = [[draw.gauss() for _ in range(5)] for _ in range(100)] * 2
    text = "".join(",".join(f"{cell + jitter * draw.gauss():.6f}" for cell in row) + "\n" for row in rows)
    script = f"{IMPORTS}t = pd.read_csv('t.csv'){cleaning}\n{SHUFFLED.format([*'abcd'])}"
    called = project({"t.csv": f"a,b,c,d,outcome\n{text}", "s.py": script}, "s.py", "--format", "json")
    assert [each["severity"] for each in findings(called) if each["code"] == "LOO103"] == severities


@pytest.mark.parametrize(
    ("copies", "added", "severities"), [(40, "", ["warning"]), (6, "", ["note"]), (40, "X['site'] = sites", [])]
)
def test_copies_fail_if_there_are_enough_among_the_scripts_inputs(project, copies, added, severities):
    draw = random.Random(0)
    rows = [",".join(f"{draw.gauss():.6f}" for _ in range(5)) + "\n" for _ in range(200)]
    scoring = "print(cross_val_score(SVR(), X, t['outcome'], cv=KFold(shuffle=True)).mean())"
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\nX = t[['a', 'b', 'c', 'd']]\n{added}\n{scoring}\n"
    files = {"t.csv": "a,b,c,d,outcome\n" + "".join(rows + rows[:copies]), "s.py": script}
    called = project(files, "s.py", "--format", "json")
    assert [each["severity"] for each in findings(called) if each["code"] == "LOO103"] == severities


@pytest.mark.parametrize(("cv", "severity"), [("KFold(shuffle=True)", "warning"), ("TimeSeriesSplit()", "note")])
def test_a_row_number_may_be_a_trend_in_a_backtest(project, cv, severity):
    rows = "".join(f"{row},{row * 7 % 13}.5\n" for row in range(80))
    script = f"{IMPORTS}t = pd.read_csv('t.csv')\nprint(cross_val_score(SVR(), t[['Index']], t['y'], cv={cv}))\n"
    called = project({"t.csv": f"Index,y\n{rows}", "s.py": script}, "s.py", "--format", "json")
    assert [each["severity"] for each in findings(called) if each["code"] == "LOO105"] == [severity]


def test_the_table_is_found_by_its_target_where_the_inputs_are_not_followed(project):
    scoring = "print(cross_val_score(SVR(), embed(t['dose']), t['outcome'], cv=KFold(shuffle=True)).mean())"
    script = f"{IMPORTS}from elsewhere import embed\nt = pd.read_csv('t.csv')\n{scoring}\n"
    called = project({"t.csv": f"patient,dose,outcome\n{VISITS}", "s.py": script}, "s.py", "--format", "json")
    assert [each["code"] for each in findings(called) if each["severity"] != "note"] == ["LOO101"]


def test_selectors_that_feed_one_evaluation_are_one_finding(project):
    script = IMPORTS + (
        "def score(inputs):\n    print(cross_val_score(SVC(), inputs, y).mean())\n"
        "score(SelectKBest(k=3).fit_transform(X, y))\nscore(SelectKBest(k=9).fit_transform(X, y))\n"
    )
    (finding,) = findings(project({"s.py": script}, "s.py", "--format", "json"))
    assert [each["location"]["line"] for each in finding["related"]] == [7, 8]


def test_a_format_in_python_2_is_no_magic(scan):
    assert scan("title('depth = %s' % 3)\nprint cross_val_score(SVC(), X, y).mean()\n").designs


@pytest.mark.parametrize(
    ("scoring", "codes"),
    [
        ("roc_auc_score(yb, risk)", ["LOO201"]),
        ("roc_auc_score(yb, risk, multi_class='ovr')", []),
        ("roc_curve(yb, risk[:, 1], pos_label=1)", []),
        ("roc_curve(yb == 'b', risk[:, 1])", []),
        ("roc_curve(label_binarize(yb, classes=list('abc'))[:, 1], risk[:, 1])", []),
    ],
)
def test_auc_with_three_classes(project, scoring, codes):
    draw = random.Random(0)
    rows = "".join(f"{draw.random()},{draw.choice('abc')}\n" for _ in range(200))
    script = (
        f"{IMPORTS}t = pd.read_csv('t.csv')\nX, y = t[['x']], t['y']\n{SPLIT.format(0.3)}"
        f"risk = SVC().fit(Xa, ya).predict_proba(Xb)\nprint({scoring})\n"
    )
    called = project({"t.csv": "x,y\n" + rows, "s.py": script}, "s.py", "--format", "json")
    assert [each["code"] for each in findings(called) if each["severity"] != "note"] == codes


def test_an_import_in_a_later_cell_serves_an_earlier_one(project):
    cells = ["a, b = Sampler().fit_resample(X, y)\nprint(validate(SVC(), a, b))"]
    cells += ["from imblearn.over_sampling import SMOTE as Sampler"]
    cells += ["from sklearn.model_selection import cross_val_score as validate"]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": text} for text in cells]})
    assert [each["code"] for each in findings(project({"s.ipynb": notebook}, "s.ipynb", "--format", "json"))] == [
        "LOO402"
    ]


def test_the_target_is_still_known_after_gaps_are_filled(project):
    rows = "".join(f"{row % 7},{row * row % 31},{row * row % 31 * 2}\n" for row in range(99))
    scoring = "print(cross_val_score(SVR(), t.drop(columns='outcome'), t['outcome']).mean())"
    script = f"{IMPORTS}t = pd.read_csv('t.csv').fillna(0)\n{scoring}\n"
    called = project({"t.csv": f"age,dose,outcome\n{rows}", "s.py": script}, "s.py", "--format", "json")
    assert "LOO106" in [each["code"] for each in findings(called)]


def test_a_script_may_leave_out_names_that_its_table_lacks(project):
    script = (
        f"{IMPORTS}t = pd.read_csv('visits.csv')\nused = [c for c in t.columns if c not in ('patient', 'y', 'notes')]\n"
        "print(cross_val_score(SVR(), t[used], t['y'], cv=KFold(shuffle=True)).mean())\n"
    )
    called = project({"study.py": script, "visits.csv": "patient,dose,y\n" + VISITS}, "study.py", "--format", "json")
    assert "LOO101" in [finding["code"] for finding in findings(called)]


@pytest.mark.parametrize(("dropped", "gives_it_away"), [("['y', 'twice']", False), ("['y']", True)])
def test_a_column_that_is_overwritten_and_dropped_is_no_input(project, dropped, gives_it_away):
    draw = random.Random(0).random
    rows = "".join(f"{draw():.4f},{2 * y:.4f},{y}\n" for y in (round(draw(), 4) for _ in range(60)))
    script = (
        f"{IMPORTS}t = pd.read_csv('t.csv')\nt['twice'] = t['twice'].fillna(0)\n"
        f"print(cross_val_score(SVR(), t.drop(columns={dropped}), t['y']).mean())\n"
    )
    called = project({"study.py": script, "t.csv": "dose,twice,y\n" + rows}, "study.py", "--format", "json")
    assert ("LOO106" in [finding["code"] for finding in findings(called)]) == gives_it_away
