"""The rows that a metric is computed on, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.targets import Outputs, Target


@dataclass(frozen=True)
class Tested:
    """Held-out predictions, with nothing for rows that were not tested."""

    target: Target
    outputs: Outputs
    weights: Floats
    fold: Rows
    """From 0, with none empty."""
    rows: Rows
    """Where each lies in the layout."""

    @property
    def shares(self) -> Floats:
        """The weights, summing to 1."""
        return np.asarray(self.weights / self.weights.sum())

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    def part(self, indices: Rows) -> "Tested":
        """These of its rows, as one fold."""
        outputs = {method: values[indices] for method, values in self.outputs.items()}
        return Tested(
            self.target.subset(indices), outputs, self.weights[indices], np.zeros_like(indices), self.rows[indices]
        )

    def by_fold(self) -> Iterator["Tested"]:
        order = np.argsort(self.fold, kind="stable")
        return map(self.part, np.split(order, np.flatnonzero(np.diff(self.fold[order])) + 1))


@dataclass(frozen=True)
class Estimate:
    """A metric's value, taken apart by row. Every interval and paired test sums these parts over its units."""

    tested: Tested
    value: float
    influence: Floats
    """Each row's first-order contribution to the value's error. For a mean it is share × (loss − mean)."""
    leverage: Floats
    """Each row's share of the evidence, summing to 1. For recall it is spread over the positive rows alone."""

    @property
    def rows(self) -> Rows:
        return self.tested.rows
