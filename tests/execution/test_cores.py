"""With `jobs="auto"` a run takes the cores that pay and that memory allows, and its results stay the same."""

import os
import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.ensemble import RandomForestRegressor

from loo_advisor.cli.main import main
from loo_advisor.evaluate.fitting.execution import Execution, cores
from loo_advisor.evaluate.fitting.execution.cores import Load, workers_for
from loo_advisor.evaluate.fitting.sharing import ensembles
from tests.execution.jobs import results


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores, "free_bytes", lambda: 8e9)


def seen(job, load, meanwhile=None):
    with Execution(jobs="auto") as execution, execution.expecting(lambda: load, meanwhile):
        found = results(lambda _: {"seen": np.array(job())}, execution, range(4))
    return {arrays["seen"][1] for arrays in found.values()}


@pytest.mark.parametrize(
    ("load", "folds", "workers"),
    [(Load(3, 1e6), 10, 2), (Load(0.1, 1e6), 10, 1), (Load(60, 1e6), 1, 1), (Load(3, 3e9), 10, 1)],
)
def test_workers_must_pay_and_fit_in_memory(load, folds, workers):
    assert workers_for(load, folds) == workers


def test_long_folds_go_to_workers_while_the_final_fit_runs_here():
    here = []
    assert seen(os.getpid, Load(0.01, 0), lambda: here.append(1)) == {os.getpid()}
    assert os.getpid() not in seen(os.getpid, Load(10, 0), lambda: here.append(2))
    assert here == [2]


def test_a_model_that_cannot_travel_runs_here():
    lock = threading.Lock()
    assert seen(lambda: os.getpid() + lock.locked(), Load(10, 0)) == {os.getpid()}


def test_a_long_fit_that_threads_can_share_stays_here():
    load = Load(10, 0, splits_into_threads=True)
    assert seen(lambda: os.getpid() * joblib.effective_n_jobs(None), load) == {2 * os.getpid()}


def test_the_command_line_grows_a_forest_in_threads_with_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "THREADED_FIT_SECONDS", 0)
    monkeypatch.setattr(ensembles, "FEW_CELLS", 0)
    threads, fit = [], RandomForestRegressor.fit

    def counted_fit(self, X, y):
        threads.append(joblib.effective_n_jobs(self.n_jobs))
        return fit(self, X, y)

    monkeypatch.setattr(RandomForestRegressor, "fit", counted_fit)
    pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("aby")).to_csv(
        tmp_path / "t.csv", index=False
    )
    command = ["run", str(tmp_path / "t.csv"), "--target", "y", "--model", "forest", "--cv", "kfold:2", "--verbose"]
    for name, options in {"default.csv": [], "one.csv": ["--jobs", "1"]}.items():
        CliRunner().invoke(
            main, [*command, "--param", "n_estimators=20", "--predictions", str(tmp_path / name), *options]
        )
    assert (threads[:3], set(threads[3:])) == ([2, 2, 2], {1})
    assert (tmp_path / "default.csv").read_text() == (tmp_path / "one.csv").read_text()
