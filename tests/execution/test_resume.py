import os
import shutil
import signal
import subprocess
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from loo_advisor.cli.main import main
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.fitting.execution import Execution
from loo_advisor.evaluate.fitting.execution.journal import Journal
from tests.execution.jobs import ROOT, ROWS, LeaveOut, results, run, started, wait_for


def resumed_folds(folder, **settings):
    with Execution(resume=folder, seed=settings.pop("seed", 0)) as execution:
        results(LeaveOut(), execution, range(3), **settings)
    return execution.resumed


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize(("jobs", "ending"), [(1, "kill"), (2, "kill"), (2, "ctrl-c")])
def test_a_stopped_run_continues_to_the_uninterrupted_result(tmp_path, jobs, ending):
    def kept():
        return sum(path.read_bytes().count(b"\n") for path in tmp_path.glob("folds/*"))

    command = [sys.executable, "-m", "tests.execution.jobs", str(tmp_path), str(jobs)]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_for(lambda: kept() >= 2 and len({pid for fold, pid in started(tmp_path) if fold >= ROWS // 2}) == jobs)
            if ending == "kill":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGINT)
            _, errors = process.communicate(timeout=60)  # returns only once the workers have gone too
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if ending == "ctrl-c":
        assert (process.returncode, errors) == (130, b"")

    finished, again = kept(), tmp_path / "again"
    again.mkdir()
    assert run(LeaveOut(again), resume=tmp_path / "folds") == run(LeaveOut())
    assert 0 < len(started(again)) == ROWS - finished < ROWS


def test_a_write_torn_at_any_byte_loses_only_its_own_fold(tmp_path):
    def job(fold):
        return {"x": np.array([fold])}

    expected = run(job, range(2), resume=tmp_path)
    [path] = tmp_path.iterdir()
    whole = path.read_bytes()
    first_ends = whole.rindex(b"\n")
    for length in (0, 5, whole.index(b"\n"), first_ends - 1, first_ends, first_ends + 4, len(whole) - 1):
        path.write_bytes(whole[:length])
        for reusable in (int(length >= first_ends), 2):
            with Execution(resume=tmp_path) as execution:
                assert results(job, execution, range(2)) == expected
            assert execution.resumed == reusable


def test_a_damaged_fold_is_run_again(tmp_path):
    expected = run(LeaveOut(), resume=tmp_path)
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes().replace(b'"ill"', b'"ilk"', 1))
    with Execution(resume=tmp_path) as execution:
        assert results(LeaveOut(), execution) == expected
    assert execution.resumed == ROWS - 1


def test_folds_are_reused_only_for_the_same_identity_and_seed(tmp_path):
    assert resumed_folds(tmp_path) == 0
    assert resumed_folds(tmp_path, identity="other") == 0
    assert resumed_folds(tmp_path, seed=1) == 0
    assert resumed_folds(tmp_path) == 3


def test_arrays_and_warnings_come_back_as_they_were(tmp_path):
    def job(fold):
        warnings.warn("slow", stacklevel=1)
        arrays = [[0.1, np.inf], [[1, 2], [3, 4]], [True], ["é"], np.float32(1.5), np.zeros((0, 2))]
        mixed = np.array(["1", 1, np.int64(2), True], dtype=object)
        return {str(place): np.asarray(array, order="F") for place, array in enumerate([*arrays, mixed])}

    expected = run(job, [0], resume=tmp_path)
    with Execution(resume=tmp_path) as execution:
        assert results(None, execution, [0]) == expected
    assert list(map(str, execution.warnings)) == ["UserWarning in 1 fold: slow"]


def test_other_files_are_never_touched(tmp_path):
    notes = tmp_path / "notes.folds"
    notes.write_text("mine")
    resumed_folds(tmp_path)
    [record] = set(tmp_path.iterdir()) - {notes}
    record.write_text("mine too")
    with pytest.raises(AdvisorError, match="no record of these folds"):
        resumed_folds(tmp_path)
    with pytest.raises(AdvisorError, match="it is a file"):
        resumed_folds(notes)
    assert (notes.read_text(), record.read_text()) == ("mine", "mine too")


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_folder_of_an_earlier_release_opens_whole_and_is_left_alone(tmp_path, release):
    """`released/` holds what each version wrote for this very command."""
    released = Path(__file__).with_name("released")
    folder = shutil.copytree(released / release, tmp_path / "folds")
    [record] = folder.glob("*.folds")
    written = record.read_bytes()
    kept = {result.fold: result.arrays["predict"] for result in Journal(folder, record.name.split(".")[0]).finished()}

    command = ["run", str(released / "table.csv"), "--target", "y", "--model", "svm", "--cv", "kfold:3"]
    first, second = (
        CliRunner().invoke(main, [*command, "--resume", str(folder), "--predictions", str(tmp_path / "held_out.csv")])
        for _ in range(2)
    )
    assert "of other data, settings or versions" in first.output
    assert "3 folds came from" in second.output
    assert record.read_bytes() == written
    assert len(kept) == 3
    for fold, rows in pd.read_csv(tmp_path / "held_out.csv").groupby("split"):
        assert rows["predicted"].to_numpy() == pytest.approx(kept[fold], abs=0.01)
