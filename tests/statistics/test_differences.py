"""Paired differences against the textbook tests, and the verdict on the baseline."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge

from loo_advisor import run
from loo_advisor.evaluate.scoring.choosing import measures_for
from loo_advisor.evaluate.scoring.differences import compare_models, holm
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.units import Units
from tests.statistics.by_hand import held_out, layout_of, noise_share, numbers, scored

FOLD = np.arange(120) // 12


def compared(name, y, *predictions, units=None, fold=FOLD):
    experiment = Experiment(layout_of(y), (), units or Units.rows())
    models = {f"model {number}": [held_out(y, each, fold)] for number, each in enumerate(predictions)}
    return compare_models(experiment, measures_for([name], experiment.layout.target), models)


def guesses(*spreads):
    random = np.random.default_rng(0)
    y, shared = random.normal(size=(2, 120))
    return y, *(y + shared + spread * random.normal(size=120) for spread in spreads)


@pytest.mark.parametrize("size", [1, 6])
def test_a_paired_t_test_on_the_units_means(size):
    y, first, second = guesses(0.1, 0.6)
    first, second = 0.5 * first, 0.45 * second
    units, count = Units.rows() if size == 1 else Units.groups(np.arange(120) // size), 120 // size
    [difference] = compared("mse", y, first, second, units=units)
    paired = stats.ttest_rel(*(((y - each) ** 2).reshape(count, size).mean(axis=1) for each in (second, first)))
    factor = 1 + 4 * max(noise_share(y, first), noise_share(y, second))
    statistic = paired.statistic / np.sqrt(factor)
    margin = stats.t.ppf(0.975, count - 1) * difference.value / statistic
    assert difference.value == pytest.approx(np.mean((y - second) ** 2 - (y - first) ** 2))
    assert difference.p_value == pytest.approx(2 * stats.t.sf(abs(statistic), count - 1))
    assert difference.interval == pytest.approx((difference.value - margin, difference.value + margin))


@pytest.mark.parametrize("name", ["rmse", "mae", "r2"])
def test_pairing_shows_what_two_overlapping_intervals_hide(name):
    y, first = guesses(0)
    second = y + 0.9 * (first - y)
    [one], [other] = (scored([name], y, each) for each in (first, second))
    assert one.interval[0] < other.value < one.interval[1]
    [difference], [reverse] = compared(name, y, first, second), compared(name, y, second, first)
    assert (difference.better, reverse.better) == ("model", "reference")
    assert difference.value == pytest.approx(other.value - one.value)


def test_auc_is_delongs_test():
    signal, first, second = guesses(0.2, 2)
    y = np.argsort(np.argsort(signal)) // 60
    chances = stats.norm.cdf([first / 3, second / 5])
    [difference] = compared("auc", y, *chances, fold=np.zeros(120, dtype=int))
    gains = np.subtract(*((each[y == 1, None] > each[y == 0]).astype(float) for each in (second, first)))
    variance = (gains.mean(axis=0).var() + gains.mean(axis=1).var()) / 60 * 120 / 119
    variance *= 1 + 7 * max(noise_share(y, each) for each in chances)
    assert difference.p_value == pytest.approx(2 * stats.t.sf(abs(gains.mean()) / np.sqrt(variance), 119))


def test_a_difference_is_that_of_the_losses_averaged_over_repeats():
    y, *predictions = guesses(1, 1, 1.5, 1.5)
    experiment = Experiment(layout_of(y), (), Units.rows())
    models = {"a": [held_out(y, each, FOLD) for each in predictions[:2]]}
    models["b"] = [held_out(y, each, FOLD) for each in predictions[2:]]
    [difference] = compare_models(experiment, measures_for(["mae"], experiment.layout.target), models)
    losses = np.abs(predictions - y)
    paired = stats.ttest_rel(losses[2:].mean(axis=0), losses[:2].mean(axis=0))
    assert difference.p_value == pytest.approx(2 * stats.t.sf(abs(paired.statistic) / np.sqrt(2), 119))


def test_repeats_average_away_the_luck_of_which_rows_met():
    signal, *margins = guesses(0.2, 1)
    y, random = np.argsort(np.argsort(signal)) // 60, np.random.default_rng(0)
    experiment = Experiment(layout_of(y), (), Units.rows())
    folds = [np.argsort(np.lexsort((random.random(120), y))) % 20 for _ in range(5)]
    models = {
        name: [held_out(y, stats.norm.cdf(each / 3), fold) for fold in folds]
        for name, each in zip("ab", margins, strict=True)
    }
    [repeated] = compare_models(experiment, measures_for(["auc"], experiment.layout.target), models)
    [once], [pooled] = (
        compared("auc", y, *stats.norm.cdf(np.array(margins) / 3), fold=each) for each in (folds[0], 0 * y)
    )
    errors = [np.ptp(each.interval) / each.interval_method.inflation**0.5 for each in (pooled, repeated, once)]
    assert errors == sorted(errors)


def test_a_metric_with_no_row_terms_gets_the_corrected_resampled_t_test():
    y, first, second = guesses(0.1, 1)
    [difference] = compared("correlation", y, first, second)
    gains = [
        np.subtract(*(np.corrcoef(y[k == FOLD], each[k == FOLD])[0, 1] for each in (second, first))) for k in range(10)
    ]
    statistic = np.mean(gains) / np.sqrt((1 / 10 + 1 / 9) * np.var(gains, ddof=1))
    assert difference.p_value == pytest.approx(2 * stats.t.sf(abs(statistic), 9))


def test_a_total_is_no_more_significant_than_its_mean():
    y, first, second = guesses(0.1, 0.4)
    [total] = compared(lambda actual, predicted: np.abs(actual - predicted).sum(), y, first, second)
    [mean] = compared(lambda actual, predicted: np.abs(actual - predicted).mean(), y, first, second)
    assert total.p_value == pytest.approx(mean.p_value, rel=0.3)


def test_slow_swings_are_no_evidence_in_a_series():
    time = np.arange(120)
    y, first, second = np.zeros(120), np.full(120, 2.0), 2.3 + np.sin(time / 9)
    assert compared("mae", y, first, second)[0].better == "reference"
    assert compared("mae", y, first, second, units=Units.series(time))[0].better is None


def test_several_models_are_adjusted_by_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    y, reference, *others = guesses(0.1, 0.5, 0.8)
    alone = [compared("mse", y, reference, each)[0].p_value for each in others]
    assert [each.p_value for each in compared("mse", y, reference, *others)] == pytest.approx(holm(alone))


def test_the_same_model_twice():
    y, first = guesses(1)
    [difference] = compared("rmse", y, first, first + 1e-14)
    assert (difference.p_value, difference.better) == (1, None)


def test_too_few_units_name_no_winner():
    y, first, second = guesses(0, 5)
    [difference] = compared("mse", y, first, second, units=Units.groups(FOLD // 2))
    assert (difference.p_value, difference.better) == (None, None)
    assert "only 5 groups" in difference.no_interval


def test_a_perfect_ranking_beats_the_baseline():
    y = np.arange(40) % 2
    assert scored(["auc"], y, 0.1 + 0.8 * y)[0].against_baseline.better == "model"


@pytest.mark.parametrize("classes", [2, 3])
def test_an_auc_beats_the_baseline_just_where_its_interval_excludes_chance(classes):
    random, y, verdicts = np.random.default_rng(0), np.arange(30) % classes, set()
    for signal in np.linspace(0, 2, 40):
        chances = special.softmax(random.normal(size=(30, classes)) + signal * np.eye(classes)[y], axis=1)
        [score] = scored(["auc"], y, chances)
        verdicts.add((score.interval[0] > 0.5, score.against_baseline.better == "model"))
    assert verdicts == {(False, False), (True, True)}


def test_a_run_is_held_against_its_baseline():
    X, y = numbers(200)
    [score] = run(X, y, model=Ridge(), metric="rmse", repeats=1).scores
    assert score.against_baseline.value == pytest.approx(score.value - score.baseline)
    assert (score.against_baseline.reference, score.against_baseline.better) == ("baseline", "model")
    assert run(X[::-1], y, model=Ridge(), metric="rmse", repeats=1).scores[0].against_baseline.better != "model"


def test_one_origin_is_enough_for_a_difference():
    [score] = run(*numbers(200), time=np.arange(200), cv="rolling:1", model=Ridge(), metric="mae").scores
    assert (score.interval, score.against_baseline.better) == (None, "model")


def test_a_guess_does_not_beat_a_baseline_that_leaving_out_has_spoiled():
    model = DummyClassifier(strategy="constant", constant=1)
    [score] = run(numbers(120)[0], np.arange(120) % 2, model=model, cv="loo", metric="accuracy").scores
    assert (score.value, score.baseline) == (0.5, 0)
    assert (score.against_baseline.reference, score.against_baseline.better) == ("commonest_class", None)
