"""Turns held-out predictions into one number, weighted and aggregated as the metric needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loo_advisor.evaluate.arrays import Floats, Rows, recoded
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring.baselines import naive_errors
from loo_advisor.evaluate.scoring.losses import NAIVE_ERROR
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.tested import Estimate, Tested

Repeats = Sequence[HeldOut]


@dataclass(frozen=True)
class Scorer:
    measure: Measure
    weigh_groups: bool = False
    """Each group, rather than each row, counts the same."""

    def score(self, layout: Layout, repeats: Repeats, *, pool: bool = False) -> float:
        """The mean over repeats; NaN where it is undefined. `pool` takes the folds of a per-fold metric as one.

        Sets of folds that test different rows are no repeats. One may be a pair of leave-two-out, so they are joined.
        """
        parts = [[each] for each in repeats] if are_repeats(repeats) else [repeats]
        value = float(np.mean([self.measure.value(self.tested(layout, *each, pool=pool)) for each in parts]))
        return value**0.5 if self.measure.metric.aggregation == "root-mean" else value

    def score_or_pool(self, layout: Layout, repeats: Repeats) -> float:
        """For tuning and for comparisons, where folds too small for a per-fold metric must still give a figure."""
        value = self.score(layout, repeats)
        return self.score(layout, repeats, pool=True) if np.isnan(value) else value

    def tested(self, layout: Layout, *repeats: HeldOut, pool: bool = False) -> Tested:
        """The tested rows as the measure sees them. A row appears once for each repeat that tests it."""
        repeats = tuple(with_weight(layout, each) for each in repeats)
        measure, rows = self.measure, np.concatenate([each.rows for each in repeats])
        outputs = {
            method: np.concatenate([each.outputs[method][each.rows] for each in repeats])
            for method in repeats[0].outputs
        }
        if measure.threshold:
            outputs = measure.threshold.applied(outputs)
        if measure.metric.loss == "absolute_scaled_error" and NAIVE_ERROR not in outputs:
            outputs[NAIVE_ERROR] = naive_errors(layout, rows)
        fold = np.concatenate([each.fold_of_row[each.rows] * len(repeats) + n for n, each in enumerate(repeats)])
        fold = np.zeros_like(fold) if pool else recoded(fold)
        return Tested(layout.target.subset(rows), outputs, self.weights(layout, rows), fold, rows)

    def weights(self, layout: Layout, rows: Rows) -> Floats:
        """Of these rows, when they are scored together."""
        if not self.measure.takes_weights:
            return np.ones(len(rows))
        weights = layout.row_weights[rows]
        if not self.weigh_groups or layout.unit is None:
            return weights
        # Rows with no ID are no group, and keep the share that they have by row.
        grouped = weights > 0
        if layout.identified is not None:
            grouped &= layout.identified[rows]
        if grouped.any():
            group = recoded(layout.unit[rows][grouped])
            totals = np.bincount(group, weights[grouped])
            weights[grouped] *= totals.mean() / totals[group]
        return weights

    @property
    def aggregation(self) -> str:
        mean = f"mean over {'groups' if self.weigh_groups else 'rows'}"
        words = {"mean": mean, "root-mean": f"root of the {mean}", "pooled": "pooled", "per-fold": "mean over folds"}
        return words[self.measure.metric.aggregation]


def with_weight(layout: Layout, held_out: HeldOut) -> HeldOut:
    """Without the rows whose weight is 0, which are as good as untested."""
    return held_out if layout.weights is None or layout.weights.all() else held_out.only(layout.weights > 0)


def are_repeats(repeats: Repeats | Sequence[Estimate]) -> bool:
    """Whether they all test the same rows."""
    return all(np.array_equal(each.rows, repeats[0].rows) for each in repeats[1:])
