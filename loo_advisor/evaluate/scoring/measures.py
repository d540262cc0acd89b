"""A metric as something to compute: from the table of metrics, or the user's own scorer or function."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from loo_advisor.concepts.metrics import Formula, Metric, require_metric
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.scoring.calibration import calibration_slope
from loo_advisor.evaluate.scoring.callables import MetricCallable
from loo_advisor.evaluate.scoring.confusion import confusion_estimate
from loo_advisor.evaluate.scoring.losses import mean_loss, skill
from loo_advisor.evaluate.scoring.ranking import auc_estimate, ranking
from loo_advisor.evaluate.scoring.set_metrics import set_value
from loo_advisor.evaluate.scoring.tested import Estimate, Tested
from loo_advisor.evaluate.targets import Outputs, Target

FORMULAS: dict[Formula | None, Callable[[Metric, Tested, int], Estimate]] = {
    "mean": mean_loss,
    "skill": skill,
    "confusion": confusion_estimate,
    "auc": auc_estimate,
    "calibration": calibration_slope,
}


@dataclass(frozen=True)
class Threshold:
    """One of two classes is predicted wherever its probability is at least this."""

    positive: int
    probability: float

    def applied(self, outputs: Outputs) -> Outputs:
        if "predict_proba" not in outputs:  # a baseline such as the last value
            return outputs
        reached = outputs["predict_proba"][:, self.positive] >= self.probability
        return outputs | {"predict": np.where(reached, self.positive, 1 - self.positive)}


@dataclass(frozen=True)
class Measure:
    metric: Metric
    positive: int = 1
    """The index of the class that a two-class metric is about."""
    function: Callable[..., float] | None = None
    """The user's own, of (actual, predicted)."""
    scorer: Callable[[Any, Any, Any], float] | None = None
    """The user's own, of (fitted model, X, y). It runs inside each fold, and its value is stored among the outputs."""
    threshold: Threshold | None = None

    @property
    def is_row_wise(self) -> bool:
        return self.metric.formula == "mean"

    @property
    def needs_probabilities(self) -> bool:
        return self.metric.response == "probability" or self.threshold is not None

    @property
    def takes_weights(self) -> bool:
        return MetricCallable.of(self.function).takes_weights if self.function else not self.scorer

    def estimate(self, tested: Tested) -> Estimate:
        """For a metric that has a formula."""
        return FORMULAS[self.metric.formula](self.metric, tested, self.positive)

    def value(self, tested: Tested) -> float:
        """The metric of one repeat, before any root is taken. NaN if it is undefined on a fold: none is dropped."""
        if not len(tested.rows):
            return np.nan
        if self.metric.formula:
            return self.estimate(tested).value
        if self.metric.aggregation != "per-fold":
            return self._on_set(tested)
        values = []
        for fold in tested.by_fold():
            values.append(self._on_set(fold))
            if np.isnan(values[-1]):
                break
        return float(np.mean(values))

    def _on_set(self, tested: Tested) -> float:
        if self.scorer:  # a scorer's losses are negative
            stored = float(np.mean(tested.outputs.get(self.metric.name, np.nan)))
            return -stored if self.metric.is_loss else stored
        if self._lacks_variety(tested):
            return np.nan
        with warnings.catch_warnings(action="ignore"):  # an undefined value is reported by the caller
            if self.function:
                return self._users_value(self.function, tested)
            return set_value(self.metric, tested, self.positive)

    def _lacks_variety(self, tested: Tested) -> bool:
        """Where scikit-learn would give an arbitrary number, such as an explained variance or a precision of 0."""
        classes, needed = tested.target.n_classes, 1
        if self.metric.needs_variety and (self.metric.aggregation == "per-fold" or not classes):
            needed = max(2, classes)
        return len(np.unique(tested.target.y)) < needed

    def _users_value(self, function: Callable[..., float], tested: Tested) -> float:
        target, outputs = tested.target, tested.outputs
        if self.metric.response == "prediction":
            predicted = target.decoded(outputs["predict"])
        elif self.metric.response == "ranking" and target.is_binary:
            predicted = ranking(outputs, self.positive)
        else:
            predicted = outputs["predict_proba"][:, self.positive if target.is_binary else slice(None)]
        keywords = {"sample_weight": tested.weights} if (tested.weights != 1).any() else {}
        try:
            return float(function(target.labels, predicted, **keywords))
        except Exception as error:
            raise AdvisorError(f"The metric {self.metric.name} failed: {error}") from error


def row_wise(measure: Measure, target: Target, outputs: Outputs) -> Measure:
    """The measure itself if it is a mean over rows, else the usual one that is and that these outputs serve."""
    if measure.is_row_wise:
        return measure
    name = "log_loss" if "predict_proba" in outputs else TASKS[target.task].row_metric
    return Measure(require_metric(name), measure.positive)


def known_metric(given: Any) -> Metric | None:
    """The table's entry for a name, or for a scikit-learn function or scorer that computes just that."""
    if isinstance(given, str):
        return require_metric(given)
    parts = MetricCallable.of(given)
    return None if parts.further_keywords else parts.closest


def metric_name(given: Any) -> str:
    return require_metric(given).name if isinstance(given, str) else MetricCallable.of(given).name
