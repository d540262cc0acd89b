"""The column to predict. Splitting and scoring ask it for what they need, and never for the task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Task
from loo_advisor.evaluate.arrays import Floats, Rows

Outputs = dict[str, NDArray[Any]]
"""A model's answers by method name, one entry a row. `predict` is coded as the target's `y` is."""
MOST_QUANTILE_STRATA = 10
"""Deciles take out nearly all of the difference between the folds' targets."""


@dataclass(frozen=True)
class Target(ABC):
    y: NDArray[Any]
    """The value or, for classes, its index among them."""
    task: ClassVar[Task]

    def subset(self, rows: Rows) -> Self:
        return replace(self, y=self.y[rows])

    @property
    def stratify_by_default(self) -> bool:
        return TASKS[self.task].stratify_by_default

    @property
    def labels(self) -> NDArray[Any]:
        """The target as a model is given it."""
        return self.decoded(self.y)

    @property
    def n_classes(self) -> int:
        """0 for a quantity."""
        return len(self.class_labels)

    @property
    def is_binary(self) -> bool:
        return self.n_classes == 2

    @property
    @abstractmethod
    def class_labels(self) -> list[Any]:
        """Empty for a quantity."""

    @abstractmethod
    def decoded(self, coded: NDArray[Any]) -> NDArray[Any]:
        """Values coded as `y` is, as the user knows them."""

    @abstractmethod
    def encoded(self, predicted: NDArray[Any]) -> NDArray[Any]:
        """A model's predictions, coded as `y` is."""

    @abstractmethod
    def shown(self, coded: Any) -> float | str:
        """One value, for a report."""

    @property
    @abstractmethod
    def class_codes(self) -> Rows:
        """What every training fold must hold each of. A quantity has one code for all rows."""

    @abstractmethod
    def strata(self, folds: int) -> Rows:
        """The codes, from 0, that this many stratified folds should share out evenly."""

    @property
    @abstractmethod
    def columns(self) -> Floats:
        """The columns whose means predict it without any input: itself, or an indicator for each class."""

    @abstractmethod
    def predictions(self, means: Floats) -> Outputs:
        """The outputs of a model that knows only these means of `columns`, given for each row."""

    def constant(self, weights: Floats | None) -> Outputs:
        """The outputs of a model that always answers with these rows' own mean, or class frequencies."""
        mean = np.average(self.columns, axis=0, weights=weights)
        return self.predictions(np.broadcast_to(mean, (len(self.y), len(mean))))


@dataclass(frozen=True)
class Quantity(Target):
    task = "regression"

    @property
    def class_labels(self) -> list[Any]:
        return []

    def decoded(self, coded: NDArray[Any]) -> NDArray[Any]:
        return coded

    def encoded(self, predicted: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(predicted, dtype=float)

    def shown(self, coded: Any) -> float:
        return float(coded)

    @property
    def class_codes(self) -> Rows:
        return np.zeros(len(self.y), dtype=np.intp)

    def strata(self, folds: int) -> Rows:
        """Quantile bins, each with a row for every fold. Ties are split, so that a common value empties no bin."""
        bins = max(1, min(MOST_QUANTILE_STRATA, len(self.y) // folds))
        rank = np.argsort(np.argsort(self.y, kind="stable"))
        return rank * bins // len(self.y)

    @property
    def columns(self) -> Floats:
        return self.y[:, None]

    def predictions(self, means: Floats) -> Outputs:
        return {"predict": means[:, 0]}


@dataclass(frozen=True)
class Classes(Target):
    classes: NDArray[Any]
    task = "classification"

    @property
    def class_labels(self) -> list[Any]:
        return list(self.classes.tolist())

    def decoded(self, coded: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(self.classes[coded])

    def encoded(self, predicted: NDArray[Any]) -> NDArray[Any]:
        import pandas as pd

        indices = pd.Index(self.classes).get_indexer(pd.Index(predicted))
        if (indices < 0).any():
            raise AdvisorError(
                f"The model predicted {predicted[indices < 0][0]!r}, which is not a class of the target."
            )
        return np.asarray(indices)

    def shown(self, coded: Any) -> str:
        return str(self.classes[coded])

    @property
    def class_codes(self) -> Rows:
        return self.y

    def strata(self, folds: int) -> Rows:
        return self.y

    @property
    def columns(self) -> Floats:
        return np.asarray(self.y[:, None] == np.arange(len(self.classes)), dtype=float)

    def predictions(self, means: Floats) -> Outputs:
        return {"predict": means.argmax(axis=1), "predict_proba": means}


def target_of(y: NDArray[Any], classes: NDArray[Any] | None) -> Target:
    return Quantity(y) if classes is None else Classes(y, classes)
