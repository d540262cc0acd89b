"""From a value and its variance to an interval, on the scale that the metric names (see docs/statistics.md)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, special

from loo_advisor.concepts.metrics import IntervalKind
from loo_advisor.core.scores import IntervalMethod
from loo_advisor.evaluate.arrays import sums_by
from loo_advisor.evaluate.scoring.inflation import near_chance
from loo_advisor.evaluate.scoring.tested import Estimate
from loo_advisor.evaluate.scoring.variance import NoInterval, Variance, t_quantile

Limits = tuple[float, float]

CHANCE_AUC = 0.5
ROUNDING = 1e-12
"""A standard error below this share of the value is rounding error: every unit has the same value."""


def auc_variance(auc: float, positives: float, negatives: float) -> float:
    """Hanley and McNeil's variance, in Newcombe's symmetric form."""
    pairs = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return auc * (1 - auc) * (1 + ((positives + negatives) / 2 - 1) * pairs) / (positives * negatives)


@dataclass(frozen=True)
class ScoreTest:
    """For a metric that runs from `least` to 1, and whose variance follows from its true value."""

    value: float
    variance_at: Callable[[float], float]
    degrees: float
    least: float = 0.0

    def p_value(self, true: float) -> float:
        return float(2 * special.stdtr(self.degrees, -abs(self.value - true) / np.sqrt(self.variance_at(true))))

    @property
    def limits(self) -> Limits:
        """Of the true values that it does not reject at 5%. For a share, this is Wilson's interval."""

        def excess(true: float) -> float:
            return (value - true) ** 2 - t_quantile(self.degrees) ** 2 * self.variance_at(true)

        value = min(max(self.value, self.least), 1.0)
        inside = min(max(value, self.least + 1e-9), 1 - 1e-9)
        low, high = (edge if value == edge else optimize.brentq(excess, inside, edge) for edge in (self.least, 1.0))
        return float(low), float(high)


@dataclass(frozen=True)
class Interval:
    limits: Limits
    method: IntervalMethod
    test: ScoreTest | None = None
    """The test that it inverts, if it is a score interval."""


def _margin(value: float, variance: Variance) -> float:
    if variance.standard_error <= ROUNDING * abs(value):
        raise NoInterval("the loss does not vary")
    return variance.margin


def _on_log_scale(value: float, variance: Variance) -> Limits:
    """value × exp(± margin / value)"""
    margin = _margin(value, variance)
    with np.errstate(over="ignore"):
        factor = float(np.exp(margin / value)) if value > 0 else np.nan
    if not np.isfinite(value * factor):
        raise NoInterval("it rests on one unit or none")
    return value / factor, value * factor


def _log(value: float, variance: Variance, estimates: Sequence[Estimate]) -> Interval:
    return Interval(_on_log_scale(value, variance), variance.method("a t interval on the log scale"))


def _unexplained(value: float, variance: Variance, estimates: Sequence[Estimate]) -> Interval:
    low, high = _on_log_scale(1 - value, variance)
    return Interval((1 - high, 1 - low), variance.method("a t interval on the log of the unexplained share"))


def _t(value: float, variance: Variance, estimates: Sequence[Estimate]) -> Interval:
    margin = _margin(value, variance)
    return Interval((value - margin, value + margin), variance.method("a t interval with the sandwich variance"))


def _wilson(value: float, variance: Variance, estimates: Sequence[Estimate], least: float = 0) -> Interval:
    """On the number of independent trials that would give this variance. The metric runs from `least` to 1."""

    def of_one_trial(true: float) -> float:
        return (true - least) * (1 - true)

    # Units never count for more than their rows would if those were independent.
    spread = max(variance.over_units, float(np.mean([each.influence @ each.influence for each in estimates])))
    has_spread = spread > ROUNDING**2 and of_one_trial(value) > ROUNDING
    trials = (of_one_trial(value) / spread if has_spread else variance.degrees + 1) / variance.inflation
    test = ScoreTest(value, lambda true: of_one_trial(true) / trials, _score_degrees(variance), least)
    return Interval(test.limits, variance.method("a Wilson interval"), test)


def _auc(value: float, variance: Variance, estimates: Sequence[Estimate]) -> Interval:
    tested = estimates[0].tested
    if not tested.target.is_binary:
        return _wilson(value, variance, estimates)
    sizes = sums_by(tested.target.y, tested.weights) ** 2 / sums_by(tested.target.y, tested.weights**2)
    if ROUNDING < value < 1 - ROUNDING:
        design_effect = variance.over_units / auc_variance(value, *sizes)
    else:  # a perfect ranking has no spread to measure, so only the units count as evidence
        design_effect = 4 / (1 / sizes).sum() / (variance.degrees + 1)

    def variance_at(true: float) -> float:
        of_fixed_models = max(1, design_effect) * auc_variance(true, *sizes)
        distance = (true - CHANCE_AUC) ** 2 / (max(1, design_effect) * auc_variance(CHANCE_AUC, *sizes))
        return float(of_fixed_models * near_chance(variance.inflation, distance, tested.folds))

    test = ScoreTest(value, variance_at, _score_degrees(variance))
    name = "a score interval with the Hanley–McNeil variance in Newcombe's form"
    return Interval(test.limits, variance.method(name), test)


def _score_degrees(variance: Variance) -> float:
    """Over independent rows, a score test's variance follows from the value and is not estimated."""
    return np.inf if variance.units[0].kind == "row" else variance.degrees


SCALES: dict[IntervalKind | None, Callable[[float, Variance, Sequence[Estimate]], Interval]] = {
    "log": _log,
    "unexplained": _unexplained,
    "wilson": _wilson,
    "signed-wilson": partial(_wilson, least=-1),
    "auc": _auc,
    "t": _t,
}
