"""Coverage, width and bias of a score. A setting is one scenario with one of its metrics."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.coverage.populations import EVEN, RARE, THREE, Population
from benchmarks.coverage.tables import Trial, bias_cell, coverage, percent, table, width
from benchmarks.coverage.trials import Model, Replicate
from loo_advisor.evaluate.folds.base import Partition
from loo_advisor.evaluate.scoring.choosing import measures_for
from loo_advisor.evaluate.scoring.scored import Scored

REPLICATES = 1_000
"""Trees and classes, which are slower, get half."""
GOAL = 0.93
BY_ROW = "by row"
BY_ROW_REPLICATES = 100
"""Leave-one-out by row is scored in this many replicates, where it leaks."""


@dataclass(frozen=True)
class Scenario:
    data: str
    population: Population
    scheme: str
    """What the product recommends for such a table."""
    learner: str

    @property
    def metrics(self) -> list[str]:
        """The bias of the first one is reported."""
        if not self.population.class_shares:
            return ["mse", "mae", "r2"]
        metrics = ["accuracy", "log_loss", "brier", "auc", "balanced_accuracy", "mcc"]
        if len(self.population.class_shares) == 2:
            metrics += ["f1", "sensitivity", "specificity", "npv"]
        if len(self.population.class_shares) == 2 and self.learner == "logistic":
            metrics.append("calibration_slope")
        return metrics


def _each(data: str, population: Population, scheme: str, *learners: str) -> list[Scenario]:
    return [Scenario(data, population, scheme, learner) for learner in learners]


def _classes(design: str, size: int, shares: tuple[float, ...] = EVEN, **more: bool) -> Population:
    return Population(design, size, class_shares=shares, **more)


_ROWS, _GROUPS, _ORIGINS = "kfold:10x5", "group-kfold:10x5", "rolling:10"
_STRATA, _TRIMMED = "stratified-kfold:10x5", "trimmed-stratified-kfold:10x5"
_GROUP_STRATA = "stratified-group-kfold:5x5"
SCENARIOS = [
    *_each("30 rows", Population("rows", 30), "loo", "ridge", "1-NN", "tree"),
    *_each("200 rows", Population("rows", 200), _ROWS, "ridge", "1-NN", "tree"),
    *_each("2,000 rows", Population("rows", 2_000), "kfold:10", "ridge"),
    *_each("150 rows, weighted", Population("rows", 150, weighted=True), _ROWS, "ridge"),
    *_each("60 rows, 30 inputs", Population("rows", 60, inputs=30), "loo", "ridge"),
    *_each("100 rows, heavy tails", Population("rows", 100, heavy_tails=True), _ROWS, "ridge"),
    *_each("80 rows, 12 inputs", Population("rows", 80, inputs=12), _ROWS, "tuned ridge", "5-NN"),
    *_each("12 groups", Population("groups", 12), "logo", "ridge", "1-NN", "tree"),
    *_each("40 groups", Population("groups", 40), _GROUPS, "ridge", "5-NN", "1-NN"),
    *_each("50 uneven groups", Population("groups", 50, uneven=True), _GROUPS, "ridge"),
    *_each("12 groups, 12 inputs", Population("groups", 12, inputs=12), "logo", "ridge", "tuned ridge"),
    *_each("40 groups, 12 inputs", Population("groups", 40, inputs=12), _GROUPS, "1-NN"),
    *_each("12 groups, no signal", Population("groups", 12, pure_noise=True), "logo", "ridge"),
    *_each("series of 100", Population("series", 100), _ORIGINS, "ridge", "1-NN", "tree"),
    *_each("series of 400", Population("series", 400), _ORIGINS, "ridge", "1-NN", "tuned ridge"),
    *_each("series of 200, φ = 0.9", Population("series", 200, autocorrelation=0.9), _ORIGINS, "ridge", "1-NN"),
    *_each("panel of 15 × 40", Population("panel", 40, entities=15), "group-rolling:10", "ridge"),
    *_each("60 rows, 2 classes", _classes("rows", 60), _TRIMMED, "logistic", "tree"),
    *_each("200 rows, 2 classes", _classes("rows", 200), _STRATA, "logistic", "1-NN"),
    *_each("200 rows, 15% positive", _classes("rows", 200, RARE), _STRATA, "logistic"),
    *_each("150 rows, 3 classes", _classes("rows", 150, THREE), _STRATA, "logistic", "1-NN"),
    *_each("20 groups, 2 classes", _classes("groups", 20), _GROUP_STRATA, "logistic", "1-NN"),
    *_each("40 groups, a label each", _classes("groups", 40, label_per_group=True), _GROUP_STRATA, "5-NN"),
    *_each("200 rows, no signal", _classes("rows", 200, pure_noise=True), _STRATA, "logistic"),
    *_each("20 groups, no signal", _classes("groups", 20, pure_noise=True), _GROUP_STRATA, "logistic"),
    *_each("series of 400, 2 classes", _classes("series", 400), _ORIGINS, "logistic"),
]


def trials(scenario: Scenario, replicates: int) -> dict[str, list[Trial]]:
    """By metric, and under `BY_ROW` the first metric by leave-one-out."""
    results, model = defaultdict(list), Model(scenario.learner)
    is_slow = scenario.learner == "tree" or scenario.population.class_shares
    for number in range(replicates // 2 if is_slow else replicates):
        replicate = Replicate(scenario.population, scenario.scheme, number)
        experiment, repeats = replicate.experiment, replicate.repeats(model)
        measures = measures_for(scenario.metrics, experiment.layout.target)
        for measure, truth in zip(measures, replicate.truths(model, measures), strict=True):
            if np.isfinite((scored := Scored(experiment, measure, repeats)).value):
                results[measure.metric.name].append(Trial(truth, scored.value, scored.record().interval))
        if scenario.population.design != "rows" and scenario.learner != "tree" and number < BY_ROW_REPLICATES:
            by_row = replicate.held_out(model, Partition(np.arange(len(experiment.layout))))
            estimate = Scored(experiment, measures[0], [by_row]).value
            results[BY_ROW].append(Trial(results[scenario.metrics[0]][-1].truth, estimate, None))
    return results


def _row(scenario: Scenario, results: dict[str, list[Trial]], metrics: list[str]) -> list[str]:
    first = scenario.metrics[0]
    return [
        scenario.data,
        scenario.learner,
        *(percent(coverage(results[each]), least=GOAL) if each in scenario.metrics else "" for each in metrics),
        f"{np.nanmedian([width(results[each]) for each in scenario.metrics]):.2f}",
        percent(np.mean([each.interval is None for each in results[first]])),
        *(bias_cell(first, results[each]) for each in (first, BY_ROW)),
    ]


def lines(replicates: int, only: str) -> Iterator[str]:
    results = {each: trials(each, replicates) for each in SCENARIOS if only in each.data}
    for has_classes in (False, True):
        if part := [each for each in results if bool(each.population.class_shares) == has_classes]:
            metrics = list(dict.fromkeys(metric for scenario in part for metric in scenario.metrics))
            header = ["data", "learner", *metrics, "width", "no interval", "bias", "bias of row LOO"]
            yield from table(header, (_row(each, results[each], metrics) for each in part))
    if settings := [results[scenario][metric] for scenario in results for metric in scenario.metrics]:
        shares = np.array([coverage(each) for each in settings])
        yield (
            f"{np.sum(shares >= GOAL)} of {len(shares)} settings cover at least {GOAL:.0%} "
            f"(median {np.nanmedian(shares):.1%}, lowest {np.nanmin(shares):.1%}). "
            f"The median width is {np.nanmedian([width(each) for each in settings]):.2f}.\n"
        )
