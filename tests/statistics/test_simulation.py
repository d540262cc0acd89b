"""A few replicates of the simulation, and the premise that its truth rests on."""

import numpy as np
import pytest

from benchmarks.coverage.populations import Population
from benchmarks.coverage.scenarios import SCENARIOS
from benchmarks.coverage.summary import bias, coverage
from benchmarks.coverage.trials import Trial, noise_scores, trials


@pytest.mark.parametrize(
    "population",
    [
        Population("groups", 4_000),
        Population("groups", 4_000, class_shares=(0.8, 0.2), label_per_group=True),
        Population("series", 40_000, autocorrelation=0.9),
        Population("panel", 5, entities=2_000),
    ],
)
def test_fresh_rows_are_distributed_as_the_table_is(population):
    random = np.random.default_rng(0)
    sample, fresh = (np.cov(each.X.T, each.y) for each in (population.sample(random), population.fresh(random)))
    assert sample == pytest.approx(fresh, abs=0.08)


def test_coverage_counts_only_the_intervals_given():
    assert coverage([Trial(1, 1, interval, None) for interval in ((0, 2), (2, 3), None)]) == 0.5


def test_new_groups_are_scored_fairly_where_rows_flatter():
    [scenario] = [each for each in SCENARIOS if (each.data, each.learner) == ("40 groups, 12 inputs", "1-NN")]
    drawn = [trials(scenario, replicate)["mse"] for replicate in range(20)]
    truths = [each.truth for each in drawn]
    assert coverage(drawn) >= 0.9
    assert abs(bias("mse", [each.estimate for each in drawn], truths)[0]) < 0.1
    assert bias("mse", [each.by_row for each in drawn], truths)[0] < -0.15


def test_nesting_takes_back_what_selection_gains_on_noise():
    _, _, nested, not_nested = np.mean([list(noise_scores(replicate).values()) for replicate in range(6)], axis=0)
    assert nested == pytest.approx(0.5, abs=0.05)
    assert not_nested > nested + 0.02
