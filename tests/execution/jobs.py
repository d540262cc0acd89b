"""Jobs that worker processes can import, and a run of them that a test can kill: python -m tests.execution.jobs."""

import os
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.tree import ExtraTreeClassifier

from loo_advisor.evaluate.fitting.execution import Execution, run_folds
from loo_advisor.evaluate.fitting.refit import checked, refit

ROOT = Path(__file__).parents[2]
ROWS = 24
CLASSES = np.array(["ill", "très\nwell"], dtype=object)


@dataclass
class LeaveOut:
    """Leave-one-out with an unseeded model. From `stall_from` on, folds wait until the file `go` exists."""

    folder: Path | None = None
    stall_from: int = ROWS

    def __call__(self, fold):
        if self.folder:
            (self.folder / f"started-{fold}-{os.getpid()}").touch()
            if fold >= self.stall_from:
                wait_for((self.folder / "go").exists)
        random = np.random.default_rng(0)
        X, y = random.normal(size=(ROWS, 3)), random.choice(CLASSES, ROWS)
        train, test = np.delete(np.arange(ROWS), fold), np.array([fold])
        answers = refit(ExtraTreeClassifier(max_depth=2), X, y, train, test, ["predict", "predict_proba"], {})
        return checked(answers, len(test), CLASSES)


def started(folder):
    """The fold and process of every fit that has begun."""
    return [tuple(map(int, path.name.split("-")[1:])) for path in folder.glob("started-*")]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def results(job, execution, folds=range(ROWS), identity="same"):
    """In a form that compares exactly."""
    found = list(run_folds(job, folds, execution, label="test score", identity=lambda: identity))
    assert sorted(fold for fold, _ in found) == sorted(folds)
    return {fold: {name: (a.dtype, a.tolist()) for name, a in arrays.items()} for fold, arrays in found}


def run(job, folds=range(ROWS), identity="same", **settings):
    with Execution(**settings) as execution:
        return results(job, execution, folds, identity)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it as ignored
    folder = Path(sys.argv[1])
    try:
        run(LeaveOut(folder, stall_from=ROWS // 2), jobs=int(sys.argv[2]), resume=folder / "folds")
    except KeyboardInterrupt:
        sys.exit(130)
