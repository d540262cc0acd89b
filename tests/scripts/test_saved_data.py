"""Data that one script of a project saves and another loads."""

import pytest

IMPORTS = """import joblib, numpy as np, pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.svm import SVC
"""
SELECT = IMPORTS + "def prepare(X, y):\n    return SelectKBest().fit_transform(X, y)\n"


def codes_in(called):
    return [finding["code"] for report in called.json["reports"] for finding in report["findings"]]


def test_a_split_is_followed_through_the_files_that_another_script_saves(project):
    prepare = IMPORTS + (
        "rows = np.array([trace[s : s + 99] for s in range(0, 900, 9)])\n"
        "Xa, Xb, ya, yb = train_test_split(rows, y)\nnp.savez(folder / 'parts.npz', Xa=Xa, Xb=Xb, ya=ya, yb=yb)\n"
    )
    score = IMPORTS + "d = np.load('out/parts.npz')\nprint(SVC().fit(d['Xa'], d['ya']).score(d['Xb'], d['yb']))\n"
    called = project({"prepare.py": prepare, "score.py": score}, "score.py", "--format", "json")
    assert codes_in(called) == ["LOO104"]


@pytest.mark.parametrize(
    "files",
    [
        {"make.py": "path = folder / 'picked.npy'\nnp.save(path, prepare(X, y))"},
        {"make.py": "for start in ('pi', 'lo'):\n    path = f'{start}cked.npy'\n    np.save(path, prepare(X, y))"},
        {"make.py": "def keep(path):\n    np.save(path, prepare(X, y))\nkeep('picked.npy')"},
        {"make.py": "import settings\nnp.save(settings.PICKED, prepare(X, y))", "settings.py": "PICKED = 'picked.npy'"},
    ],
)
def test_saved_data_is_traced_through_a_variable_that_holds_its_name(project, files):
    files = files | {"make.py": f"{SELECT}X, y = np.load('X.npy'), np.load('y.npy')\n{files['make.py']}\n"}
    study = f"{IMPORTS}print(cross_val_score(SVC(), np.load('picked.npy'), np.load('y.npy')).mean())\n"
    called = project(files | {"study.py": study}, "study.py", "--format", "json")
    assert codes_in(called) == ["LOO402"]


def test_a_module_that_is_imported_may_also_have_saved_the_data(project):
    make = f"{SELECT}PATH = 'picked.npy'\nif __name__ == '__main__':\n    np.save(PATH, prepare(X, y))\n"
    study = f"{IMPORTS}import make\nprint(cross_val_score(SVC(), np.load(make.PATH), np.load('y.npy')).mean())\n"
    called = project({"make.py": make, "study.py": study}, "study.py", "--format", "json")
    assert codes_in(called) == ["LOO402"]


def test_saved_data_is_traced_to_a_far_folder(project):
    make = f"{SELECT}np.save('data/picked.npy', prepare(X, y))\n"
    study = f"{IMPORTS}print(cross_val_score(SVC(), np.load('data/picked.npy'), np.load('y.npy')).mean())\n"
    called = project({"src/steps/make.py": make, "studies/a/study.py": study}, "studies", "--format", "json")
    assert codes_in(called) == ["LOO402"]


@pytest.mark.parametrize(
    ("rows", "codes"),
    [("t", ["LOO406"]), ("train_test_split(t, random_state=1)[1]", []), ("pd.read_csv('new.csv')", [])],
)
def test_a_saved_model_has_seen_the_rows_of_its_own_script(project, rows, codes):
    start = f"{IMPORTS}t = pd.read_csv('t.csv')\n"
    train = f"{start}a, b = train_test_split(t, random_state=1)\njoblib.dump(SVC().fit(a[['x']], a.y), 'model.pkl')\n"
    score = f"{start}r = {rows}\nprint(joblib.load('model.pkl').score(r[['x']], r.y))\n"
    called = project({"train.py": train, "score.py": score}, "score.py", "--format", "json")
    assert codes_in(called) == codes


