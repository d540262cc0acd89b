"""The variance of an estimate, from its rows' influence summed over independent units. It costs no further fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft, special

from loo_advisor.core.scores import LEVEL, IntervalMethod, UnitCount
from loo_advisor.evaluate.arrays import Rows, distinct, sums_by
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.stationarity import effective_points
from loo_advisor.evaluate.scoring.tested import Estimate

FEWEST_COSINES = 3
POINTS_PER_COSINE = 4
"""In effective points. More cosines would reach frequencies at which autocorrelated losses vary less."""


class NoInterval(Exception):
    """The message says why, and completes "There is no interval: ..."."""


def t_quantile(degrees: float) -> float:
    return float(special.stdtrit(degrees, 1 - LEVEL / 2))


@dataclass(frozen=True)
class Variance:
    over_units: float
    degrees: float
    units: tuple[UnitCount, ...]
    inflation: float = 1.0

    @property
    def standard_error(self) -> float:
        return float(np.sqrt(self.inflation * self.over_units))

    @property
    def margin(self) -> float:
        return t_quantile(self.degrees) * self.standard_error

    def method(self, name: str) -> IntervalMethod:
        return IntervalMethod(name=name, units=self.units, inflation=self.inflation)


def variance_of(estimates: Sequence[Estimate], experiment: Experiment) -> Variance:
    """Before any inflation. Repeats test the same rows again, so they steady a variance but do not shrink it."""
    units, parts = experiment.independent_units, []
    for estimate in estimates:
        parts.append([_over_clusters(estimate, codes) for codes in units.memberships(estimate.rows)])
        if units.time is not None:
            parts[-1].append(_over_time(estimate, units.time_points(estimate.rows)))
    variances, degrees = np.mean(parts, axis=0).T
    if not np.isfinite(variances.sum()) or degrees.min() < 1:
        raise NoInterval("nearly all of the evidence rests on one unit")
    total = float(variances.sum())
    # Satterthwaite's degrees of freedom for a sum
    combined = float(1 / ((variances / total) ** 2 / degrees).sum() if total else degrees.min())
    return Variance(total, combined, tuple(_counts(experiment, estimates[0].rows)))


def _counts(experiment: Experiment, rows: Rows) -> Iterator[UnitCount]:
    units, named = experiment.independent_units, experiment.in_counted_units(rows)
    for codes in units.memberships(named):
        yield UnitCount(kind=units.kind, count=distinct(codes))
    if len(named) < len(rows):
        yield UnitCount(kind="row", count=len(rows) - len(named))
    if units.time is not None:
        yield UnitCount(kind="time point", count=distinct(units.time[rows]))


def _over_clusters(estimate: Estimate, codes: Rows) -> tuple[float, float]:
    """The cluster-robust variance with Bell and McCaffrey's correction, and Kish's effective count less one.

    For units of equal weight these are var(unit means) / units, and units − 1.
    """
    sums = sums_by(codes.ravel(), np.tile(estimate.influence, len(codes)))
    leverage = sums_by(codes.ravel(), np.tile(estimate.leverage, len(codes))) / len(codes)
    with np.errstate(all="ignore"):
        return float((sums**2 / (1 - leverage)).sum()), float(1 / (leverage @ leverage) - 1)


def _over_time(estimate: Estimate, time: Rows) -> tuple[float, float]:
    """The long-run variance from the slowest cosines of the sums by time point, and how many cosines that is."""
    sums = sums_by(time, estimate.influence)
    points = len(sums)
    cosines = int(min(0.4 * points ** (2 / 3), effective_points(sums) / POINTS_PER_COSINE))
    slowest = fft.dct(sums, norm="ortho")[1 : 1 + max(FEWEST_COSINES, cosines)]
    return float(points * np.mean(slowest**2)), len(slowest)
