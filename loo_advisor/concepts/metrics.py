"""What is known about each metric. Rules, recommendation, scanner and runner all read this one table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from loo_advisor.core.design import Plan
from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.record import Task

Formula = Literal["mean", "skill", "confusion", "auc", "calibration"]
IntervalKind = Literal["log", "unexplained", "wilson", "signed-wilson", "auc", "t"]
MATERIAL_SHARE = 0.1
MATERIAL_GAP = 0.05
"""Two losses differ materially by that share of the larger, and two other scores by this much."""


@dataclass(frozen=True)
class Metric:
    name: str
    """The scikit-learn scorer's name without `neg_`, or the short name that the user chose."""
    function: str
    """Its function in `sklearn.metrics` or, for a correlation, in `scipy.stats`. Empty if neither has it."""
    task: Task
    aggregation: Literal["mean", "root-mean", "pooled", "per-fold"]
    """The sound way to combine held-out predictions."""
    is_loss: bool = False
    ideal: float | None = None
    """The best value, where that is neither the lowest nor the highest."""
    formula: Formula | None = None
    """How it is computed together with each row's influence on it. Without one, its `function` is called."""
    loss: str | None = None
    """The row loss that it is the mean of or, for a skill score, the share of which the model removes."""
    interval: IntervalKind | None = None
    response: Literal["prediction", "probability", "ranking"] = "prediction"
    average: str | None = None
    of_negative_class: bool = False
    on_one_row: Literal["fine", "undefined", "degenerate"] = "fine"
    """What scikit-learn's scorer does on a test fold of one row."""
    becomes: str = ""
    """What the mean over one-row folds really is, when it is degenerate."""
    without_variety: Literal["fine", "undefined", "degenerate"] = "fine"
    """What the scorer does on a larger test fold that lacks a class, or whose target is constant."""
    labels_help: bool = False
    """Passing `labels=` makes it defined on any fold."""
    binary_only: bool = False
    needs_two_classes_at_most: bool = False
    """It copes with a missing class only if the target has two classes."""

    @property
    def can_be_pooled(self) -> bool:
        """Predictions from different folds may be scored together. Ranking them is biased."""
        return self.aggregation != "per-fold"

    @property
    def is_bounded(self) -> bool:
        """It is a share, or like one, so its variance follows from its value."""
        return self.interval in ("wilson", "signed-wilson", "auc")

    @property
    def needs_variety(self) -> bool:
        """It fails on a test fold that lacks a class, or whose target is constant."""
        return self.without_variety != "fine"

    @property
    def divides_by_spread(self) -> bool:
        """It is relative to the spread of the tested amounts, as R² is."""
        return self.task == "regression" and self.needs_variety

    @property
    def depends_on_positive(self) -> bool:
        """With two classes, its value would change if they swapped roles."""
        return self.function == "average_precision_score" or (self.binary_only and self.formula == "confusion")

    def shortfall(self, value: Any) -> Any:
        """The value, or array of values, on a scale where lower is better."""
        if self.ideal is not None:
            return abs(value - self.ideal)
        return value if self.is_loss else -value


def differ_materially(first: float, second: float, *, is_loss: bool) -> bool:
    """Whether two values of one metric are far enough apart to show both."""
    size = max(abs(first), abs(second))
    return abs(first - second) > (MATERIAL_SHARE * size if is_loss else MATERIAL_GAP * max(1, size))


def _regression() -> Iterator[Metric]:
    def mean(loss: str, prefix: str = "mean") -> Metric:
        name = f"{prefix}_{loss}"
        return Metric(name, name, "regression", "mean", is_loss=True, formula="mean", loss=loss, interval="log")

    for name in ("squared_error", "absolute_error", "absolute_percentage_error", "squared_log_error"):
        yield mean(name)
    yield mean("poisson_deviance")
    yield mean("gamma_deviance")
    yield replace(mean("absolute_scaled_error"), name="mase", function="")
    mae = "the mean absolute error"
    for name, becomes in (("squared_error", mae), ("squared_log_error", f"{mae} of the logs")):
        yield replace(mean(name, "root_mean"), aggregation="root-mean", on_one_row="degenerate", becomes=becomes)
    for name in ("median_absolute_error", "max_error"):
        yield Metric(name, name, "regression", "pooled", is_loss=True, on_one_row="degenerate", becomes=mae)

    r2 = Metric("r2", "r2_score", "regression", "pooled", on_one_row="undefined", without_variety="degenerate")
    yield replace(r2, formula="skill", loss="squared_error", interval="unexplained")
    yield replace(r2, name="d2_absolute_error_score", function="d2_absolute_error_score")
    yield replace(
        r2,
        name="explained_variance",
        function="explained_variance_score",
        on_one_row="degenerate",
        becomes="1.0, whatever the model predicts",
    )
    for name, function in (("correlation", "pearsonr"), ("spearman", "spearmanr")):
        yield Metric(name, function, "regression", "per-fold", on_one_row="undefined", without_variety="undefined")


