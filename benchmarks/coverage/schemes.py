"""The schemes for new areas, new stretches and new pairs, through `run`, each against its own truth."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import loo_advisor
from benchmarks.coverage.tables import Trial, bias_cell, coverage, percent, table
from benchmarks.coverage.trials import generator

REPLICATES = 200
GOAL = 0.9
INPUTS = ["x0", "x1", "x2", "x3"]
FRESH_ROWS = 4_000
WAVES = 200
MODELS = {"ridge": Ridge(), "5-NN": KNeighborsRegressor()}
Source = Callable[[np.random.Generator], tuple[np.ndarray, dict[str, np.ndarray]]]
"""Gives standard normal inputs, with the noise as a last column, and the columns that tell the design."""


def field(random: np.random.Generator, reach: float) -> tuple[np.ndarray, dict]:
    """300 places in a square. 70% of each column is a smooth field, correlated by 0.05 at `reach` of the side."""
    places = random.random((300, 2))
    frequencies = random.normal(scale=np.sqrt(6) / reach, size=(5, 2, WAVES))
    waves = np.cos(places @ frequencies + random.uniform(0, 2 * np.pi, (5, 1, WAVES)))
    columns = np.sqrt(0.7 * 2 / WAVES) * waves.sum(axis=2).T + np.sqrt(0.3) * random.normal(size=(300, 5))
    return columns, {"east": 1_000 * places[:, 0], "north": 1_000 * places[:, 1]}


def windows(random: np.random.Generator, length: int) -> tuple[np.ndarray, dict]:
    """600 time points, in which each column is a sum over a sliding window."""
    sums = lfilter(np.ones(length), [np.sqrt(length)], random.normal(size=(600 + length, 5)), axis=0)
    return sums[length:], {"step": np.arange(600)}


def pairs(random: np.random.Generator, levels: int, shared_ids: bool = False) -> tuple[np.ndarray, dict]:
    """400 pairs. Each member brings a third of the variance of each column."""
    cells = np.array(np.triu_indices(levels, 1) if shared_ids else np.divmod(np.arange(levels**2), levels))
    first, second = cells[:, random.choice(cells.shape[1], 400, replace=False)]
    second = second if shared_ids else second + levels
    effects = random.normal(size=(2 * levels, 5))
    columns = (effects[first] + effects[second] + random.normal(size=(400, 5))) / np.sqrt(3)
    return columns, {"first": [f"id{each}" for each in first], "second": [f"id{each}" for each in second]}


_AREAS = {"coordinates": "east,north", "unseen": "area", "cv": "spatial-blocks:10"}
_BLOCKS = {"time": "step", "unseen": "block", "cv": "blocked-kfold:10"}
_PAIRS = {"group": ["first", "second"], "cv": "crossed-kfold:5"}
SCENARIOS: dict[str, tuple[Source, dict]] = {
    "field, range 15% of the side": (partial(field, reach=0.15), _AREAS),
    "field, range 30% of the side": (partial(field, reach=0.3), _AREAS),
    "field, range 50% of the side": (partial(field, reach=0.5), _AREAS),
    "windows of 10, gap 10": (partial(windows, length=10), _BLOCKS | {"gap": 10}),
    "windows of 30, gap 30": (partial(windows, length=30), _BLOCKS | {"gap": 30}),
    "25 × 25 crossed levels": (partial(pairs, levels=25), _PAIRS),
    "pairs among 40 IDs": (partial(pairs, levels=40, shared_ids=True), _PAIRS),
}


def _frame(columns: np.ndarray) -> pd.DataFrame:
    y = (columns[:, :-1].sum(axis=1) / 2 + columns[:, -1]) / np.sqrt(2)
    return pd.DataFrame(columns[:, :-1], columns=INPUTS).assign(y=y)


def trials(data: str, learner: str, number: int) -> dict[str, Trial]:
    """By metric. The truth is the final model's error on independent rows, as a far place or a new pair gives."""
    (source, options), random = SCENARIOS[data], generator(data, number)
    columns, roles = source(random)
    result = loo_advisor.run(
        _frame(columns).assign(**roles),
        "y",
        features=INPUTS,
        model=MODELS[learner],
        metric=["mse", "mae"],
        repeats=1,
        seed=number,
        **options,
    )
    fresh = _frame(random.normal(size=(FRESH_ROWS, 5)))
    errors = np.abs(result.final_model.predict(fresh[INPUTS]) - fresh.y)
    truths = {"mse": np.mean(errors**2), "mae": np.mean(errors)}
    return {each.metric: Trial(truths[each.metric], each.value, each.interval) for each in result.scores}


def lines(replicates: int, only: str) -> Iterator[str]:
    rows = []
    for data in (each for each in SCENARIOS if only in each):
        for learner in MODELS:
            drawn = [trials(data, learner, number) for number in range(replicates)]
            mse, mae = ([each[metric] for each in drawn] for metric in ("mse", "mae"))
            covered = [percent(coverage(each), least=GOAL) for each in (mse, mae)]
            rows.append([data, SCENARIOS[data][1]["cv"], learner, *covered, bias_cell("mse", mse)])
    yield from table(["data", "scheme", "learner", "mse", "mae", "bias"], rows)
