"""Other packages' fastest routes to the same held-out predictions."""

from contextlib import redirect_stdout

import numpy as np
from cvmatrix.cvmatrix import CVMatrix
from cvmatrix.partitioner import Partitioner
from ikpls.fast_cross_validation.numpy import PLS
from scipy.linalg.lapack import dposv
from sklearn.linear_model import RidgeCV
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.diagnostic import recursive_olsresiduals


def cvmatrix_ridge(task):
    X, y = task.X, task.y
    folds = Partitioner(range(len(y)) if task.groups is None else task.groups.tolist())
    matrices = CVMatrix(center_X=True, center_Y=True, scale_X=True, scale_Y=False, ddof=0)
    matrices.fit(X, y)
    penalty = task.estimator[-1].alpha * np.eye(X.shape[1])
    predictions = np.empty(len(y))
    for rows in folds.folds_dict.values():
        (gram, cross), (mean, spread, target_mean, _) = matrices.training_XTX_XTY(rows)
        coefficients = dposv(gram + penalty, cross)[1]
        predictions[rows] = ((X[rows] - mean) / spread @ coefficients + target_mean)[:, 0]
    return predictions


def ridge_cv(task):
    fitted = RidgeCV([task.estimator.alpha], store_cv_results=True, scoring=lambda *_: 0.0).fit(task.X, task.y)
    return fitted.cv_results_[:, 0]


def recursive_residuals(task):
    first = len(task.y) - task.cv.n_splits
    fitted = OLS(task.y, np.column_stack([np.ones(len(task.y)), task.X])).fit()
    predictions = recursive_olsresiduals(fitted, skip=first)[2]
    predictions[:first] = np.nan
    return predictions


def ikpls(task):
    with redirect_stdout(None):
        by_row = PLS(algorithm=2).cross_validate(
            task.X, task.y, task.estimator.n_components, range(len(task.y)), _last_component, n_jobs=1, verbose=0
        )
    return np.fromiter(by_row.values(), float)


def _last_component(actual, predicted):
    return predicted[-1, 0, 0]
