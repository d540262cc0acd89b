"""Every family against real refits."""

import pytest

from loo_advisor.evaluate.fitting.shortcuts import attempt, estimated_seconds
from tests.shortcuts import awkward
from tests.shortcuts.cases import CASES
from tests.shortcuts.refits import DIRECT, ITERATIVE, methods_of, worst_error

AWKWARD_TABLES = 6
CHECKED_FOLDS = 6
"""For each table: those that test the most extreme rows."""

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("case", CASES, ids=str)
def test_runs_and_matches_refits_on_a_plain_table(case):
    for seed in range(len(case.schemes)):
        estimator, converged, X, y, folds = case.draw(seed, awkward.plain)
        assert 0 < estimated_seconds(estimator, X, y, folds) < 1
        answer = attempt(estimator, X, y, folds, methods_of(estimator))
        assert answer.outputs, answer.reason
        assert len(answer.unsettled) < len(folds) * (0.2 if case.front in ("bare", "scaled") else 0.9)
        error = worst_error(answer, converged or estimator, X, y, folds, most=CHECKED_FOLDS // 2)
        assert error <= (ITERATIVE if converged else DIRECT)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("case", CASES, ids=str)
def test_matches_refits_or_steps_aside_on_awkward_tables(case):
    answered = 0
    first = 10 * CASES.index(case)
    for seed in range(first, first + AWKWARD_TABLES):
        estimator, converged, X, y, folds = case.draw(seed)
        answer = attempt(estimator, X, y, folds, methods_of(estimator))
        if answer.outputs:
            answered += 1
            error = worst_error(answer, converged or estimator, X, y, folds, most=CHECKED_FOLDS)
            assert error <= (ITERATIVE if converged else DIRECT), seed
    assert answered >= 2
