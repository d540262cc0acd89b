"""One replicate: draw a table, draw the product's folds on it, and hold the product's figures against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

from benchmarks.coverage.learners import LEARNERS
from benchmarks.coverage.populations import Population
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.folds.base import Folds, Partition
from loo_advisor.evaluate.folds.drawing import draw
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring.aggregation import Scorer
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.units import Units

SEED = 1
"""The methods and their constants were chosen on the tables of seed 0. Tune on that, and report on another."""


@dataclass(frozen=True)
class Model:
    learner: str
    inputs: tuple[int, ...] | None = None

    def columns(self, X: np.ndarray) -> np.ndarray:
        return X if self.inputs is None else X[:, self.inputs]


def generator(name: str, replicate: int) -> np.random.Generator:
    """Seeded by name, so adding or skipping a scenario changes no other."""
    return np.random.default_rng([crc32(name.encode()), replicate, SEED])


def spec_of(scheme: str, seed: int) -> SchemeSpec:
    """From a scheme written as `kfold:10x5`, for ten folds and five repeats."""
    name, _, counts = scheme.partition(":")
    k, _, repeats = counts.partition("x")
    return SchemeSpec(name, int(k) if k else None, int(repeats or 1), seed=seed)


def training_mask(folds: Folds) -> np.ndarray:
    if isinstance(folds, Partition):
        return folds.fold_of_row != np.arange(len(folds))[:, None]
    mask = np.zeros((len(folds), len(folds.fold_of_row)), dtype=bool)
    for fold in range(len(folds)):
        mask[fold, folds.train(fold)] = True
    return mask


class Replicate:
    def __init__(self, population: Population, scheme: str, number: int) -> None:
        self.scheme, self.number = scheme, number
        self.table, self.fresh = population.sample(generator(repr(population), number))

    @cached_property
    def experiment(self) -> Experiment:
        layout = self.table.layout
        units = Units.rows() if layout.unit is None else Units.groups(layout.unit)
        if layout.time is not None:
            units = Units.series(layout.time, layout.unit)
        return Experiment(layout, draw(spec_of(self.scheme, self.number), layout), units)

    def held_out(self, model: Model, folds: Folds, layout: Layout | None = None) -> HeldOut:
        target, X = (layout or self.table.layout).target, model.columns(self.table.X)
        means = LEARNERS[model.learner](X, target.columns, training_mask(folds), X, np.maximum(folds.fold_of_row, 0))
        return HeldOut(folds.scoring_fold, target.predictions(means))

    def repeats(self, model: Model) -> list[HeldOut]:
        return [self.held_out(model, folds) for folds in self.experiment.folds]

    def truths(self, model: Model, measures: Sequence[Measure]) -> list[float]:
        """The final model's scores on the fresh rows."""
        target, fold = self.table.layout.target, np.zeros(len(self.fresh.X), dtype=np.intp)
        X, X_new = model.columns(self.table.X), model.columns(self.fresh.X)
        means = LEARNERS[model.learner](X, target.columns, np.ones((1, len(X)), dtype=bool), X_new, fold)
        held_out = HeldOut(fold, target.predictions(means))
        return [Scorer(measure).score(self.fresh.layout, [held_out]) for measure in measures]
