"""Options that are each simple, and must also hold together."""

import numpy as np
import pytest
from sklearn.svm import SVR

import loo_advisor
from loo_advisor import AdvisorError
from tests.tables_for_tests import independent


@pytest.fixture
def classes():
    return independent(120).assign(y=lambda table: np.where(table.y > table.y.quantile(0.6), "EU", "NA"))


def test_a_scorer_of_the_model_predicts_at_the_threshold(classes):
    def own(model, X, y):
        return (model.predict(X) == y).mean()

    options = {"metric": [own, "accuracy"], "cv": "stratified-kfold:4"}
    mine, built_in = loo_advisor.run(classes, "y", threshold=0.05, **options).scores
    assert mine.value == pytest.approx(built_in.value)
    assert mine.value < loo_advisor.run(classes, "y", **options).score


@pytest.mark.parametrize(("options", "fits"), [([], 4), (["--format", "json"], 5), (["--save-model", "m.pkl"], 5)])
def test_the_final_model_is_fitted_only_for_an_output(cli, tmp_path, monkeypatch, options, fits):
    monkeypatch.chdir(tmp_path)
    independent(120).to_csv("t.csv", index=False)
    fitted, fit = [], SVR.fit
    monkeypatch.setattr(SVR, "fit", lambda self, X, y: fitted.append(len(y)) or fit(self, X, y))
    cli("run", "t.csv", "--target", "y", "--model", "svm", "--cv", "kfold:4", "--engine", "refit", *options)
    assert len(fitted) == fits


def test_na_is_a_class_where_there_would_be_only_one(classes, tmp_path):
    classes.to_csv(tmp_path / "regions.csv", index=False)
    assert loo_advisor.check(tmp_path / "regions.csv", "y").to_dict()["dataset"]["rows"] == len(classes)


def test_rows_without_weight_give_a_fold_no_class(classes):
    fold = np.arange(len(classes)) % 4
    frame = classes.assign(part=fold, w=((fold > 0) | (classes.y == "NA")).astype(float))
    result = loo_advisor.run(frame, "y", cv="column:part", sample_weight="w")
    assert [score.metric for score in result.scores] == ["accuracy", "log_loss"]


def test_the_reference_of_a_comparison_may_not_use_a_give_away():
    frame = independent(120).assign(leak=lambda table: 2 * table.y + 1)
    with pytest.raises(AdvisorError, match="Remove leak from the inputs"):
        loo_advisor.compare(frame, "y", against_features="leak")


def test_a_profile_made_for_other_roles_does_not_clear_the_plan(cli, tmp_path):
    table, profile = tmp_path / "t.csv", tmp_path / "t.profile.json"
    independent(120).assign(w=1.5).to_csv(table, index=False)
    cli("profile", table, "--target", "y", "-o", profile)
    assert "not checked against any data" in cli("check", profile, "--sample-weight", "w").stdout
