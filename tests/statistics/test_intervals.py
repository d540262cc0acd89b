"""Each interval recomputed from `result.predictions` with plain loops, and each reason for giving none."""

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.naive_bayes import GaussianNB

from loo_advisor import run
from loo_advisor.core.scores import interval_sentence
from loo_advisor.evaluate.scoring import interval_scales
from loo_advisor.evaluate.scoring.units import Units
from tests.statistics.by_hand import classes, noise_share, numbers, scored, scores_by_name, uneven_groups

Z = stats.norm.ppf(0.975)
GRID = np.linspace(0, 1, 200_001)


def t(degrees):
    return stats.t.ppf(0.975, degrees)


def log_scale(mean, variance, degrees):
    return mean * np.exp(np.array([-1, 1]) * t(degrees) * np.sqrt(variance) / mean)


def not_rejected(observed, variances, quantile):
    """The least and the greatest true value from which the observed one is within `quantile` standard errors."""
    return GRID[(observed - GRID) ** 2 <= quantile**2 * variances][[0, -1]]


def wilson(share, trials, quantile=Z):
    return not_rejected(share, GRID * (1 - GRID) / trials, quantile)


def auc_variance(auc, n1, n0):
    return auc * (1 - auc) * (1 + ((n1 + n0) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (n1 * n0)


def for_noise(*repeats, predicted="predicted"):
    share = np.mean([noise_share(each.actual, each[predicted], each.get("share")) for each in repeats])
    return (1 + share) / (1 - share)


def inflation(units, *repeats, **column):
    """Of a metric without bounds."""
    return (1.2 + 5 / units) * for_noise(*repeats, **column)


def over_clusters(losses, cluster):
    """The variance of the mean, and its degrees of freedom."""
    shares = np.array([np.mean(cluster == each) for each in set(cluster)])
    excess = np.array([(losses[cluster == each] - losses.mean()).sum() / len(losses) for each in set(cluster)])
    return sum(excess**2 / (1 - shares)), 1 / sum(shares**2) - 1


def over_time(losses, time):
    sums = np.array([(losses[time == each] - losses.mean()).sum() / len(losses) for each in np.unique(time)])
    points = len(sums)
    correlation = sums[1:] @ sums[:-1] / (sums @ sums)
    correlation = max(0, correlation + (1 + 3 * correlation) / points)
    count = max(3, int(min(0.4 * points ** (2 / 3), points * (1 - correlation) / (1 + correlation) / 4)))
    waves = [np.sqrt(2) * np.cos(np.pi * (j + 1) * (np.arange(points) + 0.5) / points) for j in range(count)]
    return np.mean([(wave @ sums) ** 2 for wave in waves]), count


def repeats_of(result):
    """Each repeat's predictions, with the squared error or the hit of each row."""
    table = result.predictions
    table["hit"], table["loss"] = table.actual == table.predicted, (table.actual - table.predicted) ** 2
    return [each for _, each in table.groupby("repeat")]


def assert_interval(score, expected):
    assert score.interval == pytest.approx(tuple(expected), rel=1e-5, abs=1e-5), score.no_interval


@pytest.mark.parametrize("auc", [0, 1e-12, 0.5, 1 - 1e-12, 1])
def test_auc_at_its_edges(auc):
    expected = not_rejected(round(auc, 6), auc_variance(GRID, 8, 30), Z)
    test = interval_scales.ScoreTest(auc, lambda true: interval_scales.auc_variance(true, 8, 30), np.inf)
    assert test.limits == pytest.approx(tuple(expected), abs=1e-5)


def test_regression_on_rows():
    result = run(*numbers(), model=Ridge(), cv="kfold:5", repeats=3, metric=["mse", "rmse", "r2"])
    (mse, rmse, r2), repeats = result.scores, repeats_of(result)
    factor = inflation(60, *repeats)
    limits = log_scale(mse.value, factor * np.mean([each.loss.var() / 60 for each in repeats]), 59)
    assert_interval(mse, limits)
    assert_interval(rmse, limits**0.5)
    spread = (repeats[0].actual - repeats[0].actual.mean()).to_numpy() ** 2
    variance = np.mean([(each.loss - each.loss.mean() / spread.mean() * spread).var() / 60 for each in repeats])
    assert_interval(r2, 1 - log_scale(1 - r2.value, factor * variance / spread.mean() ** 2, 59)[::-1])
    assert f"over 60 rows, and multiplied by {factor:.2f}" in interval_sentence({"R²": r2.interval_method})


def test_repeats_measure_what_the_rows_do_to_each_others_models():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(50, 25)), random.normal(size=50)
    result = run(X, y, model=Ridge(), cv="kfold:5", repeats=6, metric="mse")
    table = result.predictions.assign(loss=lambda each: (each.actual - each.predicted) ** 2)
    moves = table.loss - table.groupby("row").loss.transform("mean")
    covariance = ((moves.groupby([table["repeat"], table.split]).sum() ** 2).sum() - (moves**2).sum()) / (5 * 50**2)
    expected = 1.2 + 5 / 50 + 1.5 * 5 * covariance / (table.groupby("repeat").loss.var().mean() / 50)
    assert 2 < expected < 4
    assert result.scores[0].interval_method.inflation == pytest.approx(expected)


@pytest.mark.parametrize("positive", [0, 1])
def test_classes_on_rows(positive):
    names = ["accuracy", "sensitivity", "specificity", "ppv", "npv", "log_loss"]
    result = run(*classes(), model=GaussianNB(), cv="stratified-kfold:4", metric=names, positive=positive)
    scores, [table] = scores_by_name(result), repeats_of(result)
    actual, predicted = table.actual == positive, table.predicted == positive
    factor = 1.2 * for_noise(table, predicted="probability_1")
    for name, rows in zip(names, (table.row >= 0, actual, ~actual, predicted, ~predicted), strict=False):
        assert_interval(scores[name], wilson(table.hit[rows].mean(), (rows.sum() - 1) / factor))
    losses = -np.log(np.where(table.actual == 1, table.probability_1, table.probability_0))
    factor = inflation(60, table, predicted="probability_1")
    assert_interval(scores["log_loss"], log_scale(losses.mean(), factor * losses.var(ddof=1) / 60, 59))


@pytest.mark.parametrize("weight", ["row", "group"])
def test_regression_on_groups(weight):
    group = uneven_groups(90, 15)
    result = run(*numbers(90), group=group, weight=weight, model=Ridge(), cv="logo", metric="mse")
    [table] = repeats_of(result)
    variance, degrees = over_clusters(table.loss.to_numpy(), group[table.row])
    if weight == "group":
        variance, degrees = table.groupby(group[table.row]).loss.mean().var() / 15, 14
        table["share"] = 1 / np.bincount(group)[group[table.row]]
    assert_interval(result.scores[0], log_scale(result.score, inflation(degrees + 1, table) * variance, degrees))
    assert [(each.kind, each.count) for each in result.scores[0].interval_method.units] == [("group", 15)]


def test_copies_of_a_row_within_its_group_add_nothing():
    random = np.random.default_rng(0)
    y = np.arange(40) % 2
    chances = 1 / (1 + np.exp(-(random.normal(size=40) + y - 0.5)))
    names = ["sensitivity", "specificity", "npv", "mcc", "f1_macro", "calibration_slope"]
    once, fivefold = (
        scored(names, y.repeat(times), chances.repeat(times), Units.groups(np.arange(40).repeat(times)))
        for times in (1, 5)
    )
    for first, second in zip(once, fivefold, strict=True):
        assert_interval(second, first.interval)


def test_auc_widens_with_the_groups():
    random = np.random.default_rng(0)
    y, group = (np.arange(30) % 2).repeat(8), np.arange(30).repeat(8)
    chances = stats.norm.cdf(random.normal(size=30).repeat(8) + y)
    [by_row], [by_group] = (scored(["auc"], y, chances, units) for units in (Units.rows(), Units.groups(group)))
    ahead = (chances[::8][1::2, None] > chances[::8][::2]).astype(float)
    delong = (ahead.mean(axis=0).var() + ahead.mean(axis=1).var()) / 15 * 30 / 29
    design_effect = delong / auc_variance(by_group.value, 120, 120)
    variances = 1.2 * design_effect * auc_variance(GRID, 120, 120)
    assert_interval(by_group, not_rejected(ahead.mean(), variances, t(29)))
    assert np.ptp(by_group.interval) > 2 * np.ptp(by_row.interval)


def test_perfect_scores_on_groups_count_only_the_groups():
    group = np.arange(14).repeat(10)
    accuracy, auc = scored(["accuracy", "auc"], group % 2, 0.1 + 0.8 * (group % 2), Units.groups(group))
    assert_interval(accuracy, wilson(1, 14 / 1.2, t(13)))
    assert_interval(auc, not_rejected(1, 1.2 * 10 * auc_variance(GRID, 70, 70), t(13)))


def test_leaving_out_single_rows_doubles_the_variance():
    result = run(*numbers(), model=Ridge(), cv="loo", metric="mse")
    assert_interval(result.scores[0], log_scale(result.score, 2 * repeats_of(result)[0].loss.var() / 60, 59))


def test_leaving_out_rows_of_a_wide_table_widens_by_their_leverage():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 25)), random.normal(size=60)
    result = run(X, y, model=LinearRegression(), cv="loo", metric="mse")
    leverage = 26 / 60
    expected = (1.2 + 5 / 60) * (1 + leverage) / (1 - leverage)
    assert result.scores[0].interval_method.inflation == pytest.approx(expected, rel=0.1)


