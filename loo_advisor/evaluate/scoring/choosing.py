"""From the metrics as the user gave them to measures. Each one is settled alone, so none changes another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from loo_advisor.concepts.metrics import Metric, require_metric
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.words import listed
from loo_advisor.evaluate.scoring.callables import MetricCallable
from loo_advisor.evaluate.scoring.measures import Measure, Threshold
from loo_advisor.evaluate.scoring.tested import Tested
from loo_advisor.evaluate.targets import Target

AT_A_THRESHOLD = ("auc", "sensitivity", "specificity", "ppv", "npv", "accuracy", "log_loss")
"""The default metrics where a threshold is stated."""


def measures_for(
    given: Sequence[Any],
    target: Target,
    positive: str | None = None,
    threshold: float | None = None,
) -> list[Measure]:
    """A measure for each name, scorer or function; for none, the task's defaults."""
    index = positive_index(target, positive)
    defaults = TASKS[target.task].default_metrics if threshold is None else AT_A_THRESHOLD
    if threshold is not None and not target.is_binary:
        raise AdvisorError("--threshold is the cut-off between two classes, and the target does not have two.")
    measures = [
        Measure(require_metric(each), index)
        if isinstance(each, str)
        else _callables_measure(each, target, index, stated=positive is not None)
        for each in given or defaults
    ]
    for measure in measures:
        _require_fit(measure.metric, target)
    if threshold is not None:
        measures = _with_threshold(measures, threshold)
    return _named_apart(measures)


def run_positive(measures: Sequence[Measure]) -> int:
    """The index of the class that the run is about: that of a metric which depends on it, the plainly named first."""
    about_a_class = [each for each in measures if positive_matters(each)]
    return min(about_a_class or measures, key=lambda each: "(" in each.metric.name).positive


def positive_label(measures: Sequence[Measure], target: Target) -> str | None:
    """That class's label, where there are two."""
    return str(target.shown(run_positive(measures))) if target.is_binary else None


def positive_matters(measure: Measure) -> bool:
    if measure.function:
        return MetricCallable.of(measure.function).takes_positive
    return measure.metric.depends_on_positive


def positive_index(target: Target, label: str | None) -> int:
    """The index of the class with this label. Without one it is 1 or true, else the rarest class."""
    if not target.n_classes:
        return 0
    spellings = [spelled_label(each) for each in target.class_labels]
    if label is not None:
        names = [str(each) for each in target.class_labels]
        if spelled_label(label) not in spellings:
            hint = did_you_mean(label, names)
            raise AdvisorError(f"--positive {label!r} is not a class.{hint} They are: {listed(names)}.")
        return names.index(label) if label in names else spellings.index(spelled_label(label))
    if set(spellings) in ({"0", "1"}, {"-1", "1"}):
        return spellings.index("1")
    counts = np.bincount(target.y)
    return int(np.flatnonzero(counts == counts.min())[-1])


def spelled_label(label: Any) -> str:
    """The same for labels that differ only in how they were written, such as 1, 1.0 and True."""
    text = str(label).strip().casefold().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)


def _require_fit(metric: Metric, target: Target) -> None:
    classes = target.n_classes
    if metric.task != target.task:
        raise AdvisorError(f"The metric {metric.name} is for {metric.task}, and this is {target.task}.")
    if metric.binary_only and classes > 2:
        raise AdvisorError(
            f"{metric.name} is for two classes and the target has {classes:,}. "
            "Use a metric for several classes, such as auc, f1_macro or balanced_accuracy."
        )
    if metric.loss == "top_two_hit" and metric.formula and classes == 2:
        raise AdvisorError("top_k_accuracy looks at the two likeliest classes, so with two it is always 1.")


def _with_threshold(measures: list[Measure], probability: float) -> list[Measure]:
    threshold = Threshold(run_positive(measures), probability)
    return [replace(each, threshold=threshold) if each.metric.response == "prediction" else each for each in measures]


def _callables_measure(given: Any, target: Target, positive: int, *, stated: bool) -> Measure:
    """A scorer or function is about its own `pos_label`, else the stated class, else its default for `pos_label`."""
    parts = MetricCallable.of(given)
    closest, classes, keywords = parts.closest, target.class_labels, parts.keywords
    passed = len(classes) - 1  # whose probability scikit-learn's scorers pass
    if target.is_binary and parts.takes_positive:
        label = keywords.get("pos_label")
        if label is None:
            label = classes[positive] if stated or parts.positive_label not in classes else parts.positive_label
        if label not in classes:
            raise AdvisorError(f"pos_label={label!r} is not a class. They are: {listed(list(map(repr, classes)))}.")
        positive = passed = classes.index(label)
        keywords = keywords | {"pos_label": label}
    function = partial(parts.function, **keywords)

    if closest:
        metric = replace(closest, name=parts.name)
        if parts.further_keywords.keys() <= ({"pos_label"} if target.is_binary else set()):
            return Measure(metric, positive)
        metric = replace(metric, formula=None, loss=None, interval=None)
        if closest.aggregation != "per-fold":
            metric = replace(metric, aggregation="pooled")
        return Measure(metric, passed, function)
    metric = Metric(parts.name, "", target.task, "pooled", is_loss=parts.sign < 0)
    if parts.takes_model or set(parts.methods) - {"predict", "predict_proba"}:
        return Measure(replace(metric, aggregation="per-fold"), positive, scorer=given)
    if parts.methods[:1] == ("predict_proba",):  # it may rank them, and then pooling would bias it
        return Measure(replace(metric, response="probability", aggregation="per-fold"), passed, function)
    measure = Measure(metric, positive, function)
    return measure if parts.methods else replace(measure, metric=replace(metric, is_loss=_is_loss(measure, target)))


def _is_loss(measure: Measure, target: Target) -> bool:
    """A bare function does not say which way is better, so compare perfect predictions with the worst ordering."""
    rows = np.argsort(target.y)
    ranked, weights, fold = target.subset(rows), np.ones(len(rows)), np.zeros_like(rows)
    perfect, worst = (Tested(ranked, {"predict": y}, weights, fold, rows) for y in (ranked.y, ranked.y[::-1]))
    return measure.value(perfect) < measure.value(worst)


def _named_apart(measures: list[Measure]) -> list[Measure]:
    """Two of the user's own functions may share a name, as lambdas do."""
    named: dict[str, Measure] = {}
    for number, measure in enumerate(measures, 1):
        if measure.metric.name in named and measure != named[measure.metric.name]:
            measure = replace(measure, metric=replace(measure.metric, name=f"{measure.metric.name}_{number}"))
        named[measure.metric.name] = measure
    return list(named.values())
