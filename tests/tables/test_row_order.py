import numpy as np
import pytest

from tests.tables.synthetic import noise, profile_of


@pytest.fixture
def frame():
    rows = noise(np.random.default_rng(0), 300)
    return rows.assign(y=rows["y"] + 2 * rows["x0"], kind=np.where(rows["x0"] > 0, "high", "low"))


def test_a_drifting_target_is_noticed(frame):
    assert profile_of(frame.assign(y=frame["y"].cumsum())).row_order.correlation > 0.8


@pytest.mark.parametrize("keys", [["x1"], ["y"], ["x0"], ["kind"], ["kind", "x0"]])
def test_a_sorted_file_is_not(frame, keys):
    assert not profile_of(frame.sort_values(keys, kind="stable")).row_order


def test_a_file_stored_by_class_is_not(frame):
    assert not profile_of(frame.assign(y=np.repeat(["c", "a", "b"], 100))).row_order