def _confusion() -> Iterator[Metric]:
    def pooled(name: str, function: str, becomes: str) -> Metric:
        return Metric(
            name,
            function,
            "classification",
            "pooled",
            formula="confusion",
            interval="wilson",
            on_one_row="degenerate",
            becomes=becomes,
            without_variety="degenerate",
        )

    yield Metric("accuracy", "accuracy_score", "classification", "mean", formula="mean", loss="hit", interval="wilson")
    yield pooled("balanced_accuracy", "balanced_accuracy_score", "plain accuracy")
    mcc = pooled("matthews_corrcoef", "matthews_corrcoef", "0, whatever the model predicts")
    yield replace(mcc, interval="signed-wilson")
    yield replace(pooled("kappa", "cohen_kappa_score", ""), interval="signed-wilson", on_one_row="undefined")
    for base in ("precision", "recall", "f1", "jaccard"):
        binary = pooled(base, f"{base}_score", "true positives / rows")
        yield replace(binary, average="binary", binary_only=True)
        for average in ("macro", "micro", "weighted"):
            metric = replace(pooled(f"{base}_{average}", binary.function, "plain accuracy"), average=average)
            if average == "micro" or metric.name == "recall_weighted":
                metric = replace(metric, without_variety="fine")
                if base != "jaccard":  # the others equal accuracy on any fold
                    metric = replace(metric, on_one_row="fine", becomes="")
            yield metric
    for name, function in (("specificity", "recall_score"), ("npv", "precision_score")):
        metric = pooled(name, function, "true negatives / rows")
        yield replace(metric, average="binary", of_negative_class=True, binary_only=True)
    for sign in ("positive", "negative"):
        yield replace(
            pooled(f"{sign}_likelihood_ratio", "class_likelihood_ratios", ""),
            is_loss=sign == "negative",
            interval="log",
            on_one_row="undefined",
            without_variety="undefined",
            binary_only=True,
        )


def _probability() -> Iterator[Metric]:
    log_loss = Metric(
        "log_loss",
        "log_loss",
        "classification",
        "mean",
        is_loss=True,
        formula="mean",
        loss="log_loss",
        interval="log",
        response="probability",
        on_one_row="undefined",
        without_variety="undefined",
        labels_help=True,
    )
    yield log_loss
    yield replace(
        log_loss, name="brier_score", function="brier_score_loss", loss="brier", needs_two_classes_at_most=True
    )
    top_two = replace(log_loss, is_loss=False, loss="top_two_hit", interval="wilson", response="ranking")
    yield replace(top_two, name="top_k_accuracy", function="top_k_accuracy_score")
    pooled = replace(log_loss, aggregation="pooled", is_loss=False, loss=None, labels_help=False)
    for name, loss in (("d2_log_loss_score", "log_loss"), ("d2_brier_score", "brier")):
        yield replace(pooled, name=name, function=name, formula="skill", loss=loss, interval="unexplained")
    slope = replace(pooled, ideal=1, formula="calibration", interval="t", binary_only=True)
    yield replace(slope, name="calibration_slope", function="")

    ranks = replace(pooled, aggregation="per-fold", formula=None, interval=None, response="ranking")
    auc = replace(ranks, name="roc_auc", function="roc_auc_score", formula="auc", interval="auc")
    yield replace(auc, binary_only=True)
    yield replace(auc, name="auc")  # each class against the rest, where there are more than two
    for pairing in ("ovr", "ovo"):
        yield replace(auc, name=f"roc_auc_{pairing}", response="probability", average="macro")
        yield replace(auc, name=f"roc_auc_{pairing}_weighted", response="probability", average="weighted")
    yield replace(
        ranks,
        name="average_precision",
        function="average_precision_score",
        on_one_row="degenerate",
        becomes="the share of positive rows",
        without_variety="degenerate",
        needs_two_classes_at_most=True,
    )


METRICS = {metric.name: metric for metric in (*_regression(), *_confusion(), *_probability())}
SHORT_NAMES = {
    "mse": "mean_squared_error",
    "rmse": "root_mean_squared_error",
    "rmsle": "root_mean_squared_log_error",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "brier": "brier_score",
    "mcc": "matthews_corrcoef",
    "sensitivity": "recall",
    "ppv": "precision",
}


def find_metric(name: str) -> Metric | None:
    """The metric behind a scorer name or a short name, in any letter case.

    A scorer object is named with its keywords, as in `roc_auc(max_fpr=0.1)`. It needs the same folds as without them.
    """
    name = name.partition("(")[0].strip().lower().removeprefix("neg_")
    if name in SHORT_NAMES:
        return replace(METRICS[SHORT_NAMES[name]], name=name)
    return METRICS.get(name)


def require_metric(name: str) -> Metric:
    if "(" in name:
        raise AdvisorError(f"A metric's name takes no arguments, unlike {name!r}. In Python, pass a scorer for those.")
    if metric := find_metric(name):
        return metric
    if name.endswith("_samples"):
        raise AdvisorError(f"The metric {name!r} is for several labels a row; loo-advisor takes one target column.")
    hint = did_you_mean(name.removeprefix("neg_"), [*METRICS, *SHORT_NAMES])
    raise AdvisorError(f"Unknown metric {name!r}.{hint} Give a scikit-learn regression or classification scorer name.")


def metric_of_function(function: str, average: str | None = None) -> Metric | None:
    """The metric that a call to this `sklearn.metrics` function computes."""
    matches = [metric for metric in METRICS.values() if function and metric.function == function]
    return next((metric for metric in matches if metric.average == average), matches[0] if matches else None)


def known_metrics(plan: Plan) -> list[Metric]:
    return [metric for use in plan.metrics if (metric := find_metric(use.name))]
