import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import loo_advisor
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.profile import DUPLICATE_SETS
from loo_advisor.tables.codes import connected, encode
from tests.tables.synthetic import dataset_of, noise, profile_of


@pytest.mark.parametrize("seed", range(20))
def test_joined_entities_are_the_connected_components(seed):
    rng = np.random.default_rng(seed)
    first, second = (encode(rng.integers(rng.integers(50, 400), size=200)) for _ in range(2))
    graph = coo_array((np.ones(200), (first, second + 200)), shape=(400, 400))
    assert connected(first, second).tolist() == encode(connected_components(graph, directed=False)[1][first]).tolist()


def test_the_facts_about_a_grouping():
    frame = pd.DataFrame({"g": list("ccaaabd"), "y": list("uuuvvvu")})
    dataset = dataset_of(frame, group="g")
    grouping = dataset.profile.groups[0]
    assert dataset.groupings["g"].tolist() == [2, 2, 0, 0, 0, 1, 3]
    assert (grouping.count, grouping.smallest, grouping.largest, grouping.repeated_rows) == (4, 1, 3, 5)
    assert (grouping.per_class, grouping.lacking_a_class, grouping.constant_target) == ((3, 2), 3, 3)


def test_a_row_without_an_id_stands_alone_and_the_user_is_told():
    frame = noise(np.random.default_rng(0), 10).assign(g=[*"aabbccdd", None, None])
    dataset = dataset_of(frame, group="g")
    grouping = dataset.profile.groups[0]
    assert (grouping.count, grouping.entities) == (6, 4)
    assert grouping.evidence == "4 values, 2 rows each, and 2 rows with none"
    assert "g is empty in 2 rows" in dataset.notices[0]


def test_ids_written_once_for_each_block_are_refused():
    with pytest.raises(AdvisorError, match="empty in 4 of 6 rows"):
        profile_of(noise(np.random.default_rng(0), 6).assign(g=["a", None, None, "b", None, None]), group="g")


def test_declared_groups_are_linked_only_where_the_first_would_split_another():
    frame = noise(np.random.default_rng(0), 8).assign(
        ward=list("aaaabbbb"), bed=list("ppqqrrss"), nurse=list("tuuvwwxx")
    )
    assert profile_of(frame, group=["ward", "bed"]).linked is None
    linked = profile_of(frame, group=["bed", "nurse"]).linked
    assert (linked.column, linked.count, set(linked.keeps_whole)) == ("bed + nurse", 3, {"bed", "nurse"})


@pytest.mark.parametrize(("copied", "linked_count"), [(np.arange(10), 38), (np.arange(0, 200, 4), None)])
def test_copies_under_another_id_join_entities_unless_few_would_be_left(copied, linked_count):
    rng = np.random.default_rng(0)
    frame = noise(rng, 200, 5).assign(g=np.arange(200) // 5)
    copies = frame.iloc[copied].assign(g=lambda rows: (rows["g"] + (20 if linked_count else 1)) % 40)
    profile = profile_of(pd.concat([frame, copies]), group="g")
    assert (profile.linked and profile.linked.count) == linked_count
    assert (DUPLICATE_SETS in profile.unit.keeps_whole) == bool(linked_count)


def test_a_pattern_finds_its_own_column():
    frame = noise(np.random.default_rng(0), 6).assign(colour="red", file=["a_1", "a_2", "b_1", "b_2", "c_1", "c_2"])
    grouping = profile_of(frame, group_pattern=r"(\w)_\d").groups[0]
    assert (grouping.column, grouping.origin, grouping.count) == ("file", "declared", 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"group_pattern": r"(\w)"}, "several columns"),
        ({"group_pattern": r"(\w)_\d"}, "no text column"),
        ({"group_pattern": r"(\w)_\d", "group": "file"}, "such as 'odd'"),
    ],
)
def test_a_pattern_that_does_not_fit_is_refused(options, cause):
    frame = noise(np.random.default_rng(0), 4).assign(colour="red", file=["a_1", "a_2", "b_1", "odd"])
    with pytest.raises(AdvisorError, match=cause):
        profile_of(frame, **options)


def sites_with_gaps(sites):
    frame = noise(np.random.default_rng(0), 300).assign(site=np.resize(list(sites), 300))
    return frame.assign(site=frame["site"].mask(frame.index % 11 == 0), arm=frame["site"].mask(frame.index % 11 == 0))


@pytest.mark.parametrize("group", ["site", "site+arm"])
def test_rows_without_an_id_make_up_no_minimum_of_groups(group):
    with pytest.raises(AdvisorError, match="with an ID fall in one group"):
        loo_advisor.run(sites_with_gaps("A"), "y", group=group)
    for command in (loo_advisor.check, loo_advisor.run):
        assert "only 2 groups, of the 10 needed" in str(command(sites_with_gaps("AB"), "y", group=group, cv="logo"))


def test_rows_without_an_id_are_no_linked_entities():
    frame = noise(np.random.default_rng(0), 10).assign(g=[*"aabbccdd", None, None], h=[*"uuuuvvvv", None, None])
    linked = profile_of(frame, group=["g", "h"]).linked
    assert (linked.count, linked.entities) == (4, 2)


def test_a_gap_in_a_part_of_a_key_is_told():
    frame = noise(np.random.default_rng(0), 10).assign(g=[*"aabbccd", None, None, None], h=[*"uvuvuvuvu", None])
    part, whole = dataset_of(frame, group="g+h").notices
    assert part.startswith("g is empty in 2 rows")
    assert whole.startswith("g+h is empty in 1 row")
