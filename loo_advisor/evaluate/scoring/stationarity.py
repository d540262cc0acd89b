"""Whether the past of a series can speak for its future."""

import numpy as np

from loo_advisor.evaluate.arrays import Floats, Rows, recoded, sums_by
from loo_advisor.evaluate.targets import Target

TREND_BLOCKS = 10
"""Few enough that neighbouring blocks hardly correlate."""
TREND_LEVEL = 0.01
FEWEST_EFFECTIVE_POINTS = 5
"""Most random walks have fewer, whatever their length."""


def is_stationary(target: Target, time: Rows) -> bool:
    """Whether the target's mean at each time neither trends nor wanders."""
    time = recoded(time)
    for column in target.columns.T:
        wanders = effective_points(sums_by(time, column) / np.bincount(time)) < FEWEST_EFFECTIVE_POINTS
        if wanders or trends(column, np.ones(len(column)), time):
            return False
    return True


def trends(sums: Floats, weights: Floats, time: Rows) -> bool:
    """Whether the weighted means of consecutive blocks of time rise or fall, by Kendall's τ."""
    from scipy.stats import kendalltau

    time = recoded(time)
    block = time * TREND_BLOCKS // (time.max() + 1)
    sums, weights = sums_by(block, sums), sums_by(block, weights)
    means = sums[weights > 0] / weights[weights > 0]
    return len(means) > 2 and bool(kendalltau(np.arange(len(means)), means).pvalue < TREND_LEVEL)


def effective_points(series: Floats) -> float:
    """How many independent points would tell its mean as well."""
    correlation = autocorrelation(series)
    return max(1, len(series) * (1 - correlation) / (1 + correlation))


def autocorrelation(series: Floats) -> float:
    """At lag one, corrected for its bias, and from 0 to 1."""
    centred = series - series.mean()
    if not centred.any():
        return 0
    correlation = centred[1:] @ centred[:-1] / (centred @ centred)
    return float(np.clip(correlation + (1 + 3 * correlation) / len(series), 0, 1))
