"""From held-out predictions to scores: each with its interval, and the figures that it should be read against."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from loo_advisor.concepts.metrics import Metric, differ_materially
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.scores import Score
from loo_advisor.evaluate.folds.base import UNTESTED
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.scoring.aggregation import Repeats
from loo_advisor.evaluate.scoring.baselines import naive_forecast, training_mean
from loo_advisor.evaluate.scoring.differences import differences_from
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.scored import Scored

COMMONEST_CLASS = "commonest_class"
_ON_THE_SAME_ROWS = ("planned", "training")
"""These claim the score's own use of the model, so they could not be compared on other rows."""
_MIXTURE = "another metric chose among the candidates, and the final one may differ widely on this"


def assess(
    experiment: Experiment,
    measures: Sequence[Measure],
    repeats: Repeats,
    others: Mapping[str, Repeats] | None = None,
    *,
    tuned_by: Sequence[Metric | None] = (),
    baselines: Mapping[str, Repeats] | None = None,
) -> tuple[Score, ...]:
    """A score for each measure.

    `others` holds further predictions of the same model, by the field of `Score` that each fills. `tuned_by` holds
    the metric that chose among candidates, if there was a choice, or None if it is not known. `baselines` replaces
    those that the experiment's folds give.
    """
    tested = np.any([each.fold_of_row != UNTESTED for each in repeats], axis=0)
    comparable: dict[str, Repeats] = {}
    for field, predictions in (others or {}).items():
        restrict = field in _ON_THE_SAME_ROWS and any(tested[each.rows].any() for each in predictions)
        comparable[field] = [each.only(tested) for each in predictions] if restrict else predictions
    baselines = baselines or baselines_of(experiment, repeats)

    scores = []
    for measure in measures:
        own = experiment
        # Candidates that tie on AUC or accuracy can be far apart in log loss, and the score is then their mixture.
        if _judges_probabilities(measure.metric) and not all(map(_judges_probabilities, tuned_by)):
            own = replace(experiment, biased=experiment.biased or _MIXTURE)
        scores.append(_score(Scored(own, measure, repeats), baselines, comparable))
    return tuple(scores)


def _judges_probabilities(metric: Metric | None) -> bool:
    return metric is not None and metric.response == "probability" and metric.formula not in ("auc", None)


def baselines_of(experiment: Experiment, repeats: Repeats) -> dict[str, Repeats]:
    """Predictions that use no input, by name. Without training rows, the baseline is the scored rows' own mean."""
    layout, time = experiment.layout, experiment.units.time
    constant = [HeldOut(each.fold_of_row, layout.target.constant(layout.weights)) for each in repeats]
    if not experiment.folds:
        return {"baseline": constant}
    baselines: dict[str, Repeats] = {"baseline": [training_mean(folds, layout) for folds in experiment.folds]}
    if time is not None and not experiment.units.factors:  # a new group has no past
        baselines["last_value"] = [naive_forecast(each, layout, time) for each in experiment.folds]
        if layout.season is not None:
            baselines["seasonal"] = [naive_forecast(each, layout, time, layout.season) for each in experiment.folds]
    elif layout.target.n_classes:
        # Holding rows out can make their class the rarer one in training, and then any guess beats the baseline.
        baselines[COMMONEST_CLASS] = constant
    return baselines


def _score(scored: Scored, baselines: Mapping[str, Repeats], others: Mapping[str, Repeats]) -> Score:
    score, metric = scored.record(), scored.measure.metric
    if metric.ideal is not None:  # a constant has no slope
        baselines = {}
    elif metric.response != "prediction":  # naive forecasts have no probabilities
        baselines = {"baseline": baselines["baseline"]}
    figures = _defined(scored, {**baselines, **others})
    if defined := [figures[name] for name in baselines if name in figures]:
        best = min(defined, key=lambda each: metric.shortfall(each.value))
        score = score.replace(against_baseline=differences_from(best, [scored])[0])
    values = {name: each.value for name, each in figures.items() if name != COMMONEST_CLASS}
    return score.replace(**values, reweighted=_reweighted(scored))


def _defined(scored: Scored, predictions: Mapping[str, Repeats]) -> dict[str, Scored]:
    """A figure for comparison may be undefined where the score is not, as a constant's correlation is."""
    ranks_classes = scored.measure.metric.response != "prediction"
    figures = {}
    for name, repeats in predictions.items():
        figure = replace(scored, repeats=repeats, name=name, may_pool=ranks_classes)
        with suppress(AdvisorError):
            if figure.is_defined:
                figures[name] = figure
    return figures


def _reweighted(scored: Scored) -> float | None:
    """The value under the other weight, where that differs materially."""
    experiment, measure = scored.experiment, scored.measure
    if experiment.weight is None or not measure.takes_weights:
        return None
    other = replace(experiment, weight="row" if experiment.weight == "group" else "group")
    value = replace(scored, experiment=other).value
    return value if differ_materially(value, scored.value, is_loss=measure.metric.is_loss) else None
