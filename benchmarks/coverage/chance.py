"""How often the permutation test finds skill where the inputs are noise, and where they are not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.coverage.populations import EVEN, Population
from benchmarks.coverage.tables import percent, table
from benchmarks.coverage.trials import Model, Replicate
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.scores import LEVEL, PermutationTest
from loo_advisor.evaluate.scoring.assess import assess
from loo_advisor.evaluate.scoring.choosing import measures_for
from loo_advisor.evaluate.scoring.permutation import permutation_test

REPLICATES = 1_000
SIGNAL_SHARE = 15
"""Tables with a signal take every draw, so they get one replicate in this many."""
DRAWS = 39


@dataclass(frozen=True)
class Scenario:
    data: str
    population: Population
    scheme: str
    learner: str
    metric: str


_LABELLED = Population("groups", 24, class_shares=EVEN, label_per_group=True)
SCENARIOS = [
    Scenario("40 rows", Population("rows", 40), "loo", "ridge", "mse"),
    Scenario("60 rows, 2 classes", Population("rows", 60, class_shares=EVEN), "stratified-kfold:5", "5-NN", "auc"),
    Scenario("24 groups, a label each", _LABELLED, "stratified-group-kfold:4", "5-NN", "auc"),
    Scenario("20 groups", Population("groups", 20), "logo", "ridge", "mse"),
    Scenario("20 uneven groups", Population("groups", 20, uneven=True), "logo", "ridge", "mse"),
    Scenario(
        "20 groups, 2 classes", Population("groups", 20, class_shares=EVEN), "stratified-group-kfold:4", "5-NN", "auc"
    ),
    Scenario("series of 150", Population("series", 150), "rolling:10", "ridge", "mse"),
    Scenario("series of 300, φ = 0.9", Population("series", 300, autocorrelation=0.9), "rolling:10", "ridge", "mse"),
]


def outcome(scenario: Scenario, number: int, *, noise: bool) -> PermutationTest | None:
    """None where the test is refused."""
    replicate = Replicate(replace(scenario.population, pure_noise=noise), scenario.scheme, number)
    experiment, model = replicate.experiment, Model(scenario.learner)
    [measure] = measures_for([scenario.metric], experiment.layout.target)

    def rerun(layout):
        return replicate.held_out(model, experiment.folds[0], layout)

    try:
        return permutation_test(experiment, measure, rerun, DRAWS, number, stratified="stratified" in scenario.scheme)
    except AdvisorError:
        return None


def beats_baseline(scenario: Scenario, number: int) -> bool:
    """On noise, by the paired difference."""
    replicate = Replicate(replace(scenario.population, pure_noise=True), scenario.scheme, number)
    measures = measures_for([scenario.metric], replicate.table.layout.target)
    try:
        [score] = assess(replicate.experiment, measures, replicate.repeats(Model(scenario.learner)))
    except AdvisorError:  # some fold lacks a class
        return False
    return score.against_baseline.better == "model"


def _rejected(tests: list[PermutationTest | None]) -> float:
    return float(np.mean([each.p_value <= LEVEL for each in tests if each]))


def lines(replicates: int, only: str) -> Iterator[str]:
    rows = []
    for scenario in (each for each in SCENARIOS if only in each.data):
        noise = [outcome(scenario, number, noise=True) for number in range(replicates)]
        signal = [outcome(scenario, number, noise=False) for number in range(max(2, replicates // SIGNAL_SHARE))]
        shares = (
            percent(_rejected(noise), 0.03, 0.07),
            percent(_rejected(signal)),
            percent(noise.count(None) / len(noise)),
        )
        beaten = np.mean([beats_baseline(scenario, number) for number in range(replicates)])
        rows.append([scenario.data, scenario.learner, scenario.metric, *shares, percent(beaten)])
    yield from table(
        ["data", "learner", "metric", "rejects noise", "finds signal", "refused", "noise beats the baseline"], rows
    )
