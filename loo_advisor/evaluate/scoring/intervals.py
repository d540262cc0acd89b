"""The interval for a score, or the reason for giving none."""

from collections.abc import Sequence
from dataclasses import replace

from loo_advisor.advice.units import FEWEST_GROUPS, FEWEST_OF_A_CLASS, too_few_for_interval
from loo_advisor.concepts.metrics import Metric
from loo_advisor.core.words import counted
from loo_advisor.evaluate.arrays import Rows, distinct, recoded, sums_by
from loo_advisor.evaluate.folds.base import Partition
from loo_advisor.evaluate.folds.tallies import straddles
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.scoring import inflation
from loo_advisor.evaluate.scoring.aggregation import Repeats, with_weight
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.interval_scales import SCALES, Interval, Limits
from loo_advisor.evaluate.scoring.losses import row_losses
from loo_advisor.evaluate.scoring.stationarity import is_stationary, trends
from loo_advisor.evaluate.scoring.tested import Estimate, Tested
from loo_advisor.evaluate.scoring.variance import NoInterval, variance_of

LATEST_SHARE = 0.2
MOST_DRIFT = 0.5
"""As a share of the value. A steep trend widens its own interval, which then says nothing."""
DOMINANT_SHARE = 0.9
SECOND_ORDER = 3
"""Where a model nearly predicts the mean, no unit moves its skill, but the error of that mean does. With v as its
variance over the target's, leaving units out gives an R² of -2v where the truth is -vχ², and E(2 − χ²)² = 3."""


def interval_for(experiment: Experiment, metric: Metric, value: float, estimates: Sequence[Estimate]) -> Interval:
    """Raises `NoInterval` where there is none."""
    first, units, is_root = estimates[0], experiment.independent_units, metric.aggregation == "root-mean"
    time = None if units.time is None else units.time_points(first.rows)
    origins = first.tested.folds if experiment.is_backtest else None
    if shortage := too_few_for_interval(len(first.rows), None, None, origins):
        raise NoInterval(shortage)
    if metric.formula == "skill" and time is not None and not is_stationary(first.tested.target, time):
        raise NoInterval("the target trends or wanders, so this metric depends on the period")
    if metric.formula == "skill" and _rests_on_one_unit(experiment, metric, first.tested):
        raise NoInterval("the target's variance rests on one unit")
    variance = variance_of(estimates, experiment)
    if metric.formula == "skill":
        least = SECOND_ORDER * ((1 - value) * _variance_of_the_mean(experiment, first.tested)) ** 2
        variance = replace(variance, over_units=max(variance.over_units, least))
    factor = inflation.of_a_score(estimates, units, metric, variance.over_units, variance.degrees + 1)
    interval = SCALES[metric.interval](value**2 if is_root else value, replace(variance, inflation=factor), estimates)
    if time is not None and _drifts_out_of(interval.limits, first, time):
        raise NoInterval("the loss trends over time, so the latest origins are the better guide")
    low, high = interval.limits
    return Interval((low**0.5, high**0.5), interval.method) if is_root else interval


def _variance_of_the_mean(experiment: Experiment, tested: Tested) -> float:
    """Of the tested target, over its units, as a share of the target's own variance."""
    deviations = tested.target.columns - tested.shares @ tested.target.columns
    memberships = experiment.independent_units.memberships(tested.rows)
    sums = [sums_by(codes[0], tested.shares * column) for codes in memberships for column in deviations.T]
    return float(sum(each @ each for each in sums) / (tested.shares @ deviations**2).sum())


def _drifts_out_of(limits: Limits, estimate: Estimate, time: Rows) -> bool:
    """Whether the metric trends, and the latest part of the backtest is far from the whole."""
    latest = time >= (1 - LATEST_SHARE) * time.max()
    if not (share := estimate.leverage[latest].sum()):
        return False
    drift = estimate.influence[latest].sum() / share
    is_far = not limits[0] <= estimate.value + drift <= limits[1] or abs(drift) > MOST_DRIFT * abs(estimate.value)
    return is_far and trends(estimate.influence, estimate.leverage, time)


def require_enough(experiment: Experiment, repeats: Repeats) -> None:
    """Raises `NoInterval` if the design rules out every interval, of a score or of a difference."""
    if experiment.forced:
        raise NoInterval("the plan was forced")
    if experiment.biased:
        raise NoInterval(experiment.biased)
    if experiment.units.time is not None and _periods_overlap(experiment.units.time, repeats):
        raise NoInterval("the test periods overlap")
    if shortage := _shortage(experiment, min(repeats, key=lambda each: len(each.rows))):
        raise NoInterval(shortage)


def _periods_overlap(time: Rows, repeats: Repeats) -> bool:
    """Whether some time point is forecast from two origins. A row that is tested again lies in a further repeat."""
    first, *others = repeats
    return bool(others or straddles(Partition(first.fold_of_row[first.rows]), recoded(time[first.rows])).any())


def _shortage(experiment: Experiment, held_out: HeldOut) -> str | None:
    units, layout = experiment.independent_units, experiment.layout
    rows = with_weight(layout, held_out).rows
    named = experiment.in_counted_units(rows)
    memberships = units.memberships(named) if units.factors else []
    if memberships and (fewest := min(map(distinct, memberships))) < FEWEST_GROUPS:
        return f"only {counted(fewest, units.kind)}, of the {FEWEST_GROUPS} needed"
    points = None if units.time is None else distinct(units.time[rows])
    if shortage := too_few_for_interval(len(rows), None, points, None):
        return shortage
    y = layout.y[named]
    members = (y == label for label in range(layout.target.n_classes))
    holders = [distinct(memberships[0][:, each]) if memberships else int(each.sum()) for each in members]
    if holders and (rarest := min(holders)) < FEWEST_OF_A_CLASS:
        noun = f"tested {units.kind}" if memberships else "tested row"
        return f"a class has only {counted(rarest, noun)}, of the {FEWEST_OF_A_CLASS} needed"
    return None


def _rests_on_one_unit(experiment: Experiment, metric: Metric, tested: Tested) -> bool:
    """Without that unit a skill score would be another number altogether, which its influence does not show."""
    spread = tested.shares * row_losses(metric, tested.target.y, tested.target.constant(tested.shares))
    memberships = experiment.independent_units.memberships(tested.rows)
    return any(sums_by(codes[0], spread).max() > DOMINANT_SHARE * spread.sum() for codes in memberships)
