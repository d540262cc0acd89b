"""Paired differences between models that were scored on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.scores import LEVEL, Difference, UnitCount
from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.scoring import inflation
from loo_advisor.evaluate.scoring.aggregation import Repeats, are_repeats
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.interval_scales import CHANCE_AUC
from loo_advisor.evaluate.scoring.intervals import interval_for, require_enough
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.scored import Scored
from loo_advisor.evaluate.scoring.tested import Estimate
from loo_advisor.evaluate.scoring.variance import NoInterval, Variance, variance_of

SAME_SCORE = 1e-9
"""Scores that differ by less than this share of their size differ by rounding."""
FEWEST_FOLDS = 5
JACKKNIFE_SETS = 10
"""More folds are dealt into this many sets. Leaving out single rows would not show a median's variance."""


def compare_models(
    experiment: Experiment, measures: Sequence[Measure], models: Mapping[str, Repeats]
) -> tuple[Difference, ...]:
    """Each later model less the first, metric by metric."""
    differences: list[Difference] = []
    for measure in measures:
        reference, *others = (Scored(experiment, measure, repeats, name) for name, repeats in models.items())
        differences += differences_from(reference, others)
    return tuple(differences)


def differences_from(reference: Scored, models: Sequence[Scored]) -> list[Difference]:
    """With p-values adjusted for there being several."""
    differences = [_difference(model, reference) for model in models]
    p_values = {index: each.p_value for index, each in enumerate(differences) if each.p_value is not None}
    for index, p_value in zip(p_values, holm(list(p_values.values())), strict=True):
        metric, better = reference.measure.metric, None
        if p_value < LEVEL and metric.ideal is None:  # slopes may differ and be equally far from 1
            better = "model" if metric.shortfall(differences[index].value) < 0 else "reference"
        differences[index] = differences[index].replace(p_value=p_value, better=better)
    return differences


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(each)) for each in adjusted]


def _difference(model: Scored, reference: Scored) -> Difference:
    metric, value = model.measure.metric, model.required_value - reference.required_value
    difference = Difference(model=model.name, reference=reference.name, metric=metric.name, value=value)
    try:
        if metric.formula == "auc" and _ranks_nothing(reference):
            return _from_chance(difference, model)
        variance = _over_units(model, reference) if metric.formula else _over_folds(model, reference)
    except NoInterval as reason:
        return difference.replace(no_interval=str(reason))
    rounding = SAME_SCORE * max(abs(model.value), abs(reference.value))
    if variance.standard_error <= rounding:
        # Every unit shows the same difference. With no spread to measure, it is taken about zero, as a sign test does.
        variance = replace(variance, over_units=value**2 / (variance.degrees + 1))
    statistic = abs(value) / variance.standard_error if abs(value) > rounding else 0
    name = "a paired t interval" if metric.formula else "the corrected resampled t interval on fold scores"
    return difference.replace(
        interval=(value - variance.margin, value + variance.margin),
        interval_method=variance.method(name),
        p_value=float(2 * special.stdtr(variance.degrees, -statistic)),
    )


def _ranks_nothing(scored: Scored) -> bool:
    return abs(scored.value - CHANCE_AUC) < SAME_SCORE and all(
        np.abs(each.influence).sum() < SAME_SCORE for each in scored.estimates
    )


def _from_chance(difference: Difference, model: Scored) -> Difference:
    """A baseline's AUC is 0.5 on any rows, so the model's own interval decides, and the two cannot disagree."""
    interval = interval_for(model.experiment, model.measure.metric, model.value, model.estimates)
    low, high = interval.limits
    return difference.replace(
        interval=(low - CHANCE_AUC, high - CHANCE_AUC),
        interval_method=interval.method,
        p_value=interval.test.p_value(CHANCE_AUC) if interval.test else None,
    )


def _over_units(model: Scored, reference: Scored) -> Variance:
    """Repeats average away the part of the variance that comes from how the folds fell."""
    experiment, paired = model.experiment, _paired(_on_reported_scale(model), _on_reported_scale(reference))
    if len(paired) == 1 or not are_repeats(paired):
        variance = variance_of(paired, experiment)
    elif model.measure.metric.formula == "auc":
        # Placements within folds of a few groups would lose too much by averaging.
        variance = variance_of(_paired(_placed_among_all(model), _placed_among_all(reference)), experiment)
        from_folds = max(0, variance_of(paired, experiment).over_units - variance.over_units)
        variance = replace(variance, over_units=variance.over_units + from_folds / len(paired))
    else:
        influence, leverage = np.mean([(each.influence, each.leverage) for each in paired], axis=0)
        variance = variance_of([replace(paired[0], influence=influence, leverage=leverage)], experiment)
    factor = inflation.of_a_difference([model.estimates, reference.estimates], experiment.independent_units)
    return replace(variance, inflation=factor)


def _paired(own: Sequence[Estimate], others: Sequence[Estimate]) -> list[Estimate]:
    return [
        Estimate(a.tested, a.value - b.value, a.influence - b.influence, (a.leverage + b.leverage) / 2)
        for a, b in zip(own, others, strict=True)
    ]


def _placed_among_all(scored: Scored) -> list[Estimate]:
    """Each repeat's AUC with its folds pooled."""
    layout = scored.experiment.layout
    return [scored.measure.estimate(scored.scorer.tested(layout, each, pool=True)) for each in scored.repeats]


def _on_reported_scale(scored: Scored) -> Sequence[Estimate]:
    """Takes the root of a mean by the delta method."""
    if scored.measure.metric.aggregation != "root-mean" or not scored.value:
        return scored.estimates
    slope = 1 / (2 * scored.value)
    return [replace(each, value=slope * each.value, influence=slope * each.influence) for each in scored.estimates]


def _over_folds(model: Scored, reference: Scored) -> Variance:
    """Nadeau and Bengio's variance, for a metric that cannot be taken apart by row."""
    experiment = model.experiment
    require_enough(experiment, model.repeats)
    if experiment.units.time is not None or experiment.units.kind == "level":
        raise NoInterval("no method for this metric")
    try:
        differences = _fold_scores(model) - _fold_scores(reference)
    except AdvisorError as error:  # the user's own function may fail on part of the rows
        raise NoInterval("it is undefined on some test set") from error
    if not np.isfinite(differences).all():
        raise NoInterval("it is undefined on some test set")
    count, folds = len(differences), len(differences) / len(model.repeats)
    over_folds = float(differences.var(ddof=1)) / count
    return Variance(over_folds, count - 1, (UnitCount(kind="fold", count=count),), 1 + count / (folds - 1))


def _fold_scores(scored: Scored) -> Floats:
    """Those of every repeat. A pooled metric may be another quantity on one fold, so it gives pseudo-values."""
    measure, scores = scored.measure, []
    for held_out in scored.repeats:
        tested = scored.scorer.tested(scored.experiment.layout, held_out)
        if tested.folds < FEWEST_FOLDS:
            raise NoInterval(f"this metric needs {FEWEST_FOLDS} folds")
        if measure.metric.aggregation == "per-fold":
            scores += [measure.value(fold) for fold in tested.by_fold()]
            continue
        whole, sets = measure.value(tested), min(JACKKNIFE_SETS, tested.folds)
        rests = (tested.part(np.flatnonzero(tested.fold % sets != each)) for each in range(sets))
        scores += [sets * whole - (sets - 1) * measure.value(rest) for rest in rests]
    return np.array(scores)
