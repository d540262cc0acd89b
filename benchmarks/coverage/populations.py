"""Sources of tables whose truth is known, because any number of fresh rows can be drawn from them."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.signal import lfilter
from scipy.stats import norm

FRESH_ROWS = 5_000
"""The truth's own error is then about 2% for one model, and it averages out over the replicates."""
GROUP_SIZES = range(3, 10)
SHARED = 0.5
"""The share of the variance, in each input and in the noise, that the rows of one group have in common."""


@dataclass(frozen=True)
class Table:
    X: np.ndarray
    y: np.ndarray
    roles: dict = field(default_factory=dict)
    """Keywords of `run` that declare the design."""


@dataclass(frozen=True)
class Population:
    """Normal inputs and a linear signal that explains half of the variance. Classes are cuts of that target.

    Rows depend on each other in different ways, but a row alone always has the same distribution. So fresh
    independent rows are what a model meets in new groups, and in the far future of a stationary series.
    """

    design: Literal["rows", "groups", "series", "panel"]
    size: int
    """Rows, groups or time points."""
    inputs: int = 4
    class_shares: tuple[float, ...] = ()
    heavy_tails: bool = False
    label_per_group: bool = False
    pure_noise: bool = False
    autocorrelation: float = 0.5
    gap: int = 0
    entities: int = 1
    """In a panel."""

    def sample(self, random: np.random.Generator) -> Table:
        if self.design == "rows":
            return self._independent(random, self.size)
        if self.design == "groups":
            group = np.repeat(np.arange(self.size), random.choice(GROUP_SIZES, self.size))
            shared = self._normal(random, self.size)[group]
            columns = _mixed(shared, self._normal(random, len(group)))
            return self._table(columns, {"group": group}, shared)
        series = np.concatenate([self._series(random) for _ in range(self.entities)])
        group, time = np.divmod(np.arange(len(series)), self.size)
        if self.design == "series":
            return self._table(series, {"time": time, "gap": self.gap})
        columns = _mixed(self._normal(random, self.entities)[group], series)
        return self._table(columns, {"group": group, "time": time, "unseen": "group-future"})

    def fresh(self, random: np.random.Generator) -> Table:
        return self._independent(random, FRESH_ROWS)

    def _normal(self, random: np.random.Generator, rows: int) -> np.ndarray:
        """The inputs and, in the last column, the noise."""
        return random.normal(size=(rows, self.inputs + 1))

    def _independent(self, random: np.random.Generator, rows: int) -> Table:
        shared = self._normal(random, rows)
        columns = _mixed(shared, self._normal(random, rows))
        if self.heavy_tails:
            columns[:, -1] = random.standard_t(3, rows) / np.sqrt(3)
        return self._table(columns, {}, shared)

    def _series(self, random: np.random.Generator) -> np.ndarray:
        shocks = self._normal(random, self.size)
        shocks[1:] *= np.sqrt(1 - self.autocorrelation**2)  # so that it is stationary from its first point
        return lfilter([1], [1, -self.autocorrelation], shocks, axis=0)

    def _table(self, columns: np.ndarray, roles: dict, shared: np.ndarray | None = None) -> Table:
        causes = shared if self.label_per_group else columns
        y = (causes[:, :-1].sum(axis=1) / np.sqrt(self.inputs) + causes[:, -1]) / np.sqrt(2)
        if self.pure_noise:
            y = causes[:, -1]
        if self.class_shares:
            y = np.searchsorted(norm.ppf(np.cumsum(self.class_shares[:-1])), y)
        return Table(columns[:, :-1], y, roles)


def _mixed(shared: np.ndarray, own: np.ndarray) -> np.ndarray:
    return np.sqrt(SHARED) * shared + np.sqrt(1 - SHARED) * own
