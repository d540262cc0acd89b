"""The target: which rows have one, which task it sets, and whether it can be scored."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.concepts.names import AMOUNT, CATEGORY, mentions
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Task
from loo_advisor.tables.codes import Codes, Floats, encode, levels, one_row_each, pair, sizes
from loo_advisor.tables.survey import Survey, as_floats
from loo_advisor.tables.table import TEXT

MOST_CODED_CLASSES = 30
"""A number with more values than this is taken for a quantity unless the user says otherwise."""
FEWEST_ROWS_PER_CODE = 5
"""With fewer rows a value on average, the shape of the counts says nothing."""
CODES_IN_USE = 0.8
"""The share of their range that class codes fill: a table may hold no row of some class."""
CLEAR_DIP = 4.0
"""Standard deviations by which a count must fall below counts on both sides of it."""
CLEAR_EFFECT = 10.0
"""The F ratio from which an input plainly depends on the target."""
_AS_CLASSES = "give --task classification."


@dataclass(frozen=True)
class TargetColumn:
    name: str
    task: Task
    y: NDArray[Any]
    classes: Codes | None = None
    """Each row's class, the largest being 0."""
    notices: tuple[str, ...] = ()

    @property
    def outcomes(self) -> NDArray[Any]:
        """Numbers that are equal where the target is: its values, or the codes of its classes."""
        return self.y if self.classes is None else self.classes

    @property
    def class_counts(self) -> tuple[int, ...]:
        """Empty for a quantity."""
        return () if self.classes is None else tuple(sizes(self.classes).tolist())

    def spread_over(self, groups: Codes) -> tuple[tuple[int, ...], int]:
        """How many groups hold each class, and how many lack some class. A quantity has no class to lack."""
        if self.classes is None:
            return (), 0
        cells = one_row_each(pair(groups, self.classes))
        return tuple(sizes(self.classes[cells]).tolist()), int((sizes(groups[cells]) < levels(self.classes)).sum())

    def rows_told_by(self, groups: Codes) -> int:
        """How many rows are of their group's commonest class. A quantity has no class to tell."""
        return 0 if self.classes is None else int(pd.crosstab(groups, self.classes).max(axis=1).sum())

    def scores(self, rows: Codes) -> Floats:
        """One number for each of these rows, with mean 0: the target's rank, or whether it is the largest class."""
        ranks = as_floats(pd.Series(self.y[rows] if self.classes is None else self.classes[rows] == 0).rank())
        return np.asarray(ranks - ranks.mean())


def settle_target(survey: Survey, name: str, task: Task | None) -> TargetColumn:
    column, kind = survey.frame[name], survey.kinds[name]
    if kind in ("datetime", "duration"):
        raise AdvisorError(f"The target {name!r} holds dates or times. Turn it into a number of days or seconds.")
    if (column == column.iloc[0]).all():
        what = "is constant" if kind == "number" and task != "classification" else "has one class"
        raise AdvisorError(f"The target {name!r} {what}: all rows hold the same value, so there is nothing to predict.")

    notices: tuple[str, ...] = ()
    if task is None:
        task, notices = _task_from_values(survey, name)
    if task == "classification":
        # scikit-learn takes no fractions as class labels.
        labels = column.astype(TEXT) if kind == "number" and name not in survey.whole else column
        return TargetColumn(name, task, labels.to_numpy(), _classes(survey, name), notices)
    if kind == "text":
        raise AdvisorError(
            f"The target {name!r} holds text, and regression needs numbers. "
            "Use --task classification with a metric and model to match, or mark stray text as missing with --na."
        )
    return TargetColumn(name, task, as_floats(column), notices=notices)


def _classes(survey: Survey, name: str) -> Codes:
    codes = survey.codes(name)
    count = levels(codes)
    fractional = survey.kinds[name] == "number" and name not in survey.whole
    if fractional and count > 2 and (count > MOST_CODED_CLASSES or 2 * count > survey.rows):
        raise AdvisorError(
            f"The target {name!r} is continuous ({count:,} different numbers), and classification needs classes. "
            "Use --task regression with a metric and model to match."
        )
    if count == survey.rows > 2:
        raise AdvisorError(
            f"Every row has its own value of the target {name!r}, so no class can be learned and tested."
        )
    largest_first = np.argsort(-sizes(codes), kind="stable")
    return np.argsort(largest_first)[codes]


def _task_from_values(survey: Survey, name: str) -> tuple[Task, tuple[str, ...]]:
    if survey.kinds[name] == "text":
        return "classification", ()
    if survey.distinct[name] > MOST_CODED_CLASSES:
        return "regression", ()
    counts = survey.frame[name].value_counts().sort_index()
    if len(counts) == 2 and name in survey.whole:
        return "classification", ()
    if len(counts) == 2:
        return "regression", (f"{name} holds two numbers, taken as amounts. If they are classes, {_AS_CLASSES}",)
    if name not in survey.whole or survey.rows < FEWEST_ROWS_PER_CODE * len(counts):
        return "regression", ()
    opening = f"{name} holds {len(counts)} whole numbers, taken as"
    if _holds_class_codes(survey, name, counts):
        return "classification", (f"{opening} classes. If they are amounts, give --task regression.",)
    return "regression", (f"{opening} amounts. If they are classes, {_AS_CLASSES}",)


def _holds_class_codes(survey: Survey, name: str, counts: "pd.Series[int]") -> bool:
    """Counts and ratings pile up around one value and move the inputs in one direction. Class codes need not."""
    if mentions(name, CATEGORY) or mentions(name, AMOUNT):
        return not mentions(name, AMOUNT)
    values, rows = counts.index.to_numpy(dtype=float), as_floats(counts)
    if values[0] not in (0, 1) or len(values) < CODES_IN_USE * (values[-1] - values[0] + 1):
        return False
    flat = rows.max() <= (3 if values[0] == 0 and len(values) <= 4 else 1) * rows.min()
    return bool(flat) or _has_a_dip(rows) or _order_means_nothing(survey, name)


def _has_a_dip(counts: Floats) -> bool:
    """Inner values only: ratings and capped counts pile up at the ends of their scale."""
    inner = counts[1:-1]
    lower_peak = np.minimum(np.maximum.accumulate(inner), np.maximum.accumulate(inner[::-1])[::-1])
    return bool(((lower_peak - inner) / np.sqrt(lower_peak + inner) > CLEAR_DIP).any())


def _order_means_nothing(survey: Survey, name: str) -> bool:
    """Whether a straight line misses over half of the differences between the values' mean inputs."""
    y = survey.matrix[survey.place[name]]
    inputs = np.delete(survey.matrix, survey.place[name], axis=0)
    inputs = inputs[~np.isnan(inputs).any(axis=1)]
    inputs = inputs[inputs.std(axis=1) > 0]
    inputs = (inputs - inputs.mean(axis=1, keepdims=True)) / inputs.std(axis=1, keepdims=True)
    codes = encode(y)
    members = codes[:, None] == np.arange(levels(codes))
    between = ((inputs @ members) ** 2 / sizes(codes)).sum(axis=1)
    linear = (inputs @ (y - y.mean())) ** 2 / ((y - y.mean()) ** 2).sum()
    clear = between > CLEAR_EFFECT * (levels(codes) - 1) * (1 - between / len(y))
    return bool(linear[clear].sum() < between[clear].sum() / 2)
