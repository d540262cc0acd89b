"""LOO104 to LOO107 as a user meets them. Their documented examples are tested with every other rule's."""

import numpy as np
import pandas as pd
import pytest


def findings(cli, code, *arguments):
    return [finding for finding in cli("check", *arguments, "--format", "json").findings if finding["code"] == code]


@pytest.mark.parametrize(
    ("options", "severities"),
    [
        (["--group", "patient"], ["error"]),
        ([], ["warning"]),
        (["--group", "patient", "--unseen", "row"], []),
    ],
)
def test_a_group_id_as_input_matters_only_for_new_groups(cli, examples, options, severities):
    found = findings(
        cli, "LOO105", examples / "visits.csv", "--target", "severity", "--features", "patient,age", *options
    )
    assert [finding["severity"] for finding in found] == severities


def test_a_bare_count_as_input_is_only_a_note(cli, examples):
    [found] = findings(cli, "LOO105", examples / "readings.csv", "--target", "level", "--features", "reading,inflow")
    assert (found["severity"], found["columns"]) == ("note", ["reading"])


def test_declaring_row_splits_right_silences_the_note_on_order(cli, examples):
    assert not findings(cli, "LOO104", examples / "readings.csv", "--target", "level", "--unseen", "row")


def test_the_formula_is_spelled_out(cli, examples):
    [found] = findings(cli, "LOO106", examples / "orders.csv", "--target", "revenue")
    assert "revenue is price × quantity" in found["message"]


def test_suspects_are_one_finding(cli, tmp_path):
    random = np.random.default_rng(0)
    y = random.normal(size=200)
    readings = {name: y + random.normal(size=200) * 0.002 for name in "abc"}
    pd.DataFrame({**readings, "noise": random.normal(size=200), "y": y}).to_csv(tmp_path / "t.csv", index=False)
    [found] = findings(cli, "LOO106", tmp_path / "t.csv", "--target", "y")
    assert sorted(found["columns"]) == ["a", "b", "c"]


def test_columns_that_share_a_code_share_a_finding_that_leads_with_the_target(cli, tmp_path):
    rows = [f"{-200 if row % 9 == 0 else row * 7 % 50},{-200 if row % 10 == 0 else row * 3 % 41}" for row in range(100)]
    (tmp_path / "air.csv").write_text("\n".join(["ozone,soot", *rows]))
    [found] = findings(cli, "LOO107", tmp_path / "air.csv", "--target", "soot")
    assert found["columns"] == ["soot", "ozone"]
    assert found["message"].startswith("The target soot holds -200 in 10 rows")
    assert "--na -200" in found["fix"]
