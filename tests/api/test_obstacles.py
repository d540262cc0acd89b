"""LOO205 on live objects, against what scikit-learn really does with the same plan."""

import numpy as np
import pytest
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import loo_advisor

ROWS = 60
X = np.random.default_rng(0).normal(size=(ROWS, 3))
AMOUNTS = X[:, 0] + np.random.default_rng(1).normal(size=ROWS)
CLASSES = (np.median(AMOUNTS) < AMOUNTS).astype(int)


def ridge_search(cv):
    return GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=cv, error_score="raise")


@pytest.mark.parametrize(
    ("model", "y", "cv", "raises"),
    [
        (SVC(), CLASSES, ROWS, True),
        (SVC(), CLASSES, 10, False),
        (Ridge(), AMOUNTS, ROWS // 2, False),
        (make_pipeline(StandardScaler(), ridge_search(StratifiedKFold())), AMOUNTS, 3, True),
        (ridge_search(3), AMOUNTS, 3, False),
        (GridSearchCV(SVC(), {"C": [1, 2]}, cv=ROWS), CLASSES, 3, True),
        (ridge_search(list(KFold(3).split(X))), AMOUNTS, 3, True),
        (ridge_search(list(KFold(3).split(X[:40]))), AMOUNTS, 3, False),
        (StackingRegressor([("ridge", Ridge())], cv=TimeSeriesSplit()), AMOUNTS, 3, True),
        (ridge_search(TimeSeriesSplit(3)), AMOUNTS, 3, False),
    ],
)
def test_a_plan_is_flagged_just_where_scikit_learn_raises(model, y, cv, raises):
    if raises:
        with pytest.raises((ValueError, IndexError)):
            cross_val_score(model, X, y, cv=cv, error_score="raise")
    else:
        assert np.isfinite(cross_val_score(model, X, y, cv=cv, error_score="raise")).all()
    codes = [finding.code for finding in loo_advisor.check(X, y, model=model, cv=cv).findings]
    assert ("LOO205" in codes) == raises


def test_a_run_that_draws_the_folds_itself_avoids_the_fault():
    outcome = loo_advisor.run(X, CLASSES, model=SVC(), cv=ROWS, metric="accuracy").outcome
    assert "LOO205" in [finding.code for finding in outcome.settled]
