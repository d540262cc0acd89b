"""The parts of `split --parts`, against every possible deal."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from loo_advisor.evaluate.folds.dealing import deal

SHARES = np.array([0.7, 0.15, 0.15])


def dealt(sizes, classes=None, seed=0, shares=SHARES):
    """Each row's unit, class and part."""
    units = np.repeat(np.arange(len(sizes)), sizes)
    classes = np.zeros_like(units) if classes is None else classes
    part = deal(units, shares, classes, np.random.RandomState(seed))
    assert len(set(zip(units, part, strict=True))) == len(sizes)
    return part


def faults(part, classes):
    held = np.zeros((3, classes.max() + 1))
    np.add.at(held, (part, classes), 1)
    rows = held.sum(axis=1)
    return (
        (rows == 0).sum(),
        (held[0] == 0).sum(),
        (held == 0).sum(),
        round(((rows - SHARES * len(part)) ** 2).sum(), 6),
    )


@pytest.mark.parametrize("seed", range(10))
def test_no_deal_of_a_few_units_is_better(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 12, 7)
    classes = random.choice(3, sizes.sum(), p=[0.85, 0.1, 0.05])
    best = min(faults(np.repeat(each, sizes), classes) for each in product(range(3), repeat=len(sizes)))
    assert faults(dealt(sizes, classes, seed), classes) == best


@pytest.mark.parametrize("seed", range(10))
def test_the_search_reaches_the_closest_sizes(seed):
    sizes = np.ceil(np.random.default_rng(seed).lognormal(2, 1.3, 14 + 2 * seed)).astype(int)
    rows = sizes.sum()
    reachable = np.zeros((rows + 1, rows + 1), dtype=bool)  # by the rows in val and in test
    reachable[0, 0] = True
    for size in sizes:
        before = reachable.copy()
        reachable[size:] |= before[:-size]
        reachable[:, size:] |= before[:, :-size]
    val, test = np.nonzero(reachable)
    options = np.column_stack([rows - val - test, val, test])
    misses = ((options[options.all(axis=1)] - SHARES * rows) ** 2).sum(axis=1)
    assert ((np.bincount(dealt(sizes, seed=seed)) - SHARES * rows) ** 2).sum() == pytest.approx(misses.min())


@pytest.mark.parametrize("sizes", [[700] + [10] * 30, [300, 200, 100] + [10] * 40, [7000] + [1] * 3000])
def test_uneven_groups_meet_the_shares_in_a_way_that_the_seed_picks(sizes):
    parts = [dealt(sizes, seed=seed) for seed in (0, 1, 2, 0)]
    for part in parts:
        assert np.bincount(part) == pytest.approx(SHARES * sum(sizes))
    assert len({tuple(part) for part in parts}) == 3


def test_equal_units_have_equal_chances():
    tested = np.mean([dealt([2] * 8, seed=seed, shares=np.array([0.75, 0.25])) for seed in range(300)], axis=0)
    assert tested == pytest.approx(0.25, abs=0.08)


@pytest.mark.parametrize("size", [1, 10])
@pytest.mark.parametrize("seed", range(4))
def test_rare_classes_reach_every_part(size, seed):
    classes = np.repeat([0] * 91 + [1] * 6 + [2] * 3, size)
    part = dealt([size] * 100, classes, seed, np.array([0.8, 0.1, 0.1]))
    assert (pd.crosstab(part, classes) > 0).all(axis=None)
    assert np.bincount(part).tolist() == [80 * size, 10 * size, 10 * size]


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_deal_of_mixed_units_is_matched(seed):
    """Each of 12 classes is in three of 30 units, which lie in different thirds."""
    random = np.random.default_rng(seed)
    classes = np.zeros((30, 13), dtype=int)
    for label in range(1, 13):
        classes[random.integers(0, 10, 3) + np.array([0, 10, 20]), label] = label
    part = dealt([13] * 30, classes.ravel(), seed)
    assert (pd.crosstab(part, classes.ravel()) > 0).all(axis=None)