def test_a_single_holdout_is_not_widened_for_a_noisy_model():
    _, y = numbers()
    [one_split], [folds] = (scored(["mse"], y, y[::-1], fold=np.arange(60) % count) for count in (1, 5))
    assert (one_split.interval_method.inflation, folds.interval_method.inflation) == (1.2 + 5 / 60, 2)


def test_slow_losses_widen_a_backtest_by_what_its_end_says_of_the_next_block():
    """For AR(1) losses the next block's expected mean is the last loss times the mean power of their correlation."""
    losses = 50 + lfilter([1], [1, -0.9], np.random.default_rng(1).normal(size=300))
    [score] = scored(["mae"], np.zeros(300), losses, Units.series(np.arange(300)))
    rho = stats.pearsonr(losses[1:], losses[:-1]).statistic
    rho += (1 + 3 * rho) / 300
    of_next_block, of_mean = np.mean(rho ** np.arange(1, 31)) ** 2, (1 + rho) / (1 - rho) / 300
    assert score.interval_method.inflation == pytest.approx(1.35 + of_next_block / of_mean, rel=0.05)


def test_a_backtest():
    time = uneven_groups(200, 54)
    result = run(*numbers(200), time=time, model=Ridge(), metric="mse")
    [table] = repeats_of(result)
    variance, degrees = over_time(table.loss.to_numpy(), time[table.row])
    factor = result.scores[0].interval_method.inflation
    assert factor == pytest.approx(1.35, abs=0.1)
    assert_interval(result.scores[0], log_scale(table.loss.mean(), factor * variance, degrees))


