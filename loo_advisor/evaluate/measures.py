"""A metric as something to compute: from the table of metrics, or the user's own scorer or function."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.metrics import Metric, find_metric, metric_of_function, require_metric
from loo_advisor.evaluate.held_out import Outputs
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.losses import row_losses


@dataclass(frozen=True)
class Measure:
    metric: Metric
    positive: int = 1
    """The index of the class that a two-class metric is about."""
    function: Callable[[Any, Any], float] | None = None
    """The user's own, of (actual, predicted)."""
    scorer: Callable[[Any, Any, Any], float] | None = None
    """The user's own, of (fitted model, X, y). It runs inside each fold, and its value is stored among the outputs."""

    @property
    def is_row_wise(self) -> bool:
        return self.metric.aggregation in ("mean", "root-mean")

    def row_values(self, layout: Layout, outputs: Outputs) -> NDArray[np.float64]:
        return row_losses(self.metric, layout.y, outputs)

    def ranking(self, outputs: Outputs) -> NDArray[np.float64]:
        """For two classes: a score that rises with the positive one."""
        if "decision_function" in outputs:
            return outputs["decision_function"] * (1 if self.positive else -1)
        return outputs["predict_proba"][:, self.positive]

    def on_set(self, layout: Layout, outputs: Outputs) -> float:
        """The metric of these rows taken together; NaN where it is undefined."""
        if self.scorer:
            return float(outputs[self.metric.name][0]) if self.metric.name in outputs else np.nan
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # an undefined value is reported by the caller
            if self.function:
                return self._users_value(self.function, layout, outputs)
            if layout.classes is None:
                return self._regression_value(layout.y, outputs["predict"])
            return self._class_value(layout.y, len(layout.classes), outputs)

    def _users_value(self, function: Callable[[Any, Any], float], layout: Layout, outputs: Outputs) -> float:
        classes, predicted = layout.classes, outputs["predict"]
        if classes is not None:
            predicted = classes[predicted]
            if self.metric.response == "ranking" and len(classes) == 2:
                predicted = self.ranking(outputs)
            elif self.metric.response != "prediction":
                predicted = outputs["predict_proba"][:, self.positive if len(classes) == 2 else slice(None)]
        try:
            return float(function(layout.labels, predicted))
        except Exception as error:
            raise AdvisorError(f"The metric {self.metric.name} failed: {error}") from error

    def _regression_value(self, y: NDArray[Any], predicted: NDArray[Any]) -> float:
        from scipy import stats
        from sklearn import metrics

        if self.metric.without_variety != "fine" and np.ptp(y) == 0:
            return np.nan
        if self.metric.aggregation == "per-fold":
            return float(getattr(stats, self.metric.function)(y, predicted).statistic)
        return float(getattr(metrics, self.metric.function)(y, predicted))

    def _class_value(self, y: NDArray[Any], classes: int, outputs: Outputs) -> float:
        from sklearn import metrics

        metric, labels = self.metric, np.arange(classes)
        function = getattr(metrics, metric.function)
        if metric.aggregation == "per-fold":
            if np.count_nonzero(np.bincount(y)) < classes:
                return np.nan
            if classes == 2:
                return float(function(y == self.positive, self.ranking(outputs)))
            if "ovo" in metric.name:
                return float(function(y, outputs["predict_proba"], multi_class="ovo", average=metric.average))
            return float(function(y[:, None] == labels, outputs["predict_proba"], average=metric.average or "macro"))
        if metric.response == "probability":  # a skill score: the share of the prior's loss that the model removes
            loss = require_metric("log_loss" if "log_loss" in metric.name else "brier")
            prior = {"predict_proba": np.tile(np.bincount(y, minlength=classes) / len(y), (len(y), 1))}
            return float(1 - row_losses(loss, y, outputs).mean() / row_losses(loss, y, prior).mean())
        predicted = outputs["predict"]
        if metric.binary_only:
            value = function(y == self.positive, predicted == self.positive)
            return float(value[metric.is_loss] if isinstance(value, tuple) else value)  # the two likelihood ratios
        return float(
            function(y, predicted, labels=labels, average=metric.average) if metric.average else function(y, predicted)
        )


def known_metric(given: Any) -> Metric | None:
    """The table's entry for a name, a scikit-learn metric function, or a plain scorer made from one."""
    if isinstance(given, str):
        return require_metric(given)
    if not callable(given):
        raise AdvisorError(f"metric takes a name, a scorer or a function, not {type(given).__name__}.")
    function, keywords = getattr(given, "_score_func", given), dict(getattr(given, "_kwargs", {}))
    if not getattr(function, "__module__", "").startswith("sklearn.metrics"):
        return None
    if pairing := keywords.pop("multi_class", None):
        return require_metric(f"roc_auc_{pairing}{'_weighted' * (keywords.get('average') == 'weighted')}")
    average = keywords.pop("average", None)
    if average not in (None, "binary"):
        keywords.pop("pos_label", None)
    return None if keywords else metric_of_function(function.__name__, average)


def users_measure(given: Any, layout: Layout, positive: int) -> Measure:
    """Wrap a scorer or function that the table does not know."""
    function = getattr(given, "_score_func", given)
    metric = Metric(metric_name(given), "", layout.task, "pooled")
    if function is not given:
        methods = (
            given._response_method if isinstance(given._response_method, tuple | list) else [given._response_method]
        )
        if "predict" not in methods:
            response = "ranking" if "decision_function" in methods else "probability"
            metric = replace(metric, response=response, aggregation="per-fold")  # type: ignore[arg-type]
        classes = [] if layout.classes is None else list(layout.classes)
        label = given._kwargs.get("pos_label")
        positive = classes.index(label) if label in classes else len(classes) - 1  # as scikit-learn's scorers do
        return Measure(replace(metric, is_loss=given._sign < 0), positive, lambda y, p: function(y, p, **given._kwargs))
    required = [each for each in inspect.signature(given).parameters.values() if each.default is each.empty]
    if len([each for each in required if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]) == 3:
        return Measure(replace(metric, aggregation="per-fold"), scorer=given)
    # A bare function does not say which way is better, so compare perfect predictions with the worst ordering.
    measure, order = Measure(metric, positive, given), np.argsort(layout.y)
    ranked = layout.subset(order)
    perfect, reversed_ = (measure.on_set(ranked, {"predict": y}) for y in (ranked.y, ranked.y[::-1]))
    return replace(measure, metric=replace(metric, is_loss=perfect < reversed_))


def metric_name(given: Any) -> str:
    if known := known_metric(given):
        return known.name
    function = getattr(given, "_score_func", given)
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    # The user's own "rmse" need not be ours, and the rules go by name.
    return f"own_{name}" if find_metric(name) else name
