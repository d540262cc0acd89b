"""Hits, and look-alikes that must stay quiet."""

import numpy as np
import pytest

import loo_advisor
from tests.tables_for_tests import grouped, panel

PANEL = {"n_rows": 1200, "n_groups": 20, "n_times": 60}


def severities(report):
    return {finding.code: finding.severity for finding in reversed(report.findings)}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"n_rows": 200, "n_groups": 20}, {"LOO101": "error"}),
        ({"n_rows": 200, "n_groups": 200}, {}),
        ({"n_rows": 200, "n_groups": 20, "unseen": "row"}, {}),
        ({"n_rows": 200, "n_times": 200, "cv": "kfold:5"}, {"LOO102": "error"}),
        (PANEL, {"LOO101": "warning", "LOO102": "error"}),
        (PANEL | {"unseen": "group"}, {"LOO101": "error", "LOO102": "note"}),
        (PANEL | {"cv": "rolling:10"}, {"LOO101": "note"}),
        (PANEL | {"cv": "logo"}, {"LOO102": "note"}),
        (PANEL | {"cv": "logo", "unseen": "group-future"}, {"LOO102": "error"}),
        ({"n_rows": 40, "metric": "mse,mae"}, {}),
        ({"n_rows": 40, "metric": "explained_variance"}, {"LOO202": "error"}),
        ({"n_rows": 40, "metric": "r2", "cv": "kfold:20"}, {"LOO202": "warning"}),
        ({"n_rows": 40, "metric": "r2", "cv": "kfold:30"}, {"LOO201": "error"}),
        ({"n_rows": 400, "metric": "r2", "cv": "kfold:10"}, {}),
        ({"n_rows": 40, "n_times": 40, "metric": "r2", "horizon": 1, "cv": "rolling:20"}, {"LOO201": "error"}),
        ({"n_rows": 40, "metric": "correlation", "aggregate": "pooled"}, {"LOO203": "error"}),
        ({"class_counts": "90,30", "metric": "f1"}, {"LOO202": "error"}),
        ({"class_counts": "90,30", "metric": "brier"}, {}),
        ({"class_counts": "90,30,30", "metric": "brier"}, {"LOO201": "error"}),
        ({"class_counts": "90,30,30", "metric": "roc_auc", "cv": "stratified-kfold:5"}, {"LOO201": "error"}),
        ({"class_counts": "30,30", "metric": "accuracy"}, {"LOO203": "note"}),
        ({"class_counts": "190,10", "metric": "auc", "cv": "kfold:5"}, {"LOO201": "warning"}),
        ({"class_counts": "190,10", "metric": "auc", "cv": "stratified-kfold:5"}, {}),
        (
            {"class_counts": "190,6", "metric": "auc", "cv": "stratified-kfold:10"},
            {"LOO201": "error", "LOO204": "warning"},
        ),
        ({"class_counts": "190,3", "cv": "stratified-kfold:3"}, {"LOO204": "note"}),
        ({"class_counts": "100,100", "n_groups": 10, "metric": "auc", "cv": "logo"}, {"LOO202": "warning"}),
        ({"n_rows": 9_999}, {}),
        ({"n_rows": 10_000}, {"LOO301": "warning"}),
        ({"n_rows": 10_000, "fit_seconds": 0.01}, {}),
        ({"n_rows": 100, "fit_seconds": 1, "budget": "90s"}, {"LOO301": "warning"}),
        ({"n_rows": 40, "repeats": 5}, {"LOO302": "warning"}),
        ({"n_rows": 40, "repeats": 5, "model": "forest"}, {}),
        ({"n_rows": 40, "param": "alpha=1,2"}, {"LOO401": "warning"}),
        ({"n_rows": 40, "candidates": 5, "holdout": True}, {}),
        ({"n_rows": 30, "cv": "kfold:31"}, {"LOO501": "error"}),
        ({"n_rows": 12, "n_times": 12, "cv": "rolling:7"}, {"LOO501": "error"}),
        ({"n_rows": 900, "n_groups": 9, "cv": "logo"}, {"LOO501": "note"}),
    ],
)
def test_counts(options, expected):
    assert severities(loo_advisor.check(**options)) == expected


def test_passed_and_not_checked_are_different_answers():
    without, given = (loo_advisor.check(n_rows=40, metric=metric).to_dict() for metric in (None, "mse"))
    assert {"code": "LOO201", "reason": "no metric given"} in without["not_checked"]
    assert "LOO201" not in without["passed"]
    assert "LOO201" in given["passed"]


def test_one_diagnosis_a_patient():
    frame = grouped(12).assign(y=np.repeat([0, 1], 36))
    options = {"group": "patient", "cv": "logo", "metric": "auc"}
    assert severities(loo_advisor.check(frame, "y", **options)) == {"LOO201": "error"}
    assert severities(loo_advisor.check(frame, "y", aggregate="pooled", **options)) == {"LOO203": "warning"}


def test_classes_are_counted_in_groups():
    frame = grouped(12).assign(y=np.repeat([1, 0], [6, 66]))
    assert severities(loo_advisor.check(frame, "y", group="patient", cv="logo")) == {"LOO204": "error"}


def test_a_label_fixed_for_each_entity_makes_a_panel_about_new_entities():
    frame = panel().assign(y=lambda f: f.store < "p005")
    assert loo_advisor.check(frame, "y", group="store", time="week").to_dict()["dataset"]["unseen"] == "group"


def test_a_lag_shorter_than_the_horizon_is_the_future():
    frame = panel().sort_values("week")
    frame["earlier"] = frame.groupby("store").y.shift(2)
    options = {"group": "store", "time": "week", "cv": "rolling:5"}
    assert "LOO102" not in severities(loo_advisor.check(frame, "y", horizon=2, **options))
    assert severities(loo_advisor.check(frame, "y", horizon=3, **options))["LOO102"] == "error"
