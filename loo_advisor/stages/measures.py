"""The metrics of a run, and what a model must output to serve them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring.choosing import measures_for, positive_label
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.inputs.table import TableInput


@dataclass(frozen=True)
class Metrics:
    measures: Sequence[Measure]
    """The first one tunes."""
    are_defaults: bool
    """Nobody asked for these, so any that the model or the folds cannot support may be left out."""
    positive: str | None


def metrics_for(table: TableInput) -> Metrics:
    options, target = table.options, table.layout.target
    given = table.request.metrics or options.metric
    measures = measures_for(given, target, options.positive, options.threshold)
    return Metrics(measures, not given, positive_label(measures, target))


def needs_probability(measure: Measure, layout: Layout, models: int = 1) -> bool:
    """Margins rank two classes for one kind of model; more of either needs a common scale."""
    several = models > 1 or len(layout.target.class_labels) > 2
    return measure.needs_probabilities or (measure.metric.response == "ranking" and several)


def _takes_margins(measure: Measure, layout: Layout) -> bool:
    return measure.metric.response == "ranking" and not needs_probability(measure, layout)


def is_served(measure: Measure, methods: Collection[str], layout: Layout) -> bool:
    by_labels = measure.metric.response == "prediction" and not measure.threshold
    by_margins = "decision_function" in methods and _takes_margins(measure, layout)
    return by_labels or by_margins or "predict_proba" in methods


def served_by(estimators: Sequence[object], metrics: Metrics, layout: Layout) -> tuple[Metrics, list[str]]:
    """The metrics that these estimators can serve, and the methods to call on them."""

    def offered(method: str) -> bool:
        return bool(layout.target.class_labels) and all(hasattr(each, method) for each in estimators)

    methods = ["predict", "predict_proba"] if offered("predict_proba") else ["predict"]
    if offered("decision_function") and any(_takes_margins(each, layout) for each in metrics.measures):
        methods.append("decision_function")
    served = []
    for measure in metrics.measures:
        if is_served(measure, methods, layout):
            served.append(measure)
        elif measure.threshold:
            raise AdvisorError("--threshold needs probabilities, and the model has no predict_proba.")
        elif not metrics.are_defaults:
            raise AdvisorError(f"{measure.metric.name} needs probabilities, and the model has no predict_proba.")
    return replace(metrics, measures=served), methods
