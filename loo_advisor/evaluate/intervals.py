"""The interval for a score, from the variance over independent units. It costs no further fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.advice.units import FEWEST_OF_A_CLASS, too_few_for_interval
from loo_advisor.evaluate import interval_formulas as formulas
from loo_advisor.evaluate.folds import Rows
from loo_advisor.evaluate.held_out import HeldOut, Outputs
from loo_advisor.evaluate.interval_formulas import Interval, student
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring import Scorer, at

Floats = NDArray[np.float64]
TIME_BLOCKS = 10
TREND_LEVEL = 0.05


@dataclass(frozen=True)
class Round:
    """The tested rows of one repeat. `layout.unit` and `layout.time` are set only where they are unseen."""

    layout: Layout
    outputs: Outputs
    fold: Rows

    @property
    def units(self) -> Rows:
        return np.arange(len(self.layout)) if self.layout.unit is None else self.layout.unit

    @property
    def degrees(self) -> int:
        return int(self.units.max())


def interval_for(scorer: Scorer, value: float, layout: Layout, held_out: Sequence[HeldOut]) -> Interval | str:
    """The interval, or the reason for giving none."""
    rounds = [Round(*at(layout, each, each.rows), each.fold_of_row[each.rows]) for each in held_out]
    if shortage := _shortage(rounds[0]):
        return shortage
    measure, tested = scorer.measure, rounds[0].layout
    function = measure.metric.function
    if measure.is_row_wise:
        return _mean_interval(scorer, value, rounds)
    if tested.time is not None:
        return "no method for it in a backtest"
    if function == "r2_score":
        return _r2_interval(value, rounds)
    if function == "roc_auc_score" and len(np.unique(tested.y)) == 2:
        return _auc_interval(scorer, value, rounds)
    if measure.metric.average == "binary" and tested.unit is None:
        return _confusion_interval(scorer, value, rounds)
    return "no method for this metric"


def _shortage(first: Round) -> str | None:
    layout = first.layout
    groups, points = (None if codes is None else int(codes.max()) + 1 for codes in (layout.unit, layout.time))
    if layout.classes is not None and (rarest := np.bincount(layout.y, minlength=2).min()) < FEWEST_OF_A_CLASS:
        return f"a class has only {rarest} tested rows, of the {FEWEST_OF_A_CLASS} needed"
    return too_few_for_interval(len(layout), groups, points, len(np.unique(first.fold)) if points else None)


def _variance_of_mean(terms: Floats, weights: Floats, units: Rows) -> float:
    """Cluster-robust. With equal weights for the units it is var(unit means) / units."""
    sums = np.bincount(units, weights * (terms - weights @ terms))
    return float(sums @ sums * len(sums) / (len(sums) - 1))


def _block_means(terms: Floats, time: Rows) -> Floats:
    per_point = np.bincount(time, terms) / np.bincount(time)
    return np.array([block.mean() for block in np.array_split(per_point, TIME_BLOCKS)])


def _mean_interval(scorer: Scorer, value: float, rounds: Sequence[Round]) -> Interval | str:
    metric, first = scorer.measure.metric, rounds[0]
    time, unit = first.layout.time, first.layout.unit
    terms = [scorer.measure.row_values(each.layout, each.outputs) for each in rounds]
    variance, degrees = 0.0, first.degrees
    if time is None or unit is not None:
        by_round = zip(terms, rounds, strict=True)
        variance = float(np.mean([_variance_of_mean(t, scorer.weights(r.layout), r.units) for t, r in by_round]))
    if time is not None:
        from scipy.stats import kendalltau

        blocks = _block_means(terms[0], time)
        if kendalltau(np.arange(TIME_BLOCKS), blocks).pvalue < TREND_LEVEL:
            return "the loss trends over time, so the latest origins are the better guide"
        variance += float(blocks.var(ddof=1)) / TIME_BLOCKS
        degrees = min(degrees, TIME_BLOCKS - 1)

    if not metric.is_loss:
        if time is None and unit is None:
            return formulas.wilson(value, len(first.layout))
        weights = scorer.weights(first.layout)
        effective = np.clip(value * (1 - value) / variance, degrees + 1, 1 / (weights @ weights)) if variance else 0
        return formulas.wilson(value, max(float(effective), degrees + 1), student(degrees))
    if value == 0:
        return "every loss is zero"
    power = 2 if metric.aggregation == "root-mean" else 1
    low, high = formulas.log_scale(value**power, variance, degrees)
    return low ** (1 / power), high ** (1 / power)


def _jackknife_variance(without_each: Floats) -> float:
    return float(without_each.var() * (len(without_each) - 1))


def _r2_interval(value: float, rounds: Sequence[Round]) -> Interval | str:
    with np.errstate(all="ignore"):
        variance = float(np.mean([_variance_of_log_unexplained(each) for each in rounds]))
    if not np.isfinite(variance) or value == 1:
        return "the errors, or the target's variance, rest on one unit or none"
    low, high = formulas.log_scale(1.0, variance, rounds[0].degrees)
    return 1 - (1 - value) * high, 1 - (1 - value) * low


def _variance_of_log_unexplained(tested: Round) -> float:
    y, unit = tested.layout.y, tested.layout.unit
    errors, centred = (y - tested.outputs["predict"]) ** 2, y - y.mean()
    if unit is None:
        return float((errors / errors.mean() - centred**2 / (centred**2).mean()).var(ddof=1) / len(y))

    def without_each(terms: Floats) -> Floats:
        return np.asarray(terms.sum() - np.bincount(unit, terms))

    total = without_each(centred**2) - without_each(centred) ** 2 / without_each(np.ones(len(y)))
    return _jackknife_variance(np.log(without_each(errors) / total))


def _auc_interval(scorer: Scorer, value: float, rounds: Sequence[Round]) -> Interval | str:
    first = rounds[0]
    positives = int((first.layout.y == scorer.measure.positive).sum())
    sizes = positives, len(first.layout) - positives
    if first.layout.unit is None:
        return formulas.auc_interval(value, *sizes)
    with np.errstate(all="ignore"):
        variance = float(np.mean([_auc_variance_over_groups(scorer, each) for each in rounds]))
    if not np.isfinite(variance):
        return "too few pairs of rows from different groups"
    if value in (0, 1):  # a perfect ranking has no spread to measure, so only the groups count as evidence
        inflation = len(first.layout) / (first.degrees + 1)
    else:
        inflation = max(1.0, variance / formulas.auc_variance(value, *sizes))
    return formulas.auc_interval(value, *sizes, student(first.degrees), inflation)


def _auc_variance_over_groups(scorer: Scorer, tested: Round) -> float:
    """Jackknife over groups, on the pairs of rows from one fold and different groups."""
    positive = tested.layout.y == scorer.measure.positive
    scores = pd.Series(scorer.measure.ranking(tested.outputs))

    def wins_and_pairs(cell: Rows) -> Floats:
        """For each row, among the rows of the other class in its cell: the well-ordered pairs, and all pairs."""
        everyone, own_class = scores.groupby(cell), scores.groupby(cell * 2 + positive)
        below = (everyone.rank() - own_class.rank()).to_numpy()
        pairs = (everyone.transform("size") - own_class.transform("size")).to_numpy()
        return np.array([np.where(positive, below, pairs - below), pairs])

    across = wins_and_pairs(tested.fold) - wins_and_pairs(tested.units)
    wins, pairs = (row.sum() / 2 - np.bincount(tested.units, row) for row in across)
    return _jackknife_variance(wins / pairs)


def _confusion_interval(scorer: Scorer, value: float, rounds: Sequence[Round]) -> Interval | str:
    function, positive = scorer.measure.metric.function, scorer.measure.positive

    def denominator(tested: Round) -> int:
        actual, predicted = tested.layout.y == positive, tested.outputs["predict"] == positive
        return int({"precision_score": predicted, "recall_score": actual}.get(function, actual | predicted).sum())

    if not (trials := float(np.mean([denominator(each) for each in rounds]))):
        return "the positive class was never predicted"
    return formulas.f1_interval(value, trials) if function == "f1_score" else formulas.wilson(value, trials)
