"""How often two equal models are called different, and two unequal ones are told apart.

Two models are equal if each has inputs of its own that carry as much signal. The yardstick is Nadeau and Bengio's
corrected resampled t-test on the same folds.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from benchmarks.coverage.populations import EVEN, Population
from benchmarks.coverage.tables import percent, table
from benchmarks.coverage.trials import Model, Replicate
from loo_advisor.core.scores import LEVEL
from loo_advisor.evaluate.scoring.choosing import measures_for
from loo_advisor.evaluate.scoring.differences import differences_from
from loo_advisor.evaluate.scoring.scored import Scored

REPLICATES = 1_000
GOAL = 0.07
REFERENCE, EQUAL, BETTER = (0, 1), (2, 3), (0, 1, 2)
"""The inputs of each model, out of four that matter equally."""


@dataclass(frozen=True)
class Scenario:
    data: str
    population: Population
    scheme: str
    learners: tuple[str, ...]
    metrics: tuple[str, ...]


def _both_tasks(data: str, population: Population, scheme: str, stratified: str) -> list[Scenario]:
    classes = replace(population, class_shares=EVEN)
    return [
        Scenario(data, population, scheme, ("ridge", "5-NN"), ("mse",)),
        Scenario(f"{data}, 2 classes", classes, stratified, ("logistic", "5-NN"), ("accuracy", "auc")),
    ]


SCENARIOS = [
    Scenario("40 rows", Population("rows", 40), "loo", ("ridge", "5-NN"), ("mse",)),
    *_both_tasks("160 rows", Population("rows", 160), "kfold:10x5", "stratified-kfold:10x5"),
    *_both_tasks("400 rows, no repeats", Population("rows", 400), "kfold:10", "stratified-kfold:10"),
    Scenario("20 groups", Population("groups", 20), "logo", ("ridge", "5-NN"), ("mse",)),
    *_both_tasks("36 groups", Population("groups", 36), "group-kfold:10x5", "stratified-group-kfold:5x5"),
    *_both_tasks("series of 400", Population("series", 400), "rolling:10", "rolling:10"),
    Scenario(
        "series of 400, φ = 0.9", Population("series", 400, autocorrelation=0.9), "rolling:10", ("ridge",), ("mse",)
    ),
    Scenario("series of 300, 2 origins", Population("series", 300), "rolling:2", ("ridge", "5-NN"), ("mse",)),
]


def corrected_t_test(model: Scored, reference: Scored) -> float:
    """Its p-value, with the model's advantage as its sign."""
    layout = model.experiment.layout
    own, other = (
        np.array([each.measure.value(fold) for fold in each.scorer.tested(layout, *each.repeats).by_fold()])
        for each in (model, reference)
    )
    gains, folds = -model.measure.metric.shortfall(own - other), len(model.experiment.folds[0])
    statistic = gains.mean() / np.sqrt((1 / len(gains) + 1 / (folds - 1)) * gains.var(ddof=1))
    return float(np.copysign(2 * stats.t.sf(abs(statistic), len(gains) - 1), statistic))


def verdicts(scenario: Scenario, number: int) -> dict[tuple[str, str], list[float]]:
    """By learner and metric: a false winner, then the true winner found; each by the product and by the yardstick."""
    replicate, found = Replicate(scenario.population, scenario.scheme, number), {}
    measures = measures_for(scenario.metrics, replicate.table.layout.target)
    for learner in scenario.learners:
        repeats = [replicate.repeats(Model(learner, inputs)) for inputs in (REFERENCE, EQUAL, BETTER)]
        for measure in measures:
            reference, equal, better = (Scored(replicate.experiment, measure, each) for each in repeats)
            if np.isfinite(reference.value):
                found[learner, measure.metric.name] = [
                    differences_from(reference, [equal])[0].better is not None,
                    abs(corrected_t_test(equal, reference)) < LEVEL,
                    differences_from(reference, [better])[0].better == "model",
                    0 < corrected_t_test(better, reference) < LEVEL,
                ]
    return found


def lines(replicates: int, only: str) -> Iterator[str]:
    rows, by_design = [], defaultdict(list)
    for scenario in (each for each in SCENARIOS if only in each.data):
        drawn = [verdicts(scenario, number) for number in range(replicates)]
        for key in dict.fromkeys(key for each in drawn for key in each):
            shares = np.mean([each[key] for each in drawn if key in each], axis=0)
            rows.append([scenario.data, *key, *_cells(shares)])
            by_design[scenario.population.design].append(shares)
    header = ["false winners", "by corrected t", "power", "by corrected t"]
    yield from table(["data", "learner", "metric", *header], rows)

    means = []
    for design, settings in by_design.items():
        fair = [each for each in settings if each[1] <= GOAL]
        means.append([design, str(len(settings)), *_cells(np.mean(settings, axis=0))])
        if 0 < len(fair) < len(settings):
            means.append(
                [f"{design}, where corrected t keeps its level", str(len(fair)), *_cells(np.mean(fair, axis=0))]
            )
    yield from table(["mean over", "settings", *header], means)


def _cells(shares: np.ndarray) -> list[str]:
    false_winners, power = shares[:2], shares[2:]
    return [*(percent(each, most=GOAL) for each in false_winners), *map(percent, power)]
