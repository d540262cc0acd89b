from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.schemes import first_window
from tests.tables.synthetic import dataset_of, noise, profile_of


def ranks_of(**columns):
    frame = pd.DataFrame(columns)
    return dataset_of(frame.assign(y=np.arange(len(frame)) / 3), time=list(columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"when": [10, 9, 100]},
        {"when": ["2014-10-1", "2014-7-1", "2015-1-1"]},
        {"when": ["wave 10", "wave 9", "wave 11"]},
        {"year": [2020, 2020, 2021], "month": ["Oct", "Sep", "Apr"]},
    ],
)
def test_time_is_ranked_by_meaning_and_not_by_spelling(columns):
    assert ranks_of(**columns).time.tolist() == [1, 0, 2]


def test_text_with_no_order_is_refused():
    with pytest.raises(AdvisorError, match="no known order"):
        ranks_of(when=["before", "during", "after"])


def test_undated_rows_come_after_the_last_point_and_the_user_is_told():
    dataset = ranks_of(year=[2020, 2020, None, 2021], month=[2, None, 1, 1])
    assert dataset.time.tolist() == [0, 2, 2, 1]
    assert (dataset.profile.time.points, dataset.profile.time.undated) == (2, 2)
    assert "empty in 2 rows" in dataset.notices[-1]


@pytest.mark.parametrize("seed", range(10))
def test_class_gaps_tell_exactly_which_blocks_lack_a_class(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"when": rng.permutation(60) // 2, "y": rng.choice(list("abc"), 60, p=[0.6, 0.25, 0.15])})
    time = profile_of(frame, time="when").time

    def classes(start, stop):
        return frame["y"][frame["when"].between(start, stop - 1)].nunique()

    assert classes(0, time.all_classes_after - 1) < classes(0, time.all_classes_after) == 3
    for start, stop in combinations(range(first_window(30), 31), 2):
        assert any(low <= start and stop <= high for low, high in time.class_gaps) == (classes(start, stop) < 3)


def test_stores_by_week_share_a_calendar_and_patients_visits_do_not():
    rng = np.random.default_rng(0)
    frame = noise(rng, 200).assign(g=np.arange(200) // 10)
    assert profile_of(frame.assign(when=np.arange(200) % 10), group="g", time="when").time.shared_calendar
    assert not profile_of(frame.assign(when=rng.integers(90, size=200)), group="g", time="when").time.shared_calendar
