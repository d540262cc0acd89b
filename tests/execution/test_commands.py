"""Long runs as a user starts them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from loo_advisor.cli.main import main
from tests.execution.jobs import wait_for

MODEL = """
    import os, pathlib, time, warnings
    from sklearn.tree import ExtraTreeRegressor

    class Model(ExtraTreeRegressor):
        def fit(self, X, y):
            warnings.warn("shallow")
            print("fitting")
            with open(os.environ["FITS"], "a+") as log:
                log.write(".")
                if log.tell() == int(os.environ.get("STALL_AT", 0)):
                    log.flush()
                    time.sleep(600)
            return super().fit(X, y + 0)
"""
ROWS = 20


@pytest.fixture
def command(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FITS", str(tmp_path / "fits"))
    pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), columns=list("aby")).to_csv("table.csv", index=False)
    write("mine.py", MODEL)
    return ["run", "table.csv", "--target", "y", "--model", "mine.py:Model", "--cv", "loo", "--format", "json"]


def scores_and_fits(command, *options):
    with Path(os.environ["FITS"]).open("w+") as log:
        result = CliRunner().invoke(main, [*command, *options])
        assert result.exit_code == 0, result.output
        assert f"UserWarning in {ROWS} folds: shallow" in result.stdout
        return json.loads(result.stdout)["scores"], len(log.read())


def test_a_killed_run_resumes_but_only_as_the_same_run(command, write, tmp_path):
    resuming, log = [*command, "--resume", "folds"], tmp_path / "fits"
    program = [sys.executable, "-c", "from loo_advisor.cli.main import main; main()", *resuming]
    with subprocess.Popen(program, env={**os.environ, "STALL_AT": "9"}, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: log.exists() and log.stat().st_size == 9)
        finally:
            process.kill()
    scores, all_fits = scores_and_fits(command)
    outside_folds = all_fits - ROWS
    assert scores_and_fits(resuming) == (scores, all_fits - (8 - outside_folds))
    assert scores_and_fits(resuming) == (scores, outside_folds)

    assert scores_and_fits(resuming, "--param", "max_depth=1")[1] == all_fits
    write("mine.py", MODEL.replace("y + 0", "y + 1"))
    assert scores_and_fits(resuming)[1] == all_fits
    pd.read_csv("table.csv").assign(a=lambda table: table["a"] * 2).to_csv("table.csv", index=False)
    assert scores_and_fits(resuming)[1] == all_fits
