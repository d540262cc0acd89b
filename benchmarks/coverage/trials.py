"""One replicate: draw a table, call `run` as a user would, and hold its answer against the truth."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

import loo_advisor
from benchmarks.coverage.populations import Table
from benchmarks.coverage.scenarios import Scenario

NOISE_NEIGHBOURS = range(1, 20, 2)


@dataclass(frozen=True)
class Trial:
    truth: float
    estimate: float
    interval: tuple[float, float] | None
    by_row: float | None
    """Leave-one-out over rows, where that leaks."""


def _generator(name: str, replicate: int) -> np.random.Generator:
    """Seeded by name, so adding or skipping a scenario changes no other."""
    return np.random.default_rng([crc32(name.encode()), replicate])


def trials(scenario: Scenario, replicate: int) -> dict[str, Trial]:
    """By metric."""
    random = _generator(f"{scenario.data} {scenario.model_name}", replicate)
    table = scenario.population.sample(random)
    result = loo_advisor.run(table.X, table.y, **table.roles, **scenario.keywords, seed=replicate)
    truth = _true_scores(result.final_model, scenario.population.fresh(random), scenario.metrics)
    return {s.metric: Trial(truth[s.metric], s.value, s.interval, s.planned) for s in result.scores}


def _true_scores(model, fresh: Table, names: list[str]) -> dict[str, float]:
    y = fresh.y
    chances = model.predict_proba(fresh.X) if hasattr(model, "classes_") else None
    predicted = model.predict(fresh.X) if chances is None else chances.argmax(axis=1)
    scores = {
        "mse": lambda: metrics.mean_squared_error(y, predicted),
        "mae": lambda: metrics.mean_absolute_error(y, predicted),
        "r2": lambda: metrics.r2_score(y, predicted),
        "accuracy": lambda: metrics.accuracy_score(y, predicted),
        "log_loss": lambda: metrics.log_loss(y, chances),
        "brier": lambda: metrics.brier_score_loss(y, chances),
        "auc": lambda: metrics.roc_auc_score(y, chances[:, 1]),
        "f1": lambda: metrics.f1_score(y, predicted),
        "precision": lambda: metrics.precision_score(y, predicted),
        "recall": lambda: metrics.recall_score(y, predicted),
    }
    return {name: float(scores[name]()) for name in names}


def noise_scores(replicate: int) -> dict[str, float]:
    """Balanced labels that owe nothing to the inputs, so every model's true AUC and accuracy are 0.5."""
    random = _generator("noise", replicate)
    X, y = random.normal(size=(100, 4)), random.permutation(100) % 2
    few = np.concatenate([np.flatnonzero(y == label)[:20] for label in (0, 1)])
    auc = {"model": "logistic", "metric": "auc", "seed": replicate}
    tuned = {"model": KNeighborsClassifier(), "params": {"n_neighbors": NOISE_NEIGHBOURS}, "seed": replicate}
    folds = StratifiedKFold(10, shuffle=True, random_state=replicate)
    best = max(
        np.mean(loo_advisor.cross_val_predict(KNeighborsClassifier(k), X, y, cv=folds) == y) for k in NOISE_NEIGHBOURS
    )
    return {
        "AUC, recommended scheme (40 rows)": loo_advisor.run(X[few], y[few], **auc, repeats=1).score,
        "AUC, pooled over leave-one-out (40 rows)": loo_advisor.run(X[few], y[few], **auc, cv="loo", force=True).score,
        "accuracy of the best of ten, nested (100 rows)": loo_advisor.run(
            X, y, **tuned, metric="accuracy", repeats=1
        ).score,
        "accuracy of the best of ten, not nested (100 rows)": float(best),
    }