def test_new_groups_in_the_future_add_both_variances():
    group, time = np.divmod(np.arange(480), 40)
    result = run(*numbers(480), group=group, time=time, unseen="group-future", model=Ridge(), metric="mse")
    [table] = repeats_of(result)
    parts = over_time(table.loss.to_numpy(), time[table.row]), over_clusters(table.loss.to_numpy(), group[table.row])
    variance = sum(each for each, _ in parts)
    degrees = variance**2 / sum(each**2 / degrees for each, degrees in parts)
    assert_interval(result.scores[0], log_scale(table.loss.mean(), inflation(degrees + 1, table) * variance, degrees))


def test_regions_and_crossed_levels_are_doubled():
    _, y = numbers(144)
    first, second = np.divmod(np.arange(144), 12)
    losses, predicted = (y - 20) ** 2, np.full(144, 20.0)
    one, other = (over_clusters(losses, each)[0] for each in (first, second))
    assert_interval(*scored(["mse"], y, predicted, Units.regions(first)), log_scale(losses.mean(), 2 * one, 11))
    [crossed] = scored(["mse"], y, predicted, Units.crossed(first, second))
    assert_interval(crossed, log_scale(losses.mean(), 2 * (one + other), 11 * (one + other) ** 2 / (one**2 + other**2)))


def test_the_order_within_a_pair_does_not_matter():
    first, second = np.triu_indices(14, 1)
    _, y = numbers(len(first))
    swap = np.arange(len(y)) % 3 == 0
    mixed = Units.pairs(np.where(swap, second, first), np.where(swap, first, second))
    [sorted_], [swapped] = (
        scored(["mae"], y, np.full(len(y), 20.0), each) for each in (Units.pairs(first, second), mixed)
    )
    assert_interval(swapped, sorted_.interval)
    assert swapped.interval_method.units[0].count == 14


def test_a_slight_drift_keeps_the_interval():
    time = np.arange(40)
    [score] = scored(["mae"], np.zeros(40), 10 + time / 40, Units.series(time))
    assert score.interval[0] < 10 < 11 < score.interval[1]


def test_overlapping_holdouts_count_as_one():
    result = run(*numbers(100), model=Ridge(), cv=ShuffleSplit(6, test_size=0.4, random_state=0), metric="mse")
    variance = np.mean([each.loss.var() / 40 for each in repeats_of(result)])
    assert_interval(result.scores[0], log_scale(result.score, (1.2 + 5 / 40) * variance, 39))


def _growing_noise():
    X, y = numbers(200)
    return X, y + np.arange(200) ** 4 / 1e7 * (-1) ** np.arange(200)


def _rare(positives):
    return numbers()[0], (np.arange(60) < positives).astype(int)


