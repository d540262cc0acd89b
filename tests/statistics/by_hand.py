"""Small tables, and cross-validation written out with scikit-learn alone."""

from inspect import signature

import numpy as np
from sklearn.base import clone
from sklearn.metrics import brier_score_loss, get_scorer_names

from loo_advisor.concepts.metrics import find_metric
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring.assess import assess
from loo_advisor.evaluate.scoring.choosing import measures_for
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.units import Units

SCORERS = {name: metric for name in get_scorer_names() if (metric := find_metric(name))}
OLD_BRIER = "labels" not in signature(brier_score_loss).parameters
"""Before scikit-learn 1.7 it takes two classes only, so it is no reference for more."""


def scorer_names(task, classes=2):
    names = [name for name, metric in SCORERS.items() if metric.task == task]
    return [name for name in names if not (OLD_BRIER and classes > 2 and "brier" in name)]


def numbers(rows=60, seed=0):
    """The target stays well above 0, as the deviances need."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3))
    return X, 20 + X[:, 0] + X[:, 1] + random.normal(size=rows)


def classes(labels=(0, 1), rows=60, seed=0):
    """The last label is the rarest."""
    X, y = numbers(rows, seed)
    cuts = np.quantile(y, [0.6] if len(labels) == 2 else [0.4, 0.75])
    return X, np.array(labels)[np.searchsorted(cuts, y)]


def uneven_groups(rows, count, seed=0):
    random = np.random.default_rng(seed)
    return random.permutation(np.append(np.arange(2 * count) % count, random.integers(count, size=rows - 2 * count)))


def fitted_folds(model, X, y, splits):
    return [(clone(model).fit(X[train], y[train]), test) for train, test in splits]


def pooled(folds, X, y, method="predict"):
    """The actual values and the held-out answers, fold after fold."""
    answers = np.concatenate([getattr(model, method)(X[test]) for model, test in folds])
    return np.concatenate([y[test] for _, test in folds]), answers


def noise_share(actual, predicted, weights=None):
    """For two classes, `predicted` is the probability of 1."""
    residuals = actual - predicted
    covariance = np.cov(predicted, residuals, ddof=0, aweights=weights)[0, 1]
    return max(0, -covariance / np.average(residuals**2, weights=weights))


def scores_by_name(result):
    return {score.metric: score for score in result.scores}


def layout_of(y, **roles):
    """Whole numbers are classes."""
    return Layout(y, np.arange(y.max() + 1) if y.dtype.kind == "i" else None, **roles)


def held_out(y, predicted, fold=None):
    """For classes `predicted` holds probabilities: of each class, or of the second of two."""
    fold = np.zeros(len(y), dtype=int) if fold is None else fold
    if y.dtype.kind != "i":
        return HeldOut(fold, {"predict": predicted})
    chances = np.column_stack([1 - predicted, predicted]) if predicted.ndim == 1 else predicted
    return HeldOut(fold, {"predict": chances.argmax(axis=1), "predict_proba": chances})


def scored(names, y, predicted, units=None, fold=None, weight=None, **roles):
    """The scores of predictions that were made elsewhere."""
    experiment = Experiment(layout_of(y, **roles), (), units or Units.rows(), weight)
    return assess(experiment, measures_for(names, experiment.layout.target), [held_out(y, predicted, fold)])
