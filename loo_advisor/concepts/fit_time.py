"""What one fit of a built-in recipe costs, by formula."""

from math import log2, sqrt

from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.record import Task

_TABLE_COPIES = 6
_CACHED_CELLS = 4e6
"""By this size a table has outgrown the processor's cache, and each pass over a cell costs over twice as much."""
_TREE_SEARCH_WIDTH = 15
"""scikit-learn searches a k-d tree for neighbours up to this width, and all rows beyond it."""


def fit_seconds(
    recipe: str,
    task: Task,
    rows: int,
    width: int,
    classes: int = 0,
    test_rows: int = 1,
    *,
    columns: int | None = None,
    gaps: bool = False,
    probabilities: bool = True,
    terms: float = 0,
    target_encoded: int = 0,
    iterations: int = 0,
) -> float:
    """The time of one plain clone, fit on `rows` rows and prediction of `test_rows`, on one core.

    `columns` counts the inputs before categories widen them to `width`; `target_encoded` of them have very many
    levels. `terms` counts the words and n-grams in a row's text. `gaps` says whether any number is missing, and
    `probabilities` whether a metric needs them. `iterations` are those of a logistic fit, if they were counted.
    Each part follows a step of the algorithm; its coefficient was fitted to CPU times on a server core, and
    `python -m benchmarks.estimates` checks the result.
    """
    columns = min(columns or width, width)
    classes = max(classes, TASKS[task].least_classes)
    match recipe:
        case "knn":
            model = _neighbour_seconds(rows, width, columns, test_rows) * (2 if classes and probabilities else 1)
        case "svm":
            model = _kernel_seconds(rows, width, classes, test_rows, probabilities)
        case "forest":
            model = _forest_seconds(rows, width, columns, classes)
        case "boosting":
            model = _boosting_seconds(rows, width, classes)
        case "logistic" if iterations:
            model = 0.0007 + iterations * _iteration_seconds(rows, width, classes)
        case _:
            model = _linear_seconds(recipe, rows, width, classes)
    text = (rows + test_rows) * terms * 4e-7 + target_encoded * (0.008 + 2e-6 * rows)
    return _preparation_seconds(rows, width, columns, gaps) + text + model


def search_fit_seconds(rows: int) -> float:
    """What a scikit-learn search adds to each fit: drawing the split, cutting the rows and scoring."""
    return 0.0008 + 4e-8 * rows


def fit_bytes(recipe: str | None, rows: int, width: int, classes: int) -> float:
    """The memory of one fit, roughly: copies of the encoded table, and a forest's 100 trees or a kernel's cache."""
    model = {"forest": 130 * rows * (64 + 8 * max(classes, 1)), "svm": 200e6}.get(recipe or "", 0)
    return 8 * _TABLE_COPIES * rows * width + model


def _preparation_seconds(rows: int, width: int, columns: int, gaps: bool) -> float:
    per_cell = 1.2e-8 + 1e-8 * min(rows * columns / _CACHED_CELLS, 1) + (3.3e-8 if gaps else 0)  # medians need a sort
    scaling = 0.0019 + rows * columns * per_cell
    if width == columns:
        return scaling
    text_columns = min(columns, width - columns) / 2  # halfway between none and as many as there can be
    picking = 0.0045 + 7e-5 * columns  # a ColumnTransformer handles each column of a frame by name
    return scaling + picking + text_columns * (0.0004 + 1e-7 * rows) + 2e-8 * rows * (width - columns)


def _linear_seconds(recipe: str, rows: int, width: int, classes: int) -> float:
    cells = rows * width
    if recipe == "pls" and classes:  # the components, then a logistic fit on them
        components = 0.003 + 4 * classes * _linear_seconds(recipe, rows, width, 0)
        return components + _linear_seconds("logistic", rows, 2, classes)
    if recipe == "logistic":
        return 0.0007 + _outputs(classes) * (0.0004 + 2e-7 * rows + 1.6e-8 * cells)
    per_cell, per_product = {"linear": (2e-8, 1e-10), "ridge": (0, 3e-11), "lda": (3e-8, 2e-10)}.get(recipe, (5e-9, 0))
    return (0.0007 if classes else 0) + cells * (per_cell + per_product * min(rows, width))


def _iteration_seconds(rows: int, width: int, classes: int) -> float:
    """One step of L-BFGS: a loss for each row, two matrix products, and its own update of each weight."""
    return 6e-5 + 4e-11 * rows * width + _outputs(classes) * (8e-9 * rows + 1.5e-10 * rows * width + 2.5e-8 * width)


def _neighbour_seconds(rows: int, width: int, columns: int, test_rows: int) -> float:
    if width > _TREE_SEARCH_WIDTH:
        return 0.0003 + rows * (3e-9 * width + test_rows * (1.5e-9 + 3.4e-11 * width))
    visited: float = 40 * (rows / 40) ** (columns / 18)  # leaves of 40 rows, and more of them with each dimension
    return 0.0003 + 6e-9 * rows * log2(rows + 1) * width + test_rows * 3e-8 * visited


def _kernel_seconds(rows: int, width: int, classes: int, test_rows: int, probabilities: bool) -> float:
    if not classes:
        return rows * (rows * (1.5e-8 + 8e-11 * width) + test_rows * (1.4e-8 + 2.5e-10 * width))
    fit = 0.0005 + rows * (2e-6 + rows * (6.5e-9 + 1.7e-10 * width))
    predict = test_rows * rows * (8e-9 + 3e-10 * width)
    # Calibration fits five more models, each on four fifths of the rows.
    return 4.7 * fit + 0.007 + 0.002 * classes + 2 * predict if probabilities else fit + predict


def _forest_seconds(rows: int, width: int, columns: int, classes: int) -> float:
    sorting = rows * log2(rows + 1)
    if classes:  # each split tries the root of the number of inputs
        return 0.06 + sorting * (1.5e-6 + 1.2e-6 * sqrt(columns))
    return 0.043 + sorting * (1.1e-6 + 1.7e-6 * columns + 1.3e-6 * sqrt(width))  # a 0/1 column is quick to sort


def _boosting_seconds(rows: int, width: int, classes: int) -> float:
    leaves = min(rows / 26, 31)  # of 20 rows or more, and 31 at most
    return 0.004 + _outputs(classes) * (leaves * (0.0018 + 4e-5 * width) + rows * (1e-6 + 4e-7 * width))


def _outputs(classes: int) -> int:
    """Two classes need one set of weights or trees; more need one each."""
    return classes if classes > 2 else 1