TWENTY = np.arange(60) // 3
OVERLAPPING = [(np.arange(stop), np.arange(stop, stop + 30)) for stop in range(30, 90, 5)]
NO_INTERVAL = [
    ("only 19 rows", numbers(19), {"metric": "mse"}),
    ("only 9 groups", numbers(), {"metric": "mse", "group": uneven_groups(60, 9)}),
    ("only 9 origins", numbers(), {"metric": "mse", "time": np.arange(60), "cv": "rolling:9"}),
    ("only 19 tested time points", numbers(38), {"metric": "mse", "time": np.arange(38)}),
    ("a class has only 4 tested rows", _rare(4), {"metric": "accuracy"}),
    ("a class has only 4 tested groups", _rare(12), {"metric": "accuracy", "group": TWENTY}),
    ("groups of one class", _rare(30), {"metric": "accuracy", "group": TWENTY, "cv": "logo"}),
    ("trends over time", _growing_noise(), {"metric": "mse", "time": np.arange(200)}),
    (
        "trends or wanders",
        (numbers()[0], np.sin(np.arange(60) / 9.5)),
        {"metric": "r2", "time": np.arange(60), "model": DummyRegressor()},
    ),
    ("was forced", numbers(), {"metric": "mse", "group": TWENTY, "cv": "loo", "force": True}),
    ("test periods overlap", numbers(120), {"metric": "mse", "time": np.arange(120), "cv": OVERLAPPING}),
    ("no method for this metric", numbers(), {"metric": "median_absolute_error"}),
    ("no method for this metric", numbers(), {"metric": lambda actual, predicted: max(actual - predicted)}),
    ("never predicted", classes(), {"metric": "precision", "model": DummyClassifier(), "repeats": 1}),
    (
        "does not vary",
        (numbers()[0], np.arange(60) % 2 / 5),
        {"metric": "mae", "model": DummyRegressor(strategy="constant", constant=0.1)},
    ),
    ("rests on one unit", (numbers()[0], (TWENTY == 0) * numbers()[1]), {"metric": "r2", "group": TWENTY}),
]


@pytest.mark.parametrize(("reason", "table", "options"), NO_INTERVAL, ids=[case[0] for case in NO_INTERVAL])
def test_reasons_for_giving_none(reason, table, options):
    model = GaussianNB() if table[1].dtype.kind == "i" else Ridge()
    [score] = run(*table, **{"model": model, **options}).scores
    assert score.interval is None
    assert reason in score.no_interval


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (numbers(20), {"metric": "mse"}),
        (numbers(), {"metric": "mse", "group": uneven_groups(60, 10)}),
        (numbers(40), {"metric": "mse", "time": np.arange(40)}),
        (_rare(5), {"metric": "accuracy", "repeats": 1}),
    ],
    ids=["rows", "groups", "time points", "class"],
)
def test_the_least_that_gets_an_interval(table, options):
    result = run(*table, **options)
    assert result.interval[0] < result.score < result.interval[1]


SMOOTHING = {"var_smoothing": [1e-9, 1]}


@pytest.mark.parametrize(
    ("options", "metric", "given"),
    [
        ({"model": GaussianNB(), "params": SMOOTHING}, ["auc", "log_loss", "brier"], [True, False, False]),
        ({"model": GaussianNB(), "params": SMOOTHING}, ["brier", "log_loss", "auc"], [True, True, True]),
        ({"model": GridSearchCV(GaussianNB(), SMOOTHING, cv=2)}, ["log_loss", "auc"], [False, True]),
        (
            {"model": GridSearchCV(GaussianNB(), SMOOTHING, cv=2, scoring="neg_log_loss")},
            ["auc", "brier"],
            [True, True],
        ),
    ],
)
def test_a_loss_of_probabilities_gets_none_if_tuning_ignored_them(options, metric, given):
    result = run(*classes(), cv="stratified-kfold:3", metric=metric, **options)
    assert [score.interval is not None for score in result.scores] == given


def test_r2_of_a_model_that_predicts_the_mean_covers_its_truth():
    random, group, covered = np.random.default_rng(0), np.arange(60) // 4, []
    for _ in range(20):
        y = random.normal(size=15)[group] + 0.1 * random.normal(size=60)
        low, high = run(random.normal(size=60), y, group=group, model=DummyRegressor(), metric="r2").interval
        covered.append(low <= -(y.mean() ** 2) / 1.01 <= high)
    assert np.mean(covered) >= 0.9


def test_a_cross_validated_auc_must_beat_chance_by_twice_the_variance():
    X, y = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 2
    [score] = run(X, y, metric="auc", cv="stratified-kfold:5").scores
    z = abs(score.value - 0.5) / np.sqrt(2 * auc_variance(0.5, 100, 100))
    assert score.against_baseline.p_value == pytest.approx(2 * stats.norm.sf(z), rel=0.05)