@pytest.mark.parametrize(
    ("ranked", "scored", "codes"),
    [
        ("pd.read_csv('../data/t.csv')", "pd.read_csv('data/t.csv')", ["LOO402"]),
        ("pd.read_csv(f'{name}_t.csv', header=None)", "pd.read_csv(f'{name}_t.csv', header=None)", []),
        ("pd.read_csv('data/t.csv', header=None)", "pd.read_csv('/home/lab/data/t.csv', header=None)", ["LOO402"]),
        ("pd.read_csv('pilot/clean/t.csv')", "pd.read_csv('trial/clean/t.csv')", []),
        ("pd.read_csv('t.csv')", "pd.read_csv('external/t.csv')", []),
        ("pd.read_csv('pilot/t.csv')", "pd.read_csv('trial/t.csv')", []),
        ("pd.read_excel('t.xlsx', sheet_name='pilot')", "pd.read_excel('t.xlsx', sheet_name='trial')", []),
        ("pd.read_csv('pilot.csv')", "pd.read_csv('trial.csv')", []),
    ],
)
def test_saved_columns_leak_if_they_were_picked_on_the_same_file(project, ranked, scored, codes):
    pick = f"{IMPORTS}t = {ranked}\njoblib.dump(t.corr()['y'].nlargest(9).index, 'columns.pkl')\n"
    study = f"{IMPORTS}t = {scored}\nprint(cross_val_score(SVC(), t[joblib.load('columns.pkl')], t.y).mean())\n"
    assert codes_in(project({"pick.py": pick, "study.py": study}, "study.py", "--format", "json")) == codes


@pytest.mark.parametrize(("folder", "codes"), [("raw", []), ("clean", ["LOO402"]), ("downloads", ["LOO402"])])
def test_an_original_is_not_the_file_that_is_saved_under_its_name(project, folder, codes):
    make = f"{SELECT}np.save('clean/rows.npy', prepare(np.load('raw/rows.npy'), y))\n"
    study = f"{IMPORTS}print(cross_val_score(SVC(), np.load('{folder}/rows.npy'), y).mean())\n"
    assert codes_in(project({"make.py": make, "study.py": study}, "study.py", "--format", "json")) == codes


def test_a_script_that_only_passes_a_split_on_is_no_evaluation(project):
    make = f"{SELECT}a, b, c, d = train_test_split(prepare(X, y), y)\nnp.save('test_rows.npy', b)\n"
    scale = f"{IMPORTS}np.save('scaled_test.npy', np.load('test_rows.npy') / 255)\n"
    called = project({"make.py": make, "scale.py": scale}, "scale.py", "--format", "json")
    assert codes_in(called) == []


def test_the_writer_is_found_among_scripts_that_save_similar_names(project):
    files = {f"part{step}.py": f"{IMPORTS}np.save('compounds_{step}.npy', X)\n" for step in range(3)}
    files["part3.py"] = f"{SELECT}np.save('compounds_3.npy', prepare(X, y))\n"
    files["study.py"] = f"{IMPORTS}print(cross_val_score(SVC(), np.load('compounds_3.npy'), y).mean())\n"
    assert codes_in(project(files, "study.py", "--format", "json")) == ["LOO402"]


def test_a_writers_working_folder_is_its_own(project):
    make = f"{IMPORTS}import os\nos.chdir('/content/drive')\njoblib.dump(['a', 'b'], 'columns.pkl')\n"
    study = IMPORTS + (
        "model = SVC().fit(np.load('X.npy'), np.load('y.npy'))\nprint(joblib.load('columns.pkl'))\n"
        "print(model.score(np.load('X.npy'), np.load('y.npy')))\n"
    )
    assert codes_in(project({"make.py": make, "study.py": study}, "study.py", "--format", "json")) == ["LOO406"]
