"""Weighted values against scikit-learn, and each row's influence against a real change of its weight."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from loo_advisor.concepts.metrics import METRICS
from loo_advisor.evaluate.scoring.aggregation import Scorer
from loo_advisor.evaluate.scoring.measures import Measure
from tests.statistics.by_hand import held_out, layout_of, scored

ROWS = 60


def predictions(classes, seed=0):
    """The target, the predictions or probabilities, and whole-number weights."""
    random = np.random.default_rng(seed)
    weights = random.integers(1, 4, ROWS).astype(float)
    if not classes:
        y = 20 + random.normal(size=ROWS)
        return y, y + random.normal(size=ROWS), weights
    y = np.arange(ROWS) % 5 % classes
    margins = np.round(random.normal(size=(ROWS, classes))) + (y[:, None] == np.arange(classes))  # these tie
    return y, special.softmax(margins, axis=1), weights


def cases(wanted):
    return [
        (name, classes)
        for name, metric in METRICS.items()
        for classes in ((0,) if metric.task == "regression" else (2,) if metric.binary_only else (2, 3))
        if wanted(metric) and name != "mase" and (name, classes) != ("top_k_accuracy", 2)
    ]


def value(name, y, predicted, weights=None, fold=None):
    return Scorer(Measure(METRICS[name])).score(layout_of(y, weights=weights), [held_out(y, predicted, fold)])


@pytest.mark.parametrize(("name", "classes"), cases(lambda metric: metric.name != "median_absolute_error"))
def test_a_weight_counts_as_that_many_rows(name, classes):
    y, predicted, weights = predictions(classes)
    weights[0] = 0
    rows, fold = np.arange(ROWS).repeat(weights.astype(int)), np.arange(ROWS) // 20
    assert value(name, y, predicted, weights, fold) == pytest.approx(
        value(name, y[rows], predicted[rows], None, fold[rows])
    )


@pytest.mark.parametrize(
    ("name", "classes"),
    cases(lambda metric: metric.formula and (metric.formula, metric.average) != ("auc", "weighted")),
)
def test_influence_is_the_slope_in_a_rows_weight(name, classes):
    y, predicted, weights = predictions(classes)
    scorer = Scorer(Measure(METRICS[name]))

    def estimate(weights):
        return scorer.measure.estimate(scorer.tested(layout_of(y, weights=weights), held_out(y, predicted)))

    for row in range(6):
        nudge = 1e-5 * weights * (np.arange(ROWS) == row)
        slope = (estimate(weights + nudge).value - estimate(weights - nudge).value) / 2e-5
        assert estimate(weights).influence[row] == pytest.approx(slope, abs=1e-8)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.filterwarnings("ignore")
def test_confusion_metrics_where_classes_are_missing(seed):
    random = np.random.default_rng(seed)
    y, guesses = np.append(random.integers(3, size=4), 3), random.integers(4, size=5)
    for name, metric in METRICS.items():
        if metric.formula == "confusion" and not metric.binary_only:
            keywords = {"average": metric.average} if metric.average else {}
            expected = getattr(metrics, metric.function)(y, guesses, **keywords)
            assert value(name, y, np.eye(4)[guesses]) == pytest.approx(expected), name


def test_the_calibration_slope_is_a_logistic_regression_on_the_log_odds():
    y, chances, weights = predictions(2)
    model = LogisticRegression(C=1e12, tol=1e-10).fit(special.logit(chances[:, 1:]), y, sample_weight=weights)
    assert value("calibration_slope", y, chances, weights) == pytest.approx(model.coef_[0, 0], rel=1e-5)


def test_overconfidence_halves_the_slope():
    random = np.random.default_rng(0)
    log_odds = random.normal(size=4_000)
    y = (stats.logistic.rvs(size=4_000, random_state=random) < log_odds).astype(int)
    [score] = scored(["calibration_slope"], y, special.expit(2 * log_odds))
    assert score.interval[0] < 0.5 < score.interval[1] < 0.6
    assert score.baseline is score.against_baseline is None


@pytest.mark.parametrize("chances", [np.full(ROWS, 0.3), 0.2 + 0.6 * (np.arange(ROWS) % 2)], ids=["constant", "apart"])
def test_no_slope_where_none_fits_best(chances):
    assert np.isnan(value("calibration_slope", np.arange(ROWS) % 2, chances))
