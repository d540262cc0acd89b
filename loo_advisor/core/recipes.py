"""What is known about each built-in model, and what one fit of it costs."""

from dataclasses import dataclass

from loo_advisor.core.record import Task


@dataclass(frozen=True)
class Recipe:
    name: str
    tasks: tuple[Task, ...]
    estimators: tuple[str, ...]
    """The scikit-learn classes that it is, or resembles in cost."""
    unstable: bool = False
    """One row more or less can change its predictions a lot."""
    deterministic: bool = True
    """It draws no random numbers, so another seed gives the same model."""
    shortcut: bool = False
    """An exact shortcut can replace its leave-one-out refits."""


_REGRESSION: tuple[Task, ...] = ("regression",)
_CLASSIFICATION: tuple[Task, ...] = ("classification",)
_EITHER = _REGRESSION + _CLASSIFICATION


def _both(*families: str) -> tuple[str, ...]:
    return tuple(family + kind for family in families for kind in ("Regressor", "Classifier"))


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("linear", _REGRESSION, ("LinearRegression",), shortcut=True),
        Recipe("ridge", _REGRESSION, ("Ridge",), shortcut=True),
        Recipe("lasso", _REGRESSION, ("Lasso", "ElasticNet"), shortcut=True),
        Recipe("logistic", _CLASSIFICATION, ("LogisticRegression",), shortcut=True),
        Recipe("pls", _REGRESSION, ("PLSRegression",), shortcut=True),
        Recipe("knn", _EITHER, _both("KNeighbors"), shortcut=True),
        Recipe("lda", _CLASSIFICATION, ("LinearDiscriminantAnalysis",), shortcut=True),
        Recipe("svm", _EITHER, ("SVR", "SVC", "NuSVR", "NuSVC")),
        Recipe("forest", _EITHER, _both("RandomForest", "ExtraTrees"), unstable=True, deterministic=False),
        Recipe("boosting", _EITHER, _both("HistGradientBoosting"), unstable=True, deterministic=False),
    )
}
DEFAULT_RECIPE: dict[Task, str] = {"regression": "ridge", "classification": "logistic"}

CELLS_PER_COLUMN = 10_000_000
"""One text column may grow to this many numbers, 80 MB, before its rarest levels are merged."""
LEVELS_ALWAYS_KEPT = 60
"""Enough for states or weeks of the year, however long the table."""
LEVELS_EVER_KEPT = 500
"""A linear fit's cost grows with the square of the width, and levels beyond these have few rows to learn from."""


def most_levels(rows: int) -> int:
    """The most numbers that a recipe turns one text column into."""
    return min(max(CELLS_PER_COLUMN // max(rows, 1), LEVELS_ALWAYS_KEPT), LEVELS_EVER_KEPT)


def fit_seconds(recipe: str, task: Task, rows: int, width: int, classes: int = 0, test_rows: int = 1) -> float:
    """The time of one plain clone, fit on `rows` rows and prediction of `test_rows`, on one core."""
    cells = rows * width
    model = {
        "forest": 0.1 + 1e-4 * cells,
        "boosting": 0.1 + 2e-6 * cells,
        "svm": 1e-9 * rows * rows * (width + 20),
    }.get(recipe, 1e-10 * cells * min(rows, width))
    return 0.004 + 1e-7 * cells + model
