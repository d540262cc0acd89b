import csv
import json
import pickle
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import loo_advisor
from tests.tables_for_tests import grouped, independent, panel

MODEL_FILE = """
from pathlib import Path
from sklearn.linear_model import Ridge

Path(__file__).with_name("loaded").touch()
print("loading")

class Chatty(Ridge):
    def fit(self, X, y):
        print("fitting")
        return super().fit(X[["age"]], y)

    def predict(self, X):
        return super().predict(X[["age"]])

model = Chatty()
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch, examples):
    shutil.copy(examples / "visits.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_five_points(cli, examples):
    arguments = ["run", examples / "five_points.csv", "--target", "y", "--model", "linear", "--metric", "mse"]
    called = cli(*arguments, "--format", "json", "--predictions", "held_out.csv")
    [score] = called.json["scores"]
    assert (called.exit_code, called.json["scheme"]["scheme"], score["interval"]) == (0, "loo", None)
    assert (score["value"], score["training"]) == pytest.approx((4.2869898, 1.12))
    assert list(pd.read_csv("held_out.csv").predicted) == pytest.approx([-1, 1.7142857, 3.75, 5.4285714, 4.5])
    assert called.codes == {"LOO501", "LOO502"}
    assert "4.29" in cli(*arguments).stdout


def test_bare_counts(cli):
    called = cli("check", "--n-rows", 1000, "--candidates", 10, "--metric", "mse", "--format", "json")
    assert (called.exit_code, called.codes, called.reports[0]["plan"]["fits"]) == (1, {"LOO301", "LOO401"}, 10_000)


def test_the_command_and_the_api_give_one_report(cli):
    [report] = cli("check", "visits.csv", "--target", "severity", "--format", "json").reports
    assert report == loo_advisor.check("visits.csv", "severity").to_dict()
    assert report["dataset"]["groups"][0].items() >= {"column": "patient", "count": 24, "origin": "inferred"}.items()


@pytest.mark.parametrize(
    ("arguments", "exit_code"),
    [
        ("check visits.csv --target severity", 1),
        ("check visits.csv --target severity --cv logo", 0),
        ("check visits.csv --target severity --fail-on error", 0),
        ("check visits.csv --target severity --ignore LOO1", 0),
        ("check visits.csv --target severity --select undefined-metric", 0),
        ("check visits.csv --target severity --select LOO2 --extend-select LOO101", 1),
        ("check --n-rows 10 --fail-on note", 1),
        ("run visits.csv --target severity --cv loo", 0),
        ("run visits.csv --target severity --cv loo --force", 1),
    ],
)
def test_exit_codes(cli, arguments, exit_code):
    assert cli(*arguments.split()).exit_code == exit_code


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check absent.csv", "absent.csv"),
        ("check visits.csv --target severty", "Did you mean 'severity'"),
        ("check visits.csv --ignore LOO999", "LOO999"),
        ("check visits.csv --cv kfold:one", "whole number"),
        ("check visits.csv --budget soon", "length of time"),
        ("check visits.csv --n-rows 5", "without a table"),
        ("check --n-rows 5 --class-counts 2,2", "adds up to 4"),
        ("check", "Nothing to check"),
        ("run visits.csv", "--target"),
        ("run visits.csv --target severity --predictions visits.csv", "overwritten"),
        ("run visits.csv --target severity --predictions no/folder.csv", "cannot be written"),
        ("run visits.csv --target severity --predictions out --save-model out", "another output"),
        ("explain LOO11", "Did you mean"),
    ],
)
def test_bad_input_is_exit_2_with_one_message(cli, arguments, cause):
    called = cli(*arguments.split())
    assert (called.exit_code, called.stdout) == (2, "")
    [message] = called.stderr.splitlines()
    assert cause in message


def test_one_unreadable_input_does_not_stop_the_others(cli):
    called = cli("check", "absent.csv", "visits.csv", "--target", "severity", "--format", "json")
    assert (called.exit_code, called.codes) == (2, {"LOO101"})


def test_standard_input(cli, examples):
    called = cli("run", "-", "--target", "severity", "--format", "json", stdin=(examples / "visits.csv").read_bytes())
    assert called.json["scheme"]["scheme"] == "logo"


def test_check_runs_no_user_code_unless_asked(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MODEL_FILE)
    arguments = ["check", "visits.csv", "--target", "severity", "--model", "mine.py:model", "--format", "json"]
    assert cli(*arguments).reports[0]["plan"]["seconds"] is None
    assert not (tmp_path / "loaded").exists()
    assert cli(*arguments, "--measure").reports[0]["plan"]["seconds"] > 0
    assert (tmp_path / "loaded").exists()


def test_standard_output_holds_only_the_report(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MODEL_FILE)
    called = cli("run", "visits.csv", "--target", "severity", "--model", "mine.py:model", "--format", "json")
    assert called.json["engine"] == "refit"
    assert "fitting" in called.stderr


@pytest.mark.parametrize("frame", [independent(200), grouped(classes=2), panel()], ids=["rows", "groups", "panel"])
def test_the_printed_command_repeats_the_run(cli, frame):
    frame.to_csv("my table.csv", index=False)
    first = cli("run", "my table.csv", "--target", "y", "--seed", 3, "--model", "knn", "--format", "json").json
    again = cli(*shlex.split(first["command"])[1:], "--format", "json").json
    assert again["chosen"] == "as planned"
    assert [score["value"] for score in again["scores"]] == [score["value"] for score in first["scores"]]


def test_the_saved_model_predicts_without_this_package(cli, tmp_path):
    cli("run", "visits.csv", "--target", "severity", "--param", "alpha=1,10", "--save-model", "model.pkl")
    saved = (tmp_path / "model.pkl").read_bytes()
    expected = loo_advisor.run("visits.csv", "severity", param="alpha=1,10").final_model
    visits = pd.read_csv("visits.csv")
    assert b"loo_advisor" not in saved
    np.testing.assert_allclose(pickle.loads(saved).predict(visits), expected.predict(visits))


def test_users_text_stays_text(cli):
    frame = grouped(classes=2).rename(columns={"patient": "=id\x1b[2J"}).assign(y=lambda f: f.y.map({0: "-", 1: "@x"}))
    frame["=id\x1b[2J"] = "=1+" + frame["=id\x1b[2J"]
    frame.to_parquet("odd.parquet")
    called = cli("run", "odd.parquet", "--target", "y", "--group", "=id\x1b[2J", "--predictions", "out.csv")
    assert "\x1b" not in called.stdout + called.stderr
    with open("out.csv", newline="") as file:  # noqa: PTH123
        cells = {cell for line in csv.reader(file) for cell in line}
    assert {"'=id\x1b[2J", "'=1+p000", "'@x", "-"} <= cells


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (grouped(40), {"group": "patient"}),
        (independent(47, classes=2), {}),
        (panel(), {"time": "week", "gap": 2}),
        (panel(), {"time": "week", "group": "store", "unseen": "group-future"}),
    ],
    ids=["partition", "trimmed", "rolling", "group-rolling"],
)
def test_split_files_read_as_their_instructions_say(cli, frame, options):
    frame.loc[3, "y"] = None
    frame.to_csv("table.csv", index=False)
    cli("split", "table.csv", "--target", "y", "-o", "folds.csv", *(f"--{key}={each}" for key, each in options.items()))
    rebuilt = []
    for _, folds in pd.read_csv("folds.csv", dtype={"skipped_in": str}).groupby("repeat"):
        group_fold = folds.get("group_fold", folds.repeat)
        for (k, g), test in folds[folds.fold >= 0].groupby([folds.fold, group_fold]):
            train = folds.train_from.between(0, k) if "train_from" in folds else folds.fold != k
            if "group_fold" in folds:
                train &= group_fold != g
            if "skipped_in" in folds:
                train &= np.array([str(k) not in str(listed).split() for listed in folds.skipped_in])
            rebuilt.append((list(folds.row[train]), list(test.row)))
    splitter = loo_advisor.check("table.csv", "y", **options).splitter
    assert rebuilt == [(list(train), list(test)) for train, test in splitter.split(frame)]


def test_split_does_not_write_a_plan_that_leaks(cli):
    called = cli("split", "visits.csv", "--target", "severity", "--cv", "kfold:3", "-o", "folds.csv")
    assert "leaks" in called.stdout
    assert pd.read_csv("folds.csv").groupby(pd.read_csv("visits.csv").patient).fold.nunique().max() == 1


@pytest.mark.parametrize("command", ["", "check", "run", "split", "profile", "init", "rules", "explain"])
def test_help_has_examples(cli, command):
    assert "Example" in cli(*command.split(), "--help").stdout


def test_rules_and_explain(cli):
    assert "repeated-groups" in cli("rules").stdout
    assert cli("explain", "repeated-groups").stdout == cli("explain", "loo101").stdout != ""


def loaded_by(*arguments):
    program = (
        "import json, sys; from loo_advisor.cli.main import main\n"
        "main(sys.argv[1:], standalone_mode=False); print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True)
    return {"numpy", "pandas", "scipy", "sklearn"} & set(json.loads(done.stdout.splitlines()[-1]))


def test_each_input_loads_only_what_it_needs(cli, tmp_path):
    cli("profile", "visits.csv", "--target", "severity")
    (tmp_path / "train.py").write_text(
        "import pandas as pd\nfrom sklearn.model_selection import cross_val_score\n"
        "visits = pd.read_csv('visits.csv')\ncross_val_score(model, visits[['age']], visits['severity'])\n"
    )
    assert loaded_by("check", "visits.profile.json", "train.py") == set()
    assert loaded_by("check", "visits.csv", "--target", "severity", "--metric", "r2") == {"numpy", "pandas"}
    assert "sklearn" not in loaded_by("score", "visits.csv", "--target", "severity", "--predicted", "tremor")


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [sys.executable, "-m", "loo_advisor", "rules"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_is_clean_and_leaves_no_output(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MODEL_FILE.replace('print("fitting")', "raise KeyboardInterrupt"))
    called = cli("run", "visits.csv", "--target", "severity", "--model", "mine.py:model", "--predictions", "out.csv")
    assert (called.exit_code, called.stderr.splitlines()[-1]) == (130, "Interrupted.")
    assert not (tmp_path / "out.csv").exists()


def test_a_redirected_input_is_not_overwritten(tmp_path):
    before = (tmp_path / "visits.csv").read_bytes()
    with (tmp_path / "visits.csv").open("rb") as table:
        command = [sys.executable, "-m", "loo_advisor", "split", "-", "--target", "severity", "-o", "visits.csv"]
        assert subprocess.run(command, stdin=table, capture_output=True).returncode == 2
    assert (tmp_path / "visits.csv").read_bytes() == before


@pytest.mark.parametrize("command", ["check", "run", "compare", "score", "split"])
def test_help_opens_with_the_common_options_and_sorts_the_rest(cli, command):
    text = cli(command, "--help").stdout
    assert text.partition("Common:")[2].split()[0] == "--target"
    assert set(re.findall(r"^  (?:-\w, )?--([\w-]+)", text.partition("Other:")[2], re.MULTILINE)) <= {
        "design",
        "config",
        "help",
    }


def test_a_name_cannot_give_a_ci_runner_a_command(cli, tmp_path):
    grouped().rename(columns={"patient": "::error::x", "a": "##[error]a"}).to_csv(tmp_path / "t.csv", index=False)
    called = cli("run", tmp_path / "t.csv", "--target", "y", "--group", "::error::x", "--verbose")
    assert "error]a" in called.stdout
    assert not re.search(r"^\s*::|##\[", called.stdout + called.stderr, re.MULTILINE)


def test_split_blames_the_option_that_was_given(cli):
    called = cli("split", "visits.csv", "--target", "severity", "--test", "visits.csv", "--cv", "loo", "-o", "f.csv")
    assert "--test is a split already" in called.stderr
