import logging
import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.fitting.execution import cluster as cluster_module
from tests.execution.jobs import ROWS, LeaveOut, run, started, wait_for


def local_cluster(workers, threads=1):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as two_workers:
        yield two_workers


class CountsItsTravels:
    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        vars(self).update(state)
        time.sleep(0.1)  # as a large table would take
        with self.log.open("a") as file:
            print(os.getpid(), file=file)

    def __call__(self, fold):
        return {"process": np.array(os.getpid())}


def test_each_worker_gets_folds_and_receives_the_data_once(cluster, tmp_path):
    log = tmp_path / "arrivals"
    plugins = set(cluster.scheduler.worker_plugins)
    found = run(CountsItsTravels(log), range(500), scheduler=cluster.scheduler_address)
    workers = {arrays["process"][1] for arrays in found.values()}
    assert len(workers) == 2
    assert sorted(map(int, log.read_text().split())) == sorted(workers)
    wait_for(
        lambda: not cluster.scheduler.tasks and set(cluster.scheduler.worker_plugins) == plugins
    )  # nothing is left behind


def test_threads_of_one_worker_share_the_data(tmp_path):
    log = tmp_path / "arrivals"
    with local_cluster(1, threads=4) as threaded:
        run(CountsItsTravels(log), range(8), scheduler=threaded.scheduler_address)
    assert len(log.read_text().split()) == 1


def test_a_nested_run_of_the_users_own_class_is_the_same_everywhere(cluster, write):
    path = write("mine.py", "from sklearn.tree import ExtraTreeClassifier\nclass Model(ExtraTreeClassifier): pass")
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=40), "y": random.choice(["ill", "well"], 40)})
    plan = {"model": f"{path}:Model", "params": {"max_depth": [1, 3]}, "cv": "stratified-kfold:4"}
    serial = loo_advisor.run(table, "y", **plan)
    for place in ({"jobs": 2}, {"scheduler": cluster.scheduler_address}):
        pd.testing.assert_frame_equal(loo_advisor.run(table, "y", **plan, **place).predictions, serial.predictions)


def test_a_failure_names_the_fold(cluster):
    with pytest.raises(AdvisorError, match=r"Fold 3 .* ZeroDivisionError"):
        run(lambda fold: {"x": np.array(1 / (fold - 3))}, scheduler=cluster.scheduler_address)


def test_killing_a_worker_gives_the_serial_result(cluster, tmp_path):
    def stalled():
        return [(fold, process) for fold, process in started(tmp_path) if fold >= ROWS // 2]

    with ThreadPoolExecutor(1) as background:
        job = LeaveOut(tmp_path, stall_from=ROWS // 2)
        running = background.submit(run, job, scheduler=cluster.scheduler_address)
        try:
            wait_for(stalled)
            lost_fold, victim = stalled()[0]
            os.kill(victim, signal.SIGKILL)
        finally:
            (tmp_path / "go").touch()
        assert running.result() == run(LeaveOut())
    assert [fold for fold, _ in started(tmp_path)].count(lost_fold) >= 2


def test_a_cluster_without_workers_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster_module, "WORKERLESS_SECONDS", 0.1)
    with local_cluster(0) as empty, pytest.raises(AdvisorError, match="dask worker tcp://127"):
        run(LeaveOut(), scheduler=empty.scheduler_address)


def test_losing_the_scheduler_is_an_error():
    with ThreadPoolExecutor(1) as background:
        with local_cluster(0) as doomed:
            running = background.submit(run, LeaveOut(), scheduler=doomed.scheduler_address)
            wait_for(lambda: doomed.scheduler.tasks)
        with pytest.raises(AdvisorError, match="scheduler was lost"):
            running.result()


def test_no_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(AdvisorError, match="Cannot reach a Dask scheduler"):
            run(LeaveOut(), scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_a_missing_extra_is_named(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, cluster_module.__name__)
    with pytest.raises(AdvisorError, match=r"loo-advisor\[dask\]"):
        run(LeaveOut(), scheduler=cluster.scheduler_address)
