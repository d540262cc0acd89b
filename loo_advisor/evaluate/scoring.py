"""Turns held-out predictions into one number, aggregated as the metric needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from loo_advisor.evaluate.folds import Rows
from loo_advisor.evaluate.held_out import HeldOut, Outputs
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.measures import Measure


@dataclass(frozen=True)
class Scorer:
    measure: Measure
    weigh_groups: bool = False
    """Each group, rather than each row, counts equally in a mean."""

    def weights(self, tested: Layout) -> NDArray[np.float64]:
        if not self.weigh_groups or tested.unit is None:
            return np.full(len(tested), 1 / len(tested))
        sizes = np.bincount(tested.unit)
        weights: NDArray[np.float64] = 1 / (len(sizes) * sizes[tested.unit])
        return weights

    def score(self, layout: Layout, rounds: Sequence[HeldOut], *, pool: bool = False) -> float:
        """The mean over repeats. NaN if the metric is undefined on any fold: a fold is never dropped."""
        value = float(np.mean([self._one_round(layout, held_out, pool) for held_out in rounds]))
        return value**0.5 if self.measure.metric.aggregation == "root-mean" else value

    def score_or_pool(self, layout: Layout, rounds: Sequence[HeldOut]) -> float:
        """For tuning and for comparisons, where folds too small for a per-fold metric must still give a figure."""
        value = self.score(layout, rounds)
        return self.score(layout, rounds, pool=True) if np.isnan(value) else value

    def _one_round(self, layout: Layout, held_out: HeldOut, pool: bool) -> float:
        rows = held_out.rows
        if not len(rows):
            return np.nan
        if self.measure.is_row_wise:
            tested, outputs = at(layout, held_out, rows)
            return float(self.weights(tested) @ self.measure.row_values(tested, outputs))
        if not self.measure.scorer and (pool or self.measure.metric.aggregation == "pooled"):
            return self.measure.on_set(*at(layout, held_out, rows))
        rows = rows[np.argsort(held_out.fold_of_row[rows], kind="stable")]
        values = []
        for fold in np.split(rows, np.flatnonzero(np.diff(held_out.fold_of_row[rows])) + 1):
            values.append(self.measure.on_set(*at(layout, held_out, fold)))
            if np.isnan(values[-1]):
                break
        return float(np.mean(values))

    @property
    def aggregation(self) -> str:
        mean = f"mean over {'groups' if self.weigh_groups else 'rows'}"
        words = {"mean": mean, "root-mean": f"root of the {mean}", "pooled": "pooled", "per-fold": "mean over folds"}
        return words[self.measure.metric.aggregation]


def at(layout: Layout, held_out: HeldOut, rows: Rows) -> tuple[Layout, Outputs]:
    return layout.subset(rows), {method: values[rows] for method, values in held_out.outputs.items()}
