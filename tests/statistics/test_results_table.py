"""What a results table needs: weights, a threshold, subgroups, and the figures of a backtest."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import KFold, StratifiedKFold

from loo_advisor import AdvisorError, run
from loo_advisor.evaluate.folds.base import Forward
from loo_advisor.evaluate.scoring.baselines import naive_forecast
from loo_advisor.evaluate.scoring.units import Units
from tests.statistics.by_hand import classes, fitted_folds, layout_of, numbers, pooled, scored, scores_by_name

CV = StratifiedKFold(4, shuffle=True, random_state=0)
CENTRE = np.repeat(np.arange(4), [3, 40, 40, 40])
ERRORS = np.where(CENTRE == 0, 10.0, 1.0)


def test_a_tiny_group_counts_by_its_rows_and_the_other_weight_is_shown():
    y = numbers(123)[1]
    [by_row], [by_group] = (scored(["mae"], y, y + ERRORS, weight=each, unit=CENTRE) for each in ("row", "group"))
    assert (by_row.value, by_row.reweighted) == pytest.approx((150 / 123, 13 / 4))
    assert (by_group.value, by_group.reweighted) == pytest.approx((13 / 4, 150 / 123))
    assert scored(["mae"], y, y + 1, weight="row", unit=CENTRE)[0].reweighted is None


@pytest.mark.parametrize(("noise", "flagged"), [(1, False), (8, True)])
def test_a_group_stands_out_by_its_loss_and_not_by_its_size(noise, flagged):
    random, group = np.random.default_rng(0), np.maximum(0, np.arange(400) - 120) // 4
    X = random.normal(size=(400, 2))
    y = X[:, 0] + random.normal(size=400) * np.where(group == 0, noise, 1)
    result = run(X, y, group=group, model=Ridge(), cv="logo", metric="mse")
    assert any(finding.code == "LOO502" for finding in result.outcome.report.findings) == flagged


def test_rows_with_no_id_keep_their_share_and_are_no_groups():
    y, identified = numbers(520)[1], np.arange(520) < 480
    unit = np.where(identified, np.arange(520) // 40, np.arange(520) - 468)
    predicted = y + np.where(identified, 1, 14)
    [score] = scored(["mae"], y, predicted, Units.groups(unit), weight="group", unit=unit, identified=identified)
    assert score.value == pytest.approx(2)
    assert [(each.kind, each.count) for each in score.interval_method.units] == [("group", 12), ("row", 40)]


def test_a_function_gets_weights_only_if_it_takes_them():
    y, weights = numbers(123)[1], 1 / ERRORS

    def plain(actual, predicted):
        return np.abs(actual - predicted).mean()

    pinball, own = scored([metrics.mean_pinball_loss, plain], y, y + ERRORS, weights=weights)
    assert (pinball.value, pinball.sample_weighted) == (pytest.approx(np.average(ERRORS, weights=weights) / 2), True)
    assert (own.value, own.sample_weighted) == (pytest.approx(ERRORS.mean()), False)


def test_sample_weights_reach_the_baseline():
    (X, y), weights = numbers(), np.random.default_rng(0).random(60)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y, w=weights)
    [score] = run(frame, "y", sample_weight="w", model=Ridge(), cv=KFold(3), metric="mse").scores
    means = np.repeat([np.average(y[train], weights=weights[train]) for train, _ in KFold(3).split(X)], 20)
    assert score.baseline == pytest.approx(metrics.mean_squared_error(y, means, sample_weight=weights))


def test_percentage_errors_refuse_zeros():
    with pytest.raises(AdvisorError, match="which is 0 in some tested rows"):
        run(numbers()[0], np.arange(60.0), model=Ridge(), metric="mape")


@pytest.mark.parametrize("labels", [(0, 1), (2, 1), (1, 2)])
def test_no_scorer_changes_another(labels):
    given = [
        "recall",
        metrics.make_scorer(metrics.f1_score),
        metrics.make_scorer(metrics.recall_score, pos_label=labels[0]),
    ]

    def values(given):
        return [score.value for score in run(*classes(labels), model=LogisticRegression(), cv=CV, metric=given).scores]

    assert values(given) == values(given[::-1])[::-1] == [values([each])[0] for each in given]


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_a_stated_threshold(positive):
    X, y = classes(("well", "ill"))
    actual, chances = pooled(fitted_folds(LogisticRegression(), X, y, CV.split(X, y)), X, y, "predict_proba")
    flagged = chances[:, ["ill", "well"].index(positive)] >= 0.2
    tn, fp, fn, tp = metrics.confusion_matrix(actual == positive, flagged).ravel()
    scores = scores_by_name(run(X, y, model=LogisticRegression(), cv=CV, threshold=0.2, positive=positive))
    expected = {
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
    }
    assert {name: scores[name].value for name in expected} == pytest.approx(expected)
    assert (scores["npv"].threshold, scores["npv"].positive, scores["auc"].threshold) == (0.2, positive, None)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (numbers(), {"threshold": 0.3}, "between two classes"),
        (classes((0, 1, 2)), {"threshold": 0.3}, "between two classes"),
        (classes(), {"threshold": 30}, "threshold: .* less than 1"),
        (classes(), {"threshold": 0.3, "model": RidgeClassifier()}, "no predict_proba"),
        (classes((0, 1, 2)), {"metric": "specificity"}, "for two classes"),
        (numbers(), {"metric": "mase"}, "needs a backtest"),
    ],
)
def test_what_cannot_be_scored_names_its_cause(table, options, message):
    with pytest.raises(AdvisorError, match=message):
        run(*table, **options)


def test_scores_by_a_column():
    X, y = classes(rows=120)
    site = np.where((y == 0) & (np.arange(120) < 12), "healthy", np.where(np.arange(120) % 2, "north", "south"))
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y, site=site)
    names = ["accuracy", "specificity", "auc", "sensitivity", "mcc", "ppv"]
    result = run(frame, "y", by="site", drop="site", model=LogisticRegression(), cv=CV, metric=names)
    table = result.predictions
    for subgroup in result.outcome.by:
        rows = table[site[table.row] == subgroup.name]
        assert (subgroup.rows, subgroup.events) == (len(rows), rows.actual.sum())
        assert subgroup.scores[0].value == pytest.approx(np.mean(rows.actual == rows.predicted))
    defined = {each.name: [score.metric for score in each.scores] for each in result.outcome.by}
    assert defined["north"] == names
    assert [name for name in defined["healthy"] if name != "ppv"] == ["accuracy", "specificity"]
    assert result.scores[-1].baseline is None  # it never predicts the rarer class


@pytest.fixture(scope="module")
def sales():
    """Two shops of very different sizes, with a weekly pattern, forecast ten days ahead from the last of 60."""
    random, (shop, day) = np.random.default_rng(0), np.divmod(np.arange(240), 120)
    y = (1 + 99 * shop) * (20 + 5 * (day % 7) + random.normal(size=240))
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    frame = pd.DataFrame({"shop": np.array(["a", "b"])[shop], "date": dates, "x": random.normal(size=240), "y": y})
    options = {"group": "shop", "time": "date", "unseen": "future", "horizon": 10, "features": "x"}
    result = run(frame, "y", model=Ridge(), metric=["mae", "mase"], **options)
    table = result.predictions[["row", "actual", "predicted"]]
    return result, y, table.assign(step=table.row % 10 + 1, error=abs(table.actual - table.predicted))


def test_the_seasonal_baseline_looks_back_whole_seasons(sales):
    result, y, table = sales
    earlier = y[table.row - np.where(table.step <= 7, 7, 14)]
    assert result.scores[0].seasonal == pytest.approx(np.mean(abs(table.actual - earlier)))
    assert result.scores[0].against_baseline.reference == "seasonal"


def test_the_seasonal_baseline_skips_a_season_that_is_missing():
    series, time = (np.delete(each, 9) for each in np.divmod(np.arange(32), 16))
    layout = layout_of(time % 4 + 10.0 * series, time=time, series=series, season=time % 4)
    forecast = naive_forecast(Forward(np.where(time < 12, -1, 0), time, np.array([12])), layout, time, layout.season)
    assert forecast.outputs["predict"][time >= 12] == pytest.approx(layout.y[time >= 12])


@pytest.mark.parametrize(
    ("frequency", "place"), [("D", "day_of_week"), ("B", "day_of_week"), ("h", "hour"), ("bh", "hour"), ("MS", "month")]
)
@pytest.mark.parametrize("gap", ["missing rows", "blank targets"])
def test_the_season_follows_the_calendar_across_gaps(frequency, place, gap):
    random, dates = np.random.default_rng(0), pd.date_range("2001-01-01", periods=300, freq=frequency)
    frame = pd.DataFrame({"date": dates, "x": random.normal(size=300), "place": getattr(dates, place)})
    frame["y"] = 10.0 * (frame.place * 3 % 7) + random.normal(size=300)
    kept = frame.drop([60, 130, 131, 200, 251]).reset_index(drop=True)
    table = kept if gap == "missing rows" else frame.assign(y=frame.y.where(frame.date.isin(kept.date)))
    result = run(table, "y", time="date", features="x", cv="rolling:10", model=Ridge(), metric=["mae", "mase"])

    origins = result.predictions.groupby("split").date.agg(list).map(pd.to_datetime)
    errors = []
    for tested in origins:
        rows, latest = kept[kept.date.isin(tested)], kept[kept.date < tested.min()].groupby("place").y.last()
        errors += list(abs(rows.y - rows.place.map(latest)))
    scale = kept[kept.date < origins.iloc[0].min()].groupby("place").y.diff().abs().mean()
    assert result.scores[0].seasonal == pytest.approx(np.mean(errors))
    assert result.scores[1].value == pytest.approx(result.score / scale)


def test_rows_with_no_id_are_not_listed_as_groups():
    X, y = numbers(120)
    frame = (
        pd.DataFrame(X).add_prefix("x").assign(y=y, site=[f"s{row % 12}" if row > 9 else None for row in range(120)])
    )
    result = run(frame, "y", group="site", model=Ridge(), metric="mae")
    assert {each.name for each in result.outcome.breakdown.by_group} == set(frame.site.dropna())


def test_mase_scales_each_series_by_its_own_past(sales):
    result, y, table = sales
    past = y.reshape(2, 120)[:, : (table.row % 120).min()]
    scales = np.abs(past[:, 7:] - past[:, :-7]).mean(axis=1)
    assert result.scores[1].value == pytest.approx(np.mean(table.error / scales[table.row // 120]))


def test_the_error_by_step_ahead(sales):
    result, _, table = sales
    by_step = {int(each.name): each.value for each in result.outcome.breakdown.by_step}
    assert by_step == pytest.approx(table.groupby("step").error.mean().to_dict())
